#include "tools/io/skipped.h"

#include "tools/io/common/hidden.h"
#include "tools/io/gltf/schema.h"

static void note(mu_arena *arena, mu_skipped_list *list, bool applies, mu_skipped skipped) {
    if (applies) {
        MU_LIST_PUSH(arena, list, skipped);
    }
}

static bool has_topology(const mu_mesh *mesh, mu_topology topology) {
    bool found = false;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        found |= mesh->primitives[i].topology == topology;
    }
    return found;
}

static void list_node(const mu_node *node, mu_arena *arena, mu_skipped_list *list) {
    json_t *json = mu_passthrough_parse(node->passthrough);
    arena->failed |= !json;
    note(arena, list, json_object_get(json, "camera"), (mu_skipped){"camera", node->name, "the camera on"});
    note(arena, list, mu_gltf_extension(json, "KHR_lights_punctual"),
         (mu_skipped){"light", node->name, "the light on"});
    note(arena, list, mu_gltf_extension(json, MU_GLTF_INSTANCING),
         (mu_skipped){"instances", node->name, "the GPU instances of"});
    json_decref(json);
}

static void list_clip(const mu_clip *clip, mu_arena *arena, mu_skipped_list *list) {
    json_t *json = mu_passthrough_parse(clip->passthrough);
    arena->failed |= !json;
    note(
        arena, list, json_object_get(json, "channels"),
        (mu_skipped){"channels", clip->name, "the animation of materials, visibility, cameras or lights in"});
    json_decref(json);
}

void mu_list_skipped(const mu_model *model, mu_arena *arena, mu_skipped_list *list) {
    for (size_t i = 0; i < model->meshes.count; i++) {
        const mu_mesh *mesh = &model->meshes.items[i];
        note(arena, list, has_topology(mesh, MU_LINES),
             (mu_skipped){"lines", mesh->name, "the lines of the mesh"});
        note(arena, list, has_topology(mesh, MU_POINTS),
             (mu_skipped){"points", mesh->name, "the points of the mesh"});
    }
    for (size_t i = 0; i < model->other_parts.count; i++) {
        const mu_part *part = &model->other_parts.items[i];
        const char *name = model->nodes.items[part->node].name;
        bool is_hidden = mu_part_is_hidden(model, part);
        note(arena, list, is_hidden, (mu_skipped){"hidden", name, "the hidden mesh on"});
        note(arena, list, !is_hidden, (mu_skipped){"outside_scene", name, "the mesh outside the scene on"});
    }
    for (size_t i = 0; i < model->nodes.count; i++) {
        list_node(&model->nodes.items[i], arena, list);
    }
    for (size_t i = 0; i < model->materials.count; i++) {
        const mu_material *material = &model->materials.items[i];
        note(arena, list, material->extended_shading,
             (mu_skipped){"material", material->name, "the extensions of the material"});
    }
    for (size_t i = 0; i < model->images.count; i++) {
        const mu_image *image = &model->images.items[i];
        note(arena, list, image->encoded.size == 0,
             (mu_skipped){"texture", image->uri ? image->uri : image->name, "the unread texture"});
    }
    for (size_t i = 0; i < model->clips.count; i++) {
        list_clip(&model->clips.items[i], arena, list);
    }
}
