#include "tools/outfit/posed_part.h"

#include "base/assert.h"
#include "tools/mesh/weld.h"

#include <string.h>

// The merge keeps each part's meshes together.
static void find_ranges(const mu_posed_level *level, mu_posed_part *parts) {
    for (uint32_t triangle = 0; triangle < level->mesh.surface.triangle_count; triangle++) {
        mu_posed_part *part = &parts[mu_posed_level_part(level, triangle)];
        const uint32_t *corners = mu_posed_level_corners(level, triangle);
        if (part->triangle_count == 0) {
            part->first_triangle = triangle;
            part->first_vertex = corners[0];
        }
        MU_ASSERT(part->first_triangle + part->triangle_count == triangle);
        part->triangle_count++;
        for (int i = 0; i < 3; i++) {
            uint32_t end = MU_MAX(part->first_vertex + part->vertex_count, corners[i] + 1);
            part->first_vertex = MU_MIN(part->first_vertex, corners[i]);
            part->vertex_count = end - part->first_vertex;
        }
    }
}

static bool may_weld(const void *context, uint32_t a, uint32_t b) {
    const mu_posed_part *part = context;
    return mu_surface_same_skinning(&part->level->mesh.surface, part->first_vertex + a,
                                    part->first_vertex + b);
}

// False if memory ran out.
static bool weld(mu_arena *arena, mu_posed_part *part) {
    mu_weld_input input = {part->rest, part->vertex_count, MU_WELD_TOLERANCE * part->level->body_size,
                           .accept = may_weld, .context = part};
    part->welded = mu_weld(arena, &input);
    for (size_t corner = 0; part->welded && corner < 3 * (size_t)part->triangle_count; corner++) {
        part->welded_indices[corner] = part->welded[part->indices[corner]];
    }
    return part->welded && mu_adjacency_build(arena, part->welded_indices, part->triangle_count,
                                              part->vertex_count, &part->adjacency);
}

static bool init_opaque(muster_job *job, mu_arena *arena, mu_posed_part *part) {
    const mu_material *materials = part->level->fitted->model->materials.items;
    uint32_t *indices = MU_NEW(arena, uint32_t, 3 * (size_t)part->triangle_count);
    uint32_t count = 0;
    for (uint32_t triangle = 0; indices && triangle < part->triangle_count; triangle++) {
        int32_t material = part->level->merged->materials[part->first_triangle + triangle];
        if (material == MU_NONE || materials[material].alpha == MU_ALPHA_OPAQUE) {
            memcpy(indices + 3 * (size_t)count++, mu_posed_part_corners(part, triangle), 3 * sizeof *indices);
        }
    }
    if (count == part->triangle_count) {
        mu_arena_release(arena, indices);
        part->opaque = &part->surface;
        return mu_job_check(job, arena);
    }
    part->opaque = MU_NEW(arena, mu_occluder, 1);
    return mu_job_check(job, arena) && mu_occluder_init(job, arena, part->rest, indices, count, part->opaque);
}

static bool init_part(muster_job *job, mu_arena *arena, mu_posed_part *part) {
    size_t corner_count = 3 * (size_t)part->triangle_count;
    part->rest = part->level->rest + part->first_vertex;
    part->positions = part->level->mesh.positions + part->first_vertex;
    part->indices = MU_NEW(arena, uint32_t, corner_count);
    part->welded_indices = MU_NEW(arena, uint32_t, corner_count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    part->bounds = mu_bounds_empty();
    for (size_t i = 0; i < corner_count; i++) {
        part->indices[i] = mu_posed_level_corners(part->level, part->first_triangle)[i] - part->first_vertex;
        part->bounds = mu_bounds_include(part->bounds, part->rest[part->indices[i]]);
    }
    return (weld(arena, part) || mu_fail_memory(&job->error)) &&
           mu_occluder_init(job, arena, part->rest, part->indices, part->triangle_count, &part->surface) &&
           init_opaque(job, arena, part);
}

mu_posed_part *mu_posed_parts_create(muster_job *job, mu_arena *arena, mu_posed_level *level) {
    const mu_wardrobe *wardrobe = level->fitted->wardrobe;
    mu_posed_part *parts = MU_NEW(arena, mu_posed_part, wardrobe->parts.count);
    bool done = mu_job_check(job, arena);
    if (done) {
        find_ranges(level, parts);
    }
    for (uint32_t i = 0; done && i < wardrobe->parts.count; i++) {
        parts[i].level = level;
        parts[i].index = i;
        parts[i].layer = wardrobe->parts.items[i].layer;
        done = init_part(job, arena, &parts[i]);
    }
    return done ? parts : NULL;
}

void mu_posed_parts_sample(mu_posed_part *parts, mu_test_pose pose) {
    mu_posed_level_sample(parts->level, pose);
    for (mu_posed_part *part = parts; part < parts + parts->level->fitted->wardrobe->parts.count; part++) {
        mu_occluder_move(&part->surface, part->positions);
        if (part->opaque != &part->surface) {
            mu_occluder_move(part->opaque, part->positions);
        }
    }
}

static bool spread_along(const mu_vec3 *positions, uint32_t from, uint32_t to, float slope, float *values) {
    if (values[from] <= values[to]) {
        return false;
    }
    float reached = values[from] - slope * mu_distance(positions[from], positions[to]);
    bool raised = reached > values[to];
    values[to] = MU_MAX(values[to], reached);
    return raised;
}

// Bellman-Ford: v_b = max(v_b, v_a - slope |a - b|) on every edge, until nothing changes.
void mu_posed_part_spread(const mu_posed_part *part, const bool *through, float slope, float *values) {
    for (bool raised = true; raised;) {
        raised = false;
        for (size_t triangle = 0; triangle < part->triangle_count; triangle++) {
            const uint32_t *corners = part->welded_indices + 3 * triangle;
            for (int i = 0; i < 3 && (!through || through[triangle]); i++) {
                uint32_t a = corners[i];
                uint32_t b = corners[(i + 1) % 3];
                raised |= spread_along(part->rest, a, b, slope, values) ||
                          spread_along(part->rest, b, a, slope, values);
            }
        }
    }
}

float mu_poke_depth(const mu_occluder *cloth, const mu_occluder *body, mu_vec3 point, mu_vec3 outward,
                    float reach) {
    mu_vec3 inward = mu_scale(outward, -1);
    float depth = mu_occluder_cast(cloth, point, inward, reach, outward);
    bool is_beyond = !isinf(depth) && depth > 0 && mu_occluder_blocks(body, point, inward, depth, inward);
    return is_beyond ? INFINITY : depth;
}
