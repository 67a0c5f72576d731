// Fits the wedges' values so that what they give across the level's faces is closest to the source's.
#include "tools/simplify/corner_attributes.h"
#include "tools/support/text.h"

#include <string.h>

enum {
    NORMAL_SWEEPS = 16,
    ATTRIBUTE_SWEEPS = 6,
    SLOTS = 4
};

#define OVERSTEP 1.5F        // as in refinement, each wedge takes its share of the whole stiffness
#define NORMAL_SOFTNESS 0.1F // radians; larger misses count by their size and not its square
#define NORMAL_ANCHORING 0.02F

// A point of the level, and the source's point that it stands for.
typedef struct pairing {
    mu_surface_point level;
    mu_surface_point source;
    float weight;
    float target[SLOTS];
} pairing;

typedef struct fitting {
    mu_looks *looks;
    MU_LIST(pairing) pairings;
    float *forces; // SLOTS a corner
    float *stiffness;
    size_t corner_count;
} fitting;

// A sample on a hard edge may meet the level on the edge's other side.
static bool on_hard_edge(const mu_source *source, mu_surface_point place) {
    bool split = true;
    for (uint32_t i = 0; i < 3; i++) {
        float share = mu_barycentric(place, i);
        split &= share == 0 ||
                 (share >= 0.5F && mu_source_is_split(source, source->normal_wedges, 3 * place.triangle + i));
    }
    return split;
}

static bool pair_samples(fitting *work, mu_arena *arena) {
    const mu_matching *matching = &work->looks->draft->from_source;
    for (size_t i = 0; i < matching->samples.count; i++) {
        const mu_sample *sample = &matching->samples.items[i];
        pairing pair = {.level = matching->places[i], .source = sample->place, .weight = sample->area};
        bool counts =
            pair.level.triangle != MU_ABSENT && !on_hard_edge(work->looks->plan->source, pair.source);
        if (counts && !MU_LIST_PUSH(arena, &work->pairings, pair)) {
            return false;
        }
    }
    return true;
}

static void clear_forces(fitting *work) {
    memset(work->forces, 0, work->corner_count * SLOTS * sizeof *work->forces);
    memset(work->stiffness, 0, work->corner_count * sizeof *work->stiffness);
}

static void add_force(fitting *work, const uint32_t *wedges, mu_surface_point place, const float miss[SLOTS],
                      float weight) {
    for (uint32_t i = 0; i < 3; i++) {
        size_t wedge = wedges[3 * place.triangle + i];
        float share = weight * mu_barycentric(place, i);
        work->stiffness[wedge] += share;
        for (size_t slot = 0; slot < SLOTS; slot++) {
            work->forces[SLOTS * wedge + slot] += share * miss[slot];
        }
    }
}

static void pull_normals(fitting *work, const pairing *pair) {
    const mu_looks *looks = work->looks;
    mu_vec3 normal = {0};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t wedge = looks->normal_wedges[3 * pair->level.triangle + i];
        normal = mu_add_scaled(normal, looks->normals[wedge], mu_barycentric(pair->level, i));
    }
    mu_vec3 miss = mu_sub(mu_v3(pair->target[0], pair->target[1], pair->target[2]), mu_normalize(normal));
    float weight = pair->weight / (NORMAL_SOFTNESS + mu_length(miss));
    add_force(work, looks->normal_wedges, pair->level, (const float[SLOTS]){miss.x, miss.y, miss.z}, weight);
}

static void fit_normals(fitting *work, const mu_vec3 *found) {
    mu_looks *looks = work->looks;
    for (size_t i = 0; i < work->pairings.count; i++) {
        pairing *pair = &work->pairings.items[i];
        mu_vec3 normal = mu_looks_source_normal(looks, pair->source);
        memcpy(pair->target, &normal, sizeof normal);
    }
    for (int sweep = 0; sweep < NORMAL_SWEEPS; sweep++) {
        clear_forces(work);
        for (size_t i = 0; i < work->pairings.count; i++) {
            pull_normals(work, &work->pairings.items[i]);
        }
        for (size_t wedge = 0; wedge < work->corner_count; wedge++) {
            if (work->stiffness[wedge] > 1e-20F) {
                const float *force = work->forces + SLOTS * wedge;
                mu_vec3 normal = mu_lerp(looks->normals[wedge], found[wedge], NORMAL_ANCHORING);
                normal = mu_add_scaled(normal, mu_v3(force[0], force[1], force[2]),
                                       OVERSTEP / work->stiffness[wedge]);
                looks->normals[wedge] = mu_normalize(normal);
            }
        }
    }
}

static const mu_attribute *attribute_of(const mu_looks *looks, uint32_t triangle, uint32_t index) {
    const mu_primitive *primitive = mu_source_section(looks->plan->source, looks->seeds[triangle])->primitive;
    return index < primitive->attribute_count ? &primitive->attributes[index] : NULL;
}

