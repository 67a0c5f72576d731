#include "tools/simplify/plan.h"

#include "tools/simplify/skinning.h"
#include "tools/simplify/tuning.h"

#define HIDDEN_VOLUME 0.1F // of a bone's own in the first pose

// `joints` has an entry a node, is all zero, and is left so.
static void find_section_heirs(const mu_source *source, const mu_section *section, const bool *dropped,
                               uint32_t *joints, uint16_t *heirs) {
    const mu_node *nodes = source->model->nodes.items;
    const mu_bone *bones = source->surface.bones;
    uint32_t end = section->first_bone + section->bone_count;
    for (uint32_t bone = section->first_bone; bone < end; bone++) {
        joints[bones[bone].node] = bone + 1;
    }
    for (uint32_t bone = section->first_bone; bone < end; bone++) {
        int32_t node = bones[bone].node;
        while (node != MU_NONE && (dropped[node] || !joints[node])) {
            node = nodes[node].parent;
        }
        if (node != MU_NONE && node != bones[bone].node) {
            heirs[source->same_bones[bone]] = source->same_bones[joints[node] - 1];
        }
    }
    for (uint32_t bone = section->first_bone; bone < end; bone++) {
        joints[bones[bone].node] = 0;
    }
}

// For each bone, the one that carries its influence.
static uint16_t *find_heirs(const mu_source *source, mu_arena *arena, const bool *dropped) {
    const mu_surface *surface = &source->surface;
    uint16_t *heirs = MU_COPY(arena, uint16_t, source->same_bones, surface->bone_count);
    uint32_t *joints = MU_NEW(arena, uint32_t, source->model->nodes.count);
    for (uint32_t i = 0; dropped && !arena->failed && i < surface->section_count; i++) {
        find_section_heirs(source, &surface->sections[i], dropped, joints, heirs);
    }
    return heirs;
}

// Returns whether any point lost a bone.
static bool hand_over_weights(mu_plan *plan, const uint16_t *heirs, bool *bereft) {
    bool any = false;
    for (uint32_t point = 0; point < plan->source->mesh.point_count; point++) {
        mu_skinning *skinning = &plan->starts[point].skinning;
        for (uint32_t i = 0; i < skinning->count; i++) {
            bereft[point] |= heirs[skinning->bones[i]] != skinning->bones[i];
            skinning->bones[i] = heirs[skinning->bones[i]];
        }
        *skinning = mu_skinning_cut(*skinning, MU_MAX_CANDIDATES);
        any |= bereft[point];
    }
    return any;
}

// Without its fingers a hand cannot be both the fist of the clips and the open hand of the rest
// pose, and it is the clips that players see.
static void weigh_poses(mu_plan *plan, bool bones_dropped) {
    const mu_source *source = plan->source;
    bool skip_rest = bones_dropped && source->rest_pose != MU_NONE && source->pose_count > 1;
    for (uint32_t pose = 0; pose < source->pose_count; pose++) {
        bool skipped = skip_rest && (int32_t)pose == source->rest_pose;
        plan->pose_weights[pose] = skipped ? 0 : 1 / (float)(source->pose_count - skip_rest);
    }
}

// Moves a point to where its new bones keep it closest to its old path, and adds up what is left
// in each pose.
static void fit_start(mu_plan *plan, uint32_t point, float *misses) {
    const mu_source *source = plan->source;
    const mu_lane_mesh *mesh = &source->mesh;
    mu_vertex_problem problem = {0};
    mu_lane_mesh_read(mesh, mesh->posed, source->rig.block_count, point, problem.posed);
    mu_lane_mesh_read(mesh, mesh->offsets, source->rig.block_count, point, problem.offsets);
    for (uint32_t pose = 0; pose < source->pose_count; pose++) {
        float weight = plan->pose_weights[pose];
        mu_lane_set(&problem.quadrics[pose / MU_LANES].diagonal, pose % MU_LANES,
                    mu_v3(weight, weight, weight));
    }
    source->kernel->solve_position(&source->rig, &problem, &plan->starts[point]);
    source->kernel->settle(&source->rig, &problem, &plan->starts[point]);
    for (uint32_t pose = 0; pose < source->pose_count; pose++) {
        misses[pose] += problem.quadrics[pose / MU_LANES].c[pose % MU_LANES];
    }
}

