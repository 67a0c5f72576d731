#include "tools/measure/subject.h"

#include "base/thread.h"
#include "tools/measure/head.h"

#define MARGIN_PIXELS 3 // around the source, for what a level adds to it
#define MARGIN_SHARE 0.02F
#define WIDEST_FRAME 2.5F // sizes: a prop that a clip throws further is left out of the picture

// Point samples make an edge's position uncertain. With four across a pixel that is 1% of the budget.
#define SMALL_SAMPLES 4
#define LARGE_SAMPLES 2
#define LARGE_ABOVE 256 // pixels
#define ROUGH_ABOVE 40

typedef struct shot_queue {
    mu_shot_task *task;
    void *context;
    uint32_t count;
    mu_atomic next;
} shot_queue;

typedef struct photo_session {
    const mu_subject *subject;
    mu_shot_purpose purpose;
    int32_t samples;
    mu_picture_set *set;
    mu_posed_mesh *meshes; // per worker
    mu_renderer *renderers;
} photo_session;

uint32_t mu_picture_workers(const muster_job *job) {
    return MU_MIN(mu_tasks_worker_count(job->tasks), MU_MAX_PICTURE_WORKERS);
}

static void take_shots(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)end;
    (void)worker;
    shot_queue *queue = context;
    for (uint32_t i = mu_atomic_add(&queue->next, 1); i < queue->count; i = mu_atomic_add(&queue->next, 1)) {
        queue->task(queue->context, i, begin);
    }
}

void mu_for_each_shot(muster_job *job, uint32_t count, mu_shot_task *task, void *context) {
    shot_queue queue = {.task = task, .context = context, .count = count};
    mu_parallel_for(job->tasks, MU_MIN(mu_picture_workers(job), count), 1, take_shots, &queue);
}

bool mu_subject_init(muster_job *job, mu_arena *arena, const mu_level *level, const mu_frames *frames,
                     const mu_texture_cache *textures, float size, mu_subject *subject) {
    *subject = (mu_subject){.frames = frames, .textures = textures, .size = size > 0 ? size : 1};
    if (!mu_posed_mesh_init(job, arena, textures->model, level, MU_WITH_ENGINE_NORMALS | MU_WITH_ALL_SHOWN,
                            &subject->rest)) {
        return false;
    }
    for (size_t i = 0; i < level->parts.count; i++) {
        subject->last_group = MU_MAX(subject->last_group, level->parts.items[i].group);
    }
    mu_appearance_init(arena, textures, &subject->rest.surface, &subject->appearance);
    subject->head = mu_head_vertices(arena, &subject->rest);
    return mu_job_check(job, arena);
}

float *mu_subject_areas(mu_arena *arena, const mu_subject *subject) {
    const mu_surface *surface = &subject->rest.surface;
    float *areas = MU_NEW(arena, float, surface->triangle_count);
    for (size_t i = 0; areas && i < surface->triangle_count; i++) {
        areas[i] = mu_length(mu_corners_normal(surface->indices + 3 * i, subject->rest.positions)) / 2;
    }
    return areas;
}

static size_t picture_bytes(const mu_viewport *viewport) {
    return (size_t)viewport->width * viewport->height * MU_PIXEL_BYTES;
}

size_t mu_picture_set_bytes(const mu_picture_set *set) {
    size_t most = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        most = MU_MAX(most, picture_bytes(&set->viewports[i]));
    }
    return most;
}

// In the shot's axes.
typedef struct seen_bounds {
    mu_bounds whole;
    mu_bounds head;
} seen_bounds;

static seen_bounds find_bounds(const mu_subject *subject, const mu_posed_mesh *mesh, const mu_matrix *axes) {
    seen_bounds seen = {mu_bounds_empty(), mu_bounds_empty()};
    mu_vec3 mean = {0};
    for (size_t triangle = 0; triangle < mesh->surface.triangle_count; triangle++) {
        const uint32_t *corners = mesh->surface.indices + 3 * triangle;
        for (int corner = 0; corner < 3; corner++) {
            mu_vec3 point = mu_matrix_vector(axes, mesh->positions[corners[corner]]);
            seen.whole = mu_bounds_include(seen.whole, point);
            seen.head = subject->head && subject->head[corners[corner]] ? mu_bounds_include(seen.head, point)
                                                                        : seen.head;
        }
        mean = mu_add_scaled(mean, mesh->positions[corners[0]], 1 / (float)mesh->surface.triangle_count);
    }
    mean = mu_matrix_vector(axes, mean);
    float reach = WIDEST_FRAME * subject->size / 2;
    seen.whole.min.x = fmaxf(seen.whole.min.x, mean.x - reach);
    seen.whole.min.y = fmaxf(seen.whole.min.y, mean.y - reach);
    seen.whole.max.x = fminf(seen.whole.max.x, mean.x + reach);
    seen.whole.max.y = fminf(seen.whole.max.y, mean.y + reach);
    seen.whole.min.z = mean.z;
    return seen;
}

// Also for a value that is not finite.
static int32_t whole_within(float value, int32_t low, int32_t high) {
    return value > (float)low ? (int32_t)MU_MIN(value, (float)high) : low;
}

