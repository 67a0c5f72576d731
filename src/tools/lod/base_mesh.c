#include "tools/lod/base_mesh.h"

#include "tools/lod/importance.h"
#include "tools/mesh/weld.h"
#include "tools/proxy/shell.h"

// A base is coarsened once it has this many times a level's triangles, and then to so many times.
#define COARSEN_ABOVE 8
#define COARSEN_TO 5
#define FEWEST_IN_BASE 600 // triangles, which are simplified in no time
#define BASE_INFLUENCES 4

#define SHELL_SHOTS 48
#define SHELL_SIZE 64

static bool pose_at_rest(mu_reference *reference, mu_arena *arena, const mu_level *level, uint32_t with,
                         mu_posed_mesh *rest) {
    return mu_posed_mesh_init(reference->job, arena, reference->chain->animated, level,
                              with | MU_WITH_ALL_SHOWN, rest);
}

bool mu_base_add_level(mu_reference *reference, const mu_base_mesh *base, const mu_mesh *meshes,
                       mu_level *level) {
    mu_model *animated = reference->chain->animated;
    *level = (mu_level){0};
    for (size_t i = 0; i < base->level.parts.count; i++) {
        mu_part part = base->level.parts.items[i];
        part.mesh = (int32_t)animated->meshes.count;
        part.morph_weights = meshes[i].morph_count ? part.morph_weights : NULL;
        if (meshes[i].primitive_count > 0 && MU_LIST_PUSH(&animated->arena, &animated->meshes, meshes[i])) {
            (void)MU_LIST_PUSH(&animated->arena, &level->parts, part);
        }
    }
    return mu_job_check(reference->job, &animated->arena);
}

typedef struct lock_search {
    const bool *locked; // per vertex of the source, which come first
    uint32_t source_count;
} lock_search;

static bool may_inherit_lock(const void *context, uint32_t a, uint32_t b) {
    const lock_search *search = context;
    return (a >= search->source_count || search->locked[a]) &&
           (b >= search->source_count || search->locked[b]);
}

bool mu_find_locked(mu_reference *reference, mu_arena *arena, const mu_level *level, const bool **locked) {
    const mu_posed_mesh *source = &reference->subject.rest;
    mu_posed_mesh rest;
    *locked = NULL;
    if (!reference->attention.locked || !pose_at_rest(reference, arena, level, 0, &rest)) {
        return !reference->attention.locked;
    }
    lock_search search = {reference->attention.locked, source->surface.vertex_count};
    uint32_t total = search.source_count + rest.surface.vertex_count;
    mu_vec3 *positions = MU_NEW(arena, mu_vec3, total);
    bool *flags = MU_NEW(arena, bool, total);
    for (uint32_t i = 0; positions && i < total; i++) {
        positions[i] =
            i < search.source_count ? source->positions[i] : rest.positions[i - search.source_count];
    }
    mu_weld_input input = {positions,        total,  MU_MOVED_WELD_TOLERANCE * reference->subject.size, NULL,
                           may_inherit_lock, &search};
    const uint32_t *groups = arena->failed ? NULL : mu_weld(arena, &input);
    for (uint32_t i = 0; groups && i < total; i++) {
        flags[i < search.source_count ? groups[i] : i] |=
            i < search.source_count ? search.locked[i] : flags[groups[i]];
    }
    *locked = groups ? flags + search.source_count : NULL;
    return groups || mu_fail_memory(&reference->job->error);
}

static bool is_important(void *guidance, uint32_t triangle) {
    return ((const mu_guidance *)guidance)->importance[triangle] > 0;
}

// Gives each triangle of a base the mean importance and face of those under it in a finer level. Returns the
// importance, or NULL on failure.
static float *transfer_guidance(mu_reference *reference, const mu_level *from, const mu_guidance *given,
                                mu_base_mesh *base) {
    static const float places[3][2] = {{1.0F / 6, 1.0F / 6}, {2.0F / 3, 1.0F / 6}, {1.0F / 6, 2.0F / 3}};
    mu_arena scratch = mu_job_arena(reference->job);
    mu_posed_mesh source;
    mu_posed_mesh target;
    bool ok = pose_at_rest(reference, &scratch, from, MU_WITH_BVH, &source) &&
              pose_at_rest(reference, &scratch, &base->level, 0, &target);
    size_t count = ok ? target.surface.triangle_count : 0;
    float *importance = MU_NEW(&reference->arena, float, count);
    float *face = MU_NEW(&reference->arena, float, count);
    ok = ok && mu_job_check(reference->job, &reference->arena);
    mu_bvh_query query = {.hint = MU_NO_TRIANGLE, .accept = is_important, .context = (void *)given};
    for (uint32_t i = 0; ok && i < 3 * count; i++) {
        query.point =
            mu_posed_mesh_point(&target, (mu_surface_point){i / 3, places[i % 3][0], places[i % 3][1]});
        query.hint = mu_bvh_search(&source.bvh, &query).at.triangle;
        importance[i / 3] += (query.hint == MU_NO_TRIANGLE ? 1 : given->importance[query.hint]) / 3;
        face[i / 3] += (query.hint == MU_NO_TRIANGLE ? 0 : given->face[query.hint]) / 3;
    }
    base->guidance.importance = importance;
    base->guidance.face = face;
    mu_arena_clear(&scratch);
    return ok ? importance : NULL;
}

static bool start_simplifier(mu_reference *reference, mu_base_mesh *base) {
    const muster_chain *chain = reference->chain;
    mu_moments training = chain->shaping_frames.training;
    size_t count = mu_level_triangle_count(chain->animated, &base->level);
    base->triangles = 0;
    for (size_t i = 0; i < count; i++) {
        base->triangles += base->guidance.importance[i] > 0;
    }
    base->guidance.made_up_poses = chain->shaping_frames.made_up_count;
    base->simplifier = mu_simplifier_create_guided(reference->job, chain->animated, &base->level,
                                                   training.items, training.count, &base->guidance);
    return base->simplifier != NULL;
}

