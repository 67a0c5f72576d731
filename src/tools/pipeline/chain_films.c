// Each level beside the source at the size where it starts to show, as the picture meter draws them. A film
// is a strip of frames that the style sheet steps through, so the page needs no script.
#include "tools/pipeline/chain_report.h"
#include "tools/pipeline/html_page.h"

#define FRAMES 12 // as in the style sheet
#define FILM_SECONDS 1.0F
#define LARGEST_FILM 512 // pixels of size
#define SHOWN_SIZE 256   // smaller films are enlarged to about this
#define SHOWN_FACE 180
#define SMALLEST_FACE 6 // pixels
#define FILM_YAW 0.5F   // radians off the front, so that a side shows too
#define FILM_PITCH 0.15F
#define DIFFERENCE_GAIN 4
#define WIDEST_FILM 1.6F // sizes

enum {
    SOURCE,
    LEVEL,
    DIFFERENCE,
    COLUMN_COUNT
};

typedef struct film {
    mu_moment moments[FRAMES];
    mu_viewport viewports[FRAMES]; // all of one width and height
    uint32_t frame_count;
    mu_pixels strip; // a column each, so that they keep in step, with the frames from top to bottom
} film;

typedef struct film_studio {
    muster_job *job;
    mu_buffer *page;
    const muster_chain *chain;
    mu_subject subjects[2]; // the source and the level
    mu_matrix axes;
} film_studio;

typedef struct film_shoot {
    const film *made;
    mu_posed_mesh *meshes; // per worker
    mu_renderer *renderers;
    uint8_t *pixels;
    int column;
} film_shoot;

static mu_bounds bounds_in_view(const film_studio *studio, mu_posed_mesh *mesh, mu_moment moment,
                                const bool *only) {
    mu_bounds bounds = mu_bounds_empty();
    mu_posed_mesh_sample(mesh, moment);
    for (size_t i = 0; i < 3 * (size_t)mesh->surface.triangle_count; i++) {
        uint32_t vertex = mesh->surface.indices[i];
        bounds = !only || only[vertex]
                     ? mu_bounds_include(bounds, mu_matrix_vector(&studio->axes, mesh->positions[vertex]))
                     : bounds;
    }
    return isfinite(mu_bounds_size(bounds)) && bounds.min.x <= bounds.max.x ? bounds : (mu_bounds){0};
}

// The camera follows the middle of what it frames, so that root motion stays in the picture.
static void frame_film(const film_studio *studio, mu_posed_mesh *mesh, const bool *only, float size,
                       film *made) {
    float scale = size / studio->subjects[SOURCE].size;
    mu_bounds bounds[FRAMES];
    mu_vec3 extent = {0};
    for (uint32_t i = 0; i < made->frame_count; i++) {
        bounds[i] = bounds_in_view(studio, mesh, made->moments[i], only);
        extent.x = fmaxf(extent.x, bounds[i].max.x - bounds[i].min.x);
        extent.y = fmaxf(extent.y, bounds[i].max.y - bounds[i].min.y);
    }
    for (uint32_t i = 0; i < made->frame_count; i++) {
        mu_viewport *viewport = &made->viewports[i];
        *viewport = (mu_viewport){.light = mu_normalize(mu_v3(-0.45F, -0.55F, 0.7F)),
                                  .width = 4 + (int32_t)fminf(1.05F * scale * extent.x, WIDEST_FILM * size),
                                  .height = 4 + (int32_t)fminf(1.05F * scale * extent.y, WIDEST_FILM * size),
                                  .samples = size > SHOWN_SIZE ? 2 : 4};
        mu_vec3 middle = mu_v3((float)viewport->width / 2, (float)viewport->height / 2, 0);
        mu_viewport_aim(viewport, &studio->axes, scale,
                        mu_add_scaled(middle, mu_bounds_centre(bounds[i]), -scale));
    }
}

// `index` counts a column's pixels, through all frames.
static uint8_t *pixel_of(const film *made, int column, size_t index) {
    size_t width = (size_t)made->viewports[0].width;
    return made->strip.rgba +
           4 * (index / width * made->strip.width + (size_t)column * width + index % width);
}

static void shoot_frame(void *context, uint32_t frame, uint32_t worker) {
    const film_shoot *shoot = context;
    const mu_viewport *viewport = &shoot->made->viewports[frame];
    size_t count = (size_t)viewport->width * viewport->height;
    uint8_t *pixels = shoot->pixels + worker * count * MU_PIXEL_BYTES;
    mu_posed_mesh_sample(&shoot->meshes[worker], shoot->made->moments[frame]);
    mu_renderer_draw(&shoot->renderers[worker], viewport, &shoot->meshes[worker]);
    mu_renderer_resolve(&shoot->renderers[worker], pixels);
    for (size_t i = 0; i < count; i++) { // over the light ground
        uint8_t *to = pixel_of(shoot->made, shoot->column, frame * count + i);
        memcpy(to, pixels + i * MU_PIXEL_BYTES + MU_PIXEL_BYTES / 2, 3);
        to[3] = 255;
    }
}

static void draw_difference(const film *made) {
    for (size_t i = 0; i < (size_t)made->viewports[0].width * made->strip.height; i++) {
        int largest = 0;
        for (size_t channel = 0; channel < 3; channel++) {
            int difference = pixel_of(made, SOURCE, i)[channel] - pixel_of(made, LEVEL, i)[channel];
            largest = MU_MAX(largest, MU_MAX(difference, -difference));
        }
        mu_vec3 colour = mu_scale(mu_heat_colour(DIFFERENCE_GAIN * (float)largest / 255), 255);
        memcpy(pixel_of(made, DIFFERENCE, i),
               (uint8_t[]){(uint8_t)colour.x, (uint8_t)colour.y, (uint8_t)colour.z, 255}, 4);
    }
}

