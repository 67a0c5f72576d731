// Looking at one look from all round, in motion and at every level, for holes, lost parts and poke-through.
// docs/outfits.md defines each.
#ifndef MU_TOOLS_OUTFIT_LOOK_CHECK_H
#define MU_TOOLS_OUTFIT_LOOK_CHECK_H

#include "tools/measure/picture.h"
#include "tools/outfit/fitted_wardrobe.h"

#define MU_CHECK_VIEWS 4

// What is wrong with a pixel.
typedef enum mu_fault {
    MU_FAULT_NONE,
    MU_FAULT_HOLE,
    MU_FAULT_POKE,
    MU_FAULT_COUNT
} mu_fault;

// A kind of fault, in the pose in which it is worst.
typedef struct mu_fault_share {
    float share;   // of the pixels that the character covers
    uint32_t part; // with most of them: the one that is missing, or that comes through
    uint32_t over; // what that comes through; MUSTER_NONE for a hole
} mu_fault_share;

typedef struct mu_level_check {
    size_t triangle_count;
    mu_fault_share faults[MU_FAULT_COUNT];
    MU_LIST(uint32_t) lost_parts;
    // The picture with most faults, at the size at which the level was checked.
    mu_moment moment;
    mu_camera camera;
    uint8_t *pixel_faults; // a mu_fault per pixel
} mu_level_check;

typedef struct mu_look_check {
    mu_model *dressed; // for the caller to destroy, even after a failure; its arena holds the rest
    mu_level_check levels[MUSTER_MAX_LEVELS];
} mu_look_check;

bool mu_check_look(muster_job *job, const mu_fitted_wardrobe *fitted, const mu_look_value *look,
                   mu_moments moments, mu_look_check *check);

#endif
