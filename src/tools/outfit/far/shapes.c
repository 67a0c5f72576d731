// The geometry of far levels. Each part is fitted alone on the bare body's shell, against pictures of the two
// together. It is tried as paint on the moved shell, then in place of the shell that it removes, and then
// with triangles for what stands off the body.
#include "tools/outfit/far/part.h"

#include "base/assert.h"
#include "tools/fit/picture_fit.h"
#include "tools/lod/importance.h"
#include "tools/proxy/merge.h"
#include "tools/simplify/simplify.h"

// In pixels.
#define LEAST_MOVE 0.06F // a point that would move less stays
#define STANDS_OFF 0.6F  // from the body, beyond half the thickness of cloth
#define LEAST_AREA 2.0F  // squared, of what stands off

#define MOSTLY 0.4F       // of a part's area: if so much stands off, all of it gets triangles
#define WORTH_A_TRY 0.95F // of the cost before
#define FEWEST_OWN 6      // triangles
#define OWN_GROWTH 2      // from one try to the next
#define MOST_TRIES 3      // of each way
#define GOOD_EXCESS 1.15F // the bare shell is hardly better

// A try costs its triangles times this power of its excess. It is high, since the worst look sets the height.
#define EXCESS_POWER 3

#define FIT_STEP_LENGTH 0.7F
#define LARGE_ABOVE 40 // pixels

typedef struct fit_effort {
    uint32_t shots, steps;
    int32_t samples;
} fit_effort;

// One way to show the part at one level.
typedef struct attempt {
    mu_primitive mesh; // all the shell's points and the triangles of it that stay, and then the part's own
    uint32_t shell_triangles;
    float excess;
} attempt;

// What the tries at one level share.
typedef struct level_fit {
    mu_far_part *part;
    const mu_far_shape *shape;
    fit_effort effort;
    mu_covered_shell shell;
    mu_picture_set pictures;
    attempt latest, best;
} level_fit;

// A bone that only parts use stays, whatever the bare body's level makes of it.
static const bool *find_dropped_nodes(mu_far_source *source, const bool *dropped) {
    const mu_model *bare = source->bare;
    const mu_mesh *mesh = &bare->meshes.items[bare->levels[0].parts.items[0].mesh];
    bool *flags = MU_NEW(&source->arena, bool, bare->nodes.count);
    for (const mu_primitive *primitive = mesh->primitives;
         flags && primitive < mesh->primitives + mesh->primitive_count; primitive++) {
        for (size_t i = 0; i < (size_t)primitive->vertex_count * primitive->influence_count; i++) {
            int32_t node = source->fitted->skin.joints[primitive->joints[i]];
            flags[node] |= primitive->weights[i] > 0 && dropped[node];
        }
    }
    return flags;
}

static bool start_shape(mu_far_source *source, uint32_t level, mu_far_shape *shape) {
    const muster_chain *chain = source->chain;
    const mu_part *part = chain->animated->levels[level].parts.items;
    const mu_mesh *mesh = &chain->animated->meshes.items[part->mesh];
    const mu_material *material = &chain->animated->materials.items[mesh->primitives->material];
    MU_ASSERT(part->skin == 0 && mesh->primitive_count == 1);
    *shape = (mu_far_shape){
        .size = chain->levels[level].asked_pixels * source->size / mu_bounds_size(chain->bounds),
        .mesh = mu_weld_geometry(source->fitted, &source->arena, mesh->primitives, mesh->morph_count),
        .dropped_nodes = find_dropped_nodes(source, chain->levels[level].dropped_nodes),
        .is_solid = MU_NEW(&source->arena, bool, source->fitted->wardrobe->parts.count),
        .is_opaque = material->alpha == MU_ALPHA_OPAQUE,
        .is_double_sided = material->double_sided};
    shape->shell_points = shape->mesh.vertex_count;
    shape->shell_triangles = shape->mesh.index_count / 3;
    for (uint32_t i = 0; i < shape->shell_triangles; i++) {
        (void)MU_LIST_PUSH(&source->arena, &shape->owners, MU_BODY);
    }
    return mu_job_check(source->job, &source->arena);
}

