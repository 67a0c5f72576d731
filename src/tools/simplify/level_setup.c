#include "tools/simplify/level_setup.h"

#include "base/assert.h"
#include "tools/simplify/skinning.h"
#include "tools/simplify/tuning.h"

#define MIN_BLEND 1e-5F    // keeps all three corners' bones as candidates
#define HIDDEN_VOLUME 0.1F // of its volume in the first pose: a bone scaled below this is hidden

// `joints` has an entry per node, is all zero, and is left so.
static void remap_submesh_bones(const mu_source *source, const mu_submesh *submesh, const bool *dropped,
                                uint32_t *joints, uint16_t *bone_remap) {
    const mu_node *nodes = source->model->nodes.items;
    const mu_bone *bones = source->surface.bones;
    uint32_t end = submesh->first_bone + submesh->bone_count;
    for (uint32_t bone = submesh->first_bone; bone < end; bone++) {
        joints[bones[bone].node] = bone + 1;
    }
    for (uint32_t bone = submesh->first_bone; bone < end; bone++) {
        int32_t node = bones[bone].node;
        while (node != MU_NONE && (dropped[node] || !joints[node])) {
            node = nodes[node].parent;
        }
        if (node != MU_NONE && node != bones[bone].node) {
            bone_remap[source->same_bones[bone]] = source->same_bones[joints[node] - 1];
        }
    }
    for (uint32_t bone = submesh->first_bone; bone < end; bone++) {
        joints[bones[bone].node] = 0;
    }
}

// Per bone: the one that takes its influence, which is itself if it stays.
static uint16_t *remap_bones(const mu_source *source, mu_arena *arena, const bool *dropped) {
    const mu_surface *surface = &source->surface;
    uint16_t *bone_remap = MU_COPY(arena, uint16_t, source->same_bones, surface->bone_count);
    uint32_t *joints = MU_NEW(arena, uint32_t, source->model->nodes.count);
    for (uint32_t i = 0; dropped && !arena->failed && i < surface->submesh_count; i++) {
        remap_submesh_bones(source, &surface->submeshes[i], dropped, joints, bone_remap);
    }
    return bone_remap;
}

// Returns whether any point lost a bone.
static bool remap_weights(mu_level_setup *setup, const uint16_t *bone_remap, bool *lost_bone) {
    bool any = false;
    for (uint32_t point = 0; point < setup->source->mesh.point_count; point++) {
        mu_skinning *skinning = &setup->initial_vertices[point].skinning;
        for (uint32_t i = 0; i < skinning->count; i++) {
            lost_bone[point] |= bone_remap[skinning->bones[i]] != skinning->bones[i];
            skinning->bones[i] = bone_remap[skinning->bones[i]];
        }
        *skinning = mu_skinning_cut(*skinning, MU_MAX_CANDIDATES);
        any |= lost_bone[point];
    }
    return any;
}

// Without its fingers a hand cannot be both the fist of the clips and the open hand of the rest
// pose, and it is the clips that players see.
static void weigh_poses(mu_level_setup *setup, bool bones_dropped) {
    const mu_source *source = setup->source;
    uint32_t real_count = source->pose_count - source->guidance.made_up_poses;
    bool skip_rest = bones_dropped && source->rest_pose != MU_NONE && real_count > 1;
    float total =
        (float)(real_count - skip_rest) + MU_MADE_UP_POSE_WEIGHT * (float)source->guidance.made_up_poses;
    setup->made_up_weight = source->guidance.made_up_poses ? MU_MADE_UP_POSE_WEIGHT / total : 0;
    for (uint32_t pose = 0; pose < source->pose_count; pose++) {
        bool skipped = skip_rest && (int32_t)pose == source->rest_pose;
        setup->pose_weights[pose] = pose >= real_count ? setup->made_up_weight : skipped ? 0 : 1 / total;
    }
}

