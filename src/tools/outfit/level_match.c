// Which triangles of LOD0 a coarser triangle stands for. Each mesh is matched with itself alone, since
// another may pass through it, as a hand does through a pistol's grip.
#include "tools/outfit/marking.h"

#define CORNER_INSET 0.15F // so that a corner's sample does not land on a neighbour

// A triangle that faces the right way is preferred to the closest one, up to this much further off.
#define FACING_DETOUR 3
#define FACING_SLACK 1e-3F // in body sizes

// The triangles of one of a part's meshes.
typedef struct mesh_range {
    const mu_posed_part *part;
    uint32_t first, count;
    mu_occluder occluder;
} mesh_range;

static uint32_t mesh_of(const mu_posed_part *part, uint32_t triangle) {
    return part->level->merged->part_meshes[part->first_triangle + triangle];
}

static uint32_t count_in_mesh(const mu_posed_part *part, uint32_t first) {
    uint32_t end = first;
    while (end < part->triangle_count && mesh_of(part, end) == mesh_of(part, first)) {
        end++;
    }
    return end - first;
}

// All of the part, for a mesh of a body's own levels that LOD0 lacks.
static mesh_range find_fine_range(const mu_posed_part *fine, uint32_t coarse_mesh) {
    uint32_t wanted = fine->level->fitted->part_meshes.items[coarse_mesh].finest;
    for (uint32_t first = 0; first < fine->triangle_count; first += count_in_mesh(fine, first)) {
        if (mesh_of(fine, first) == wanted) {
            return (mesh_range){fine, first, .count = count_in_mesh(fine, first)};
        }
    }
    return (mesh_range){fine, .count = fine->triangle_count};
}

static bool build_bvh(muster_job *job, mu_arena *arena, mesh_range *range) {
    if (range->count == range->part->triangle_count) {
        range->occluder = range->part->surface;
        return true;
    }
    return mu_occluder_init(job, arena, range->part->rest, mu_posed_part_corners(range->part, range->first),
                            range->count, &range->occluder);
}

// The triangle of `to` that is closest to a point, and faces along `normal` if any does.
static uint32_t find_counterpart(const mesh_range *to, mu_vec3 point, mu_vec3 normal) {
    mu_hit any = mu_bvh_closest(&to->occluder.bvh, point, MU_NO_TRIANGLE);
    float reach = FACING_DETOUR * any.distance + FACING_SLACK * to->part->level->body_size;
    mu_hit alike = mu_occluder_faces(&to->occluder, any.at.triangle, normal)
                       ? any
                       : mu_occluder_closest_facing(&to->occluder, point, reach, normal);
    return to->first + (alike.at.triangle == MU_NO_TRIANGLE ? any.at.triangle : alike.at.triangle);
}

static void match_ranges(mu_arena *arena, const mesh_range *fine, const mesh_range *coarse,
                         mu_level_match *match) {
    for (uint32_t triangle = coarse->first; triangle < coarse->first + coarse->count; triangle++) {
        const uint32_t *corners = mu_posed_part_corners(coarse->part, triangle);
        mu_vec3 centre = mu_posed_part_centre(coarse->part, triangle);
        mu_vec3 normal = mu_posed_part_normal(coarse->part, triangle);
        match->centres[triangle] = find_counterpart(fine, centre, normal);
        for (int i = 0; i < 3; i++) {
            mu_vec3 point = mu_lerp(coarse->part->rest[corners[i]], centre, CORNER_INSET);
            mu_triangle_match pair = {triangle, find_counterpart(fine, point, normal)};
            (void)MU_LIST_PUSH(arena, &match->others, pair);
        }
    }
}

// A fine triangle that no sample landed on has a say in the coarse one that is closest to it.
static void match_back(mu_arena *arena, const mesh_range *fine, const mesh_range *coarse,
                       mu_level_match *match) {
    for (uint32_t triangle = fine->first; triangle < fine->first + fine->count; triangle++) {
        mu_triangle_match pair = {find_counterpart(coarse, mu_posed_part_centre(fine->part, triangle),
                                                   mu_posed_part_normal(fine->part, triangle)),
                                  triangle};
        (void)MU_LIST_PUSH(arena, &match->others, pair);
    }
}

bool mu_match_level(muster_job *job, mu_arena *arena, const mu_posed_part *fine, const mu_posed_part *coarse,
                    mu_level_match *match) {
    *match = (mu_level_match){.centres = MU_NEW(arena, uint32_t, coarse->triangle_count)};
    bool done = mu_job_check(job, arena);
    for (uint32_t triangle = 0; done && fine == coarse && triangle < fine->triangle_count; triangle++) {
        match->centres[triangle] = triangle;
    }
    bool has_unknown_mesh = false;
    for (uint32_t first = 0; done && fine != coarse && first < coarse->triangle_count;) {
        mu_arena scratch = mu_job_arena(job);
        mesh_range coarse_mesh = {coarse, first, .count = count_in_mesh(coarse, first)};
        mesh_range fine_mesh = find_fine_range(fine, mesh_of(coarse, first));
        done = build_bvh(job, &scratch, &fine_mesh) && build_bvh(job, &scratch, &coarse_mesh);
        if (done) {
            match_ranges(arena, &fine_mesh, &coarse_mesh, match);
        }
        if (done && fine_mesh.count < fine->triangle_count) {
            match_back(arena, &fine_mesh, &coarse_mesh, match);
        } else {
            has_unknown_mesh = true;
        }
        mu_arena_clear(&scratch);
        first += coarse_mesh.count;
    }
    if (done && has_unknown_mesh) {
        match_back(arena, &(mesh_range){fine, 0, fine->triangle_count, fine->surface},
                   &(mesh_range){coarse, 0, coarse->triangle_count, coarse->surface}, match);
    }
    return done && mu_job_check(job, arena);
}
