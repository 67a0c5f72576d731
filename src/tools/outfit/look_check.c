// LOD0 is compared with the same look uncut, and each coarser level with LOD0, at the size at which it
// first shows. Poke-through is found within each level.
#include "tools/outfit/look_check.h"

#include "tools/outfit/look_image.h"

#include <string.h>

// In pixels.
#define LARGEST_SIDE 320
#define SMALLEST_SIDE 64
#define SMALLEST_FAR_SIDE 16
#define SCREEN_PIXELS 1080
#define OUTLINE_SLACK 2       // a level's outline may be off by this much
#define FEWEST_PART_PIXELS 12 // in a picture, on average: a part with fewer may go

// Of the picture's side, which is about the character's size.
#define JUST_BEHIND 0.012F  // cloth this near beneath a surface was meant to be over it
#define DEEP_INSIDE 0.02F   // an inner face this far behind what was removed is seen through a hole
#define MISSING_REACH 0.03F // what was removed is missed if nothing is drawn this near

#define SAME_FACING 0.7F // a cosine
#define KEPT_SHARE 0.25F // of its pixels, below which a part is lost

typedef struct checker {
    muster_job *job;
    mu_arena arena;
    const mu_fitted_wardrobe *fitted;
    mu_look_check *check;
    bool worn[MU_MAX_WARDROBE_PARTS];
    mu_look_image uncut;
    mu_look_image levels[MUSTER_MAX_LEVELS];
    mu_raster_band above, own_back;
    bool *is_drawn;      // per merged triangle of LOD0
    bool *mesh_is_drawn; // per part mesh: any of it is
    uint8_t *faults;     // per pixel
} checker;

// What is found of one level in one pose.
typedef struct tally {
    size_t covered;
    size_t faults[MU_FAULT_COUNT];
    uint32_t by_part[MU_FAULT_COUNT][MU_MAX_WARDROBE_PARTS];
    uint32_t over[MU_MAX_WARDROBE_PARTS]; // per part that pokes: the last that it came through
} tally;

static void note(const checker *work, tally *found, size_t pixel, mu_fault fault, uint32_t part) {
    work->faults[pixel] = (uint8_t)fault;
    found->faults[fault]++;
    found->by_part[fault][part]++;
}

// Whether every pixel within `reach` of one shows a front face, or with `front` false, shows nothing.
static bool is_surrounded(const mu_look_image *image, int32_t x, int32_t y, int32_t reach, bool front) {
    int32_t side = image->band.width;
    for (int32_t row = MU_MAX(y - reach, 0); row <= MU_MIN(y + reach, side - 1); row++) {
        for (int32_t column = MU_MAX(x - reach, 0); column <= MU_MIN(x + reach, side - 1); column++) {
            size_t pixel = (size_t)row * (size_t)side + (size_t)column;
            if (front ? !mu_look_image_shows_front(image, pixel) : image->band.ids[pixel] != MU_NO_TRIANGLE) {
                return false;
            }
        }
    }
    return true;
}

// Where a whole mesh is replaced, its outline is not missed, but the inside of the body must still not show.
// The inside of a cape may.
static bool is_cut_open(const checker *work, int32_t x, int32_t y) {
    const mu_look_image *image = &work->levels[0];
    float side = (float)image->band.width;
    size_t pixel = (size_t)y * (size_t)image->band.width + (size_t)x;
    if (!mu_look_image_shows_front(&work->uncut, pixel)) {
        return false;
    }
    uint32_t removed = work->uncut.origins[work->uncut.band.ids[pixel]];
    uint32_t seen = image->band.ids[pixel];
    bool is_missed = work->mesh_is_drawn[work->fitted->levels[0].part_meshes[removed]];
    if (work->is_drawn[removed]) {
        return false;
    }
    if (seen == MU_NO_TRIANGLE) {
        return is_missed && is_surrounded(image, x, y, (int32_t)(MISSING_REACH * side), false);
    }
    return (is_missed || (image->parts[seen] == MU_BODY && !image->materials[seen]->double_sided)) &&
           work->uncut.band.depths[pixel] - image->band.depths[pixel] > DEEP_INSIDE * side;
}

// An inner face that has merely come to the surface is drawn, if its material has two sides.
static bool is_torn_open(const checker *work, const mu_look_image *image, int32_t x, int32_t y) {
    const mu_look_image *whole = &work->levels[0];
    size_t pixel = (size_t)y * (size_t)image->band.width + (size_t)x;
    uint32_t seen = image->band.ids[pixel];
    bool is_drawn =
        seen != MU_NO_TRIANGLE && image->materials[seen]->double_sided &&
        whole->band.depths[pixel] - image->band.depths[pixel] < 2 * DEEP_INSIDE * (float)image->band.width;
    return !is_drawn && is_surrounded(whole, x, y, OUTLINE_SLACK, true);
}

