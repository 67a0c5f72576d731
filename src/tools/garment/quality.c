#include "tools/garment/quality.h"

#include "tools/garment/occluder.h"
#include "tools/support/sort.h"

#include <stdlib.h>

enum {
    MOMENTS_PER_TASK = 4
};

// What one form does at one moment.
typedef struct sample {
    float growth;
    float poke_share;
    float farthest;
    double squares;
} sample;

typedef struct worker_state {
    mu_posed_mesh *body;
    mu_posed_mesh *fitted;
    mu_posed_mesh *reference;
    mu_vec3 *live;
    mu_vec3 *plain;
    mu_occluder cloth;
} worker_state;

typedef struct measuring {
    mu_garment_fit *fit;
    const mu_garment_quality_request *request;
    mu_garment_quality *quality;
    mu_posed_mesh reference;
    mu_occluder cloth; // at rest
    worker_state *workers;
    float *rest_lengths; // of the edge that starts at each corner
    sample *samples;     // each form's, a moment at a time
} measuring;

static float poke_share(const measuring *work, worker_state *own, const mu_vec3 *positions) {
    const mu_garment_fit *fit = work->fit;
    uint32_t poking = 0;
    mu_occluder_move(&own->cloth, positions);
    for (uint32_t i = 0; i < fit->body.rest.surface.vertex_count; i++) {
        poking += work->quality->covered[i] &&
                  mu_skin_poke(&own->cloth, own->body->positions[i], own->body->normals[i], fit->body.size)
                          .at.triangle != MU_NO_TRIANGLE;
    }
    return (float)poking / (float)MU_MAX(work->quality->covered_count, 1);
}

static sample compare(const measuring *work, const mu_vec3 *positions, const mu_vec3 *reference) {
    const mu_surface *surface = &work->fit->binding.rest.surface;
    sample found = {0};
    for (size_t corner = 0; corner < 3 * (size_t)surface->triangle_count; corner++) {
        float growth = mu_edge_length(surface->indices, positions, corner) - work->rest_lengths[corner];
        found.growth = MU_MAX(found.growth, growth);
    }
    for (uint32_t i = 0; i < surface->vertex_count; i++) {
        float distance = mu_distance(positions[i], reference[i]);
        found.farthest = MU_MAX(found.farthest, distance);
        found.squares += distance * distance;
    }
    return found;
}

static void pose_forms(const measuring *work, worker_state *own, mu_moment moment,
                       const mu_vec3 *forms[MU_FORM_COUNT]) {
    const mu_garment_fit *fit = work->fit;
    mu_posed_mesh_sample(own->body, moment);
    mu_posed_mesh_sample(own->fitted, moment);
    mu_level_binding_follow(fit->job, &fit->binding, own->body, own->live, NULL);
    mu_level_binding_follow(fit->job, &work->quality->plain, own->body, own->plain, NULL);
    forms[MU_FORM_LIVE] = own->live;
    forms[MU_FORM_FITTED] = own->fitted->positions;
    forms[MU_FORM_PLAIN] = own->plain;
}

static void measure_moments(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const measuring *work = context;
    worker_state *own = &work->workers[worker];
    for (uint32_t i = begin; i < end; i++) {
        const mu_vec3 *forms[MU_FORM_COUNT];
        pose_forms(work, own, work->request->moments.items[i], forms);
        if (own->reference) {
            mu_posed_mesh_sample(own->reference, work->request->moments.items[i]);
        }
        for (size_t form = 0; form < MU_FORM_COUNT; form++) {
            sample *found = &work->samples[(size_t)i * MU_FORM_COUNT + form];
            *found = compare(work, forms[form], own->reference ? own->reference->positions : own->live);
            found->poke_share =
                i % work->request->poke_interval == 0 ? poke_share(work, own, forms[form]) : 0;
        }
    }
}

static void raise_peak(mu_peak *peak, float value, mu_moment moment) {
    if (value > peak->value) {
        *peak = (mu_peak){value, moment};
    }
}

static void sum_up(const measuring *work, size_t form) {
    mu_form_quality *total = &work->quality->forms[form];
    mu_moments moments = work->request->moments;
    uint32_t poke_moments = (moments.count + work->request->poke_interval - 1) / work->request->poke_interval;
    double squares = 0;
    total->growth = total->worst_poke = total->reference_max = (mu_peak){0, MU_REST};
    for (size_t i = 0; i < moments.count; i++) {
        const sample *found = &work->samples[i * MU_FORM_COUNT + form];
        raise_peak(&total->growth, found->growth, moments.items[i]);
        raise_peak(&total->worst_poke, found->poke_share, moments.items[i]);
        raise_peak(&total->reference_max, found->farthest, moments.items[i]);
        total->poke_share += found->poke_share / (float)poke_moments;
        squares += found->squares;
    }
    total->reference_rms = (float)sqrt(squares / moments.count / work->fit->binding.packed.vertex_count);
}

