// Finding the sockets, from marker nodes and from the options.
#ifndef MU_TOOLS_BAKE_SOCKETS_H
#define MU_TOOLS_BAKE_SOCKETS_H

#include "muster/bake.h"
#include "tools/bake/rig.h"

typedef struct mu_socket_source {
    const char *key;
    int32_t node;    // of the rig
    mu_matrix local; // relative to the node
} mu_socket_source;

typedef MU_LIST(mu_socket_source) mu_socket_sources;

// Appends the model's markers, and then the `count` that were given.
bool mu_bake_find_sockets(const mu_bake_rig *rig, const muster_bake_socket *given, size_t count,
                          mu_socket_sources *sockets);

#endif
