// Meets a bone count on any rig, whatever its names. When an ancestor takes a bone's vertices, their
// usual offset from it is absorbed into their positions; what is lost is how that offset varies.
#include "tools/lod/bone_choice.h"
#include "tools/model/surface.h"

// The area-weighted second moments of a bone's vertices (x, y, z, 1), before skinning.
typedef struct moments {
    double m[4][4];
} moments;

// A palette entry that moves vertices.
typedef struct mover {
    uint32_t bone;
    const mu_skin *skin; // NULL for a rigid mesh, which cannot be handed on
    moments spread;
    int32_t priced_for[2]; // the heirs that `prices` were last worked out for: its own, and the next
    double prices[2];
} mover;

typedef struct budget {
    const mu_model *model;
    mu_surface surface;
    mover *movers;     // a palette entry each
    mu_matrix *worlds; // every node's, in each pose
    uint32_t pose_count;
    bool *in_skin; // a flag a node, for each skin
    bool *dropped;
    bool *in_use;
    double *costs; // of dropping each node in use
} budget;

static void add_vertex(moments *to, mu_vec3 position, double weight) {
    const double p[4] = {position.x, position.y, position.z, 1};
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            to->m[i][j] += weight * p[i] * p[j];
        }
    }
}

static void gather_section(budget *work, const mu_section *section, const mu_vec3 *posed) {
    const mu_surface *surface = &work->surface;
    const uint32_t *indices = surface->indices + 3 * (size_t)section->first_triangle;
    for (size_t corner = 0; corner < section->primitive->index_count / 3 * (size_t)3; corner++) {
        const uint32_t *triangle = indices + corner / 3 * 3;
        float area =
            mu_length(mu_triangle_normal(posed[triangle[0]], posed[triangle[1]], posed[triangle[2]]));
        size_t first = (size_t)indices[corner] * surface->influence_count;
        for (size_t i = first; i < first + surface->influence_count && surface->vertex_weights[i] > 0; i++) {
            mover *one = &work->movers[surface->vertex_bones[i]];
            one->bone = surface->vertex_bones[i];
            one->skin = section->skinned ? &work->model->skins.items[section->part.skin] : NULL;
            add_vertex(&one->spread, section->primitive->positions[indices[corner] - section->first_vertex],
                       (area + 1e-20) * surface->vertex_weights[i]);
        }
    }
}

static bool budget_init(muster_job *job, mu_arena *arena, mu_moments training, budget *work) {
    const mu_model *model = work->model;
    size_t node_count = model->nodes.count;
    if (!mu_surface_init(job, arena, model, &model->levels[0], &work->surface)) {
        return false;
    }
    work->movers = MU_NEW(arena, mover, work->surface.bone_count);
    work->worlds = MU_NEW(arena, mu_matrix, training.count * node_count);
    work->in_skin = MU_NEW(arena, bool, model->skins.count *node_count);
    work->in_use = MU_NEW(arena, bool, node_count);
    work->costs = MU_NEW(arena, double, node_count);
    mu_matrix *palette = MU_NEW(arena, mu_matrix, work->surface.bone_count);
    mu_vec3 *posed = MU_NEW(arena, mu_vec3, work->surface.vertex_count);
    mu_pose pose;
    if (!mu_pose_init(&pose, arena, model)) {
        return mu_fail_memory(&job->error);
    }
    mu_surface_pose(&work->surface, &pose, palette, posed, NULL);
    for (uint32_t i = 0; i < work->surface.section_count; i++) {
        gather_section(work, &work->surface.sections[i], posed);
    }
    for (size_t skin = 0; skin < model->skins.count; skin++) {
        for (uint32_t j = 0; j < model->skins.items[skin].joint_count; j++) {
            work->in_skin[skin * node_count + model->skins.items[skin].joints[j]] = true;
        }
    }
    // The rest pose comes first. It is left out, or a fist that every clip holds would seem to move.
    for (uint32_t i = training.count > 1; i < training.count; i++) {
        mu_pose_sample(&pose, training.items[i]);
        for (size_t node = 0; node < node_count; node++) {
            work->worlds[work->pose_count * node_count + node] = pose.worlds[node];
        }
        work->pose_count++;
    }
    return true;
}

static mu_matrix skinning_matrix(const budget *work, const mover *one, uint32_t pose) {
    const mu_bone *bone = &work->surface.bones[one->bone];
    return mu_matrix_multiply(&work->worlds[pose * work->model->nodes.count + bone->node],
                              &bone->inverse_bind);
}

