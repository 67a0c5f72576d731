// Putting a garment's parts into one rigid mesh, in world space, beside the body's nodes.
#include "tools/garment/garment_fit.h"
#include "tools/support/path.h"

#include <string.h>

typedef struct flattening {
    mu_garment_fit *fit;
    mu_arena *arena; // the result's
    const mu_model *source;
    mu_surface surface;
    mu_pose pose;
    mu_matrix *palette;
    MU_LIST(const char *) morph_names;
    MU_LIST(float) morph_weights;
} flattening;

static uint32_t find_morph(const flattening *work, const char *name) {
    uint32_t morph = 0;
    while (morph < work->morph_names.count && strcmp(work->morph_names.items[morph], name) != 0) {
        morph++;
    }
    return morph;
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

static void gather_morphs(flattening *work, const mu_section *section) {
    const mu_mesh *mesh = &work->source->meshes.items[section->part.mesh];
    for (uint32_t morph = 0; morph < section->morph_count; morph++) {
        const char *name = morph_name(work, mesh, morph);
        if (find_morph(work, name) == work->morph_names.count) {
            float weight = mu_pose_morph_weight(&work->pose, &section->part, morph);
            (void)MU_LIST_PUSH(work->arena, &work->morph_names, name);
            (void)MU_LIST_PUSH(work->arena, &work->morph_weights, weight);
        }
    }
}

static void move_morph_vertex(mu_morph *morph, uint32_t vertex, const mu_matrix *world, mu_vec3 normal) {
    if (morph->positions) {
        morph->positions[vertex] = mu_matrix_vector(world, morph->positions[vertex]);
    }
    if (morph->normals) {
        mu_vec3 morphed = mu_matrix_normal(world, mu_add(normal, morph->normals[vertex]));
        morph->normals[vertex] = mu_sub(morphed, mu_matrix_normal(world, normal));
    }
    if (morph->tangents) {
        mu_vec3 offset = morph->tangents[vertex];
        morph->tangents[vertex] = mu_scale(mu_normalize(mu_matrix_vector(world, offset)), mu_length(offset));
    }
}

static void move_vertex(mu_primitive *flat, uint32_t morph_count, uint32_t vertex, const mu_matrix *world) {
    mu_vec3 normal = flat->normals ? flat->normals[vertex] : mu_v3(0, 0, 0);
    flat->positions[vertex] = mu_matrix_point(world, flat->positions[vertex]);
    if (flat->normals) {
        flat->normals[vertex] = mu_matrix_normal(world, normal);
    }
    if (flat->tangents) {
        float *tangent = flat->tangents + 4 * (size_t)vertex;
        mu_vec3 turned = mu_normalize(mu_matrix_vector(world, mu_v3(tangent[0], tangent[1], tangent[2])));
        memcpy(tangent, &turned, sizeof turned);
        tangent[3] = mu_matrix_determinant(world) < 0 ? -tangent[3] : tangent[3];
    }
    for (uint32_t morph = 0; morph < morph_count; morph++) {
        move_morph_vertex(&flat->morphs[morph], vertex, world, normal);
    }
}

static mu_primitive copy_primitive(const flattening *work, const mu_section *section) {
    mu_arena *arena = work->arena;
    mu_primitive flat = *section->primitive;
    uint32_t count = flat.vertex_count;
    flat.indices = MU_COPY(arena, uint32_t, flat.indices, flat.index_count);
    flat.positions = MU_COPY(arena, mu_vec3, flat.positions, count);
    flat.normals = MU_COPY(arena, mu_vec3, flat.normals, count);
    flat.tangents = MU_COPY(arena, float, flat.tangents, 4 * (size_t)count);
    flat.influence_count = 0;
    flat.joints = NULL;
    flat.weights = NULL;
    flat.morphs = MU_NEW(arena, mu_morph, work->morph_names.count);
    for (uint32_t i = 0; i < section->morph_count; i++) {
        mu_morph morph = section->primitive->morphs[i];
        morph.positions = MU_COPY(arena, mu_vec3, morph.positions, count);
        morph.normals = MU_COPY(arena, mu_vec3, morph.normals, count);
        morph.tangents = MU_COPY(arena, mu_vec3, morph.tangents, count);
        const char *name = morph_name(work, &work->source->meshes.items[section->part.mesh], i);
        if (!arena->failed) {
            flat.morphs[find_morph(work, name)] = morph;
        }
    }
    return flat;
}

static mu_primitive flatten_section(const flattening *work, const mu_section *section) {
    mu_primitive flat = copy_primitive(work, section);
    if (work->arena->failed) {
        return flat;
    }
    for (uint32_t vertex = 0; vertex < flat.vertex_count; vertex++) {
        mu_matrix world =
            mu_surface_vertex_matrix(&work->surface, work->palette, section->first_vertex + vertex);
        move_vertex(&flat, (uint32_t)work->morph_names.count, vertex, &world);
    }
    mu_matrix world = mu_surface_vertex_matrix(&work->surface, work->palette, section->first_vertex);
    for (size_t i = 0; mu_matrix_determinant(&world) < 0 && i + 2 < flat.index_count; i += 3) {
        flat.indices[i + 1] = section->primitive->indices[i + 2];
        flat.indices[i + 2] = section->primitive->indices[i + 1];
    }
    return flat;
}

static mu_mesh flatten_mesh(flattening *work) {
    const mu_surface *surface = &work->surface;
    const mu_mesh *first = &work->source->meshes.items[surface->sections[0].part.mesh];
    for (uint32_t i = 0; i < surface->section_count; i++) {
        gather_morphs(work, &surface->sections[i]);
    }
    mu_mesh mesh = {
        .name = first->name,
        .primitives = MU_NEW(work->arena, mu_primitive, surface->section_count),
        .primitive_count = surface->section_count,
        .morph_count = (uint32_t)work->morph_names.count,
        .morph_names = work->morph_names.items,
        .morph_weights = MU_NEW(work->arena, float, work->morph_names.count),
    };
    for (uint32_t i = 0; !work->arena->failed && i < surface->section_count; i++) {
        mesh.primitives[i] = flatten_section(work, &surface->sections[i]);
    }
    work->fit->own_morph_weights = work->morph_weights.items;
    work->fit->own_morph_count = mesh.morph_count;
    return mesh;
}

// The garment's only node if it has a name, or else its file's.
static const char *garment_name(const flattening *work) {
    const mu_surface *surface = &work->surface;
    const char *name = work->source->nodes.items[surface->sections[0].part.node].name;
    bool alone = surface->sections[surface->section_count - 1].part_index == surface->sections[0].part_index;
    return alone && name[0] ? name : mu_path_stem(work->arena, work->source->path);
}

// Keeps the materials and what they use.
static void take_nodes(mu_model *flat, const mu_model *body) {
    flat->nodes.items = MU_COPY(&flat->arena, mu_node, body->nodes.items, body->nodes.count);
    flat->nodes.count = flat->nodes.capacity = flat->nodes.items ? body->nodes.count : 0;
    for (size_t i = 0; i < flat->nodes.count; i++) {
        // Cameras and lights stay with the body.
        flat->nodes.items[i].passthrough = NULL;
        flat->nodes.items[i].fixture = NULL;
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
    if (primitive_count > surface->section_count) {
        mu_warn(job, "%s: its lines and points are left out; only triangles can be worn", garment->path);
    }
}

bool mu_garment_flatten(mu_garment_fit *fit, const mu_model *body, const mu_model *garment) {
    muster_job *job = fit->job;
    mu_model *flat = mu_model_view(job, garment);
    fit->garment = flat;
    flattening work = {.fit = fit, .source = garment};
    if (!flat || !mu_surface_init(job, &fit->arena, garment, &garment->levels[0], &work.surface)) {
        return false;
    }
    if (work.surface.section_count == 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                           "%s: the garment has no triangles; export it with its mesh", garment->path);
    }
    warn_of_lines(job, garment, &work.surface);
    work.arena = &flat->arena;
    work.palette = MU_NEW(&fit->arena, mu_matrix, work.surface.bone_count);
    if (!mu_pose_init(&work.pose, &fit->arena, garment) || !work.palette) {
        return mu_fail_memory(&job->error);
    }
    mu_surface_palette(&work.surface, &work.pose, work.palette);
    mu_mesh mesh = flatten_mesh(&work);
    mu_node node = {.name = garment_name(&work), .parent = MU_NONE, .rest = mu_transform_identity()};
    mu_part part = {.node = (int32_t)body->nodes.count, .mesh = 0, .skin = MU_NONE};
    take_nodes(flat, body);
    (void)MU_LIST_PUSH(work.arena, &flat->nodes, node);
    (void)MU_LIST_PUSH(work.arena, &flat->meshes, mesh);
    (void)MU_LIST_PUSH(work.arena, &flat->levels[0].parts, part);
    return mu_job_check(job, work.arena);
}
