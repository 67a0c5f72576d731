// Meets a bone count on any rig, whatever its names, by dropping the cheapest bone again and again.
//
// Let B(p) be a bone's skinning matrix in pose p, and A(p) the world matrix of the ancestor that takes
// its vertices. Their mean offset M = mean of A(p)^-1 B(p) is absorbed into the positions, so only
// its variation is lost. With D(p) = B(p) - A(p) M, the error over vertices x of weight w is
//
//     sum over p and x of w |D(p) x|^2 = sum over p of trace(D(p) S D(p)'),  S = sum over x of w x x'.
//
// So the second moments S stand in for the vertices.
#include "tools/lod/bone_choice.h"
#include "tools/measure/head.h"
#include "tools/model/mirror_joints.h"
#include "tools/model/posed_mesh.h"

#define FEWEST_WITH_HEAD 4 // bones: with fewer, the head is as likely to go as any

// The area-weighted second moments of a bone's vertices (x, y, z, 1), before skinning.
typedef struct second_moments {
    double m[4][4];
} second_moments;

// A palette entry that moves vertices.
typedef struct used_bone {
    uint32_t bone;
    const mu_skin *skin; // NULL for a rigid mesh, which cannot go to another bone
    second_moments moments;
    int32_t cached_nodes[2]; // node + 1 that `errors` are of: its present bone, and the next above
    double errors[2];
} used_bone;

typedef struct bone_reducer {
    const mu_model *model;
    const mu_bone_budget *budget;
    mu_posed_mesh mesh;
    used_bone *bones;  // per palette entry
    mu_matrix *worlds; // every node's, in each pose
    uint32_t pose_count;
    bool *in_skin; // per skin and node
    bool *dropped;
    bool *in_use;
    double *costs; // of dropping each node in use
    double *areas; // that each moves, as the costs weigh them
    const bool *in_head;
    int32_t *twins; // per node: its mirror image in the skeleton, or itself
} bone_reducer;

static void add_vertex(second_moments *to, mu_vec3 position, double weight) {
    const double p[4] = {position.x, position.y, position.z, 1};
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            to->m[i][j] += weight * p[i] * p[j];
        }
    }
}

static void gather_submesh(bone_reducer *work, const mu_submesh *submesh) {
    const mu_surface *surface = &work->mesh.surface;
    const uint32_t *indices = surface->indices + 3 * (size_t)submesh->first_triangle;
    for (size_t corner = 0; corner < submesh->primitive->index_count / 3 * (size_t)3; corner++) {
        const uint32_t *triangle = indices + corner / 3 * 3;
        float area = mu_length(mu_corners_normal(triangle, work->mesh.positions));
        area *= work->budget->importance ? work->budget->importance[submesh->first_triangle + corner / 3] : 1;
        size_t first = (size_t)indices[corner] * surface->influence_count;
        for (size_t i = first; i < first + surface->influence_count && surface->vertex_weights[i] > 0; i++) {
            used_bone *used = &work->bones[surface->vertex_bones[i]];
            used->bone = surface->vertex_bones[i];
            used->skin = submesh->skinned ? &work->model->skins.items[submesh->part.skin] : NULL;
            add_vertex(&used->moments, submesh->primitive->positions[indices[corner] - submesh->first_vertex],
                       (area + 1e-20) * surface->vertex_weights[i]);
        }
    }
}

