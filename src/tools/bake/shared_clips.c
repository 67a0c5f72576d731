#include "tools/bake/shared_clips.h"

#include "muster/sampler.h"
#include "runtime/asset/asset.h"
#include "tools/support/file.h"

// Of a bone's length: how far its end may be from the clip set's.
#define NOTICEABLE_MISFIT 0.05F
#define GROSS_MISFIT 0.5F

// A rest pose may twist a wrist or two by over 60 degrees. More than that is another rig's bone rolls.
#define ROLLED_COSINE 0.866F // of half the angle
#define MOST_ROLLED 2

muster_asset *mu_bake_open_clip_set(const mu_bake_input *input, const char *path) {
    muster_job *job = input->job;
    mu_bytes file;
    if (!mu_file_read(job, input->arena, path, &file)) {
        return NULL;
    }
    muster_asset *asset = muster_asset_load(file.data, file.size, &job->options.allocator, &job->error);
    if (!asset) {
        mu_error_set(&job->error, job->error.status, "%s: %s", path, job->error.message);
    } else if (asset->info.needs_clip_set || asset->info.joint_count == 0) {
        mu_error_set(&job->error, MUSTER_ERROR_ARGUMENT,
                     "%s: it has no skeleton of its own to share; give the file that holds the clips", path);
        muster_asset_destroy(asset);
        return NULL;
    }
    return asset;
}

// MU_NONE if the model has no such node, or several.
static int32_t find_node(const mu_baked_skeleton *skeleton, const mu_node_rank *ranks, const char *name) {
    const mu_model *model = skeleton->rig->input->model;
    int32_t found[2];
    int32_t node = *name && mu_nodes_named(model, name, ranks, found) == 1 ? found[0] : MU_NONE;
    muster_error ignored;
    if (node == MU_NONE && *name && model->bone_map &&
        !mu_find_bone(skeleton->rig->input->job, model, name, ranks, &node, &ignored)) {
        return MU_NONE;
    }
    return node != MU_NONE && skeleton->node_joints[node] == MUSTER_NONE ? node : MU_NONE;
}

typedef struct skeleton_fit {
    uint32_t bones, matched, compared, gross, rolled;
    float worst;
    const char *worst_name;
} skeleton_fit;

// About the bone's own length, which a swing from one pose to another leaves out.
static bool is_rolled(mu_quat own, mu_quat shared, mu_vec3 to_child) {
    mu_quat turn = mu_quat_multiply(mu_quat_conjugate(shared), own);
    float along = mu_dot(mu_v3(turn.x, turn.y, turn.z), mu_normalize(to_child));
    return fabsf(turn.w) < ROLLED_COSINE * sqrtf(turn.w * turn.w + along * along);
}

// A bone's offset from its parent is the same in any pose, and differs under other axes or other units.
static void compare_bone(const mu_baked_skeleton *skeleton, int32_t index, skeleton_fit *fit) {
    const mu_node *node = mu_bake_node(skeleton->rig->input, index);
    const mu_file_joint *joint = &skeleton->joints.items[skeleton->node_joints[index]];
    if (node->parent == MU_NONE || !skeleton->rig->is_bone[node->parent] || joint->parent == MUSTER_NONE ||
        skeleton->joints.items[joint->parent].parent == MUSTER_NONE) {
        return; // the hips stand wherever the rest pose has them
    }
    float length = MU_MAX(mu_length(node->rest.translation), mu_length(joint->rest.translation));
    float misfit =
        skeleton->node_joints[node->parent] != joint->parent
            ? 1
            : mu_distance(node->rest.translation, joint->rest.translation) / MU_MAX(length, MU_TINY);
    fit->compared++;
    fit->rolled += skeleton->node_joints[node->parent] == joint->parent &&
                   is_rolled(mu_bake_node(skeleton->rig->input, node->parent)->rest.rotation,
                             skeleton->joints.items[joint->parent].rest.rotation, joint->rest.translation);
    fit->gross += misfit > GROSS_MISFIT;
    if (misfit > fit->worst) {
        fit->worst = misfit;
        fit->worst_name = node->name;
    }
}

