// The steps of a bake, in the order that they run. Each fills in more of the baker. A step may be
// false without a message if the baker's arena has failed.
#ifndef MU_TOOLS_BAKE_STEPS_H
#define MU_TOOLS_BAKE_STEPS_H

#include "tools/bake/bake.h"

// The poses of a baked clip stay this close to the source's, as a share of the model's size.
#define MU_POSE_TOLERANCE 0.001F

bool mu_bake_freeze_morphs(mu_baker *baker);                              // freeze.c
bool mu_bake_choose_rig(mu_baker *baker);                                 // rig.c
bool mu_bake_choose_levels(mu_baker *baker, const mu_part_list *reserve); // levels.c
bool mu_bake_skeleton(mu_baker *baker);                                   // skeleton.c
bool mu_bake_sockets(mu_baker *baker);                                    // sockets.c
bool mu_bake_morphs(mu_baker *baker);                                     // morphs.c
bool mu_bake_meshes(mu_baker *baker);                                     // meshes.c
bool mu_bake_clips(mu_baker *baker);                                      // clips.c

// Fails with "path: message".
#define MU_BAKE_FAIL(baker, status, format, ...)                                                             \
    MU_JOB_FAIL((baker)->job, status, "%s: " format, (baker)->model->path, __VA_ARGS__)

static inline const mu_node *mu_baker_node(const mu_baker *baker, int32_t node) {
    return &baker->model->nodes.items[node];
}

// That of its skin, or else of its node.
mu_role mu_baker_part_role(const mu_baker *baker, const mu_part *part);

// Whether the section's vertices stay as they are and follow the rig's joints. All others are moved
// into place, on one joint or none.
bool mu_baker_is_skinned(const mu_baker *baker, const mu_section *section);

// The joint that a node moves with, and the way from the node's space to the joint's.
mu_bone_home mu_baker_home(const mu_baker *baker, int32_t node);

// The node of the rig that a socket of the options names, or MU_NONE.
int32_t mu_baker_socket_owner(const mu_baker *baker, const char *name);

// The identity for MUSTER_NONE.
mu_joint_frame mu_baker_frame(const mu_baker *baker, uint32_t joint);

// Takes out the noise that exporters leave in a scale which is meant to be uniform, or one.
mu_vec3 mu_bake_tidy_scale(mu_vec3 scale);

// The texture whose coordinates a material's meshes get, or NULL.
const mu_texture_use *mu_bake_leading_texture(const mu_material *material);

// Adds the level's palette entries. Returns the entry of each of its surface's bones, or NULL on failure.
uint16_t *mu_bake_palette(mu_baker *baker, uint32_t index);

#endif
