// A controller's IK chains.
#include "tools/bake/controller_draft.h"
#include "tools/model/pose.h"

#define DEFAULT_FADE_START 20.0F // metres
#define DEFAULT_FADE_END 40.0F
#define FURTHEST_FADE 1e9F
#define LEAST_BEND 0.02F // the sine of about a degree; a straighter limb does not show which way it bends

typedef struct chain_reader {
    mu_controller_draft *draft;
    const mu_config *file;
    const mu_matrix *rest; // per node
    bool *is_read;         // per node: some chain needs it
    uint32_t read_count;
} chain_reader;

static bool is_below(const mu_model *model, int32_t node, int32_t ancestor) {
    do {
        node = model->nodes.items[node].parent;
    } while (node != MU_NONE && node != ancestor);
    return node == ancestor;
}

static bool add_bone(const chain_reader *reader, const json_t *name, mu_chain_bone bone, mu_ik_chain *chain) {
    const mu_model *model = reader->draft->model;
    int32_t node;
    if (!mu_controller_choose_bone(reader->draft, reader->file, name, json_string_value(name), &node)) {
        return false;
    }
    if (reader->draft->node_ranks[node] != MU_RANK_JOINT) {
        return MU_CONFIG_FAIL(reader->file, name, "'%s' is not a bone of the rig; name one that is",
                              json_string_value(name));
    }
    int32_t before = chain->bone_count > 0 ? (int32_t)chain->bones[chain->bone_count - 1].joint : MU_NONE;
    if (before != MU_NONE && !is_below(model, node, before)) {
        return MU_CONFIG_FAIL(reader->file, name,
                              "'%s' is not below '%s'; list a chain from the root outwards",
                              json_string_value(name), model->nodes.items[before].name);
    }
    bone.joint = (uint32_t)node;
    chain->bones[chain->bone_count++] = bone;
    return true;
}

// A name, or an object with one. Without shares, the bones take equal parts of the turn.
static bool read_look_bone(const chain_reader *reader, const json_t *list, size_t index, mu_ik_chain *chain) {
    static const char *const keys[] = {"bone", "share", "limit", NULL};
    const mu_config *file = reader->file;
    const json_t *value = json_array_get(list, index);
    mu_chain_bone bone = {.share = 1 / (float)(json_array_size(list) - index), .limit = MU_PI};
    if (json_is_string(value)) {
        return add_bone(reader, value, bone, chain);
    }
    const char *name = "";
    float degrees = 180;
    bool read = mu_config_keys(file, value, "a look-at's bone", keys) &&
                mu_config_require(file, value, "bone") && mu_config_string(file, value, "bone", &name) &&
                mu_config_float(file, value, "share", 0, 1, &bone.share) &&
                mu_config_float(file, value, "limit", 0, 180, &degrees);
    bone.limit = degrees / 180 * MU_PI;
    return read && add_bone(reader, json_object_get(value, "bone"), bone, chain);
}

// Takes a direction of the model at rest, which the key may replace, into a bone's space.
static bool read_axis(const chain_reader *reader, const json_t *value, const char *key, mu_vec3 direction,
                      uint32_t node, mu_ik_chain *chain) {
    float given[3] = {direction.x, direction.y, direction.z};
    mu_matrix to_bone;
    if (!mu_config_floats(reader->file, value, key, 3, given)) {
        return false;
    }
    mu_matrix_invert(&reader->rest[node], &to_bone);
    chain->axis = mu_normalize(mu_matrix_vector(&to_bone, mu_normalize(mu_v3(given[0], given[1], given[2]))));
    return fabsf(mu_length(chain->axis) - 1) < 1e-3F ||
           MU_CONFIG_FAIL(reader->file, value,
                          "give \"%s\" as a direction of the model at rest, such as [0, 0, 1]", key);
}

static bool read_look_at(const chain_reader *reader, const json_t *value, mu_ik_chain *chain) {
    static const char *const keys[] = {"name", "look_at", "forward", "socket", "fade", NULL};
    json_t *bones = NULL;
    bool read = mu_config_keys(reader->file, value, "a look-at", keys) &&
                mu_config_array(reader->file, value, "look_at", &bones);
    if (read && (json_array_size(bones) == 0 || json_array_size(bones) > MU_MAX_CHAIN_BONES)) {
        return MU_CONFIG_FAIL(reader->file, bones, "a look-at needs 1 to %d bones", MU_MAX_CHAIN_BONES);
    }
    for (size_t i = 0; read && i < json_array_size(bones); i++) {
        read = read_look_bone(reader, bones, i, chain);
    }
    chain->type = MU_CHAIN_LOOK_AT;
    return read && read_axis(reader, value, "forward", mu_v3(0, 0, 1),
                             chain->bones[chain->bone_count - 1].joint, chain);
}

