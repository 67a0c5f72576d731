#include "tools/garment/modelled_pose.h"

#include "tools/model/posed_mesh.h"
#include "tools/rig/recorder.h"
#include "tools/rig/rig.h"
#include "tools/rig/rotation.h"

#define SAME_PLACE 5e-4F // of the rig's size
#define SAME_TURN MU_DEGREES(0.2F)
#define MOST_SAMPLES 4096
#define INSIDE_COST 3.0F // cloth is seldom modelled under the skin, so such a distance counts this many times
#define CLEARLY_BETTER 0.9F
#define BEYOND_DOUBT 0.75F
#define NOTABLE_SHIFT 0.02F // in body sizes, of the skin under the garment from one pose to the other

static bool rests_as_bound(const mu_rig *rig) {
    for (int32_t node = 0; node < rig->count; node++) {
        const mu_matrix *rest = &rig->rest.worlds[node];
        if (rig->nodes[node].is_joint && rig->nodes[node].subtree_weight > 0 &&
            (mu_distance(mu_matrix_column(rest, 3), mu_rig_position(rig, node)) > SAME_PLACE * rig->size ||
             mu_rotation_angle(mu_rotation_of(rest), mu_rotation_of(&rig->bind[node])) > SAME_TURN)) {
            return false;
        }
    }
    return true;
}

// `keyed` is scratch, per node.
static void hold_old_rest(mu_model *view, const mu_transform *old_rest, mu_clip *clip, uint8_t *keyed) {
    mu_channel_list channels = {0};
    for (size_t node = 0; node < view->nodes.count; node++) {
        keyed[node] = 0;
    }
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        keyed[clip->channels[i].node] |= 1U << clip->channels[i].target;
        (void)MU_LIST_PUSH(&view->arena, &channels, clip->channels[i]);
    }
    for (int32_t node = 0; node < (int32_t)view->nodes.count; node++) {
        for (mu_target target = MU_TRANSLATION; target <= MU_SCALE; target++) {
            if (!(keyed[node] >> target & 1)) {
                mu_hold_transform(&view->arena, view, (mu_channel){.node = node, .target = target},
                                  &old_rest[node], clip, &channels);
            }
        }
    }
    clip->channels = channels.items;
    clip->channel_count = (uint32_t)channels.count;
}

bool mu_rest_in_bind_pose(muster_job *job, mu_model *view, bool *changed) {
    mu_arena scratch = mu_job_arena(job);
    uint8_t *keyed = MU_NEW(&scratch, uint8_t, view->nodes.count);
    mu_rig rig;
    *changed = mu_rig_init(&rig, &scratch, view) && !rests_as_bound(&rig);
    for (int32_t node = 0; *changed && node < rig.count; node++) {
        if (rig.nodes[node].is_joint) {
            mu_matrix parent = mu_world_or_identity(rig.bind, mu_rig_parent(&rig, node));
            mu_matrix local = mu_matrix_relative(&parent, &rig.bind[node]);
            view->nodes.items[node].rest = mu_matrix_decompose(&local);
        }
    }
    for (size_t i = 0; *changed && i < view->clips.count; i++) {
        hold_old_rest(view, rig.rest.locals, &view->clips.items[i], keyed);
    }
    bool ok = mu_job_check(job, &scratch) && mu_job_check(job, &view->arena);
    mu_arena_clear(&scratch);
    return ok;
}

// One model at rest, and as it was bound if that differs.
typedef struct poses {
    mu_model *bound;
    mu_posed_mesh meshes[2];
    bool differ;
} poses;

static bool pose_both_ways(muster_job *job, mu_arena *scratch, const mu_model *model, poses *both) {
    both->bound = mu_model_view(job, model);
    if (!both->bound) {
        return false;
    }
    both->bound->clips.count = 0;
    return mu_rest_in_bind_pose(job, both->bound, &both->differ) &&
           mu_posed_mesh_init(job, scratch, model, model->levels, 0, &both->meshes[0]) &&
           mu_posed_mesh_init(job, scratch, both->bound, both->bound->levels, 0, &both->meshes[1]);
}

typedef struct misfit {
    float distance; // RMS, from the garment to the body
    float shift;    // the mean of how far the skin under it lies in the body's other pose
} misfit;

