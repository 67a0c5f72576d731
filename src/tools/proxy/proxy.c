#include "tools/proxy/proxy.h"

#include "tools/mesh/weld.h"
#include "tools/model/shading.h"
#include "tools/proxy/proxy_material.h"

#define TEXELS_PER_PIXEL 1.0F   // at least, at the level's size
#define HEAD_MAGNIFICATION 1.8F // at most,
#define HEAD_SHARE 0.35F        // and no further than to this share of the size
#define LEAST_BUMP 0.08F        // radians, on average and at the texels' size, that earn a normal map

// The proxy in the world at rest.
typedef struct resting_proxy {
    mu_posed_mesh mesh;
    mu_vec3 *directions; // per vertex: the faces' mean normal
} resting_proxy;

static mu_primitive *primitive_of(const mu_proxy *proxy) {
    return proxy->model->meshes.items[proxy->level.parts.items[0].mesh].primitives;
}

static float pixel_side(const mu_proxy *proxy) {
    return proxy->probe->subject->size / proxy->size;
}

static bool pose_at_rest(muster_job *job, mu_arena *scratch, const mu_proxy *proxy, resting_proxy *rest) {
    mu_posed_mesh *mesh = &rest->mesh;
    if (!mu_posed_mesh_init(job, scratch, proxy->model, &proxy->level,
                            MU_WITH_ENGINE_NORMALS | MU_WITH_ALL_SHOWN, mesh)) {
        return false;
    }
    const mu_surface *surface = &mesh->surface;
    const uint32_t *welded =
        mu_weld(scratch, &(mu_weld_input){mesh->positions, surface->vertex_count,
                                          .tolerance = MU_WELD_TOLERANCE * proxy->probe->subject->size});
    mu_vec3 *sums = MU_NEW(scratch, mu_vec3, surface->vertex_count);
    rest->directions = MU_NEW(scratch, mu_vec3, surface->vertex_count);
    float side = mu_submesh_is_mirrored(surface->submeshes, mesh->palette) ? -1 : 1;
    for (size_t corner = 0; !scratch->failed && corner < 3 * (size_t)surface->triangle_count; corner++) {
        mu_vec3 *sum = &sums[welded[surface->indices[corner]]];
        *sum =
            mu_add_scaled(*sum, mu_corners_normal(surface->indices + corner / 3 * 3, mesh->positions), side);
    }
    for (uint32_t vertex = 0; !scratch->failed && vertex < surface->vertex_count; vertex++) {
        rest->directions[vertex] = mu_normalize(sums[welded[vertex]]);
    }
    return mu_job_check(job, scratch);
}

// Renumbers the indices, so that each chart has vertices of its own. Returns how many there are.
static uint32_t number_by_chart(const mu_uv_layout *layout, uint32_t *indices, uint32_t *numbers,
                                uint32_t *originals, float *uvs) {
    uint32_t count = 0;
    for (const mu_uv_cell *cell = layout->cells; cell < layout->cells + layout->cell_count; cell++) {
        uint32_t first = count;
        for (uint32_t i = 0; i < 3 * cell->triangle_count; i++) {
            size_t corner = 3 * (size_t)cell->triangles[i / 3] + i % 3;
            uint32_t *number = &numbers[indices[corner]]; // one more than the vertex's latest copy
            if (*number <= first) {
                originals[count] = indices[corner];
                memcpy(uvs + 2 * (size_t)count, layout->uvs + 2 * corner, 2 * sizeof *uvs);
                *number = ++count;
            }
            indices[corner] = *number - 1;
        }
    }
    return count;
}

