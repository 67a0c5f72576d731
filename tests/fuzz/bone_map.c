// A bone map. One that reads must be safe to carry clips through.
#include "tools/rig/bone_map.h"
#include "fuzz/support/fuzz.h"
#include "tools/rig/clip_transfer.h"

static bool give_input(void *user, const char *path, const void **data, size_t *size) {
    (void)path;
    *data = ((const mu_bytes *)user)->data;
    *size = ((const mu_bytes *)user)->size;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_model *figure = muster_model_load(job, FUZZ_LINKED "figure.glb", NULL);
    mu_model *mapped = figure ? mu_model_view(job, figure) : NULL;
    job->options.read_file = give_input;
    job->options.user = &(mu_bytes){data, size};
    (void)(mapped && mu_bone_map_read(job, "map.json", mapped) && mu_transfer_clips(job, figure, mapped));
    muster_model_destroy(mapped);
    muster_model_destroy(figure);
    muster_job_destroy(job);
    return 0;
}
