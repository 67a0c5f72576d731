// Carrying a garment from the body that it was made for to another.
//
//  1. The garment is fitted to its own body, and both are skinned into the pose and build of the new one.
//  2. The old body's skin is drawn onto the new one's: vertex for vertex if they are one mesh, and otherwise
//     by non-rigid ICP, from stiff to supple (after Amberg and others, "Optimal Step Nonrigid ICP Algorithms
//     for Surface Registration", 2007, with a translation per vertex).
//  3. The garment moves as the skin that it is bound to did, smoothed so that folds keep their shape.
//  4. It is lifted wherever the new skin, which the old one covered, would show.
#include "tools/garment/garment_fit.h"
#include "tools/garment/graph.h"
#include "tools/garment/match_build.h"
#include "tools/garment/occluder.h"
#include "tools/rig/rotation.h"

#include <string.h>

// In body sizes.
#define ICP_REACH 0.06F
#define CLEARANCE 0.002F // at least, where the garment had that much
#define DEEPEST_POKE 0.015F
#define MISMATCH 0.02F // a mean distance between the skins that is left after ICP

#define SAME_FACING 0.3F  // a cosine
#define LIFT_FALLOFF 0.7F // from a vertex to its neighbours
enum {
    ICP_ROUNDS = 6,
    FIRST_SWEEPS = 96, // of smoothing; each round has half as many
    CLOTH_SWEEPS = 6,
    LIFT_ROUNDS = 8
};

// A welded mesh, and how far each vertex has been moved from the graph's own positions at the start.
typedef struct sheet {
    mu_garment_graph graph;
    mu_vec3 *start;
    mu_vec3 *shifts;
    mu_vec3 *goals; // of the shifts
    float *pulls;   // toward the goals, against 1 for the neighbours
    mu_vec3 *spare;
} sheet;

typedef struct refitter {
    muster_job *job;
    mu_arena scratch;
    const mu_garment_body *body; // the new one
    mu_garment_fit old;
    mu_posed_mesh *old_body; // these two in the new one's pose and build
    mu_posed_mesh garment;
    sheet skin;
    sheet cloth;
    mu_vec3 facing; // of the vertex being drawn
} refitter;

static bool init_sheet(refitter *work, const mu_posed_mesh *mesh, const uint32_t *welded, sheet *made) {
    const mu_surface *surface = &mesh->surface;
    mu_garment_graph_input input = {mesh->positions,       mesh->positions,  welded,
                                    surface->vertex_count, surface->indices, surface->triangle_count};
    if (!mu_garment_graph_build(&work->scratch, &input, &made->graph)) {
        return mu_fail_memory(&work->job->error);
    }
    uint32_t count = made->graph.vertex_count;
    mu_garment_graph_update_normals(&made->graph);
    made->start = MU_COPY(&work->scratch, mu_vec3, made->graph.positions, count);
    made->shifts = MU_NEW(&work->scratch, mu_vec3, count);
    made->goals = MU_NEW(&work->scratch, mu_vec3, count);
    made->pulls = MU_NEW(&work->scratch, float, count);
    made->spare = MU_NEW(&work->scratch, mu_vec3, count);
    return mu_job_check(work->job, &work->scratch);
}

static void apply_shifts(sheet *own) {
    for (uint32_t i = 0; i < own->graph.vertex_count; i++) {
        own->graph.positions[i] = mu_add(own->start[i], own->shifts[i]);
    }
    mu_garment_graph_update_normals(&own->graph);
}

// Gauss-Seidel on  pull (shift - goal) + (shift - the neighbours' mean) = 0.
static void relax_shifts(sheet *own, int sweeps) {
    const mu_garment_graph *graph = &own->graph;
    for (int sweep = 0; sweep < sweeps; sweep++) {
        for (uint32_t i = 0; i < graph->vertex_count; i++) {
            uint32_t count = graph->first_edges[i + 1] - graph->first_edges[i];
            mu_vec3 sum = count > 0 ? mu_v3(0, 0, 0) : own->goals[i];
            for (uint32_t edge = graph->first_edges[i]; edge < graph->first_edges[i + 1]; edge++) {
                sum = mu_add_scaled(sum, own->shifts[graph->edges.items[edge].to], 1 / (float)count);
            }
            own->shifts[i] =
                mu_scale(mu_add_scaled(sum, own->goals[i], own->pulls[i]), 1 / (1 + own->pulls[i]));
        }
    }
    apply_shifts(own);
}