static mu_material_sample sample_part(const void *context, const mu_sample_site *site) {
    const level_fit *fit = context;
    mu_material_sample sample = mu_far_sample(fit->part->source, &fit->part->worn, site);
    sample.opacity =
        fit->shape->is_opaque && site->triangle < fit->latest.shell_triangles ? 1 : sample.opacity;
    return sample;
}

// Paints the latest try, fits its free points, and measures it.
static bool fit_attempt(level_fit *fit) {
    mu_far_part *part = fit->part;
    const mu_far_source *source = part->source;
    const mu_far_shape *shape = fit->shape;
    attempt *made = &fit->latest;
    mu_model *model = part->scratch.model;
    mu_arena scratch = mu_job_arena(source->job);
    mu_proxy proxy = {&source->probe, &part->scratch.textures, model, .size = shape->size};
    proxy.shows_backs =
        shape->is_double_sided || (part->is_double_sided && made->mesh.vertex_count > shape->shell_points);
    proxy.sampler = (mu_material_sampler){sample_part, fit};
    bool *locked = MU_NEW(&scratch, bool, made->mesh.index_count);
    bool ok = mu_job_check(source->job, &scratch) &&
              mu_far_add_mesh(source, &made->mesh, model, &proxy.level) &&
              mu_proxy_bake(source->job, &scratch, &proxy);
    const mu_primitive *painted = ok ? model->meshes.items[proxy.level.parts.items[0].mesh].primitives : NULL;
    for (uint32_t corner = 0; ok && corner < 3 * made->shell_triangles; corner++) {
        locked[painted->indices[corner]] = !fit->shell.is_free[made->mesh.indices[corner]];
    }
    mu_fit_request request = {&part->subject,    &fit->pictures,  shape->size, fit->effort.samples,
                              fit->effort.steps, FIT_STEP_LENGTH, locked,      .keeps_weights = true};
    mu_picture_error error = {0};
    ok = ok && mu_fit_to_pictures(source->job, model, &proxy.level, &request) &&
         mu_picture_meter_compare(source->job, &part->meter,
                                  (mu_picture_candidate){&part->scratch.textures, &proxy.level}, shape->size,
                                  &error);
    for (uint32_t corner = 0; ok && corner < made->mesh.index_count; corner++) {
        made->mesh.positions[made->mesh.indices[corner]] = painted->positions[painted->indices[corner]];
    }
    error.head = part->is_on_head ? error.head : (mu_picture_difference){0}; // no try could mend it
    made->excess = ok ? mu_picture_excess(&error) : INFINITY;
    mu_arena_clear(&scratch);
    return ok;
}

static float cost_of(const attempt *made) {
    return (float)made->mesh.index_count / 3 *
           powf(MU_MAX(made->excess, GOOD_EXCESS) / GOOD_EXCESS, EXCESS_POWER);
}

// With `replaces`, the shell does without what the part removes.
static bool try_with(level_fit *fit, const mu_primitive *own, bool replaces) {
    const mu_far_source *source = fit->part->source;
    mu_arena *arena = &fit->part->scratch.model->arena;
    mu_primitive shell = fit->shell.mesh;
    shell.indices = MU_NEW(arena, uint32_t, shell.index_count);
    shell.index_count = 0;
    for (uint32_t corner = 0; shell.indices && corner < fit->shell.mesh.index_count; corner++) {
        if (!replaces || !fit->shell.is_removed[corner / 3]) {
            shell.indices[shell.index_count++] = fit->shell.mesh.indices[corner];
        }
    }
    fit->latest = (attempt){mu_join_geometry(source->fitted, arena, &shell, own, 0, 0), shell.index_count / 3,
                            INFINITY};
    if (!mu_job_check(source->job, arena) || !fit_attempt(fit)) {
        return false;
    }
    fit->best = fit->best.mesh.index_count == 0 || cost_of(&fit->latest) < cost_of(&fit->best) ? fit->latest
                                                                                               : fit->best;
    return true;
}

