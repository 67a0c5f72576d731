// Limbs for a body that lacks them. A wrapped shirt has the whole skeleton and no legs, so a long coat that
// is wrapped on it has nothing to follow below the waist. A tube round each bare bone of a humanoid stands
// in.
#include "tools/garment/garment_fit.h"
#include "tools/rig/humanoid.h"
#include "tools/rig/rotation.h"

// In leg lengths.
#define BARE_DISTANCE 0.1F // from a bone's middle to the nearest skin
#define THICKEST_LIMB 0.5F

enum {
    RINGS = 6,
    SIDES = 8,
    TUBE_VERTICES = RINGS * SIDES,
    TUBE_INDICES = 6 * (RINGS - 1) * SIDES,
    MOST_TUBES = 8
};

typedef struct tube {
    int32_t node;
    int32_t above; // shares the first ring
    mu_vec3 ends[2];
    float radius;
} tube;

static mu_vec3 spoke(const tube *limb, int side) {
    mu_quat frame = mu_rotation_aim(mu_quat_identity(), mu_v3(0, 0, 1), mu_sub(limb->ends[1], limb->ends[0]));
    float angle = 2 * MU_PI * (float)side / SIDES;
    return mu_quat_rotate(frame, mu_v3(cosf(angle), sinf(angle), 0));
}

static bool is_bare(const tube *limb, const mu_posed_bvh *skin, float leg) {
    mu_bvh_query query = {.point = mu_lerp(limb->ends[0], limb->ends[1], 0.6F), .reach = THICKEST_LIMB * leg};
    int enclosed = 0;
    for (int side = 0; side < SIDES; side++) {
        enclosed += mu_bvh_cast(skin, &query, spoke(limb, side)).at.triangle != MU_NO_TRIANGLE;
    }
    return 2 * enclosed <= SIDES &&
           mu_bvh_closest(skin, query.point, MU_NO_TRIANGLE).distance > BARE_DISTANCE * leg;
}

// Whether some of the garment is far from the skin, and much nearer to the tube.
static bool is_needed(const tube *limb, const mu_posed_bvh *skin, const mu_posed_mesh *garment, float leg) {
    mu_vec3 axis = mu_sub(limb->ends[1], limb->ends[0]);
    for (uint32_t i = 0; i < garment->surface.vertex_count; i++) {
        mu_vec3 offset = mu_sub(garment->positions[i], limb->ends[0]);
        float along = mu_clamp(mu_dot(offset, axis) / mu_dot(axis, axis), 0, 1);
        float distance = mu_length(mu_add_scaled(offset, axis, -along)) - limb->radius;
        if (distance < THICKEST_LIMB * leg &&
            mu_bvh_closest(skin, garment->positions[i], MU_NO_TRIANGLE).distance >
                distance + BARE_DISTANCE * leg) {
            return true;
        }
    }
    return false;
}

static void fill_tube(const tube *limb, uint32_t number, mu_primitive *mesh) {
    uint32_t first = number * TUBE_VERTICES;
    for (uint32_t i = 0; i < TUBE_VERTICES; i++) {
        uint32_t ring = i / SIDES;
        size_t vertex = first + i;
        mesh->normals[vertex] = spoke(limb, (int)(i % SIDES));
        mesh->positions[vertex] =
            mu_add_scaled(mu_lerp(limb->ends[0], limb->ends[1], (float)ring / (RINGS - 1)),
                          mesh->normals[vertex], limb->radius);
        mesh->joints[2 * vertex] = (uint16_t)(2 * number);
        mesh->joints[2 * vertex + 1] = (uint16_t)(ring == 0 ? 2 * number + 1 : 0);
        mesh->weights[2 * vertex] = ring == 0 ? 0.5F : 1;
        mesh->weights[2 * vertex + 1] = 1 - mesh->weights[2 * vertex];
        uint32_t next = ring * SIDES + (i + 1) % SIDES;
        const uint32_t quad[] = {i, next, next + SIDES, i, next + SIDES, i + SIDES};
        for (uint32_t corner = 0; ring + 1 < RINGS && corner < MU_COUNT(quad); corner++) {
            mesh->indices[number * TUBE_INDICES + 6 * i + corner] = first + quad[corner];
        }
    }
}

