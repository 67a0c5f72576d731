// One garment vertex's binding: the body vertices that it follows, and the frame that they give it.
#ifndef MU_TOOLS_GARMENT_VERTEX_BINDING_H
#define MU_TOOLS_GARMENT_VERTEX_BINDING_H

#include "runtime/garment/binding.h"
#include "tools/model/posed_mesh.h"

// As in runtime/garment/binding.h. Slots past `count` repeat the first, with no weight.
typedef struct mu_vertex_binding {
    uint32_t vertices[MU_BINDING_SLOTS];
    uint8_t weights[MU_BINDING_SLOTS];
    uint8_t count; // 3 or more
} mu_vertex_binding;

static inline float mu_vertex_binding_weight(const mu_vertex_binding *binding, uint32_t slot) {
    return (float)binding->weights[slot] / MU_BINDING_WEIGHT_SUM;
}

// Rounds weights that sum to one. `count` is from 3 to MU_BINDING_SLOTS.
mu_vertex_binding mu_vertex_binding_make(const uint32_t *vertices, const float *weights, uint32_t count);

// The frame as the kernel finds it, given a position and a normal for each slot.
mu_matrix mu_vertex_binding_frame(const mu_vertex_binding *binding, const mu_vec3 *positions,
                                  const mu_vec3 *normals, bool flat);

// The same, given the whole body in one pose.
mu_matrix mu_vertex_binding_mesh_frame(const mu_vertex_binding *binding, const mu_posed_mesh *body,
                                       bool flat);

// A direction, as seen from a frame.
static inline mu_vec3 mu_frame_local(const mu_matrix *frame, mu_vec3 direction) {
    return mu_v3(mu_dot(direction, mu_matrix_column(frame, 0)), mu_dot(direction, mu_matrix_column(frame, 1)),
                 mu_dot(direction, mu_matrix_column(frame, 2)));
}

static inline mu_vec3 mu_frame_offset(const mu_matrix *frame, mu_vec3 point) {
    return mu_frame_local(frame, mu_sub(point, mu_matrix_column(frame, 3)));
}

#endif
