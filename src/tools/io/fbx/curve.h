// One animated number of an FBX take.
#ifndef MU_TOOLS_IO_FBX_CURVE_H
#define MU_TOOLS_IO_FBX_CURVE_H

#include "tools/io/fbx/document.h"

// The flags of a key describe the span that starts at it.
enum {
    MU_FBX_KEY_CONSTANT = 0x2,
    MU_FBX_KEY_LINEAR = 0x4,
    MU_FBX_KEY_CUBIC = 0x8,
    MU_FBX_KEY_HOLDS_NEXT = 0x100, // with CONSTANT
    MU_FBX_KEY_TCB = 0x200,
    MU_FBX_KEY_USER_SLOPES = 0x400,
    MU_FBX_KEY_FLAT_IF_EQUAL = 0x1000,
    MU_FBX_KEY_TIME_INDEPENDENT = 0x2000,
    MU_FBX_KEY_NO_OVERSHOOT = 0x4000,
    MU_FBX_KEY_WEIGHTED_OUT = 0x1000000,
    MU_FBX_KEY_WEIGHTED_NEXT_IN = 0x2000000
};

// Channels have no jumps, so a jump becomes a ramp of this many seconds, in both directions.
#define MU_FBX_JUMP_SECONDS 0.001

typedef struct mu_fbx_key {
    double time;
    double value;
    float slopes[2];  // in and out, a second
    float weights[2]; // the length of each handle, as a fraction of its span
    uint32_t flags;
} mu_fbx_key;

typedef struct mu_fbx_curve {
    mu_fbx_key *keys;
    size_t key_count;
    char beyond[2]; // before and after the keys: 'R' repeats, 'A' adds up, 'M' mirrors, 'K' keeps the slope
    double repeats[2];
} mu_fbx_curve;

bool mu_fbx_curve_read(mu_fbx_document *document, mu_arena *arena, const mu_fbx_record *record,
                       double ticks_per_second, mu_fbx_curve *curve);

// Whether it goes on in cycles after its last key, or else before its first.
static inline bool mu_fbx_curve_repeats(const mu_fbx_curve *curve, bool after) {
    char beyond = curve->beyond[after];
    return beyond == 'R' || beyond == 'A' || beyond == 'M';
}

// The curve has at least one key.
double mu_fbx_curve_sample(const mu_fbx_curve *curve, double time);

#endif
