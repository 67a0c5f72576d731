// An orbit camera, and the two views that it gives the world: its own and the sun's.
#ifndef VIEW_CAMERA_H
#define VIEW_CAMERA_H

#include "view/input.h"
#include "view/support.h"

#include <muster/world.h>

enum {
    CAMERA_VIEW,
    SHADOW_VIEW,
    VIEW_COUNT
};

typedef struct camera {
    vec3 target;
    float distance;
    float yaw;         // radians; at zero it faces a character that faces +Z
    float pitch;       // positive looks down
    float half_height; // above zero: orthographic
    float lod_bias;
    float shadow_distance;      // how far around the target the sun casts shadows
    uint32_t shadow_resolution; // as a view's; 0: shadows have the camera's levels
} camera;

typedef struct view_axes {
    vec3 right, up, back;
} view_axes;

// Dragging orbits, the other buttons pan, and the wheel zooms. What starts left of `left` is ignored.
void camera_steer(camera *orbit, const input *user, float left);

void camera_views(const camera *orbit, float aspect, muster_view views[VIEW_COUNT]);

view_axes view_get_axes(const muster_view *view);

// From world space to OpenGL's clip space.
mat4 view_projection(const muster_view *view);

#endif