static bool take_build(refitter *work) {
    const mu_garment_fit *old = &work->old;
    mu_level unmorphed;
    work->old_body = mu_garment_body_copies(&work->scratch, &old->body, 1);
    if (!mu_job_check(work->job, &work->scratch) ||
        !mu_garment_fit_unmorphed_level(&work->old, old->garment->levels, &unmorphed) ||
        !mu_posed_mesh_init(work->job, &work->scratch, old->garment, &unmorphed, 0, &work->garment) ||
        !mu_match_build(work->job, &old->body.rest, &work->body->rest, work->old_body->pose.worlds)) {
        return false;
    }
    memcpy(work->garment.pose.worlds, work->old_body->pose.worlds,
           old->original_body->nodes.count * sizeof(mu_matrix));
    mu_posed_mesh_update(work->old_body);
    mu_posed_mesh_update(&work->garment);
    mu_rest_weld weld;
    return mu_rest_mesh_weld(work->job, &work->scratch, &old->binding.rest, &weld) &&
           init_sheet(work, &work->garment, weld.welded, &work->cloth) &&
           init_sheet(work, work->old_body, old->body.welded, &work->skin);
}

static bool is_one_mesh(const mu_garment_body *a, const mu_garment_body *b) {
    const mu_surface *first = &a->rest.surface;
    return first->vertex_count == b->own_vertex_count &&
           first->triangle_count <= b->rest.surface.triangle_count &&
           memcmp(first->indices, b->rest.surface.indices,
                  3 * (size_t)first->triangle_count * sizeof(uint32_t)) == 0;
}

// A mirrored body's triangles are wound the other way, so its normals say which side is out.
static mu_vec3 turned_out(mu_vec3 by_winding, mu_vec3 normal) {
    return mu_scale(by_winding, mu_dot(by_winding, normal) < 0 ? -1.0F : 1.0F);
}

static bool faces_alike(void *context, uint32_t triangle) {
    const refitter *work = context;
    const mu_posed_mesh *rest = &work->body->rest;
    const uint32_t *corners = work->body->indices + 3 * (size_t)triangle;
    mu_vec3 normal = turned_out(mu_corners_normal(corners, rest->positions), rest->normals[corners[0]]);
    return mu_dot(normal, work->facing) > SAME_FACING * mu_length(normal);
}

static void draw_skin(refitter *work) {
    const mu_garment_body *body = work->body;
    sheet *skin = &work->skin;
    mu_vec3 *outward = skin->spare;
    for (uint32_t i = 0; i < work->old_body->surface.vertex_count; i++) {
        outward[skin->graph.of_mesh_vertex[i]] = work->old_body->normals[i];
    }
    for (int round = 0; round < ICP_ROUNDS; round++) {
        for (uint32_t i = 0; i < skin->graph.vertex_count; i++) {
            mu_bvh_query query = {skin->graph.positions[i], MU_NO_TRIANGLE, ICP_REACH * body->size,
                                  faces_alike, work};
            work->facing = turned_out(skin->graph.normals[i], outward[i]);
            mu_surface_point at = mu_bvh_search(&body->bvh, &query).at;
            bool is_found = at.triangle != MU_NO_TRIANGLE;
            skin->goals[i] =
                is_found ? mu_sub(mu_interpolate(at, body->rest.positions, body->indices), skin->start[i])
                         : skin->shifts[i];
            skin->pulls[i] = is_found ? (float)(2 << round) / FIRST_SWEEPS : 0;
        }
        relax_shifts(skin, FIRST_SWEEPS >> round);
    }
}

static void move_skin(refitter *work) {
    sheet *skin = &work->skin;
    if (!is_one_mesh(&work->old.body, work->body)) {
        draw_skin(work);
        return;
    }
    for (uint32_t i = 0; i < work->old_body->surface.vertex_count; i++) {
        uint32_t welded = skin->graph.of_mesh_vertex[i];
        skin->shifts[welded] = mu_sub(work->body->rest.positions[i], skin->start[welded]);
    }
    apply_shifts(skin);
}

// Gives the mean distance that is left between the two skins under the garment.
static float move_cloth(refitter *work) {
    const mu_level_binding *binding = &work->old.binding;
    sheet *cloth = &work->cloth;
    double gaps = 0;
    for (uint32_t i = 0; i < binding->rest.surface.vertex_count; i++) {
        const mu_vertex_binding *own = &binding->vertices[i];
        uint32_t welded = cloth->graph.of_mesh_vertex[i];
        mu_vec3 shift = mu_v3(0, 0, 0);
        for (uint32_t slot = 0; slot < own->count; slot++) {
            shift =
                mu_add_scaled(shift, work->skin.shifts[work->skin.graph.of_mesh_vertex[own->vertices[slot]]],
                              mu_vertex_binding_weight(own, slot));
        }
        cloth->shifts[welded] = cloth->goals[welded] = shift;
        // Tight cloth takes the new skin's detail, and loose cloth does not.
        float looseness = binding->distances[i] / (CLEARANCE * work->old.body.size);
        cloth->pulls[welded] = 16 / (1 + looseness * looseness);
        mu_vec3 under = work->skin.graph.positions[work->skin.graph.of_mesh_vertex[own->vertices[0]]];
        gaps += mu_bvh_closest(&work->body->bvh, under, MU_NO_TRIANGLE).distance;
    }
    relax_shifts(cloth, CLOTH_SWEEPS);
    return (float)(gaps / binding->rest.surface.vertex_count);
}

