#include "tools/garment/garment_fit.h"
#include "tools/mesh/disjoint_sets.h"
#include "tools/model/weights.h"
#include "tools/rig/rebind.h"

#define NEARLY_RIGID 0.015F // the most that a blend of bones may change a rigid piece's lengths

typedef struct pinner {
    mu_garment_fit *fit;
    mu_arena scratch;
    mu_posed_mesh source; // as it was modelled, with the vertices of the fitted garment
    const uint32_t *welded;
    mu_pin *pins;
} pinner;

static bool *flag_regions(pinner *work, muster_strings regions) {
    bool *flags = MU_NEW(&work->scratch, bool, work->source.surface.vertex_count);
    bool ok = mu_job_check(work->fit->job, &work->scratch);
    for (size_t i = 0; ok && i < regions.count; i++) {
        ok = mu_garment_flag_region(work->fit->job, &work->source, regions.items[i], flags);
    }
    return ok ? flags : NULL;
}

// The node of the fitted garment for one of the rebound garment's. The garment's own bones are added, unless
// the result must play on the body's skeleton alone.
static int32_t adopt_node(pinner *work, const mu_model *rebound, int32_t *adopted, int32_t node) {
    mu_garment_fit *fit = work->fit;
    if (node == MU_NONE || (size_t)node < fit->original_body->nodes.count) {
        return node == MU_NONE ? MU_NONE : fit->heirs[node];
    }
    if (adopted[node] == MU_NONE) {
        mu_node copy = rebound->nodes.items[node];
        copy.parent = adopted[node] = adopt_node(work, rebound, adopted, copy.parent);
        if (fit->use != MU_FIT_LIVE && MU_LIST_PUSH(&fit->garment->arena, &fit->garment->nodes, copy)) {
            adopted[node] = (int32_t)fit->garment->nodes.count - 1;
        }
    }
    return adopted[node];
}

static void pin_own_weights(pinner *work, const mu_model *rebound, const mu_surface *surface,
                            int32_t *adopted, uint32_t vertex) {
    mu_pin *pin = &work->pins[vertex];
    for (size_t slot = 0; slot < MU_MIN(surface->influence_count, MU_PIN_SLOTS); slot++) {
        size_t at = (size_t)vertex * surface->influence_count + slot;
        int32_t node =
            surface->vertex_weights[at] > 0
                ? adopt_node(work, rebound, adopted, surface->bones[surface->vertex_bones[at]].node)
                : MU_NONE;
        if (node != MU_NONE && node <= UINT16_MAX) {
            pin->piece = MU_OWN_WEIGHTS;
            pin->nodes[slot] = (uint16_t)node;
            pin->weights[slot] = surface->vertex_weights[at];
        }
    }
    (void)mu_weights_tidy(pin->nodes, pin->weights, MU_PIN_SLOTS, MU_PIN_SLOTS, MU_SMALLEST_WEIGHT);
}

static bool keep_weights(pinner *work) {
    mu_garment_fit *fit = work->fit;
    const bool *flags = flag_regions(work, fit->options.keep_weights);
    mu_model *rebound = flags ? mu_model_view(fit->job, fit->source) : NULL;
    mu_surface surface;
    bool ok = rebound && mu_rebind_to_body(fit->job, rebound, fit->original_body) &&
              mu_surface_init(fit->job, &work->scratch, rebound, rebound->levels, &surface);
    int32_t *adopted = ok ? mu_arena_unset_indices(&work->scratch, rebound->nodes.count) : NULL;
    ok = ok && mu_job_check(fit->job, &work->scratch);
    bool any = false;
    for (uint32_t vertex = 0; ok && vertex < surface.vertex_count; vertex++) {
        if (flags[vertex] && mu_surface_submesh_of_vertex(&surface, vertex)->skinned) {
            pin_own_weights(work, rebound, &surface, adopted, vertex);
            any = true;
        }
    }
    muster_model_destroy(rebound);
    return ok && (any || MU_JOB_FAIL(fit->job, MUSTER_ERROR_ARGUMENT,
                                     "%s: has no skin weights to keep there; export it with its skin",
                                     fit->source->path));
}

