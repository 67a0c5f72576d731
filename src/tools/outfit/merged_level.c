// Flattening a level's meshes into one primitive on one skin.
#include "tools/outfit/fitting.h"

#include "base/assert.h"
#include "tools/model/shading.h"
#include "tools/model/surface.h"
#include "tools/support/text.h"

#include <string.h>

#define SAME_BIND 1e-6F // between the elements of two inverse binds: rounding

mu_primitive mu_primitive_select(mu_arena *arena, const mu_primitive *from, uint32_t morph_count,
                                 const uint32_t *vertices, uint32_t count) {
    mu_primitive to = {.material = from->material, .vertex_count = count};
    to.positions = mu_arena_gather(arena, from->positions, sizeof(mu_vec3), vertices, count);
    to.normals = mu_arena_gather(arena, from->normals, sizeof(mu_vec3), vertices, count);
    to.tangents = mu_arena_gather(arena, from->tangents, 4 * sizeof(float), vertices, count);
    to.influence_count = from->influence_count;
    to.joints = mu_arena_gather(arena, from->joints, to.influence_count * sizeof(uint16_t), vertices, count);
    to.weights = mu_arena_gather(arena, from->weights, to.influence_count * sizeof(float), vertices, count);
    to.attribute_count = from->attribute_count;
    to.attributes = MU_NEW(arena, mu_attribute, to.attribute_count);
    for (uint32_t i = 0; to.attributes && i < to.attribute_count; i++) {
        mu_attribute attribute = from->attributes[i];
        attribute.values =
            mu_arena_gather(arena, attribute.values, attribute.width * sizeof(float), vertices, count);
        to.attributes[i] = attribute;
    }
    to.morphs = MU_NEW(arena, mu_morph, morph_count);
    for (uint32_t i = 0; to.morphs && i < morph_count; i++) {
        to.morphs[i].positions =
            mu_arena_gather(arena, from->morphs[i].positions, sizeof(mu_vec3), vertices, count);
        to.morphs[i].normals =
            mu_arena_gather(arena, from->morphs[i].normals, sizeof(mu_vec3), vertices, count);
        to.morphs[i].tangents =
            mu_arena_gather(arena, from->morphs[i].tangents, sizeof(mu_vec3), vertices, count);
    }
    return to;
}

// Every row in turn, and then the `added` ones.
static uint32_t *list_rows(mu_arena *arena, uint32_t count, const uint32_t *added, uint32_t added_count) {
    uint32_t *rows = MU_NEW(arena, uint32_t, (size_t)count + added_count);
    for (uint32_t i = 0; !arena->failed && i < count + added_count; i++) {
        rows[i] = i < count ? i : added[i - count];
    }
    return rows;
}

void mu_merged_level_grow(mu_arena *arena, const mu_fitted_wardrobe *fitted, mu_merged_level *merged,
                          const uint32_t *triangles, uint32_t triangle_count, const uint32_t *vertices,
                          uint32_t vertex_count) {
    triangles = list_rows(arena, merged->triangle_count, triangles, triangle_count);
    vertices = list_rows(arena, merged->primitive.vertex_count, vertices, vertex_count);
    triangle_count += merged->triangle_count;
    vertex_count += merged->primitive.vertex_count;
    if (arena->failed) {
        return;
    }
    uint32_t *indices =
        mu_arena_gather(arena, merged->primitive.indices, 3 * sizeof *indices, triangles, triangle_count);
    merged->primitive = mu_primitive_select(arena, &merged->primitive, (uint32_t)fitted->morphs.names.count,
                                            vertices, vertex_count);
    merged->primitive.indices = indices;
    merged->primitive.index_count = 3 * triangle_count;
    merged->triangle_count = triangle_count;
    merged->part_meshes =
        mu_arena_gather(arena, merged->part_meshes, sizeof(uint32_t), triangles, triangle_count);
    merged->materials = mu_arena_gather(arena, merged->materials, sizeof(int32_t), triangles, triangle_count);
    merged->conditions =
        mu_arena_gather(arena, merged->conditions, sizeof(uint32_t), triangles, triangle_count);
    merged->paints = mu_arena_gather(arena, merged->paints, sizeof(mu_paint), triangles, triangle_count);
    merged->tints = mu_arena_gather(arena, merged->tints, sizeof(uint8_t), vertices, vertex_count);
}

