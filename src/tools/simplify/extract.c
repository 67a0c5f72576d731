// Turns what the collapses left into a compact reduced mesh.
#include "tools/mesh/disjoint_sets.h"
#include "tools/simplify/collapse_state.h"

// Numbers the points that are left in `point_remap`.
static void gather_triangles(const mu_collapse_state *state, mu_reduced_mesh *reduced) {
    const mu_source *source = state->setup->source;
    for (uint32_t point = 0; point < state->mesh.point_count; point++) {
        reduced->point_remap[point] = MU_NO_POINT;
    }
    // A pile of copies of one triangle cannot be collapsed, so the budget is enforced here too.
    uint32_t budget = source->locked_points ? UINT32_MAX : MU_MAX(state->setup->triangle_count, 1);
    for (size_t triangle = 0; triangle < state->mesh.triangle_count && reduced->mesh.triangle_count < budget;
         triangle++) {
        const uint32_t *points = state->mesh.indices + 3 * triangle;
        if (points[0] == MU_NO_POINT || state->components[source->components[points[0]]].removed) {
            continue;
        }
        for (size_t i = 0; i < 3; i++) {
            uint32_t *number = &reduced->point_remap[points[i]];
            *number = *number == MU_NO_POINT ? reduced->mesh.point_count++ : *number;
            reduced->mesh.indices[3 * (size_t)reduced->mesh.triangle_count + i] = *number;
        }
        reduced->mesh.triangle_count++;
    }
}

static void copy_point(const mu_collapse_state *state, uint32_t point, mu_reduced_mesh *reduced) {
    uint32_t block_count = state->setup->source->rig.block_count;
    uint32_t number = reduced->point_remap[point];
    mu_lane_point blocks[MU_MAX_BLOCKS];
    mu_lane_mesh_read(&state->mesh, state->mesh.posed, block_count, point, blocks);
    mu_lane_mesh_write(&reduced->mesh, reduced->mesh.posed, block_count, number, blocks);
    mu_lane_mesh_read(&state->mesh, state->mesh.morph_offsets, block_count, point, blocks);
    mu_lane_mesh_write(&reduced->mesh, reduced->mesh.morph_offsets, block_count, number, blocks);
    reduced->vertices[number] = state->clusters[point].vertex;
    reduced->source_points[number] = point;
}

static void keep_nearer_source_point(const mu_level_setup *setup, uint32_t point, mu_reduced_mesh *reduced) {
    uint32_t number = reduced->point_remap[point];
    mu_vec3 position = mu_lane_mesh_point(&reduced->mesh, setup->reference_pose, number);
    mu_vec3 candidate = mu_lane_mesh_point(&setup->source->mesh, setup->reference_pose, point);
    mu_vec3 current =
        mu_lane_mesh_point(&setup->source->mesh, setup->reference_pose, reduced->source_points[number]);
    bool is_nearer = mu_distance(position, candidate) < mu_distance(position, current);
    if (mu_source_is_locked(setup->source, point) ||
        (is_nearer && !mu_source_is_locked(setup->source, reduced->source_points[number]))) {
        reduced->source_points[number] = point;
    }
}

bool mu_collapse_extract(mu_collapse_state *state, mu_arena *arena, mu_reduced_mesh *reduced) {
    *reduced = (mu_reduced_mesh){.point_remap = MU_NEW(arena, uint32_t, state->mesh.point_count)};
    reduced->mesh.indices = MU_NEW(arena, uint32_t, 3 * (size_t)state->triangle_count);
    if (arena->failed) {
        return false;
    }
    gather_triangles(state, reduced);
    size_t lane_count = (size_t)state->setup->source->rig.block_count * reduced->mesh.point_count;
    reduced->mesh.posed = MU_NEW(arena, mu_lane_point, lane_count);
    reduced->mesh.morph_offsets = state->mesh.morph_offsets ? MU_NEW(arena, mu_lane_point, lane_count) : NULL;
    reduced->vertices = MU_NEW(arena, mu_bind_vertex, reduced->mesh.point_count);
    reduced->source_points = MU_NEW(arena, uint32_t, reduced->mesh.point_count);
    if (!mu_lane_mesh_link(&reduced->mesh, arena)) {
        return false;
    }
    // A cluster is named by its lowest point, so that one comes before the others.
    for (uint32_t point = 0; point < state->mesh.point_count; point++) {
        uint32_t cluster = mu_sets_find(state->merged_into, point);
        reduced->point_remap[point] = reduced->point_remap[cluster];
        if (reduced->point_remap[point] == MU_NO_POINT) {
            continue;
        }
        if (cluster == point) {
            copy_point(state, point, reduced);
        } else {
            keep_nearer_source_point(state->setup, point, reduced);
        }
    }
    return true;
}