// A pairing counts if its value lies in the range of its triangle's, so none reaches across a seam.
// Returns whether it counts and has something to mend.
static bool aim_at_attribute(const mu_looks *looks, uint32_t index, pairing *pair) {
    const mu_source *source = looks->plan->source;
    const mu_attribute *attribute = attribute_of(looks, pair->level.triangle, index);
    if (!attribute ||
        source->charts[pair->source.triangle] != source->charts[looks->seeds[pair->level.triangle]]) {
        return false;
    }
    memset(pair->target, 0, sizeof pair->target);
    mu_source_interpolate(source, pair->source, attribute->values, attribute->width, pair->target);
    const uint32_t *wedges = looks->texture_wedges + 3 * (size_t)pair->level.triangle;
    float extent = 0;
    float furthest = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        for (size_t i = 0; i < 3; i++) {
            float value = looks->attributes[index][SLOTS * (size_t)wedges[i] + slot];
            extent = MU_MAX(
                extent, fabsf(value - looks->attributes[index][SLOTS * (size_t)wedges[(i + 1) % 3] + slot]));
            furthest = MU_MAX(furthest, fabsf(value - pair->target[slot]));
        }
    }
    bool is_colour = mu_text_starts_with(attribute->name, "COLOR_");
    return furthest > 0 &&
           (is_colour || (mu_text_starts_with(attribute->name, "TEXCOORD_") && furthest < 1.5F * extent));
}

static void pull_attribute(fitting *work, const float *values, const pairing *pair) {
    float miss[SLOTS];
    memcpy(miss, pair->target, sizeof miss);
    for (uint32_t i = 0; i < 3; i++) {
        const float *value =
            values + SLOTS * (size_t)work->looks->texture_wedges[3 * pair->level.triangle + i];
        for (size_t slot = 0; slot < SLOTS; slot++) {
            miss[slot] -= value[slot] * mu_barycentric(pair->level, i);
        }
    }
    add_force(work, work->looks->texture_wedges, pair->level, miss, pair->weight);
}

// Coordinates on a seam or a border stay put: beyond them lies another part of the texture.
static bool on_chart_rim(const mu_looks *looks, uint32_t wedge) {
    const mu_lane_mesh *mesh = &looks->draft->mesh;
    uint32_t point = mesh->corners[wedge];
    for (uint32_t i = mesh->fan_starts[point]; i < mesh->fan_starts[point + 1]; i++) {
        uint32_t corner = mesh->fan_corners[i];
        if (looks->texture_wedges[corner] != wedge || mesh->twins[corner] == MU_ABSENT) {
            return true;
        }
    }
    return false;
}

static void move_attribute(const fitting *work, uint32_t index, uint32_t wedge) {
    bool is_colour = mu_text_starts_with(attribute_of(work->looks, wedge / 3, index)->name, "COLOR_");
    if (!is_colour && on_chart_rim(work->looks, wedge)) {
        return;
    }
    float *value = work->looks->attributes[index] + SLOTS * (size_t)wedge;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        value[slot] += work->forces[SLOTS * (size_t)wedge + slot] / work->stiffness[wedge];
        value[slot] = is_colour ? mu_clamp(value[slot], 0, 1) : value[slot];
    }
}

static void fit_attribute(fitting *work, uint32_t index, bool *counts) {
    mu_looks *looks = work->looks;
    float *values = looks->attributes[index];
    for (uint32_t corner = 0; corner < work->corner_count; corner++) {
        const mu_attribute *attribute = attribute_of(looks, corner / 3, index);
        if (attribute && looks->texture_wedges[corner] == corner) {
            mu_source_interpolate(looks->plan->source, looks->texture_places[corner], attribute->values,
                                  attribute->width, values + SLOTS * (size_t)corner);
        }
    }
    bool any = false;
    for (size_t i = 0; i < work->pairings.count; i++) {
        counts[i] = aim_at_attribute(looks, index, &work->pairings.items[i]);
        any |= counts[i];
    }
    for (int sweep = 0; any && sweep < ATTRIBUTE_SWEEPS; sweep++) {
        clear_forces(work);
        for (size_t i = 0; i < work->pairings.count; i++) {
            if (counts[i]) {
                pull_attribute(work, values, &work->pairings.items[i]);
            }
        }
        for (uint32_t wedge = 0; wedge < work->corner_count; wedge++) {
            if (work->stiffness[wedge] > 1e-20F) {
                move_attribute(work, index, wedge);
            }
        }
    }
}

bool mu_looks_fit(mu_looks *looks, mu_arena *arena) {
    const mu_surface *surface = &looks->plan->source->surface;
    uint32_t attribute_count = 0;
    for (uint32_t i = 0; i < surface->section_count; i++) {
        attribute_count = MU_MAX(attribute_count, surface->sections[i].primitive->attribute_count);
    }
    fitting work = {.looks = looks, .corner_count = 3 * (size_t)looks->draft->mesh.triangle_count};
    work.forces = MU_NEW(arena, float, SLOTS *work.corner_count);
    work.stiffness = MU_NEW(arena, float, work.corner_count);
    const mu_vec3 *found = MU_COPY(arena, mu_vec3, looks->normals, work.corner_count);
    bool *counts = MU_NEW(arena, bool, looks->draft->from_source.samples.count);
    looks->attributes = MU_NEW(arena, float *, attribute_count);
    for (uint32_t i = 0; looks->attributes && i < attribute_count; i++) {
        looks->attributes[i] = MU_NEW(arena, float, work.corner_count *SLOTS);
    }
    if (arena->failed || !pair_samples(&work, arena)) {
        return false;
    }
    fit_normals(&work, found);
    for (uint32_t i = 0; i < attribute_count; i++) {
        fit_attribute(&work, i, counts);
    }
    return true;
}
