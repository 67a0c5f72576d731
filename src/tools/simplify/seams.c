// Finds the lines that a level should keep: open borders, texture seams, material borders, changes of colour
// and hard edges.
#include "tools/mesh/disjoint_sets.h"
#include "tools/mesh/weld.h"
#include "tools/simplify/source.h"
#include "tools/simplify/tuning.h"

#define KNIFE_EDGE_COSINE 0.98F // faces within 11 degrees of lying back to back

typedef bool corner_test(const mu_source *source, uint32_t a, uint32_t b);

static bool same_texturing(const mu_source *source, uint32_t a, uint32_t b) {
    const mu_submesh *submesh = mu_source_submesh(source, a / 3);
    if (submesh != mu_source_submesh(source, b / 3)) {
        return false;
    }
    const mu_primitive *primitive = submesh->primitive;
    size_t first = source->corner_vertices[a] - submesh->first_vertex;
    size_t second = source->corner_vertices[b] - submesh->first_vertex;
    for (uint32_t i = 0; i < primitive->attribute_count; i++) {
        const mu_attribute *attribute = &primitive->attributes[i];
        for (size_t j = 0, width = attribute->width; j < width; j++) {
            if (fabsf(attribute->values[first * width + j] - attribute->values[second * width + j]) >
                MU_SAME_ATTRIBUTE) {
                return false;
            }
        }
    }
    return !primitive->tangents || primitive->tangents[4 * first + 3] == primitive->tangents[4 * second + 3];
}

static mu_vec3 normal_at(const mu_source *source, uint32_t corner) {
    const mu_submesh *submesh = mu_source_submesh(source, corner / 3);
    const mu_vec3 *normals = submesh->primitive->normals;
    return normals ? mu_normalize(normals[source->corner_vertices[corner] - submesh->first_vertex])
                   : mu_v3(0, 1, 0);
}

static bool same_normal(const mu_source *source, uint32_t a, uint32_t b) {
    return mu_dot(normal_at(source, a), normal_at(source, b)) > MU_SAME_NORMAL_COSINE;
}

// Numbers each corner by the first of its point's that is alike.
static void find_wedges(const mu_source *source, corner_test *alike, uint32_t *wedges) {
    const mu_lane_mesh *mesh = &source->mesh;
    for (uint32_t point = 0; point < mesh->point_count; point++) {
        uint32_t start = mesh->adjacency.fan_starts[point];
        for (uint32_t i = start; i < mesh->adjacency.fan_starts[point + 1]; i++) {
            uint32_t corner = mesh->adjacency.fan_corners[i];
            wedges[corner] = corner;
            for (uint32_t j = i; j > start && i - j < MU_WEDGE_SEARCH_LIMIT && wedges[corner] == corner;
                 j--) {
                uint32_t other = mesh->adjacency.fan_corners[j - 1];
                if (source->corner_vertices[corner] == source->corner_vertices[other] ||
                    alike(source, corner, other)) {
                    wedges[corner] = wedges[other];
                }
            }
        }
    }
}

bool mu_source_is_split(const mu_source *source, const uint32_t *wedges, uint32_t corner) {
    const mu_lane_mesh *mesh = &source->mesh;
    uint32_t point = mesh->indices[corner];
    for (uint32_t i = mesh->adjacency.fan_starts[point]; i < mesh->adjacency.fan_starts[point + 1]; i++) {
        if (wedges[mesh->adjacency.fan_corners[i]] != wedges[corner]) {
            return true;
        }
    }
    return false;
}

// Where a sheet's front meets its back, the faces' own planes do not hold the outline.
static bool is_knife_edge(const mu_lane_mesh *mesh, uint32_t corner, uint32_t twin) {
    mu_vec3 normal = mu_normalize(mu_lane_mesh_normal(mesh, 0, corner / 3));
    float cosine = mu_dot(normal, mu_normalize(mu_lane_mesh_normal(mesh, 0, twin / 3)));
    bool wound_alike = mesh->indices[twin] != mesh->indices[corner];
    return (wound_alike ? -cosine : cosine) > KNIFE_EDGE_COSINE;
}

static size_t surface_corner(const mu_source *source, uint32_t corner) {
    return 3 * (size_t)source->surface_triangles[corner / 3] + corner % 3;
}

// From 0 to 1, and squared like the errors that it weighs.
static float contrast_of(mu_vec3 a, mu_vec3 b) {
    float contrast = MU_MIN(mu_distance(a, b) / MU_FULL_CONTRAST, 1);
    return contrast * contrast;
}