static bool record_motions(pinner *work) {
    mu_garment_fit *fit = work->fit;
    const mu_model *garment = fit->garment;
    mu_matrix *motions = MU_NEW(&fit->arena, mu_matrix, garment->nodes.count * MU_GARMENT_POSES);
    mu_pose pose;
    if (!motions || !mu_pose_init(&pose, &work->scratch, fit->body.model)) {
        return mu_fail_memory(&fit->job->error);
    }
    for (size_t i = 0; i < MU_GARMENT_POSES; i++) {
        mu_pose_sample(&pose, fit->body.training.moments[i]);
        for (size_t node = 0; node < garment->nodes.count; node++) {
            int32_t carrier = (int32_t)node; // no clip moves the garment's own bones
            while (carrier >= (int32_t)fit->original_body->nodes.count) {
                carrier = garment->nodes.items[carrier].parent;
            }
            mu_matrix rest = mu_world_or_identity(fit->body.rest.pose.worlds, carrier);
            mu_matrix now = mu_world_or_identity(pose.worlds, carrier);
            mu_matrix inverse;
            (void)mu_matrix_invert(&rest, &inverse);
            motions[node * MU_GARMENT_POSES + i] = mu_matrix_multiply(&now, &inverse);
        }
    }
    fit->pins.motions = motions;
    return true;
}

// Adds the weights of the skin nearest to a point to `sums`, which is per node.
static void add_skin_weights(const mu_garment_fit *fit, mu_vec3 point, float *sums) {
    const mu_surface *skin = &fit->body.rest.surface;
    mu_surface_point under = mu_bvh_closest(&fit->body.bvh, point, MU_NO_TRIANGLE).at;
    for (size_t i = 0; i < 3 * (size_t)skin->influence_count; i++) {
        size_t slot =
            (size_t)fit->body.indices[3 * (size_t)under.triangle + i % 3] * skin->influence_count + i / 3;
        sums[fit->heirs[skin->bones[skin->vertex_bones[slot]].node]] +=
            mu_barycentric(under, (uint32_t)(i % 3)) * skin->vertex_weights[slot];
    }
}

// One set of weights moves a piece as one. A blend stays with the cloth round it, but shrinks where its bones
// turn far apart, and then the strongest bone takes it alone. It clears `sums`.
static mu_pin rigid_pin(const mu_garment_fit *fit, float *sums) {
    mu_pin pin = {0};
    for (size_t node = 0; node < fit->original_body->nodes.count; node++) {
        uint32_t weakest = 0;
        for (uint32_t slot = 0; slot < MU_PIN_SLOTS; slot++) {
            weakest = pin.weights[slot] < pin.weights[weakest] ? slot : weakest;
        }
        if (sums[node] > pin.weights[weakest]) {
            pin.nodes[weakest] = (uint16_t)node;
            pin.weights[weakest] = sums[node];
        }
        sums[node] = 0;
    }
    (void)mu_weights_tidy(pin.nodes, pin.weights, MU_PIN_SLOTS, fit->options.influences, MU_SMALLEST_WEIGHT);
    for (uint32_t pose = 0; pose < MU_GARMENT_POSES; pose++) {
        mu_matrix blend = mu_pin_motion(&fit->pins, &pin, pose);
        const mu_matrix *strongest = &fit->pins.motions[(size_t)pin.nodes[0] * MU_GARMENT_POSES + pose];
        // Two of its three axes shrink.
        if (fabsf(mu_matrix_determinant(&blend) / mu_matrix_determinant(strongest) - 1) > 2 * NEARLY_RIGID) {
            (void)mu_weights_tidy(pin.nodes, pin.weights, MU_PIN_SLOTS, 1, 0);
        }
    }
    return pin;
}