static bool reducer_init(muster_job *job, mu_arena *arena, const mu_level *level, mu_moments training,
                         bone_reducer *work) {
    const mu_model *model = work->model;
    size_t node_count = model->nodes.count;
    if (!mu_posed_mesh_init(job, arena, model, level, 0, &work->mesh)) {
        return false;
    }
    work->bones = MU_NEW(arena, used_bone, work->mesh.surface.bone_count);
    work->worlds = MU_NEW(arena, mu_matrix, training.count * node_count);
    work->in_skin = MU_NEW(arena, bool, node_count * model->skins.count);
    work->in_use = MU_NEW(arena, bool, node_count);
    work->costs = MU_NEW(arena, double, node_count);
    work->areas = MU_NEW(arena, double, node_count);
    work->in_head = mu_head_nodes(arena, model);
    work->twins = mu_find_mirror_joints(arena, &work->mesh.pose);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    for (uint32_t i = 0; i < work->mesh.surface.submesh_count; i++) {
        gather_submesh(work, &work->mesh.surface.submeshes[i]);
    }
    for (size_t skin = 0; skin < model->skins.count; skin++) {
        for (uint32_t j = 0; j < model->skins.items[skin].joint_count; j++) {
            work->in_skin[skin * node_count + model->skins.items[skin].joints[j]] = true;
        }
    }
    // The rest pose comes first. It is left out, or a fist that every clip holds would seem to move.
    for (uint32_t i = training.count > 1; i < training.count; i++) {
        mu_pose_sample(&work->mesh.pose, training.items[i]);
        for (size_t node = 0; node < node_count; node++) {
            work->worlds[work->pose_count * node_count + node] = work->mesh.pose.worlds[node];
        }
        work->pose_count++;
    }
    return true;
}

static mu_matrix skinning_matrix(const bone_reducer *work, const used_bone *used, uint32_t pose) {
    const mu_bone *bone = &work->mesh.surface.bones[used->bone];
    return mu_matrix_multiply(&work->worlds[pose * work->model->nodes.count + bone->node],
                              &bone->inverse_bind);
}

// The summed squared distance between where two matrices put the vertices.
static double squared_distance(const second_moments *moments, const mu_matrix *a, const mu_matrix *b) {
    double sum = 0;
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < 4; i++) {
            for (int j = 0; j < 4; j++) {
                sum +=
                    (double)(a->m[row][i] - b->m[row][i]) * moments->m[i][j] * (a->m[row][j] - b->m[row][j]);
            }
        }
    }
    return sum;
}

static double reassignment_error(const bone_reducer *work, const used_bone *used, int32_t ancestor) {
    size_t node_count = work->model->nodes.count;
    mu_matrix mean_offset = {0};
    for (uint32_t pose = 0; pose < work->pose_count; pose++) {
        mu_matrix inverse;
        mu_matrix_invert(&work->worlds[pose * node_count + ancestor], &inverse);
        mu_matrix own = skinning_matrix(work, used, pose);
        mu_matrix relative = mu_matrix_multiply(&inverse, &own);
        mu_matrix_accumulate(&mean_offset, &relative, 1 / (float)work->pose_count);
    }
    double sum = 0;
    for (uint32_t pose = 0; pose < work->pose_count; pose++) {
        mu_matrix own = skinning_matrix(work, used, pose);
        mu_matrix reassigned = mu_matrix_multiply(&work->worlds[pose * node_count + ancestor], &mean_offset);
        sum += squared_distance(&used->moments, &own, &reassigned);
    }
    return sum;
}

static double cached_error(const bone_reducer *work, used_bone *used, size_t slot, int32_t ancestor) {
    if (used->cached_nodes[slot] != ancestor + 1) {
        used->cached_nodes[slot] = ancestor + 1;
        used->errors[slot] = reassignment_error(work, used, ancestor);
    }
    return used->errors[slot];
}

// The closest node above `node` that stays in the bone's skin, or MU_NONE.
static int32_t kept_ancestor(const bone_reducer *work, const used_bone *used, int32_t node) {
    if (!used->skin) {
        return MU_NONE;
    }
    const mu_model *model = work->model;
    const bool *in_skin = work->in_skin + (size_t)(used->skin - model->skins.items) * model->nodes.count;
    do {
        node = model->nodes.items[node].parent;
    } while (node != MU_NONE && (work->dropped[node] || !in_skin[node]));
    return node;
}

