#include "tools/measure/visibility.h"

#include "tools/measure/shading_math.h"

#define SAMPLES 4           // across a pixel
#define FROM_BELOW_WEIGHT 1 // against a shot from above, in the densities
#define FROM_ABOVE_WEIGHT 4
#define SENSITIVITY_UNIT 4096 // sums are whole numbers, so that their order cannot matter

typedef struct triangle_tally {
    uint64_t samples;
    uint64_t sensitivity;
    uint64_t back_samples;
} triangle_tally;

typedef struct survey {
    mu_picture_set set;
    mu_posed_mesh *meshes; // per worker, like the rest
    mu_renderer *renderers;
    uint8_t *pixels[MU_MAX_PICTURE_WORKERS];
    triangle_tally *tallies[MU_MAX_PICTURE_WORKERS];
} survey;

// The structure tensor of a picture at a pixel: the sums over its channels of xx, xy and yy of its gradient.
static mu_vec3 structure_at(const uint8_t *pixels, int32_t width, int32_t x, int32_t y) {
    const uint8_t *pixel = pixels + ((size_t)y * width + x) * MU_PIXEL_BYTES;
    size_t row = (size_t)width * MU_PIXEL_BYTES;
    mu_f8 across =
        mu_f8_sub(mu_pixel_colours(pixel + MU_PIXEL_BYTES), mu_pixel_colours(pixel - MU_PIXEL_BYTES));
    mu_f8 down = mu_f8_sub(mu_pixel_colours(pixel + row), mu_pixel_colours(pixel - row));
    return mu_v3(mu_f8_sum(mu_f8_mul(across, across)), mu_f8_sum(mu_f8_mul(across, down)),
                 mu_f8_sum(mu_f8_mul(down, down)));
}

static void tally_pixel(const mu_renderer *renderer, const uint8_t *pixels, int32_t x, int32_t y,
                        uint32_t weight, triangle_tally *tallies) {
    mu_vec3 tensor = structure_at(pixels, renderer->viewport.width, x, y);
    uint32_t latest = MU_NO_TRIANGLE;
    triangle_tally each = {0};
    for (int32_t i = 0; i < SAMPLES * SAMPLES; i++) {
        uint32_t id =
            renderer->band
                .ids[(size_t)(y * SAMPLES + i / SAMPLES) * renderer->band.width + x * SAMPLES + i % SAMPLES];
        if (id == MU_NO_TRIANGLE) {
            continue;
        }
        if (id != latest) {
            const uint32_t *corners = renderer->appearance->surface.indices + 3 * (size_t)id;
            mu_vec3 n = mu_normalize(mu_corners_normal(corners, renderer->points));
            float change = tensor.x * n.x * n.x + 2 * tensor.y * n.x * n.y + tensor.z * n.y * n.y;
            bool is_back = n.z > 0 && mu_look_of(renderer->appearance, id)->material.double_sided;
            each = (triangle_tally){weight, (uint64_t)(SENSITIVITY_UNIT * fmaxf(change, 0)) * weight,
                                    is_back ? weight : 0};
            latest = id;
        }
        tallies[id].samples += each.samples;
        tallies[id].sensitivity += each.sensitivity;
        tallies[id].back_samples += each.back_samples;
    }
}

static void survey_shot(void *context, uint32_t shot, uint32_t worker) {
    const survey *work = context;
    const mu_viewport *viewport = &work->set.viewports[shot];
    mu_renderer *renderer = &work->renderers[worker];
    mu_posed_mesh_sample(&work->meshes[worker], work->set.pictures[shot].moment);
    mu_renderer_draw(renderer, viewport, &work->meshes[worker]);
    mu_renderer_resolve(renderer, work->pixels[worker]);
    uint32_t weight = viewport->to_samples.m[2][1] < 0 ? FROM_BELOW_WEIGHT : FROM_ABOVE_WEIGHT;
    for (int32_t y = 1; y < viewport->height - 1; y++) {
        for (int32_t x = 1; x < viewport->width - 1; x++) {
            if (work->pixels[worker][((size_t)y * viewport->width + x) * MU_PIXEL_BYTES + 3] > 0) {
                tally_pixel(renderer, work->pixels[worker], x, y, weight, work->tallies[worker]);
            }
        }
    }
}