static bool split_at_seams(mu_arena *scratch, const mu_proxy *proxy) {
    mu_arena *arena = &proxy->model->arena;
    mu_primitive *primitive = primitive_of(proxy);
    uint32_t morph_count = proxy->model->meshes.items[proxy->level.parts.items[0].mesh].morph_count;
    uint32_t *numbers = MU_NEW(scratch, uint32_t, primitive->vertex_count);
    uint32_t *originals = MU_NEW(scratch, uint32_t, primitive->index_count);
    mu_attribute uvs = {"TEXCOORD_0", 2, MU_NEW(arena, float, 2 * (size_t)primitive->index_count)};
    primitive->indices = MU_COPY(arena, uint32_t, primitive->indices, primitive->index_count);
    primitive->morphs = MU_COPY(arena, mu_morph, primitive->morphs, morph_count);
    if (scratch->failed || arena->failed) {
        return false;
    }
    uint32_t count = number_by_chart(&proxy->maps.layout, primitive->indices, numbers, originals, uvs.values);
    size_t slots = primitive->influence_count;
    primitive->vertex_count = count;
    primitive->attributes = MU_COPY(arena, mu_attribute, &uvs, 1);
    primitive->attribute_count = 1;
    primitive->positions = mu_arena_gather(arena, primitive->positions, sizeof(mu_vec3), originals, count);
    primitive->joints = mu_arena_gather(arena, primitive->joints, slots * sizeof(uint16_t), originals, count);
    primitive->weights = mu_arena_gather(arena, primitive->weights, slots * sizeof(float), originals, count);
    for (uint32_t i = 0; i < morph_count; i++) {
        primitive->morphs[i].positions =
            mu_arena_gather(arena, primitive->morphs[i].positions, sizeof(mu_vec3), originals, count);
    }
    return !arena->failed;
}

static float *magnify_head(mu_arena *scratch, const mu_subject *subject, const mu_posed_mesh *mesh) {
    mu_bounds head = mu_bounds_empty();
    for (uint32_t vertex = 0; subject->head && vertex < subject->rest.surface.vertex_count; vertex++) {
        head = subject->head[vertex] ? mu_bounds_include(head, subject->rest.positions[vertex]) : head;
    }
    float magnification =
        mu_clamp(HEAD_SHARE * subject->size / MU_MAX(mu_bounds_size(head), MU_TINY), 1, HEAD_MAGNIFICATION);
    float *magnifications = MU_NEW(scratch, float, mesh->surface.triangle_count);
    for (size_t i = 0; magnifications && i < mesh->surface.triangle_count; i++) {
        magnifications[i] =
            mu_bounds_contain(head, mu_corners_centre(mesh->surface.indices + 3 * i, mesh->positions), 0)
                ? magnification
                : 1;
    }
    return magnifications;
}

static bool lay_out(muster_job *job, mu_arena *arena, mu_arena *scratch, mu_proxy *proxy) {
    resting_proxy rest;
    if (!pose_at_rest(job, scratch, proxy, &rest)) {
        return false;
    }
    const mu_surface *surface = &rest.mesh.surface;
    mu_uv_layout *layout = &proxy->maps.layout;
    mu_uv_input input = {rest.mesh.positions,
                         surface->vertex_count,
                         surface->indices,
                         surface->triangle_count,
                         magnify_head(scratch, proxy->probe->subject, &rest.mesh),
                         TEXELS_PER_PIXEL / pixel_side(proxy),
                         MU_LARGEST_MIP};
    bool ok = input.magnifications && mu_uv_layout_build(arena, &input, layout);
    proxy->maps.texels = ok ? MU_NEW(arena, mu_baked_texel, (size_t)layout->width * layout->height) : NULL;
    return (proxy->maps.texels && split_at_seams(scratch, proxy)) || mu_fail_memory(&job->error);
}

static mu_bake_target target_of(const mu_proxy *proxy, const resting_proxy *rest) {
    return (mu_bake_target){rest->mesh.surface.indices, rest->mesh.positions, rest->directions,
                            .reach = MU_PROXY_REACH * pixel_side(proxy), .sampler = proxy->sampler};
}

