// Putting a garment's parts into one rigid mesh, in world space, beside the body's nodes.
#include "tools/garment/garment_fit.h"
#include "tools/model/primitive_transform.h"
#include "tools/support/names.h"
#include "tools/support/path.h"

#include <string.h>

typedef struct flattening {
    mu_garment_fit *fit;
    mu_arena *arena; // the result's
    const mu_model *source;
    mu_posed_mesh rest;
    const mu_matrix *placements; // NULL, or per vertex
    MU_LIST(const char *) morph_names;
    MU_LIST(float) morph_weights;
} flattening;

static uint32_t find_morph(const flattening *work, const char *name) {
    return (uint32_t)mu_names_find(MU_NAMES("morph", work->morph_names.items, work->morph_names.count), name);
}

// Meshes share a morph by its name. One with no name, or a repeated one, goes by its number.
static const char *morph_name(const flattening *work, const mu_mesh *mesh, uint32_t morph) {
    bool usable = mesh->morph_names[morph][0] != 0;
    for (uint32_t i = 0; usable && i < morph; i++) {
        usable = strcmp(mesh->morph_names[i], mesh->morph_names[morph]) != 0;
    }
    const char *name = usable ? mesh->morph_names[morph] : mu_arena_format(work->arena, "garment.%u", morph);
    return name ? name : "";
}

static void gather_morphs(flattening *work, const mu_submesh *submesh) {
    const mu_mesh *mesh = &work->source->meshes.items[submesh->part.mesh];
    for (uint32_t morph = 0; morph < submesh->morph_count; morph++) {
        const char *name = morph_name(work, mesh, morph);
        if (find_morph(work, name) == work->morph_names.count) {
            float weight = mu_pose_morph_weight(&work->rest.pose, &submesh->part, morph);
            (void)MU_LIST_PUSH(work->arena, &work->morph_names, name);
            (void)MU_LIST_PUSH(work->arena, &work->morph_weights, weight);
        }
    }
}

// The submesh's primitive with no skin, and with its morphs where the flat mesh has them.
static mu_primitive copy_primitive(const flattening *work, const mu_submesh *submesh) {
    mu_primitive flat = *submesh->primitive;
    flat.influence_count = 0;
    flat.joints = NULL;
    flat.weights = NULL;
    flat.morphs = MU_NEW(work->arena, mu_morph, work->morph_names.count);
    for (uint32_t i = 0; i < submesh->morph_count; i++) {
        const char *name = morph_name(work, &work->source->meshes.items[submesh->part.mesh], i);
        if (!work->arena->failed) {
            flat.morphs[find_morph(work, name)] = submesh->primitive->morphs[i];
        }
    }
    return flat;
}

static mu_primitive flatten_submesh(const flattening *work, const mu_submesh *submesh) {
    mu_primitive flat = copy_primitive(work, submesh);
    mu_matrix *to_world = MU_NEW(work->arena, mu_matrix, flat.vertex_count);
    if (work->arena->failed) {
        return flat;
    }
    for (uint32_t i = 0; i < flat.vertex_count; i++) {
        to_world[i] =
            mu_surface_vertex_matrix(&work->rest.surface, work->rest.palette, submesh->first_vertex + i);
    }
    bool is_mirrored = mu_matrix_determinant(&to_world[0]) < 0;
    for (uint32_t i = 0; work->placements && i < flat.vertex_count; i++) {
        to_world[i] = mu_matrix_multiply(&work->placements[submesh->first_vertex + i], &to_world[i]);
    }
    if (mu_primitive_transform(work->arena, &flat, (uint32_t)work->morph_names.count, to_world,
                               flat.vertex_count) &&
        is_mirrored) {
        (void)mu_primitive_flip(work->arena, &flat);
    }
    mu_arena_release(work->arena, to_world);
    return flat;
}

