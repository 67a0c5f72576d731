// Each section of each level, as the arrays that a renderer uploads.
#include "runtime/asset/fold.h"
#include "tools/bake/steps.h"
#include "tools/model/shading.h"

#include <stdio.h>
#include <string.h>

#define NOTABLE_WEIGHT 0.02F // a vertex that loses more to the influence limit earns a warning

typedef struct mesh_writer {
    mu_baker *baker;
    mu_arena *scratch;
    const mu_baked_level *level;
    const mu_section *section;
    const mu_primitive *primitive;
    const uint16_t *bone_entries;
    const mu_matrix *bone_placements;
    mu_matrix *placements; // NULL, or what moves each vertex onto its joint
    mu_file_mesh mesh;
} mesh_writer;

// For each of the level's bones, from the source's vertices to the bind space of the bone's joint.
static const mu_matrix *place_bones(const mu_baker *baker, const mu_baked_level *level) {
    mu_matrix *placements = MU_NEW(baker->arena, mu_matrix, level->surface.bone_count);
    for (uint32_t i = 0; placements && i < level->surface.bone_count; i++) {
        mu_joint_frame frame = mu_baker_frame(baker, level->homes[i].joint);
        mu_matrix bind = mu_frame_matrix(&frame);
        placements[i] = mu_matrix_multiply(&bind, &level->homes[i].to_joint);
    }
    return placements;
}

static void find_placements(mesh_writer *writer) {
    writer->placements = MU_NEW(writer->scratch, mu_matrix, writer->primitive->vertex_count);
    for (uint32_t i = 0; writer->placements && i < writer->primitive->vertex_count; i++) {
        writer->placements[i] = mu_surface_vertex_matrix(&writer->level->surface, writer->bone_placements,
                                                         writer->section->first_vertex + i);
    }
}

static mu_vec3 place_vector(const mesh_writer *writer, uint32_t vertex, mu_vec3 vector) {
    return writer->placements ? mu_matrix_vector(&writer->placements[vertex], vector) : vector;
}

static mu_vec3 place_normal(const mesh_writer *writer, uint32_t vertex, mu_vec3 normal) {
    return writer->placements ? mu_matrix_normal(&writer->placements[vertex], normal) : mu_normalize(normal);
}

static mu_vec3 place_tangent(const mesh_writer *writer, uint32_t vertex, mu_vec3 tangent) {
    return mu_normalize(place_vector(writer, vertex, tangent));
}

// glTF winds a mirrored node's triangles the other way.
static bool is_mirrored(const mesh_writer *writer) {
    if (!writer->placements) {
        return false;
    }
    uint32_t joint = writer->level->homes[writer->section->first_bone].joint;
    const mu_matrix *drawn = joint == MUSTER_NONE ? &writer->placements[0]
                                                  : &writer->baker->rest.worlds[writer->section->part.node];
    return mu_matrix_determinant(drawn) < 0;
}

static void write_indices(mesh_writer *writer) {
    mu_file_mesh *mesh = &writer->mesh;
    mesh->index_count = writer->primitive->index_count / 3 * 3;
    mesh->index_size = mesh->vertex_count <= UINT16_MAX ? 2 : 4; // 65535 may restart a strip
    void *indices = mu_arena_allocate(writer->scratch, mesh->index_count, mesh->index_size);
    static const uint32_t windings[2][3] = {{0, 1, 2}, {0, 2, 1}};
    const uint32_t *corners = windings[is_mirrored(writer)];
    for (uint32_t i = 0; indices && i < mesh->index_count; i++) {
        uint32_t index = writer->primitive->indices[i / 3 * 3 + corners[i % 3]];
        if (mesh->index_size == 2) {
            ((uint16_t *)indices)[i] = (uint16_t)index;
        } else {
            ((uint32_t *)indices)[i] = index;
        }
    }
    mesh->indices = mu_baker_add_data(writer->baker, indices, (size_t)mesh->index_count * mesh->index_size);
}

