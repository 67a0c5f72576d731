// What the file viewer and the demos work with. Each is a scene: a state, a start and a step.
#ifndef VIEW_VIEWER_H
#define VIEW_VIEWER_H

#include "view/asset_builder.h"
#include "view/render/renderer.h"
#include "view/ui/panel.h"

#include <muster/muster.h>

// In the character's own size: the camera's distance at which it fills the picture with a margin, and
// enough of the ground for its whole shadow.
#define FRAMING_DISTANCE 1.7F
#define FRAMING_SHADOW_DISTANCE 1.8F

typedef struct viewer {
    const char *file; // the user's own character, or NULL
    const asset_sources *sources;
    asset_builder *builder;
    muster_world *world;
    panel *ui;
    renderer *gpu;
    camera orbit;
    render_options render;
    float seconds;      // since the last step
    bool deterministic; // for a screenshot: wait for background work

    viewport area;
    float scale; // pixels per panel unit
    muster_view views[VIEW_COUNT];
    const muster_frame *frame; // the one to draw
} viewer;

typedef struct scene {
    const char *name;
    const char *title;
    const char *about;
    size_t state_size; // it starts as zeros
    void (*start)(viewer *app, void *state);
    void (*step)(viewer *app, void *state);
    void (*stop)(void *state); // may be NULL
} scene;

extern const scene file_scene, equipment_demo, lod_demo, crowd_demo, outfit_demo, wrap_demo, player_demo;

// muster_prepare(), or give_up(). `lod` may be NULL.
muster_kind viewer_prepare(viewer *app, const muster_asset *asset, const muster_animation_lod *lod);

// Every frame within 8 m of a point of the character, every second to 16 m, every fourth to 30 m, and
// then every eighth.
muster_animation_lod viewer_animation_bands(vec3 point);

// The clip with the shortest name that holds a lower-case word, or else `otherwise`.
uint32_t viewer_find_clip(const muster_asset *asset, const char *word, uint32_t otherwise);

void viewer_fade_to(viewer *app, muster_character character, uint32_t clip);

// For a character with no controller, whose first clip may be anything.
void viewer_idle(viewer *app, muster_character character, const muster_asset *asset);

// Fails with the world's error unless `done`.
void viewer_check(const viewer *app, bool done);

// Points the camera at a character that stands at the origin, and scales the ground to it.
void viewer_look_at(viewer *app, const muster_asset *asset);

// The same for a demo with fixed distances, which shows a user's character at the guard's size. Returns
// the scale to spawn it with.
vec3 viewer_look_at_scaled(viewer *app, const muster_asset *asset);

// Gives the camera's views to the world.
void viewer_set_views(viewer *app);

// Makes a frame the one to draw.
void viewer_present(viewer *app, const muster_frame *frame);

// The usual step: set the views, muster_update(), and present.
void viewer_update(viewer *app);

// Of the world's latest frame.
float viewer_update_milliseconds(const viewer *app);

// A caption at a point of the scene.
void viewer_label(viewer *app, vec3 point, const char *text);

// Panel rows: a button for each of four distances, on keys 1 to 4; a level, or "hidden"; and the
// frame's triangles and draw calls.
void viewer_distance_buttons(viewer *app, const float distances[4]);
void viewer_show_level(viewer *app, const char *label, int32_t level);
void viewer_show_cost(viewer *app);

#endif
