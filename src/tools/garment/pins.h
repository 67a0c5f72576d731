// What is known of a garment's vertices before they are bound. A pinned one has its skin weights given, and
// not solved for: it keeps its own, or is part of a rigid piece.
#ifndef MU_TOOLS_GARMENT_PINS_H
#define MU_TOOLS_GARMENT_PINS_H

#include "tools/garment/body.h"

#define MU_PIN_SLOTS 8

// A pin's piece. Rigid pieces are numbered on from the first.
enum {
    MU_NOT_PINNED,
    MU_OWN_WEIGHTS,
    MU_FIRST_RIGID_PIECE
};

typedef struct mu_pin {
    uint32_t piece;
    uint16_t nodes[MU_PIN_SLOTS]; // the fitted garment's, in the form of a primitive's joints
    float weights[MU_PIN_SLOTS];
    mu_vec3 to_skin; // zero, or after a refit the way to its own skin, since another limb may now be nearer
} mu_pin;

typedef struct mu_pins {
    mu_pin *vertices; // per vertex of a level; NULL if nothing is known
    // Per node of the fitted garment, and then per training pose: what takes the rest pose there.
    const mu_matrix *motions;
} mu_pins;

static inline mu_matrix mu_pin_motion(const mu_pins *pins, const mu_pin *pin, uint32_t pose) {
    mu_matrix sum = {0};
    for (int slot = 0; slot < MU_PIN_SLOTS; slot++) {
        mu_matrix_accumulate(&sum, &pins->motions[(size_t)pin->nodes[slot] * MU_GARMENT_POSES + pose],
                             pin->weights[slot]);
    }
    return sum;
}

// Gives each vertex of a coarser level the pin of the finer one's nearest vertex.
bool mu_pins_carry(muster_job *job, mu_arena *arena, const mu_pins *pins, const mu_posed_mesh *finer,
                   const mu_posed_mesh *coarser, mu_pins *carried);

#endif