static void write_shape(mesh_writer *writer) {
    const mu_primitive *primitive = writer->primitive;
    size_t count = primitive->vertex_count;
    const mu_vec3 *source_normals =
        primitive->normals ? primitive->normals : mu_primitive_make_normals(writer->scratch, primitive);
    mu_vec3 *positions = MU_COPY(writer->scratch, mu_vec3, primitive->positions, count);
    mu_vec3 *normals = MU_NEW(writer->scratch, mu_vec3, count);
    float *tangents = MU_COPY(writer->scratch, float, primitive->tangents, 4 * count);
    for (uint32_t i = 0; !writer->scratch->failed && i < count; i++) {
        normals[i] = place_normal(writer, i, source_normals[i]);
        normals[i] = mu_dot(normals[i], normals[i]) > 0.5F ? normals[i] : mu_v3(0, 1, 0);
        if (writer->placements) {
            positions[i] = mu_matrix_point(&writer->placements[i], positions[i]);
        }
        if (writer->placements && tangents) {
            float *tangent = &tangents[4 * (size_t)i];
            mu_vec3 placed = place_tangent(writer, i, mu_v3(tangent[0], tangent[1], tangent[2]));
            memcpy(tangent, &placed, sizeof placed);
            tangent[3] = is_mirrored(writer) ? -tangent[3] : tangent[3];
        }
    }
    writer->mesh.positions = mu_baker_add_data(writer->baker, positions, count * sizeof *positions);
    writer->mesh.normals = mu_baker_add_data(writer->baker, normals, count * sizeof *normals);
    writer->mesh.tangents = mu_baker_add_data(writer->baker, tangents, 4 * count * sizeof *tangents);
}

static void write_uvs(mesh_writer *writer) {
    const mu_primitive *primitive = writer->primitive;
    const mu_material *materials = writer->baker->model->materials.items;
    const mu_texture_use *texture =
        primitive->material == MU_NONE ? NULL : mu_bake_leading_texture(&materials[primitive->material]);
    char name[32];
    (void)snprintf(name, sizeof name, "TEXCOORD_%u", texture ? texture->uv_set : 0);
    const mu_attribute *source = mu_primitive_find_attribute(primitive, name);
    size_t count = 2 * (size_t)primitive->vertex_count;
    float *uvs = source && source->width == 2 ? MU_COPY(writer->scratch, float, source->values, count) : NULL;
    for (size_t i = 0; uvs && texture && texture->transformed && i < count; i++) {
        const float *row = texture->uv_transform[i % 2];
        const float *uv = &source->values[i - i % 2];
        uvs[i] = row[0] * uv[0] + row[1] * uv[1] + row[2];
    }
    writer->mesh.uvs = mu_baker_add_data(writer->baker, uvs, count * sizeof *uvs);
}

static void write_colours(mesh_writer *writer) {
    const mu_attribute *source = mu_primitive_find_attribute(writer->primitive, "COLOR_0");
    size_t count = 4 * (size_t)writer->primitive->vertex_count;
    uint8_t *colours = source ? MU_NEW(writer->scratch, uint8_t, count) : NULL;
    for (size_t i = 0; colours && i < count; i++) {
        float value = i % 4 < source->width ? source->values[i / 4 * source->width + i % 4] : 1;
        colours[i] = (uint8_t)lroundf(mu_clamp(value, 0, 1) * 255);
    }
    writer->mesh.colours = mu_baker_add_data(writer->baker, colours, count);
}

static uint32_t count_influences(const mesh_writer *writer) {
    const mu_primitive *primitive = writer->primitive;
    uint32_t count = 1;
    for (size_t i = 0; !writer->placements && i < primitive->vertex_count; i++) {
        const float *weights = &primitive->weights[i * primitive->influence_count];
        while (count < MU_MIN(primitive->influence_count, MU_MAX_BAKED_INFLUENCES) && weights[count] > 0) {
            count *= 2;
        }
    }
    return count;
}

