#include "tools/outfit/far/part.h"

#include "tools/lod/importance.h"

#include <string.h>

#define NEAR_PART 0.5F // pixels: a point is free to move if the part is no further than the body by this much
#define VIEW_SHOTS 32
#define VIEW_SIZE 48 // pixels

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

// The subject has the triangles of `all` that its look draws, in their order.
static bool survey(mu_far_part *part, const mu_visibility *visibility) {
    const mu_far_source *source = part->source;
    const mu_fitted_wardrobe *fitted = source->fitted;
    const mu_posed_mesh *rest = &source->all.rest;
    mu_arena *arena = &part->scratch.model->arena;
    uint32_t most = part->subject.rest.surface.triangle_count;
    uint32_t *triangles = MU_NEW(arena, uint32_t, most);
    part->distances = MU_NEW(arena, float, most);
    part->areas = MU_NEW(arena, float, most);
    part->importance = MU_NEW(arena, float, most);
    uint32_t count = 0;
    for (uint32_t i = 0, drawn = 0; !arena->failed && i < rest->surface.triangle_count; i++) {
        const uint32_t *corners = rest->surface.indices + 3 * (size_t)i;
        float area = mu_length(mu_corners_normal(corners, rest->positions)) / 2;
        part->bare_area += source->fixed[mu_far_part_of(source, i)] ? area : 0;
        bool is_drawn = mu_far_is_drawn(source, &part->worn, i);
        if (is_drawn && mu_far_part_of(source, i) == part->worn.parts[0]) {
            for (int corner = 0; corner < 3; corner++) {
                float distance = find_on_bare(source, rest->positions[corners[corner]]).distance;
                part->distances[count] = MU_MAX(part->distances[count], distance);
            }
            part->areas[count] = visibility->seen[drawn] ? area : 0;
            part->importance[count] = mu_importance_of_view(visibility, drawn);
            part->is_on_head |= part->subject.head &&
                                part->subject.head[part->subject.rest.surface.indices[3 * (size_t)drawn]];
            part->is_double_sided |= mu_look_of(&source->all.appearance, i)->material.double_sided;
            triangles[count++] = source->origins[i];
        }
        drawn += is_drawn;
    }
    uint32_t *vertices;
    mu_primitive own = mu_merged_level_select(arena, fitted, fitted->levels, triangles, count, &vertices);
    if (!arena->failed && count > 0) {
        part->geometry = mu_weld_geometry(fitted, arena, &own, (uint32_t)fitted->morphs.names.count);
    }
    return mu_job_check(source->job, arena);
}

bool mu_far_part_init(mu_far_source *source, uint32_t number, mu_far_part *part) {
    *part = (mu_far_part){source, .worn = {{(uint16_t)number}, 1}};
    if (!mu_far_scratch_init(source, &part->scratch)) {
        return false;
    }
    bool worn[MU_MAX_WARDROBE_PARTS];
    memcpy(worn, source->fixed, sizeof worn);
    worn[number] = true;
    mu_arena *arena = &part->scratch.model->arena;
    mu_level look;
    mu_visibility visibility;
    bool ok = mu_far_add_look(source, source->fitted->levels, worn, NULL, part->scratch.model, &look) &&
              mu_subject_init(source->job, arena, &look, &source->chain->frames, &part->scratch.textures,
                              source->size, &part->subject) &&
              mu_find_visibility(source->job, arena, &part->subject, VIEW_SHOTS, VIEW_SIZE, &visibility);
    part->subject.is_rough = true;
    part->meter = (mu_picture_meter){&part->subject, .arena = arena};
    return ok && survey(part, &visibility);
}

// Where the part puts a point of the bare body: on itself if it lies close over it, and on what is left if it
// removes it. False if the part is nowhere near.
static bool follow_part(const mu_far_part *part, mu_vec3 point, float pixel, mu_vec3 *move) {
    const mu_far_source *source = part->source;
    const mu_posed_mesh *rest = &source->all.rest;
    mu_hit skin = find_on_bare(source, point);
    *move = mu_v3(0, 0, 0);
    if (skin.at.triangle == MU_NO_TRIANGLE) {
        return false;
    }
    mu_vec3 from = mu_posed_mesh_point(rest, skin.at);
    mu_vec3 normal = mu_normalize(mu_interpolate(skin.at, rest->normals, rest->surface.indices));
    float reach = MU_PROXY_REACH * pixel + MU_CLOTH_THICKNESS * source->size;
    surface_filter filter = {source, &part->worn, true};
    mu_bvh_query ray = {mu_add_scaled(from, normal, reach), MU_NO_TRIANGLE, reach, is_on_surface, &filter};
    mu_hit over = mu_bvh_cast(&source->probe.bvh, &ray, mu_scale(normal, -1));
    bool is_removed = !mu_far_is_drawn(source, &part->worn, skin.at.triangle);
    if (is_removed) {
        over = over.at.triangle != MU_NO_TRIANGLE
                   ? over
                   : find_nearest((surface_filter){source, &part->worn, false}, from, 0);
        *move = over.at.triangle != MU_NO_TRIANGLE ? mu_sub(mu_posed_mesh_point(rest, over.at), from) : *move;
    }
    return is_removed ||
           find_nearest(filter, point, skin.distance + NEAR_PART * pixel + MU_CLOTH_THICKNESS * source->size)
                   .at.triangle != MU_NO_TRIANGLE;
}

static bool removes_triangle(const mu_far_part *part, const mu_posed_mesh *shell, uint32_t triangle) {
    bool removes = true;
    for (uint32_t i = 0; removes && i < MU_FAR_SAMPLES; i++) {
        mu_hit skin =
            find_on_bare(part->source, mu_posed_mesh_point(shell, mu_far_sample_point(triangle, i)));
        removes = skin.at.triangle != MU_NO_TRIANGLE &&
                  !mu_far_is_drawn(part->source, &part->worn, skin.at.triangle);
    }
    return removes;
}

bool mu_far_part_cover(const mu_far_part *part, const mu_far_shape *shape, mu_covered_shell *shell) {
    const mu_far_source *source = part->source;
    mu_model *model = part->scratch.model;
    *shell = (mu_covered_shell){shape->mesh, .is_free = MU_NEW(&model->arena, bool, shape->shell_points),
                                .is_removed = MU_NEW(&model->arena, bool, shape->shell_triangles)};
    mu_primitive *mesh = &shell->mesh;
    mesh->vertex_count = shape->shell_points;
    mesh->index_count = 3 * shape->shell_triangles;
    mesh->positions = MU_COPY(&model->arena, mu_vec3, mesh->positions, mesh->vertex_count);
    if (!mu_far_pose_mesh(source, mesh, model, &model->arena, &shell->rest)) {
        return false;
    }
    for (uint32_t point = 0; point < mesh->vertex_count; point++) {
        mu_vec3 move;
        shell->is_free[point] =
            follow_part(part, shell->rest.positions[point], source->size / shape->size, &move);
        mu_matrix skin = mu_surface_vertex_matrix(&shell->rest.surface, shell->rest.palette, point);
        mu_matrix to_bind;
        mu_matrix_invert(&skin, &to_bind);
        mesh->positions[point] = mu_add(mesh->positions[point], mu_matrix_vector(&to_bind, move));
    }
    for (uint32_t i = 0; i < shape->shell_triangles; i++) {
        shell->is_removed[i] = removes_triangle(part, &shell->rest, i);
        shell->removed_count += shell->is_removed[i];
    }
    return true;
}
