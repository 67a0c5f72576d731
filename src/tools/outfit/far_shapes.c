// The geometry of far levels. Each part is fitted alone on the bare body's shell, against pictures of the two
// together: first by moving the shell's points, and then with more and more triangles of its own.
#include "tools/outfit/far_levels.h"

#include "base/assert.h"
#include "tools/fit/picture_fit.h"
#include "tools/mesh/weld.h"
#include "tools/simplify/simplify.h"

#include <string.h>

// In pixels.
#define LEAST_MOVE 0.06F // a point that would move less stays
#define NEAR_PART 0.5F   // a point is free to move if the part is no further than the body by this much
#define STANDS_OFF 0.6F  // from the body: such triangles of a part may get their own
#define LEAST_AREA 1.0F  // of those, squared
#define PADDING 0.015F   // of the size: the thickness of clothes, which the two distances above allow for
#define FEWEST_OWN 6     // triangles
#define OWN_GROWTH 2.2F  // from one try to the next
#define MOST_OWN_TRIES 4
#define EXCESS_POWER                                                                                         \
    3 // a try's cost is its triangles times this power of its error, as the worst look counts

#define FIT_SHOTS 64
#define FIT_STEP_LENGTH 0.7F
#define LARGE_ABOVE 48 // pixels: larger pictures get fewer samples and steps

typedef struct part_fitter {
    mu_far_source *source;
    mu_far_scratch scratch; // its arena holds all of this
    mu_worn_parts worn;
    mu_subject subject;
    mu_picture_meter meter;
    mu_primitive geometry; // of the part
    float *distances;      // per triangle of that: from the bare body, at its furthest corner
    float *areas;
    float bare_area;
} part_fitter;

// One way to show the part at one level.
typedef struct attempt {
    mu_primitive mesh; // the moved shell, and then the part's own triangles
    float excess;
} attempt;

static uint32_t morph_count_of(const mu_far_source *source) {
    return (uint32_t)source->fitted->morphs.names.count;
}

// The welded positions, weights and morphs of a primitive whose mesh has `given` morphs. Check the arena
// afterwards.
static mu_primitive geometry_of(const mu_far_source *source, mu_arena *arena, mu_primitive from,
                                uint32_t given) {
    mu_morph *morphs = MU_NEW(arena, mu_morph, morph_count_of(source));
    mu_bounds bounds = mu_bounds_empty();
    for (uint32_t i = 0; i < from.vertex_count; i++) {
        bounds = mu_bounds_include(bounds, from.positions[i]);
    }
    const uint32_t *welded =
        mu_weld(arena, &(mu_weld_input){from.positions, from.vertex_count,
                                        .tolerance = MU_WELD_TOLERANCE * mu_bounds_size(bounds)});
    uint32_t *triangles = MU_NEW(arena, uint32_t, from.index_count / 3);
    mu_merged_level whole = {.primitive = {.material = MU_NONE,
                                           .vertex_count = from.vertex_count,
                                           .indices = mu_arena_gather(arena, welded, sizeof *welded,
                                                                      from.indices, from.index_count),
                                           .positions = from.positions,
                                           .influence_count = from.influence_count,
                                           .joints = from.joints,
                                           .weights = from.weights,
                                           .morphs = morphs}};
    if (arena->failed) {
        return (mu_primitive){0};
    }
    for (uint32_t i = 0; i < given; i++) {
        morphs[i].positions = from.morphs[i].positions;
    }
    for (uint32_t i = 0; i < from.index_count / 3; i++) {
        triangles[i] = i;
    }
    uint32_t *vertices;
    return mu_merged_level_select(arena, source->fitted, &whole, triangles, from.index_count / 3, &vertices);
}

// `rows` has zeros wherever a source has no array, or a narrower one.
static void copy_rows(void *rows, size_t row_size, const void *from, size_t from_size, size_t count) {
    for (size_t i = 0; rows && from && i < count; i++) {
        memcpy((char *)rows + i * row_size, (const char *)from + i * from_size, MU_MIN(row_size, from_size));
    }
}

