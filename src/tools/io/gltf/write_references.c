// A VRM's references to meshes, which the reader aimed at the model's nodes, go to every level's mesh.
#include "tools/io/gltf/writer.h"
#include "tools/support/names.h"

#include <string.h>

typedef struct follower {
    mu_gltf_writer *writer;
    const char *lost; // NULL, or the name of a node whose morph is in no mesh now
} follower;

// From LOD0 down, which is the list's reverse. A level without the morph has no use for a bind. The morph
// goes by `morph_name`, or by its number if that is NULL.
static void refer_to_meshes(mu_gltf_writer *writer, json_t *entry, const char *key, size_t node,
                            const char *morph_name, json_t *made) {
    const json_t *index = json_object_get(entry, "index");
    size_t first = json_array_size(made);
    for (const mu_gltf_mesh_node *held = writer->mesh_nodes[node]; held; held = held->next) {
        mu_names morphs = MU_NAMES("morph", held->source->morph_names, held->source->morph_count);
        double morph = morph_name ? (double)mu_names_find(morphs, morph_name) : json_number_value(index);
        if (index && morph >= (double)morphs.count) {
            continue;
        }
        json_t *copy = json_copy(entry);
        json_object_del(copy, "node");
        json_object_del(copy, MU_GLTF_MORPH_NAME);
        mu_gltf_set_index(writer, copy, key, strcmp(key, "mesh") == 0 ? held->mesh : held->node);
        if (morph_name) {
            mu_gltf_set_integer(writer, copy, "index", (int64_t)morph);
        }
        writer->scratch.failed |= json_array_insert_new(made, first, copy) != 0;
    }
}

// A mesh that was merged into another is found again by its morph's name.
static void follow_meshes(void *context, json_t *entry, const char *key, json_t *made) {
    follower *work = context;
    mu_gltf_writer *writer = work->writer;
    const mu_model *model = writer->model;
    size_t node = (size_t)json_integer_value(json_object_get(entry, "node"));
    if (node >= model->nodes.count) {
        return;
    }
    refer_to_meshes(writer, entry, key, node, NULL, made);
    const char *name = json_string_value(json_object_get(entry, MU_GLTF_MORPH_NAME));
    if (!name || writer->mesh_nodes[node]) {
        return;
    }
    size_t before = json_array_size(made);
    for (size_t i = 0; name[0] && i < model->levels[0].parts.count && json_array_size(made) == before; i++) {
        refer_to_meshes(writer, entry, key, (size_t)model->levels[0].parts.items[i].node, name, made);
    }
    work->lost = json_array_size(made) == before ? model->nodes.items[node].name : work->lost;
}

void mu_gltf_write_references(mu_gltf_writer *writer) {
    follower work = {writer, NULL};
    if (!mu_gltf_map_mesh_references(writer->root, follow_meshes, &work)) {
        writer->scratch.failed = true;
    }
    if (work.lost) {
        mu_warn(writer->job,
                "%s: its VRM expressions lose the morphs of '%s'; bind them again if you need them",
                writer->path, work.lost);
    }
}