// A vertex's normal is the mean of the source's over its chart's faces around it.
static bool bake_with_normals(muster_job *job, mu_arena *scratch, mu_proxy *proxy) {
    resting_proxy rest;
    mu_primitive *primitive = primitive_of(proxy);
    mu_vec3 *normals = MU_NEW(&proxy->model->arena, mu_vec3, primitive->vertex_count);
    if (!mu_job_check(job, &proxy->model->arena) || !pose_at_rest(job, scratch, proxy, &rest)) {
        return false;
    }
    mu_bake_target target = target_of(proxy, &rest);
    target.normal_sums = normals;
    mu_bake_maps(job, proxy->probe, &target, &proxy->maps);
    for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        mu_matrix skin = mu_surface_vertex_matrix(&rest.mesh.surface, rest.mesh.palette, vertex);
        mu_matrix unskin;
        mu_matrix_invert(&skin, &unskin);
        mu_vec3 normal = mu_normalize(mu_matrix_vector(&unskin, mu_normalize(normals[vertex])));
        normals[vertex] = mu_length(normal) > 0.5F ? normal : mu_v3(0, 1, 0);
    }
    primitive->normals = normals;
    return true;
}

bool mu_proxy_bake(muster_job *job, mu_arena *arena, mu_proxy *proxy) {
    mu_arena scratch = mu_job_arena(job);
    mu_primitive *primitive = primitive_of(proxy);
    bool ok = lay_out(job, arena, &scratch, proxy) && bake_with_normals(job, &scratch, proxy) &&
              mu_proxy_add_material(job, proxy, &primitive->material);
    mu_arena_clear(&scratch);
    const mu_material *material = ok ? &proxy->model->materials.items[primitive->material] : NULL;
    return ok && mu_texture_cache_load(job, proxy->textures, material, MU_SLOT_BASE_COLOUR) &&
           mu_texture_cache_load(job, proxy->textures, material, MU_SLOT_EMISSIVE);
}

bool mu_proxy_update_colours(muster_job *job, mu_proxy *proxy) {
    int32_t material = primitive_of(proxy)->material;
    mu_fill_gutters(&proxy->maps);
    return mu_proxy_set_texture(job, proxy, material, MU_SLOT_BASE_COLOUR) &&
           mu_texture_cache_load(job, proxy->textures, &proxy->model->materials.items[material],
                                 MU_SLOT_BASE_COLOUR);
}

static bool bake_normal_map(muster_job *job, mu_arena *scratch, mu_proxy *proxy) {
    resting_proxy rest;
    mu_primitive *primitive = primitive_of(proxy);
    primitive->tangents = mu_primitive_make_tangents(&proxy->model->arena, primitive);
    float *tangents = MU_COPY(scratch, float, primitive->tangents, 4 * (size_t)primitive->vertex_count);
    if (!mu_job_check(job, &proxy->model->arena) || !pose_at_rest(job, scratch, proxy, &rest)) {
        return false;
    }
    for (uint32_t vertex = 0; vertex < primitive->vertex_count; vertex++) {
        float *tangent = tangents + 4 * (size_t)vertex;
        mu_matrix skin = mu_surface_vertex_matrix(&rest.mesh.surface, rest.mesh.palette, vertex);
        mu_vec3 turned = mu_normalize(mu_matrix_vector(&skin, mu_v3(tangent[0], tangent[1], tangent[2])));
        memcpy(tangent, &turned, sizeof turned);
        tangent[3] *= mu_matrix_determinant(&skin) < 0 ? -1 : 1;
    }
    mu_bake_target target = target_of(proxy, &rest);
    target.normals = rest.mesh.normals;
    target.tangents = tangents;
    mu_bake_maps(job, proxy->probe, &target, &proxy->maps);
    return mu_proxy_set_texture(job, proxy, primitive->material, MU_SLOT_NORMAL);
}

bool mu_proxy_finish(muster_job *job, mu_proxy *proxy) {
    mu_arena scratch = mu_job_arena(job);
    bool ok = mu_proxy_set_metallic_roughness(job, proxy, primitive_of(proxy)->material) &&
              (mu_proxy_mean_texel(proxy).bump < LEAST_BUMP || bake_normal_map(job, &scratch, proxy));
    mu_arena_clear(&scratch);
    return ok;
}