// The geometry of `a`, and then that of `b` from those numbers on. Check the arena afterwards.
static mu_primitive join(const mu_far_source *source, mu_arena *arena, const mu_primitive *a,
                         const mu_primitive *b, uint32_t first_vertex, uint32_t first_triangle) {
    size_t added = b->vertex_count - first_vertex;
    size_t count = a->vertex_count + added;
    size_t slots = a->influence_count;
    size_t own = b->influence_count;
    mu_primitive sum = {.material = MU_NONE,
                        .vertex_count = (uint32_t)count,
                        .index_count = a->index_count + b->index_count - 3 * first_triangle,
                        .positions = MU_NEW(arena, mu_vec3, count),
                        .influence_count = a->influence_count,
                        .joints = MU_NEW(arena, uint16_t, count * slots),
                        .weights = MU_NEW(arena, float, count *slots),
                        .morphs = MU_NEW(arena, mu_morph, morph_count_of(source))};
    sum.indices = MU_NEW(arena, uint32_t, sum.index_count);
    for (uint32_t i = 0; !arena->failed && i < morph_count_of(source); i++) {
        const mu_vec3 *offsets = added > 0 ? b->morphs[i].positions : NULL;
        mu_vec3 *all = a->morphs[i].positions || offsets ? MU_NEW(arena, mu_vec3, count) : NULL;
        copy_rows(all, sizeof *all, a->morphs[i].positions, sizeof *all, a->vertex_count);
        if (all && offsets) {
            memcpy(all + a->vertex_count, offsets + first_vertex, added * sizeof *all);
        }
        sum.morphs[i].positions = all;
    }
    for (size_t i = 0; !arena->failed && i < count; i++) {
        const mu_primitive *from = i < a->vertex_count ? a : b;
        size_t vertex = i < a->vertex_count ? i : i - a->vertex_count + first_vertex;
        size_t width = i < a->vertex_count ? slots : own;
        sum.positions[i] = from->positions[vertex];
        memcpy(sum.joints + i * slots, from->joints + vertex * width,
               MU_MIN(slots, width) * sizeof(uint16_t));
        memcpy(sum.weights + i * slots, from->weights + vertex * width, MU_MIN(slots, width) * sizeof(float));
    }
    for (uint32_t i = 0; !arena->failed && i < sum.index_count; i++) {
        sum.indices[i] = i < a->index_count ? a->indices[i]
                                            : b->indices[i - a->index_count + 3 * first_triangle] -
                                                  first_vertex + a->vertex_count;
    }
    return sum;
}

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
    *shape = (mu_far_shape){.size = chain->levels[level].asked_pixels * source->size /
                                    mu_bounds_size(chain->bounds),
                            .mesh = geometry_of(source, &source->arena, *mesh->primitives, mesh->morph_count),
                            .dropped_nodes = find_dropped_nodes(source, chain->levels[level].dropped_nodes),
                            .is_opaque = material->alpha == MU_ALPHA_OPAQUE,
                            .is_double_sided = material->double_sided};
    shape->shell_points = shape->mesh.vertex_count;
    shape->shell_triangles = shape->mesh.index_count / 3;
    for (uint32_t i = 0; i < shape->shell_triangles; i++) {
        (void)MU_LIST_PUSH(&source->arena, &shape->owners, MU_BODY);
    }
    return mu_job_check(source->job, &source->arena);
}

typedef struct surface_filter {
    const mu_far_source *source;
    const mu_worn_parts *worn;
    bool own; // the worn part's triangles alone
} surface_filter;

static bool is_on_surface(void *context, uint32_t triangle) {
    const surface_filter *filter = context;
    return (!filter->own || mu_far_part_of(filter->source, triangle) == filter->worn->parts[0]) &&
           mu_far_is_drawn(filter->source, filter->worn, triangle);
}

static mu_hit find_nearest(surface_filter filter, mu_vec3 point, float reach) {
    mu_bvh_query query = {point, MU_NO_TRIANGLE, reach, is_on_surface, &filter};
    return mu_bvh_search(&filter.source->probe.bvh, &query);
}

static mu_hit find_on_bare(const mu_far_source *source, mu_vec3 point) {
    static const mu_worn_parts nothing = {0};
    return find_nearest((surface_filter){source, &nothing, false}, point, 0);
}

