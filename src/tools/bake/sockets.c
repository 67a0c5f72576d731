#include "tools/bake/sockets.h"

#include "runtime/asset/format.h"
#include "tools/support/text.h"

// Past this, the scale is one of units, as in a rig in centimetres, and nobody meant it for the items.
#define NOTABLE_SCALE 8.0F
#define UNIT_SLACK 0.01F // of a rotation's squared length, since people type few digits

static void warn_of_scale(const mu_bake_input *input, const mu_socket_source *socket) {
    mu_matrix at_rest = mu_matrix_multiply(&input->rest.worlds[socket->node], &socket->local);
    float scale = mu_matrix_stretch(&at_rest);
    if (scale > 0 && (scale > NOTABLE_SCALE || scale < 1 / NOTABLE_SCALE)) {
        mu_warn(
            input->job,
            "%s: the socket '%s' scales what it holds by %.3g; for props in metres, scale the socket by %.3g",
            input->model->path, socket->key, (double)scale, 1 / (double)scale);
    }
}

static bool add_socket(const mu_bake_rig *rig, mu_socket_source socket, mu_socket_sources *sockets) {
    const mu_bake_input *input = rig->input;
    if (mu_names_find(MU_NAMES("socket", sockets->items, sockets->count), socket.key) < sockets->count) {
        return MU_BAKE_FAIL(input, MUSTER_ERROR_DATA, "two sockets have the key '%s'; rename one",
                            socket.key);
    }
    if (sockets->count == MU_MAX_SOCKETS) {
        return MU_BAKE_FAIL(input, MUSTER_ERROR_LIMIT, "there are over %d sockets; remove some",
                            MU_MAX_SOCKETS);
    }
    if (!rig->is_rigid) {
        warn_of_scale(input, &socket);
    }
    return MU_LIST_PUSH(input->arena, sockets, socket);
}

static bool add_marker(const mu_bake_rig *rig, int32_t node, mu_socket_sources *sockets) {
    const char *key = mu_bake_node(rig->input, node)->name;
    if (rig->roles[node] != MU_ROLE_RIG) {
        mu_warn(rig->input->job,
                "%s: skipped the socket '%s', which is under no bone of the rig; parent it to one",
                rig->input->model->path, key);
        return true;
    }
    return add_socket(rig, (mu_socket_source){key, node, mu_matrix_identity()}, sockets);
}

static bool is_valid(const mu_transform *local) {
    float sum = mu_length(local->translation) + mu_length(local->scale);
    return isfinite(sum) && fabsf(mu_quat_dot(local->rotation, local->rotation) - 1) < UNIT_SLACK;
}

static bool add_given(const mu_bake_rig *rig, const mu_node_rank *ranks, const muster_bake_socket *given,
                      mu_socket_sources *sockets) {
    const mu_bake_input *input = rig->input;
    if (!*given->key || !is_valid(&given->local)) {
        return MU_BAKE_FAIL(
            input, MUSTER_ERROR_ARGUMENT,
            "the socket '%s' on '%s' needs a key, finite numbers and a rotation of unit length", given->key,
            given->bone);
    }
    int32_t node;
    muster_error error;
    if (!mu_find_bone(input->job, input->model, given->bone, ranks, &node, &error)) {
        return MU_BAKE_FAIL(input, error.status, "the socket '%s' is on '%s', but %s", given->key,
                            given->bone, error.message);
    }
    return add_socket(rig, (mu_socket_source){given->key, node, mu_matrix_from_transform(&given->local)},
                      sockets);
}

bool mu_bake_find_sockets(const mu_bake_rig *rig, const muster_bake_socket *given, size_t count,
                          mu_socket_sources *sockets) {
    const mu_node_rank *ranks = mu_bake_rank_nodes(rig, false);
    bool done = ranks != NULL;
    for (int32_t i = 0; done && i < (int32_t)rig->input->model->nodes.count; i++) {
        const mu_node *node = mu_bake_node(rig->input, i);
        if (!node->outside_scene && mu_text_starts_with(node->name, MU_SOCKET_PREFIX)) {
            done = add_marker(rig, i, sockets);
        }
    }
    for (size_t i = 0; done && i < count; i++) {
        done = add_given(rig, ranks, &given[i], sockets);
    }
    return done;
}
