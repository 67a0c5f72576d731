// Guards the lead over meshopt_simplify(): the sample guard's errors in motion, at the same triangle
// and influence counts, on frames that no level was fitted to.
#include "support/testing.h"
#include "tools/lod/chain.h"
#include "tools/mesh/weld.h"
#include "tools/model/posed_mesh.h"
#include "tools/model/weights.h"

#include <meshoptimizer.h>

#define PEER_POSES 4 // the rest pose, and the three that differ most

// The least ratios of meshoptimizer's worst and RMS errors to Muster's: about 15% under those measured
// against its version 0.18.
static const struct {
    const char *level;
    mu_deviation lead;
} cases[] = {{"0.5:4", {8, 3.7F}}, {"0.25:2", {2.3F, 2.5F}}, {"0.1:2", {3.7F, 2.5F}}};

static bool can_weld(const void *surface, uint32_t a, uint32_t b) {
    return mu_surface_submesh_of_vertex(surface, a) == mu_surface_submesh_of_vertex(surface, b) &&
           mu_surface_same_skinning(surface, a, b);
}

// Only distances are judged, so texture seams and hard edges are welded and do not hold the peer back.
// All meshes share one budget, as they do in Muster. Returns the index count.
static size_t run_meshoptimizer(mu_arena *arena, const mu_posed_mesh *mesh, size_t triangle_count,
                                uint32_t *indices) {
    const mu_surface *surface = &mesh->surface;
    mu_weld_input input = {.positions = mesh->positions,
                           .vertex_count = surface->vertex_count,
                           .tolerance = MU_WELD_TOLERANCE * mu_bounds_size(mu_posed_mesh_bounds(mesh)),
                           .accept = can_weld,
                           .context = surface};
    const uint32_t *welded = mu_weld(arena, &input);
    size_t index_count = 3 * (size_t)surface->triangle_count;
    for (size_t i = 0; i < index_count; i++) {
        indices[i] = welded[surface->indices[i]];
    }
    // It takes two vertices at one position for a seam even if one is unused, so those must go.
    uint32_t *remap = MU_NEW(arena, uint32_t, surface->vertex_count);
    size_t used = meshopt_optimizeVertexFetchRemap(remap, indices, index_count, surface->vertex_count);
    mu_vec3 *positions = MU_NEW(arena, mu_vec3, used);
    meshopt_remapVertexBuffer(positions, mesh->positions, surface->vertex_count, sizeof *positions, remap);
    uint32_t *originals = MU_NEW(arena, uint32_t, used);
    for (size_t i = 0; i < index_count; i++) {
        originals[remap[indices[i]]] = indices[i];
        indices[i] = remap[indices[i]];
    }
    const float any_error = 1;
    index_count = meshopt_simplify(indices, indices, index_count, &positions->x, used, sizeof *positions,
                                   3 * triangle_count, any_error, 0, NULL);
    for (size_t i = 0; i < index_count; i++) {
        indices[i] = originals[indices[i]];
    }
    return index_count;
}

// The submesh's own triangles among `indices`, with each vertex's strongest bones.
static mu_primitive peer_primitive(mu_arena *arena, const mu_submesh *submesh, const uint32_t *indices,
                                   size_t index_count, uint32_t influences) {
    mu_primitive primitive = *submesh->primitive;
    primitive.indices = MU_NEW(arena, uint32_t, index_count);
    primitive.index_count = 0;
    for (size_t i = 0; i < index_count; i++) {
        if (indices[i - i % 3] - submesh->first_vertex < primitive.vertex_count) {
            assert_true(indices[i] - submesh->first_vertex < primitive.vertex_count);
            primitive.indices[primitive.index_count++] = indices[i] - submesh->first_vertex;
        }
    }
    uint32_t slots = primitive.influence_count;
    size_t size = (size_t)primitive.vertex_count * slots;
    primitive.joints = MU_COPY(arena, uint16_t, primitive.joints, size);
    primitive.weights = MU_COPY(arena, float, primitive.weights, size);
    for (size_t i = 0; i < size; i += slots) {
        mu_weights_tidy(primitive.joints + i, primitive.weights + i, slots, influences, 0);
    }
    return primitive;
}