// More and more triangles of the part, for as long as that pays.
static bool try_more_triangles(level_fit *fit, const float *importance, float count, bool replaces) {
    const mu_far_source *source = fit->part->source;
    mu_model *model = fit->part->scratch.model;
    mu_moments training = source->chain->frames.training;
    mu_guidance guidance = {.importance = importance};
    float others = (float)(fit->shape->shell_triangles - (replaces ? fit->shell.removed_count : 0));
    count = MU_MAX(count, FEWEST_OWN);
    if (others + count >= cost_of(&fit->best)) {
        return true;
    }
    mu_level level;
    mu_simplifier *simplifier = mu_far_add_mesh(source, &fit->part->geometry, model, &level)
                                    ? mu_simplifier_create_guided(source->job, model, &level, training.items,
                                                                  training.count, &guidance)
                                    : NULL;
    bool ok = simplifier != NULL;
    float before = replaces ? INFINITY : cost_of(&fit->best);
    for (int i = 0; ok && i < MOST_TRIES && others + count < cost_of(&fit->best); i++, count *= OWN_GROWTH) {
        mu_simplify_request request = {(size_t)count,
                                       fit->shell.mesh.influence_count,
                                       fit->shape->dropped_nodes,
                                       .keep_morphs = true,
                                       .rebuilds = true,
                                       .quick = true};
        mu_simplified simplified;
        ok = mu_simplify(source->job, simplifier, &request, &model->arena, &simplified);
        if (!ok || simplified.fitted->primitive_count == 0) {
            continue;
        }
        mu_primitive own = mu_weld_geometry(source->fitted, &model->arena, simplified.fitted->primitives,
                                            simplified.fitted->morph_count);
        ok = try_with(fit, &own, replaces);
        if (cost_of(&fit->latest) >= WORTH_A_TRY * before) {
            break;
        }
        before = cost_of(&fit->latest);
    }
    mu_simplifier_destroy(simplifier);
    return ok;
}

static bool try_own_triangles(level_fit *fit) {
    const mu_far_part *part = fit->part;
    const mu_far_source *source = part->source;
    mu_arena *arena = &part->scratch.model->arena;
    float pixel = source->size / fit->shape->size;
    float density = (float)fit->shape->shell_triangles / part->bare_area;
    float *standing = MU_NEW(arena, float, part->geometry.index_count / 3);
    float area = 0;
    float standing_area = 0;
    for (uint32_t i = 0; standing && i < part->geometry.index_count / 3; i++) {
        bool stands_off = part->distances[i] > STANDS_OFF * pixel + MU_CLOTH_THICKNESS * source->size / 2;
        standing[i] = stands_off ? part->importance[i] : 0;
        standing_area += stands_off ? part->areas[i] : 0;
        area += part->areas[i];
    }
    bool may_replace = fit->shell.removed_count >= FEWEST_OWN;
    bool may_add = standing_area >= LEAST_AREA * pixel * pixel;
    return mu_job_check(source->job, arena) &&
           (!may_replace ||
            try_more_triangles(fit, part->importance, MU_MAX(density * area, (float)fit->shell.removed_count),
                               true)) &&
           (!may_add || try_more_triangles(fit, standing_area > MOSTLY * area ? part->importance : standing,
                                           density * standing_area, false));
}

