// Draws a muster_frame with OpenGL 3.3: one instanced call per batch, skinned on the GPU.
#ifndef VIEW_RENDERER_H
#define VIEW_RENDERER_H

#include "view/camera.h"

#include <muster/frame.h>

#define SHADOW_SIDE 2048 // texels
#define ALL_VIEWS UINT32_MAX

typedef struct renderer renderer;

typedef struct render_options {
    bool wireframe;
    bool motion_vectors;
    float unit; // the size of a character, which scales the ground and the haze
    float ground_height;
    vec3 focus;          // the haze starts behind it
    float haze_distance; // for a scene that reaches past 110 times `unit`
    // Optional: a colour, as for muster_set_tint(), to show in place of an instance's materials.
    uint32_t (*false_colour)(void *user, const muster_instance *instance);
    void *user;
} render_options;

typedef struct render_cost {
    uint32_t draw_calls;
    uint64_t triangles;
} render_cost;

typedef struct render_work {
    size_t palette_bytes, instance_bytes; // of the latest uploads
    float milliseconds;                   // on the GPU, for the latest frame that it has finished
} render_work;

typedef struct viewport {
    int x, y, width, height;
} viewport;

renderer *renderer_create(void);
void renderer_destroy(renderer *gpu);

// Call it for every frame of one world, drawn or not: a frame lists only the palettes that it changed.
void renderer_receive(renderer *gpu, const muster_world *world, const muster_frame *frame);

// Shows three axes, of some length, in the next picture.
void renderer_mark(renderer *gpu, const muster_matrix *axes, float length);
void renderer_clear_marks(renderer *gpu);

// Draws into the framebuffer that is bound.
void renderer_draw(renderer *gpu, const muster_frame *frame, const muster_view views[VIEW_COUNT],
                   const render_options *options, viewport area);

render_work renderer_work(renderer *gpu);

// Of one view, or of ALL_VIEWS.
render_cost renderer_cost(const muster_frame *frame, uint32_t view);

#endif
