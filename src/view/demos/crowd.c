// A crowd: every guard has an outfit, a clip and a phase of his own, and the draw calls do not grow with it.
#include "view/viewer.h"

#include <stdlib.h>

#define DYE_COUNT 4
#define RANDOM_LOOKS 24 // each is a mesh and a batch at each level
#define PATTERN_COLUMNS 10
#define MAX_GUARDS 1000000
#define BAKED_PIXELS 1080            // the screen that an asset's heights were measured for
#define SHARED_POSE_BYTES (16 << 20) // the guard's three clips take about 2 MB
#define NO_BUDGET 100                // millions of triangles, or milliseconds: the sliders' right ends
#define WALKING_SPEED 0.67F          // body heights per second

typedef enum guard_behaviour {
    WALKER,
    FIGHTER,
    IDLER,
    BEHAVIOUR_COUNT
} guard_behaviour;

// The crowd repeats these columns from left to right. Distances are in body heights.
static const struct {
    guard_behaviour behaviour;
    float x;
    float heading; // in turns
} column_pattern[PATTERN_COLUMNS] = {{WALKER, 0, 0},         {WALKER, 0.65F, 0},      {WALKER, 1.3F, 0},
                                     {FIGHTER, 2.6F, 0.25F}, {FIGHTER, 3.65F, 0.75F}, {IDLER, 4.9F, 0.03F},
                                     {IDLER, 5.55F, 0},      {IDLER, 6.2F, -0.03F},   {FIGHTER, 7.4F, 0.25F},
                                     {FIGHTER, 8.45F, 0.75F}};
#define PATTERN_WIDTH 9.75F
#define ROW_DEPTH 1.1F

// Those past the last distance all share poses, which move every frame whatever the interval.
static const muster_animation_lod bands = {.size = sizeof bands,
                                           .band_count = 4,
                                           .distances = {16, 32, 64},
                                           .intervals = {1, 2, 4, 32},
                                           .hysteresis = 0.5F};

static const uint32_t legend[] = {0xE5484DFF, 0xF5A623FF, 0x46B450FF, 0x3E8EEDFF,
                                  0xA063E0FF, 0x30C5C5FF, 0xE86CB0FF, 0xCCCCCCFF};

typedef enum colouring {
    BY_OUTFIT,
    BY_LEVEL,
    BY_INTERVAL
} colouring;

typedef struct guard {
    muster_character character;
    float x, z;
    float speed; // zero for one who stays put
} guard;

typedef struct demo {
    muster_world *world;
    muster_kind kind;
    const muster_asset *asset;
    bool has_wardrobe, are_guards;
    vec3 scale;
    uint32_t clips[BEHAVIOUR_COUNT];
    guard guards[MAX_GUARDS];
    uint32_t count;
    float wanted;
    float depth; // of the field, which runs from zero along -Z
    colouring colours;
    bool model_lod, animation_lod, shared_poses;
    float million_triangles, milliseconds; // the budget
    float update_milliseconds;
} demo;

// From 0 up to 1, the same for a guard and a stream in every run.
static float random_unit(uint32_t index, uint32_t stream) {
    uint32_t bits = (index * 16 + stream) * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    return (float)((bits ^ bits >> 13) >> 8) / (1 << 24);
}

// Whether it is the sample's, whose guards are dressed by what they do.
static bool has_guards_items(muster_world *world, muster_kind kind) {
    uint32_t effects;
    return muster_get_item_effects(world, kind, "worn", "chest", "cuirass", &effects) &&
           muster_get_item_effects(world, kind, "held", "right", "crossbow", &effects);
}

static void dress_guard(muster_world *world, muster_character character, guard_behaviour behaviour,
                        uint32_t index) {
    static const vec3 dyes[DYE_COUNT] = {
        {0.55F, 0.03F, 0.02F}, {0.05F, 0.25F, 0.06F}, {0.8F, 0.5F, 0.04F}, {0.9F, 0.85F, 0.75F}};
    float rank = random_unit(index, 0);
    bool armoured = rank < 0.35F;
    bool archer = rank > 0.75F && behaviour != FIGHTER;
    muster_place_item(world, character, "worn", "chest", armoured ? "cuirass" : NULL);
    muster_place_item(world, character, "worn", "feet", armoured ? "boots" : NULL);
    muster_place_item(world, character, "worn", "shirt", random_unit(index, 1) < 0.6F ? "shirt" : NULL);
    muster_place_item(world, character, "worn", "head", archer ? "hat" : rank < 0.6F ? "helmet" : NULL);
    muster_place_item(world, character, "held", "right", archer ? "crossbow" : "sword");
    muster_place_item(world, character, "held", "left", archer ? NULL : "shield");
    muster_set_look_colour(world, character, "shirt_colour",
                           dyes[(size_t)(random_unit(index, 2) * DYE_COUNT)]);
}