// Each connected piece of the region is rigid by itself.
static bool pin_rigid_pieces(pinner *work) {
    mu_garment_fit *fit = work->fit;
    const mu_surface *surface = &work->source.surface;
    const bool *flags = flag_regions(work, fit->options.rigid);
    uint32_t *sets = mu_sets_create(&work->scratch, surface->vertex_count);
    uint32_t *next =
        mu_arena_unset_indices(&work->scratch, surface->vertex_count); // lists each piece from its first
    float *sums = MU_NEW(&work->scratch, float, fit->original_body->nodes.count);
    if (!flags || !mu_job_check(fit->job, &work->scratch)) {
        return false;
    }
    for (uint32_t corner = 0; corner < 3 * surface->triangle_count; corner++) {
        uint32_t a = surface->indices[corner];
        uint32_t b = surface->indices[mu_next_corner(corner)];
        mu_sets_join(sets, a, flags[a] && flags[b] ? b : a);
        mu_sets_join(sets, a, flags[a] && flags[work->welded[a]] ? work->welded[a] : a);
    }
    for (uint32_t vertex = 0; vertex < surface->vertex_count; vertex++) {
        uint32_t first = mu_sets_find(sets, vertex);
        next[vertex] = first == vertex ? UINT32_MAX : next[first];
        next[first] = first == vertex ? UINT32_MAX : vertex;
    }
    for (uint32_t first = 0; first < surface->vertex_count; first++) {
        if (!flags[first] || sets[first] != first) {
            continue;
        }
        for (uint32_t vertex = first; vertex != UINT32_MAX; vertex = next[vertex]) {
            add_skin_weights(fit, fit->binding.rest.positions[vertex], sums);
        }
        mu_pin pin = rigid_pin(fit, sums);
        pin.piece = MU_FIRST_RIGID_PIECE + first;
        for (uint32_t vertex = first; vertex != UINT32_MAX; vertex = next[vertex]) {
            pin.to_skin = work->pins[vertex].to_skin;
            work->pins[vertex] = pin;
        }
    }
    return true;
}

// Cloth that is sewn to a pinned vertex must not come away from it.
static void share_at_seams(const pinner *work) {
    for (uint32_t i = 0; i < 2 * work->source.surface.vertex_count; i++) {
        uint32_t vertex = i % work->source.surface.vertex_count;
        mu_pin *own = &work->pins[vertex];
        mu_pin *first = &work->pins[work->welded[vertex]];
        *first = first->piece == MU_NOT_PINNED ? *own : *first;
        *own = own->piece == MU_NOT_PINNED ? *first : *own;
    }
}

bool mu_garment_find_pins(mu_garment_fit *fit) {
    const muster_bind_options *options = &fit->options;
    if (options->rigid.count + options->keep_weights.count == 0) {
        return true;
    }
    pinner work = {.fit = fit, .scratch = mu_job_arena(fit->job)};
    mu_rest_weld weld;
    work.pins = fit->pins.vertices =
        fit->pins.vertices ? fit->pins.vertices
                           : MU_NEW(&fit->arena, mu_pin, fit->binding.rest.surface.vertex_count);
    bool ok =
        mu_job_check(fit->job, &fit->arena) &&
        mu_posed_mesh_init(fit->job, &work.scratch, fit->source, fit->source->levels, 0, &work.source) &&
        mu_rest_mesh_weld(fit->job, &work.scratch, &fit->binding.rest, &weld);
    work.welded = ok ? weld.welded : NULL;
    ok = ok && (options->keep_weights.count == 0 || keep_weights(&work)) &&
         mu_job_check(fit->job, &fit->garment->arena) && record_motions(&work) &&
         (options->rigid.count == 0 || pin_rigid_pieces(&work));
    if (ok) {
        share_at_seams(&work);
    }
    mu_arena_clear(&work.scratch);
    return ok;
}

bool mu_pins_carry(muster_job *job, mu_arena *arena, const mu_pins *pins, const mu_posed_mesh *finer,
                   const mu_posed_mesh *coarser, mu_pins *carried) {
    *carried = *pins;
    if (!pins->vertices) {
        return true;
    }
    mu_posed_bvh bvh;
    carried->vertices = MU_NEW(arena, mu_pin, coarser->surface.vertex_count);
    if (!mu_job_check(job, arena) || !mu_posed_bvh_build(job, arena, finer->positions, finer->surface.indices,
                                                         finer->surface.triangle_count, &bvh)) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < coarser->surface.vertex_count; vertex++) {
        mu_surface_point at = mu_bvh_closest(&bvh, coarser->positions[vertex], MU_NO_TRIANGLE).at;
        uint32_t nearest = 0;
        for (uint32_t corner = 1; corner < 3; corner++) {
            nearest = mu_barycentric(at, corner) > mu_barycentric(at, nearest) ? corner : nearest;
        }
        carried->vertices[vertex] = pins->vertices[finer->surface.indices[3 * (size_t)at.triangle + nearest]];
    }
    return true;
}
