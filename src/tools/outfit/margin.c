// Giving back what lies for some way inside each collar and cuff, where it can be seen once tucked in.
#include "tools/outfit/marking.h"

// In body sizes.
#define MARGIN 0.04F            // about as far as one can see into a cuff
#define TUCKABLE_SKIN 0.006F    // less than a tuck's depth, which leaves some for motion
#define TUCKABLE_GARMENT 0.012F // the same, for cloth, which can sink further

// Clears `removed` within the margin of any triangle where it is clear, through those that are `restorable`.
static void restore(mu_arena *scratch, const mu_posed_part *lower, const bool *restorable, uint8_t *removed) {
    float *margins = MU_NEW(scratch, float, lower->vertex_count); // how much further the margin reaches
    uint32_t corner_count = margins ? 3 * lower->triangle_count : 0;
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (!removed[corner / 3]) {
            margins[lower->welded_indices[corner]] = MARGIN * lower->level->body_size;
        }
    }
    if (margins) {
        mu_posed_part_spread(lower, restorable, 1, margins);
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if ((!restorable || restorable[corner / 3]) && margins[lower->welded_indices[corner]] > 0) {
            removed[corner / 3] = 0;
        }
    }
}

// Whether it stands too far outside the cloth to be tucked in.
static bool bulges(const mu_posed_part *upper, const mu_posed_part *lower, uint32_t triangle) {
    const uint32_t *corners = mu_posed_part_corners(lower, triangle);
    float size = lower->level->body_size;
    float tuckable = (lower->index == MU_BODY ? TUCKABLE_SKIN : TUCKABLE_GARMENT) * size;
    mu_vec3 outward = mu_normalize(mu_posed_part_normal(lower, triangle));
    mu_vec3 samples[] = {mu_posed_part_centre(lower, triangle), lower->rest[corners[0]],
                         lower->rest[corners[1]], lower->rest[corners[2]]};
    for (size_t i = 0; i < MU_COUNT(samples) && mu_dot(outward, outward) > 0; i++) {
        float depth = mu_occluder_cast(&upper->surface, samples[i], mu_scale(outward, -1),
                                       MU_CLOTH_REACH * size, outward);
        if (!isinf(depth) && depth > tuckable) {
            return true;
        }
    }
    return false;
}

bool mu_restore_margin(muster_job *job, const mu_posed_part *upper, const mu_posed_part *lower,
                       const uint8_t *cover, uint8_t *states) {
    mu_arena scratch = mu_job_arena(job);
    bool *restorable = MU_NEW(&scratch, bool, lower->triangle_count);
    bool *near_bulge = MU_NEW(&scratch, bool, lower->vertex_count);
    uint32_t count = scratch.failed ? 0 : lower->triangle_count;
    for (uint32_t triangle = 0; triangle < count; triangle++) {
        bool removed = states[triangle] != MU_TRIANGLE_KEPT;
        restorable[triangle] = removed && !(cover && cover[triangle] == MU_COVER_UNDER);
        bool is_bulge = removed && bulges(upper, lower, triangle);
        for (uint32_t i = 0; is_bulge && i < 3; i++) {
            near_bulge[lower->welded_indices[3 * triangle + i]] = true;
        }
    }
    // The neighbours of a bulge stay removed too, or the cap on their rim would come through the cloth.
    for (uint32_t corner = 0; corner < 3 * count; corner++) {
        restorable[corner / 3] &= !near_bulge[lower->welded_indices[corner]];
    }
    if (count > 0) {
        restore(&scratch, lower, restorable, states);
    }
    bool done = mu_job_check(job, &scratch);
    mu_arena_clear(&scratch);
    return done;
}

uint32_t *mu_find_skin_beneath(mu_arena *arena, const mu_posed_part *garment) {
    uint32_t *beneath = MU_NEW(arena, uint32_t, garment->vertex_count);
    for (uint32_t vertex = 0; beneath && vertex < garment->vertex_count; vertex++) {
        mu_bvh_query query = {garment->rest[vertex], MU_NO_TRIANGLE,
                              .reach = MU_CLOTH_REACH * garment->level->body_size};
        beneath[vertex] = mu_bvh_search(&mu_posed_part_body(garment)->surface.bvh, &query).at.triangle;
    }
    return beneath;
}

bool mu_cover_like_skin(muster_job *job, const mu_posed_part *garment, const uint32_t *skin_beneath,
                        const uint8_t *skin_cover, uint8_t *cover) {
    for (uint32_t triangle = 0; triangle < garment->triangle_count; triangle++) {
        bool covered = skin_cover != NULL;
        for (int i = 0; covered && i < 3; i++) {
            uint32_t skin = skin_beneath[mu_posed_part_corners(garment, triangle)[i]];
            covered = skin != MU_NO_TRIANGLE && skin_cover[skin] != MU_COVER_NONE;
        }
        cover[triangle] = covered ? MU_COVER_UNDER : MU_COVER_NONE;
    }
    mu_arena scratch = mu_job_arena(job);
    restore(&scratch, garment, NULL, cover);
    bool done = mu_job_check(job, &scratch);
    mu_arena_clear(&scratch);
    return done;
}
