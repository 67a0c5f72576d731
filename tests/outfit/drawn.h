// A character's triangles in a frame, worked out by the formula of frame.h, whatever batches they come in.
#ifndef TEST_OUTFIT_DRAWN_H
#define TEST_OUTFIT_DRAWN_H

#include "muster/muster.h"
#include "support/testing.h"

typedef struct test_corner {
    mu_vec3 position, normal;
    float uv[2];
    float colour[4];
    float tint[4];    // with its strength last
    float dyes[4][5]; // each with its brightness last
} test_corner;

typedef struct test_triangle {
    test_corner corners[3];
    const muster_material *material;
    const muster_texture *dye_mask;
} test_triangle;

typedef MU_LIST(test_triangle) test_drawing;

// Of view 0, without items.
test_drawing test_draw(mu_arena *arena, const muster_frame *frame, muster_character character);

// How many triangles of either have no partner in the other. It sorts both.
size_t test_count_unmatched(mu_arena *arena, test_drawing first, test_drawing second);

#endif
