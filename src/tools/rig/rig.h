// A model's nodes as a skeleton: which are bones, what they move, and the pose that its meshes were bound in.
#ifndef MU_TOOLS_RIG_RIG_H
#define MU_TOOLS_RIG_RIG_H

#include "tools/model/pose.h"

typedef struct mu_rig_node {
    int32_t first_child;
    int32_t next_sibling;
    uint32_t rank;         // its place in depth-first order
    uint32_t subtree_size; // itself included
    float weight;          // how many vertices it moves by itself: skin weights, and rigid meshes on it
    float subtree_weight;
    mu_vec3 flesh; // the sum of its skinned vertices in its own space, each times its weight
    bool is_joint;
    bool is_bone; // a joint, or a plain node under one. In a model with no skin, any but a socket, camera or
                  // light
    bool holds_mesh;
    bool moves;      // some clip takes it from its rest transform
    bool translates; // its translation changes within some clip
} mu_rig_node;

typedef struct mu_rig {
    const mu_model *model;
    int32_t count;
    mu_rig_node *nodes;
    mu_pose rest;
    // Per node, its world matrix in the bind pose. A node that no skin has rests on its parent.
    mu_matrix *bind;
    bool has_bind;      // if not, `bind` is the rest pose, which in a file of clips may be any frame of them
    float size;         // the longest side of the box round the bones in the bind pose
    const char *prefix; // the words that most bones' names start with, as mu_bone_name_prefix() gives them
} mu_rig;

// False if memory ran out.
bool mu_rig_init(mu_rig *rig, mu_arena *arena, const mu_model *model);

// Fills `bind` and `has_bind`; a step of mu_rig_init().
void mu_rig_find_bind_pose(mu_rig *rig, mu_arena *arena);

static inline int32_t mu_rig_parent(const mu_rig *rig, int32_t node) {
    return rig->model->nodes.items[node].parent;
}

static inline const char *mu_rig_name(const mu_rig *rig, int32_t node) {
    return rig->model->nodes.items[node].name;
}

// In the bind pose.
static inline mu_vec3 mu_rig_position(const mu_rig *rig, int32_t node) {
    return mu_matrix_column(&rig->bind[node], 3);
}

// From one node to another, in the bind pose.
static inline mu_vec3 mu_rig_vector(const mu_rig *rig, int32_t from, int32_t to) {
    return mu_sub(mu_rig_position(rig, to), mu_rig_position(rig, from));
}

// The world matrix of a node, which may be MU_NONE for the world itself.
static inline mu_matrix mu_world_or_identity(const mu_matrix *worlds, int32_t node) {
    return node == MU_NONE ? mu_matrix_identity() : worlds[node];
}

// Whether `node` is `top` or lies under it. Every node lies under MU_NONE.
static inline bool mu_rig_contains(const mu_rig *rig, int32_t top, int32_t node) {
    return top == MU_NONE ||
           (node != MU_NONE && rig->nodes[node].rank - rig->nodes[top].rank < rig->nodes[top].subtree_size);
}

// The lowest node that contains both, or MU_NONE.
int32_t mu_rig_common_ancestor(const mu_rig *rig, int32_t a, int32_t b);

// The nearest ancestor whose entry in `links` is not MU_NONE, or MU_NONE.
int32_t mu_rig_linked_ancestor(const mu_rig *rig, const int32_t *links, int32_t node);

// The child bone with the most nodes under it, or MU_NONE. One that moves the mesh comes before a control.
int32_t mu_rig_main_child(const mu_rig *rig, int32_t node);

// How far the skin that mostly follows a joint reaches from it along a unit direction, in the bind pose. At
// least 0.
float mu_rig_skin_reach(const mu_rig *rig, int32_t node, mu_vec3 direction);

// "'a', 'b', ..." for a message: the names of the first few nodes whose flag is set. Gives their full count.
size_t mu_rig_quote_names(const mu_rig *rig, const bool *flags, mu_buffer *text);

#endif