static bool survey_part(part_fitter *work) {
    const mu_far_source *source = work->source;
    const mu_posed_mesh *rest = &source->all.rest;
    mu_arena *arena = &work->scratch.model->arena;
    uint32_t *triangles = MU_NEW(arena, uint32_t, rest->surface.triangle_count);
    work->distances = MU_NEW(arena, float, rest->surface.triangle_count);
    work->areas = MU_NEW(arena, float, rest->surface.triangle_count);
    uint32_t count = 0;
    for (uint32_t i = 0; !arena->failed && i < rest->surface.triangle_count; i++) {
        const uint32_t *corners = rest->surface.indices + 3 * (size_t)i;
        float area = mu_length(mu_corners_normal(corners, rest->positions)) / 2;
        work->bare_area += source->fixed[mu_far_part_of(source, i)] ? area : 0;
        if (is_on_surface(&(surface_filter){source, &work->worn, true}, i)) {
            for (int corner = 0; corner < 3; corner++) {
                work->distances[count] = MU_MAX(
                    work->distances[count], find_on_bare(source, rest->positions[corners[corner]]).distance);
            }
            work->areas[count] = area;
            triangles[count++] = source->origins[i];
        }
    }
    uint32_t *vertices;
    mu_primitive own =
        mu_merged_level_select(arena, source->fitted, source->fitted->levels, triangles, count, &vertices);
    work->geometry = arena->failed || count == 0 ? (mu_primitive){0}
                                                 : geometry_of(source, arena, own, morph_count_of(source));
    return mu_job_check(source->job, arena);
}

// Where the part puts a point of the bare body: on itself if it lies close over it, and on what is left if it
// removes it. False if the part is nowhere near.
static bool follow_part(const part_fitter *work, mu_vec3 point, float pixel, mu_vec3 *move) {
    const mu_far_source *source = work->source;
    const mu_posed_mesh *rest = &source->all.rest;
    mu_hit skin = find_on_bare(source, point);
    *move = mu_v3(0, 0, 0);
    if (skin.at.triangle == MU_NO_TRIANGLE) {
        return false;
    }
    mu_vec3 from = mu_posed_mesh_point(rest, skin.at);
    mu_vec3 normal = mu_normalize(mu_interpolate(skin.at, rest->normals, rest->surface.indices));
    float reach = MU_PROXY_REACH * pixel + PADDING * source->size;
    surface_filter filter = {source, &work->worn, true};
    mu_bvh_query ray = {mu_add_scaled(from, normal, reach), MU_NO_TRIANGLE, reach, is_on_surface, &filter};
    mu_hit over = mu_bvh_cast(&source->probe.bvh, &ray, mu_scale(normal, -1));
    bool is_removed = !mu_far_is_drawn(source, &work->worn, skin.at.triangle);
    if (is_removed) {
        over = over.at.triangle != MU_NO_TRIANGLE
                   ? over
                   : find_nearest((surface_filter){source, &work->worn, false}, from, 0);
        *move = over.at.triangle != MU_NO_TRIANGLE ? mu_sub(mu_posed_mesh_point(rest, over.at), from) : *move;
    }
    return is_removed ||
           find_nearest(filter, point, skin.distance + NEAR_PART * pixel + PADDING * source->size)
                   .at.triangle != MU_NO_TRIANGLE;
}

// The shell alone, moved toward the part. `is_free` receives a flag per point.
static bool move_shell(part_fitter *work, const mu_far_shape *shape, mu_primitive *shell, bool *is_free) {
    const mu_far_source *source = work->source;
    mu_model *model = work->scratch.model;
    *shell = shape->mesh;
    shell->vertex_count = shape->shell_points;
    shell->index_count = 3 * shape->shell_triangles;
    shell->positions = MU_COPY(&model->arena, mu_vec3, shell->positions, shell->vertex_count);
    mu_level level;
    mu_posed_mesh rest;
    if (!mu_far_add_mesh(source, shell, model, &level) ||
        !mu_posed_mesh_init(source->job, &model->arena, model, &level, 0, &rest)) {
        return false;
    }
    for (uint32_t point = 0; point < shell->vertex_count; point++) {
        mu_vec3 move;
        is_free[point] = follow_part(work, rest.positions[point], source->size / shape->size, &move);
        mu_matrix skin = mu_surface_vertex_matrix(&rest.surface, rest.palette, point);
        mu_matrix to_bind;
        mu_matrix_invert(&skin, &to_bind);
        shell->positions[point] = mu_add(shell->positions[point], mu_matrix_vector(&to_bind, move));
    }
    return true;
}

// What the tries at one level share.
typedef struct level_fit {
    part_fitter *work;
    const mu_far_shape *shape;
    mu_primitive shell;
    bool *is_free; // per point of the shell
    mu_picture_set pictures;
} level_fit;

