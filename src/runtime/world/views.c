#include "base/sized.h"
#include "runtime/world/world.h"

#define MAX_HYSTERESIS 0.5F
#define SCREEN_PIXELS 1080.0F // what `muster lod` takes a screen's height to be

static const muster_view default_view = {
    .rotation = {0, 0, 0, 1},
    .vertical_fov = MU_PI / 4,
    .half_height = 1,
    .aspect = 16.0F / 9,
    .far_distance = INFINITY,
    .lod_bias = 1,
    .culls = true,
    .chooses_lod = true,
};

void muster_view_init(muster_view *view, size_t size) {
    mu_sized_write(view, size, &default_view, sizeof default_view);
}

void muster_view_look_at(muster_view *view, muster_vec3 position, muster_vec3 target) {
    mu_vec3 back = mu_sub(position, target);
    float pitch = atan2f(-back.y, hypotf(back.x, back.z));
    view->position = position;
    view->rotation = mu_quat_multiply(mu_quat_from_axis_angle(mu_v3(0, 1, 0), atan2f(back.x, back.z)),
                                      mu_quat_from_axis_angle(mu_v3(1, 0, 0), pitch));
}

static bool is_positive(float value) {
    return value > 0 && isfinite(value);
}

// What is wrong with the view, or NULL.
static const char *find_view_error(const muster_view *view) {
    if (!isfinite(mu_length(view->position)) || !is_positive(mu_quat_dot(view->rotation, view->rotation))) {
        return "a finite position and a rotation that is not zero";
    }
    if (!(view->vertical_fov >= 0 && view->vertical_fov < MU_PI)) {
        return "a field of view in radians, below pi";
    }
    if (!is_positive(view->aspect) || !is_positive(view->lod_bias) ||
        (view->vertical_fov == 0 && !is_positive(view->half_height))) {
        return "an aspect, a LOD bias and an orthographic half height above zero";
    }
    return view->near_distance < view->far_distance ? NULL : "a near distance below its far distance";
}

static mu_frustum frustum_of(const muster_view *view) {
    mu_quat rotation = mu_quat_normalize(view->rotation);
    mu_frustum frustum = {
        .position = view->position,
        .right = mu_quat_rotate(rotation, mu_v3(1, 0, 0)),
        .up = mu_quat_rotate(rotation, mu_v3(0, 1, 0)),
        .forward = mu_quat_rotate(rotation, mu_v3(0, 0, -1)),
        .near_distance = view->near_distance,
        .far_distance = view->far_distance,
        .orthographic = view->vertical_fov == 0,
        .culls = view->culls,
        .chooses_lod = view->chooses_lod && view->shadow_resolution == 0,
        .is_shadow = view->shadow_resolution > 0,
    };
    float half_height = frustum.orthographic ? view->half_height : tanf(view->vertical_fov / 2);
    frustum.height_factor = view->lod_bias / (2 * half_height);
    frustum.height_factor *= frustum.is_shadow ? (float)view->shadow_resolution / SCREEN_PIXELS : 1;
    for (int side = 0; side < 2; side++) {
        float half_extent = side == 0 ? half_height * view->aspect : half_height;
        float angle = frustum.orthographic ? 0 : atanf(half_extent);
        frustum.side_cosines[side] = cosf(angle);
        frustum.side_sines[side] = sinf(angle);
        frustum.side_offsets[side] = frustum.orthographic ? half_extent : 0;
    }
    return frustum;
}

bool muster_set_views(muster_world *world, const muster_view *views, uint32_t count) {
    if (count > MUSTER_MAX_VIEWS || (count > 0 && (!views || views->size == 0))) {
        return MU_REFUSE(world, "give at most %d views, each set up by muster_view_init()", MUSTER_MAX_VIEWS);
    }
    mu_frustum frustums[MUSTER_MAX_VIEWS];
    uint32_t shadow_views = 0;
    for (uint32_t i = 0; i < count; i++) {
        muster_view view = default_view;
        memcpy(&view, (const char *)views + (size_t)i * views->size, MU_MIN(views->size, sizeof view));
        const char *needed = find_view_error(&view);
        if (needed) {
            return MU_REFUSE(world, "view %u needs %s", i, needed);
        }
        frustums[i] = frustum_of(&view);
        shadow_views |= (uint32_t)frustums[i].is_shadow << i;
    }
    memcpy(world->views.frustums, frustums, count * sizeof *frustums);
    world->views.count = count;
    world->views.shadow_views = shadow_views;
    return true;
}

bool muster_set_level_hysteresis(muster_world *world, float fraction) {
    if (!(fraction >= 0 && fraction <= MAX_HYSTERESIS)) {
        return MU_REFUSE(world, "level hysteresis must be from 0 to 0.5");
    }
    world->views.level_hysteresis = fraction;
    return true;
}

void muster_enable_animation_lod(muster_world *world, bool enabled) {
    world->views.ignores_animation_lod = !enabled;
}
