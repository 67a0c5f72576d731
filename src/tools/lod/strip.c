#include "tools/lod/strip.h"

#include "tools/model/copy_material.h"
#include "tools/model/passthrough.h"
#include "tools/support/text.h"

#define LEAST_MORPH 1e-6F // of the mesh's size

// Which of a part's morphs stay.
typedef struct morph_choice {
    uint32_t *kept;
    uint32_t count;
    uint32_t old_count;
} morph_choice;

typedef struct stripper {
    const mu_model *whole;
    mu_model *stripped;
    int32_t *nodes;       // per node of the whole: its new number, or MU_NONE
    bool *moves_vertices; // per node of the whole
    morph_choice *morphs; // per node of the whole
    mu_material_copier copier;
} stripper;

static void flag_joints(const stripper *work, const mu_part *part) {
    const mu_mesh *mesh = &work->whole->meshes.items[part->mesh];
    for (uint32_t i = 0; part->skin != MU_NONE && i < mesh->primitive_count; i++) {
        const mu_primitive *primitive = &mesh->primitives[i];
        for (size_t slot = 0; slot < (size_t)primitive->vertex_count * primitive->influence_count; slot++) {
            int32_t node = work->whole->skins.items[part->skin].joints[primitive->joints[slot]];
            work->moves_vertices[node] |= primitive->weights[slot] > 0;
        }
    }
}

static void keep_with_ancestors(const stripper *work, int32_t node) {
    for (; node != MU_NONE && work->nodes[node] == MU_NONE; node = work->whole->nodes.items[node].parent) {
        work->nodes[node] = 0;
    }
}

static void copy_nodes(const stripper *work, const mu_part_list *parts, const bool *kept) {
    const mu_model *whole = work->whole;
    for (size_t i = 0; i < parts->count; i++) {
        flag_joints(work, &parts->items[i]);
        keep_with_ancestors(work, parts->items[i].node);
    }
    for (size_t node = 0; node < whole->nodes.count; node++) {
        if (work->moves_vertices[node] || kept[node] ||
            mu_text_starts_with(whole->nodes.items[node].name, MU_SOCKET_PREFIX)) {
            keep_with_ancestors(work, (int32_t)node);
        }
    }
    for (size_t node = 0, count = 0; node < whole->nodes.count; node++) {
        work->nodes[node] = work->nodes[node] == MU_NONE ? MU_NONE : (int32_t)count++;
    }
    for (size_t i = 0; i < whole->nodes.count; i++) {
        const mu_node *node = &whole->nodes.items[i];
        if (work->nodes[i] != MU_NONE) {
            (void)MU_LIST_PUSH(&work->stripped->arena, &work->stripped->nodes,
                               (mu_node){node->name,
                                         node->parent == MU_NONE ? MU_NONE : work->nodes[node->parent],
                                         node->rest, .outside_scene = node->outside_scene});
        }
    }
}

// Returns each old joint's new number.
static uint16_t *copy_skin(const stripper *work, const mu_skin *skin) {
    mu_arena *arena = &work->stripped->arena;
    uint16_t *numbers = MU_NEW(arena, uint16_t, skin->joint_count);
    mu_skin copy = {skin->name, 0, MU_NEW(arena, int32_t, skin->joint_count),
                    MU_NEW(arena, mu_matrix, skin->joint_count), NULL};
    for (uint32_t i = 0; !arena->failed && i < skin->joint_count; i++) {
        if (work->nodes[skin->joints[i]] != MU_NONE && work->moves_vertices[skin->joints[i]]) {
            numbers[i] = (uint16_t)copy.joint_count;
            copy.joints[copy.joint_count] = work->nodes[skin->joints[i]];
            copy.inverse_binds[copy.joint_count++] = skin->inverse_binds[i];
        }
    }
    (void)MU_LIST_PUSH(arena, &work->stripped->skins, copy);
    return numbers;
}

static bool morph_moves(const mu_mesh *mesh, uint32_t morph) {
    for (const mu_primitive *primitive = mesh->primitives;
         primitive < mesh->primitives + mesh->primitive_count; primitive++) {
        const mu_vec3 *offsets = primitive->morphs[morph].positions;
        for (uint32_t i = 0; offsets && i < primitive->vertex_count; i++) {
            if (mu_length(offsets[i]) > LEAST_MORPH * mu_length(primitive->positions[i])) {
                return true;
            }
        }
    }
    return false;
}

// The kept morphs' entries, from each of `rows` rows that have one for every morph.
static void *pick(mu_arena *arena, const morph_choice *choice, const void *values, size_t size, size_t rows) {
    uint8_t *picked = values ? mu_arena_allocate(arena, rows * choice->count, size) : NULL;
    for (size_t i = 0; picked && i < rows * choice->count; i++) {
        size_t from = i / choice->count * choice->old_count + choice->kept[i % choice->count];
        memcpy(picked + i * size, (const uint8_t *)values + from * size, size);
    }
    return picked;
}

static bool copy_primitive(muster_job *job, stripper *work, const morph_choice *choice,
                           const uint16_t *joint_numbers, mu_primitive *primitive) {
    mu_arena *arena = &work->stripped->arena;
    size_t slots = (size_t)primitive->vertex_count * primitive->influence_count;
    primitive->passthrough = NULL;
    primitive->morphs = pick(arena, choice, primitive->morphs, sizeof(mu_morph), 1);
    primitive->joints = MU_COPY(arena, uint16_t, primitive->joints, slots);
    for (size_t i = 0; joint_numbers && primitive->joints && i < slots; i++) {
        primitive->joints[i] = primitive->weights[i] > 0 ? joint_numbers[primitive->joints[i]] : 0;
    }
    return mu_copy_material(job, &work->copier, primitive->material, &primitive->material);
}

