// What few characters need. It all comes straight from the world's allocator, since workers make and free
// some.
#ifndef MU_RUNTIME_WORLD_EXTRAS_H
#define MU_RUNTIME_WORLD_EXTRAS_H

#include "muster/ik.h"
#include "runtime/pose/inertia.h"

typedef struct mu_joint_overrides {
    uint64_t frame; // that set them
    uint32_t count, capacity;
    // How far they can take the skin beyond the clips' bounds: (span + shift) * growth metres.
    float span, shift, growth;
    mu_joint_override items[];
} mu_joint_overrides;

typedef struct mu_ik_state {
    muster_ik_target *targets; // per chain, after the goals; one with no weight is none
    float span;                // the most that any chain with a target has had
    bool shows;                // some goal has a weight
    mu_ik_goal goals[];        // per chain, as of the latest evaluation
} mu_ik_state;

typedef struct mu_ride {
    mu_matrix offset;   // from the socket
    mu_matrix in_model; // the rider in the carrier's space, as of the pose on show
    uint32_t carrier;
    uint32_t socket;
    uint32_t depth;      // how many carriers are under it
    uint32_t next_rider; // of that carrier, or MUSTER_NONE
} mu_ride;

// Each pointer may be NULL.
typedef struct mu_extras {
    mu_joint_overrides *joint_overrides; // kept for the next frame's while it has none
    mu_ik_state *ik;
    mu_inertia *inertia;
    float *morph_overrides; // one per morph, with NaN where the clips decide
    mu_ride *ride;
    uint32_t first_rider; // or MUSTER_NONE
} mu_extras;

// Zeroed. NULL if memory ran out.
void *mu_extras_allocate(const muster_world *world, size_t size);

// NULL if memory ran out.
mu_extras *mu_extras_create(const muster_world *world);
void mu_extras_destroy(const muster_world *world, mu_extras *extras);

// The character's, made if need be. NULL if memory ran out, with no error set. Workers may call it.
mu_extras *mu_extras_require(const muster_world *world, uint32_t index);

// For a pass over characters that have extras: asks for those of the next few, short of `end`.
void mu_extras_prefetch_ahead(const muster_world *world, uint32_t index, uint32_t end);

// Frees the character's if they hold nothing. Workers may call it.
void mu_extras_trim(const muster_world *world, uint32_t index);

#endif
