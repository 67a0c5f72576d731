// Looks each corner up in the source, and decides which corners share a vertex. Those that do are a
// wedge, as in Hoppe, "Efficient Implementation of Progressive Meshes", 1998.
#include "base/assert.h"
#include "tools/mesh/weld.h"
#include "tools/simplify/corner_attributes.h"
#include "tools/simplify/lane_math.h"
#include "tools/simplify/tuning.h"

enum {
    MAX_STEPS = 200, // of a walk, which crosses about one triangle of the level
    TRIANGLES_PER_TASK = 256
};

typedef struct walk_result {
    mu_surface_point at;
    float distance_squared;
} walk_result;

// A few triangles, tested together.
typedef struct triangle_batch {
    uint32_t count;
    uint32_t triangles[MU_LANES];
    mu_lane_point corners[3];
} triangle_batch;

mu_matrix mu_reference_matrix(const mu_level_setup *setup, const mu_skinning *skinning) {
    mu_matrix blend = {0};
    for (uint32_t i = 0; i < skinning->count; i++) {
        mu_matrix bone = mu_rig_get(&setup->source->rig, skinning->bones[i], setup->reference_pose);
        mu_matrix_accumulate(&blend, &bone, skinning->weights[i]);
    }
    return blend;
}

void mu_source_interpolate(const mu_source *source, mu_surface_point at, const float *values, uint32_t width,
                           float *result) {
    const uint32_t *vertices = source->corner_vertices + 3 * (size_t)at.triangle;
    uint32_t first = mu_source_submesh(source, at.triangle)->first_vertex;
    const uint32_t indices[3] = {vertices[0] - first, vertices[1] - first, vertices[2] - first};
    mu_interpolate_floats((mu_surface_point){0, at.u, at.v}, values, width, indices, result);
}

mu_vec3 mu_attributes_source_normal(const mu_corner_attributes *attributes, mu_surface_point at) {
    const mu_vec3 *normals = attributes->source_normals + 3 * (size_t)at.triangle;
    mu_vec3 normal = mu_scale(normals[0], 1 - at.u - at.v);
    return mu_normalize(mu_add_scaled(mu_add_scaled(normal, normals[1], at.u), normals[2], at.v));
}

static void pose_source_normals(mu_corner_attributes *attributes) {
    const mu_source *source = attributes->setup->source;
    for (uint32_t point = 0; point < source->mesh.point_count; point++) {
        mu_matrix matrix = mu_reference_matrix(attributes->setup, &source->vertices[point].skinning);
        for (uint32_t i = source->mesh.adjacency.fan_starts[point];
             i < source->mesh.adjacency.fan_starts[point + 1]; i++) {
            uint32_t corner = source->mesh.adjacency.fan_corners[i];
            const mu_submesh *submesh = mu_source_submesh(source, corner / 3);
            if (submesh->primitive->normals) {
                mu_vec3 normal =
                    submesh->primitive->normals[source->corner_vertices[corner] - submesh->first_vertex];
                attributes->source_normals[corner] = mu_matrix_normal(&matrix, normal);
            }
        }
    }
}

static void test_batch(triangle_batch *batch, mu_vec3 target, walk_result *best) {
    mu_v8 query = mu_v8_of(target);
    const mu_lane_point *corners = batch->corners;
    mu_hit8 hit = mu_closest_on_triangle(query, mu_lane_load(&corners[0]), mu_lane_load(&corners[1]),
                                         mu_lane_load(&corners[2]));
    mu_lane_point found;
    mu_v8_store(found.xyz, (mu_v8){hit.u, hit.v, hit.distance_squared});
    for (uint32_t lane = 0; lane < batch->count; lane++) {
        mu_vec3 entry = mu_lane_get(&found, lane);
        if (entry.z < best->distance_squared) {
            *best = (walk_result){{batch->triangles[lane], entry.x, entry.y}, entry.z};
        }
    }
    batch->count = 0;
}

static void add_to_batch(const mu_level_setup *setup, triangle_batch *batch, uint32_t triangle) {
    const mu_lane_mesh *mesh = &setup->source->mesh;
    MU_ASSERT(batch->count < MU_LANES);
    for (uint32_t i = 0; i < 3; i++) {
        mu_lane_set(&batch->corners[i], batch->count,
                    mu_lane_mesh_point(mesh, setup->reference_pose, mesh->indices[3 * triangle + i]));
    }
    batch->triangles[batch->count++] = triangle;
}