// A shell has surfaces of its own to hide, such as the inside of a skirt.
static bool weigh_shell(mu_reference *reference, mu_base_mesh *base) {
    mu_arena scratch = mu_job_arena(reference->job);
    const mu_subject *source = &reference->subject;
    mu_subject shell;
    mu_visibility visibility;
    mu_guidance attention = {mu_importance_by_attention(reference, true), .face = reference->attention.face};
    float *importance =
        attention.importance ? transfer_guidance(reference, &reference->level, &attention, base) : NULL;
    bool ok = importance &&
              mu_subject_init(reference->job, &scratch, &base->level, source->frames, source->textures,
                              source->size, &shell) &&
              mu_find_visibility(reference->job, &scratch, &shell, SHELL_SHOTS, SHELL_SIZE, &visibility);
    for (uint32_t i = 0; ok && i < shell.rest.surface.triangle_count; i++) {
        importance[i] *= mu_importance_of_view(&visibility, i);
    }
    mu_arena_clear(&scratch);
    return ok;
}

// Locked vertices would be lost in one.
static bool make_shell(mu_reference *reference, mu_base_mesh *base) {
    mu_part shell = {.mesh = MU_NONE};
    bool ok = reference->attention.locked ||
              mu_make_shell(reference->job, reference->chain->animated, base->level.parts.items[0],
                            &reference->subject.appearance, &shell);
    if (!ok || shell.mesh == MU_NONE) {
        return ok;
    }
    base->level.parts = (mu_part_list){MU_COPY(&reference->arena, mu_part, &shell, 1), 1, 1};
    return mu_job_check(reference->job, &reference->arena) && weigh_shell(reference, base) &&
           start_simplifier(reference, base);
}

static bool make_base(mu_reference *reference, mu_base_kind kind, float size, bool by_picture,
                      mu_base_mesh *base) {
    const mu_level *level = mu_is_merged(kind) ? mu_reference_merged(reference, size) : &reference->level;
    if (!level) {
        return false;
    }
    *base = (mu_base_mesh){*level, .is_made = true};
    if (kind == MU_BASE_SHELL) {
        return make_shell(reference, base);
    }
    base->guidance.face = reference->attention.face;
    base->guidance.locked = reference->attention.locked;
    base->guidance.importance = kind == MU_BASE_WHOLE ? mu_importance_by_attention(reference, by_picture)
                                                      : mu_importance_by_visibility(reference, by_picture);
    if (kind != MU_BASE_MERGED) { // a baked texture puts colours back wherever the vertices go
        base->guidance.vertex_colours = reference->attention.vertex_colours;
        base->guidance.edge_colours = reference->attention.edge_colours;
    }
    return base->guidance.importance && start_simplifier(reference, base);
}

static bool colour_base(mu_reference *reference, mu_base_mesh *base) {
    const mu_subject *source = &reference->subject;
    mu_subject subject;
    mu_attention attention;
    bool ok = mu_subject_init(reference->job, &reference->arena, &base->level, source->frames,
                              source->textures, source->size, &subject) &&
              mu_attention_init(reference->job, &reference->arena, &subject, &(muster_lod_options){0}, false,
                                &attention);
    base->guidance.vertex_colours = ok ? attention.vertex_colours : NULL;
    base->guidance.edge_colours = ok ? attention.edge_colours : NULL;
    return ok;
}

static bool coarsen(mu_reference *reference, mu_base_mesh *base, size_t triangle_count) {
    mu_simplify_request request = {triangle_count, BASE_INFLUENCES, .keep_morphs = true,
                                   .face_gain = reference->face_gain, .quick = true};
    mu_simplified simplified;
    mu_base_mesh coarse = {.is_made = true};
    bool ok =
        mu_simplify(reference->job, base->simplifier, &request, &reference->chain->arena, &simplified) &&
        mu_base_add_level(reference, base, simplified.fitted, &coarse.level) &&
        mu_find_locked(reference, &reference->arena, &coarse.level, &coarse.guidance.locked) &&
        (!base->guidance.edge_colours || colour_base(reference, &coarse));
    ok = ok && transfer_guidance(reference, &base->level, &base->guidance, &coarse);
    mu_simplifier_destroy(base->simplifier);
    *base = coarse;
    return ok && start_simplifier(reference, base);
}

const mu_base_mesh *mu_find_base(mu_reference *reference, mu_base_kind kind, size_t triangle_count,
                                 float size) {
    mu_base_mesh *base = triangle_count > 0 ? &reference->coarse_bases[kind] : &reference->full_bases[kind];
    if (base->simplifier && triangle_count > base->triangles / 2 && base->triangles < base->full_triangles) {
        mu_simplifier_destroy(base->simplifier); // a level needs more than was thought
        *base = (mu_base_mesh){0};
    }
    if (!base->is_made && !make_base(reference, kind, size, triangle_count > 0, base)) {
        return NULL;
    }
    size_t full_triangles = MU_MAX(base->full_triangles, base->triangles);
    size_t wanted = MU_MAX((size_t)(COARSEN_TO * (float)triangle_count), FEWEST_IN_BASE);
    bool is_too_fine =
        triangle_count > 0 && (float)base->triangles * COARSEN_TO > (float)wanted * COARSEN_ABOVE;
    bool ok = !is_too_fine || coarsen(reference, base, wanted);
    base->full_triangles = full_triangles;
    return ok ? base : NULL;
}
