#include "view/camera.h"

#define PAN_PER_DISTANCE 0.83F // 2 tan(22.5 degrees), so that the target keeps pace with the pointer
#define ORBIT_RATE 0.008F      // radians per panel unit: a drag of 800 is about a full turn
#define MIN_PITCH (-0.2F)      // just under the horizon
#define MAX_PITCH 1.5F         // short of straight down, where yaw has no meaning
#define ZOOM_STEP 0.88F        // of the distance, per notch of the wheel
#define DEPTH_RANGE 40         // the clip planes are this factor from the target, to spare the depth buffer

void camera_steer(camera *orbit, const input *user, float left) {
    if (user->press_x >= left && user->panning) {
        float metres =
            PAN_PER_DISTANCE * orbit->distance * user->scale / (float)user->height; // per panel unit
        vec3 right = {cosf(orbit->yaw), 0, -sinf(orbit->yaw)};
        orbit->target = add_scaled(orbit->target, right, -user->dx * metres);
        orbit->target.y += user->dy * metres;
    } else if (user->press_x >= left) {
        orbit->yaw -= ORBIT_RATE * user->dx;
        orbit->pitch = clamp(orbit->pitch + ORBIT_RATE * user->dy, MIN_PITCH, MAX_PITCH);
    }
    float zoom = (user->x >= left ? user->wheel : 0) + (float)((user->key == '=') - (user->key == '-'));
    orbit->distance = clamp(orbit->distance * powf(ZOOM_STEP, zoom), 1e-3F, 1e5F);
}

void camera_views(const camera *orbit, float aspect, muster_view views[VIEW_COUNT]) {
    vec3 back = {sinf(orbit->yaw) * cosf(orbit->pitch), sinf(orbit->pitch),
                 cosf(orbit->yaw) * cosf(orbit->pitch)};
    muster_view *eye = &views[CAMERA_VIEW];
    muster_view_init(eye, sizeof *eye);
    muster_view_look_at(eye, add_scaled(orbit->target, back, orbit->distance), orbit->target);
    eye->aspect = aspect;
    eye->lod_bias = orbit->lod_bias;
    eye->near_distance = orbit->distance / DEPTH_RANGE;
    eye->far_distance = DEPTH_RANGE * (orbit->distance + orbit->shadow_distance);
    if (orbit->half_height > 0) {
        eye->vertical_fov = 0;
        eye->half_height = orbit->half_height;
    }

    const vec3 to_sun = {-0.45F, 0.7F, 0.55F};
    muster_view *sun = &views[SHADOW_VIEW];
    muster_view_init(sun, sizeof *sun);
    muster_view_look_at(sun, add_scaled(orbit->target, to_sun, 2 * orbit->shadow_distance), orbit->target);
    sun->vertical_fov = 0;
    sun->half_height = orbit->shadow_distance;
    sun->aspect = 1;
    sun->near_distance = 0;
    sun->far_distance = 4 * orbit->shadow_distance;
    sun->chooses_lod = false;
    sun->shadow_resolution = orbit->shadow_resolution;
}

view_axes view_get_axes(const muster_view *view) {
    muster_quat q = view->rotation;
    return (view_axes){
        {1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z), 2 * (q.x * q.z - q.w * q.y)},
        {2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.w * q.x)},
        {2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x), 1 - 2 * (q.x * q.x + q.y * q.y)},
    };
}

// A row that gives `scale` times a point's offset from the view along an axis, plus `shift`.
static void set_row(float row[4], const muster_view *view, vec3 axis, float scale, float shift) {
    row[0] = axis.x * scale;
    row[1] = axis.y * scale;
    row[2] = axis.z * scale;
    row[3] = shift - dot(axis, view->position) * scale;
}

mat4 view_projection(const muster_view *view) {
    view_axes axes = view_get_axes(view);
    bool perspective = view->vertical_fov > 0;
    float zoom = 1 / (perspective ? tanf(view->vertical_fov / 2) : view->half_height);
    float depth = view->far_distance - view->near_distance;
    float sum = view->far_distance + view->near_distance;
    mat4 result;
    set_row(result.m[0], view, axes.right, zoom / view->aspect, 0);
    set_row(result.m[1], view, axes.up, zoom, 0);
    if (perspective) {
        set_row(result.m[2], view, axes.back, -sum / depth,
                -2 * view->far_distance * view->near_distance / depth);
        set_row(result.m[3], view, axes.back, -1, 0);
    } else {
        set_row(result.m[2], view, axes.back, -2 / depth, -sum / depth);
        set_row(result.m[3], view, axes.back, 0, 1);
    }
    return result;
}