// The body gets every third shot, and the parts take turns at the others.
static uint32_t group_of_shot(const mu_subject *subject, uint32_t number) {
    return number % 3 == 0 || subject->last_group == 0 ? 0
                                                       : 1 + (number - number / 3 - 1) % subject->last_group;
}

static void frame_shot(void *context, uint32_t number, uint32_t worker) {
    const photo_session *session = context;
    const mu_subject *subject = session->subject;
    mu_shot shot =
        mu_shot_at(subject->textures->model, subject->frames, session->purpose, subject->first_shot + number);
    mu_posed_mesh_sample(&session->meshes[worker], shot.moment);
    seen_bounds seen = find_bounds(subject, &session->meshes[worker], &shot.axes);

    float size = session->set->size;
    float scale = size / subject->size;
    float margin = MARGIN_PIXELS + MARGIN_SHARE * size;
    mu_vec3 offset =
        mu_add_scaled(mu_v3(margin + shot.jitter[0], margin + shot.jitter[1], 0), seen.whole.min, -scale);
    mu_vec3 far_corner = mu_add_scaled(offset, seen.whole.max, scale);
    int32_t widest = (int32_t)(WIDEST_FRAME * size + 2 * margin) + 2;
    mu_viewport *viewport = &session->set->viewports[number];
    *viewport = (mu_viewport){.light = shot.light,
                              .width = whole_within(far_corner.x + margin + 1, MARGIN_PIXELS, widest),
                              .height = whole_within(far_corner.y + margin + 1, MARGIN_PIXELS, widest),
                              .group = group_of_shot(subject, number),
                              .samples = session->samples};
    mu_viewport_aim(viewport, &shot.axes, scale, offset);

    mu_vec3 low = mu_add_scaled(offset, seen.head.min, scale);
    mu_vec3 high = mu_add_scaled(offset, seen.head.max, scale);
    session->set->pictures[number] =
        (mu_shot_picture){.moment = shot.moment,
                          .head = {whole_within(low.x - 1, 1, viewport->width - 1),
                                   whole_within(low.y - 1, 1, viewport->height - 1),
                                   whole_within(high.x + 2, 1, viewport->width - 1),
                                   whole_within(high.y + 2, 1, viewport->height - 1)}};
}

bool mu_subject_frame(muster_job *job, mu_arena *arena, const mu_subject *subject, mu_shot_purpose purpose,
                      uint32_t count, float size, int32_t samples, mu_picture_set *set) {
    mu_arena scratch = mu_job_arena(job);
    *set = (mu_picture_set){size, count, MU_NEW(arena, mu_viewport, count),
                            MU_NEW(arena, mu_shot_picture, count)};
    photo_session session = {subject, purpose, samples, set,
                             .meshes =
                                 mu_posed_mesh_copies(&scratch, &subject->rest, 0, mu_picture_workers(job))};
    bool ok = mu_job_check(job, arena) && mu_job_check(job, &scratch);
    if (ok) {
        mu_for_each_shot(job, count, frame_shot, &session);
    }
    mu_arena_clear(&scratch);
    return ok;
}

static void draw_shot(void *context, uint32_t number, uint32_t worker) {
    const photo_session *session = context;
    mu_posed_mesh_sample(&session->meshes[worker], session->set->pictures[number].moment);
    mu_renderer_draw(&session->renderers[worker], &session->set->viewports[number], &session->meshes[worker]);
    mu_renderer_resolve(&session->renderers[worker], session->set->pictures[number].pixels);
}

int32_t mu_subject_samples(const mu_subject *subject, float size) {
    return size > (subject->is_rough ? ROUGH_ABOVE : LARGE_ABOVE) ? LARGE_SAMPLES : SMALL_SAMPLES;
}

bool mu_subject_photograph(muster_job *job, mu_arena *arena, const mu_subject *subject,
                           mu_shot_purpose purpose, uint32_t count, float size, mu_picture_set *set) {
    if (!mu_subject_frame(job, arena, subject, purpose, count, size, mu_subject_samples(subject, size),
                          set)) {
        return false;
    }
    size_t bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        bytes += picture_bytes(&set->viewports[i]);
    }
    uint8_t *pixels = MU_NEW(arena, uint8_t, bytes);
    for (uint32_t i = 0; pixels && i < count; pixels += picture_bytes(&set->viewports[i++])) {
        set->pictures[i].pixels = pixels;
    }
    mu_arena scratch = mu_job_arena(job);
    uint32_t workers = mu_picture_workers(job);
    photo_session session = {
        .set = set,
        .meshes = mu_posed_mesh_copies(&scratch, &subject->rest, MU_WITH_ENGINE_NORMALS, workers),
        .renderers =
            mu_renderers_create(job, &scratch, &subject->appearance, set->viewports, count, workers)};
    bool ok = mu_job_check(job, arena) && mu_job_check(job, &scratch);
    if (ok) {
        mu_for_each_shot(job, count, draw_shot, &session);
    }
    mu_arena_clear(&scratch);
    return ok;
}