static void measure_rest(const measuring *work, float *distances) {
    const mu_posed_mesh *garment = &work->fit->binding.rest;
    const mu_garment_body *body = &work->fit->body;
    mu_garment_quality *quality = work->quality;
    size_t count = garment->surface.vertex_count;
    qsort(distances, count, sizeof *distances, mu_compare_floats);
    quality->distance_median = distances[count / 2];
    quality->distance_p95 = distances[count * 95 / 100];
    quality->distance_max = distances[count - 1];
    for (size_t corner = 0; corner < 3 * (size_t)garment->surface.triangle_count; corner++) {
        work->rest_lengths[corner] = mu_edge_length(garment->surface.indices, garment->positions, corner);
    }
    const mu_vec3 *forms[MU_FORM_COUNT];
    pose_forms(work, &work->workers[0], MU_REST, forms);
    for (size_t form = 0; form < MU_FORM_COUNT; form++) {
        quality->forms[form].rest_error = compare(work, forms[form], garment->positions).farthest;
    }
    for (uint32_t i = 0; i < body->rest.surface.vertex_count; i++) {
        quality->covered[i] =
            body->welded[i] == i && isfinite(mu_skin_clearance(&work->cloth, body->rest.positions[i],
                                                               body->rest.normals[i], body->size));
        quality->covered_count += quality->covered[i];
    }
}

static void allocate_workers(measuring *work, mu_arena *arena) {
    const mu_garment_fit *fit = work->fit;
    uint32_t count = mu_tasks_worker_count(fit->job->tasks);
    work->workers = MU_NEW(arena, worker_state, count);
    for (uint32_t i = 0; !arena->failed && i < count; i++) {
        worker_state *own = &work->workers[i];
        own->body = mu_garment_body_copies(arena, &fit->body, 1);
        own->fitted = mu_posed_mesh_copies(arena, &work->quality->fitted, 0, 1);
        if (work->request->reference) {
            own->reference = mu_posed_mesh_copies(arena, &work->reference, 0, 1);
        }
        own->live = MU_NEW(arena, mu_vec3, fit->binding.packed.vertex_count);
        own->plain = MU_NEW(arena, mu_vec3, fit->binding.packed.vertex_count);
        own->cloth = mu_occluder_copy(arena, &work->cloth);
    }
}

// The live form is measured with the garment's own morphs at zero, so the others must be too.
static bool prepare_forms(measuring *work) {
    mu_garment_fit *fit = work->fit;
    const mu_model *reference = work->request->reference;
    mu_level level;
    return mu_garment_fit_unmorphed_level(fit, fit->garment->levels, &level) &&
           mu_posed_mesh_init(fit->job, &fit->arena, fit->garment, &level, 0, &work->quality->fitted) &&
           mu_level_binding_solve(fit->job, &fit->arena, &fit->body, &fit->binding.rest, NULL, true,
                                  &work->quality->plain) &&
           (!reference ||
            mu_posed_mesh_init(fit->job, &fit->arena, reference, &reference->levels[0], 0, &work->reference));
}

bool mu_garment_measure(mu_garment_fit *fit, const mu_garment_quality_request *request,
                        mu_garment_quality *quality) {
    muster_job *job = fit->job;
    mu_arena *arena = &fit->arena;
    const mu_posed_mesh *rest = &fit->binding.rest;
    measuring work = {.fit = fit, .request = request, .quality = quality};
    *quality = (mu_garment_quality){.moment_count = request->moments.count};
    if (!mu_progress(job, "measuring", 0) || !prepare_forms(&work) ||
        !mu_occluder_init(job, arena, rest->positions, rest->surface.indices, rest->surface.triangle_count,
                          &work.cloth)) {
        return false;
    }
    allocate_workers(&work, arena);
    float *distances = MU_COPY(arena, float, fit->binding.distances, rest->surface.vertex_count);
    work.rest_lengths = MU_NEW(arena, float, 3 * (size_t)rest->surface.triangle_count);
    work.samples = MU_NEW(arena, sample, MU_FORM_COUNT * (size_t)request->moments.count);
    quality->covered = MU_NEW(arena, bool, fit->body.rest.surface.vertex_count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    measure_rest(&work, distances);
    mu_parallel_for(job->tasks, request->moments.count, MOMENTS_PER_TASK, measure_moments, &work);
    for (size_t form = 0; form < MU_FORM_COUNT; form++) {
        sum_up(&work, form);
    }
    return mu_garment_warn(fit, quality);
}