// Returns the share of the vertex's weight that fits.
static float copy_influences(const mesh_writer *writer, uint32_t vertex, uint16_t *entries, float *weights) {
    const mu_surface *surface = &writer->level->surface;
    size_t first = (size_t)(writer->section->first_vertex + vertex) * surface->influence_count;
    uint32_t count = MU_MIN(writer->mesh.influence_count, surface->influence_count);
    float sum = 0;
    for (uint32_t i = 0; i < count && surface->vertex_weights[first + i] > 0; i++) {
        entries[i] = writer->bone_entries[surface->vertex_bones[first + i]];
        weights[i] = surface->vertex_weights[first + i];
        sum += weights[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        weights[i] /= sum;
    }
    return writer->placements ? 1 : sum;
}

static void write_influences(mesh_writer *writer) {
    mu_file_mesh *mesh = &writer->mesh;
    mesh->entries = mesh->weights = MUSTER_NONE;
    if (writer->baker->is_rigid) {
        return;
    }
    mesh->influence_count = count_influences(writer);
    size_t count = (size_t)mesh->vertex_count * mesh->influence_count;
    uint16_t *entries = MU_NEW(writer->scratch, uint16_t, count);
    float *weights = MU_NEW(writer->scratch, float, count);
    float least_kept = 1;
    for (uint32_t i = 0; !writer->scratch->failed && i < mesh->vertex_count; i++) {
        size_t first = (size_t)i * mesh->influence_count;
        float kept = copy_influences(writer, i, entries + first, weights + first);
        least_kept = MU_MIN(least_kept, kept);
    }
    if (least_kept < 1 - NOTABLE_WEIGHT) {
        const mu_model *model = writer->baker->model;
        mu_warn(writer->baker->job,
                "%s: cutting '%s' to %d influences took up to %.0f%% of a vertex's weight", model->path,
                model->meshes.items[writer->section->part.mesh].name, MU_MAX_BAKED_INFLUENCES,
                100 * (1 - (double)least_kept));
    }
    mesh->entries = mu_baker_add_data(writer->baker, entries, count * sizeof *entries);
    mesh->weights = mu_baker_add_data(writer->baker, weights, count * sizeof *weights);
}

static mu_vec3 offset_at(const mu_vec3 *offsets, uint32_t vertex) {
    return offsets ? offsets[vertex] : mu_v3(0, 0, 0);
}

static bool is_zero(mu_vec3 offset) {
    return offset.x == 0 && offset.y == 0 && offset.z == 0;
}

typedef mu_vec3 direction_placer(const mesh_writer *writer, uint32_t vertex, mu_vec3 direction);

// What takes the placed direction to the placed, morphed one.
static mu_vec3 place_turn(const mesh_writer *writer, uint32_t vertex, mu_vec3 base, mu_vec3 offset,
                          direction_placer *place) {
    if (!writer->placements) {
        return offset;
    }
    mu_vec3 turned = mu_add(base, offset);
    return mu_sub(mu_scale(place(writer, vertex, turned), mu_length(turned)), place(writer, vertex, base));
}

// Room for one target, used again for each.
typedef struct target_arrays {
    uint32_t *vertices;
    mu_vec3 *positions;
    mu_vec3 *normals;
    mu_vec3 *tangents;
} target_arrays;

static void write_target(mesh_writer *writer, uint32_t index, const target_arrays *to) {
    const mu_primitive *primitive = writer->primitive;
    const mu_morph *morph = &primitive->morphs[index];
    const mu_vec3 *normals = primitive->normals ? morph->normals : NULL;
    const mu_vec3 *tangents = primitive->tangents ? morph->tangents : NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < primitive->vertex_count; i++) {
        if (is_zero(offset_at(morph->positions, i)) && is_zero(offset_at(normals, i)) &&
            is_zero(offset_at(tangents, i))) {
            continue;
        }
        to->vertices[count] = i;
        to->positions[count] = place_vector(writer, i, offset_at(morph->positions, i));
        if (normals) {
            to->normals[count] = place_turn(writer, i, primitive->normals[i], normals[i], place_normal);
        }
        if (tangents) {
            const float *base = &primitive->tangents[4 * (size_t)i];
            to->tangents[count] =
                place_turn(writer, i, mu_v3(base[0], base[1], base[2]), tangents[i], place_tangent);
        }
        count++;
    }
    if (count == 0) {
        return;
    }
    mu_baker *baker = writer->baker;
    mu_file_target target = {.morph = writer->level->morphs[writer->section->part_index][index],
                             .count = count};
    target.vertices = mu_baker_add_data(baker, to->vertices, count * sizeof(uint32_t));
    target.positions = mu_baker_add_data(baker, to->positions, count * sizeof(mu_vec3));
    target.normals = mu_baker_add_data(baker, normals ? to->normals : NULL, count * sizeof(mu_vec3));
    target.tangents = mu_baker_add_data(baker, tangents ? to->tangents : NULL, count * sizeof(mu_vec3));
    (void)MU_LIST_PUSH(baker->arena, &baker->targets, target);
}

