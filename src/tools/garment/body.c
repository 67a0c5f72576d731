#include "tools/garment/body.h"

#include "tools/garment/poser.h"
#include "tools/mesh/sweep.h"

#include <stdlib.h>

#define SPOT_TOLERANCE 2e-6F // of the shape's size: rounding, and nothing that an artist made
#define WEIGHT_TOLERANCE 0.01F
#define SLIVER 1e-4F // a triangle this much thinner than it is long has no usable normal
enum {
    SEARCH_LIMIT = 64
}; // keeps a pile of vertices from taking quadratic time

// Whether two vertices follow the same joints, which may be in different skins.
static bool move_together(const mu_surface *surface, size_t a, size_t b) {
    uint32_t slots = surface->influence_count;
    float shared = 0;
    for (size_t i = a * slots; i < (a + 1) * slots; i++) {
        for (size_t j = b * slots; j < (b + 1) * slots; j++) {
            if (surface->bones[surface->vertex_bones[i]].node ==
                surface->bones[surface->vertex_bones[j]].node) {
                shared += MU_MIN(surface->vertex_weights[i], surface->vertex_weights[j]);
            }
        }
    }
    return shared > 1 - WEIGHT_TOLERANCE;
}

static void find_spots(mu_rest_shape *shape, mu_swept_vertex *sorted) {
    uint32_t count = shape->surface.vertex_count;
    float tolerance = SPOT_TOLERANCE * mu_bounds_size(mu_surface_bounds(&shape->surface, shape->positions));
    for (uint32_t i = 0; i < count; i++) {
        mu_vec3 p = shape->positions[i];
        sorted[i] = mu_sweep_vertex(p, i);
        shape->spots[i] = i;
    }
    qsort(sorted, count, sizeof *sorted, mu_sweep_compare);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertex = sorted[i].vertex;
        for (uint32_t back = 1; back <= MU_MIN(i, SEARCH_LIMIT); back++) {
            const mu_swept_vertex *other = &sorted[i - back];
            if (sorted[i].key - other->key > tolerance) {
                break;
            }
            if (mu_distance(shape->positions[vertex], shape->positions[other->vertex]) <= tolerance &&
                move_together(&shape->surface, vertex, other->vertex)) {
                shape->spots[vertex] = shape->spots[other->vertex];
                break;
            }
        }
    }
}

static mu_vec3 triangle_normal(const mu_vec3 *positions, const uint32_t *corners) {
    return mu_triangle_normal(positions[corners[0]], positions[corners[1]], positions[corners[2]]);
}

static void smooth_normals(mu_rest_shape *shape) {
    const mu_surface *surface = &shape->surface;
    for (size_t i = 0; i < 3 * (size_t)surface->triangle_count; i++) {
        uint32_t vertex = surface->indices[i];
        mu_vec3 normal = triangle_normal(shape->positions, surface->indices + i / 3 * 3);
        // A mirrored node turns its triangles over, and its normals say so.
        float side = mu_dot(normal, shape->normals[vertex]) < 0 ? -1 : 1;
        mu_vec3 *sum = &shape->smoothed[shape->spots[vertex]];
        *sum = mu_add_scaled(*sum, normal, side);
    }
    for (uint32_t i = 0; i < surface->vertex_count; i++) {
        shape->smoothed[i] = mu_normalize(shape->smoothed[shape->spots[i]]);
    }
}

static bool check_finite(muster_job *job, const mu_model *model, const mu_rest_shape *shape) {
    for (uint32_t i = 0; i < shape->surface.vertex_count; i++) {
        if (!(mu_length(shape->positions[i]) < 1e6F)) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                               "%s: vertex %u is more than 1000 km away; check the model's scale",
                               model->path, i);
        }
    }
    return true;
}

