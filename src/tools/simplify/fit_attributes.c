// Fits the wedges' values so that what they give across the level's faces is closest to the source's.
//
// A sample of area a, with the source's value t, lies on the level at barycentric weights b[i]. Its
// residual is r = t - sum of b[i] x[i], and the loss is the sum of a |r|^2. Each sweep is a Jacobi step
// with the normal equations' rows lumped onto the diagonal, which cannot overshoot:
//
//     x[i] += (sum of a b[i] r) / (sum of a b[i]).
//
// For normals, a is divided by softness + |r|. That is iteratively reweighted least squares for a loss
// that grows as |r|, so that a crease does not tilt the flat faces beside it.
#include "tools/simplify/corner_attributes.h"
#include "tools/simplify/tuning.h"
#include "tools/support/text.h"

#include <string.h>

enum {
    SLOTS = 4 // floats per value
};

#define MIN_WEIGHT 1e-20F // a wedge with less has no samples

// A point of the level, and the source's point that it stands for.
typedef struct sample_pair {
    mu_surface_point level;
    mu_surface_point source;
    float weight;
    float target[SLOTS];
} sample_pair;

typedef struct attribute_fit {
    mu_corner_attributes *attributes;
    MU_LIST(sample_pair) pairs;
    float *residual_sums; // SLOTS per corner
    float *weight_sums;   // per corner
    size_t corner_count;
} attribute_fit;

// A sample on a hard edge may meet the level on the edge's other side.
static bool on_hard_edge(const mu_source *source, mu_surface_point at) {
    bool split = true;
    for (uint32_t i = 0; i < 3; i++) {
        float corner_weight = mu_barycentric(at, i);
        split &=
            corner_weight == 0 ||
            (corner_weight >= 0.5F && mu_source_is_split(source, source->normal_wedges, 3 * at.triangle + i));
    }
    return split;
}

static bool pair_samples(attribute_fit *work, mu_arena *arena) {
    const mu_correspondence *correspondence = &work->attributes->reduced->from_source;
    for (size_t i = 0; i < correspondence->samples.count; i++) {
        const mu_area_sample *sample = &correspondence->samples.items[i];
        sample_pair pair = {
            .level = correspondence->closest[i], .source = sample->at, .weight = sample->area};
        bool used = pair.level.triangle != MU_NO_TRIANGLE &&
                    !on_hard_edge(work->attributes->setup->source, pair.source);
        if (used && !MU_LIST_PUSH(arena, &work->pairs, pair)) {
            return false;
        }
    }
    return true;
}

static void clear_sums(attribute_fit *work) {
    memset(work->residual_sums, 0, work->corner_count * SLOTS * sizeof *work->residual_sums);
    memset(work->weight_sums, 0, work->corner_count * sizeof *work->weight_sums);
}

static void add_residual(attribute_fit *work, const uint32_t *wedges, mu_surface_point at,
                         const float residual[SLOTS], float weight) {
    for (uint32_t i = 0; i < 3; i++) {
        size_t wedge = wedges[3 * at.triangle + i];
        float corner_weight = weight * mu_barycentric(at, i);
        work->weight_sums[wedge] += corner_weight;
        for (size_t slot = 0; slot < SLOTS; slot++) {
            work->residual_sums[SLOTS * wedge + slot] += corner_weight * residual[slot];
        }
    }
}

static void add_normal_residual(attribute_fit *work, const sample_pair *pair) {
    const mu_corner_attributes *attributes = work->attributes;
    mu_vec3 normal = {0};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t wedge = attributes->normal_wedges[3 * pair->level.triangle + i];
        normal = mu_add_scaled(normal, attributes->normals[wedge], mu_barycentric(pair->level, i));
    }
    mu_vec3 residual = mu_sub(mu_v3(pair->target[0], pair->target[1], pair->target[2]), mu_normalize(normal));
    float weight = pair->weight / (MU_NORMAL_SOFTNESS + mu_length(residual));
    add_residual(work, attributes->normal_wedges, pair->level,
                 (const float[SLOTS]){residual.x, residual.y, residual.z}, weight);
}