static void find_holes(const checker *work, uint32_t level, tally *found) {
    const mu_look_image *image = &work->levels[level];
    const mu_look_image *whole = level == 0 ? &work->uncut : &work->levels[0];
    int32_t side = image->band.width;
    for (int32_t pixel = 0; pixel < side * side; pixel++) {
        int32_t x = pixel % side;
        int32_t y = pixel / side;
        found->covered += image->band.ids[pixel] != MU_NO_TRIANGLE;
        if (whole->band.ids[pixel] != MU_NO_TRIANGLE && !mu_look_image_shows_front(image, (size_t)pixel) &&
            (level == 0 ? is_cut_open(work, x, y) : is_torn_open(work, image, x, y))) {
            note(work, found, (size_t)pixel, MU_FAULT_HOLE, whole->parts[whole->band.ids[pixel]]);
        }
    }
}

// Where the surface's own far side lies between the two, it is a hand on a sleeve.
static bool pokes(const checker *work, const mu_look_image *image, size_t pixel) {
    uint32_t above = work->above.ids[pixel];
    if (above == MU_NO_TRIANGLE || work->own_back.depths[pixel] > work->above.depths[pixel]) {
        return false;
    }
    mu_vec3 normal = mu_look_image_normal(image, image->band.ids[pixel]);
    float depth = (image->band.depths[pixel] - work->above.depths[pixel]) * normal.z;
    return normal.z > 0 && depth < JUST_BEHIND * (float)image->band.width &&
           mu_dot(normal, mu_look_image_normal(image, above)) > SAME_FACING;
}

// Returns the next layer up that is worn, or MUSTER_NONE.
static uint32_t find_pokes_of_layer(checker *work, const mu_look_image *image, uint32_t layer, tally *found) {
    const mu_wardrobe *wardrobe = work->fitted->wardrobe;
    bool is_above[MU_MAX_WARDROBE_PARTS];
    bool is_own[MU_MAX_WARDROBE_PARTS];
    uint32_t next = MUSTER_NONE;
    for (size_t i = 0; i < wardrobe->parts.count; i++) {
        const mu_wardrobe_part *part = &wardrobe->parts.items[i];
        is_above[i] = part->layer > layer && part->covers;
        is_own[i] = part->layer == layer;
        next = work->worn[i] && part->layer > layer ? MU_MIN(next, part->layer) : next;
    }
    if (next == MUSTER_NONE) {
        return next;
    }
    mu_look_image_draw_parts(image, is_above, MU_CULL_BACK, &work->above);
    mu_look_image_draw_parts(image, is_own, MU_CULL_FRONT, &work->own_back);
    for (size_t pixel = 0; pixel < (size_t)image->band.width * (size_t)image->band.width; pixel++) {
        uint32_t seen = image->band.ids[pixel];
        if (seen != MU_NO_TRIANGLE && is_own[image->parts[seen]] && mu_look_image_is_opaque(image, seen) &&
            pokes(work, image, pixel)) {
            note(work, found, pixel, MU_FAULT_POKE, image->parts[seen]);
            found->over[image->parts[seen]] = image->parts[work->above.ids[pixel]];
        }
    }
    return next;
}

static void count_part_pixels(const mu_look_image *image, uint32_t *counts) {
    for (size_t pixel = 0; pixel < (size_t)image->band.width * (size_t)image->band.width; pixel++) {
        if (image->band.ids[pixel] != MU_NO_TRIANGLE) {
            counts[image->parts[image->band.ids[pixel]]]++;
        }
    }
}

static void keep_worst(const tally *found, size_t part_count, mu_level_check *result) {
    for (int fault = MU_FAULT_HOLE; fault < MU_FAULT_COUNT; fault++) {
        mu_fault_share worst = {.share = (float)found->faults[fault] / (float)MU_MAX(found->covered, 1)};
        for (uint32_t part = 0; part < part_count; part++) {
            worst.part = found->by_part[fault][part] > found->by_part[fault][worst.part] ? part : worst.part;
        }
        worst.over = fault == MU_FAULT_POKE ? found->over[worst.part] : MUSTER_NONE;
        result->faults[fault] = worst.share > result->faults[fault].share ? worst : result->faults[fault];
    }
}

static uint32_t side_of_level(const mu_model *dressed, uint32_t level, bool is_far) {
    float height = level > 0 ? dressed->levels[level - 1].screen_height : 0;
    float side = height > 0 ? mu_clamp(height * SCREEN_PIXELS, is_far ? SMALLEST_FAR_SIDE : SMALLEST_SIDE,
                                       LARGEST_SIDE)
                            : LARGEST_SIDE;
    return (uint32_t)mu_raster_width((int32_t)side);
}

// From the front, and then round by quarter turns; in turn from above and below, to see into collars and
// hems.
static mu_camera aim(const checker *work, uint32_t side, uint32_t view) {
    mu_camera camera = {side, side, 0.4F + 2 * MU_PI * (float)view / MU_CHECK_VIEWS,
                        .pitch = view % 2 ? -0.2F : 0.25F};
    mu_drawable drawable = mu_drawable_make(&work->levels[0].mesh, NULL);
    mu_camera_frame(&camera, &drawable, 1);
    return camera;
}