// The summed squared distance between where two matrices put the vertices.
static double squared_gap(const moments *spread, const mu_matrix *a, const mu_matrix *b) {
    double sum = 0;
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < 4; i++) {
            for (int j = 0; j < 4; j++) {
                sum +=
                    (double)(a->m[row][i] - b->m[row][i]) * spread->m[i][j] * (a->m[row][j] - b->m[row][j]);
            }
        }
    }
    return sum;
}

static double stray(const budget *work, const mover *one, int32_t heir) {
    size_t node_count = work->model->nodes.count;
    mu_matrix usual = {0};
    for (uint32_t pose = 0; pose < work->pose_count; pose++) {
        mu_matrix undo;
        mu_matrix_invert(&work->worlds[pose * node_count + heir], &undo);
        mu_matrix own = skinning_matrix(work, one, pose);
        mu_matrix relative = mu_matrix_multiply(&undo, &own);
        mu_matrix_accumulate(&usual, &relative, 1 / (float)work->pose_count);
    }
    double sum = 0;
    for (uint32_t pose = 0; pose < work->pose_count; pose++) {
        mu_matrix own = skinning_matrix(work, one, pose);
        mu_matrix inherited = mu_matrix_multiply(&work->worlds[pose * node_count + heir], &usual);
        sum += squared_gap(&one->spread, &own, &inherited);
    }
    return sum;
}

static double price(const budget *work, mover *one, size_t slot, int32_t heir) {
    if (one->priced_for[slot] != heir + 1) { // so that zero is no heir
        one->priced_for[slot] = heir + 1;
        one->prices[slot] = stray(work, one, heir);
    }
    return one->prices[slot];
}

// The closest node above `node` that stays in the mover's skin, or MU_NONE.
static int32_t heir_above(const budget *work, const mover *one, int32_t node) {
    if (!one->skin) {
        return MU_NONE;
    }
    const mu_model *model = work->model;
    const bool *in_skin = work->in_skin + (size_t)(one->skin - model->skins.items) * model->nodes.count;
    do {
        node = model->nodes.items[node].parent;
    } while (node != MU_NONE && (work->dropped[node] || !in_skin[node]));
    return node;
}

// Works out `in_use` and `costs`, and returns how many nodes are in use.
static uint32_t take_stock(budget *work) {
    for (size_t node = 0; node < work->model->nodes.count; node++) {
        work->in_use[node] = false;
        work->costs[node] = 0;
    }
    uint32_t count = 0;
    for (mover *one = work->movers; one < work->movers + work->surface.bone_count; one++) {
        if (!(one->spread.m[3][3] > 0)) {
            continue;
        }
        int32_t holder = work->surface.bones[one->bone].node;
        int32_t heir = heir_above(work, one, holder);
        if (work->dropped[holder] && heir != MU_NONE) {
            holder = heir;
            heir = heir_above(work, one, holder);
        }
        count += !work->in_use[holder];
        work->in_use[holder] = true;
        work->costs[holder] +=
            heir == MU_NONE ? INFINITY : price(work, one, 1, heir) - price(work, one, 0, holder);
    }
    return count;
}

// A joint that moves nothing must not inherit, or dropping its child would save no bone.
static void drop_idle_joints(budget *work, const bool *kept) {
    size_t node_count = work->model->nodes.count;
    for (size_t i = 0; i < work->model->skins.count * node_count; i++) {
        size_t node = i % node_count;
        work->dropped[node] |= work->in_skin[i] && !work->in_use[node] && !kept[node];
    }
}

static int32_t cheapest(const budget *work, const bool *kept) {
    int32_t best = MU_NONE;
    double best_cost = INFINITY;
    for (size_t node = 0; node < work->model->nodes.count; node++) {
        if (work->in_use[node] && !kept[node] && !work->dropped[node] && work->costs[node] < best_cost) {
            best = (int32_t)node;
            best_cost = work->costs[node];
        }
    }
    return best;
}

bool mu_drop_cheapest_bones(muster_job *job, const mu_model *model, mu_moments training, const bool *kept,
                            uint32_t limit, bool *dropped) {
    mu_arena scratch = mu_job_arena(job);
    budget work = {.model = model, .dropped = dropped};
    bool ok = budget_init(job, &scratch, training, &work);
    if (ok) {
        take_stock(&work);
        drop_idle_joints(&work, kept);
    }
    while (ok && take_stock(&work) > limit) {
        int32_t node = cheapest(&work, kept);
        if (node == MU_NONE) {
            break;
        }
        dropped[node] = true;
    }
    mu_arena_clear(&scratch);
    return ok;
}
