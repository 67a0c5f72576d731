// Sockets, from marker nodes and from the options.
#include "tools/bake/steps.h"
#include "tools/support/config_json.h"
#include "tools/support/text.h"

#include <string.h>

// Past this, the scale is one of units, as in a rig in centimetres, and nobody meant it for the items.
#define NOTABLE_SCALE 8.0F

static void warn_of_scale(mu_baker *baker, const char *key, int32_t node, const mu_matrix *offset) {
    mu_matrix at_rest = mu_matrix_multiply(&baker->rest.worlds[node], offset);
    float scale = mu_matrix_stretch(&at_rest);
    if (!baker->is_rigid && scale > 0 && (scale > NOTABLE_SCALE || scale < 1 / NOTABLE_SCALE)) {
        mu_warn(
            baker->job,
            "%s: the socket '%s' scales what it holds by %.3g; for props in metres, scale the socket by %.3g",
            baker->model->path, key, (double)scale, 1 / (double)scale);
    }
}

static bool add_socket(mu_baker *baker, const char *key, int32_t node, const mu_transform *local) {
    for (size_t i = 0; i < baker->sockets.count; i++) {
        if (strcmp(baker->text.data + baker->sockets.items[i].key, key) == 0) {
            return MU_BAKE_FAIL(baker, MUSTER_ERROR_DATA, "two sockets have the key '%s'; rename one", key);
        }
    }
    if (baker->sockets.count == MU_MAX_SOCKETS) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_LIMIT, "there are over %d sockets; remove some",
                            MU_MAX_SOCKETS);
    }
    mu_bone_home home = mu_baker_home(baker, node);
    mu_matrix offset = mu_matrix_from_transform(local);
    warn_of_scale(baker, key, node, &offset);
    mu_file_socket socket = {
        .key = mu_baker_add_text(baker, key),
        .joint = home.joint,
        .local = mu_matrix_multiply(&home.to_joint, &offset),
    };
    return MU_LIST_PUSH(baker->arena, &baker->sockets, socket) && !baker->arena->failed;
}

static bool add_marker(mu_baker *baker, int32_t node) {
    const char *key = mu_baker_node(baker, node)->name;
    if (baker->roles[node] != MU_ROLE_RIG) {
        mu_warn(baker->job,
                "%s: skipped the socket '%s', which is under no bone of the rig; parent it to one",
                baker->model->path, key);
        return true;
    }
    mu_transform identity = mu_transform_identity();
    return add_socket(baker, key, node, &identity);
}

static bool is_sound(const mu_transform *local) {
    float sum = mu_length(local->translation) + mu_length(local->scale);
    return isfinite(sum) && fabsf(mu_quat_dot(local->rotation, local->rotation) - 1) < 0.01F;
}

// A bone comes before any other node, since a mesh may bear the name of its bone.
int32_t mu_baker_socket_owner(const mu_baker *baker, const char *name) {
    int32_t first = MU_NONE;
    for (int32_t i = 0; i < (int32_t)baker->model->nodes.count; i++) {
        if (baker->roles[i] != MU_ROLE_RIG || strcmp(mu_baker_node(baker, i)->name, name) != 0) {
            continue;
        }
        if (baker->is_bone[i]) {
            return i;
        }
        first = first == MU_NONE ? i : first;
    }
    return first;
}

static bool add_option(mu_baker *baker, const muster_bake_socket *socket) {
    const mu_model *model = baker->model;
    if (!*socket->key || !is_sound(&socket->local)) {
        return MU_BAKE_FAIL(
            baker, MUSTER_ERROR_ARGUMENT,
            "the socket '%s' on '%s' needs a key, finite numbers and a rotation of unit length", socket->key,
            socket->bone);
    }
    int32_t found = mu_baker_socket_owner(baker, socket->bone);
    if (found != MU_NONE) {
        return add_socket(baker, socket->key, found, &socket->local);
    }
    MU_LIST(const char *) names = {0};
    for (size_t i = 0; i < model->nodes.count; i++) {
        if (baker->roles[i] == MU_ROLE_RIG &&
            !MU_LIST_PUSH(baker->arena, &names, model->nodes.items[i].name)) {
            return false;
        }
    }
    return MU_BAKE_FAIL(baker, MUSTER_ERROR_ARGUMENT,
                        "the socket '%s' is on '%s', but the rig has no such bone; did you mean '%s'?",
                        socket->key, socket->bone,
                        mu_names_nearest(MU_NAMES("bone", names.items, names.count), socket->bone));
}

bool mu_bake_sockets(mu_baker *baker) {
    bool done = true;
    for (int32_t i = 0; done && i < (int32_t)baker->model->nodes.count; i++) {
        const mu_node *node = mu_baker_node(baker, i);
        if (!node->outside_scene && mu_text_starts_with(node->name, MU_SOCKET_PREFIX)) {
            done = add_marker(baker, i);
        }
    }
    for (size_t i = 0; done && i < baker->options.socket_count; i++) {
        done = add_option(baker, &baker->options.sockets[i]);
    }
    return done;
}