bool mu_rest_shape_init(muster_job *job, mu_arena *arena, const mu_model *model, const mu_level *level,
                        mu_rest_shape *shape) {
    if (!mu_surface_init(job, arena, model, level, &shape->surface)) {
        return false;
    }
    uint32_t count = shape->surface.vertex_count;
    mu_poser *poser = mu_posers_create(arena, model, &shape->surface, 1);
    shape->smoothed = MU_NEW(arena, mu_vec3, count);
    shape->spots = MU_NEW(arena, uint32_t, count);
    mu_swept_vertex *sorted = MU_NEW(arena, mu_swept_vertex, count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    mu_poser_sample(poser, MU_REST);
    shape->positions = poser->positions;
    shape->normals = poser->normals;
    shape->palette = poser->palette;
    if (!check_finite(job, model, shape)) {
        return false;
    }
    find_spots(shape, sorted);
    smooth_normals(shape);
    mu_arena_release(arena, sorted);
    return true;
}

// For each spot, the vertex there whose normal is the most like the surface's.
static void choose_spokesmen(const mu_rest_shape *rest, uint32_t *spokesmen) {
    for (uint32_t i = 0; i < rest->surface.vertex_count; i++) {
        spokesmen[i] = i;
    }
    for (uint32_t i = 0; i < rest->surface.vertex_count; i++) {
        uint32_t *chosen = &spokesmen[rest->spots[i]];
        if (mu_dot(rest->normals[i], rest->smoothed[i]) > mu_dot(rest->normals[*chosen], rest->smoothed[i])) {
            *chosen = i;
        }
    }
}

static bool has_area(const mu_vec3 *positions, const uint32_t *corners) {
    float longest = 0;
    for (int i = 0; i < 3; i++) {
        longest = MU_MAX(longest, mu_distance(positions[corners[i]], positions[corners[(i + 1) % 3]]));
    }
    return mu_length(triangle_normal(positions, corners)) > SLIVER * longest * longest;
}

static void keep_triangles(mu_garment_body *body, const uint32_t *spokesmen) {
    const mu_rest_shape *rest = &body->rest;
    for (size_t triangle = 0; triangle < rest->surface.triangle_count; triangle++) {
        uint32_t *corners = body->indices + 3 * (size_t)body->triangle_count;
        for (size_t i = 0; i < 3; i++) {
            uint32_t vertex = rest->surface.indices[3 * triangle + i];
            uint32_t spokesman = spokesmen[rest->spots[vertex]];
            // The two sides of a sheet stay apart: their normals would cancel.
            corners[i] = mu_dot(rest->normals[vertex], rest->normals[spokesman]) > -0.5F ? spokesman : vertex;
        }
        body->triangle_count += has_area(rest->positions, corners);
    }
}

bool mu_garment_body_init(muster_job *job, mu_arena *arena, const mu_model *model, mu_garment_body *body) {
    *body = (mu_garment_body){.model = model};
    mu_rest_shape *rest = &body->rest;
    if (!mu_rest_shape_init(job, arena, model, &model->levels[0], rest)) {
        return false;
    }
    uint32_t *spokesmen = MU_NEW(arena, uint32_t, rest->surface.vertex_count);
    body->indices = MU_NEW(arena, uint32_t, 3 * (size_t)rest->surface.triangle_count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    choose_spokesmen(rest, spokesmen);
    keep_triangles(body, spokesmen);
    if (body->triangle_count == 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                           "%s: the body has no triangles to bind to; export it with its mesh", model->path);
    }
    body->size = mu_bounds_size(mu_surface_bounds(&rest->surface, rest->positions));
    const mu_bvh *tree = mu_bvh_build(job, arena, rest->positions, body->indices, body->triangle_count);
    if (!tree || !mu_posed_bvh_init(&body->search, arena, tree)) {
        return mu_fail_memory(&job->error);
    }
    mu_bvh_refit(&body->search, rest->positions);
    return mu_garment_poses_init(job, model, &rest->surface, &body->training);
}

void mu_garment_body_release(mu_garment_body *body) {
    muster_model_destroy(body->training.model);
    body->training.model = NULL;
}

typedef struct tracking {
    const mu_garment_body *body;
    mu_track *const *tracks;
    mu_poser *posers;
} tracking;

static void track_poses(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const tracking *work = context;
    const mu_rest_shape *rest = &work->body->rest;
    mu_poser *poser = &work->posers[worker];
    for (uint32_t pose = begin; pose < end; pose++) {
        mu_poser_sample(poser, work->body->training.moments[pose]);
        for (uint32_t bone = 0; bone < rest->surface.bone_count; bone++) {
            mu_matrix unrest;
            (void)mu_matrix_invert(&rest->palette[bone], &unrest);
            poser->palette[bone] = mu_matrix_multiply(&poser->palette[bone], &unrest);
        }
        for (uint32_t vertex = 0; vertex < rest->surface.vertex_count; vertex++) {
            mu_track *track = work->tracks[vertex];
            if (track) {
                track->positions[pose] = poser->positions[vertex];
                track->normals[pose] = poser->normals[vertex];
                track->turns[pose] = mu_surface_vertex_matrix(&rest->surface, poser->palette, vertex);
            }
        }
    }
}

bool mu_bind_body_track(muster_job *job, const mu_garment_body *body, mu_track *const *tracks) {
    mu_arena scratch = mu_job_arena(job);
    tracking work = {body, tracks, NULL};
    work.posers = mu_posers_create(&scratch, body->training.model, &body->rest.surface,
                                   mu_tasks_worker_count(job->tasks));
    bool ok = mu_job_check(job, &scratch);
    if (ok) {
        mu_parallel_for(job->tasks, MU_GARMENT_POSES, 8, track_poses, &work);
    }
    mu_arena_clear(&scratch);
    return ok;
}
