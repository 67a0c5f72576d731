// Turns what the collapses left into a compact draft.
#include "tools/mesh/disjoint_sets.h"
#include "tools/simplify/collapsing.h"

// Numbers the points that are left in `successors`.
static void gather_triangles(const mu_collapsing *state, mu_draft *draft) {
    const mu_source *source = state->plan->source;
    for (uint32_t point = 0; point < state->mesh.point_count; point++) {
        draft->successors[point] = MU_ABSENT;
    }
    // A pile of copies of one triangle cannot be collapsed, so the budget is enforced here too.
    uint32_t budget = MU_MAX(state->plan->triangle_count, 1);
    for (size_t triangle = 0; triangle < state->mesh.triangle_count && draft->mesh.triangle_count < budget;
         triangle++) {
        const uint32_t *points = state->mesh.corners + 3 * triangle;
        if (points[0] == MU_ABSENT || state->pieces[source->pieces[points[0]]].removed) {
            continue;
        }
        for (size_t i = 0; i < 3; i++) {
            uint32_t *number = &draft->successors[points[i]];
            *number = *number == MU_ABSENT ? draft->mesh.point_count++ : *number;
            draft->mesh.corners[3 * (size_t)draft->mesh.triangle_count + i] = *number;
        }
        draft->mesh.triangle_count++;
    }
}

static void copy_point(const mu_collapsing *state, uint32_t point, mu_draft *draft) {
    uint32_t block_count = state->plan->source->rig.block_count;
    uint32_t number = draft->successors[point];
    mu_lane_point blocks[MU_MAX_BLOCKS];
    mu_lane_mesh_read(&state->mesh, state->mesh.posed, block_count, point, blocks);
    mu_lane_mesh_write(&draft->mesh, draft->mesh.posed, block_count, number, blocks);
    mu_lane_mesh_read(&state->mesh, state->mesh.offsets, block_count, point, blocks);
    mu_lane_mesh_write(&draft->mesh, draft->mesh.offsets, block_count, number, blocks);
    draft->vertices[number] = state->clusters[point].vertex;
    draft->origins[number] = point;
}

static void offer_origin(const mu_plan *plan, uint32_t point, mu_draft *draft) {
    uint32_t number = draft->successors[point];
    mu_vec3 position = mu_lane_mesh_point(&draft->mesh, plan->usual_pose, number);
    mu_vec3 offered = mu_lane_mesh_point(&plan->source->mesh, plan->usual_pose, point);
    mu_vec3 held = mu_lane_mesh_point(&plan->source->mesh, plan->usual_pose, draft->origins[number]);
    if (mu_distance(position, offered) < mu_distance(position, held)) {
        draft->origins[number] = point;
    }
}

bool mu_collapsing_extract(mu_collapsing *state, mu_arena *arena, mu_draft *draft) {
    *draft = (mu_draft){.successors = MU_NEW(arena, uint32_t, state->mesh.point_count)};
    draft->mesh.corners = MU_NEW(arena, uint32_t, 3 * (size_t)state->triangle_count);
    if (arena->failed) {
        return false;
    }
    gather_triangles(state, draft);
    size_t lane_count = (size_t)state->plan->source->rig.block_count * draft->mesh.point_count;
    draft->mesh.posed = MU_NEW(arena, mu_lane_point, lane_count);
    draft->mesh.offsets = state->mesh.offsets ? MU_NEW(arena, mu_lane_point, lane_count) : NULL;
    draft->vertices = MU_NEW(arena, mu_vertex, draft->mesh.point_count);
    draft->origins = MU_NEW(arena, uint32_t, draft->mesh.point_count);
    if (!mu_lane_mesh_link(&draft->mesh, arena)) {
        return false;
    }
    // A cluster is named by its lowest point, so that one comes before the others.
    for (uint32_t point = 0; point < state->mesh.point_count; point++) {
        uint32_t cluster = mu_sets_find(state->merged_into, point);
        draft->successors[point] = draft->successors[cluster];
        if (draft->successors[point] == MU_ABSENT) {
            continue;
        }
        if (cluster == point) {
            copy_point(state, point, draft);
        } else {
            offer_origin(state->plan, point, draft);
        }
    }
    return true;
}