static void fit_normals(attribute_fit *work, const mu_vec3 *looked_up) {
    mu_corner_attributes *attributes = work->attributes;
    for (size_t i = 0; i < work->pairs.count; i++) {
        sample_pair *pair = &work->pairs.items[i];
        mu_vec3 normal = mu_attributes_source_normal(attributes, pair->source);
        memcpy(pair->target, &normal, sizeof normal);
    }
    for (int sweep = 0; sweep < MU_NORMAL_SWEEPS; sweep++) {
        clear_sums(work);
        for (size_t i = 0; i < work->pairs.count; i++) {
            add_normal_residual(work, &work->pairs.items[i]);
        }
        for (size_t wedge = 0; wedge < work->corner_count; wedge++) {
            if (work->weight_sums[wedge] > MIN_WEIGHT &&
                !mu_attributes_is_facet(attributes, (uint32_t)wedge / 3)) {
                const float *sum = work->residual_sums + SLOTS * wedge;
                mu_vec3 normal =
                    mu_lerp(attributes->normals[wedge], looked_up[wedge], MU_NORMAL_REGULARISATION);
                normal = mu_add_scaled(normal, mu_v3(sum[0], sum[1], sum[2]),
                                       MU_NORMAL_RELAXATION / work->weight_sums[wedge]);
                attributes->normals[wedge] = mu_normalize(normal);
            }
        }
    }
}

static const mu_attribute *attribute_of(const mu_corner_attributes *attributes, uint32_t triangle,
                                        uint32_t index) {
    const mu_primitive *primitive =
        mu_source_submesh(attributes->setup->source, attributes->source_triangles[triangle])->primitive;
    return index < primitive->attribute_count ? &primitive->attributes[index] : NULL;
}

// A sample counts if its value lies in the range of its triangle's, so none reaches across a seam.
// Returns whether it counts and has a residual.
static bool set_attribute_target(const mu_corner_attributes *attributes, uint32_t index, sample_pair *pair) {
    const mu_source *source = attributes->setup->source;
    const mu_attribute *attribute = attribute_of(attributes, pair->level.triangle, index);
    if (!attribute || source->charts[pair->source.triangle] !=
                          source->charts[attributes->source_triangles[pair->level.triangle]]) {
        return false;
    }
    memset(pair->target, 0, sizeof pair->target);
    mu_source_interpolate(source, pair->source, attribute->values, attribute->width, pair->target);
    const uint32_t *wedges = attributes->texture_wedges + 3 * (size_t)pair->level.triangle;
    float extent = 0;
    float furthest = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        for (size_t i = 0; i < 3; i++) {
            float value = attributes->values[index][SLOTS * (size_t)wedges[i] + slot];
            extent = MU_MAX(
                extent, fabsf(value - attributes->values[index][SLOTS * (size_t)wedges[(i + 1) % 3] + slot]));
            furthest = MU_MAX(furthest, fabsf(value - pair->target[slot]));
        }
    }
    bool is_colour = mu_text_starts_with(attribute->name, "COLOR_");
    return furthest > 0 && (is_colour || (mu_text_starts_with(attribute->name, "TEXCOORD_") &&
                                          furthest < MU_UV_OUTLIER * extent));
}

static void add_attribute_residual(attribute_fit *work, const float *values, const sample_pair *pair) {
    float residual[SLOTS];
    memcpy(residual, pair->target, sizeof residual);
    for (uint32_t i = 0; i < 3; i++) {
        const float *value =
            values + SLOTS * (size_t)work->attributes->texture_wedges[3 * pair->level.triangle + i];
        for (size_t slot = 0; slot < SLOTS; slot++) {
            residual[slot] -= value[slot] * mu_barycentric(pair->level, i);
        }
    }
    add_residual(work, work->attributes->texture_wedges, pair->level, residual, pair->weight);
}