static mu_material_sample sample_part(const void *context, const mu_sample_site *site) {
    const level_fit *fit = context;
    mu_material_sample sample = mu_far_sample(fit->work->source, &fit->work->worn, site);
    sample.opacity =
        fit->shape->is_opaque && site->triangle < fit->shape->shell_triangles ? 1 : sample.opacity;
    return sample;
}

// Paints the mesh, fits its free points, and measures it.
static bool fit_attempt(const level_fit *fit, attempt *made) {
    part_fitter *work = fit->work;
    const mu_far_source *source = work->source;
    const mu_far_shape *shape = fit->shape;
    mu_model *model = work->scratch.model;
    mu_arena scratch = mu_job_arena(source->job);
    mu_proxy proxy = {&source->probe,
                      &work->scratch.textures,
                      model,
                      .size = shape->size,
                      .shows_backs = shape->is_double_sided || made->mesh.vertex_count > shape->shell_points,
                      .sampler = {sample_part, fit}};
    bool *locked = MU_NEW(&scratch, bool, made->mesh.index_count);
    bool ok = mu_job_check(source->job, &scratch) &&
              mu_far_add_mesh(source, &made->mesh, model, &proxy.level) &&
              mu_proxy_bake(source->job, &scratch, &proxy);
    const mu_primitive *painted = ok ? model->meshes.items[proxy.level.parts.items[0].mesh].primitives : NULL;
    for (uint32_t corner = 0; ok && corner < 3 * shape->shell_triangles; corner++) {
        locked[painted->indices[corner]] = !fit->is_free[made->mesh.indices[corner]];
    }
    bool is_large = shape->size > LARGE_ABOVE;
    mu_fit_request request = {&work->subject,     &fit->pictures,  shape->size, is_large ? 2 : 4,
                              is_large ? 32 : 96, FIT_STEP_LENGTH, locked,      .keeps_weights = true};
    mu_picture_error error;
    ok = ok && mu_fit_to_pictures(source->job, model, &proxy.level, &request) &&
         mu_picture_meter_compare(source->job, &work->meter,
                                  (mu_picture_candidate){&work->scratch.textures, &proxy.level}, shape->size,
                                  &error);
    for (uint32_t corner = 0; ok && corner < made->mesh.index_count; corner++) {
        made->mesh.positions[made->mesh.indices[corner]] = painted->positions[painted->indices[corner]];
    }
    made->excess = ok ? mu_picture_excess(&error) : INFINITY;
    mu_arena_clear(&scratch);
    return ok;
}

static bool try_own_triangles(const level_fit *fit, mu_simplifier *simplifier, float count, attempt *made) {
    const mu_far_source *source = fit->work->source;
    mu_arena *arena = &fit->work->scratch.model->arena;
    mu_simplify_request request = {(size_t)count,       fit->shell.influence_count, fit->shape->dropped_nodes,
                                   .keep_morphs = true, .rebuilds = true,           .quick = true};
    mu_simplified simplified;
    mu_primitive own = {0};
    if (simplifier && !mu_simplify(source->job, simplifier, &request, arena, &simplified)) {
        return false;
    }
    if (simplifier && simplified.fitted->primitive_count > 0) {
        own = geometry_of(source, arena, *simplified.fitted->primitives, simplified.fitted->morph_count);
    }
    made->mesh = join(source, arena, &fit->shell, &own, 0, 0);
    return mu_job_check(source->job, arena) && fit_attempt(fit, made);
}

static float cost_of(const attempt *made) {
    return (float)made->mesh.index_count * powf(MU_MAX(made->excess, 1), EXCESS_POWER);
}

