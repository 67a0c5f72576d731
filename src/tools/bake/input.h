// What every step of a bake reads. A step may be false without a message if the arena has failed.
#ifndef MU_TOOLS_BAKE_INPUT_H
#define MU_TOOLS_BAKE_INPUT_H

#include "tools/model/pose.h"

typedef struct mu_bake_input {
    muster_job *job;
    mu_arena *arena; // holds the results of every step
    const mu_model *model;
    mu_pose rest;
} mu_bake_input;

// Fails with "path: message".
#define MU_BAKE_FAIL(input, status, format, ...)                                                             \
    MU_JOB_FAIL((input)->job, status, "%s: " format, (input)->model->path, __VA_ARGS__)

static inline const mu_node *mu_bake_node(const mu_bake_input *input, int32_t node) {
    return &input->model->nodes.items[node];
}

#endif
