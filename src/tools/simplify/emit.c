// Splits a reduced mesh into the source's meshes, each with its fitted weights and with the plain cut.
#include "tools/simplify/emit.h"

#include "base/assert.h"
#include "tools/model/primitive_transform.h"

typedef MU_LIST(uint32_t) triangle_list;

typedef struct splitter {
    mu_arena *arena;
    mu_arena *scratch;
    const mu_level_setup *setup;
    const mu_reduced_mesh *reduced;
    mu_simplified *result;
} splitter;

// The source's meshes, with room for their primitives but none yet.
static mu_mesh *empty_meshes(const splitter *work) {
    const mu_source *source = work->setup->source;
    mu_mesh *meshes = MU_COPY(work->arena, mu_mesh, source->meshes, source->level.parts.count);
    for (size_t i = 0; meshes && i < source->level.parts.count; i++) {
        meshes[i].primitives = MU_NEW(work->arena, mu_primitive, meshes[i].primitive_count);
        meshes[i].primitive_count = 0;
        meshes[i].morph_count = work->setup->keep_morphs ? meshes[i].morph_count : 0;
    }
    return meshes;
}

static bool start_meshes(const splitter *work) {
    work->result->fitted = empty_meshes(work);
    work->result->cut = empty_meshes(work);
    return work->result->fitted && work->result->cut && !work->arena->failed;
}

// Without its morphs, a mesh keeps the shape that they give it at rest.
static bool fold_morphs_in(const splitter *work, const mu_submesh *submesh, mu_primitive *primitive) {
    const float *weights = submesh->part.morph_weights;
    weights = weights ? weights : work->setup->source->meshes[submesh->part_index].morph_weights;
    primitive->positions = MU_COPY(work->arena, mu_vec3, primitive->positions, primitive->vertex_count);
    for (uint32_t i = 0; primitive->positions && i < submesh->morph_count; i++) {
        const mu_vec3 *offsets = primitive->morphs[i].positions;
        for (uint32_t vertex = 0; offsets && vertex < primitive->vertex_count; vertex++) {
            primitive->positions[vertex] =
                mu_add_scaled(primitive->positions[vertex], offsets[vertex], weights[i]);
        }
    }
    primitive->morphs = NULL;
    return primitive->positions != NULL;
}

static bool restore_bind_space(const splitter *work, const mu_submesh *submesh, mu_primitive *primitive) {
    const mu_source *source = work->setup->source;
    const mu_bind_space *space = &source->bind_spaces[submesh - source->surface.submeshes];
    if (!space->unmoved) {
        return true;
    }
    if (work->setup->weights_only) {
        *primitive = *space->unmoved;
        return true;
    }
    return mu_primitive_transform(work->arena, primitive, submesh->morph_count, &space->to_own, 1);
}

// `skinnings` holds the fitted weights of every vertex, then the source's.
static bool add_primitive(const splitter *work, const mu_submesh *submesh, mu_primitive primitive,
                          const mu_skinning *skinnings) {
    if (!restore_bind_space(work, submesh, &primitive) ||
        (!work->setup->keep_morphs && !fold_morphs_in(work, submesh, &primitive))) {
        return false;
    }
    mu_mesh *meshes[] = {&work->result->fitted[submesh->part_index], &work->result->cut[submesh->part_index]};
    for (size_t i = 0; i < MU_COUNT(meshes); i++) {
        const mu_skinning *chosen = skinnings + i * primitive.vertex_count;
        if (submesh->skinned && !mu_emit_weights(work->arena, work->setup, submesh, chosen, &primitive)) {
            return false;
        }
        meshes[i]->primitives[meshes[i]->primitive_count++] = primitive;
    }
    return true;
}