static bool copy_part(muster_job *job, stripper *work, mu_part part, const uint16_t *joint_numbers,
                      int32_t skin) {
    mu_arena *arena = &work->stripped->arena;
    mu_mesh mesh = work->whole->meshes.items[part.mesh];
    morph_choice *choice = &work->morphs[part.node];
    *choice = (morph_choice){MU_NEW(arena, uint32_t, mesh.morph_count), 0, mesh.morph_count};
    for (uint32_t morph = 0; choice->kept && morph < mesh.morph_count; morph++) {
        choice->kept[choice->count] = morph;
        choice->count += morph_moves(&mesh, morph);
    }
    mesh = (mu_mesh){
        mesh.name,
        MU_COPY(arena, mu_primitive, mesh.primitives, mesh.primitive_count),
        mesh.primitive_count,
        choice->count,
        pick(arena, choice, mesh.morph_names, sizeof *mesh.morph_names, 1),
        pick(arena, choice, part.morph_weights ? part.morph_weights : mesh.morph_weights, sizeof(float), 1),
        NULL};
    bool ok = mu_job_check(job, arena);
    for (uint32_t i = 0; ok && i < mesh.primitive_count; i++) {
        ok = copy_primitive(job, work, choice, joint_numbers, &mesh.primitives[i]);
    }
    part = (mu_part){
        .node = work->nodes[part.node], .mesh = (int32_t)work->stripped->meshes.count, .skin = skin};
    (void)MU_LIST_PUSH(arena, &work->stripped->meshes, mesh);
    (void)MU_LIST_PUSH(arena, &work->stripped->levels[0].parts, part);
    return ok;
}

static bool copy_parts(muster_job *job, stripper *work, const mu_part_list *parts) {
    mu_arena *arena = &work->stripped->arena;
    int32_t *skins = mu_arena_unset_indices(arena, work->whole->skins.count);
    const uint16_t **joint_numbers = MU_NEW(arena, const uint16_t *, work->whole->skins.count);
    bool ok = mu_job_check(job, arena);
    for (const mu_part *part = parts->items; ok && part < parts->items + parts->count; part++) {
        bool is_skinned =
            mu_level_influence_count(work->whole, &(mu_level){.parts = {(mu_part *)part, 1, 1}}) > 0;
        if (is_skinned && skins[part->skin] == MU_NONE) {
            skins[part->skin] = (int32_t)work->stripped->skins.count;
            joint_numbers[part->skin] = copy_skin(work, &work->whole->skins.items[part->skin]);
        }
        ok = copy_part(job, work, *part, is_skinned ? joint_numbers[part->skin] : NULL,
                       is_skinned ? skins[part->skin] : MU_NONE);
    }
    return ok;
}

// A clip with no keys left goes too, since glTF allows none such.
static void copy_clip(const stripper *work, const mu_clip *clip) {
    mu_arena *arena = &work->stripped->arena;
    mu_clip copy = {clip->name, clip->start, clip->end,
                    .channels = MU_NEW(arena, mu_channel, clip->channel_count)};
    for (uint32_t i = 0; copy.channels && i < clip->channel_count; i++) {
        mu_channel channel = clip->channels[i];
        const morph_choice *choice = &work->morphs[channel.node];
        if (channel.target == MU_MORPH_WEIGHTS) {
            channel.values =
                channel.width == choice->old_count
                    ? pick(arena, choice, channel.values, sizeof(float), mu_channel_value_count(&channel))
                    : NULL;
            channel.width = channel.values ? choice->count : 0;
        }
        channel.node = work->nodes[channel.node];
        channel.passthrough = NULL;
        copy.channels[copy.channel_count] = channel;
        copy.channel_count += channel.node != MU_NONE && channel.width > 0;
    }
    (void)(copy.channel_count == 0 || MU_LIST_PUSH(arena, &work->stripped->clips, copy));
}

// The asset's own entry holds its credit.
static mu_passthrough_json keep_credit(mu_arena *arena, mu_passthrough_json passthrough) {
    json_t *root = mu_passthrough_parse(passthrough);
    json_t *kept = json_pack("{sO*sO*}", "asset", json_object_get(root, "asset"), "extensionsRequired",
                             json_object_get(root, "extensionsRequired"));
    arena->failed |= !root || !kept;
    mu_passthrough_json printed = kept ? mu_passthrough_print(arena, kept) : NULL;
    json_decref(kept);
    json_decref(root);
    return printed;
}

mu_model *mu_strip_level(muster_job *job, const muster_chain *chain, uint32_t number) {
    const mu_model *whole = chain->result;
    mu_model *stripped = mu_model_create(job, whole->path);
    if (!stripped) {
        return NULL;
    }
    mu_arena *arena = &stripped->arena;
    stripper work = {whole,
                     stripped,
                     mu_arena_unset_indices(arena, whole->nodes.count),
                     MU_NEW(arena, bool, whole->nodes.count),
                     MU_NEW(arena, morph_choice, whole->nodes.count),
                     {.from = whole, .to = stripped}};
    bool ok = mu_job_check(job, arena);
    if (ok) {
        copy_nodes(&work, &whole->levels[number].parts, chain->kept_nodes);
    }
    ok = ok && copy_parts(job, &work, &whole->levels[number].parts);
    for (size_t i = 0; ok && i < whole->clips.count; i++) {
        copy_clip(&work, &whole->clips.items[i]);
    }
    stripped->passthrough = keep_credit(arena, whole->passthrough);
    if (!ok || !mu_job_check(job, arena)) {
        muster_model_destroy(stripped);
        return NULL;
    }
    return stripped;
}