static float edge_weight(const mu_source *source, uint32_t corner) {
    uint32_t twin = source->mesh.adjacency.twins[corner];
    if (twin == MU_NO_CORNER || is_knife_edge(&source->mesh, corner, twin)) {
        return MU_BORDER_WEIGHT;
    }
    const mu_vec3 *colours = source->guidance.edge_colours;
    float contrast = colours ? MU_COLOUR_BORDER_WEIGHT * contrast_of(colours[surface_corner(source, corner)],
                                                                     colours[surface_corner(source, twin)])
                             : 0;
    if (mu_source_submesh(source, corner / 3)->primitive->material !=
        mu_source_submesh(source, twin / 3)->primitive->material) {
        return MU_MATERIAL_BORDER_WEIGHT + contrast;
    }
    bool opposed = source->mesh.indices[twin] != source->mesh.indices[corner];
    const uint32_t *wedges = source->texture_wedges;
    bool start_joined = wedges[corner] == wedges[opposed ? mu_next_corner(twin) : twin];
    bool end_joined = wedges[mu_next_corner(corner)] == wedges[opposed ? twin : mu_next_corner(twin)];
    return start_joined && end_joined ? 0 : MU_SEAM_WEIGHT + contrast;
}

// Vertex colours are lost with their vertices, where a texture is not. So a face over which they change
// resists sliding that way: from the corner whose colour stands apart, to the middle of the other two.
static mu_colour_slope find_colour_slope(const mu_source *source, uint32_t triangle) {
    const mu_vec3 *colours = source->guidance.vertex_colours + surface_corner(source, 3 * triangle);
    mu_colour_slope slope = {0};
    float least = INFINITY;
    for (uint32_t i = 0; i < 3; i++) {
        float contrast = contrast_of(colours[i], colours[(i + 1) % 3]);
        slope.level_edge = contrast < least ? i : slope.level_edge;
        least = MU_MIN(least, contrast);
        slope.weight = MU_MAX(slope.weight, MU_COLOUR_SLOPE_WEIGHT * contrast);
    }
    return slope;
}

static void find_colour_slopes(mu_source *source, mu_arena *arena) {
    for (uint32_t triangle = 0; source->guidance.vertex_colours && triangle < source->mesh.triangle_count;
         triangle++) {
        mu_colour_slope slope = find_colour_slope(source, triangle);
        if (slope.weight > 0 && !source->colour_slopes) {
            source->colour_slopes = MU_NEW(arena, mu_colour_slope, source->mesh.triangle_count);
        }
        if (source->colour_slopes) {
            source->colour_slopes[triangle] = slope;
        }
    }
}

// A box has hard edges too, but its flat sides run on from face to face.
static void find_faceted_submeshes(mu_source *source, float *balances) {
    for (uint32_t corner = 0; corner < 3 * source->mesh.triangle_count; corner += 3) {
        bool is_facet = same_normal(source, corner, corner + 1) && same_normal(source, corner, corner + 2);
        for (uint32_t i = corner; is_facet && i < corner + 3; i++) {
            is_facet = mu_source_is_split(source, source->normal_wedges, i);
        }
        ptrdiff_t submesh = mu_source_submesh(source, corner / 3) - source->surface.submeshes;
        balances[submesh] += (float)is_facet - MU_FACETED_SHARE;
        source->faceted[submesh] = balances[submesh] > 0;
    }
}

bool mu_source_find_seams(mu_source *source, mu_arena *arena) {
    const mu_lane_mesh *mesh = &source->mesh;
    uint32_t corner_count = 3 * mesh->triangle_count;
    source->texture_wedges = MU_NEW(arena, uint32_t, corner_count);
    source->normal_wedges = MU_NEW(arena, uint32_t, corner_count);
    source->edge_weights = MU_NEW(arena, float, corner_count);
    source->charts = mu_sets_create(arena, mesh->triangle_count);
    source->components = mu_sets_create(arena, mesh->point_count);
    source->faceted = MU_NEW(arena, bool, source->surface.submesh_count);
    float *balances = MU_NEW(arena, float, source->surface.submesh_count);
    if (arena->failed) {
        return false;
    }
    find_wedges(source, same_texturing, source->texture_wedges);
    find_wedges(source, same_normal, source->normal_wedges);
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        mu_sets_join(source->charts, corner / 3, source->texture_wedges[corner] / 3);
        mu_sets_join(source->components, mesh->indices[corner], mesh->indices[mu_next_corner(corner)]);
        source->edge_weights[corner] = edge_weight(source, corner) * source->importance[corner / 3];
    }
    mu_sets_number(source->charts, mesh->triangle_count);
    source->component_count = mu_sets_number(source->components, mesh->point_count);
    find_faceted_submeshes(source, balances);
    find_colour_slopes(source, arena);
    return !arena->failed;
}