// Works out `in_use` and `costs`, and returns how many nodes are in use.
static uint32_t update_costs(bone_reducer *work) {
    for (size_t node = 0; node < work->model->nodes.count; node++) {
        work->in_use[node] = false;
        work->costs[node] = work->areas[node] = 0;
    }
    uint32_t count = 0;
    for (used_bone *used = work->bones; used < work->bones + work->mesh.surface.bone_count; used++) {
        if (!(used->moments.m[3][3] > 0)) {
            continue;
        }
        int32_t owner = work->mesh.surface.bones[used->bone].node;
        int32_t ancestor = kept_ancestor(work, used, owner);
        if (work->dropped[owner] && ancestor != MU_NONE) {
            owner = ancestor;
            ancestor = kept_ancestor(work, used, owner);
        }
        count += !work->in_use[owner];
        work->in_use[owner] = true;
        work->areas[owner] += used->moments.m[3][3];
        work->costs[owner] +=
            ancestor == MU_NONE ? INFINITY
                                : cached_error(work, used, 1, ancestor) - cached_error(work, used, 0, owner);
    }
    return count;
}

// A joint that moves nothing must not take vertices, or dropping its child would save no bone.
static void drop_idle_joints(bone_reducer *work, const bool *kept) {
    size_t node_count = work->model->nodes.count;
    for (size_t i = 0; i < work->model->skins.count * node_count; i++) {
        size_t node = i % node_count;
        work->dropped[node] |= work->in_skin[i] && !work->in_use[node] && !kept[node];
    }
}

static bool may_go(const bone_reducer *work, int32_t node, uint32_t count) {
    int32_t parent = work->model->nodes.items[node].parent;
    bool is_head = work->in_head[node] && !work->in_head[parent];
    return work->in_use[node] && !work->budget->kept[node] && !work->dropped[node] &&
           isfinite(work->costs[node]) && !(is_head && count > FEWEST_WITH_HEAD);
}

// One bone or a pair, with the cost of each. `second` is `first` for a single one.
typedef struct bone_choice {
    int32_t first, second;
    double cost;
} bone_choice;

// With `allowed` finite, only bones whose own vertices stay within that mean squared error may go.
static bone_choice cheapest(const bone_reducer *work, uint32_t count, double allowed) {
    bone_choice best = {MU_NONE, MU_NONE, INFINITY};
    for (int32_t node = 0; node < (int32_t)work->model->nodes.count; node++) {
        int32_t twin = may_go(work, work->twins[node], count) ? work->twins[node] : node;
        double cost = (work->costs[node] + work->costs[twin]) / 2;
        bool is_allowed = isinf(allowed) ||
                          cost <= allowed * work->pose_count * (work->areas[node] + work->areas[twin]) / 2;
        // With one too many, a pair would leave a place unused, so it counts whole.
        cost *= twin != node && count == work->budget->limit + 1 ? 2 : 1;
        if (may_go(work, node, count) && is_allowed && cost < best.cost) {
            best = (bone_choice){node, twin, cost};
        }
    }
    return best;
}

static void drop_within_budget(bone_reducer *work) {
    const mu_bone_budget *budget = work->budget;
    double spare = 0; // of the summed squared error
    for (size_t node = 0; node < work->model->nodes.count; node++) {
        spare += (double)budget->tolerance * budget->tolerance * work->areas[node] * work->pose_count;
    }
    for (;;) {
        uint32_t count = update_costs(work);
        bool is_over = budget->limit > 0 && count > budget->limit;
        bone_choice choice =
            cheapest(work, count, is_over ? INFINITY : (double)budget->own_tolerance * budget->own_tolerance);
        spare -= choice.cost * (choice.first == choice.second ? 1 : 2);
        if (choice.first == MU_NONE || (!is_over && (budget->tolerance == 0 || spare < 0))) {
            return;
        }
        work->dropped[choice.first] = work->dropped[choice.second] = true;
    }
}

bool mu_drop_cheapest_bones(muster_job *job, const mu_model *model, const mu_level *level,
                            mu_moments training, const mu_bone_budget *budget, bool *dropped) {
    mu_arena scratch = mu_job_arena(job);
    bone_reducer work = {.model = model, .budget = budget, .dropped = dropped};
    bool ok = reducer_init(job, &scratch, level, training, &work);
    if (ok) {
        update_costs(&work);
        drop_idle_joints(&work, budget->kept);
        drop_within_budget(&work);
    }
    mu_arena_clear(&scratch);
    return ok;
}
