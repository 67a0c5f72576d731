// Giving back the skin for some way inside each collar and cuff, where it can be seen once tucked in.
#include "tools/outfit/marking.h"

// In body sizes.
#define MARGIN 0.04F
#define CLOTH_REACH 0.04F
#define TUCKABLE 0.006F // less than a tuck's depth, which leaves some for motion

typedef struct margin_search {
    const mu_dummy *dummy;
    const uint8_t *fates;
    bool *restorable; // a triangle
    bool *near_bulge; // a point
    float *margins;   // a point: how much further the margin reaches
} margin_search;

static uint32_t point_at(const mu_dummy *dummy, uint32_t corner) {
    return dummy->points[dummy->surface.indices[corner]];
}

// Whether it stands too far outside the cloth to be tucked in.
static bool bulges(const mu_dummy *dummy, const mu_shell *cloth, uint32_t triangle) {
    const uint32_t *corners = mu_dummy_corners(dummy, triangle);
    mu_vec3 outward = mu_normalize(mu_corners_normal(corners, dummy->rest));
    mu_vec3 samples[] = {mu_corners_centre(corners, dummy->rest), dummy->rest[corners[0]],
                         dummy->rest[corners[1]], dummy->rest[corners[2]]};
    for (size_t i = 0; i < MU_COUNT(samples) && mu_dot(outward, outward) > 0; i++) {
        float depth =
            mu_shell_cast(cloth, samples[i], mu_scale(outward, -1), CLOTH_REACH * dummy->size, outward);
        if (!isinf(depth) && depth > TUCKABLE * dummy->size) {
            return true;
        }
    }
    return false;
}

// The neighbours of a bulge stay removed too, or the cap on their rim would come through the cloth.
static void flag_restorable(const margin_search *search, const mu_shell *cloth, const mu_covered *covered) {
    const mu_dummy *dummy = search->dummy;
    for (uint32_t triangle = 0; triangle < dummy->surface.triangle_count; triangle++) {
        search->restorable[triangle] =
            search->fates[triangle] != MU_KEPT && mu_dummy_part(dummy, triangle) == MU_BODY;
        if (search->restorable[triangle] && bulges(dummy, cloth, triangle)) {
            for (uint32_t i = 0; i < 3; i++) {
                search->near_bulge[point_at(dummy, 3 * triangle + i)] = true;
            }
        }
    }
    for (uint32_t corner = 0; corner < 3 * dummy->surface.triangle_count; corner++) {
        search->restorable[corner / 3] &= !search->near_bulge[point_at(dummy, corner)];
    }
    for (size_t i = 0; i < covered->under.count; i++) {
        search->restorable[covered->under.items[i]] = false;
    }
}

static void restore(const margin_search *search, uint8_t *fates) {
    const mu_dummy *dummy = search->dummy;
    uint32_t corner_count = 3 * dummy->surface.triangle_count;
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (fates[corner / 3] == MU_KEPT) {
            search->margins[point_at(dummy, corner)] = MARGIN * dummy->size;
        }
    }
    mu_dummy_spread(dummy, search->restorable, 1, search->margins);
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (search->restorable[corner / 3] && search->margins[point_at(dummy, corner)] > 0) {
            fates[corner / 3] = MU_KEPT;
        }
    }
}

bool mu_restore_margin(muster_job *job, const mu_dummy *dummy, uint32_t part, const mu_covered *covered,
                       uint8_t *fates) {
    mu_arena scratch = mu_job_arena(job);
    margin_search search = {.dummy = dummy, .fates = fates};
    search.restorable = MU_NEW(&scratch, bool, dummy->surface.triangle_count);
    search.near_bulge = MU_NEW(&scratch, bool, dummy->surface.vertex_count);
    search.margins = MU_NEW(&scratch, float, dummy->surface.vertex_count);
    mu_shell cloth;
    bool done = mu_shell_init(job, &scratch, dummy, part, false, &cloth);
    if (done) {
        flag_restorable(&search, &cloth, covered);
        restore(&search, fates);
    }
    mu_arena_clear(&scratch);
    return done;
}