// Walks over the source toward the target, without crossing from one wedge of a point to another.
static walk_result walk_within(const mu_level_setup *setup, const uint32_t *wedges, uint32_t triangle,
                               mu_vec3 target) {
    const mu_lane_mesh *mesh = &setup->source->mesh;
    walk_result best = {{triangle, 0, 0}, INFINITY};
    triangle_batch batch = {0};
    for (int step = 0; step == 0 || (step < MAX_STEPS && best.at.triangle != triangle); step++) {
        triangle = best.at.triangle;
        add_to_batch(setup, &batch, triangle);
        for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            uint32_t point = mesh->indices[corner];
            for (uint32_t i = mesh->adjacency.fan_starts[point]; i < mesh->adjacency.fan_starts[point + 1];
                 i++) {
                uint32_t other = mesh->adjacency.fan_corners[i];
                if (batch.count == MU_LANES) {
                    test_batch(&batch, target, &best);
                }
                if (other != corner && wedges[other] == wedges[corner]) {
                    add_to_batch(setup, &batch, other / 3);
                }
            }
        }
        test_batch(&batch, target, &best);
    }
    return best;
}

// Whether a walk ended against a seam, and not merely in a local minimum.
static bool beside_a_split(const mu_source *source, const uint32_t *wedges, uint32_t triangle) {
    bool split = false;
    for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        split |= mu_source_is_split(source, wedges, corner);
    }
    return split;
}

static mu_surface_point look_up(const mu_corner_attributes *attributes, const uint32_t *wedges,
                                uint32_t corner) {
    const mu_source *source = attributes->setup->source;
    uint32_t point = attributes->reduced->mesh.indices[corner];
    mu_vec3 target = mu_lane_mesh_point(&attributes->reduced->mesh, attributes->setup->reference_pose, point);
    mu_surface_point at =
        walk_within(attributes->setup, wedges, attributes->source_triangles[corner / 3], target).at;
    mu_surface_point closest = attributes->reduced->from_level.closest[point];
    bool same_chart = source->charts[closest.triangle] == source->charts[at.triangle];
    return same_chart && !beside_a_split(source, wedges, at.triangle) ? closest : at;
}

static void corner_attribute(const mu_corner_attributes *attributes, uint32_t corner,
                             const mu_attribute *attribute, float *value) {
    mu_source_interpolate(attributes->setup->source, attributes->texture_points[corner], attribute->values,
                          attribute->width, value);
}

static float attribute_gap(const mu_corner_attributes *attributes, const mu_attribute *attribute, uint32_t a,
                           uint32_t b) {
    float first[4];
    float second[4];
    corner_attribute(attributes, a, attribute, first);
    corner_attribute(attributes, b, attribute, second);
    float gap = 0;
    for (uint32_t i = 0; i < attribute->width; i++) {
        gap = MU_MAX(gap, fabsf(first[i] - second[i]));
    }
    return gap;
}

static float attribute_extent(const mu_corner_attributes *attributes, const mu_attribute *attribute,
                              uint32_t corner) {
    float to_next = attribute_gap(attributes, attribute, corner, mu_next_corner(corner));
    float to_previous = attribute_gap(attributes, attribute, corner, mu_previous_corner(corner));
    return MU_MAX(to_next, to_previous);
}

// One chart can meet itself, as a tube's does, so its coordinates must be close too.
static bool share_texturing(const mu_corner_attributes *attributes, uint32_t a, uint32_t b) {
    const mu_source *source = attributes->setup->source;
    if (source->charts[attributes->source_triangles[a / 3]] !=
        source->charts[attributes->source_triangles[b / 3]]) {
        return false;
    }
    const mu_primitive *primitive = mu_source_submesh(source, attributes->source_triangles[a / 3])->primitive;
    for (uint32_t i = 0; i < primitive->attribute_count; i++) {
        const mu_attribute *attribute = &primitive->attributes[i];
        float gap = attribute_gap(attributes, attribute, a, b);
        if (gap > MU_SAME_ATTRIBUTE && gap > MU_UV_GAP * MU_MAX(attribute_extent(attributes, attribute, a),
                                                                attribute_extent(attributes, attribute, b))) {
            return false;
        }
    }
    return true;
}

