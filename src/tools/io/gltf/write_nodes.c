// Nodes, scenes, and the parts of each level.
//
// With several levels, a node's mesh moves to a child with no transform, `<name>_LOD0`, which heads
// an MSFT_lod chain. The chain's other nodes take that child's place, so the source's node goes on
// moving every level. With `lod0_on_node`, the node keeps its mesh and heads the chain itself, and the
// others are twins of it, which need its transform and its animation.
#include "tools/io/common/named_levels.h"
#include "tools/io/gltf/writer.h"

#include <string.h>

// What one node shows at each level.
typedef struct chain {
    int32_t node;
    uint32_t number; // among the node's chains
    const mu_part *parts[MUSTER_MAX_LEVELS];
    struct chain *next_on_node;
} chain;

int32_t mu_gltf_root_of(const mu_model *model, int32_t node) {
    while (model->nodes.items[node].parent != MU_NONE) {
        node = model->nodes.items[node].parent;
    }
    return node;
}

bool mu_gltf_is_shown(const mu_model *model, int32_t node) {
    return !model->nodes.items[mu_gltf_root_of(model, node)].outside_scene;
}

static json_t *node_at(const mu_gltf_writer *writer, int32_t node) {
    return json_array_get(json_object_get(writer->root, "nodes"), node);
}

// A node that came from another model may name a camera or a light that this one lacks.
static void drop_dangling_references(const mu_gltf_writer *writer, json_t *json) {
    static const char lights[] = "KHR_lights_punctual";
    if (!mu_gltf_is_index(json_object_get(json, "camera"), json_object_get(writer->root, "cameras"))) {
        json_object_del(json, "camera");
    }
    if (!mu_gltf_is_index(json_object_get(mu_gltf_extension(json, lights), "light"),
                          json_object_get(mu_gltf_extension(writer->root, lights), "lights"))) {
        mu_gltf_remove(json, "extensions", lights);
    }
}

static json_t *write_node(mu_gltf_writer *writer, int32_t index) {
    const mu_node *node = &writer->model->nodes.items[index];
    json_t *json = mu_gltf_begin(writer, node->name, node->passthrough);
    if (mu_gltf_is_shown(writer->model, index)) {
        mu_gltf_remove_chain(json); // one passed through from outside the scene is not the model's
    }
    mu_vec3 t = node->rest.translation;
    mu_quat r = node->rest.rotation;
    mu_vec3 s = node->rest.scale;
    float rotation[4] = {mu_clamp(r.x, -1, 1), mu_clamp(r.y, -1, 1), mu_clamp(r.z, -1, 1),
                         mu_clamp(r.w, -1, 1)};
    mu_gltf_set_numbers(writer, json, "translation", (float[]){t.x, t.y, t.z}, 3, (float[]){0, 0, 0});
    mu_gltf_set_numbers(writer, json, "rotation", rotation, 4, (float[]){0, 0, 0, 1});
    mu_gltf_set_numbers(writer, json, "scale", (float[]){s.x, s.y, s.z}, 3, (float[]){1, 1, 1});
    json_t *instances = json_object_get(mu_gltf_extension(json, MU_GLTF_INSTANCING), "attributes");
    for (void *at = json_object_iter(instances); at; at = json_object_iter_next(instances, at)) {
        mu_gltf_restore_accessor(writer, instances, json_object_iter_key(at), false);
    }
    drop_dangling_references(writer, json);
    return json;
}

static void adopt(mu_gltf_writer *writer, int32_t parent, int32_t child) {
    mu_gltf_append(writer, node_at(writer, parent), "children", json_integer(child));
}

static void hold_part(mu_gltf_writer *writer, int32_t node, const mu_part *part, bool is_twin) {
    int32_t mesh = writer->mesh_numbers[part->mesh];
    mu_gltf_mesh_node *mesh_node = MU_NEW(&writer->scratch, mu_gltf_mesh_node, 1);
    if (mesh == MU_NONE || !mesh_node) {
        return;
    }
    const mu_mesh *source = &writer->model->meshes.items[part->mesh];
    *mesh_node = (mu_gltf_mesh_node){node, mesh, source, is_twin, writer->mesh_nodes[part->node]};
    writer->mesh_nodes[part->node] = mesh_node;
    json_t *json = node_at(writer, node);
    mu_gltf_set_index(writer, json, "mesh", mesh);
    mu_gltf_set_index(writer, json, "skin", part->skin);
    if (part->morph_weights) {
        mu_gltf_set_numbers(writer, json, "weights", part->morph_weights, source->morph_count, NULL);
    }
    json_t *instancing = mu_gltf_extension(node_at(writer, part->node), MU_GLTF_INSTANCING);
    if (instancing && node != part->node) {
        mu_gltf_set(writer, mu_gltf_member(writer, json, "extensions"), MU_GLTF_INSTANCING,
                    json_incref(instancing));
    }
}