// Tucks are in order of vertex, and so stay when those of the new vertices are appended.
static void copy_tucks(mu_arena *arena, mu_tuck_list *tucks, const uint32_t *sources, uint32_t count,
                       uint32_t first) {
    size_t old_count = tucks->count;
    uint32_t *starts = mu_arena_unset_indices(arena, first);
    for (size_t i = old_count; starts && i-- > 0;) {
        starts[tucks->items[i].vertex] = (uint32_t)i;
    }
    for (uint32_t i = 0; starts && i < count; i++) {
        for (size_t at = starts[sources[i]]; at < old_count && tucks->items[at].vertex == sources[i]; at++) {
            mu_tuck tuck = tucks->items[at];
            tuck.vertex = first + i;
            (void)MU_LIST_PUSH(arena, tucks, tuck);
        }
    }
    mu_arena_release(arena, starts);
}

void mu_merged_level_split(mu_arena *arena, const mu_fitted_wardrobe *fitted, mu_merged_level *merged) {
    uint32_t first = merged->primitive.vertex_count;
    struct use {
        bool used;
        int32_t material;
        uint32_t next; // the vertex's next copy, or 0
    } *uses = MU_NEW(arena, struct use, (size_t)first + merged->primitive.index_count);
    uint32_t *sources = MU_NEW(arena, uint32_t, merged->primitive.index_count);
    uint32_t count = 0;
    for (uint32_t corner = 0; !arena->failed && corner < merged->primitive.index_count; corner++) {
        uint32_t *vertex = &merged->primitive.indices[corner];
        uint32_t source = *vertex;
        while (uses[*vertex].used && uses[*vertex].material != merged->materials[corner / 3]) {
            if (!uses[*vertex].next) {
                uses[*vertex].next = first + count;
                sources[count++] = source;
            }
            *vertex = uses[*vertex].next;
        }
        uses[*vertex].used = true;
        uses[*vertex].material = merged->materials[corner / 3];
    }
    if (count > 0) {
        copy_tucks(arena, &merged->tucks, sources, count, first);
        mu_merged_level_grow(arena, fitted, merged, NULL, 0, sources, count);
    }
    mu_arena_release(arena, uses);
    mu_arena_release(arena, sources);
}

typedef MU_LIST(mu_bone) bone_list;

static uint16_t find_or_add_bone(mu_arena *arena, bone_list *bones, const mu_bone *bone) {
    for (size_t i = 0; i < bones->count; i++) {
        if (bones->items[i].node == bone->node &&
            mu_matrix_near(&bones->items[i].inverse_bind, &bone->inverse_bind, SAME_BIND)) {
            return (uint16_t)i;
        }
    }
    (void)MU_LIST_PUSH(arena, bones, *bone);
    return (uint16_t)(bones->count - 1);
}

// All of the body's joints stay in the skin. A part adds only those that move it.
static void fill_skinning(mu_fitted_wardrobe *fitted, const mu_surface *surface, bone_list *bones,
                          mu_primitive *all) {
    mu_arena *arena = &fitted->model->arena;
    bool *needed = MU_NEW(arena, bool, surface->bone_count);
    uint16_t *joints = MU_NEW(arena, uint16_t, surface->bone_count);
    if (arena->failed) {
        return;
    }
    size_t slot_count = (size_t)surface->vertex_count * surface->influence_count;
    for (size_t i = 0; i < slot_count; i++) {
        needed[surface->vertex_bones[i]] |= surface->vertex_weights[i] > 0;
    }
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        const mu_submesh *submesh = &surface->submeshes[i];
        bool of_body = fitted->part_meshes.items[submesh->part.skin].part == MU_BODY;
        for (uint32_t bone = submesh->first_bone; bone < submesh->first_bone + submesh->bone_count; bone++) {
            if (of_body || needed[bone]) {
                joints[bone] = find_or_add_bone(arena, bones, &surface->bones[bone]);
            }
        }
    }
    all->influence_count = surface->influence_count;
    all->joints = surface->vertex_bones;
    all->weights = surface->vertex_weights;
    for (size_t i = 0; i < slot_count; i++) {
        all->joints[i] = all->weights[i] > 0 ? joints[all->joints[i]] : 0;
    }
}

