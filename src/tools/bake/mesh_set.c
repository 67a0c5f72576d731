#include "tools/bake/mesh_set.h"

#include "runtime/asset/fold.h"
#include "tools/model/primitive_transform.h"
#include "tools/model/shading.h"

#include <stdio.h>

#define NOTABLE_WEIGHT 0.02F // a vertex that loses more to the influence limit earns a warning

// What the meshes of one level share.
typedef struct level_baker {
    const mu_bake_input *input;
    const mu_bake_rig *rig;
    const mu_surface *surface;
    uint32_t *const *morph_numbers;   // per part
    const mu_joint_binding *bindings; // per bone of the surface, like the next two
    const uint16_t *bone_entries;
    mu_matrix *to_bind_space; // from the source's vertices to the bind space of the bone's joint
    mu_section_writer *writer;
    mu_baked_mesh_set *set;
} level_baker;

typedef struct mesh_baker {
    const level_baker *level;
    const mu_submesh *submesh;
    bool is_skinned;
    mu_arena scratch;
    mu_primitive primitive; // in bind space, with normals
    mu_file_mesh mesh;
} mesh_baker;

static mu_data_offset add_data(const mesh_baker *baker, const void *data, size_t size) {
    return mu_sections_add_data(baker->level->writer, data, size);
}

// Moves a mesh that is not skinned to the rig into the bind space of its joint.
static bool move_to_bind_space(mesh_baker *baker) {
    const level_baker *level = baker->level;
    const mu_submesh *submesh = baker->submesh;
    uint32_t count = baker->primitive.vertex_count;
    mu_matrix *matrices = MU_NEW(&baker->scratch, mu_matrix, count);
    if (!matrices) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        matrices[i] =
            mu_surface_vertex_matrix(level->surface, level->to_bind_space, submesh->first_vertex + i);
    }
    // glTF winds a mirrored node's triangles the other way.
    bool has_joint = level->bindings[submesh->first_bone].joint != MUSTER_NONE;
    const mu_matrix *drawn = has_joint ? &level->input->rest.worlds[submesh->part.node] : &matrices[0];
    return mu_primitive_transform(&baker->scratch, &baker->primitive, submesh->morph_count, matrices,
                                  count) &&
           (!(mu_matrix_determinant(drawn) < 0) || mu_primitive_flip(&baker->scratch, &baker->primitive));
}

void mu_mesh_write_indices(mu_section_writer *writer, mu_arena *scratch, const uint32_t *indices,
                           mu_file_mesh *mesh) {
    mesh->index_size = mesh->vertex_count <= UINT16_MAX ? 2 : 4; // 65535 may restart a strip
    uint16_t *narrow = indices && mesh->index_size == 2 ? MU_NEW(scratch, uint16_t, mesh->index_count) : NULL;
    for (uint32_t i = 0; narrow && i < mesh->index_count; i++) {
        narrow[i] = (uint16_t)indices[i];
    }
    mesh->indices = mu_sections_add_data(writer, narrow ? (const void *)narrow : indices,
                                         (size_t)mesh->index_count * mesh->index_size);
}

static void write_shape(mesh_baker *baker) {
    const mu_primitive *primitive = &baker->primitive;
    size_t count = primitive->vertex_count;
    mu_vec3 *normals = MU_NEW(&baker->scratch, mu_vec3, count);
    for (size_t i = 0; normals && i < count; i++) {
        // The transform has left the others at unit length, or at none.
        mu_vec3 normal = baker->is_skinned ? mu_normalize(primitive->normals[i]) : primitive->normals[i];
        normals[i] = mu_dot(normal, normal) > 0.5F ? normal : mu_v3(0, 1, 0);
    }
    baker->mesh.positions = add_data(baker, primitive->positions, count * sizeof(mu_vec3));
    baker->mesh.normals = add_data(baker, normals, count * sizeof(mu_vec3));
    baker->mesh.tangents = add_data(baker, primitive->tangents, 4 * count * sizeof(float));
}

static void write_uvs(mesh_baker *baker) {
    const mu_primitive *primitive = &baker->primitive;
    const mu_material *materials = baker->level->input->model->materials.items;
    const mu_texture_use *texture =
        primitive->material == MU_NONE ? NULL : mu_bake_leading_texture(&materials[primitive->material]);
    char name[32];
    (void)snprintf(name, sizeof name, "TEXCOORD_%u", texture ? texture->uv_set : 0);
    const mu_attribute *source = mu_primitive_find_attribute(primitive, name);
    size_t count = 2 * (size_t)primitive->vertex_count;
    float *uvs = source && source->width == 2 ? MU_COPY(&baker->scratch, float, source->values, count) : NULL;
    for (size_t i = 0; uvs && texture && texture->transformed && i < count; i++) {
        uvs[i] = mu_texture_coordinate(texture, &source->values[i - i % 2], i % 2);
    }
    baker->mesh.uvs = add_data(baker, uvs, count * sizeof *uvs);
}

