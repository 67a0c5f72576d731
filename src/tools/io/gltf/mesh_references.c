// A VRM's expressions and first-person settings name meshes, which move to other nodes and numbers as levels
// are added. So the reader aims them at the model's nodes, and the writer at every level's mesh.
#include "tools/io/gltf/schema.h"

#include <stdlib.h>

typedef struct mapping {
    mu_gltf_reference_mapper *map;
    void *context;
    const char *key;
    bool failed;
} mapping;

static void remake_list(mapping *work, json_t *list) {
    json_t *made = json_array();
    json_t *seen = json_object();
    for (size_t i = 0; made && i < json_array_size(list); i++) {
        work->map(work->context, json_array_get(list, i), work->key, made);
    }
    json_array_clear(list);
    for (size_t i = 0; i < json_array_size(made); i++) {
        char *text = json_dumps(json_array_get(made, i), JSON_COMPACT | JSON_SORT_KEYS);
        if (!text || !json_object_get(seen, text)) {
            work->failed |= json_object_set_new(seen, text, json_true()) != 0 ||
                            json_array_append(list, json_array_get(made, i)) != 0;
        }
        free(text);
    }
    work->failed |= !made;
    json_decref(made);
    json_decref(seen);
}

static void find_lists(mapping *work, json_t *value) {
    static const char *const names[] = {"morphTargetBinds", "binds", "meshAnnotations", NULL};
    for (size_t i = 0; i < json_array_size(value); i++) {
        find_lists(work, json_array_get(value, i));
    }
    const char *key;
    json_t *member;
    void *next;
    json_object_foreach_safe(value, next, key, member) {
        if (json_array_size(member) == 0 || mu_gltf_find_name(names, key) == MU_NONE) {
            find_lists(work, member);
            continue;
        }
        remake_list(work, member);
        if (json_array_size(member) == 0) {
            json_object_del(value, key);
        }
    }
}

bool mu_gltf_map_mesh_references(json_t *root, mu_gltf_reference_mapper *map, void *context) {
    mapping work = {map, context, "node", false};
    find_lists(&work, mu_gltf_extension(root, "VRMC_vrm"));
    work.key = "mesh";
    find_lists(&work, mu_gltf_extension(root, "VRM"));
    return !work.failed;
}
