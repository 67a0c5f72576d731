#include "tools/measure/picture_meter.h"

#include "tools/measure/rig_map.h"

#define FEWEST_SHOTS 24 // small pictures have few pixels to average over, and are cheap, so they get more
#define MOST_SHOTS 96
#define SHOT_PIXELS 6144 // shots times size

#define FIRST_SIZE 8 // smaller sizes are tried only by a level that fails here
#define SMALLEST_SIZE 2
#define ALLOWED_AREA 200.0 // pixels added to a figure's, so that two stray ones pass at any size
#define SMALLEST_HEAD 30.0 // pixels: a smaller head has no face to lose

typedef struct shot_sums {
    mu_picture_sums whole;
    mu_picture_sums head;
} shot_sums;

// A candidate with what each worker needs to pose it.
typedef struct posed_candidate {
    mu_appearance appearance;
    mu_rig_map map;
    mu_posed_mesh *meshes;
    mu_pose *source_poses;
} posed_candidate;

typedef struct comparison {
    const mu_compare_kernel *kernel;
    const mu_picture_set *set;
    const posed_candidate *candidate;
    mu_renderer *renderers;
    uint8_t *pixels; // a picture per worker
    size_t picture_bytes;
    shot_sums *sums; // per shot
} comparison;

static mu_pixel_box inner_box(const mu_viewport *viewport) {
    return (mu_pixel_box){1, 1, viewport->width - 1, viewport->height - 1};
}

static void add_sums(mu_picture_sums *total, mu_picture_sums part) {
    total->squared_change += part.squared_change;
    total->pixels += part.pixels;
}

static const mu_reference_pictures *find_reference(muster_job *job, mu_picture_meter *meter, float size) {
    for (size_t i = 0; i < meter->references.count; i++) {
        if (meter->references.items[i].set.size == size) {
            return &meter->references.items[i];
        }
    }
    mu_reference_pictures made = {0};
    uint32_t count = (uint32_t)mu_clamp(SHOT_PIXELS / size, FEWEST_SHOTS, MOST_SHOTS);
    if (!mu_subject_photograph(job, meter->arena, meter->subject, MU_SHOTS_TO_MEASURE, count, size,
                               &made.set)) {
        return NULL;
    }
    const mu_compare_kernel *kernel = MU_PICK_KERNEL(job->use_avx2, mu_compare_kernels);
    for (uint32_t i = 0; i < count; i++) {
        const mu_viewport *viewport = &made.set.viewports[i];
        const mu_shot_picture *picture = &made.set.pictures[i];
        add_sums(&made.whole, kernel->shift(picture->pixels, viewport->width, inner_box(viewport)));
        add_sums(&made.head, kernel->shift(picture->pixels, viewport->width, picture->head));
    }
    (void)MU_LIST_PUSH(meter->arena, &meter->references, made);
    return mu_job_check(job, meter->arena) ? &meter->references.items[meter->references.count - 1] : NULL;
}

static bool prepare_candidate(muster_job *job, mu_arena *arena, const mu_subject *subject,
                              mu_picture_candidate candidate, posed_candidate *posed) {
    const mu_model *source = subject->textures->model;
    uint32_t workers = mu_picture_workers(job);
    mu_posed_mesh rest;
    if (!mu_posed_mesh_init(job, arena, candidate.textures->model, candidate.level, 0, &rest)) {
        return false;
    }
    size_t warning_count = job->warnings.count;
    bool ok = mu_rig_map_init(job, arena, source, candidate.level, &rest, &posed->map);
    job->warnings.count = warning_count; // measuring in millimetres gives the same ones
    mu_appearance_init(arena, candidate.textures, &rest.surface, &posed->appearance);
    posed->meshes = mu_posed_mesh_copies(arena, &rest, MU_WITH_ENGINE_NORMALS, workers);
    posed->source_poses = MU_NEW(arena, mu_pose, workers);
    for (uint32_t i = 0; !arena->failed && i < workers; i++) {
        mu_pose_init(&posed->source_poses[i], arena, source);
    }
    return ok && mu_job_check(job, arena);
}

static void compare_shot(void *context, uint32_t shot, uint32_t worker) {
    const comparison *work = context;
    const mu_viewport *viewport = &work->set->viewports[shot];
    const mu_shot_picture *picture = &work->set->pictures[shot];
    mu_pose *source_pose = &work->candidate->source_poses[worker];
    mu_posed_mesh *mesh = &work->candidate->meshes[worker];
    uint8_t *pixels = work->pixels + worker * work->picture_bytes;
    mu_pose_sample(source_pose, picture->moment);
    mu_rig_map_pose(&work->candidate->map, picture->moment, source_pose, mesh);
    mu_renderer_draw(&work->renderers[worker], viewport, mesh);
    mu_renderer_resolve(&work->renderers[worker], pixels);
    work->sums[shot] =
        (shot_sums){work->kernel->compare(picture->pixels, pixels, viewport->width, inner_box(viewport)),
                    work->kernel->compare(picture->pixels, pixels, viewport->width, picture->head)};
}

