// Any glTF that reads must bake into a file that loads, or be refused, without harm.
#include "fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_model *model = fuzz_load(job, FUZZ_LINKED "model.gltf", data, size);
    if (model) {
        muster_bake_options options;
        muster_bake_options_init(&options, sizeof options);
        fuzz_check_baked(job, muster_bake(job, model, &options));
        options.rigid = true;
        fuzz_check_baked(job, muster_bake(job, model, &options));
    }
    muster_model_destroy(model);
    muster_job_destroy(job);
    return 0;
}
