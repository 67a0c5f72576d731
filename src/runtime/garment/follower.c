// A garment on plain arrays.
#include "base/sized.h"
#include "runtime/asset/asset.h"
#include "runtime/garment/dynamic_mesh.h"

struct muster_follower {
    mu_arena arena;
    mu_garment_asset garment;
    mu_dynamic_mesh dynamic;
    float *morph_weights;
    mu_tasks *tasks;
    bool use_avx2;
};

void muster_follower_options_init(muster_follower_options *options, size_t size) {
    const muster_follower_options defaults = {.thread_count = 1};
    mu_sized_write(options, size, &defaults, sizeof defaults);
}

static bool read_options(const muster_follower_options *given, muster_follower_options *options,
                         muster_error *error) {
    muster_follower_options_init(options, sizeof *options);
    return MU_SIZED_ACCEPT(muster_follower_options, options, given, error);
}

static size_t stride_of(uint32_t given) {
    return given ? given : sizeof(mu_vec3);
}

static bool is_array(const void *values, uint32_t stride) {
    return values && stride_of(stride) >= sizeof(mu_vec3) && stride % sizeof(float) == 0;
}

// Without a `body`, the host's vertices are in the order of the body's file.
static muster_follower *create(const mu_garment_asset *garment, const muster_asset *body,
                               const muster_follower_options *options, muster_error *error) {
    mu_arena arena = mu_arena_make(&options->allocator);
    muster_follower *follower = MU_NEW(&arena, muster_follower, 1);
    if (!follower) {
        mu_fail_memory(error);
        return NULL;
    }
    follower->garment = *garment;
    for (uint32_t i = 0; body && i < garment->level_count; i++) {
        follower->garment.levels[i] = mu_binding_on_asset(&garment->levels[i], body, &arena);
    }
    follower->morph_weights = MU_NEW(&arena, float, garment->header->morph_count);
    follower->use_avx2 = !options->portable_kernel && mu_cpu_has_avx2();
    mu_dynamic_mesh_init(&follower->dynamic, &arena, &follower->garment);
    follower->arena = arena;
    if (mu_arena_ok(&arena, error)) {
        follower->tasks = mu_tasks_create(&options->allocator, options->thread_count, &options->tasks, error);
    }
    if (!follower->tasks) {
        mu_arena_clear(&arena);
        return NULL;
    }
    return follower;
}

muster_follower *muster_follower_create(const muster_asset *garment, const muster_asset *body,
                                        const muster_follower_options *options, muster_error *error) {
    muster_follower_options chosen;
    mu_garment_asset opened;
    bool ok = read_options(options, &chosen, error) && mu_garment_open(garment, &opened, error) &&
              (body || MU_FAIL(error, MUSTER_ERROR_ARGUMENT,
                               "no body was given; pass the asset that it is worn on")) &&
              mu_garment_check_body(&opened, body, &chosen.allocator, error);
    return ok ? create(&opened, body, &chosen, error) : NULL;
}

muster_follower *muster_follower_create_from_vertices(const muster_asset *garment,
                                                      const muster_body_vertices *rest,
                                                      const muster_follower_options *options,
                                                      muster_error *error) {
    if (!rest || !is_array(rest->positions, rest->stride)) {
        mu_error_set(error, MUSTER_ERROR_ARGUMENT,
                     "the body needs positions, with a stride of 0 or a multiple of 4 from 12 up");
        return NULL;
    }
    muster_follower_options chosen;
    mu_body_signature signature = mu_body_signature_of(rest->positions, stride_of(rest->stride), rest->count);
    mu_garment_asset opened;
    bool ok = read_options(options, &chosen, error) && mu_garment_open(garment, &opened, error) &&
              mu_garment_check_signature(&opened, &signature, error);
    return ok ? create(&opened, NULL, &chosen, error) : NULL;
}

void muster_follower_destroy(muster_follower *follower) {
    if (follower) {
        mu_tasks_destroy(follower->tasks);
        mu_arena_clear(&follower->arena);
    }
}

bool muster_follow(muster_follower *follower, uint32_t level, const muster_body_vertices *body,
                   const float *morph_weights) {
    const mu_garment_asset *garment = &follower->garment;
    uint32_t own_level = MU_MIN(level, garment->level_count - 1);
    const mu_binding *binding = &garment->levels[own_level];
    if (!body || body->count != binding->body_vertex_count || !is_array(body->positions, body->stride) ||
        (!binding->flat && !is_array(body->normals, body->stride))) {
        return false;
    }
    mu_follow pass = mu_follow_packed(binding, body->positions, body->normals, NULL, NULL);
    pass.body_stride = stride_of(body->stride);
    pass.morph_weights = binding->morph_count ? follower->morph_weights : NULL;
    mu_garment_own_weights(garment, morph_weights, follower->morph_weights);
    mu_dynamic_mesh_follow(&follower->dynamic, own_level, pass, follower->tasks, follower->use_avx2);
    return true;
}

void muster_follower_reset(muster_follower *follower) {
    follower->dynamic.continuous = false;
}

const muster_dynamic_vertices *muster_follower_vertices(const muster_follower *follower, uint32_t mesh) {
    const mu_dynamic_mesh *dynamic = &follower->dynamic;
    bool exists = dynamic->level != MUSTER_NONE &&
                  mesh < follower->garment.asset->levels[dynamic->level].info.mesh_count;
    return exists ? &dynamic->meshes[mesh] : NULL;
}