static bool check_fit(const mu_baked_skeleton *skeleton) {
    const mu_bake_rig *rig = skeleton->rig;
    skeleton_fit fit = {0};
    for (size_t i = 0; i < rig->input->model->nodes.count; i++) {
        if (rig->is_bone[i] && rig->roles[i] == MU_ROLE_RIG) {
            fit.bones++;
            fit.matched += skeleton->node_joints[i] != MUSTER_NONE;
            if (skeleton->node_joints[i] != MUSTER_NONE) {
                compare_bone(skeleton, (int32_t)i, &fit);
            }
        }
    }
    if (2 * fit.matched <= fit.bones) {
        return MU_BAKE_FAIL(
            rig->input, MUSTER_ERROR_DATA,
            "only %u of its %u bones are in the clip set; name them with --bone-map, or give it "
            "clips of its own with --clips",
            fit.matched, fit.bones);
    }
    if (3 * fit.gross > fit.compared) {
        return MU_BAKE_FAIL(
            rig->input, MUSTER_ERROR_DATA,
            "its bones, such as '%s', have other axes or lengths than the clip set's; give it "
            "clips of its own with --clips",
            fit.worst_name);
    }
    if (fit.rolled > MOST_ROLLED) {
        return MU_BAKE_FAIL(
            rig->input, MUSTER_ERROR_DATA,
            "%u of its bones are rolled otherwise than the clip set's; give it clips of its own with --clips",
            fit.rolled);
    }
    if (fit.worst > NOTICEABLE_MISFIT) {
        mu_warn(
            rig->input->job,
            "%s: it will take the clip set's proportions, in which '%s' differs by %.0f%%; to keep its own, "
            "use --clips",
            rig->input->model->path, fit.worst_name, 100 * (double)fit.worst);
    }
    return true;
}

bool mu_bake_shared_skeleton(const mu_bake_rig *rig, const muster_asset *clip_set,
                             const mu_socket_sources *sockets, mu_section_writer *writer,
                             mu_baked_skeleton *skeleton) {
    const mu_bake_input *input = rig->input;
    size_t node_count = input->model->nodes.count;
    *skeleton = (mu_baked_skeleton){.rig = rig, .node_joints = MU_NEW(input->arena, uint32_t, node_count)};
    const mu_node_rank *ranks = mu_bake_rank_nodes(rig, false);
    bool done = !input->arena->failed;
    for (size_t i = 0; done && i < node_count; i++) {
        skeleton->node_joints[i] = MUSTER_NONE;
    }
    for (uint32_t i = 0; done && i < clip_set->info.joint_count; i++) {
        mu_file_joint joint = clip_set->file_joints[i];
        joint.name = mu_sections_add_text(writer, clip_set->joints[i].name);
        joint.rotation_track = joint.translation_track = joint.scale_track = MUSTER_NONE;
        int32_t node = find_node(skeleton, ranks, clip_set->joints[i].name);
        if (node != MU_NONE) {
            skeleton->node_joints[node] = i;
        }
        done = MU_LIST_PUSH(input->arena, &skeleton->joints, joint) &&
               MU_LIST_PUSH(input->arena, &skeleton->joint_nodes, node);
    }
    return done && check_fit(skeleton) && mu_skeleton_add_sockets(skeleton, sockets, writer);
}

typedef struct pose_scratch {
    muster_transform *locals;
    mu_matrix *models;
} pose_scratch;

static void include_pose(const muster_asset *clip_set, uint32_t clip, float seconds, pose_scratch scratch,
                         mu_baked_bounds *bounds) {
    muster_sample(clip_set, clip, seconds, scratch.locals, NULL);
    muster_locals_to_model(clip_set, scratch.locals, scratch.models);
    mu_baked_bounds_include(bounds, scratch.models);
}

bool mu_bake_link(const mu_bake_input *input, const muster_asset *clip_set, mu_baked_bounds *bounds,
                  mu_section_writer *writer, mu_baked_clip_set *set) {
    pose_scratch scratch = {MU_NEW(input->arena, muster_transform, clip_set->info.joint_count),
                            MU_NEW(input->arena, mu_matrix, clip_set->info.joint_count)};
    mu_file_link *link = MU_NEW(input->arena, mu_file_link, 1);
    if (input->arena->failed) {
        return false;
    }
    include_pose(clip_set, MUSTER_REST_POSE, 0, scratch, bounds);
    for (uint32_t i = 0; i < clip_set->info.clip_count; i++) {
        const mu_file_clip *clip = &clip_set->file_clips[i];
        for (uint32_t frame = 0; frame < clip->frame_count; frame++) {
            float time = clip->first_time == MUSTER_NONE
                             ? clip->duration * (float)frame / (float)(clip->frame_count - 1)
                             : clip_set->float_keys[clip->first_time + frame];
            include_pose(clip_set, i, time, scratch, bounds);
        }
    }
    bounds->radius *= MU_BOUNDS_MARGIN;
    *link = (mu_file_link){{(uint32_t)clip_set->clip_set_hash, (uint32_t)(clip_set->clip_set_hash >> 32)}};
    mu_sections_add(writer, MU_TAG_LINK, MU_SECTION_VERSION, (mu_bytes){(const uint8_t *)link, sizeof *link});
    *set = (mu_baked_clip_set){0};
    return mu_clip_set_finish(input->arena, set);
}
