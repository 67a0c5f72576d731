// The joints with their frames and sockets, and the joint that each of a surface's bones follows.
#ifndef MU_TOOLS_BAKE_SKELETON_H
#define MU_TOOLS_BAKE_SKELETON_H

#include "tools/bake/levels.h"
#include "tools/bake/section_writer.h"
#include "tools/bake/sockets.h"

// The joints have no tracks and the sockets no reach: those come from the clips.
typedef struct mu_baked_skeleton {
    const mu_bake_rig *rig;
    uint32_t *node_joints;        // per node; MUSTER_NONE where it is not a joint
    MU_LIST(int32_t) joint_nodes; // per joint
    MU_LIST(mu_file_joint) joints;
    MU_LIST(mu_file_socket) sockets;
} mu_baked_skeleton;

typedef struct mu_joint_binding {
    uint32_t joint;     // MUSTER_NONE: the model's origin
    mu_matrix to_joint; // from the source's vertices to the joint's space
} mu_joint_binding;

// The levels give the bind poses, and with the sockets they say which animated nodes need a joint.
bool mu_bake_skeleton(const mu_bake_rig *rig, const mu_baked_levels *levels, const mu_socket_sources *sockets,
                      mu_section_writer *writer, mu_baked_skeleton *skeleton);

// The last step of that. False if memory ran out.
bool mu_skeleton_add_sockets(mu_baked_skeleton *skeleton, const mu_socket_sources *sockets,
                             mu_section_writer *writer);

// The identity for MUSTER_NONE.
mu_joint_frame mu_skeleton_frame(const mu_baked_skeleton *skeleton, uint32_t joint);

// Per bone of the surface. NULL if memory ran out.
mu_joint_binding *mu_skeleton_bind(const mu_baked_skeleton *skeleton, const mu_surface *surface);

// Takes out the noise that exporters leave in a scale which is meant to be uniform, or one.
mu_vec3 mu_bake_tidy_scale(mu_vec3 scale);

#endif
