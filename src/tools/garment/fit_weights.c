// Giving the garment a skin, and the weights that move it most like its binding. For a vertex that lies at
// p_f with the morphs of pose f, and that the binding takes to t_f, the weights w minimise
//
//     sum_f |sum_j w_j (P_jf p_f - t_f)|^2 + F (PRIOR_STRENGTH size)^2 |w - w0|^2
//
// over the F training poses, where P_jf is joint j's palette matrix. The prior w0 is the blend of the
// weights of the body vertices that it is bound to, whose joints are the only candidates.
#include "base/assert.h"
#include "tools/garment/garment_fit.h"
#include "tools/mesh/weight_solver.h"
#include "tools/model/weights.h"

#define PRIOR_STRENGTH 0.002F // in body sizes: the error that weighs as much as a wholly different weight
#define SLOT_FLOOR                                                                                           \
    1e-4F // added to a slot's weight, so that one with none still gives its joints as candidates
enum {
    MAX_GATHERED = 64, // joints, with repeats
    VERTICES_PER_TASK = 256
};

typedef struct weight_fit {
    mu_garment_fit *fit;
    const mu_skin *skin;
    uint16_t *joint_of_bone;   // from the body's surface to the garment's skin
    uint32_t *joint_ends;      // per node: one more than its joint
    uint32_t body_joint_count; // those that only pins use come after these
    uint32_t influence_count;
    mu_pose rest; // the garment's
    // Pose by pose: per body joint, per vertex and per body morph.
    mu_matrix *palettes;
    mu_vec3 *targets;
    float *morph_weights;
    uint32_t submesh; // the one being fitted
} weight_fit;

static uint16_t add_joint(weight_fit *work, mu_skin *skin, int32_t node) {
    if (work->joint_ends[node] == 0) {
        skin->joints[skin->joint_count] = node;
        (void)mu_matrix_invert(&work->rest.worlds[node], &skin->inverse_binds[skin->joint_count]);
        work->joint_ends[node] = ++skin->joint_count;
    }
    return (uint16_t)(work->joint_ends[node] - 1);
}

// Its inverse binds undo the pose in which the garment was modelled.
static void make_skin(weight_fit *work) {
    const mu_garment_fit *fit = work->fit;
    mu_model *garment = fit->garment;
    const mu_surface *body = &fit->body.rest.surface;
    mu_skin skin = {.name = garment->nodes.items[garment->levels[0].parts.items[0].node].name};
    skin.joints = MU_NEW(&garment->arena, int32_t, garment->nodes.count);
    skin.inverse_binds = MU_NEW(&garment->arena, mu_matrix, garment->nodes.count);
    if (garment->arena.failed) {
        return;
    }
    for (uint32_t bone = 0; bone < body->bone_count; bone++) {
        work->joint_of_bone[bone] = add_joint(work, &skin, fit->heirs[body->bones[bone].node]);
    }
    work->body_joint_count = skin.joint_count;
    for (size_t i = 0; fit->pins.vertices && i < (size_t)fit->binding.packed.vertex_count * MU_PIN_SLOTS;
         i++) {
        const mu_pin *pin = &fit->pins.vertices[i / MU_PIN_SLOTS];
        if (pin->piece != MU_NOT_PINNED && pin->weights[i % MU_PIN_SLOTS] > 0) {
            (void)add_joint(work, &skin, pin->nodes[i % MU_PIN_SLOTS]);
            work->influence_count = MU_MAX(work->influence_count, (uint32_t)(i % MU_PIN_SLOTS) + 1);
        }
    }
    garment->levels[0].parts.items[0].skin = 0;
    work->skin = MU_LIST_PUSH(&garment->arena, &garment->skins, skin) ? garment->skins.items : NULL;
}

static void record_pose(const weight_fit *work, mu_posed_mesh *body_mesh, size_t pose) {
    const mu_garment_fit *fit = work->fit;
    mu_posed_mesh_sample(body_mesh, fit->body.training.moments[pose]);
    mu_level_binding_follow(fit->job, &fit->binding, body_mesh,
                            work->targets + pose * fit->binding.packed.vertex_count, NULL);
    for (uint32_t joint = 0; joint < work->body_joint_count; joint++) {
        work->palettes[pose * work->body_joint_count + joint] = mu_matrix_multiply(
            &body_mesh->pose.worlds[work->skin->joints[joint]], &work->skin->inverse_binds[joint]);
    }
    for (size_t i = 0; i < fit->body_morphs.count; i++) {
        const mu_body_morph *morph = &fit->body_morphs.items[i];
        work->morph_weights[pose * fit->body_morphs.count + i] =
            mu_pose_morph_weight(&body_mesh->pose, &morph->submesh->part, morph->index);
    }
}

// The joints that move the binding's body vertices, strongest first. Returns how many there are.
static uint32_t gather_joints(const weight_fit *work, const mu_vertex_binding *binding, uint16_t *joints,
                              float *weights) {
    const mu_surface *body = &work->fit->body.rest.surface;
    uint32_t count = 0;
    for (uint32_t influence = 0; influence < body->influence_count; influence++) {
        for (uint32_t slot = 0; slot < binding->count && count < MAX_GATHERED; slot++) {
            size_t body_slot = (size_t)binding->vertices[slot] * body->influence_count + influence;
            joints[count] = work->joint_of_bone[body->vertex_bones[body_slot]];
            weights[count] =
                body->vertex_weights[body_slot] * (mu_vertex_binding_weight(binding, slot) + SLOT_FLOOR);
            count += weights[count] > 0;
        }
    }
    return mu_weights_tidy(joints, weights, count, MU_MAX_CANDIDATES, 0);
}