static void add_tubes(mu_model *body, const mu_pose *rest, const tube *limbs, uint32_t count) {
    mu_arena *arena = &body->arena;
    uint32_t vertices = count * TUBE_VERTICES;
    mu_primitive primitive = {.material = MU_NONE,
                              .vertex_count = vertices,
                              .index_count = count * TUBE_INDICES,
                              .indices = MU_NEW(arena, uint32_t, count * TUBE_INDICES),
                              .positions = MU_NEW(arena, mu_vec3, vertices),
                              .normals = MU_NEW(arena, mu_vec3, vertices),
                              .influence_count = 2,
                              .joints = MU_NEW(arena, uint16_t, 2 * vertices),
                              .weights = MU_NEW(arena, float, 2 * vertices)};
    mu_skin skin = {.name = "",
                    .joint_count = 2 * count,
                    .joints = MU_NEW(arena, int32_t, 2 * count),
                    .inverse_binds = MU_NEW(arena, mu_matrix, 2 * count)};
    for (uint32_t i = 0; !arena->failed && i < skin.joint_count; i++) {
        skin.joints[i] = i % 2 ? limbs[i / 2].above : limbs[i / 2].node;
        (void)mu_matrix_invert(&rest->worlds[skin.joints[i]], &skin.inverse_binds[i]);
    }
    for (uint32_t i = 0; !arena->failed && i < count; i++) {
        fill_tube(&limbs[i], i, &primitive);
    }
    mu_mesh mesh = {
        .name = "", .primitives = MU_COPY(arena, mu_primitive, &primitive, 1), .primitive_count = 1};
    mu_garment_add_layer(body, mesh, skin);
}

static uint32_t find_bare_limbs(const mu_rig *rig, const mu_humanoid *humanoid, const mu_posed_mesh *skin,
                                const mu_posed_mesh *garment, tube *limbs) {
    static const struct {
        mu_side_bone bone;
        float radius; // in leg lengths
    } shapes[] = {
        {MU_UPPER_ARM, 0.05F}, {MU_LOWER_ARM, 0.04F}, {MU_UPPER_LEG, 0.085F}, {MU_LOWER_LEG, 0.06F}};
    float leg = mu_humanoid_leg_length(humanoid, rig);
    uint32_t count = 0;
    for (int i = 0; i < MOST_TUBES; i++) {
        mu_side_bone bone = shapes[i / 2].bone;
        int32_t node = humanoid->sides[i % 2][bone];
        mu_vec3 joint = mu_matrix_column(&rig->rest.worlds[node], 3);
        int32_t above = bone == MU_UPPER_ARM   ? mu_humanoid_chest(humanoid)
                        : bone == MU_UPPER_LEG ? humanoid->hips
                                               : humanoid->sides[i % 2][bone - 1];
        limbs[count] =
            (tube){node,
                   above,
                   {joint, mu_add(joint, mu_humanoid_limb(humanoid, rig->rest.worlds, i % 2, bone))},
                   shapes[i / 2].radius * leg};
        count +=
            is_bare(&limbs[count], &skin->bvh, leg) && is_needed(&limbs[count], &skin->bvh, garment, leg);
    }
    return count;
}

bool mu_garment_add_stand_ins(mu_garment_fit *fit) {
    muster_job *job = fit->job;
    mu_model *body = fit->body_model;
    mu_arena scratch = mu_job_arena(job);
    mu_rig rig;
    mu_posed_mesh skin;
    mu_posed_mesh garment;
    tube limbs[MOST_TUBES];
    mu_humanoid humanoid = mu_rig_init(&rig, &scratch, body) ? mu_find_humanoid(&rig) : (mu_humanoid){0};
    bool ok = mu_job_check(job, &scratch) &&
              (!humanoid.found ||
               (mu_posed_mesh_init(job, &scratch, body, body->levels, MU_WITH_BVH, &skin) &&
                mu_posed_mesh_init(job, &scratch, fit->source, fit->source->levels, 0, &garment)));
    uint32_t count = ok && humanoid.found ? find_bare_limbs(&rig, &humanoid, &skin, &garment, limbs) : 0;
    if (count > 0) {
        mu_warn(
            job,
            "%s: has nothing round '%s' for %s to lie on, %s; wrap on the whole body, and give what is worn "
            "beneath with --over",
            body->path, mu_rig_name(&rig, limbs[0].node), fit->source->path,
            fit->use == MU_FIT_LIVE ? "so that part will not follow the limb"
                                    : "so a tube stands in for that limb");
    }
    if (count > 0 && fit->use != MU_FIT_LIVE) {
        add_tubes(body, &rig.rest, limbs, count);
    }
    mu_arena_clear(&scratch);
    return ok && mu_job_check(job, &body->arena);
}