// Per vertex of the new body: the room to leave above it, or a negative number where the old skin was bare.
static float *find_margins(refitter *work) {
    const mu_garment_body *old = &work->old.body;
    const mu_posed_mesh *cloth = &work->old.binding.rest;
    const mu_posed_mesh *rest = &work->body->rest;
    const mu_garment_graph *skin = &work->skin.graph;
    float *margins = MU_NEW(&work->scratch, float, rest->surface.vertex_count);
    mu_occluder cover;
    mu_posed_bvh moved;
    if (!mu_job_check(work->job, &work->scratch) ||
        !mu_occluder_init(work->job, &work->scratch, cloth->positions, cloth->surface.indices,
                          cloth->surface.triangle_count, &cover) ||
        !mu_posed_bvh_build(work->job, &work->scratch, skin->positions, skin->indices, skin->triangle_count,
                            &moved)) {
        return NULL;
    }
    for (uint32_t i = 0; i < rest->surface.vertex_count; i++) {
        mu_surface_point at = mu_bvh_closest(&moved, rest->positions[i], MU_NO_TRIANGLE).at;
        float clearance = INFINITY;
        if (at.triangle != MU_NO_TRIANGLE) {
            mu_vec3 normal = mu_normalize(mu_interpolate(at, old->rest.normals, old->rest.surface.indices));
            mu_vec3 point = mu_posed_mesh_point(&old->rest, at);
            clearance = mu_skin_clearance(&cover, point, normal, old->size);
            // Skin that only just came through was meant to be covered too.
            bool poked = isinf(clearance) &&
                         mu_skin_poke(&cover, point, normal, old->size).distance < DEEPEST_POKE * old->size;
            clearance = poked ? CLEARANCE * old->size : clearance;
        }
        margins[i] = isinf(clearance) ? -1 : MU_MIN(clearance / old->size, CLEARANCE) * work->body->size;
    }
    return margins;
}

static void raise_lift(mu_vec3 *lift, mu_vec3 wanted) {
    *lift = mu_dot(wanted, wanted) > mu_dot(*lift, *lift) ? wanted : *lift;
}

static void find_lifts(const refitter *work, const mu_occluder *cover, const float *margins, mu_vec3 *lifts) {
    const mu_garment_body *body = work->body;
    const mu_garment_graph *graph = &work->cloth.graph;
    for (size_t corner = 0; corner < 3 * (size_t)body->triangle_count; corner++) {
        uint32_t vertex = body->indices[corner];
        mu_vec3 normal = body->rest.normals[vertex];
        mu_vec3 raised = mu_add_scaled(body->rest.positions[vertex], normal, margins[vertex]);
        mu_hit hit = margins[vertex] < 0 ? MU_NO_HIT : mu_skin_poke(cover, raised, normal, body->size);
        for (size_t i = 0; hit.distance < DEEPEST_POKE * body->size && i < 3; i++) {
            raise_lift(&lifts[graph->indices[3 * (size_t)hit.at.triangle + i]],
                       mu_scale(normal, hit.distance));
        }
    }
    // A coarse body has too few vertices to push a fine garment out of its faces.
    for (uint32_t i = 0; i < graph->vertex_count; i++) {
        mu_surface_point at = mu_bvh_closest(&body->bvh, graph->positions[i], MU_NO_TRIANGLE).at;
        const uint32_t *corners = body->indices + 3 * (size_t)at.triangle;
        float margin = MU_MIN(margins[corners[0]], MU_MIN(margins[corners[1]], margins[corners[2]]));
        mu_vec3 normal = mu_normalize(mu_interpolate(at, body->rest.normals, body->indices));
        float depth = margin - mu_dot(mu_sub(graph->positions[i],
                                             mu_interpolate(at, body->rest.positions, body->indices)),
                                      normal);
        if (margin >= 0 && depth > 0 && depth < DEEPEST_POKE * body->size &&
            mu_dot(normal, graph->normals[i]) > 0) {
            raise_lift(&lifts[i], mu_scale(normal, depth));
        }
    }
}