// Where the middle joint lies from the line between the ends, at rest; zero if the limb is straight.
static mu_vec3 rest_bend(const chain_reader *reader, const mu_ik_chain *chain) {
    mu_vec3 root = mu_matrix_column(&reader->rest[chain->bones[0].joint], 3);
    mu_vec3 upper = mu_normalize(mu_sub(mu_matrix_column(&reader->rest[chain->bones[1].joint], 3), root));
    mu_vec3 line = mu_normalize(mu_sub(mu_matrix_column(&reader->rest[chain->bones[2].joint], 3), root));
    mu_vec3 aside = mu_add_scaled(upper, line, -mu_dot(upper, line));
    return mu_length(aside) > LEAST_BEND ? aside : mu_v3(0, 0, 0);
}

static bool read_two_bone(const chain_reader *reader, const json_t *value, mu_ik_chain *chain) {
    static const char *const keys[] = {"name", "two_bone", "bend", "socket", "fade", NULL};
    json_t *names = NULL;
    bool read = mu_config_keys(reader->file, value, "a two-bone chain", keys) &&
                mu_config_strings(reader->file, value, "two_bone", &names);
    if (read && mu_config_count(names) != 3) {
        return MU_CONFIG_FAIL(
            reader->file, value,
            "a chain needs a \"look_at\", or a \"two_bone\" of three names: thigh, calf and foot, say");
    }
    for (size_t i = 0; read && i < 3; i++) {
        read = add_bone(reader, mu_config_at(names, i), (mu_chain_bone){0}, chain);
    }
    chain->type = MU_CHAIN_TWO_BONE;
    if (read && !json_object_get(value, "bend") && mu_length(rest_bend(reader, chain)) == 0) {
        return MU_CONFIG_FAIL(
            reader->file, value,
            "the limb is straight at rest; say which way its middle goes, as in \"bend\": [0, 0, 1]");
    }
    return read && read_axis(reader, value, "bend", rest_bend(reader, chain), chain->bones[0].joint, chain);
}

static void count_read_nodes(chain_reader *reader, int32_t node) {
    for (; node != MU_NONE && !reader->is_read[node]; node = reader->draft->model->nodes.items[node].parent) {
        reader->is_read[node] = true;
        reader->read_count++;
    }
}

static bool read_anchor_and_fade(chain_reader *reader, const json_t *value, mu_ik_chain *chain) {
    const mu_socket_sources *sockets = &reader->draft->sockets;
    float fade[2] = {DEFAULT_FADE_START, DEFAULT_FADE_END};
    if (!mu_config_choice(reader->file, value, "socket", MU_NAMES("socket", sockets->items, sockets->count),
                          &chain->anchor) ||
        !mu_config_floats(reader->file, value, "fade", 2, fade)) {
        return false;
    }
    if (!(fade[0] >= 0 && fade[1] >= fade[0] && fade[1] <= FURTHEST_FADE)) {
        return MU_CONFIG_FAIL(reader->file, value,
                              "\"fade\" is the metres at which it starts and ends, as in [20, 40]");
    }
    chain->fade_start = fade[0];
    chain->fade_end = fade[1];
    count_read_nodes(reader, (int32_t)chain->bones[chain->bone_count - 1].joint);
    count_read_nodes(reader, chain->anchor == MU_NO_INDEX ? MU_NONE : sockets->items[chain->anchor].node);
    return reader->read_count <= MU_MAX_IK_JOINTS ||
           MU_CONFIG_FAIL(reader->file, value,
                          "the chains, with all the bones above them, pass %d bones; remove some",
                          MU_MAX_IK_JOINTS);
}

static bool read_chain(chain_reader *reader, const json_t *value) {
    mu_controller_draft *draft = reader->draft;
    mu_ik_chain chain = {.anchor = MU_NO_INDEX};
    const char *name = "";
    bool read = (json_object_get(value, "look_at") ? read_look_at : read_two_bone)(reader, value, &chain) &&
                mu_config_require(reader->file, value, "name") &&
                mu_config_string(reader->file, value, "name", &name);
    if (read && mu_names_find(mu_names_of("chain", &draft->chain_names), name) < draft->chains.count) {
        return MU_CONFIG_FAIL(reader->file, value, "two chains are named '%s'; rename one", name);
    }
    return read && read_anchor_and_fade(reader, value, &chain) &&
           mu_name_list_add(draft->arena, &draft->chain_names, name) &&
           MU_LIST_PUSH(draft->arena, &draft->chains, chain);
}

bool mu_controller_read_ik(mu_controller_draft *draft, const mu_config *file) {
    json_t *chains = NULL;
    if (!mu_config_array(file, file->root, "ik", &chains)) {
        return false;
    }
    if (json_array_size(chains) > MU_MAX_IK_CHAINS) {
        return MU_CONFIG_FAIL(file, chains, "a controller has room for %d IK chains; remove some",
                              MU_MAX_IK_CHAINS);
    }
    mu_pose rest;
    chain_reader reader = {draft, file, .is_read = MU_NEW(draft->arena, bool, draft->model->nodes.count)};
    bool read = mu_pose_init(&rest, draft->arena, draft->model);
    reader.rest = rest.worlds;
    for (size_t i = 0; read && i < json_array_size(chains); i++) {
        read = read_chain(&reader, json_array_get(chains, i));
    }
    return read;
}