static void spawn(viewer *app, demo *self, uint32_t index, uint32_t columns) {
    uint32_t column = index % columns;
    uint32_t block = column / PATTERN_COLUMNS;
    uint32_t middle_block = columns / PATTERN_COLUMNS / 2;
    uint32_t row = index / columns;
    uint32_t in_pattern = column % PATTERN_COLUMNS;
    guard_behaviour behaviour = column_pattern[in_pattern].behaviour;
    guard *member = &self->guards[index];
    member->x = app->render.unit * (((float)block - (float)middle_block - 0.3F) * PATTERN_WIDTH +
                                    column_pattern[in_pattern].x + 0.15F * random_unit(index, 3));
    member->z = -app->render.unit * ((float)row * ROW_DEPTH + 0.3F * random_unit(index, 4));
    member->speed = behaviour == WALKER && self->clips[WALKER] != self->clips[IDLER]
                        ? WALKING_SPEED * app->render.unit
                        : 0;
    muster_transform transform =
        standing_at(member->x, member->z, 2 * PI * column_pattern[in_pattern].heading);
    transform.scale = self->scale;
    member->character = muster_spawn(app->world, self->kind, &transform);
    viewer_check(app, member->character.generation != 0);

    muster_play_options play;
    muster_play_options_init(&play, sizeof play);
    play.phase = random_unit(index, 5);
    play.speed = behaviour == WALKER ? 1 : 0.75F + 0.3F * random_unit(index, 6);
    muster_play(app->world, member->character, self->clips[behaviour], &play);
    if (self->are_guards) {
        dress_guard(app->world, member->character, behaviour, index);
    } else if (self->has_wardrobe) {
        uint64_t seed = 1 + (uint64_t)(random_unit(index, 0) * RANDOM_LOOKS);
        viewer_check(app, muster_set_random_look(app->world, member->character, seed));
    }
}

static void spawn_crowd(viewer *app, demo *self) {
    for (uint32_t i = 0; i < self->count; i++) {
        muster_despawn(app->world, self->guards[i].character);
    }
    self->count = (uint32_t)roundf(self->wanted);
    uint32_t columns = PATTERN_COLUMNS * (uint32_t)ceilf(sqrtf((float)self->count) / PATTERN_COLUMNS);
    self->depth = app->render.unit * ROW_DEPTH * ceilf((float)self->count / (float)columns);
    app->render.haze_distance = 1.5F * self->depth;
    for (uint32_t i = 0; i < self->count; i++) {
        spawn(app, self, i, columns);
    }
    viewer_check(app, muster_finish_outfits(app->world));
}

static void start(viewer *app, void *state) {
    demo *self = state;
    self->asset = asset_builder_build(
        app->builder, &(asset_request){.file = app->file, .sample = SAMPLE_WARDROBE, .auto_levels = true});
    self->scale = viewer_look_at_scaled(app, self->asset);
    muster_animation_lod lod = bands;
    lod.point = muster_asset_get_info(self->asset)->reference_point;
    self->world = app->world;
    self->kind = viewer_prepare(app, self->asset, &lod);
    self->has_wardrobe = muster_get_wardrobe(app->world, self->kind) != NULL;
    self->are_guards = has_guards_items(app->world, self->kind);
    muster_set_level_hysteresis(app->world, 0.05F);
    self->clips[IDLER] = viewer_find_clip(self->asset, "idle", 0);
    self->clips[WALKER] = viewer_find_clip(self->asset, "walk", self->clips[IDLER]);
    self->clips[FIGHTER] = viewer_find_clip(self->asset, "attack", self->clips[IDLER]);
    self->model_lod = self->animation_lod = self->shared_poses = true;
    self->million_triangles = self->milliseconds = NO_BUDGET;
    self->wanted = 1000;

    app->orbit.target.z = -3.5F * app->render.unit;
    app->orbit.distance = 7.5F * app->render.unit;
    app->orbit.pitch = 0.27F;
    app->render.user = self;
    spawn_crowd(app, self);
}

// Those who reach the front start again at the back. A teleport leaves no motion vectors.
static void move_walkers(viewer *app, demo *self) {
    for (guard *member = self->guards; member < self->guards + self->count; member++) {
        if (member->speed > 0) {
            member->z += member->speed * app->seconds;
            bool wraps = member->z > 2 * app->render.unit;
            member->z -= wraps ? self->depth : 0;
            muster_transform transform = standing_at(member->x, member->z, 0);
            transform.scale = self->scale;
            (wraps ? muster_teleport : muster_move)(app->world, member->character, &transform);
        }
    }
}