static void check_level(checker *work, uint32_t level, mu_moments moments) {
    mu_level_check *result = &work->check->levels[level];
    mu_look_image *image = &work->levels[level];
    mu_look_image *whole = level == 0 ? &work->uncut : &work->levels[0];
    bool is_far = work->fitted->levels[level].is_far; // its parts are paint, and so no layers
    uint32_t side = side_of_level(work->check->dressed, level, is_far);
    uint32_t part_pixels[2][MU_MAX_WARDROBE_PARTS] = {{0}};
    size_t most_faults = 0;
    for (uint32_t i = 0; i < moments.count; i++) {
        mu_posed_mesh_sample(&image->mesh, moments.items[i]);
        mu_posed_mesh_sample(&whole->mesh, moments.items[i]);
        tally found = {0};
        for (uint32_t view = 0; view < MU_CHECK_VIEWS; view++) {
            mu_camera camera = aim(work, side, view);
            size_t before = found.faults[MU_FAULT_HOLE] + found.faults[MU_FAULT_POKE];
            memset(work->faults, MU_FAULT_NONE, (size_t)side * side);
            mu_look_image_draw(image, &camera);
            mu_look_image_draw(whole, &camera);
            find_holes(work, level, &found);
            for (uint32_t layer = 0; !is_far && layer != MUSTER_NONE;) {
                layer = find_pokes_of_layer(work, image, layer, &found);
            }
            count_part_pixels(whole, part_pixels[0]);
            count_part_pixels(image, part_pixels[1]);
            size_t faults = found.faults[MU_FAULT_HOLE] + found.faults[MU_FAULT_POKE] - before;
            if (faults > most_faults || i + view == 0) {
                most_faults = faults;
                result->moment = moments.items[i];
                result->camera = camera;
                memcpy(result->pixel_faults, work->faults, (size_t)side * side);
            }
        }
        keep_worst(&found, work->fitted->wardrobe->parts.count, result);
    }
    for (uint32_t part = 0; level > 0 && !is_far && part < work->fitted->wardrobe->parts.count; part++) {
        if (part_pixels[0][part] >= FEWEST_PART_PIXELS * MU_CHECK_VIEWS * moments.count &&
            (float)part_pixels[1][part] < KEPT_SHARE * (float)part_pixels[0][part]) {
            (void)MU_LIST_PUSH(&work->check->dressed->arena, &result->lost_parts, part);
        }
    }
}

static bool prepare(checker *work, const mu_model *uncut, const uint32_t *uncut_origins,
                    uint32_t *const *origins) {
    const mu_merged_level *finest = &work->fitted->levels[0];
    mu_model *dressed = work->check->dressed;
    size_t pixel_count = (size_t)LARGEST_SIDE * LARGEST_SIDE;
    work->above = mu_look_band_make(&work->arena, LARGEST_SIDE);
    work->own_back = mu_look_band_make(&work->arena, LARGEST_SIDE);
    work->faults = MU_NEW(&work->arena, uint8_t, pixel_count);
    work->is_drawn = MU_NEW(&work->arena, bool, finest->triangle_count);
    work->mesh_is_drawn = MU_NEW(&work->arena, bool, work->fitted->part_meshes.count);
    bool done = mu_look_image_init(work->job, &work->arena, work->fitted, uncut, 0, uncut_origins,
                                   LARGEST_SIDE, &work->uncut);
    for (uint32_t level = 0; done && level < dressed->level_count; level++) {
        done = mu_look_image_init(work->job, &work->arena, work->fitted, dressed, level, origins[level],
                                  LARGEST_SIDE, &work->levels[level]);
        work->check->levels[level].triangle_count = mu_level_triangle_count(dressed, &dressed->levels[level]);
        work->check->levels[level].pixel_faults = MU_NEW(&dressed->arena, uint8_t, pixel_count);
    }
    for (size_t i = 0; done && i < work->check->levels[0].triangle_count; i++) {
        work->is_drawn[origins[0][i]] = true;
        work->mesh_is_drawn[finest->part_meshes[origins[0][i]]] = true;
    }
    return done && mu_job_check(work->job, &dressed->arena);
}

bool mu_check_look(muster_job *job, const mu_fitted_wardrobe *fitted, const mu_look_value *look,
                   mu_moments moments, mu_look_check *check) {
    uint32_t *origins[MUSTER_MAX_LEVELS];
    uint32_t *uncut_origins[MUSTER_MAX_LEVELS];
    *check = (mu_look_check){.dressed = mu_wardrobe_dress_traced(job, fitted, look, false, origins)};
    mu_model *uncut =
        check->dressed ? mu_wardrobe_dress_traced(job, fitted, look, true, uncut_origins) : NULL;
    checker work = {job, mu_job_arena(job), fitted, .check = check};
    mu_wardrobe_find_worn(fitted->wardrobe, look, work.worn);
    bool done = uncut && prepare(&work, uncut, uncut_origins[0], origins);
    for (uint32_t level = 0; done && level < check->dressed->level_count; level++) {
        check_level(&work, level, moments);
    }
    mu_arena_clear(&work.arena);
    muster_model_destroy(uncut);
    return done && mu_job_check(job, &check->dressed->arena);
}
