// A crowd: every guard has an outfit, a clip and a phase of his own, and the draw calls do not grow with it.
#include "view/stage.h"

#include <stdlib.h>

#define DYE_COUNT 4
#define FILE_COUNT 10
#define MOST_GUARDS 100000
#define WALKING_SPEED 0.67F // body heights a second

typedef enum role {
    WALKER,
    FIGHTER,
    IDLER,
    ROLE_COUNT
} role;

// The field repeats these files from left to right. Places are in body heights.
static const struct {
    role part;
    float x;
    float heading; // in turns
} files[FILE_COUNT] = {{WALKER, 0, 0},         {WALKER, 0.65F, 0},      {WALKER, 1.3F, 0},
                       {FIGHTER, 2.6F, 0.25F}, {FIGHTER, 3.65F, 0.75F}, {IDLER, 4.9F, 0.03F},
                       {IDLER, 5.55F, 0},      {IDLER, 6.2F, -0.03F},   {FIGHTER, 7.4F, 0.25F},
                       {FIGHTER, 8.45F, 0.75F}};
#define FILES_WIDTH 9.75F
#define RANK_DEPTH 1.1F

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
    vec3 scale;
    uint32_t clips[ROLE_COUNT];
    guard guards[MOST_GUARDS];
    uint32_t count;
    float wanted;
    float depth; // of the field, which runs from zero along -Z
    colouring colours;
    bool model_lod, animation_lod;
    double update_seconds;
} demo;

// From 0 up to 1, the same for a guard and a question in every run.
static float chance(uint32_t index, uint32_t question) {
    uint32_t bits = (index * 16 + question) * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    return (float)((bits ^ bits >> 13) >> 8) / (1 << 24);
}

// A wardrobe without these names refuses them, and its characters keep their default look.
static void dress(muster_world *world, muster_character who, role part, uint32_t index) {
    static const vec3 dyes[DYE_COUNT] = {
        {0.55F, 0.03F, 0.02F}, {0.05F, 0.25F, 0.06F}, {0.8F, 0.5F, 0.04F}, {0.9F, 0.85F, 0.75F}};
    float rank = chance(index, 0);
    bool armoured = rank < 0.35F;
    bool archer = rank > 0.75F && part != FIGHTER;
    muster_place_item(world, who, "worn", "chest", armoured ? "cuirass" : NULL);
    muster_place_item(world, who, "worn", "feet", armoured ? "boots" : NULL);
    muster_place_item(world, who, "worn", "shirt", chance(index, 1) < 0.6F ? "shirt" : NULL);
    muster_place_item(world, who, "worn", "head", archer ? "hat" : rank < 0.6F ? "helmet" : NULL);
    muster_place_item(world, who, "held", "right", archer ? "crossbow" : "sword");
    muster_place_item(world, who, "held", "left", archer ? NULL : "shield");
    muster_set_look_colour(world, who, "shirt_colour", dyes[(size_t)(chance(index, 2) * DYE_COUNT)]);
}

static void spawn(stage *set, demo *show, uint32_t index, uint32_t columns) {
    uint32_t column = index % columns;
    uint32_t block = column / FILE_COUNT;
    uint32_t middle_block = columns / FILE_COUNT / 2;
    uint32_t rank = index / columns;
    uint32_t file = column % FILE_COUNT;
    role part = files[file].part;
    guard *one = &show->guards[index];
    one->x = set->look.unit * (((float)block - (float)middle_block - 0.3F) * FILES_WIDTH + files[file].x +
                               0.15F * chance(index, 3));
    one->z = -set->look.unit * ((float)rank * RANK_DEPTH + 0.3F * chance(index, 4));
    one->speed =
        part == WALKER && show->clips[WALKER] != show->clips[IDLER] ? WALKING_SPEED * set->look.unit : 0;
    muster_transform place = standing_at(one->x, one->z, 2 * PI * files[file].heading);
    place.scale = show->scale;
    one->character = muster_spawn(set->world, show->kind, &place);
    stage_check(set, one->character.generation != 0);

    muster_play_options play;
    muster_play_options_init(&play, sizeof play);
    play.phase = chance(index, 5);
    play.speed = part == WALKER ? 1 : 0.75F + 0.3F * chance(index, 6);
    muster_play(set->world, one->character, show->clips[part], &play);
    if (!set->file || !is_model_file(set->file)) {
        dress(set->world, one->character, part, index);
    }
}

static void fill_field(stage *set, demo *show) {
    for (uint32_t i = 0; i < show->count; i++) {
        muster_despawn(set->world, show->guards[i].character);
    }
    show->count = (uint32_t)roundf(show->wanted);
    uint32_t columns = FILE_COUNT * (uint32_t)ceilf(sqrtf((float)show->count) / FILE_COUNT);
    show->depth = set->look.unit * RANK_DEPTH * ceilf((float)show->count / (float)columns);
    for (uint32_t i = 0; i < show->count; i++) {
        spawn(set, show, i, columns);
    }
    stage_check(set, muster_finish_outfits(set->world));
}

