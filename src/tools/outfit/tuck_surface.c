#include "tools/outfit/tuck_surface.h"

#include "base/assert.h"

#include <string.h>

// In body sizes.
#define DEEPEST_SKIN 0.008F   // more would disfigure what shows
#define DEEPEST_GARMENT 0.04F // as far as loose cloth stands off the body

// Of the way to the far side of the body.
#define SKIN_SHARE 0.25F
#define GARMENT_SHARE 0.4F
#define SKIN_UNDER_SHARE 0.45F

// Cloth that shows keeps its order with what lies under it: it gives up this share of its height above the
// skin, and sinks by this share of what skin may.
#define HEIGHT_SHARE 0.75F
#define BELOW_SKIN_SHARE 0.5F

#define SMOOTHING_PASSES 3

// A garment's lining, and cloth that was exported inside out, face the body. They sink toward it too.
static mu_vec3 outward_normal(const mu_posed_part *part, uint32_t triangle) {
    mu_vec3 normal = mu_posed_part_normal(part, triangle);
    if (part->index == MU_BODY) {
        return normal;
    }
    const mu_posed_part *body = mu_posed_part_body(part);
    mu_bvh_query query = {mu_posed_part_centre(part, triangle), MU_NO_TRIANGLE,
                          .reach = DEEPEST_GARMENT * part->level->body_size};
    uint32_t skin = mu_bvh_search(&body->surface.bvh, &query).at.triangle;
    bool faces_body = skin != MU_NO_TRIANGLE && mu_dot(normal, mu_posed_part_normal(body, skin)) < 0;
    return faces_body ? mu_scale(normal, -1) : normal;
}

// Each welded vertex gets the sum of the normals of its triangles: their own, or else those of their corners.
static void gather_normals(const mu_posed_part *part, const mu_vec3 *from, mu_vec3 *to) {
    memset(to, 0, part->vertex_count * sizeof *to);
    for (uint32_t triangle = 0; triangle < part->triangle_count; triangle++) {
        const uint32_t *welded = part->welded_indices + 3 * (size_t)triangle;
        mu_vec3 normal = from ? mu_scale(mu_normalize(mu_corners_centre(welded, from)),
                                         mu_length(mu_posed_part_normal(part, triangle)))
                              : outward_normal(part, triangle);
        for (int i = 0; i < 3; i++) {
            to[welded[i]] = mu_add(to[welded[i]], normal);
        }
    }
    for (uint32_t vertex = 0; vertex < part->vertex_count; vertex++) {
        to[vertex] = mu_normalize(to[vertex]);
    }
}

static mu_matrix vertex_matrix(const mu_posed_part *part, uint32_t vertex) {
    const mu_posed_mesh *mesh = &part->level->mesh;
    return mu_surface_vertex_matrix(&mesh->surface, mesh->palette, part->first_vertex + vertex);
}

// Along smoothed normals, so that sunk muscles and creases do not cross each other.
static void find_directions(const mu_tuck_surface *surface) {
    const mu_posed_part *part = surface->part;
    mu_vec3 *normals = surface->posed_inward;
    gather_normals(part, NULL, normals);
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        memcpy(surface->inward, normals, part->vertex_count * sizeof *normals);
        gather_normals(part, surface->inward, normals);
    }
    for (uint32_t vertex = 0; vertex < part->vertex_count; vertex++) {
        mu_matrix to_world = vertex_matrix(part, vertex);
        mu_matrix to_mesh;
        (void)mu_matrix_invert(&to_world, &to_mesh);
        surface->inward[vertex] = mu_matrix_vector(&to_mesh, mu_scale(normals[part->welded[vertex]], -1));
    }
}

// Infinite if the skin is out of reach.
static float height_above_skin(const mu_posed_part *part, uint32_t vertex) {
    const mu_posed_part *body = mu_posed_part_body(part);
    mu_bvh_query query = {part->rest[vertex], MU_NO_TRIANGLE,
                          .reach = DEEPEST_GARMENT / HEIGHT_SHARE * part->level->body_size};
    mu_hit hit = mu_bvh_search(&body->surface.bvh, &query);
    if (hit.at.triangle == MU_NO_TRIANGLE) {
        return INFINITY;
    }
    mu_vec3 away = mu_sub(part->rest[vertex], mu_interpolate(hit.at, body->rest, body->indices));
    return mu_dot(away, mu_posed_part_normal(body, hit.at.triangle)) > 0 ? hit.distance : 0;
}

static void find_limits(const mu_tuck_surface *surface) {
    const mu_posed_part *part = surface->part;
    float size = part->level->body_size;
    float farthest = DEEPEST_GARMENT * size;
    for (uint32_t vertex = 0; vertex < part->vertex_count; vertex++) {
        mu_vec3 inward = mu_normalize(surface->posed_inward[vertex]);
        mu_vec3 inside = mu_add_scaled(part->rest[vertex], inward, MU_SHALLOWEST_TUCK * size);
        float across = mu_dot(inward, inward) > 0
                           ? mu_occluder_cast(&mu_posed_part_body(part)->surface, inside, inward,
                                              farthest / GARMENT_SHARE, inward)
                           : 0;
        bool is_skin = part->index == MU_BODY;
        surface->deepest[vertex] = is_skin ? MU_MIN(SKIN_SHARE * across, DEEPEST_SKIN * size)
                                           : MU_MIN(GARMENT_SHARE * across, farthest);
        float open =
            is_skin ? INFINITY
                    : HEIGHT_SHARE * height_above_skin(part, vertex) + BELOW_SKIN_SHARE * DEEPEST_SKIN * size;
        surface->deepest_open[vertex] = MU_MIN(surface->deepest[vertex], open);
        surface->deepest_under[vertex] = MU_MIN(SKIN_UNDER_SHARE * across, farthest);
    }
}

void mu_tuck_surface_init(mu_arena *arena, const mu_posed_part *part, mu_tuck_surface *surface) {
    MU_ASSERT(part->level->at_rest);
    surface->inward = MU_NEW(arena, mu_vec3, part->vertex_count);
    surface->posed_inward = MU_NEW(arena, mu_vec3, part->vertex_count);
    surface->deepest = MU_NEW(arena, float, part->vertex_count);
    surface->deepest_open = MU_NEW(arena, float, part->vertex_count);
    surface->deepest_under = MU_NEW(arena, float, part->vertex_count);
    if (!arena->failed) {
        surface->part = part;
        find_directions(surface);
        mu_tuck_surface_pose(surface);
        find_limits(surface);
    }
}

void mu_tuck_surface_pose(const mu_tuck_surface *surface) {
    for (uint32_t vertex = 0; vertex < surface->part->vertex_count; vertex++) {
        mu_matrix blend = vertex_matrix(surface->part, vertex);
        surface->posed_inward[vertex] = mu_matrix_vector(&blend, surface->inward[vertex]);
    }
}