static void write_targets(mesh_writer *writer) {
    size_t room = writer->section->morph_count ? writer->primitive->vertex_count : 0;
    target_arrays arrays;
    arrays.vertices = MU_NEW(writer->scratch, uint32_t, room);
    arrays.positions = MU_NEW(writer->scratch, mu_vec3, room);
    arrays.normals = MU_NEW(writer->scratch, mu_vec3, room);
    arrays.tangents = MU_NEW(writer->scratch, mu_vec3, room);
    writer->mesh.first_target = (uint32_t)writer->baker->targets.count;
    for (uint32_t i = 0; !writer->scratch->failed && i < writer->section->morph_count; i++) {
        write_target(writer, i, &arrays);
    }
    writer->mesh.target_count = (uint32_t)writer->baker->targets.count - writer->mesh.first_target;
}

static bool write_mesh(mesh_writer *writer) {
    mu_baker *baker = writer->baker;
    const char *name = baker->model->meshes.items[writer->section->part.mesh].name;
    writer->mesh.name =
        mu_baker_add_text(baker, *name ? name : mu_baker_node(baker, writer->section->part.node)->name);
    writer->mesh.vertex_count = writer->primitive->vertex_count;
    if (!mu_baker_is_skinned(baker, writer->section)) {
        find_placements(writer);
    }
    if (!mu_job_check(baker->job, writer->scratch)) {
        return false;
    }
    write_indices(writer);
    write_shape(writer);
    write_uvs(writer);
    write_colours(writer);
    write_influences(writer);
    write_targets(writer);
    return mu_job_check(baker->job, writer->scratch) &&
           mu_baker_add_material(baker, writer->primitive->material, &writer->mesh.material) &&
           MU_LIST_PUSH(baker->arena, &baker->meshes, writer->mesh);
}

static bool write_level(mu_baker *baker, uint32_t index) {
    const mu_baked_level *level = &baker->levels[index];
    mu_file_level *written = &baker->file_levels[index];
    written->first_mesh = (uint32_t)baker->meshes.count;
    written->screen_height = level->level.screen_height;
    const uint16_t *bone_entries = mu_bake_palette(baker, index);
    const mu_matrix *bone_placements = place_bones(baker, level);
    bool done = bone_entries && bone_placements;
    for (uint32_t i = 0; done && i < level->surface.section_count; i++) {
        const mu_section *section = &level->surface.sections[i];
        mu_arena scratch = mu_job_arena(baker->job);
        mesh_writer writer = {baker,        &scratch,        level, section, section->primitive,
                              bone_entries, bone_placements, NULL,  {0}};
        done = write_mesh(&writer);
        written->mesh_count += section->part_index < level->drawn_parts;
        written->source_mesh_count += section->part_index >= level->drawn_parts;
        mu_arena_clear(&scratch);
    }
    return done;
}

bool mu_bake_meshes(mu_baker *baker) {
    bool done = true;
    for (uint32_t i = 0; done && i < baker->level_count; i++) {
        done = write_level(baker, i);
    }
    return done;
}