static bool prepare(muster_job *job, mu_arena *arena, const mu_subject *subject, survey *work) {
    uint32_t workers = mu_picture_workers(job);
    work->meshes = mu_posed_mesh_copies(arena, &subject->rest, MU_WITH_ENGINE_NORMALS, workers);
    work->renderers =
        mu_renderers_create(job, arena, &subject->appearance, work->set.viewports, work->set.count, workers);
    for (uint32_t i = 0; i < workers; i++) {
        work->pixels[i] = MU_NEW(arena, uint8_t, mu_picture_set_bytes(&work->set));
        work->tallies[i] = MU_NEW(arena, triangle_tally, subject->rest.surface.triangle_count);
    }
    return mu_job_check(job, arena);
}

// Divides by the areas around each triangle's vertices and not by its own, since a small one gets few
// samples.
static void find_density(const mu_subject *subject, const float *areas, float *vertex_sums, float *values) {
    const mu_surface *surface = &subject->rest.surface;
    memset(vertex_sums, 0, 2 * (size_t)surface->vertex_count * sizeof *vertex_sums);
    double totals[2] = {MU_TINY, MU_TINY};
    for (size_t corner = 0; corner < 3 * (size_t)surface->triangle_count; corner++) {
        vertex_sums[2 * (size_t)surface->indices[corner]] += values[corner / 3];
        vertex_sums[2 * (size_t)surface->indices[corner] + 1] += areas[corner / 3];
        totals[0] += values[corner / 3];
        totals[1] += areas[corner / 3];
    }
    for (size_t triangle = 0; triangle < surface->triangle_count; triangle++) {
        double sums[2] = {0, MU_TINY};
        for (size_t i = 0; i < 6; i++) {
            sums[i % 2] += vertex_sums[2 * (size_t)surface->indices[3 * triangle + i / 2] + i % 2];
        }
        values[triangle] = (float)(sums[0] / sums[1] * totals[1] / totals[0]);
    }
}

static bool summarise(muster_job *job, mu_arena *scratch, const mu_subject *subject, const survey *work,
                      float size, mu_visibility *visibility) {
    const mu_surface *surface = &subject->rest.surface;
    const float *areas = mu_subject_areas(scratch, subject);
    float *vertex_sums = MU_NEW(scratch, float, 2 * (size_t)surface->vertex_count);
    if (!mu_job_check(job, scratch)) {
        return false;
    }
    triangle_tally total = {1, 0, 0};
    for (uint32_t triangle = 0; triangle < surface->triangle_count; triangle++) {
        triangle_tally sum = {0};
        for (uint32_t worker = 0; worker < mu_picture_workers(job); worker++) {
            sum.samples += work->tallies[worker][triangle].samples;
            sum.sensitivity += work->tallies[worker][triangle].sensitivity;
            total.back_samples += work->tallies[worker][triangle].back_samples;
        }
        total.samples += sum.samples;
        visibility->seen[triangle] = sum.samples > 0;
        visibility->exposure[triangle] = (float)sum.samples;
        visibility->sensitivity[triangle] = (float)sum.sensitivity;
    }
    visibility->back_share = (float)total.back_samples / (float)total.samples;
    find_density(subject, areas, vertex_sums, visibility->exposure);
    find_density(subject, areas, vertex_sums, visibility->sensitivity);
    float sample_side = subject->size / (size * SAMPLES);
    for (uint32_t triangle = 0; triangle < surface->triangle_count; triangle++) {
        bool is_too_small = areas[triangle] < sample_side * sample_side && visibility->exposure[triangle] > 0;
        visibility->seen[triangle] |=
            is_too_small || total.samples == 1; // a model that never shows is kept whole
    }
    return true;
}

bool mu_find_visibility(muster_job *job, mu_arena *arena, const mu_subject *subject, uint32_t shot_count,
                        float size, mu_visibility *visibility) {
    uint32_t count = subject->rest.surface.triangle_count;
    *visibility = (mu_visibility){MU_NEW(arena, bool, count), MU_NEW(arena, float, count),
                                  MU_NEW(arena, float, count), 0};
    mu_arena scratch = mu_job_arena(job);
    survey work = {0};
    bool ok =
        mu_job_check(job, arena) &&
        mu_subject_frame(job, &scratch, subject, MU_SHOTS_TO_SEARCH, shot_count, size, SAMPLES, &work.set) &&
        prepare(job, &scratch, subject, &work);
    if (ok) {
        mu_for_each_shot(job, shot_count, survey_shot, &work);
    }
    ok = ok && summarise(job, &scratch, subject, &work, size, visibility);
    mu_arena_clear(&scratch);
    return ok;
}