static bool share_normal(const mu_corner_attributes *attributes, uint32_t a, uint32_t b) {
    mu_vec3 first = attributes->normals[a];
    mu_vec3 second = attributes->normals[b];
    bool both_absent = mu_dot(first, first) + mu_dot(second, second) == 0;
    bool has_facet = mu_attributes_is_facet(attributes, a / 3) || mu_attributes_is_facet(attributes, b / 3);
    return both_absent || mu_dot(first, second) > (has_facet ? MU_SAME_NORMAL_COSINE : MU_CREASE_COSINE);
}

static void group_corners(const mu_corner_attributes *attributes,
                          bool (*share)(const mu_corner_attributes *, uint32_t, uint32_t), uint32_t *wedges) {
    const mu_lane_mesh *mesh = &attributes->reduced->mesh;
    for (uint32_t point = 0; point < mesh->point_count; point++) {
        uint32_t start = mesh->adjacency.fan_starts[point];
        for (uint32_t i = start; i < mesh->adjacency.fan_starts[point + 1]; i++) {
            uint32_t corner = mesh->adjacency.fan_corners[i];
            wedges[corner] = corner;
            for (uint32_t j = start; j < MU_MIN(i, start + MU_WEDGE_SEARCH_LIMIT) && wedges[corner] == corner;
                 j++) {
                uint32_t other = mesh->adjacency.fan_corners[j];
                wedges[corner] = wedges[other] == other && share(attributes, corner, other) ? other : corner;
            }
        }
    }
}

// The face's own, on the side that the source's normals are. A sliver's may point anywhere, so that takes the
// source's.
static mu_vec3 facet_normal(const mu_corner_attributes *attributes, uint32_t triangle) {
    mu_vec3 given = attributes->source_normals[3 * (size_t)attributes->source_triangles[triangle]];
    mu_vec3 own = mu_normalize(
        mu_lane_mesh_normal(&attributes->reduced->mesh, attributes->setup->reference_pose, triangle));
    float cosine = mu_dot(own, given);
    return fabsf(cosine) < MU_REFINE_FLIP_COSINE ? given : mu_scale(own, cosine < 0 ? -1 : 1);
}

static void look_up_triangles(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    mu_corner_attributes *attributes = context;
    const mu_source *source = attributes->setup->source;
    for (uint32_t corner = 3 * begin; corner < 3 * end; corner++) {
        attributes->texture_points[corner] = look_up(attributes, source->texture_wedges, corner);
        attributes->normals[corner] =
            mu_attributes_is_facet(attributes, corner / 3)
                ? facet_normal(attributes, corner / 3)
                : mu_attributes_source_normal(attributes, look_up(attributes, source->normal_wedges, corner));
    }
}

bool mu_attributes_look_up(muster_job *job, mu_arena *arena, const mu_level_setup *setup,
                           const mu_reduced_mesh *reduced, mu_corner_attributes *attributes) {
    const mu_lane_mesh *mesh = &reduced->mesh;
    size_t corner_count = 3 * (size_t)mesh->triangle_count;
    *attributes = (mu_corner_attributes){.setup = setup, .reduced = reduced};
    attributes->source_normals = MU_NEW(arena, mu_vec3, 3 * (size_t)setup->source->mesh.triangle_count);
    attributes->texture_wedges = MU_NEW(arena, uint32_t, corner_count);
    attributes->texture_points = MU_NEW(arena, mu_surface_point, corner_count);
    attributes->normal_wedges = MU_NEW(arena, uint32_t, corner_count);
    attributes->normals = MU_NEW(arena, mu_vec3, corner_count);
    if (!mu_attributes_choose_charts(attributes, arena)) {
        return false;
    }
    pose_source_normals(attributes);
    mu_parallel_for(job->tasks, mesh->triangle_count, TRIANGLES_PER_TASK, look_up_triangles, attributes);
    group_corners(attributes, share_texturing, attributes->texture_wedges);
    group_corners(attributes, share_normal, attributes->normal_wedges);
    return true;
}