static mu_vec3 morphed_position(const weight_fit *work, const mu_primitive *primitive, uint32_t vertex,
                                size_t pose) {
    size_t morph_count = work->fit->body_morphs.count;
    mu_vec3 position = primitive->positions[vertex];
    for (size_t morph = 0; morph < morph_count; morph++) {
        position = mu_add_scaled(position, primitive->morphs[morph].positions[vertex],
                                 work->morph_weights[pose * morph_count + morph]);
    }
    return position;
}

static void fit_vertex(const weight_fit *work, const mu_primitive *primitive, uint32_t vertex,
                       size_t in_level) {
    const mu_garment_fit *fit = work->fit;
    uint16_t joints[MAX_GATHERED];
    float weights[MAX_GATHERED];
    mu_weight_problem problem = {.count =
                                     gather_joints(work, &fit->binding.vertices[in_level], joints, weights)};
    for (size_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        const mu_matrix *palette = work->palettes + pose * work->body_joint_count;
        mu_vec3 position = morphed_position(work, primitive, vertex, pose);
        mu_vec3 target = work->targets[pose * fit->binding.packed.vertex_count + in_level];
        mu_vec3 residuals[MU_MAX_CANDIDATES];
        for (uint32_t i = 0; i < problem.count; i++) {
            residuals[i] = mu_sub(mu_matrix_point(&palette[joints[i]], position), target);
            for (uint32_t j = 0; j <= i; j++) {
                problem.gram[i][j] += mu_dot(residuals[i], residuals[j]);
                problem.gram[j][i] = problem.gram[i][j];
            }
        }
    }
    float pull = PRIOR_STRENGTH * fit->body.size;
    uint32_t limit = fit->options.influences;
    mu_weight_problem_pull(&problem, weights, MU_GARMENT_POSES * pull * pull);
    (void)mu_weight_problem_solve(&problem, limit, weights);
    uint32_t used = mu_weights_tidy(joints, weights, problem.count, limit, MU_SMALLEST_WEIGHT);
    for (size_t i = 0; i < used; i++) {
        primitive->joints[vertex * (size_t)primitive->influence_count + i] = joints[i];
        primitive->weights[vertex * (size_t)primitive->influence_count + i] = weights[i];
    }
}

static void copy_pin(const weight_fit *work, const mu_primitive *primitive, uint32_t vertex,
                     const mu_pin *pin) {
    for (size_t i = 0; i < primitive->influence_count && pin->weights[i] > 0; i++) {
        primitive->joints[vertex * (size_t)primitive->influence_count + i] =
            (uint16_t)(work->joint_ends[pin->nodes[i]] - 1);
        primitive->weights[vertex * (size_t)primitive->influence_count + i] = pin->weights[i];
    }
}

static void fit_vertices(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const weight_fit *work = context;
    const mu_submesh *submesh = &work->fit->binding.rest.surface.submeshes[work->submesh];
    (void)worker;
    for (uint32_t vertex = begin; vertex < end; vertex++) {
        size_t in_level = (size_t)submesh->first_vertex + vertex;
        const mu_pin *pins = work->fit->pins.vertices;
        if (pins && pins[in_level].piece != MU_NOT_PINNED) {
            copy_pin(work, submesh->primitive, vertex, &pins[in_level]);
        } else {
            fit_vertex(work, submesh->primitive, vertex, in_level);
        }
    }
}

static bool fit_submeshes(weight_fit *work) {
    mu_garment_fit *fit = work->fit;
    mu_arena *arena = &fit->garment->arena;
    mu_mesh *mesh = mu_garment_fit_mesh(fit);
    for (work->submesh = 0; work->submesh < mesh->primitive_count; work->submesh++) {
        mu_primitive *primitive = &mesh->primitives[work->submesh];
        primitive->influence_count = work->influence_count;
        primitive->joints =
            MU_NEW(arena, uint16_t, (size_t)primitive->vertex_count * primitive->influence_count);
        primitive->weights =
            MU_NEW(arena, float, (size_t)primitive->vertex_count * primitive->influence_count);
        if (!mu_job_check(fit->job, arena)) {
            return false;
        }
        mu_parallel_for(fit->job->tasks, primitive->vertex_count, VERTICES_PER_TASK, fit_vertices, work);
    }
    return true;
}

bool mu_garment_fit_weights(mu_garment_fit *fit) {
    mu_arena *arena = &fit->arena;
    const mu_garment_body *body = &fit->body;
    MU_ASSERT(fit->garment->skins.count == 0);
    MU_ASSERT(mu_garment_fit_mesh(fit)->morph_count == fit->body_morphs.count + fit->own_morph_count);
    weight_fit work = {
        .fit = fit,
        .joint_ends = MU_NEW(arena, uint32_t, fit->garment->nodes.count),
        .influence_count = fit->options.influences,
        .joint_of_bone = MU_NEW(arena, uint16_t, body->rest.surface.bone_count),
        .palettes = MU_NEW(arena, mu_matrix, MU_GARMENT_POSES * (size_t)body->rest.surface.bone_count),
        .targets = MU_NEW(arena, mu_vec3, MU_GARMENT_POSES * (size_t)fit->binding.packed.vertex_count),
        .morph_weights = MU_NEW(arena, float, MU_GARMENT_POSES * fit->body_morphs.count),
    };
    mu_posed_mesh *body_mesh = mu_garment_body_copies(arena, body, 1);
    if (!mu_pose_init(&work.rest, arena, fit->garment)) {
        return mu_fail_memory(&fit->job->error);
    }
    make_skin(&work);
    if (!mu_job_check(fit->job, &fit->garment->arena)) {
        return false;
    }
    for (size_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        record_pose(&work, body_mesh, pose);
    }
    return fit_submeshes(&work);
}