// Coordinates on a seam or a border stay put: beyond them lies another part of the texture.
static bool on_chart_border(const mu_corner_attributes *attributes, uint32_t wedge) {
    const mu_lane_mesh *mesh = &attributes->reduced->mesh;
    uint32_t point = mesh->indices[wedge];
    for (uint32_t i = mesh->adjacency.fan_starts[point]; i < mesh->adjacency.fan_starts[point + 1]; i++) {
        uint32_t corner = mesh->adjacency.fan_corners[i];
        if (attributes->texture_wedges[corner] != wedge || mesh->adjacency.twins[corner] == MU_NO_CORNER) {
            return true;
        }
    }
    return false;
}

static void move_attribute(const attribute_fit *work, uint32_t index, uint32_t wedge) {
    bool is_colour = mu_text_starts_with(attribute_of(work->attributes, wedge / 3, index)->name, "COLOR_");
    if (!is_colour && on_chart_border(work->attributes, wedge)) {
        return;
    }
    float *value = work->attributes->values[index] + SLOTS * (size_t)wedge;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        value[slot] += work->residual_sums[SLOTS * (size_t)wedge + slot] / work->weight_sums[wedge];
        value[slot] = is_colour ? mu_clamp(value[slot], 0, 1) : value[slot];
    }
}

static void fit_attribute(attribute_fit *work, uint32_t index, bool *used) {
    mu_corner_attributes *attributes = work->attributes;
    float *values = attributes->values[index];
    for (uint32_t corner = 0; corner < work->corner_count; corner++) {
        const mu_attribute *attribute = attribute_of(attributes, corner / 3, index);
        if (attribute && attributes->texture_wedges[corner] == corner) {
            mu_source_interpolate(attributes->setup->source, attributes->texture_points[corner],
                                  attribute->values, attribute->width, values + SLOTS * (size_t)corner);
        }
    }
    bool any = false;
    for (size_t i = 0; i < work->pairs.count; i++) {
        used[i] = set_attribute_target(attributes, index, &work->pairs.items[i]);
        any |= used[i];
    }
    for (int sweep = 0; any && sweep < MU_ATTRIBUTE_SWEEPS; sweep++) {
        clear_sums(work);
        for (size_t i = 0; i < work->pairs.count; i++) {
            if (used[i]) {
                add_attribute_residual(work, values, &work->pairs.items[i]);
            }
        }
        for (uint32_t wedge = 0; wedge < work->corner_count; wedge++) {
            if (work->weight_sums[wedge] > MIN_WEIGHT) {
                move_attribute(work, index, wedge);
            }
        }
    }
}

bool mu_attributes_fit(mu_corner_attributes *attributes, mu_arena *arena) {
    const mu_surface *surface = &attributes->setup->source->surface;
    uint32_t attribute_count = 0;
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        attribute_count = MU_MAX(attribute_count, surface->submeshes[i].primitive->attribute_count);
    }
    attribute_fit work = {.attributes = attributes,
                          .corner_count = 3 * (size_t)attributes->reduced->mesh.triangle_count};
    work.residual_sums = MU_NEW(arena, float, SLOTS *work.corner_count);
    work.weight_sums = MU_NEW(arena, float, work.corner_count);
    const mu_vec3 *looked_up = MU_COPY(arena, mu_vec3, attributes->normals, work.corner_count);
    bool *used = MU_NEW(arena, bool, attributes->reduced->from_source.samples.count);
    attributes->values = MU_NEW(arena, float *, attribute_count);
    for (uint32_t i = 0; attributes->values && i < attribute_count; i++) {
        attributes->values[i] = MU_NEW(arena, float, work.corner_count *SLOTS);
    }
    if (arena->failed || !pair_samples(&work, arena)) {
        return false;
    }
    fit_normals(&work, looked_up);
    for (uint32_t i = 0; i < attribute_count; i++) {
        fit_attribute(&work, i, used);
    }
    return true;
}