static bool keep_best(const level_fit *fit, mu_far_shape *shape) {
    mu_far_source *source = fit->part->source;
    mu_arena *arena = &source->arena;
    const attempt *best = &fit->best;
    uint32_t part = fit->part->worn.parts[0];
    for (uint32_t point = 0; point < shape->shell_points; point++) {
        mu_vec3 move = mu_sub(best->mesh.positions[point], shape->mesh.positions[point]);
        mu_matrix skin = mu_surface_vertex_matrix(&fit->shell.rest.surface, fit->shell.rest.palette, point);
        if (mu_length(mu_matrix_vector(&skin, move)) > LEAST_MOVE * source->size / shape->size) {
            (void)MU_LIST_PUSH(arena, &shape->moves, (mu_tuck){point, part, move});
        }
    }
    shape->is_solid[part] = best->shell_triangles < shape->shell_triangles;
    for (uint32_t i = 0; shape->is_solid[part] && i < shape->shell_triangles; i++) {
        (void)(!fit->shell.is_removed[i] || MU_LIST_PUSH(arena, &shape->cuts, (mu_far_cut){i, part}));
    }
    if (best->mesh.vertex_count > shape->shell_points) {
        shape->is_double_sided |= fit->part->is_double_sided;
        shape->mesh = mu_join_geometry(source->fitted, arena, &shape->mesh, &best->mesh, shape->shell_points,
                                       best->shell_triangles);
    }
    for (uint32_t i = best->shell_triangles; i < best->mesh.index_count / 3; i++) {
        (void)MU_LIST_PUSH(arena, &shape->owners, part);
    }
    return mu_job_check(source->job, arena);
}

static bool fit_level(mu_far_part *part, mu_far_shape *shape, float *excess) {
    static const fit_effort small = {64, 96, 4};
    static const fit_effort large = {32, 32, 2};
    muster_job *job = part->source->job;
    mu_arena scratch = mu_job_arena(job);
    level_fit fit = {part, shape, .effort = shape->size > LARGE_ABOVE ? large : small};
    bool ok =
        mu_far_part_cover(part, shape, &fit.shell) &&
        mu_subject_photograph(job, &scratch, &part->subject, MU_SHOTS_TO_FIT, fit.effort.shots, shape->size,
                              &fit.pictures) &&
        try_with(&fit, &(mu_primitive){0}, false) &&
        (fit.best.excess <= GOOD_EXCESS || part->geometry.index_count == 0 || try_own_triangles(&fit)) &&
        keep_best(&fit, shape);
    *excess = fit.best.excess;
    mu_arena_clear(&scratch);
    return ok;
}

static bool fit_part(mu_far_source *source, uint32_t number, mu_far_shape *shapes) {
    mu_far_part part;
    bool ok = mu_far_part_init(source, number, &part);
    for (uint32_t i = 0; ok && i + 1 < source->chain->level_count; i++) {
        float excess;
        ok = fit_level(&part, &shapes[i], &excess);
        if (excess > source->hardest[i].excess) {
            source->hardest[i].part = number;
            source->hardest[i].excess = excess;
        }
    }
    muster_model_destroy(part.scratch.model);
    return ok;
}

// A float's morph stays, since a rebuild applies it once. The others would cost every frame.
static bool prune_morphs(mu_far_source *source, mu_far_shape *shape) {
    const mu_outfit_morphs *morphs = &source->fitted->morphs;
    mu_posed_mesh rest;
    bool ok = mu_far_pose_mesh(source, &shape->mesh, source->chain->animated, &source->arena, &rest);
    for (uint32_t i = 0; ok && i < morphs->animated_count; i++) {
        if (morphs->weights[i] == 0 && mu_morph_reach(&rest, rest.surface.submeshes, i) <
                                           MU_LEAST_MORPH_PIXELS * source->size / shape->size) {
            shape->mesh.morphs[i].positions = NULL;
        }
    }
    return ok;
}

bool mu_far_make_shapes(mu_far_source *source, mu_far_shape *shapes) {
    const mu_wardrobe *wardrobe = source->fitted->wardrobe;
    bool ok = true;
    for (uint32_t level = 1; ok && level < source->chain->level_count; level++) {
        ok = start_shape(source, level, &shapes[level - 1]);
    }
    for (uint32_t part = 0; ok && part < wardrobe->parts.count; part++) {
        ok = mu_progress(source->job, "Fitting far levels", (float)part / (float)wardrobe->parts.count) &&
             (source->fixed[part] || !wardrobe->parts.items[part].path || fit_part(source, part, shapes));
    }
    for (uint32_t i = 0; ok && i + 1 < source->chain->level_count; i++) {
        ok = prune_morphs(source, &shapes[i]);
    }
    return ok;
}
