// What the file viewer and the demos work with. Each is a scene: a state, a start and a step.
#ifndef VIEW_STAGE_H
#define VIEW_STAGE_H

#include "view/asset_builder.h"
#include "view/render/renderer.h"
#include "view/ui/panel.h"

#include <muster/muster.h>

typedef struct stage {
    const char *file; // the user's own character, or NULL
    const asset_sources *sources;
    asset_builder *builder;
    muster_world *world;
    panel *ui;
    renderer *gpu;
    camera orbit;
    render_options look;
    float seconds;   // since the last step
    bool repeatable; // for a screenshot: wait for background work

    viewport area;
    float scale; // pixels to a panel unit
    muster_view views[VIEW_COUNT];
    const muster_frame *frame; // the one to draw
} stage;

typedef struct scene {
    const char *name;
    const char *title;
    const char *about;
    size_t state_size; // it starts as zeros
    void (*start)(stage *set, void *state);
    void (*step)(stage *set, void *state);
    void (*stop)(void *state); // may be NULL
} scene;

extern const scene file_scene, equipment_demo, lod_demo, crowd_demo, outfit_demo, wrap_demo;

// muster_prepare(), or give_up(). `lod` may be NULL.
muster_kind stage_prepare(stage *set, const muster_asset *asset, const muster_animation_lod *lod);

// Every frame within 8 m of a point of the character, every second to 16 m, every fourth to 30 m, and
// then every eighth.
muster_animation_lod stage_animation_bands(vec3 point);

// The clip with the shortest name that holds a lower-case word, or else `otherwise`.
uint32_t stage_find_clip(const muster_asset *asset, const char *word, uint32_t otherwise);

void stage_fade_to(stage *set, muster_character character, uint32_t clip);

// For a character with no controller, whose first clip may be anything.
void stage_idle(stage *set, muster_character character, const muster_asset *asset);

// Fails with the world's error unless `done`.
void stage_check(const stage *set, bool done);

// Points the camera at a character that stands at the origin, and scales the ground to it.
void stage_look_at(stage *set, const muster_asset *asset);

// The same for a demo with fixed distances, which shows a user's character at the guard's size. Returns
// the scale to spawn it with.
vec3 stage_look_at_scaled(stage *set, const muster_asset *asset);

// Gives the camera's views to the world.
void stage_set_views(stage *set);

// Makes a frame the one to draw.
void stage_present(stage *set, const muster_frame *frame);

// The usual step: set the views, muster_update(), and present.
void stage_update(stage *set);

// A caption at a point of the scene.
void stage_tag(stage *set, vec3 point, const char *text);

// Panel rows: a button for each of four distances, on keys 1 to 4; a level, or "hidden"; and the
// frame's triangles and draw calls.
void stage_distance_buttons(stage *set, const float distances[4]);
void stage_show_level(stage *set, const char *label, int32_t level);
void stage_show_cost(stage *set);

#endif