static void write_colours(mesh_baker *baker) {
    const mu_attribute *source = mu_primitive_find_attribute(&baker->primitive, "COLOR_0");
    size_t count = 4 * (size_t)baker->primitive.vertex_count;
    uint8_t *colours = source ? MU_NEW(&baker->scratch, uint8_t, count) : NULL;
    for (size_t i = 0; colours && i < count; i++) {
        float value = i % 4 < source->width ? source->values[i / 4 * source->width + i % 4] : 1;
        colours[i] = (uint8_t)lroundf(mu_clamp(value, 0, 1) * 255);
    }
    baker->mesh.colours = add_data(baker, colours, count);
}

static uint32_t count_influences(const mesh_baker *baker) {
    const mu_primitive *primitive = &baker->primitive;
    uint32_t count = 1;
    for (size_t i = 0; baker->is_skinned && i < primitive->vertex_count; i++) {
        const float *weights = &primitive->weights[i * primitive->influence_count];
        while (count < MU_MIN(primitive->influence_count, MU_MAX_BAKED_INFLUENCES) && weights[count] > 0) {
            count *= 2;
        }
    }
    return count;
}

// Returns the fraction of the vertex's weight that fits.
static float copy_influences(const mesh_baker *baker, uint32_t vertex, uint16_t *entries, float *weights) {
    const mu_surface *surface = baker->level->surface;
    size_t first = (size_t)(baker->submesh->first_vertex + vertex) * surface->influence_count;
    uint32_t count = MU_MIN(baker->mesh.influence_count, surface->influence_count);
    float sum = 0;
    for (uint32_t i = 0; i < count && surface->vertex_weights[first + i] > 0; i++) {
        entries[i] = baker->level->bone_entries[surface->vertex_bones[first + i]];
        weights[i] = surface->vertex_weights[first + i];
        sum += weights[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        weights[i] /= sum;
    }
    return baker->is_skinned ? sum : 1;
}

static void write_influences(mesh_baker *baker) {
    mu_file_mesh *mesh = &baker->mesh;
    mesh->entries = mesh->weights = MUSTER_NONE;
    if (baker->level->rig->is_rigid) {
        return;
    }
    mesh->influence_count = count_influences(baker);
    size_t count = (size_t)mesh->vertex_count * mesh->influence_count;
    uint16_t *entries = MU_NEW(&baker->scratch, uint16_t, count);
    float *weights = MU_NEW(&baker->scratch, float, count);
    float least_kept = 1;
    for (uint32_t i = 0; !baker->scratch.failed && i < mesh->vertex_count; i++) {
        size_t first = (size_t)i * mesh->influence_count;
        float kept = copy_influences(baker, i, entries + first, weights + first);
        least_kept = MU_MIN(least_kept, kept);
    }
    if (least_kept < 1 - NOTABLE_WEIGHT) {
        const mu_model *model = baker->level->input->model;
        mu_warn(baker->level->input->job,
                "%s: cutting '%s' to %d influences took up to %.0f%% of a vertex's weight", model->path,
                model->meshes.items[baker->submesh->part.mesh].name, MU_MAX_BAKED_INFLUENCES,
                100 * (1 - (double)least_kept));
    }
    mesh->entries = add_data(baker, entries, count * sizeof *entries);
    mesh->weights = add_data(baker, weights, count * sizeof *weights);
}

static mu_vec3 offset_at(const mu_vec3 *offsets, uint32_t vertex) {
    return offsets ? offsets[vertex] : mu_v3(0, 0, 0);
}

static bool is_zero(mu_vec3 offset) {
    return offset.x == 0 && offset.y == 0 && offset.z == 0;
}

static mu_data_offset write_offsets(mu_section_writer *writer, mu_arena *scratch, const mu_vec3 *offsets,
                                    const uint32_t *vertices, uint32_t count) {
    mu_vec3 *kept = MU_NEW(scratch, mu_vec3, count);
    for (uint32_t i = 0; kept && i < count; i++) {
        kept[i] = offset_at(offsets, vertices[i]);
    }
    mu_data_offset stored = mu_sections_add_data(writer, kept, count * sizeof *kept);
    mu_arena_release(scratch, kept);
    return stored;
}

void mu_mesh_write_target(mu_section_writer *writer, mu_arena *scratch, const mu_morph *offsets,
                          uint32_t morph, mu_baked_mesh_set *set, mu_file_mesh *mesh) {
    uint32_t *vertices = MU_NEW(scratch, uint32_t, mesh->vertex_count);
    uint32_t count = 0;
    for (uint32_t i = 0; vertices && i < mesh->vertex_count; i++) {
        vertices[count] = i;
        count += !is_zero(offset_at(offsets->positions, i)) || !is_zero(offset_at(offsets->normals, i)) ||
                 !is_zero(offset_at(offsets->tangents, i));
    }
    if (count > 0) {
        mu_file_target target = {morph, count, .normals = MUSTER_NONE, .tangents = MUSTER_NONE};
        target.vertices = mu_sections_add_data(writer, vertices, count * sizeof *vertices);
        target.positions = write_offsets(writer, scratch, offsets->positions, vertices, count);
        if (offsets->normals) {
            target.normals = write_offsets(writer, scratch, offsets->normals, vertices, count);
        }
        if (offsets->tangents) {
            target.tangents = write_offsets(writer, scratch, offsets->tangents, vertices, count);
        }
        mesh->target_count += MU_LIST_PUSH(writer->arena, &set->targets, target);
    }
    mu_arena_release(scratch, vertices);
}

static void write_targets(mesh_baker *baker) {
    const level_baker *level = baker->level;
    const mu_primitive *source = baker->submesh->primitive;
    baker->mesh.first_target = (uint32_t)level->set->targets.count;
    for (uint32_t i = 0; i < baker->submesh->morph_count; i++) {
        mu_morph offsets = baker->primitive.morphs[i];
        offsets.normals = source->normals ? offsets.normals : NULL;
        offsets.tangents = source->tangents ? offsets.tangents : NULL;
        mu_mesh_write_target(level->writer, &baker->scratch, &offsets,
                             level->morph_numbers[baker->submesh->part_index][i], level->set, &baker->mesh);
    }
}

static bool write_mesh(mesh_baker *baker) {
    const level_baker *level = baker->level;
    const mu_bake_input *input = level->input;
    const mu_part *part = &baker->submesh->part;
    const char *name = input->model->meshes.items[part->mesh].name;
    baker->mesh.name =
        mu_sections_add_text(level->writer, *name ? name : mu_bake_node(input, part->node)->name);
    baker->mesh.vertex_count = baker->primitive.vertex_count;
    if (!baker->primitive.normals) {
        baker->primitive.normals = mu_primitive_make_normals(&baker->scratch, &baker->primitive);
    }
    if (baker->scratch.failed || (!baker->is_skinned && !move_to_bind_space(baker))) {
        return mu_fail_memory(&input->job->error);
    }
    baker->mesh.index_count = baker->primitive.index_count / 3 * 3;
    mu_mesh_write_indices(level->writer, &baker->scratch, baker->primitive.indices, &baker->mesh);
    write_shape(baker);
    write_uvs(baker);
    write_colours(baker);
    write_influences(baker);
    write_targets(baker);
    return mu_job_check(input->job, &baker->scratch) &&
           mu_bake_material(&level->set->materials, baker->primitive.material, &baker->mesh.material) &&
           MU_LIST_PUSH(input->arena, &level->set->meshes, baker->mesh);
}

static bool bind_level(level_baker *baker, const mu_baked_skeleton *skeleton, const mu_baked_level *level) {
    baker->bindings = mu_skeleton_bind(skeleton, baker->surface);
    baker->to_bind_space = MU_NEW(baker->input->arena, mu_matrix, baker->surface->bone_count);
    if (baker->input->arena->failed) {
        return false;
    }
    for (uint32_t i = 0; i < baker->surface->bone_count; i++) {
        mu_joint_frame frame = mu_skeleton_frame(skeleton, baker->bindings[i].joint);
        mu_matrix bind = mu_frame_matrix(&frame);
        baker->to_bind_space[i] = mu_matrix_multiply(&bind, &baker->bindings[i].to_joint);
    }
    baker->bone_entries = mu_bake_palette(skeleton, level, baker->bindings, &baker->set->palettes);
    return baker->bone_entries != NULL;
}

static bool write_level(level_baker *baker, const mu_baked_skeleton *skeleton, const mu_baked_level *level,
                        mu_file_level *stored) {
    const mu_baked_mesh_set *set = baker->set;
    stored->first_mesh = (uint32_t)set->meshes.count;
    stored->first_entry = (uint32_t)set->palettes.entries.count;
    stored->screen_height = level->level.screen_height;
    bool done = bind_level(baker, skeleton, level);
    stored->entry_count = (uint32_t)set->palettes.entries.count - stored->first_entry;
    for (uint32_t i = 0; done && i < level->surface.submesh_count; i++) {
        const mu_submesh *submesh = &level->surface.submeshes[i];
        mesh_baker mesh = {.level = baker,
                           .submesh = submesh,
                           .is_skinned = mu_bake_is_skinned(baker->rig, submesh),
                           .scratch = mu_job_arena(baker->input->job),
                           .primitive = *submesh->primitive};
        done = write_mesh(&mesh);
        stored->mesh_count += submesh->part_index < level->drawn_parts;
        stored->source_mesh_count += submesh->part_index >= level->drawn_parts;
        mu_arena_clear(&mesh.scratch);
    }
    return done;
}

bool mu_bake_mesh_set(const mu_baked_skeleton *skeleton, const mu_baked_levels *levels,
                      const mu_baked_morphs *morphs, mu_section_writer *writer, mu_baked_mesh_set *set) {
    const mu_bake_input *input = skeleton->rig->input;
    *set = (mu_baked_mesh_set){.materials = mu_baked_materials_make(input, writer)};
    bool done = !input->arena->failed;
    for (uint32_t i = 0; done && i < levels->count; i++) {
        level_baker baker = {.input = input,
                             .rig = skeleton->rig,
                             .surface = &levels->items[i].surface,
                             .morph_numbers = morphs->numbers[i],
                             .writer = writer,
                             .set = set};
        done = write_level(&baker, skeleton, &levels->items[i], &set->levels[i]);
    }
    return done;
}