// The measured ones keep every error under a pixel, but in a crowd a few pixels go unseen.
static void set_thresholds(muster_world *world, muster_kind kind, uint32_t level_count) {
    float heights[MUSTER_MAX_LEVELS] = {0.25F, 0.12F, 0.05F, 0.035F, 0.025F, 0.018F, 0.013F};
    heights[level_count - 1] = 0.01F;
    muster_set_thresholds(world, kind, heights, level_count);
}

static void start(stage *set, void *state) {
    demo *show = state;
    show->asset = asset_builder_build(
        set->builder, &(asset_request){.file = set->file, .sample = SAMPLE_WARDROBE, .default_levels = true});
    show->scale = stage_look_at_scaled(set, show->asset);
    muster_animation_lod bands = stage_animation_bands(muster_asset_get_info(show->asset)->reference_point);
    show->world = set->world;
    show->kind = stage_prepare(set, show->asset, &bands);
    set_thresholds(set->world, show->kind, muster_asset_get_info(show->asset)->level_count);
    show->clips[IDLER] = stage_find_clip(show->asset, "idle", 0);
    show->clips[WALKER] = stage_find_clip(show->asset, "walk", show->clips[IDLER]);
    show->clips[FIGHTER] = stage_find_clip(show->asset, "attack", show->clips[IDLER]);
    show->model_lod = show->animation_lod = true;
    show->wanted = 1000;

    set->orbit.target.z = -3.5F * set->look.unit;
    set->orbit.distance = 7.5F * set->look.unit;
    set->orbit.pitch = 0.27F;
    set->look.user = show;
    fill_field(set, show);
}

// Those who reach the front start again at the back. A teleport leaves no motion vectors.
static void march(stage *set, demo *show) {
    for (guard *one = show->guards; one < show->guards + show->count; one++) {
        if (one->speed > 0) {
            one->z += one->speed * set->seconds;
            bool wraps = one->z > 2 * set->look.unit;
            one->z -= wraps ? show->depth : 0;
            muster_transform place = standing_at(one->x, one->z, 0);
            place.scale = show->scale;
            (wraps ? muster_teleport : muster_move)(set->world, one->character, &place);
        }
    }
}

static uint32_t false_colour(void *user, const muster_instance *instance) {
    const demo *show = user;
    muster_character_state now = {0};
    muster_get_state(show->world, instance->character, &now, sizeof now);
    uint32_t rgba = legend[show->colours == BY_LEVEL ? now.level : (uint32_t)ilogbf((float)now.interval)];
    return rgba >> 24 | (rgba >> 8 & 0xFF00) | (rgba << 8 & 0xFF0000) | 0xFF000000;
}

static void control(stage *set, demo *show) {
    if (panel_slider(set->ui, "Guards", "<>", (slider_range){10, MOST_GUARDS, true, "%.0f"}, &show->wanted) &&
        (uint32_t)roundf(show->wanted) != show->count) {
        fill_field(set, show);
    }
    panel_toggle(set->ui, "Model LOD", 'm', &show->model_lod);
    set->orbit.lod_bias = show->model_lod ? 1 : 1e6F;
    if (panel_toggle(set->ui, "Animation LOD", 'a', &show->animation_lod)) {
        muster_enable_animation_lod(set->world, show->animation_lod);
    }
    panel_heading(set->ui, "Colour by");
    panel_row(set->ui, 3);
    const char *const labels[] = {"Outfit", "Level", "Interval"};
    for (colouring choice = BY_OUTFIT; choice <= BY_INTERVAL; choice++) {
        if (panel_option(set->ui, labels[choice], (char)('1' + choice), show->colours == choice)) {
            show->colours = choice;
        }
    }
    set->look.false_colour = show->colours == BY_OUTFIT ? NULL : false_colour;
}

static void show_legend(stage *set, const demo *show) {
    uint32_t rows = show->colours == BY_LEVEL ? muster_asset_get_info(show->asset)->level_count : 4;
    for (uint32_t i = 0; show->colours != BY_OUTFIT && i < rows; i++) {
        char label[32];
        if (show->colours == BY_LEVEL) {
            snprintf(label, sizeof label, "LOD%u", i);
        } else {
            snprintf(label, sizeof label, "%u frame%s", 1U << i, i > 0 ? "s" : "");
        }
        panel_legend(set->ui, label, legend[i]);
    }
}

static void step(stage *set, void *state) {
    demo *show = state;
    control(set, show);
    show_legend(set, show);
    march(set, show);

    set->orbit.shadow_reach = 2.4F * set->orbit.distance;
    stage_set_views(set);
    double before = clock_seconds();
    stage_check(set, muster_update(set->world, set->seconds));
    show->update_seconds += 0.2 * (clock_seconds() - before - show->update_seconds);
    stage_present(set, muster_get_frame(set->world));

    panel_heading(set->ui, "This frame");
    panel_value(set->ui, "Update time", "%.2f ms", 1000 * show->update_seconds);
    panel_count(set->ui, "Guards posed", set->frame->posed_count);
    stage_show_cost(set);
}

const scene crowd_demo = {
    .name = "crowd",
    .title = "Crowd",
    .about = "Guards with the same outfit and level share one draw call, however many there are.",
    .state_size = sizeof(demo),
    .start = start,
    .step = step,
};
