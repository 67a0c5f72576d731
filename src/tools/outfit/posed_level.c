#include "tools/outfit/posed_level.h"

#include "tools/mesh/weld.h"

// Poses a model whose one mesh is the merged level as it is now. The mesh has morph weights of its own.
static bool init_mesh(muster_job *job, mu_arena *arena, mu_posed_level *posed) {
    const mu_fitted_wardrobe *fitted = posed->fitted;
    mu_mesh mesh = {.name = "", .primitive_count = 1, .morph_count = (uint32_t)fitted->morphs.names.count};
    mesh.primitives = MU_COPY(arena, mu_primitive, &posed->merged->primitive, 1);
    mesh.morph_weights = MU_COPY(arena, float, fitted->morphs.weights, mesh.morph_count);
    mu_model model = *fitted->model;
    model.meshes.items = MU_COPY(arena, mu_mesh, &mesh, 1);
    model.skins.items = MU_COPY(arena, mu_skin, &fitted->skin, 1);
    model.meshes.count = model.skins.count = 1;
    const mu_model *kept = MU_COPY(arena, mu_model, &model, 1);
    mu_part part = {.node = fitted->node, .morph_weights = mesh.morph_weights};
    mu_level level = {.parts = {&part, 1, 1}};
    return mu_job_check(job, arena) && mu_posed_mesh_init(job, arena, kept, &level, 0, &posed->mesh);
}

static float measure_body(const mu_posed_level *posed) {
    const mu_surface *surface = &posed->mesh.surface;
    mu_bounds bounds = mu_bounds_empty();
    for (uint32_t corner = 0; corner < 3 * surface->triangle_count; corner++) {
        if (mu_posed_level_part(posed, corner / 3) == MU_BODY) {
            bounds = mu_bounds_include(bounds, posed->rest[surface->indices[corner]]);
        }
    }
    return mu_bounds_size(bounds);
}

typedef struct weld_rule {
    const mu_surface *surface;
    uint32_t *parts; // per vertex
} weld_rule;

static bool may_weld(const void *context, uint32_t a, uint32_t b) {
    const weld_rule *rule = context;
    return rule->parts[a] == rule->parts[b] && mu_surface_same_skinning(rule->surface, a, b);
}

// False if memory ran out.
static bool weld(mu_arena *arena, mu_posed_level *posed) {
    const mu_surface *surface = &posed->mesh.surface;
    uint32_t corner_count = 3 * surface->triangle_count;
    weld_rule rule = {surface, MU_NEW(arena, uint32_t, surface->vertex_count)};
    posed->welded_indices = MU_NEW(arena, uint32_t, corner_count);
    if (arena->failed) {
        return false;
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        rule.parts[surface->indices[corner]] = mu_posed_level_part(posed, corner / 3);
    }
    mu_weld_input input = {posed->rest, surface->vertex_count, MU_WELD_TOLERANCE * posed->body_size,
                           .accept = may_weld, .context = &rule};
    posed->welded = mu_weld(arena, &input);
    for (uint32_t corner = 0; posed->welded && corner < corner_count; corner++) {
        posed->welded_indices[corner] = posed->welded[surface->indices[corner]];
    }
    mu_arena_release(arena, rule.parts);
    return posed->welded && mu_adjacency_build(arena, posed->welded_indices, surface->triangle_count,
                                               surface->vertex_count, &posed->adjacency);
}