// Every attribute that any primitive has, at its widest.
static void list_attributes(mu_arena *arena, const mu_surface *surface, mu_primitive *all) {
    MU_LIST(mu_attribute) list = {0};
    for (uint32_t i = 0; i < surface->submesh_count; i++) {
        const mu_primitive *primitive = surface->submeshes[i].primitive;
        for (uint32_t j = 0; j < primitive->attribute_count; j++) {
            const mu_attribute *attribute = &primitive->attributes[j];
            size_t at = 0;
            while (at < list.count && strcmp(list.items[at].name, attribute->name) != 0) {
                at++;
            }
            if (at < list.count || MU_LIST_PUSH(arena, &list, *attribute)) {
                list.items[at].width = MU_MAX(list.items[at].width, attribute->width);
            }
        }
    }
    all->attributes = list.items;
    all->attribute_count = (uint32_t)list.count;
}

static void fill_attribute(mu_arena *arena, const mu_surface *surface, mu_attribute *attribute) {
    float absent = mu_text_starts_with(attribute->name, "COLOR_") ? 1 : 0;
    attribute->values = MU_NEW(arena, float, (size_t)surface->vertex_count * attribute->width);
    for (uint32_t i = 0; attribute->values && i < surface->submesh_count; i++) {
        const mu_submesh *submesh = &surface->submeshes[i];
        const mu_attribute *own = mu_primitive_find_attribute(submesh->primitive, attribute->name);
        float *to = attribute->values + (size_t)submesh->first_vertex * attribute->width;
        for (size_t vertex = 0; vertex < submesh->primitive->vertex_count; vertex++) {
            for (uint32_t j = 0; j < attribute->width; j++) {
                *to++ = own && j < own->width ? own->values[vertex * own->width + j] : absent;
            }
        }
    }
}

// Makes `*all`, zeroed, when a submesh first has such vectors.
static void fill_vectors(mu_arena *arena, const mu_surface *surface, const mu_submesh *submesh,
                         const mu_vec3 *own, mu_vec3 **all) {
    if (own && !*all) {
        *all = MU_NEW(arena, mu_vec3, surface->vertex_count);
    }
    if (own && *all) {
        memcpy(*all + submesh->first_vertex, own, submesh->primitive->vertex_count * sizeof *own);
    }
}

// Exporters give every garment the body's morphs, though they move none of it.
static const mu_vec3 *unless_zero(const mu_vec3 *offsets, uint32_t count) {
    for (uint32_t i = 0; offsets && i < count; i++) {
        if (offsets[i].x != 0 || offsets[i].y != 0 || offsets[i].z != 0) {
            return offsets;
        }
    }
    return NULL;
}

static void fill_submesh(mu_arena *arena, const mu_surface *surface, const mu_submesh *submesh,
                         mu_merged_level *merged) {
    mu_primitive own = *submesh->primitive;
    mu_primitive *all = &merged->primitive;
    own.normals = own.normals ? own.normals : mu_primitive_make_normals(arena, &own);
    if (all->tangents && !own.tangents && own.normals) {
        own.tangents = mu_primitive_make_tangents(arena, &own);
    }
    if (all->tangents && own.tangents) {
        memcpy(all->tangents + 4 * (size_t)submesh->first_vertex, own.tangents,
               4 * sizeof(float) * own.vertex_count);
    }
    fill_vectors(arena, surface, submesh, own.positions, &all->positions);
    fill_vectors(arena, surface, submesh, own.normals, &all->normals);
    for (uint32_t i = 0; i < submesh->morph_count; i++) {
        fill_vectors(arena, surface, submesh, unless_zero(own.morphs[i].positions, own.vertex_count),
                     &all->morphs[i].positions);
        fill_vectors(arena, surface, submesh, unless_zero(own.morphs[i].normals, own.vertex_count),
                     &all->morphs[i].normals);
        fill_vectors(arena, surface, submesh, unless_zero(own.morphs[i].tangents, own.vertex_count),
                     &all->morphs[i].tangents);
    }
    for (uint32_t i = 0; i < own.index_count / 3; i++) {
        merged->part_meshes[submesh->first_triangle + i] = (uint32_t)submesh->part.skin;
        merged->materials[submesh->first_triangle + i] = own.material;
    }
}