// Only what stands off the body is simplified. The shell shows the rest.
static bool seek_own_triangles(const level_fit *fit, attempt *best) {
    part_fitter *work = fit->work;
    const mu_far_source *source = work->source;
    mu_model *model = work->scratch.model;
    float pixel = source->size / fit->shape->size;
    float *importance = MU_NEW(&model->arena, float, work->geometry.index_count / 3);
    float area = 0;
    for (uint32_t i = 0; importance && i < work->geometry.index_count / 3; i++) {
        importance[i] = work->distances[i] > STANDS_OFF * pixel + PADDING * source->size / 2 ? 1 : 0;
        area += importance[i] * work->areas[i];
    }
    mu_level level;
    bool ok = mu_far_add_mesh(source, &work->geometry, model, &level);
    if (!ok || area < LEAST_AREA * pixel * pixel) {
        return ok;
    }
    mu_moments training = source->chain->frames.training;
    mu_guidance guidance = {.importance = importance};
    mu_simplifier *simplifier =
        mu_simplifier_create_guided(source->job, model, &level, training.items, training.count, &guidance);
    float count = MU_MAX(FEWEST_OWN, (float)fit->shape->shell_triangles * area / work->bare_area / 2);
    ok = simplifier != NULL;
    for (int i = 0; ok && i < MOST_OWN_TRIES; i++, count *= OWN_GROWTH) {
        attempt made;
        if ((float)fit->shell.index_count + 3 * count > cost_of(best)) {
            break; // it could not win even if it were within the budgets
        }
        ok = try_own_triangles(fit, simplifier, count, &made);
        if (ok && cost_of(&made) < cost_of(best)) {
            *best = made;
        } else if (i > 0) {
            break;
        }
    }
    mu_simplifier_destroy(simplifier);
    return ok;
}

static bool keep_attempt(const level_fit *fit, const attempt *best, mu_far_shape *shape) {
    mu_far_source *source = fit->work->source;
    mu_arena *arena = &source->arena;
    uint32_t part = fit->work->worn.parts[0];
    mu_level level;
    mu_posed_mesh rest;
    mu_model *model = fit->work->scratch.model;
    if (!mu_far_add_mesh(source, &fit->shell, model, &level) ||
        !mu_posed_mesh_init(source->job, &model->arena, model, &level, 0, &rest)) {
        return false;
    }
    for (uint32_t point = 0; point < shape->shell_points; point++) {
        mu_vec3 move = mu_sub(best->mesh.positions[point], shape->mesh.positions[point]);
        mu_matrix skin = mu_surface_vertex_matrix(&rest.surface, rest.palette, point);
        if (mu_length(mu_matrix_vector(&skin, move)) > LEAST_MOVE * source->size / shape->size) {
            (void)MU_LIST_PUSH(arena, &shape->moves, (mu_tuck){point, part, move});
        }
    }
    if (best->mesh.vertex_count > shape->shell_points) {
        shape->mesh =
            join(source, arena, &shape->mesh, &best->mesh, shape->shell_points, shape->shell_triangles);
    }
    for (uint32_t i = shape->shell_triangles; i < best->mesh.index_count / 3; i++) {
        (void)MU_LIST_PUSH(arena, &shape->owners, part);
    }
    return mu_job_check(source->job, arena);
}

static bool fit_level(part_fitter *work, mu_far_shape *shape) {
    muster_job *job = work->source->job;
    mu_arena scratch = mu_job_arena(job);
    level_fit fit = {work, shape, .is_free = MU_NEW(&scratch, bool, shape->shell_points)};
    attempt best;
    bool ok = mu_job_check(job, &scratch) && move_shell(work, shape, &fit.shell, fit.is_free) &&
              mu_subject_photograph(job, &scratch, &work->subject, MU_SHOTS_TO_FIT, FIT_SHOTS, shape->size,
                                    &fit.pictures) &&
              try_own_triangles(&fit, NULL, 0, &best) &&
              (best.excess <= 1 || work->geometry.index_count == 0 || seek_own_triangles(&fit, &best)) &&
              keep_attempt(&fit, &best, shape);
    mu_arena_clear(&scratch);
    return ok;
}

static bool fit_part(mu_far_source *source, uint32_t part, mu_far_shape *shapes) {
    part_fitter work = {source, .worn = {{(uint16_t)part}, 1}};
    bool worn[MU_MAX_WARDROBE_PARTS];
    memcpy(worn, source->fixed, sizeof worn);
    worn[part] = true;
    mu_level look;
    bool ok = mu_far_scratch_init(source, &work.scratch) && survey_part(&work) &&
              mu_far_add_look(source, source->fitted->levels, worn, NULL, work.scratch.model, &look) &&
              mu_subject_init(source->job, work.scratch.textures.arena, &look, &source->chain->frames,
                              &work.scratch.textures, source->size, &work.subject);
    work.meter = (mu_picture_meter){&work.subject, .arena = work.scratch.textures.arena};
    for (uint32_t i = 0; ok && i + 1 < source->chain->level_count; i++) {
        ok = fit_level(&work, &shapes[i]);
    }
    muster_model_destroy(work.scratch.model);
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
    return ok;
}