static mu_picture_difference difference_of(mu_picture_sums found, mu_picture_sums shifted,
                                           uint32_t shot_count) {
    return (mu_picture_difference){(float)sqrt(found.squared_change / fmax(shifted.squared_change, 1e-9)),
                                   (float)(found.pixels / (shifted.pixels + ALLOWED_AREA * shot_count))};
}

static bool compare_at(muster_job *job, mu_picture_meter *meter, const posed_candidate *candidate, float size,
                       mu_picture_error *error) {
    const mu_reference_pictures *reference = find_reference(job, meter, size);
    if (!reference) {
        return false;
    }
    const mu_picture_set *set = &reference->set;
    mu_arena scratch = mu_job_arena(job);
    uint32_t workers = mu_picture_workers(job);
    comparison work = {MU_PICK_KERNEL(job->use_avx2, mu_compare_kernels), set, candidate,
                       .sums = MU_NEW(&scratch, shot_sums, set->count)};
    work.renderers =
        mu_renderers_create(job, &scratch, &candidate->appearance, set->viewports, set->count, workers);
    work.picture_bytes = mu_picture_set_bytes(set);
    work.pixels = MU_NEW(&scratch, uint8_t, workers * work.picture_bytes);
    bool ok = mu_job_check(job, &scratch);
    if (ok) {
        mu_for_each_shot(job, set->count, compare_shot, &work);
        shot_sums total = {0};
        for (uint32_t i = 0; i < set->count; i++) {
            add_sums(&total.whole, work.sums[i].whole);
            add_sums(&total.head, work.sums[i].head);
        }
        *error = (mu_picture_error){size, .whole = difference_of(total.whole, reference->whole, set->count)};
        if (reference->head.pixels >= SMALLEST_HEAD * set->count) {
            error->head = difference_of(total.head, reference->head, set->count);
        }
    }
    mu_arena_clear(&scratch);
    return ok;
}

bool mu_picture_meter_compare(muster_job *job, mu_picture_meter *meter, mu_picture_candidate candidate,
                              float size, mu_picture_error *error) {
    mu_arena scratch = mu_job_arena(job);
    posed_candidate posed;
    bool ok = prepare_candidate(job, &scratch, meter->subject, candidate, &posed) &&
              compare_at(job, meter, &posed, size, error);
    mu_arena_clear(&scratch);
    return ok;
}

float mu_picture_excess(const mu_picture_error *error) {
    return fmaxf(fmaxf(error->whole.change, error->head.change) / MU_CHANGE_BUDGET,
                 fmaxf(error->whole.stray, error->head.stray) / MU_STRAY_BUDGET);
}

// Between the last size that passes and the first that fails, the excess is taken as a power of the size.
static float largest_good_size(const mu_picture_measurement *result) {
    const mu_picture_error *last = &result->errors[result->error_count - 1];
    if (mu_picture_excess(last) <= 1 || result->error_count == 1) {
        return mu_picture_excess(last) <= 1 ? last->size : 0;
    }
    float within = fmaxf(mu_picture_excess(last - 1), 1e-3F);
    return last[-1].size *
           powf(last->size / last[-1].size, logf(within) / logf(within / mu_picture_excess(last)));
}

static float next_size(float size, float asked) {
    float power = exp2f(floorf(log2f(size)) + 1);
    return asked > size && asked < power ? asked : power;
}

static bool measure_from(muster_job *job, mu_picture_meter *meter, const posed_candidate *candidate,
                         float size, float asked, float ceiling, mu_picture_measurement *result) {
    *result = (mu_picture_measurement){0};
    for (bool passes = true; passes && size <= MU_MAX(ceiling, asked); size = next_size(size, asked)) {
        mu_picture_error *error = &result->errors[result->error_count++];
        if (!compare_at(job, meter, candidate, size, error)) {
            return false;
        }
        passes = mu_picture_excess(error) <= 1;
    }
    result->good_to = floorf(largest_good_size(result));
    return true;
}

bool mu_picture_meter_measure(muster_job *job, mu_picture_meter *meter, mu_picture_candidate candidate,
                              float asked, float ceiling, mu_picture_measurement *result) {
    mu_arena scratch = mu_job_arena(job);
    posed_candidate posed;
    bool ok =
        prepare_candidate(job, &scratch, meter->subject, candidate, &posed) &&
        measure_from(job, meter, &posed, FIRST_SIZE, asked, ceiling, result) &&
        (result->good_to > 0 || measure_from(job, meter, &posed, SMALLEST_SIZE, asked, ceiling, result));
    mu_arena_clear(&scratch);
    return ok;
}