// Keeps the source's primitives, down to the order of their vertices.
static bool reweigh_submeshes(const splitter *work) {
    const mu_source *source = work->setup->source;
    const mu_skinning **fitted = MU_NEW(work->scratch, const mu_skinning *, source->surface.vertex_count);
    bool ok = fitted != NULL;
    for (size_t corner = 0; ok && corner < 3 * (size_t)source->mesh.triangle_count; corner++) {
        uint32_t point = work->reduced->point_remap[source->mesh.indices[corner]];
        MU_ASSERT(point != MU_NO_POINT);
        fitted[source->corner_vertices[corner]] = &work->reduced->vertices[point].skinning;
    }
    for (uint32_t i = 0; ok && i < source->surface.submesh_count; i++) {
        const mu_submesh *submesh = &source->surface.submeshes[i];
        uint32_t count = submesh->primitive->vertex_count;
        mu_skinning *skinnings = MU_NEW(work->scratch, mu_skinning, 2 * (size_t)count);
        for (uint32_t vertex = 0; skinnings && vertex < count; vertex++) {
            const mu_skinning *found = fitted[submesh->first_vertex + vertex];
            skinnings[count + vertex] = mu_source_skinning(source, submesh->first_vertex + vertex);
            skinnings[vertex] = found ? *found : skinnings[count + vertex];
        }
        ok = skinnings && add_primitive(work, submesh, *submesh->primitive, skinnings);
    }
    return ok;
}

static bool emit_submesh(const splitter *work, const mu_corner_attributes *attributes,
                         const mu_submesh *submesh, const uint32_t *triangles, uint32_t triangle_count) {
    mu_primitive primitive;
    uint32_t *corners = NULL;
    if (!mu_emit_geometry(work->arena, work->scratch, attributes, submesh, triangles, triangle_count,
                          &primitive, &corners)) {
        return false;
    }
    mu_skinning *skinnings = MU_NEW(work->scratch, mu_skinning, 2 * (size_t)primitive.vertex_count);
    for (uint32_t vertex = 0; skinnings && vertex < primitive.vertex_count; vertex++) {
        uint32_t point = work->reduced->mesh.indices[corners[vertex]];
        skinnings[vertex] = work->reduced->vertices[point].skinning;
        skinnings[primitive.vertex_count + vertex] =
            mu_level_setup_skinning(work->setup, work->reduced->from_level.closest[point]);
    }
    return skinnings && add_primitive(work, submesh, primitive, skinnings);
}

static bool emit_submeshes(muster_job *job, const splitter *work) {
    const mu_source *source = work->setup->source;
    uint32_t triangle_count = work->reduced->mesh.triangle_count;
    mu_corner_attributes attributes;
    triangle_list *lists = MU_NEW(work->scratch, triangle_list, source->surface.submesh_count);
    bool ok = lists && mu_attributes_look_up(job, work->scratch, work->setup, work->reduced, &attributes) &&
              mu_attributes_fit(&attributes, work->scratch);
    for (uint32_t triangle = 0; ok && triangle < triangle_count; triangle++) {
        ptrdiff_t submesh =
            mu_source_submesh(source, attributes.source_triangles[triangle]) - source->surface.submeshes;
        ok = MU_LIST_PUSH(work->scratch, &lists[submesh], triangle);
    }
    for (uint32_t i = 0; ok && i < source->surface.submesh_count; i++) {
        ok = lists[i].count == 0 || emit_submesh(work, &attributes, &source->surface.submeshes[i],
                                                 lists[i].items, (uint32_t)lists[i].count);
    }
    return ok;
}

bool mu_emit_meshes(muster_job *job, mu_arena *arena, const mu_level_setup *setup,
                    const mu_reduced_mesh *reduced, mu_simplified *result) {
    mu_arena scratch = mu_job_arena(job);
    splitter work = {arena, &scratch, setup, reduced, result};
    bool ok =
        start_meshes(&work) && (setup->weights_only ? reweigh_submeshes(&work) : emit_submeshes(job, &work));
    mu_arena_clear(&scratch);
    return ok || mu_fail_memory(&job->error);
}
