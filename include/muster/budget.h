// Keeping a large crowd's frame cheap: shared poses for far characters, and a limit on triangles or time.
// Both are off until they are set, and neither changes what a character does. See docs/crowds.md.
#ifndef MUSTER_BUDGET_H
#define MUSTER_BUDGET_H

#include "muster/world.h"

#ifdef __cplusplus
extern "C" {
#endif

// Lets far characters draw from tables of poses, which move every frame and are uploaded once. A character
// does so while that takes its skin and its items no further off than `max_error`, a fraction of the screen's
// height: 1.0F / 1080 is a pixel. The tables take at most `max_bytes`. Zero for either turns it off.
MUSTER_API bool muster_share_poses(muster_world *world, float max_error, uint64_t max_bytes);

// Coarsens the smallest characters on screen, and at last hides them, to keep each frame to `triangles` over
// all its views, and to `milliseconds` for the update and the drawing together. Zero is no limit.
MUSTER_API bool muster_set_budget(muster_world *world, uint64_t triangles, float milliseconds);

// For a budget in milliseconds: how long a recent frame took to draw, as by a GPU timer. It holds until the
// next call. The world times its own update.
MUSTER_API bool muster_report_draw_time(muster_world *world, float milliseconds);

#ifdef __cplusplus
}
#endif

#endif
