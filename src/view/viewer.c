#include "view/viewer.h"

#include "view/sampled_frame.h"

#include <ctype.h>
#include <string.h>

muster_kind viewer_prepare(viewer *app, const muster_asset *asset, const muster_animation_lod *lod) {
    muster_error error;
    muster_kind kind = muster_prepare(app->world, asset, lod, &error);
    if (kind.generation == 0) {
        give_up("%s", error.message);
    }
    return kind;
}

muster_animation_lod viewer_animation_bands(vec3 point) {
    static const float distances[] = {8, 16, 30};
    static const uint32_t intervals[] = {1, 2, 4, 8};
    muster_animation_lod bands;
    muster_animation_lod_init(&bands, sizeof bands);
    bands.band_count = COUNT(intervals);
    memcpy(bands.distances, distances, sizeof distances);
    memcpy(bands.intervals, intervals, sizeof intervals);
    bands.hysteresis = 0.5F;
    bands.point = point;
    return bands;
}

uint32_t viewer_find_clip(const muster_asset *asset, const char *word, uint32_t otherwise) {
    uint32_t found = otherwise;
    size_t shortest = SIZE_MAX;
    const muster_clip *clip;
    for (uint32_t i = 0; (clip = muster_asset_clip(asset, i)); i++) {
        char name[128] = {0};
        for (size_t at = 0; clip->name[at] && at + 1 < sizeof name; at++) {
            name[at] = (char)tolower((unsigned char)clip->name[at]);
        }
        if (strstr(name, word) && strlen(name) < shortest) {
            shortest = strlen(name);
            found = i;
        }
    }
    return found;
}

void viewer_fade_to(viewer *app, muster_character character, uint32_t clip) {
    muster_play_options play;
    muster_play_options_init(&play, sizeof play);
    play.fade = 0.25F;
    muster_play(app->world, character, clip, &play);
}

void viewer_idle(viewer *app, muster_character character, const muster_asset *asset) {
    muster_play(app->world, character, viewer_find_clip(asset, "idle", 0), NULL);
}

void viewer_check(const viewer *app, bool done) {
    if (!done) {
        give_up("%s", muster_world_error(app->world)->message);
    }
}

// A character stands on the origin's level, if it is near that. A prop may hang from it or float above.
static float ground_under(const muster_asset *asset) {
    const muster_asset_info *info = muster_asset_get_info(asset);
    float lowest = sampled_frame_lowest_point(asset);
    return info->joint_count > 0 && fabsf(lowest) < 0.2F * info->reference_size ? 0 : lowest;
}

static void look_at(viewer *app, const muster_asset *asset, float scale) {
    const muster_asset_info *info = muster_asset_get_info(asset);
    float size = scale * info->reference_size;
    app->orbit = (camera){.target = add_scaled((vec3){0}, info->reference_point, scale),
                          .distance = FRAMING_DISTANCE * size,
                          .yaw = 0.35F,
                          .pitch = 0.14F,
                          .lod_bias = 1,
                          .shadow_distance = FRAMING_SHADOW_DISTANCE * size};
    app->render.unit = size;
    app->render.ground_height = scale * ground_under(asset);
}

void viewer_look_at(viewer *app, const muster_asset *asset) {
    look_at(app, asset, 1);
}

vec3 viewer_look_at_scaled(viewer *app, const muster_asset *asset) {
    const float guard_size = 1.8F;
    float scale = app->file ? guard_size / muster_asset_get_info(asset)->reference_size : 1;
    look_at(app, asset, scale);
    return (vec3){scale, scale, scale};
}

void viewer_set_views(viewer *app) {
    app->render.focus = app->orbit.target;
    camera_views(&app->orbit, (float)app->area.width / (float)app->area.height, app->views);
    viewer_check(app, muster_set_views(app->world, app->views, VIEW_COUNT));
}

void viewer_present(viewer *app, const muster_frame *frame) {
    app->frame = frame;
    renderer_receive(app->gpu, app->world, frame);
}

void viewer_update(viewer *app) {
    viewer_set_views(app);
    viewer_check(app, muster_update(app->world, app->seconds));
    viewer_present(app, muster_get_frame(app->world));
}

float viewer_update_milliseconds(const viewer *app) {
    muster_timings spent;
    muster_get_timings(app->world, &spent, sizeof spent);
    return 1000 * (spent.visibility + spent.layout + spent.posing + spent.garments);
}

void viewer_label(viewer *app, vec3 point, const char *text) {
    mat4 projection = view_projection(&app->views[CAMERA_VIEW]);
    float clip[4];
    for (int i = 0; i < 4; i++) {
        const float *row = projection.m[i];
        clip[i] = dot((vec3){row[0], row[1], row[2]}, point) + row[3];
    }
    if (clip[3] > 0) {
        float x = (float)app->area.x + (float)app->area.width * (1 + clip[0] / clip[3]) / 2;
        float y = (float)app->area.height * (1 - clip[1] / clip[3]) / 2;
        panel_tag(app->ui, x / app->scale, y / app->scale, text);
    }
}

void viewer_distance_buttons(viewer *app, const float distances[4]) {
    for (int i = 0; i < 4; i++) {
        char label[32];
        snprintf(label, sizeof label, "%g m", distances[i]);
        if (i % 2 == 0) {
            panel_row(app->ui, 2);
        }
        if (panel_option(app->ui, label, (char)('1' + i), app->orbit.distance == distances[i])) {
            app->orbit.distance = distances[i];
        }
    }
}

void viewer_show_level(viewer *app, const char *label, int32_t level) {
    if (level == MUSTER_HIDDEN) {
        panel_value(app->ui, label, "hidden");
    } else {
        panel_value(app->ui, label, "LOD%d", level);
    }
}

void viewer_show_cost(viewer *app) {
    render_cost cost = renderer_cost(app->frame, CAMERA_VIEW);
    panel_count(app->ui, "Triangles", cost.triangles);
    panel_count(app->ui, "Draw calls", cost.draw_calls);
}