bool mu_posed_level_init(muster_job *job, mu_arena *arena, mu_fitted_wardrobe *fitted, uint32_t level,
                         mu_posed_level *posed) {
    *posed = (mu_posed_level){.fitted = fitted, .merged = &fitted->levels[level], .at_rest = true};
    if (!init_mesh(job, arena, posed)) {
        return false;
    }
    posed->rest = MU_COPY(arena, mu_vec3, posed->mesh.positions, posed->mesh.surface.vertex_count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    posed->body_size = measure_body(posed);
    return weld(arena, posed) || mu_fail_memory(&job->error);
}

void mu_posed_level_sample(mu_posed_level *posed, mu_test_pose pose) {
    const mu_outfit_morphs *morphs = &posed->fitted->morphs;
    float *weights = posed->mesh.pose.model->meshes.items[0].morph_weights;
    for (int32_t i = 0; i < (int32_t)morphs->names.count; i++) {
        weights[i] = i == pose.morph ? pose.weight : morphs->weights[i];
    }
    mu_posed_mesh_sample(&posed->mesh, pose.moment);
    posed->at_rest = pose.moment.clip == MU_NONE && pose.morph == MU_NONE;
}

static bool spread_along(const mu_vec3 *positions, uint32_t from, uint32_t to, float slope, float *values) {
    if (values[from] <= values[to]) {
        return false;
    }
    float reached = values[from] - slope * mu_distance(positions[from], positions[to]);
    bool raised = reached > values[to];
    values[to] = MU_MAX(values[to], reached);
    return raised;
}

// Bellman-Ford: v_b = max(v_b, v_a - slope |a - b|) on every edge, until nothing changes.
void mu_posed_level_spread(const mu_posed_level *posed, const bool *through, float slope, float *values) {
    for (bool raised = true; raised;) {
        raised = false;
        for (size_t triangle = 0; triangle < posed->mesh.surface.triangle_count; triangle++) {
            const uint32_t *corners = posed->welded_indices + 3 * triangle;
            for (int i = 0; i < 3 && (!through || through[triangle]); i++) {
                uint32_t a = corners[i];
                uint32_t b = corners[(i + 1) % 3];
                raised |= spread_along(posed->rest, a, b, slope, values) ||
                          spread_along(posed->rest, b, a, slope, values);
            }
        }
    }
}

static bool is_selected(const mu_posed_level *posed, uint32_t triangle, uint32_t part, bool opaque_only) {
    int32_t material = posed->merged->materials[triangle];
    bool opaque =
        material == MU_NONE || posed->fitted->model->materials.items[material].alpha == MU_ALPHA_OPAQUE;
    return mu_posed_level_part(posed, triangle) == part && (opaque || !opaque_only);
}

bool mu_part_bvh_init(muster_job *job, mu_arena *arena, const mu_posed_level *posed, uint32_t part,
                      bool opaque_only, mu_part_bvh *bvh) {
    size_t count = 0;
    for (uint32_t triangle = 0; triangle < posed->mesh.surface.triangle_count; triangle++) {
        count += is_selected(posed, triangle, part, opaque_only);
    }
    *bvh = (mu_part_bvh){.triangles = MU_NEW(arena, uint32_t, count), .bounds = mu_bounds_empty()};
    uint32_t *indices = MU_NEW(arena, uint32_t, 3 * count);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    for (uint32_t triangle = 0; triangle < posed->mesh.surface.triangle_count; triangle++) {
        if (!is_selected(posed, triangle, part, opaque_only)) {
            continue;
        }
        for (size_t i = 0; i < 3; i++) {
            uint32_t vertex = mu_posed_level_corners(posed, triangle)[i];
            indices[3 * (size_t)bvh->triangle_count + i] = vertex;
            bvh->bounds = mu_bounds_include(bvh->bounds, posed->rest[vertex]);
        }
        bvh->triangles[bvh->triangle_count++] = triangle;
    }
    return mu_occluder_init(job, arena, posed->rest, indices, bvh->triangle_count, &bvh->occluder);
}

float mu_poke_depth(const mu_part_bvh *cloth, const mu_part_bvh *body, mu_vec3 point, mu_vec3 outward,
                    float reach) {
    mu_vec3 inward = mu_scale(outward, -1);
    float depth = mu_occluder_cast(&cloth->occluder, point, inward, reach, outward);
    bool is_beyond =
        !isinf(depth) && depth > 0 && mu_occluder_blocks(&body->occluder, point, inward, depth, inward);
    return is_beyond ? INFINITY : depth;
}
