// Joins each level's meshes of one material. They already share a palette and a bind space, rigid parts too,
// so their arrays only need to be laid end to end.
#include "tools/bake/mesh_set.h"

#include <string.h>

typedef struct merger {
    mu_baked_mesh_set from;
    const char *data; // that `from` points into
    mu_baked_mesh_set *to;
    mu_section_writer *writer;
    mu_arena scratch;
    MU_LIST(const mu_file_mesh *) group; // the meshes that become one
    mu_file_mesh mesh;                   // that one
} merger;

static const void *array_at(const merger *work, mu_data_offset offset) {
    return offset == MUSTER_NONE ? NULL : work->data + offset;
}

// Materials that differ only in name are one. Tangents matter only under a normal map.
static bool can_merge(const merger *work, const mu_file_mesh *a, const mu_file_mesh *b) {
    if (a->material == MUSTER_NONE || b->material == MUSTER_NONE) {
        return a->material == b->material;
    }
    bool tangents_agree = (a->tangents == MUSTER_NONE) == (b->tangents == MUSTER_NONE);
    if (work->from.materials.images.any_left_out) { // so the records do not tell all
        return a->material == b->material && tangents_agree;
    }
    mu_file_material first = work->from.materials.materials.items[a->material];
    mu_file_material second = work->from.materials.materials.items[b->material];
    second.name = first.name;
    return memcmp(&first, &second, sizeof first) == 0 &&
           (first.normal_texture.image == MUSTER_NONE || tangents_agree);
}

static const void *member_array(const merger *work, size_t member, size_t field) {
    mu_data_offset offset;
    memcpy(&offset, (const char *)work->group.items[member] + field, sizeof offset);
    return array_at(work, offset);
}

static size_t count_with(const merger *work, size_t field) {
    size_t count = 0;
    for (size_t i = 0; i < work->group.count; i++) {
        count += member_array(work, i, field) != NULL;
    }
    return count;
}

// The array at `field` of mu_file_mesh, which has `size` bytes per vertex, or per influence. Each byte that a
// member lacks is `fill`.
static mu_data_offset join_array(merger *work, size_t field, size_t size, bool per_influence, uint8_t fill) {
    size_t stride = per_influence ? size * work->mesh.influence_count : size;
    uint8_t *joined =
        count_with(work, field) ? mu_arena_allocate(&work->scratch, work->mesh.vertex_count, stride) : NULL;
    uint8_t *to = joined;
    for (size_t i = 0; joined && i < work->group.count; i++) {
        const mu_file_mesh *member = work->group.items[i];
        const uint8_t *from = member_array(work, i, field);
        size_t own_stride = per_influence ? size * member->influence_count : size;
        memset(to, fill, member->vertex_count * stride);
        for (size_t vertex = 0; from && vertex < member->vertex_count; vertex++) {
            memcpy(to + vertex * stride, from + vertex * own_stride, own_stride);
        }
        to += member->vertex_count * stride;
    }
    return mu_sections_add_data(work->writer, joined, work->mesh.vertex_count * stride);
}

static void join_vertices(merger *work) {
    mu_file_mesh *mesh = &work->mesh;
    const size_t tangents = offsetof(mu_file_mesh, tangents);
    mesh->positions = join_array(work, offsetof(mu_file_mesh, positions), sizeof(mu_vec3), false, 0);
    mesh->normals = join_array(work, offsetof(mu_file_mesh, normals), sizeof(mu_vec3), false, 0);
    mesh->tangents = count_with(work, tangents) == work->group.count
                         ? join_array(work, tangents, 4 * sizeof(float), false, 0)
                         : MUSTER_NONE;
    mesh->uvs = join_array(work, offsetof(mu_file_mesh, uvs), 2 * sizeof(float), false, 0);
    mesh->colours = join_array(work, offsetof(mu_file_mesh, colours), 4, false, UINT8_MAX);
    mesh->entries = join_array(work, offsetof(mu_file_mesh, entries), sizeof(uint16_t), true, 0);
    mesh->weights = join_array(work, offsetof(mu_file_mesh, weights), sizeof(float), true, 0);
}

static void join_indices(merger *work) {
    uint32_t *indices = MU_NEW(&work->scratch, uint32_t, work->mesh.index_count);
    uint32_t *to = indices;
    uint32_t first_vertex = 0;
    for (size_t i = 0; indices && i < work->group.count; i++) {
        const mu_file_mesh *member = work->group.items[i];
        for (uint32_t j = 0; j < member->index_count; j++) {
            *to++ = first_vertex + mu_index_at(array_at(work, member->indices), member->index_size, j);
        }
        first_vertex += member->vertex_count;
    }
    mu_mesh_write_indices(work->writer, &work->scratch, indices, &work->mesh);
}

static void add_offsets(merger *work, const mu_file_target *target, mu_data_offset offsets,
                        uint32_t first_vertex, mu_vec3 **sums) {
    const mu_vec3 *from = array_at(work, offsets);
    const uint32_t *vertices = array_at(work, target->vertices);
    if (from && !*sums) {
        *sums = MU_NEW(&work->scratch, mu_vec3, work->mesh.vertex_count);
    }
    for (uint32_t i = 0; from && *sums && i < target->count; i++) {
        mu_vec3 *sum = &(*sums)[first_vertex + vertices[i]];
        *sum = mu_add(*sum, from[i]);
    }
}