static float bone_volume(const mu_lane_rig *rig, uint32_t bone, uint32_t pose) {
    mu_matrix matrix = mu_rig_get(rig, bone, pose);
    return fabsf(mu_matrix_determinant(&matrix));
}

// A part that is scaled to nothing has no faces or normals to look at.
static bool hides_a_bone(const mu_lane_rig *rig, uint32_t pose) {
    for (uint32_t bone = 0; bone < rig->bone_count; bone++) {
        if (bone_volume(rig, bone, pose) < HIDDEN_VOLUME * bone_volume(rig, bone, 0)) {
            return true;
        }
    }
    return false;
}

static void fit_starts(mu_plan *plan, const bool *bereft) {
    float misses[MU_MAX_TRAINING_POSES] = {0};
    for (uint32_t point = 0; point < plan->source->mesh.point_count; point++) {
        if (bereft[point]) {
            fit_start(plan, point, misses);
        }
    }
    for (uint32_t pose = 0; pose < plan->source->pose_count; pose++) {
        bool better = plan->pose_weights[plan->usual_pose] == 0 || misses[pose] < misses[plan->usual_pose];
        if (better && plan->pose_weights[pose] > 0 && !hides_a_bone(&plan->source->rig, pose)) {
            plan->usual_pose = pose;
        }
    }
}

// A twist bone's vertices still blend between bones that stay, and their weights can follow some of
// its motion. A finger's are left on one bone, and can follow none.
static const mu_source *hold_lost_bones(const mu_plan *plan, mu_arena *arena, const uint16_t *heirs) {
    const mu_source *source = plan->source;
    float *rigid_weights = MU_NEW(arena, float, source->rig.bone_count);
    float *all_weights = MU_NEW(arena, float, source->rig.bone_count);
    bool *held = MU_NEW(arena, bool, source->rig.bone_count);
    if (arena->failed) {
        return NULL;
    }
    for (uint32_t point = 0; point < source->mesh.point_count; point++) {
        const mu_skinning *before = &source->vertices[point].skinning;
        bool is_rigid = plan->starts[point].skinning.weights[0] > MU_RIGID_WEIGHT;
        for (uint32_t i = 0; i < before->count; i++) {
            all_weights[before->bones[i]] += before->weights[i];
            rigid_weights[before->bones[i]] += is_rigid ? before->weights[i] : 0;
        }
    }
    for (uint32_t bone = 0; bone < source->rig.bone_count; bone++) {
        held[bone] = heirs[bone] != bone && rigid_weights[bone] > MU_HELD_SHARE * all_weights[bone];
    }
    return mu_source_hold_bones(source, arena, heirs, held);
}

bool mu_plan_init(mu_plan *plan, mu_arena *arena, const mu_source *source,
                  const mu_simplify_request *request) {
    uint32_t point_count = source->mesh.point_count;
    *plan = (mu_plan){
        .source = source,
        .triangle_count = (uint32_t)MU_MIN(request->triangle_count, source->mesh.triangle_count),
        .influence_limit = MU_MIN(MU_MAX(request->influences, 1), MU_MAX_LEVEL_INFLUENCES),
        .keep_morphs = request->keep_morphs,
        .starts = MU_COPY(arena, mu_vertex, source->vertices, point_count),
        .importance = MU_NEW(arena, float, point_count),
        .usual_pose = (uint32_t)MU_MAX(source->rest_pose, 0),
    };
    const uint16_t *heirs = find_heirs(source, arena, request->dropped_nodes);
    bool *bereft = MU_NEW(arena, bool, point_count);
    if (arena->failed) {
        return false;
    }
    for (uint32_t point = 0; point < point_count; point++) {
        plan->importance[point] = 1;
    }
    bool bones_dropped = hand_over_weights(plan, heirs, bereft);
    weigh_poses(plan, bones_dropped);
    if (bones_dropped) {
        plan->source = hold_lost_bones(plan, arena, heirs);
        if (!plan->source) {
            return false;
        }
        fit_starts(plan, bereft);
    }
    plan->weights_only = request->triangle_count >= source->surface.triangle_count && !bones_dropped;
    return true;
}

mu_skinning mu_plan_skinning(const mu_plan *plan, mu_surface_point place) {
    mu_skinning mixed = {0};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t point = plan->source->mesh.corners[3 * place.triangle + i];
        mu_skinning_add(&mixed, &plan->starts[point].skinning, MU_MAX(mu_barycentric(place, i), 1e-5F));
    }
    return mixed;
}