static bool shoot_film(const film_studio *studio, mu_arena *arena, film *made) {
    uint32_t workers = mu_picture_workers(studio->job);
    size_t frame_pixels = (size_t)made->viewports[0].width * made->viewports[0].height;
    made->strip = (mu_pixels){COLUMN_COUNT * (uint32_t)made->viewports[0].width,
                              (uint32_t)made->viewports[0].height * made->frame_count,
                              MU_NEW(arena, uint8_t, 4 * frame_pixels * COLUMN_COUNT * made->frame_count)};
    for (int i = SOURCE; i <= LEVEL; i++) {
        const mu_subject *subject = &studio->subjects[i];
        film_shoot shoot = {
            made, mu_posed_mesh_copies(arena, &subject->rest, MU_WITH_ENGINE_NORMALS, workers),
            mu_renderers_create(studio->job, arena, &subject->appearance, made->viewports, 1, workers),
            MU_NEW(arena, uint8_t, frame_pixels * workers * MU_PIXEL_BYTES), i};
        if (!mu_job_check(studio->job, arena)) {
            return false;
        }
        mu_for_each_shot(studio->job, made->frame_count, shoot_frame, &shoot);
    }
    draw_difference(made);
    return true;
}

static bool write_film(const film_studio *studio, const film *made, int zoom, const char *caption) {
    mu_buffer_format(studio->page, "<figure style=\"flex-basis: %upx; --shape: %u / %d\">",
                     (uint32_t)zoom * made->strip.width, made->strip.width, made->viewports[0].height);
    bool ok = mu_page_image(studio->job, studio->page, &made->strip, caption);
    mu_page_element(studio->page, "figcaption", caption);
    mu_buffer_text(studio->page, "</figure>\n");
    return ok;
}

// Around the level's worst frame.
static void choose_moments(const muster_chain *chain, uint32_t number, film *made) {
    mu_moment worst = chain->levels[number].error.worst_frame;
    const mu_clip *clip = worst.clip == MU_NONE ? NULL : &chain->source->clips.items[worst.clip];
    float duration = clip ? clip->end - clip->start : 0;
    float length = fminf(duration, FILM_SECONDS);
    float start = mu_clamp(worst.time - length / 2, 0, duration - length);
    made->frame_count = duration > 0 ? FRAMES : 1;
    for (uint32_t i = 0; i < made->frame_count; i++) {
        made->moments[i] = (mu_moment){worst.clip, start + length * (float)i / FRAMES};
    }
}

static bool write_face(const film_studio *studio, mu_arena *arena, mu_posed_mesh *mesh, float size) {
    film made = {.moments = {MU_REST}, .frame_count = 1};
    if (!studio->subjects[SOURCE].head) {
        return true;
    }
    frame_film(studio, mesh, studio->subjects[SOURCE].head, size, &made);
    int zoom = MU_MAX(SHOWN_FACE / made.viewports[0].height, 1);
    return made.viewports[0].height < 4 + SMALLEST_FACE ||
           (shoot_film(studio, arena, &made) &&
            write_film(studio, &made, zoom, "The face, with its pixels enlarged"));
}

static bool write_level(film_studio *studio, mu_arena *arena, uint32_t number) {
    const muster_chain *chain = studio->chain;
    const mu_chain_level *level = &chain->levels[number];
    float start = level[-1].screen_height * chain->screen_pixels;
    float size = mu_clamp(start, 2, LARGEST_FILM);
    int zoom = MU_MAX((int)(SHOWN_SIZE / size + 0.5F), 1);
    mu_buffer_format(studio->page, "<h3>LOD%u: %zu triangles, from %.0f px", number, level->counts.triangles,
                     start);
    if (zoom > 1) {
        mu_buffer_format(studio->page, ", enlarged %d times", zoom);
    } else if (start > size) {
        mu_buffer_format(studio->page, ", drawn at %d px", LARGEST_FILM);
    }
    mu_buffer_text(studio->page, "</h3>\n<div class=\"row films\">\n");
    mu_posed_mesh *mesh = mu_posed_mesh_copies(arena, &studio->subjects[SOURCE].rest, 0, 1);
    if (!mu_subject_init(studio->job, arena, &chain->animated->levels[number], &chain->frames,
                         &chain->textures, studio->subjects[SOURCE].size, &studio->subjects[LEVEL])) {
        return false;
    }
    film made;
    choose_moments(chain, number, &made);
    frame_film(studio, mesh, NULL, size, &made);
    bool ok = shoot_film(studio, arena, &made) &&
              write_film(studio, &made, zoom, "Original, level and difference") &&
              write_face(studio, arena, mesh, size);
    mu_buffer_text(studio->page, "</div>\n");
    return ok;
}

bool mu_report_films(muster_job *job, mu_buffer *page, const muster_chain *chain) {
    mu_arena arena = mu_job_arena(job);
    film_studio studio = {job, page, chain, .axes = mu_shot_axes(FILM_YAW, FILM_PITCH)};
    mu_buffer_text(
        page, "<h2>At the switch</h2>\n<p class=\"note\">Each level at the largest size that it shows at, "
              "in the clip where it is furthest off.</p>\n");
    bool ok = mu_subject_init(job, &arena, &chain->source->levels[0], &chain->frames, &chain->textures,
                              mu_bounds_size(chain->bounds), &studio.subjects[SOURCE]);
    for (uint32_t number = 1; ok && number < chain->level_count; number++) {
        mu_arena scratch = mu_job_arena(job);
        ok = write_level(&studio, &scratch, number);
        mu_arena_clear(&scratch);
    }
    mu_arena_clear(&arena);
    return ok;
}