static bool lift_cloth(refitter *work) {
    sheet *cloth = &work->cloth;
    const mu_garment_graph *graph = &cloth->graph;
    const float *margins = find_margins(work);
    mu_occluder cover;
    if (!margins || !mu_occluder_init(work->job, &work->scratch, graph->positions, graph->indices,
                                      graph->triangle_count, &cover)) {
        return false;
    }
    for (int round = 0; round < LIFT_ROUNDS; round++) {
        memset(cloth->goals, 0, graph->vertex_count * sizeof *cloth->goals);
        find_lifts(work, &cover, margins, cloth->goals);
        memcpy(cloth->spare, cloth->goals, graph->vertex_count * sizeof *cloth->goals);
        for (size_t i = 0; i < graph->edges.count; i++) {
            raise_lift(&cloth->spare[graph->edges.items[i].from],
                       mu_scale(cloth->goals[graph->edges.items[i].to], LIFT_FALLOFF));
        }
        for (uint32_t i = 0; i < graph->vertex_count; i++) {
            cloth->shifts[i] = mu_add(cloth->shifts[i], cloth->spare[i]);
        }
        apply_shifts(cloth);
        mu_occluder_move(&cover, graph->positions);
    }
    return true;
}

// Each vertex is skinned, turned as the cloth round it has turned since, and put in its place.
static void write_placements(const refitter *work, const mu_vec3 *skinned_normals, mu_matrix *placements,
                             mu_pin *pins) {
    const mu_garment_graph *graph = &work->cloth.graph;
    for (uint32_t i = 0; i < work->garment.surface.vertex_count; i++) {
        uint32_t welded = graph->of_mesh_vertex[i];
        mu_matrix skinning = mu_surface_vertex_matrix(&work->garment.surface, work->garment.palette, i);
        mu_quat turn = mu_rotation_aim(mu_quat_identity(), skinned_normals[welded], graph->normals[welded]);
        mu_matrix turned = mu_matrix_turned(&skinning, turn, mu_v3(0, 0, 0));
        mu_vec3 origin =
            mu_sub(graph->positions[welded], mu_matrix_vector(&turned, work->old.binding.rest.positions[i]));
        placements[i] = mu_matrix_turned(&skinning, turn, origin);
        const mu_vertex_binding *own = &work->old.binding.vertices[i];
        for (uint32_t slot = 0; slot < own->count; slot++) {
            mu_vec3 point = work->skin.graph.positions[work->skin.graph.of_mesh_vertex[own->vertices[slot]]];
            pins[i].to_skin = mu_add_scaled(pins[i].to_skin, mu_sub(point, graph->positions[welded]),
                                            mu_vertex_binding_weight(own, slot));
        }
    }
}

static mu_matrix *refit(refitter *work, mu_garment_fit *fit) {
    mu_arena *arena = &fit->arena;
    fit->pins.vertices = MU_NEW(arena, mu_pin, work->garment.surface.vertex_count);
    const mu_vec3 *normals =
        MU_COPY(&work->scratch, mu_vec3, work->cloth.graph.normals, work->cloth.graph.vertex_count);
    mu_matrix *placements = MU_NEW(arena, mu_matrix, work->garment.surface.vertex_count);
    if (!mu_job_check(work->job, &work->scratch) || !mu_job_check(work->job, arena)) {
        return NULL;
    }
    move_skin(work);
    float gap = move_cloth(work);
    if (gap > MISMATCH * work->body->size) {
        mu_warn(work->job,
                "%s: its skin stays about %ld mm from that of %s, so %s may fit badly; give both bodies "
                "a skeleton, or put them in one pose",
                work->old.original_body->path, lroundf(1000 * gap), work->body->model->path,
                work->old.source->path);
    }
    if (!lift_cloth(work)) {
        return NULL;
    }
    write_placements(work, normals, placements, fit->pins.vertices);
    return placements;
}

mu_matrix *mu_garment_refit(mu_garment_fit *fit) {
    refitter work = {.job = fit->job, .scratch = mu_job_arena(fit->job), .body = &fit->body};
    muster_bind_options options;
    muster_bind_options_init(&options, sizeof options);
    options.pose = fit->options.pose;
    mu_matrix *placements = NULL;
    if (mu_garment_fit_init(fit->job, fit->options.made_for, fit->source, &options, &work.old) &&
        take_build(&work)) {
        // The placements start from the garment as it was posed over its own body.
        memcpy(fit->source->nodes.items, work.old.source->nodes.items,
               fit->source->nodes.count * sizeof(mu_node));
        fit->pose = work.old.pose;
        placements = refit(&work, fit);
    }
    mu_garment_fit_release(&work.old);
    mu_arena_clear(&work.scratch);
    return placements;
}