static bool merge_level(muster_job *job, const mu_model *source, mu_fitted_wardrobe *fitted, uint32_t level,
                        bone_list *bones) {
    mu_arena *arena = &fitted->model->arena;
    mu_surface surface;
    if (!mu_surface_init(job, arena, source, &source->levels[level], &surface)) {
        return false;
    }
    mu_merged_level *merged = &fitted->levels[level];
    mu_primitive *all = &merged->primitive;
    *all = (mu_primitive){.material = MU_NONE, .vertex_count = surface.vertex_count};
    all->indices = surface.indices;
    all->index_count = 3 * surface.triangle_count;
    all->morphs = MU_NEW(arena, mu_morph, fitted->morphs.names.count);
    for (uint32_t i = 0; i < surface.submesh_count; i++) {
        MU_ASSERT(surface.submeshes[i].skinned &&
                  surface.submeshes[i].morph_count == fitted->morphs.names.count);
        if (surface.submeshes[i].primitive->tangents && !all->tangents) {
            all->tangents = MU_NEW(arena, float, 4 * (size_t)surface.vertex_count);
        }
    }
    merged->triangle_count = surface.triangle_count;
    merged->part_meshes = MU_NEW(arena, uint32_t, surface.triangle_count);
    merged->materials = MU_NEW(arena, int32_t, surface.triangle_count);
    merged->conditions = MU_NEW(arena, uint32_t, surface.triangle_count);
    merged->paints = MU_NEW(arena, mu_paint, surface.triangle_count);
    merged->tints = MU_NEW(arena, uint8_t, surface.vertex_count);
    fill_skinning(fitted, &surface, bones, all);
    list_attributes(arena, &surface, all);
    for (uint32_t i = 0; i < all->attribute_count; i++) {
        fill_attribute(arena, &surface, &all->attributes[i]);
    }
    for (uint32_t i = 0; !arena->failed && i < surface.submesh_count; i++) {
        fill_submesh(arena, &surface, &surface.submeshes[i], merged);
    }
    return mu_job_check(job, arena);
}

// Takes from the assembly all but its meshes.
static bool start_model(muster_job *job, const mu_wardrobe_assembly *assembly, mu_fitted_wardrobe *fitted) {
    mu_model *model = mu_model_view(job, assembly->model);
    if (!model) {
        return false;
    }
    model->meshes.count = model->skins.count = 0;
    for (uint32_t level = 0; level < model->level_count; level++) {
        model->levels[level].parts.count = 0;
    }
    fitted->model = model;
    fitted->node = assembly->node;
    fitted->morphs = assembly->morphs;
    fitted->part_meshes = assembly->part_meshes;
    return true;
}

bool mu_wardrobe_merge_levels(muster_job *job, const mu_wardrobe_assembly *assembly,
                              mu_fitted_wardrobe *fitted) {
    if (!start_model(job, assembly, fitted)) {
        return false;
    }
    mu_arena *arena = &fitted->model->arena;
    bone_list bones = {0};
    for (uint32_t level = 0; level < fitted->model->level_count; level++) {
        if (!merge_level(job, assembly->model, fitted, level, &bones)) {
            return false;
        }
    }
    if (bones.count > UINT16_MAX) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT,
                           "%s: its parts have %zu different bind poses of joints; export them in the body's",
                           fitted->wardrobe->path, bones.count);
    }
    mu_skin *skin = &fitted->skin;
    *skin = (mu_skin){.name = "Outfit", .joint_count = (uint32_t)bones.count};
    skin->joints = MU_NEW(arena, int32_t, bones.count);
    skin->inverse_binds = MU_NEW(arena, mu_matrix, bones.count);
    for (size_t i = 0; !arena->failed && i < bones.count; i++) {
        skin->joints[i] = bones.items[i].node;
        skin->inverse_binds[i] = bones.items[i].inverse_bind;
    }
    return mu_job_check(job, arena);
}

mu_merged_level mu_merged_level_tuck(mu_arena *arena, const mu_merged_level *merged, const bool *worn,
                                     const bool *holds) {
    mu_merged_level tucked = *merged;
    mu_vec3 *positions = MU_COPY(arena, mu_vec3, merged->primitive.positions, merged->primitive.vertex_count);
    for (size_t i = merged->tucks.count; positions && i-- > 0;) { // backwards, so that the deepest wins
        const mu_tuck *tuck = &merged->tucks.items[i];
        if (mu_tuck_applies(tuck, worn, holds)) {
            positions[tuck->vertex] = mu_add(merged->primitive.positions[tuck->vertex], tuck->offset);
        }
    }
    tucked.primitive.positions = positions;
    return tucked;
}