// Moves a point to where its new bones keep it closest to its old path, by least squares over the
// poses. Adds the error that is left in each pose to `errors`.
static void fit_initial_vertex(mu_level_setup *setup, uint32_t point, float *errors) {
    const mu_source *source = setup->source;
    const mu_lane_mesh *mesh = &source->mesh;
    mu_vertex_problem problem = {0};
    mu_lane_mesh_read(mesh, mesh->posed, source->rig.block_count, point, problem.posed);
    mu_lane_mesh_read(mesh, mesh->morph_offsets, source->rig.block_count, point, problem.morph_offsets);
    for (uint32_t pose = 0; pose < source->pose_count; pose++) {
        float weight = setup->pose_weights[pose];
        mu_lane_set(&problem.quadrics[pose / MU_LANES].diagonal, pose % MU_LANES,
                    mu_v3(weight, weight, weight));
    }
    source->kernel->solve_position(&source->rig, &problem, &setup->initial_vertices[point]);
    source->kernel->recentre(&source->rig, &problem, &setup->initial_vertices[point]);
    for (uint32_t pose = 0; pose < source->pose_count; pose++) {
        errors[pose] += problem.quadrics[pose / MU_LANES].c[pose % MU_LANES];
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

// The reference pose becomes the one that the dropped bones harm least.
static void fit_initial_vertices(mu_level_setup *setup, const bool *lost_bone) {
    float errors[MU_MAX_TRAINING_POSES] = {0};
    for (uint32_t point = 0; point < setup->source->mesh.point_count; point++) {
        if (lost_bone[point]) {
            fit_initial_vertex(setup, point, errors);
        }
    }
    for (uint32_t pose = 0; pose < setup->source->pose_count; pose++) {
        bool better =
            setup->pose_weights[setup->reference_pose] == 0 || errors[pose] < errors[setup->reference_pose];
        if (better && setup->pose_weights[pose] > setup->made_up_weight &&
            !hides_a_bone(&setup->source->rig, pose)) {
            setup->reference_pose = pose;
        }
    }
}

// A twist bone's vertices still blend between bones that stay, and their weights can follow some of
// its motion. A finger's are left on one bone, and can follow none.
static const mu_source *freeze_dropped_bones(const mu_level_setup *setup, mu_arena *arena,
                                             const uint16_t *bone_remap) {
    const mu_source *source = setup->source;
    float *rigid_weights = MU_NEW(arena, float, source->rig.bone_count);
    float *all_weights = MU_NEW(arena, float, source->rig.bone_count);
    bool *frozen = MU_NEW(arena, bool, source->rig.bone_count);
    if (arena->failed) {
        return NULL;
    }
    for (uint32_t point = 0; point < source->mesh.point_count; point++) {
        const mu_skinning *before = &source->vertices[point].skinning;
        bool is_rigid = setup->initial_vertices[point].skinning.weights[0] > MU_RIGID_WEIGHT;
        for (uint32_t i = 0; i < before->count; i++) {
            all_weights[before->bones[i]] += before->weights[i];
            rigid_weights[before->bones[i]] += is_rigid ? before->weights[i] : 0;
        }
    }
    for (uint32_t bone = 0; bone < source->rig.bone_count; bone++) {
        frozen[bone] =
            bone_remap[bone] != bone && rigid_weights[bone] > MU_FROZEN_FRACTION * all_weights[bone];
    }
    return mu_source_freeze_bones(source, arena, bone_remap, frozen);
}

bool mu_level_setup_init(mu_level_setup *setup, mu_arena *arena, const mu_source *source,
                         const mu_simplify_request *request) {
    uint32_t point_count = source->mesh.point_count;
    *setup = (mu_level_setup){
        .source = source,
        .triangle_count = (uint32_t)MU_MIN(request->triangle_count, source->mesh.triangle_count),
        .influence_limit = MU_MIN(MU_MAX(request->influences, 1), MU_MAX_LEVEL_INFLUENCES),
        .keep_morphs = request->keep_morphs,
        .initial_vertices = MU_COPY(arena, mu_bind_vertex, source->vertices, point_count),
        .importance = MU_NEW(arena, float, point_count),
        .reference_pose = (uint32_t)MU_MAX(source->rest_pose, 0),
    };
    const uint16_t *bone_remap = remap_bones(source, arena, request->dropped_nodes);
    bool *lost_bone = MU_NEW(arena, bool, point_count);
    if (arena->failed) {
        return false;
    }
    for (uint32_t point = 0; point < point_count; point++) {
        setup->importance[point] =
            request->face_gain > 0 ? powf(request->face_gain, mu_source_face(source, point)) : 1;
    }
    bool bones_dropped = remap_weights(setup, bone_remap, lost_bone);
    weigh_poses(setup, bones_dropped);
    if (bones_dropped) {
        setup->source = freeze_dropped_bones(setup, arena, bone_remap);
        if (!setup->source) {
            return false;
        }
        fit_initial_vertices(setup, lost_bone);
    }
    MU_ASSERT(setup->reference_pose < source->pose_count);
    setup->weights_only =
        request->triangle_count >= source->surface.triangle_count && !bones_dropped && !request->rebuilds;
    return true;
}

mu_skinning mu_level_setup_skinning(const mu_level_setup *setup, mu_surface_point at) {
    mu_skinning mixed = {0};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t point = setup->source->mesh.indices[3 * at.triangle + i];
        mu_skinning_add(&mixed, &setup->initial_vertices[point].skinning,
                        MU_MAX(mu_barycentric(at, i), MIN_BLEND));
    }
    return mixed;
}