static uint32_t false_colour(void *user, const muster_instance *instance) {
    const demo *self = user;
    muster_character_state now = {0};
    muster_get_state(self->world, instance->character, &now, sizeof now);
    uint32_t band = 0;
    while (band + 1 < bands.band_count && bands.intervals[band] < now.interval) {
        band++;
    }
    uint32_t rgba = legend[self->colours == BY_LEVEL ? now.level : band];
    return rgba >> 24 | (rgba >> 8 & 0xFF00) | (rgba << 8 & 0xFF0000) | 0xFF000000;
}

static void control_budget(viewer *app, demo *self) {
    panel_heading(app->ui, "Budget (100: none)");
    panel_slider(app->ui, "Million triangles", "[]", (slider_range){0.1F, NO_BUDGET, true, "%.1f"},
                 &self->million_triangles);
    panel_slider(app->ui, "Milliseconds", "90", (slider_range){1, NO_BUDGET, true, "%.1f"},
                 &self->milliseconds);
    muster_set_budget(app->world,
                      self->million_triangles < NO_BUDGET ? (uint64_t)(1e6F * self->million_triangles) : 0,
                      self->milliseconds < NO_BUDGET ? self->milliseconds : 0);
    muster_report_draw_time(app->world, renderer_work(app->gpu).milliseconds);
}

static void control(viewer *app, demo *self) {
    if (panel_slider(app->ui, "Guards", "<>", (slider_range){10, MAX_GUARDS, true, "%.0f"}, &self->wanted) &&
        (uint32_t)roundf(self->wanted) != self->count) {
        spawn_crowd(app, self);
    }
    panel_toggle(app->ui, "Model LOD", 'm', &self->model_lod);
    float bias = (float)app->area.height / BAKED_PIXELS;
    app->orbit.lod_bias = self->model_lod ? bias : 1e6F;
    app->orbit.shadow_resolution = self->model_lod ? SHADOW_SIDE : 0;
    if (panel_toggle(app->ui, "Animation LOD", 'a', &self->animation_lod)) {
        muster_enable_animation_lod(app->world, self->animation_lod);
    }
    panel_toggle(app->ui, "Shared poses", 's', &self->shared_poses);
    muster_share_poses(app->world, self->shared_poses ? 1.0F / BAKED_PIXELS : 0, SHARED_POSE_BYTES);
    control_budget(app, self);
    panel_heading(app->ui, "Colour by");
    panel_row(app->ui, 3);
    const char *const labels[] = {"Outfit", "Level", "Interval"};
    for (colouring choice = BY_OUTFIT; choice <= BY_INTERVAL; choice++) {
        if (panel_option(app->ui, labels[choice], (char)('1' + choice), self->colours == choice)) {
            self->colours = choice;
        }
    }
    app->render.false_colour = self->colours == BY_OUTFIT ? NULL : false_colour;
}

static void show_legend(viewer *app, const demo *self) {
    uint32_t rows =
        self->colours == BY_LEVEL ? muster_asset_get_info(self->asset)->level_count : bands.band_count;
    for (uint32_t i = 0; self->colours != BY_OUTFIT && i < rows; i++) {
        char label[32];
        if (self->colours == BY_LEVEL) {
            snprintf(label, sizeof label, "LOD%u", i);
        } else {
            snprintf(label, sizeof label, "%u frame%s", bands.intervals[i], i > 0 ? "s" : "");
        }
        panel_legend(app->ui, label, legend[i]);
    }
}

static void step(viewer *app, void *state) {
    demo *self = state;
    control(app, self);
    show_legend(app, self);
    move_walkers(app, self);

    app->orbit.shadow_distance = 2.4F * app->orbit.distance;
    viewer_update(app);
    self->update_milliseconds += 0.2F * (viewer_update_milliseconds(app) - self->update_milliseconds);

    panel_heading(app->ui, "This frame");
    panel_value(app->ui, "Update time", "%.2f ms", (double)self->update_milliseconds);
    panel_count(app->ui, "Guards posed", app->frame->posed_count);
    panel_count(app->ui, "In shared poses", app->frame->shared_count);
    viewer_show_cost(app);
}

const scene crowd_demo = {
    .name = "crowd",
    .title = "Crowd",
    .about = "Guards with the same outfit and level share one draw call, however many there are.",
    .state_size = sizeof(demo),
    .start = start,
    .step = step,
};
