#include "runtime/outfit/rebuild_vertices.h"

#include <string.h>

typedef struct vertex_maker {
    mu_arena *arena;
    size_t bytes;
    const mu_tuck *tucks;
    uint32_t tuck_count;
} vertex_maker;

// A copy of `count` items, with room for `extra` more. NULL gives NULL.
static void *copy_array(vertex_maker *work, const void *from, size_t size, size_t count, size_t extra) {
    void *to = from ? mu_arena_allocate(work->arena, count + extra, size) : NULL;
    work->bytes += to ? (count + extra) * size : 0;
    return to ? memcpy(to, from, count * size) : NULL;
}

static void *extend_array(vertex_maker *work, const void *from, size_t size, size_t count) {
    uint8_t *to = copy_array(work, from, size, count, work->tuck_count);
    for (size_t i = 0; to && i < work->tuck_count; i++) {
        memcpy(to + (count + i) * size, to + work->tucks[i].vertex * size, size);
    }
    return to;
}

// Where the vertex is among those that the target moves, or MUSTER_NONE.
static uint32_t find_moved(const muster_morph_target *target, uint32_t vertex) {
    uint32_t low = 0;
    for (uint32_t high = target->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (target->vertices[middle] < vertex) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < target->count && target->vertices[low] == vertex ? low : MUSTER_NONE;
}

static muster_morph_target extend_target(vertex_maker *work, const muster_morph_target *from,
                                         uint32_t vertex_count) {
    uint32_t extra = 0;
    for (uint32_t i = 0; i < work->tuck_count; i++) {
        extra += find_moved(from, work->tucks[i].vertex) != MUSTER_NONE;
    }
    if (extra == 0) {
        return *from;
    }
    uint32_t count = from->count;
    uint32_t *vertices = copy_array(work, from->vertices, sizeof *vertices, count, extra);
    mu_vec3 *offsets[] = {copy_array(work, from->positions, sizeof(mu_vec3), count, extra),
                          copy_array(work, from->normals, sizeof(mu_vec3), count, extra),
                          copy_array(work, from->tangents, sizeof(mu_vec3), count, extra)};
    for (uint32_t i = 0; vertices && i < work->tuck_count; i++) {
        uint32_t moved = find_moved(from, work->tucks[i].vertex);
        if (moved == MUSTER_NONE) {
            continue;
        }
        for (size_t j = 0; j < MU_COUNT(offsets); j++) {
            if (offsets[j]) {
                offsets[j][count] = offsets[j][moved];
            }
        }
        vertices[count++] = vertex_count + i;
    }
    return (muster_morph_target){from->morph, count, vertices, offsets[0], offsets[1], offsets[2]};
}

static void add_tucked_copies(vertex_maker *work, muster_mesh *mesh) {
    uint32_t count = mesh->vertex_count;
    mu_vec3 *positions = extend_array(work, mesh->positions, sizeof(mu_vec3), count);
    for (uint32_t i = 0; positions && i < work->tuck_count; i++) {
        positions[count + i] = mu_add(positions[count + i], work->tucks[i].offset);
    }
    mesh->positions = positions;
    mesh->normals = extend_array(work, mesh->normals, sizeof(mu_vec3), count);
    mesh->tangents = extend_array(work, mesh->tangents, 4 * sizeof(float), count);
    mesh->uvs = extend_array(work, mesh->uvs, 2 * sizeof(float), count);
    mesh->colours = extend_array(work, mesh->colours, 4, count);
    mesh->tints = extend_array(work, mesh->tints, 2, count);
    mesh->dyes = extend_array(work, mesh->dyes, MU_DYE_BYTES, count);
    mesh->entries = extend_array(work, mesh->entries, mesh->influence_count * sizeof(uint16_t), count);
    mesh->weights = extend_array(work, mesh->weights, mesh->influence_count * sizeof(float), count);
    muster_morph_target *targets = MU_NEW(work->arena, muster_morph_target, mesh->morph_target_count);
    for (uint32_t i = 0; targets && i < mesh->morph_target_count; i++) {
        targets[i] = extend_target(work, &mesh->morph_targets[i], count);
    }
    mesh->morph_targets = targets;
    mesh->vertex_count += work->tuck_count;
}

// What a failure leaves behind is freed with the store.
static void keep(mu_vertex_store *store, const vertex_maker *work, uint32_t source, const muster_mesh *mesh) {
    const muster_mesh *kept = MU_COPY(&store->arena, muster_mesh, mesh, 1);
    store->meshes[source] = store->arena.failed ? NULL : kept;
    store->arena.failed = false;
    mu_vertex_store_count(store, work->bytes);
}

const muster_mesh *mu_tucked_vertices(mu_vertex_store *store, const mu_wardrobe_asset *wardrobe,
                                      uint32_t source) {
    mu_monitor_lock(&store->lock);
    if (!store->meshes[source]) {
        mu_stored_range tucks = wardrobe->source_meshes[source].tucks;
        vertex_maker work = {&store->arena, 0, NULL, tucks.count};
        muster_mesh mesh = mu_wardrobe_asset_source_mesh(wardrobe, source);
        if (tucks.count > 0) {
            work.tucks = wardrobe->tucks + tucks.first;
            add_tucked_copies(&work, &mesh);
        }
        keep(store, &work, source, &mesh);
    }
    const muster_mesh *made = store->meshes[source];
    mu_monitor_unlock(&store->lock);
    return made;
}

static void add_target(const mu_shaped_vertices *copy, muster_morph_target target, float weight) {
    for (uint32_t i = 0; i < target.count; i++) {
        if (copy->used && !copy->used[target.vertices[i]]) {
            continue;
        }
        size_t vertex = copy->used ? copy->remap[target.vertices[i]] : target.vertices[i];
        copy->positions[vertex] = mu_add_scaled(copy->positions[vertex], target.positions[i], weight);
        if (target.normals) {
            copy->normals[vertex] = mu_add_scaled(copy->normals[vertex], target.normals[i], weight);
        }
        if (target.tangents && copy->tangents) {
            float *tangent = copy->tangents + 4 * vertex;
            tangent[0] += target.tangents[i].x * weight;
            tangent[1] += target.tangents[i].y * weight;
            tangent[2] += target.tangents[i].z * weight;
        }
    }
}

static float baked_weight(const mu_shape *shape, const muster_morph_target *target) {
    return shape->baked[target->morph] ? shape->weights[target->morph] : 0;
}

void mu_shape_apply(const mu_shape *shape, const muster_mesh *mesh, const mu_shaped_vertices *copy) {
    bool normals_changed = false;
    for (uint32_t i = 0; i < mesh->morph_target_count; i++) {
        const muster_morph_target *target = &mesh->morph_targets[i];
        if (baked_weight(shape, target) != 0) {
            add_target(copy, *target, baked_weight(shape, target));
            normals_changed |= target->normals != NULL;
        }
    }
    mu_vec3 *normals = copy->normals;
    for (uint32_t i = 0; normals_changed && i < copy->count; i++) {
        normals[i] = mu_scale(normals[i], 1 / sqrtf(mu_dot(normals[i], normals[i]) + MU_TINY));
    }
}

// The morphs that clips and the host move stay morphs.
static muster_mesh give_shape(vertex_maker *work, const mu_shape *shape, const muster_mesh *tucked) {
    muster_mesh mesh = *tucked;
    muster_morph_target *targets = MU_NEW(work->arena, muster_morph_target, tucked->morph_target_count);
    mesh.morph_targets = targets;
    mesh.morph_target_count = 0;
    muster_mesh moved = {0}; // the arrays that change
    for (uint32_t i = 0; targets && i < tucked->morph_target_count; i++) {
        const muster_morph_target *target = &tucked->morph_targets[i];
        if (!shape->baked[target->morph]) {
            targets[mesh.morph_target_count++] = *target;
        } else if (shape->weights[target->morph] != 0) {
            moved.positions = tucked->positions;
            moved.normals = target->normals ? tucked->normals : moved.normals;
            moved.tangents = target->tangents ? tucked->tangents : moved.tangents;
        }
    }
    mu_shaped_vertices copy = {.count = mesh.vertex_count};
    copy.positions = copy_array(work, moved.positions, sizeof(mu_vec3), copy.count, 0);
    copy.normals = copy_array(work, moved.normals, sizeof(mu_vec3), copy.count, 0);
    copy.tangents = copy_array(work, moved.tangents, 4 * sizeof(float), copy.count, 0);
    if (copy.positions && !work->arena->failed) {
        mu_shape_apply(shape, tucked, &copy);
        mesh.positions = copy.positions;
        mesh.normals = copy.normals ? copy.normals : mesh.normals;
        mesh.tangents = copy.tangents ? copy.tangents : mesh.tangents;
    }
    return mesh;
}

const muster_mesh *mu_shaped_mesh(mu_vertex_store *store, const mu_shape *shape, const muster_mesh *tucked,
                                  uint32_t source) {
    mu_monitor_lock(&store->lock);
    if (!store->meshes[source]) {
        vertex_maker work = {.arena = &store->arena};
        muster_mesh mesh = give_shape(&work, shape, tucked);
        keep(store, &work, source, &mesh);
    }
    const muster_mesh *made = store->meshes[source];
    mu_monitor_unlock(&store->lock);
    return made;
}
