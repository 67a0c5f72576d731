#include "tools/garment/body.h"

#define SLIVER 1e-4F          // a triangle this much thinner than it is long has no usable normal
#define OPPOSITE_SIDE (-0.5F) // a cosine; normals further apart belong to the two sides of a sheet
#define AVOIDED_SHARE 0.3F    // of a triangle's weight, on bones that the artist excluded
enum {
    POSES_PER_TASK = 8
};

// Per welded vertex, the one of its vertices whose normal is the most like the surface's.
static void choose_representatives(const mu_posed_mesh *rest, uint32_t own_count, mu_rest_weld weld,
                                   uint32_t *representatives) {
    for (uint32_t i = 0; i < rest->surface.vertex_count; i++) {
        representatives[i] = i;
    }
    for (uint32_t i = 0; i < rest->surface.vertex_count; i++) {
        uint32_t *chosen = &representatives[weld.welded[i]];
        if ((i < own_count) == (*chosen < own_count) &&
            mu_dot(rest->normals[i], weld.normals[i]) > mu_dot(rest->normals[*chosen], weld.normals[i])) {
            *chosen = i;
        }
    }
}

static bool has_area(const mu_vec3 *positions, const uint32_t *corners) {
    float longest = 0;
    for (uint32_t i = 0; i < 3; i++) {
        longest = MU_MAX(longest, mu_edge_length(corners, positions, i));
    }
    return mu_length(mu_corners_normal(corners, positions)) > SLIVER * longest * longest;
}

static bool is_avoided(const mu_surface *surface, const mu_garment_skin *skin, const uint32_t *corners) {
    uint32_t part = mu_surface_submesh_of_vertex(surface, corners[0])->part_index;
    float share = 0;
    for (size_t i = 0; i < 3 * (size_t)surface->influence_count; i++) {
        size_t slot = (size_t)corners[i % 3] * surface->influence_count + i / 3;
        uint32_t node = (uint32_t)surface->bones[surface->vertex_bones[slot]].node;
        share +=
            node < skin->own_node_count && skin->avoided_nodes[node] ? surface->vertex_weights[slot] / 3 : 0;
    }
    return share > AVOIDED_SHARE || (part < skin->own_part_count && skin->avoided_parts[part]);
}

static void list_triangles(mu_garment_body *body, const mu_garment_skin *skin,
                           const uint32_t *representatives) {
    const mu_posed_mesh *rest = &body->rest;
    for (size_t triangle = 0; triangle < rest->surface.triangle_count; triangle++) {
        uint32_t *corners = body->indices + 3 * (size_t)body->triangle_count;
        for (size_t i = 0; i < 3; i++) {
            uint32_t vertex = rest->surface.indices[3 * triangle + i];
            uint32_t other = representatives[body->welded[vertex]];
            corners[i] = mu_dot(rest->normals[vertex], rest->normals[other]) > OPPOSITE_SIDE ? other : vertex;
        }
        const uint32_t *original = rest->surface.indices + 3 * triangle;
        body->triangle_count +=
            has_area(rest->positions, corners) && !is_avoided(&rest->surface, skin, original);
        body->own_triangle_count =
            original[0] < body->own_vertex_count ? body->triangle_count : body->own_triangle_count;
    }
}

static bool build_driver(muster_job *job, mu_arena *arena, mu_garment_body *body) {
    mu_posed_bvh *driver = MU_NEW(arena, mu_posed_bvh, 1);
    body->driver = driver;
    return mu_job_check(job, arena) && mu_posed_bvh_build(job, arena, body->rest.positions, body->indices,
                                                          body->own_triangle_count, driver);
}

bool mu_garment_body_init(muster_job *job, mu_arena *arena, const mu_model *model,
                          const mu_garment_skin *skin, mu_garment_body *body) {
    *body = (mu_garment_body){.model = mu_model_view(job, model), .own_part_count = skin->own_part_count};
    mu_posed_mesh *rest = &body->rest;
    mu_rest_weld weld;
    if (!body->model || !mu_rest_mesh_init(job, arena, body->model, &model->levels[0], rest) ||
        !mu_rest_mesh_weld(job, arena, rest, &weld)) {
        return false;
    }
    uint32_t *representatives = MU_NEW(arena, uint32_t, rest->surface.vertex_count);
    body->indices = MU_NEW(arena, uint32_t, 3 * (size_t)rest->surface.triangle_count);
    body->welded = weld.welded;
    if (!mu_job_check(job, arena)) {
        return false;
    }
    for (uint32_t i = 0; i < rest->surface.submesh_count; i++) {
        const mu_submesh *submesh = &rest->surface.submeshes[i];
        body->own_vertex_count +=
            submesh->part_index < skin->own_part_count ? submesh->primitive->vertex_count : 0;
    }
    choose_representatives(rest, body->own_vertex_count, weld, representatives);
    list_triangles(body, skin, representatives);
    if (body->own_triangle_count == 0) {
        return MU_JOB_FAIL(
            job, MUSTER_ERROR_DATA,
            "%s: the body has no triangles to bind to; export it with its mesh, and exclude less of it",
            model->path);
    }
    if (skin->binds_own_alone && body->own_triangle_count < body->triangle_count &&
        !build_driver(job, arena, body)) {
        return false;
    }
    body->size = mu_bounds_size(mu_posed_mesh_bounds(rest));
    return mu_posed_bvh_build(job, arena, rest->positions, body->indices, body->triangle_count, &body->bvh) &&
           mu_garment_poses_init(job, model, &rest->surface, body->model, &body->training);
}

void mu_garment_body_release(mu_garment_body *body) {
    muster_model_destroy(body->model);
    body->model = NULL;
}

typedef struct recording {
    const mu_garment_body *body;
    mu_body_trajectory *const *trajectories;
    mu_posed_mesh *meshes; // per worker
} recording;

static void record_poses(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    const recording *work = context;
    const mu_posed_mesh *rest = &work->body->rest;
    mu_posed_mesh *posed = &work->meshes[worker];
    for (uint32_t pose = begin; pose < end; pose++) {
        mu_posed_mesh_sample(posed, work->body->training.moments[pose]);
        // Make the palette start from the rest pose, in place of the bind pose.
        for (uint32_t bone = 0; bone < rest->surface.bone_count; bone++) {
            mu_matrix inverse_rest;
            (void)mu_matrix_invert(&rest->palette[bone], &inverse_rest);
            posed->palette[bone] = mu_matrix_multiply(&posed->palette[bone], &inverse_rest);
        }
        for (uint32_t vertex = 0; vertex < rest->surface.vertex_count; vertex++) {
            mu_body_trajectory *trajectory = work->trajectories[vertex];
            if (trajectory) {
                trajectory->positions[pose] = posed->positions[vertex];
                trajectory->normals[pose] = posed->normals[vertex];
                trajectory->transforms[pose] =
                    mu_surface_vertex_matrix(&rest->surface, posed->palette, vertex);
            }
        }
    }
}

bool mu_garment_body_record(muster_job *job, const mu_garment_body *body,
                            mu_body_trajectory *const *trajectories) {
    mu_arena scratch = mu_job_arena(job);
    recording work = {body, trajectories,
                      mu_garment_body_copies(&scratch, body, mu_tasks_worker_count(job->tasks))};
    bool ok = mu_job_check(job, &scratch);
    if (ok) {
        mu_parallel_for(job->tasks, MU_GARMENT_POSES, POSES_PER_TASK, record_poses, &work);
    }
    mu_arena_clear(&scratch);
    return ok;
}
