// Looks each corner up in the source, and decides which corners share a vertex.
#include "tools/simplify/corner_attributes.h"
#include "tools/simplify/lane_math.h"
#include "tools/simplify/tuning.h"

enum {
    MOST_STEPS = 200,
    SEARCH_LIMIT = 64
};

typedef struct landing {
    mu_surface_point place;
    float distance_squared;
} landing;

// A few triangles, tested together.
typedef struct batch {
    uint32_t count;
    uint32_t triangles[MU_LANES];
    mu_lane_point corners[3];
} batch;

mu_matrix mu_usual_matrix(const mu_plan *plan, const mu_skinning *skinning) {
    mu_matrix blend = {0};
    for (uint32_t i = 0; i < skinning->count; i++) {
        mu_matrix bone = mu_rig_get(&plan->source->rig, skinning->bones[i], plan->usual_pose);
        mu_matrix_accumulate(&blend, &bone, skinning->weights[i]);
    }
    return blend;
}

void mu_source_interpolate(const mu_source *source, mu_surface_point place, const float *values,
                           uint32_t width, float *result) {
    const uint32_t *vertices = source->corner_vertices + 3 * (size_t)place.triangle;
    size_t first = mu_source_section(source, place.triangle)->first_vertex;
    const float *a = values + (vertices[0] - first) * width;
    const float *b = values + (vertices[1] - first) * width;
    const float *c = values + (vertices[2] - first) * width;
    for (uint32_t i = 0; i < width; i++) {
        result[i] = a[i] + place.u * (b[i] - a[i]) + place.v * (c[i] - a[i]);
    }
}

mu_vec3 mu_looks_source_normal(const mu_looks *looks, mu_surface_point place) {
    const mu_vec3 *normals = looks->source_normals + 3 * (size_t)place.triangle;
    mu_vec3 normal = mu_scale(normals[0], 1 - place.u - place.v);
    return mu_normalize(mu_add_scaled(mu_add_scaled(normal, normals[1], place.u), normals[2], place.v));
}

static void pose_source_normals(mu_looks *looks) {
    const mu_source *source = looks->plan->source;
    for (uint32_t point = 0; point < source->mesh.point_count; point++) {
        mu_matrix matrix = mu_usual_matrix(looks->plan, &source->vertices[point].skinning);
        for (uint32_t i = source->mesh.fan_starts[point]; i < source->mesh.fan_starts[point + 1]; i++) {
            uint32_t corner = source->mesh.fan_corners[i];
            const mu_section *section = mu_source_section(source, corner / 3);
            if (section->primitive->normals) {
                mu_vec3 normal =
                    section->primitive->normals[source->corner_vertices[corner] - section->first_vertex];
                looks->source_normals[corner] = mu_matrix_normal(&matrix, normal);
            }
        }
    }
}

static void test_batch(batch *waiting, mu_vec3 target, landing *best) {
    mu_v8 query = mu_v8_splat(target.x, target.y, target.z);
    const mu_lane_point *corners = waiting->corners;
    hit8 hit =
        closest_on_triangle(query, load_point(&corners[0]), load_point(&corners[1]), load_point(&corners[2]));
    mu_lane_point found;
    mu_v8_store(found.xyz, (mu_v8){hit.u, hit.v, hit.distance_squared});
    for (uint32_t lane = 0; lane < waiting->count; lane++) {
        mu_vec3 entry = mu_lane_get(&found, lane);
        if (entry.z < best->distance_squared) {
            *best = (landing){{waiting->triangles[lane], entry.x, entry.y}, entry.z};
        }
    }
    waiting->count = 0;
}

static void add_to_batch(const mu_plan *plan, batch *waiting, uint32_t triangle) {
    const mu_lane_mesh *mesh = &plan->source->mesh;
    for (uint32_t i = 0; i < 3; i++) {
        mu_lane_set(&waiting->corners[i], waiting->count,
                    mu_lane_mesh_point(mesh, plan->usual_pose, mesh->corners[3 * triangle + i]));
    }
    waiting->triangles[waiting->count++] = triangle;
}

// Walks over the source toward the target, without crossing from one wedge of a point to another.
static landing walk_within(const mu_plan *plan, const uint32_t *wedges, uint32_t triangle, mu_vec3 target) {
    const mu_lane_mesh *mesh = &plan->source->mesh;
    landing best = {{triangle, 0, 0}, INFINITY};
    batch waiting = {0};
    for (int step = 0; step == 0 || (step < MOST_STEPS && best.place.triangle != triangle); step++) {
        triangle = best.place.triangle;
        add_to_batch(plan, &waiting, triangle);
        for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            uint32_t point = mesh->corners[corner];
            for (uint32_t i = mesh->fan_starts[point]; i < mesh->fan_starts[point + 1]; i++) {
                uint32_t other = mesh->fan_corners[i];
                if (waiting.count == MU_LANES) {
                    test_batch(&waiting, target, &best);
                }
                if (other != corner && wedges[other] == wedges[corner]) {
                    add_to_batch(plan, &waiting, other / 3);
                }
            }
        }
        test_batch(&waiting, target, &best);
    }
    return best;
}

// Whether a walk ended against a seam, and not merely in a hollow.
static bool beside_a_split(const mu_source *source, const uint32_t *wedges, uint32_t triangle) {
    bool split = false;
    for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        split |= mu_source_is_split(source, wedges, corner);
    }
    return split;
}

