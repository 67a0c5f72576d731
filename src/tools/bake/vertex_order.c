// Vertices that share their bones go side by side, which is what muster_skin() is fastest on. Triangles
// keep their order, so a GPU shades as many vertices as before.
#include "tools/bake/mesh_set.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

typedef struct sorter {
    const mu_baked_mesh_set *set;
    mu_section_writer *writer;
    mu_arena scratch;
    const mu_file_mesh *mesh;
    uint32_t *sources; // per new vertex: its former number
    uint32_t *remap;   // per former vertex: its new number
    uint8_t *spare;    // room for any one array
} sorter;

typedef struct ranked_vertex {
    uint16_t bones[MU_MAX_BAKED_INFLUENCES]; // descending, and then zeros; each is one more than its entry
    uint32_t vertex;
} ranked_vertex;

static void *array_at(const sorter *work, mu_data_offset offset) {
    return work->writer->data.data + offset;
}

static ranked_vertex rank(const sorter *work, uint32_t vertex) {
    const uint16_t *entries = array_at(work, work->mesh->entries);
    const float *weights = array_at(work, work->mesh->weights);
    size_t first = (size_t)vertex * work->mesh->influence_count;
    ranked_vertex ranked = {.vertex = vertex};
    for (uint32_t i = 0; i < work->mesh->influence_count && weights[first + i] > 0; i++) {
        uint16_t bone = (uint16_t)(entries[first + i] + 1);
        uint32_t slot = i;
        for (; slot > 0 && ranked.bones[slot - 1] < bone; slot--) {
            ranked.bones[slot] = ranked.bones[slot - 1];
        }
        ranked.bones[slot] = bone;
    }
    return ranked;
}

// Among those with the same bones, the source's order holds, and so does most of its locality.
static int compare_ranked(const void *left, const void *right) {
    const ranked_vertex *a = left;
    const ranked_vertex *b = right;
    for (int i = 0; i < MU_MAX_BAKED_INFLUENCES; i++) {
        if (a->bones[i] != b->bones[i]) {
            return a->bones[i] < b->bones[i] ? -1 : 1;
        }
    }
    return MU_COMPARE(a->vertex, b->vertex);
}

// Returns whether any vertex moves.
static bool choose_order(const sorter *work, ranked_vertex *ranked) {
    uint32_t count = work->mesh->vertex_count;
    for (uint32_t i = 0; i < count; i++) {
        ranked[i] = rank(work, i);
    }
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    bool any_moves = false;
    for (uint32_t i = 0; i < count; i++) {
        work->sources[i] = ranked[i].vertex;
        work->remap[ranked[i].vertex] = i;
        any_moves |= ranked[i].vertex != i;
    }
    return any_moves;
}

// Item i of the array becomes what item `order[i]` was.
static void rearrange(const sorter *work, mu_data_offset offset, size_t item_size, const uint32_t *order,
                      size_t count) {
    if (offset == MUSTER_NONE) {
        return;
    }
    uint8_t *items = array_at(work, offset);
    memcpy(work->spare, items, count * item_size);
    for (size_t i = 0; i < count; i++) {
        memcpy(items + i * item_size, work->spare + order[i] * item_size, item_size);
    }
}

static void move_vertices(const sorter *work) {
    const mu_file_mesh *mesh = work->mesh;
    size_t count = mesh->vertex_count;
    rearrange(work, mesh->positions, sizeof(mu_vec3), work->sources, count);
    rearrange(work, mesh->normals, sizeof(mu_vec3), work->sources, count);
    rearrange(work, mesh->tangents, 4 * sizeof(float), work->sources, count);
    rearrange(work, mesh->uvs, 2 * sizeof(float), work->sources, count);
    rearrange(work, mesh->colours, 4, work->sources, count);
    rearrange(work, mesh->entries, mesh->influence_count * sizeof(uint16_t), work->sources, count);
    rearrange(work, mesh->weights, mesh->influence_count * sizeof(float), work->sources, count);
}

static void renumber_indices(const sorter *work) {
    uint16_t *narrow = array_at(work, work->mesh->indices);
    uint32_t *wide = array_at(work, work->mesh->indices);
    for (uint32_t i = 0; i < work->mesh->index_count; i++) {
        if (work->mesh->index_size == 2) {
            narrow[i] = (uint16_t)work->remap[narrow[i]];
        } else {
            wide[i] = work->remap[wide[i]];
        }
    }
}

// Its vertices must ascend in their new numbers. `order` has room for every vertex of the mesh.
static void renumber_target(const sorter *work, const mu_file_target *target, uint32_t *order) {
    uint32_t *vertices = array_at(work, target->vertices);
    memset(order, 0xFF, work->mesh->vertex_count * sizeof *order);
    for (uint32_t i = 0; i < target->count; i++) {
        order[work->remap[vertices[i]]] = i;
    }
    for (uint32_t vertex = 0, count = 0; count < target->count; vertex++) {
        if (order[vertex] != MUSTER_NONE) {
            vertices[count] = vertex;
            order[count++] = order[vertex];
        }
    }
    rearrange(work, target->positions, sizeof(mu_vec3), order, target->count);
    rearrange(work, target->normals, sizeof(mu_vec3), order, target->count);
    rearrange(work, target->tangents, sizeof(mu_vec3), order, target->count);
}

// Returns where the vertices' former numbers are stored, or MUSTER_NONE if none changed.
static mu_data_offset sort_mesh(sorter *work) {
    const mu_file_mesh *mesh = work->mesh;
    ranked_vertex *ranked = MU_NEW(&work->scratch, ranked_vertex, mesh->vertex_count);
    uint32_t *target_order = MU_NEW(&work->scratch, uint32_t, mesh->vertex_count);
    work->sources = MU_NEW(&work->scratch, uint32_t, mesh->vertex_count);
    work->remap = MU_NEW(&work->scratch, uint32_t, mesh->vertex_count);
    work->spare =
        mu_arena_allocate(&work->scratch, mesh->vertex_count, MU_MAX_BAKED_INFLUENCES * sizeof(float));
    if (work->scratch.failed || !choose_order(work, ranked)) {
        return MUSTER_NONE;
    }
    move_vertices(work);
    renumber_indices(work);
    for (uint32_t i = 0; i < mesh->target_count; i++) {
        renumber_target(work, &work->set->targets.items[mesh->first_target + i], target_order);
    }
    return mu_sections_add_data(work->writer, work->sources, mesh->vertex_count * sizeof *work->sources);
}

bool mu_mesh_set_sort_vertices(muster_job *job, const mu_baked_mesh_set *set, mu_section_writer *writer) {
    mu_data_offset *offsets = MU_NEW(writer->arena, mu_data_offset, set->meshes.count);
    bool done = mu_job_check(job, writer->arena);
    // Past 4 GB the offsets have wrapped round, and mu_baker_write() refuses the bake.
    for (size_t i = 0; done && writer->data.size < MUSTER_NONE && i < set->meshes.count; i++) {
        sorter work = {
            .set = set, .writer = writer, .scratch = mu_job_arena(job), .mesh = &set->meshes.items[i]};
        offsets[i] = work.mesh->influence_count > 0 ? sort_mesh(&work) : MUSTER_NONE;
        done = mu_job_check(job, &work.scratch) && mu_job_check(job, writer->arena);
        mu_arena_clear(&work.scratch);
    }
    mu_bytes section = {(const uint8_t *)offsets, set->meshes.count * sizeof *offsets};
    mu_sections_add(writer, MU_TAG_SOURCE_VERTICES, MU_SECTION_VERSION, section);
    return done && mu_job_check(job, writer->arena);
}
