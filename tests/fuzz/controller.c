// A controller that reads must give a section that opens, and that must be safe to play.
#include "fuzz/support/fuzz.h"

#include "fuzz/support/play_controller.h"
#include "tools/bake/controller_draft.h"

#include <stdlib.h>

static mu_node nodes[] = {
    {.name = "root", .parent = MU_NONE, .rest = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}},
    {.name = "spine", .parent = 0, .rest = {{0, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}}},
    {.name = "head", .parent = 1, .rest = {{0, 1, 1}, {0, 0, 0, 1}, {1, 1, 1}}},
};
static const int32_t joint_nodes[] = {0, 1, 2};
static const mu_node_rank ranks[] = {MU_RANK_JOINT, MU_RANK_JOINT, MU_RANK_JOINT};
static float times[] = {0, 1};
static float positions[] = {0, 0, 0, 0, 0, 2};
static mu_channel travel = {0, MU_TRANSLATION, MU_LINEAR, 3, 2, times, positions, NULL};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_clip clips[] = {{"Walk", 0, 1, &travel, 1, NULL},
                       {"Attack", 0, 2, &travel, 0, NULL},
                       {"Pose", 0, 0, &travel, 0, NULL}};
    mu_model model = {
        .path = "model",
        .nodes = {nodes, MU_COUNT(nodes), MU_COUNT(nodes)},
        .clips = {clips, MU_COUNT(clips), MU_COUNT(clips)},
    };
    mu_controller_draft draft;
    mu_config file = {0};
    if (mu_controller_draft_init(&draft, &job->arena, &model, ranks) &&
        mu_config_parse(job, "controller.json", (mu_bytes){data, size}, &file) &&
        mu_controller_draft_read(&draft, &file)) {
        mu_bytes section = mu_controller_draft_write(&draft, joint_nodes, MU_COUNT(joint_nodes), NULL);
        mu_controller controller;
        bool opens = mu_controller_open(&controller, &job->arena, section.data, section.size,
                                        MU_CONTROLLER_VERSION, MU_COUNT(clips), MU_COUNT(joint_nodes), NULL);
        if (opens ? !fuzz_play_controller(&controller) : !job->arena.failed) {
            abort();
        }
    }
    mu_config_close(&file);
    muster_job_destroy(job);
    return 0;
}