static mu_surface_point look_up(const mu_looks *looks, const uint32_t *wedges, uint32_t corner) {
    const mu_source *source = looks->plan->source;
    uint32_t point = looks->draft->mesh.corners[corner];
    mu_vec3 target = mu_lane_mesh_point(&looks->draft->mesh, looks->plan->usual_pose, point);
    mu_surface_point place = walk_within(looks->plan, wedges, looks->seeds[corner / 3], target).place;
    mu_surface_point anchor = looks->draft->from_level.places[point];
    bool same_chart = source->charts[anchor.triangle] == source->charts[place.triangle];
    return same_chart && !beside_a_split(source, wedges, place.triangle) ? anchor : place;
}

static void corner_attribute(const mu_looks *looks, uint32_t corner, const mu_attribute *attribute,
                             float *value) {
    mu_source_interpolate(looks->plan->source, looks->texture_places[corner], attribute->values,
                          attribute->width, value);
}

static float attribute_gap(const mu_looks *looks, const mu_attribute *attribute, uint32_t a, uint32_t b) {
    float first[4];
    float second[4];
    corner_attribute(looks, a, attribute, first);
    corner_attribute(looks, b, attribute, second);
    float gap = 0;
    for (uint32_t i = 0; i < attribute->width; i++) {
        gap = MU_MAX(gap, fabsf(first[i] - second[i]));
    }
    return gap;
}

static float attribute_extent(const mu_looks *looks, const mu_attribute *attribute, uint32_t corner) {
    float to_next = attribute_gap(looks, attribute, corner, mu_next_corner(corner));
    float to_previous = attribute_gap(looks, attribute, corner, mu_previous_corner(corner));
    return MU_MAX(to_next, to_previous);
}

// One chart can meet itself, as a tube's does, so its coordinates must be close too.
static bool share_texturing(const mu_looks *looks, uint32_t a, uint32_t b) {
    const mu_source *source = looks->plan->source;
    if (source->charts[looks->seeds[a / 3]] != source->charts[looks->seeds[b / 3]]) {
        return false;
    }
    const mu_primitive *primitive = mu_source_section(source, looks->seeds[a / 3])->primitive;
    for (uint32_t i = 0; i < primitive->attribute_count; i++) {
        const mu_attribute *attribute = &primitive->attributes[i];
        float gap = attribute_gap(looks, attribute, a, b);
        if (gap > 1e-4F && gap > MU_UV_GAP * MU_MAX(attribute_extent(looks, attribute, a),
                                                    attribute_extent(looks, attribute, b))) {
            return false;
        }
    }
    return true;
}

static bool share_normal(const mu_looks *looks, uint32_t a, uint32_t b) {
    mu_vec3 first = looks->normals[a];
    mu_vec3 second = looks->normals[b];
    bool both_absent = mu_dot(first, first) + mu_dot(second, second) == 0;
    return both_absent || mu_dot(first, second) > MU_CREASE_COSINE;
}

static void group_corners(const mu_looks *looks, bool (*share)(const mu_looks *, uint32_t, uint32_t),
                          uint32_t *wedges) {
    const mu_lane_mesh *mesh = &looks->draft->mesh;
    for (uint32_t point = 0; point < mesh->point_count; point++) {
        uint32_t start = mesh->fan_starts[point];
        for (uint32_t i = start; i < mesh->fan_starts[point + 1]; i++) {
            uint32_t corner = mesh->fan_corners[i];
            wedges[corner] = corner;
            for (uint32_t j = start; j < MU_MIN(i, start + SEARCH_LIMIT) && wedges[corner] == corner; j++) {
                uint32_t other = mesh->fan_corners[j];
                wedges[corner] = wedges[other] == other && share(looks, corner, other) ? other : corner;
            }
        }
    }
}

static void look_up_triangles(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    mu_looks *looks = context;
    const mu_source *source = looks->plan->source;
    for (uint32_t corner = 3 * begin; corner < 3 * end; corner++) {
        looks->texture_places[corner] = look_up(looks, source->texture_wedges, corner);
        looks->normals[corner] = mu_looks_source_normal(looks, look_up(looks, source->normal_wedges, corner));
    }
}

bool mu_looks_find(muster_job *job, mu_arena *arena, const mu_plan *plan, const mu_draft *draft,
                   mu_looks *looks) {
    const mu_lane_mesh *mesh = &draft->mesh;
    size_t corner_count = 3 * (size_t)mesh->triangle_count;
    *looks = (mu_looks){.plan = plan, .draft = draft};
    looks->source_normals = MU_NEW(arena, mu_vec3, 3 * (size_t)plan->source->mesh.triangle_count);
    looks->texture_wedges = MU_NEW(arena, uint32_t, corner_count);
    looks->texture_places = MU_NEW(arena, mu_surface_point, corner_count);
    looks->normal_wedges = MU_NEW(arena, uint32_t, corner_count);
    looks->normals = MU_NEW(arena, mu_vec3, corner_count);
    if (!mu_looks_choose_seeds(looks, arena)) {
        return false;
    }
    pose_source_normals(looks);
    mu_parallel_for(job->tasks, mesh->triangle_count, 256, look_up_triangles, looks);
    group_corners(looks, share_texturing, looks->texture_wedges);
    group_corners(looks, share_normal, looks->normal_wedges);
    return true;
}