static int32_t add_node(mu_gltf_writer *writer, const char *name) {
    return mu_gltf_append(writer, writer->root, "nodes", mu_gltf_begin(writer, name, NULL));
}

// A node has room for one mesh, so a second goes on a child.
static void write_plain_parts(mu_gltf_writer *writer, const mu_part_list *parts) {
    for (size_t i = 0; i < parts->count; i++) {
        const mu_part *part = &parts->items[i];
        int32_t node = part->node;
        if (writer->mesh_nodes[node]) {
            node = add_node(writer, writer->model->meshes.items[part->mesh].name);
            adopt(writer, part->node, node);
        }
        hold_part(writer, node, part, false);
    }
}

static const char *name_of_level(mu_gltf_writer *writer, const chain *levels, uint32_t level) {
    const char *name = writer->model->nodes.items[levels->node].name;
    size_t length = strlen(name);
    mu_level_in_name(name, &length);
    if (length == 0) {
        return mu_arena_format(&writer->scratch, "node%d.%u_LOD%u", levels->node, levels->number, level);
    }
    if (levels->number > 0) {
        return mu_arena_format(&writer->scratch, "%.*s.%u_LOD%u", (int)length, name, levels->number, level);
    }
    return mu_arena_format(&writer->scratch, "%.*s_LOD%u", (int)length, name, level);
}

// A coarser node takes the place of its head with all that the head carries, so that must be the mesh alone.
static bool stays_on_node(mu_gltf_writer *writer, const chain *levels, const bool *is_joint) {
    const json_t *json = node_at(writer, levels->node);
    size_t extension_count = json_object_size(json_object_get(json, "extensions"));
    bool is_bare = !json_object_get(json, "children") && !json_object_get(json, "camera") &&
                   extension_count == (mu_gltf_extension(json, MU_GLTF_INSTANCING) != NULL) &&
                   !is_joint[levels->node] && levels->number == 0 && !levels->next_on_node;
    if (!is_bare && levels->parts[0] && levels->number == 0) {
        mu_warn(writer->job,
                "%s: LOD0 of '%s' goes on a child, since that node carries more than its mesh; give the "
                "mesh a node of its own",
                writer->model->path, writer->model->nodes.items[levels->node].name);
    }
    return is_bare && levels->parts[0];
}

static void copy_transform(mu_gltf_writer *writer, const json_t *from, json_t *to) {
    for (mu_target target = MU_TRANSLATION; target <= MU_SCALE; target++) {
        json_t *value = json_object_get(from, mu_gltf_target_names[target]);
        if (value) {
            mu_gltf_set(writer, to, mu_gltf_target_names[target], json_incref(value));
        }
    }
}

// A level that does without the part gets a node with no mesh.
static void write_chain(mu_gltf_writer *writer, const chain *levels, bool on_node) {
    const mu_model *model = writer->model;
    json_t *head = NULL;
    float heights[MUSTER_MAX_LEVELS] = {0};
    for (uint32_t level = 0; level < model->level_count; level++) {
        int32_t node =
            on_node && level == 0 ? levels->node : add_node(writer, name_of_level(writer, levels, level));
        heights[level] = model->levels[level].screen_height;
        if (levels->parts[level]) {
            hold_part(writer, node, levels->parts[level], on_node && level > 0);
        }
        if (level == 0) {
            head = node_at(writer, node);
        } else {
            json_t *extension =
                mu_gltf_member(writer, mu_gltf_member(writer, head, "extensions"), MU_GLTF_LOD);
            mu_gltf_append(writer, extension, "ids", json_integer(node));
        }
        if (on_node && level > 0) {
            copy_transform(writer, head, node_at(writer, node));
        } else if (!on_node && level == 0) {
            adopt(writer, levels->node, node);
        }
    }
    json_t *extras = mu_gltf_member(writer, head, "extras");
    mu_gltf_set_numbers(writer, extras, MU_GLTF_COVERAGE, heights, model->level_count,
                        (float[MUSTER_MAX_LEVELS]){0});
    mu_gltf_set_integer(writer, extras, MU_GLTF_STAND_IN,
                        on_node ? MU_GLTF_ON_NODE_VERSION : MU_GLTF_STAND_IN_VERSION);
    if (model->levels_by_picture) {
        mu_gltf_set_integer(writer, extras, MU_GLTF_BY_PICTURE, 1);
    }
}