static mu_mesh flatten_mesh(flattening *work) {
    const mu_surface *surface = &work->rest.surface;
    const mu_mesh *first = &work->source->meshes.items[surface->submeshes[0].part.mesh];
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        gather_morphs(work, &surface->submeshes[i]);
    }
    mu_mesh mesh = {
        .name = first->name,
        .primitives = MU_NEW(work->arena, mu_primitive, surface->submesh_count),
        .primitive_count = surface->submesh_count,
        .morph_count = (uint32_t)work->morph_names.count,
        .morph_names = work->morph_names.items,
        .morph_weights = MU_NEW(work->arena, float, work->morph_names.count),
    };
    for (uint32_t i = 0; !work->arena->failed && i < surface->submesh_count; i++) {
        mesh.primitives[i] = flatten_submesh(work, &surface->submeshes[i]);
    }
    work->fit->own_morph_weights = work->morph_weights.items;
    work->fit->own_morph_count = mesh.morph_count;
    return mesh;
}

// The garment's only node if it has a name, or else its file's.
static const char *garment_name(const flattening *work) {
    const mu_surface *surface = &work->rest.surface;
    const char *name = work->source->nodes.items[surface->submeshes[0].part.node].name;
    bool alone =
        surface->submeshes[surface->submesh_count - 1].part_index == surface->submeshes[0].part_index;
    return alone && name[0] ? name : mu_path_stem(work->arena, work->source->path);
}

// Empties the model of all but its materials, and gives it the body's own nodes.
static void take_nodes(mu_model *flat, const mu_model *body, size_t count) {
    flat->nodes.items = MU_COPY(&flat->arena, mu_node, body->nodes.items, count);
    flat->nodes.count = flat->nodes.capacity = flat->nodes.items ? count : 0;
    for (size_t i = 0; i < flat->nodes.count; i++) {
        // Cameras and lights stay with the body.
        flat->nodes.items[i].passthrough = NULL;
        flat->nodes.items[i].camera_or_light = NULL;
    }
    flat->skins.count = flat->meshes.count = flat->clips.count = flat->other_parts.count = 0;
    memset(flat->levels, 0, sizeof flat->levels);
    flat->level_count = 1;
}

static void warn_of_lines(muster_job *job, const mu_model *garment, const mu_surface *surface) {
    size_t primitive_count = 0;
    for (size_t i = 0; i < garment->levels[0].parts.count; i++) {
        primitive_count += garment->meshes.items[garment->levels[0].parts.items[i].mesh].primitive_count;
    }
    if (primitive_count > surface->submesh_count) {
        mu_warn(job, "%s: its lines and points are left out; only triangles can be worn", garment->path);
    }
}

bool mu_garment_flatten(mu_garment_fit *fit, const mu_matrix *placements) {
    muster_job *job = fit->job;
    const mu_model *garment = fit->source;
    mu_model *flat = mu_model_view(job, garment);
    fit->garment = flat;
    flattening work = {.fit = fit, .source = garment, .placements = placements};
    if (!flat || !mu_posed_mesh_init(job, &fit->arena, garment, &garment->levels[0], 0, &work.rest)) {
        return false;
    }
    if (work.rest.surface.submesh_count == 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                           "%s: the garment has no triangles; export it with its mesh", garment->path);
    }
    warn_of_lines(job, garment, &work.rest.surface);
    work.arena = &flat->arena;
    mu_mesh mesh = flatten_mesh(&work);
    mu_node node = {.name = garment_name(&work), .parent = MU_NONE, .rest = mu_transform_identity()};
    mu_part part = {.node = (int32_t)fit->original_body->nodes.count, .mesh = 0, .skin = MU_NONE};
    take_nodes(flat, fit->body_model, fit->original_body->nodes.count);
    (void)MU_LIST_PUSH(work.arena, &flat->nodes, node);
    (void)MU_LIST_PUSH(work.arena, &flat->meshes, mesh);
    (void)MU_LIST_PUSH(work.arena, &flat->levels[0].parts, part);
    return mu_job_check(job, work.arena);
}