static void join_morph(merger *work, uint32_t morph) {
    mu_morph sums = {0};
    uint32_t first_vertex = 0;
    for (size_t i = 0; i < work->group.count; i++) {
        const mu_file_mesh *member = work->group.items[i];
        for (uint32_t j = 0; j < member->target_count; j++) {
            const mu_file_target *target = &work->from.targets.items[member->first_target + j];
            if (target->morph == morph) {
                mu_data_offset tangents = work->mesh.tangents == MUSTER_NONE ? MUSTER_NONE : target->tangents;
                add_offsets(work, target, target->positions, first_vertex, &sums.positions);
                add_offsets(work, target, target->normals, first_vertex, &sums.normals);
                add_offsets(work, target, tangents, first_vertex, &sums.tangents);
            }
        }
        first_vertex += member->vertex_count;
    }
    if (sums.positions) {
        mu_mesh_write_target(work->writer, &work->scratch, &sums, morph, work->to, &work->mesh);
    }
    mu_arena_release(&work->scratch, sums.positions);
    mu_arena_release(&work->scratch, sums.normals);
    mu_arena_release(&work->scratch, sums.tangents);
}

static void join_group(merger *work, uint32_t morph_count) {
    const mu_file_mesh *first = work->group.items[0];
    mu_file_mesh *mesh = &work->mesh;
    *mesh = (mu_file_mesh){first->name, first->material, .first_target = (uint32_t)work->to->targets.count};
    for (size_t i = 0; i < work->group.count; i++) {
        mesh->vertex_count += work->group.items[i]->vertex_count;
        mesh->index_count += work->group.items[i]->index_count;
        mesh->influence_count = MU_MAX(mesh->influence_count, work->group.items[i]->influence_count);
    }
    join_indices(work);
    join_vertices(work);
    for (uint32_t morph = 0; morph < morph_count; morph++) {
        join_morph(work, morph);
    }
    (void)MU_LIST_PUSH(work->writer->arena, &work->to->meshes, *mesh);
}

// Gathers the meshes that go with mesh `leader`, and lists the numbers that their vertices had in the level.
static void find_group(merger *work, const mu_file_level *level, uint32_t leader, bool *taken,
                       mu_buffer *numbers) {
    const mu_file_mesh *meshes = work->from.meshes.items + level->first_mesh;
    work->group.count = 0;
    for (uint32_t i = 0, first_vertex = 0; i < level->mesh_count; first_vertex += meshes[i++].vertex_count) {
        if (!taken[i] && can_merge(work, &meshes[leader], &meshes[i])) {
            taken[i] = true;
            (void)MU_LIST_PUSH(&work->scratch, &work->group, &meshes[i]);
            for (uint32_t vertex = first_vertex; numbers && vertex < first_vertex + meshes[i].vertex_count;
                 vertex++) {
                mu_buffer_append(numbers, &vertex, sizeof vertex);
            }
        }
    }
}

static void merge_level(merger *work, uint32_t index, uint32_t morph_count, mu_buffer *numbers) {
    const mu_file_level *level = &work->from.levels[index];
    mu_file_level *merged = &work->to->levels[index];
    merged->first_mesh = (uint32_t)work->to->meshes.count;
    bool *taken = MU_NEW(&work->scratch, bool, level->mesh_count);
    for (uint32_t i = 0; !work->scratch.failed && i < level->mesh_count; i++) {
        if (!taken[i]) {
            find_group(work, level, i, taken, numbers);
            if (!work->scratch.failed) {
                join_group(work, morph_count);
            }
        }
    }
    merged->mesh_count = (uint32_t)work->to->meshes.count - merged->first_mesh;
}

bool mu_mesh_set_merge(muster_job *job, mu_baked_mesh_set *set, uint32_t level_count, uint32_t morph_count,
                       mu_section_writer *writer) {
    if (writer->data.size >= MUSTER_NONE) {
        return true; // the offsets have wrapped round, and mu_baker_write() refuses the bake
    }
    merger work = {*set, writer->data.data, set, writer, .scratch = mu_job_arena(job)};
    writer->data = mu_buffer_make(writer->arena);
    memset(&set->meshes, 0, sizeof set->meshes);
    memset(&set->targets, 0, sizeof set->targets);
    mu_buffer numbers = mu_buffer_make(writer->arena);
    for (uint32_t level = 0; level < level_count; level++) {
        merge_level(&work, level, morph_count, level == 0 ? &numbers : NULL);
    }
    mu_sections_add(writer, MU_TAG_MODEL_VERTICES, MU_SECTION_VERSION, mu_buffer_bytes(&numbers));
    bool done = mu_job_check(job, &work.scratch) && mu_job_check(job, writer->arena);
    mu_arena_clear(&work.scratch);
    return done;
}