static void write_chains(mu_gltf_writer *writer) {
    const mu_model *model = writer->model;
    size_t part_count = 0;
    for (uint32_t level = 0; level < model->level_count; level++) {
        part_count += model->levels[level].parts.count;
    }
    chain *chains = MU_NEW(&writer->scratch, chain, part_count);
    chain **first_on_node = MU_NEW(&writer->scratch, chain *, model->nodes.count);
    size_t count = 0;
    for (uint32_t level = 0; chains && first_on_node && level < model->level_count; level++) {
        for (size_t i = 0; i < model->levels[level].parts.count; i++) {
            const mu_part *part = &model->levels[level].parts.items[i];
            chain **free_chain = &first_on_node[part->node];
            uint32_t number = 0;
            for (; *free_chain && (*free_chain)->parts[level]; number++) {
                free_chain = &(*free_chain)->next_on_node;
            }
            if (!*free_chain) {
                chains[count] = (chain){.node = part->node, .number = number};
                *free_chain = &chains[count++];
            }
            (*free_chain)->parts[level] = part;
        }
    }
    const bool *is_joint = model->lod0_on_node ? mu_joint_flags(model, &writer->scratch) : NULL;
    for (size_t i = 0; i < count; i++) {
        write_chain(writer, &chains[i], is_joint && stays_on_node(writer, &chains[i], is_joint));
    }
}

// `listed_in` has, for each node, the last scene that listed it.
static void list_root(mu_gltf_writer *writer, json_t *scene, int32_t node, const json_t **listed_in) {
    if (listed_in[node] != scene) {
        listed_in[node] = scene;
        mu_gltf_append(writer, scene, "nodes", json_integer(node));
    }
}

// The roots that the scene had keep their order.
static void update_scene(mu_gltf_writer *writer, json_t *scene, bool is_shown, const json_t **listed_in) {
    const mu_model *model = writer->model;
    json_t *old_roots = json_incref(json_object_get(scene, "nodes"));
    json_object_del(scene, "nodes");
    for (size_t i = 0; i < json_array_size(old_roots); i++) {
        double node = json_number_value(json_array_get(old_roots, i));
        if (node >= 0 && node < (double)model->nodes.count) {
            int32_t root = mu_gltf_root_of(model, (int32_t)node);
            if (!is_shown || !model->nodes.items[root].outside_scene) {
                list_root(writer, scene, root, listed_in);
            }
        }
    }
    json_decref(old_roots);
    for (size_t i = 0; is_shown && i < model->nodes.count; i++) {
        if (model->nodes.items[i].parent == MU_NONE && !model->nodes.items[i].outside_scene) {
            list_root(writer, scene, (int32_t)i, listed_in);
        }
    }
}

static void write_scenes(mu_gltf_writer *writer) {
    if (json_array_size(json_object_get(writer->root, "scenes")) == 0) {
        mu_gltf_append(writer, writer->root, "scenes", json_object());
    }
    const json_t *scenes = json_object_get(writer->root, "scenes");
    const json_t *chosen = json_object_get(writer->root, "scene");
    size_t shown = mu_gltf_is_index(chosen, scenes) ? (size_t)json_number_value(chosen) : 0;
    const json_t **listed_in = MU_NEW(&writer->scratch, const json_t *, writer->model->nodes.count);
    for (size_t i = 0; listed_in && i < json_array_size(scenes); i++) {
        if (json_is_object(json_array_get(scenes, i))) {
            update_scene(writer, json_array_get(scenes, i), i == shown, listed_in);
        }
    }
    mu_gltf_set_integer(writer, writer->root, "scene", (int64_t)shown);
}

void mu_gltf_write_nodes(mu_gltf_writer *writer) {
    const mu_model *model = writer->model;
    int32_t count = (int32_t)model->nodes.count;
    for (int32_t i = 0; i < count; i++) {
        mu_gltf_append(writer, writer->root, "nodes", write_node(writer, i));
    }
    for (int32_t i = 0; i < count; i++) {
        if (model->nodes.items[i].parent != MU_NONE) {
            adopt(writer, model->nodes.items[i].parent, i);
        }
    }
    write_scenes(writer);
    if (model->level_count == 1) {
        write_plain_parts(writer, &model->levels[0].parts);
    }
    write_plain_parts(writer, &model->other_parts);
    if (model->level_count > 1) {
        write_chains(writer); // last, which is where the reader looks for them
    }
    for (int32_t i = 0; i < count; i++) {
        if (!json_object_get(node_at(writer, i), "mesh")) {
            mu_gltf_remove(node_at(writer, i), "extensions", MU_GLTF_INSTANCING);
        }
    }
}