static misfit measure_misfit(const poses *body, int pose, const mu_posed_bvh *bvh,
                             const mu_posed_mesh *garment) {
    const mu_posed_mesh *skin = &body->meshes[pose];
    size_t corner_count = 3 * (size_t)garment->surface.triangle_count;
    size_t count = MU_MIN(corner_count, MOST_SAMPLES);
    double squares = 0;
    double shifts = 0;
    for (size_t i = 0; i < count; i++) {
        mu_vec3 point = garment->positions[garment->surface.indices[i * corner_count / count]];
        mu_hit hit = mu_bvh_closest(bvh, point, MU_NO_TRIANGLE);
        if (hit.at.triangle == MU_NO_TRIANGLE) {
            return (misfit){INFINITY, 0};
        }
        mu_vec3 under = mu_posed_mesh_point(skin, hit.at);
        mu_vec3 normal = mu_posed_mesh_face_normal(skin, hit.at.triangle);
        float cost = hit.distance * (mu_dot(mu_sub(point, under), normal) < 0 ? INSIDE_COST : 1);
        squares += (double)cost * cost;
        shifts += mu_distance(under, mu_posed_mesh_point(&body->meshes[1 - pose], hit.at));
    }
    return (misfit){(float)sqrt(squares / (double)MU_MAX(count, 1)),
                    (float)(shifts / (double)MU_MAX(count, 1))};
}

// Bit 0 of the choice is for the body's bind pose, and bit 1 for the garment's.
static int choose_poses(muster_job *job, const poses *body, const poses *garment, const misfit *misfits) {
    // A garment with a bind pose of its own was modelled in it.
    int best = garment->differ ? 2 + body->differ : 0;
    for (int choice = 0; choice < 4; choice++) {
        best = misfits[choice].distance < CLEARLY_BETTER * misfits[best].distance ? choice : best;
    }
    const mu_model *model = garment->meshes[0].pose.model;
    if (model->skins.count == 0 && misfits[best].distance > BEYOND_DOUBT * misfits[best ^ 1].distance &&
        misfits[best].shift > NOTABLE_SHIFT * mu_bounds_size(mu_posed_mesh_bounds(&body->meshes[0]))) {
        mu_warn(job,
                "%s: fits the bind pose and the rest pose of %s about as well, and is taken to be on its %s "
                "pose; say which with --pose",
                model->path, body->bound->path, best & 1 ? "bind" : "rest");
    }
    return best;
}

static bool compare_poses(muster_job *job, mu_arena *scratch, const poses *body, const poses *garment,
                          muster_garment_pose wanted, int *choice) {
    misfit misfits[4] = {{INFINITY, 0}, {INFINITY, 0}, {INFINITY, 0}, {INFINITY, 0}};
    for (int pose = 0; pose <= body->differ; pose++) {
        const mu_posed_mesh *skin = &body->meshes[pose];
        mu_posed_bvh bvh;
        if (body->differ && wanted == (pose ? MUSTER_GARMENT_POSE_REST : MUSTER_GARMENT_POSE_BIND)) {
            continue;
        }
        if (!mu_posed_bvh_build(job, scratch, skin->positions, skin->surface.indices,
                                skin->surface.triangle_count, &bvh)) {
            return false;
        }
        for (int own = 0; own <= garment->differ; own++) {
            misfits[pose + 2 * own] = measure_misfit(body, pose, &bvh, &garment->meshes[own]);
        }
    }
    *choice = choose_poses(job, body, garment, misfits);
    return true;
}

bool mu_take_modelled_pose(muster_job *job, mu_model *body, mu_model *garment, muster_garment_pose *pose) {
    mu_arena scratch = mu_job_arena(job);
    poses both[2] = {0};
    int choice = 0;
    bool changed;
    bool ok = pose_both_ways(job, &scratch, body, &both[0]) &&
              pose_both_ways(job, &scratch, garment, &both[1]) &&
              (!(both[0].differ || both[1].differ) ||
               compare_poses(job, &scratch, &both[0], &both[1], *pose, &choice)) &&
              (!(choice & 1) || mu_rest_in_bind_pose(job, body, &changed)) &&
              (!(choice & 2) || mu_rest_in_bind_pose(job, garment, &changed));
    *pose = choice & 1 ? MUSTER_GARMENT_POSE_BIND : MUSTER_GARMENT_POSE_REST;
    muster_model_destroy(both[0].bound);
    muster_model_destroy(both[1].bound);
    mu_arena_clear(&scratch);
    return ok;
}