static mu_deviation peer_error(muster_job *job, const muster_chain *chain, mu_level_counts budget,
                               mu_moment pose) {
    mu_model *peer = mu_model_view(job, chain->source);
    mu_arena *arena = &peer->arena;
    mu_posed_mesh mesh;
    assert_done(job, mu_posed_mesh_init(job, arena, peer, &peer->levels[0], 0, &mesh));
    mu_posed_mesh_sample(&mesh, pose);
    uint32_t *indices = MU_NEW(arena, uint32_t, 3 * (size_t)mesh.surface.triangle_count);
    size_t index_count = run_meshoptimizer(arena, &mesh, budget.triangles, indices);
    mu_level level = {0};
    for (uint32_t i = 0; i < mesh.surface.submesh_count; i++) {
        mu_primitive primitive =
            peer_primitive(arena, &mesh.surface.submeshes[i], indices, index_count, budget.influences);
        mu_part part = mesh.surface.submeshes[i].part;
        mu_mesh part_mesh = peer->meshes.items[part.mesh];
        part_mesh.primitives = MU_COPY(arena, mu_primitive, &primitive, 1);
        part_mesh.primitive_count = primitive.index_count > 0;
        part.mesh = (int32_t)peer->meshes.count;
        assert_true(MU_LIST_PUSH(arena, &peer->meshes, part_mesh) && MU_LIST_PUSH(arena, &level.parts, part));
    }
    assert_in_range(mu_level_triangle_count(peer, &level), budget.triangles * 99 / 100, budget.triangles);
    mu_candidate candidate = {peer, &level, MU_MEASURE_MOTION, NULL};
    mu_measurement error;
    assert_done(job, mu_measure(job, arena, chain->source, &chain->frames, &candidate, 1, &error));
    muster_model_destroy(peer);
    return error.motion;
}

// The best of each error over a few poses, since a bent one lets the peer see some of the joints.
static mu_deviation best_peer_error(muster_job *job, const muster_chain *chain, mu_level_counts budget) {
    mu_deviation best = {INFINITY, INFINITY};
    for (size_t i = 0; i < PEER_POSES; i++) {
        mu_deviation error = peer_error(job, chain, budget, chain->frames.training.items[i]);
        best = (mu_deviation){fminf(best.max, error.max), fminf(best.rms, error.rms)};
    }
    return best;
}

static void levels_of_the_guard_keep_their_lead(void **state) {
    muster_job *job = *state;
    const char *levels[MU_COUNT(cases)];
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        levels[i] = cases[i].level;
    }
    muster_lod_options options;
    muster_lod_options_init(&options, sizeof options);
    options.levels = (muster_strings){levels, MU_COUNT(levels)};
    muster_model *guard = muster_model_load(job, test_source_path(job, "assets/guard.glb"), NULL);
    muster_chain *chain = muster_chain_build(job, guard, &options);
    assert_done(job, chain);
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        const mu_chain_level *level = &chain->levels[i + 1];
        mu_deviation own = level->error.motion;
        mu_deviation best = best_peer_error(job, chain, level->counts);
        print_message("%s: worst %.1f mm against %.1f, RMS %.2f mm against %.2f\n", levels[i], 1000 * own.max,
                      1000 * best.max, 1000 * own.rms, 1000 * best.rms);

        assert_at_most(own.max * cases[i].lead.max, best.max);
        assert_at_most(own.rms * cases[i].lead.rms, best.rms);
    }
    muster_chain_destroy(chain);
    muster_model_destroy(guard);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(levels_of_the_guard_keep_their_lead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
