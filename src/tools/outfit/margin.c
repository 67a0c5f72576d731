// Giving back the skin for some way inside each collar and cuff, where it can be seen once tucked in.
#include "tools/outfit/marking.h"

// In body sizes.
#define MARGIN 0.04F    // about as far as one can see into a cuff
#define TUCKABLE 0.006F // less than a tuck's depth, which leaves some for motion

typedef struct margin_search {
    const mu_posed_level *posed;
    const uint8_t *states;
    bool *restorable; // per triangle
    bool *near_bulge; // per welded vertex
    float *margins;   // per welded vertex: how much further the margin reaches
} margin_search;

// Whether it stands too far outside the cloth to be tucked in.
static bool bulges(const mu_posed_level *posed, const mu_part_bvh *cloth, uint32_t triangle) {
    const uint32_t *corners = mu_posed_level_corners(posed, triangle);
    mu_vec3 outward = mu_normalize(mu_corners_normal(corners, posed->rest));
    mu_vec3 samples[] = {mu_corners_centre(corners, posed->rest), posed->rest[corners[0]],
                         posed->rest[corners[1]], posed->rest[corners[2]]};
    for (size_t i = 0; i < MU_COUNT(samples) && mu_dot(outward, outward) > 0; i++) {
        float depth = mu_occluder_cast(&cloth->occluder, samples[i], mu_scale(outward, -1),
                                       MU_CLOTH_REACH * posed->body_size, outward);
        if (!isinf(depth) && depth > TUCKABLE * posed->body_size) {
            return true;
        }
    }
    return false;
}

// The neighbours of a bulge stay removed too, or the cap on their rim would come through the cloth.
static void flag_restorable(const margin_search *search, const mu_part_bvh *cloth,
                            const mu_coverage *covered) {
    const mu_posed_level *posed = search->posed;
    for (uint32_t triangle = 0; triangle < posed->mesh.surface.triangle_count; triangle++) {
        search->restorable[triangle] =
            search->states[triangle] != MU_TRIANGLE_KEPT && mu_posed_level_part(posed, triangle) == MU_BODY;
        if (search->restorable[triangle] && bulges(posed, cloth, triangle)) {
            for (uint32_t i = 0; i < 3; i++) {
                search->near_bulge[posed->welded_indices[3 * triangle + i]] = true;
            }
        }
    }
    for (uint32_t corner = 0; corner < 3 * posed->mesh.surface.triangle_count; corner++) {
        search->restorable[corner / 3] &= !search->near_bulge[posed->welded_indices[corner]];
    }
    for (size_t i = 0; i < covered->under.count; i++) {
        search->restorable[covered->under.items[i]] = false;
    }
}

static void restore(const margin_search *search, uint8_t *states) {
    const mu_posed_level *posed = search->posed;
    uint32_t corner_count = 3 * posed->mesh.surface.triangle_count;
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (states[corner / 3] == MU_TRIANGLE_KEPT) {
            search->margins[posed->welded_indices[corner]] = MARGIN * posed->body_size;
        }
    }
    mu_posed_level_spread(posed, search->restorable, 1, search->margins);
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (search->restorable[corner / 3] && search->margins[posed->welded_indices[corner]] > 0) {
            states[corner / 3] = MU_TRIANGLE_KEPT;
        }
    }
}

bool mu_restore_margin(muster_job *job, const mu_posed_level *posed, uint32_t part,
                       const mu_coverage *covered, uint8_t *states) {
    mu_arena scratch = mu_job_arena(job);
    margin_search search = {.posed = posed, .states = states};
    search.restorable = MU_NEW(&scratch, bool, posed->mesh.surface.triangle_count);
    search.near_bulge = MU_NEW(&scratch, bool, posed->mesh.surface.vertex_count);
    search.margins = MU_NEW(&scratch, float, posed->mesh.surface.vertex_count);
    mu_part_bvh cloth;
    bool done = mu_part_bvh_init(job, &scratch, posed, part, false, &cloth);
    if (done) {
        flag_restorable(&search, &cloth, covered);
        restore(&search, states);
    }
    mu_arena_clear(&scratch);
    return done;
}
