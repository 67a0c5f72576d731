// Any glTF that reads must bake into a file that loads, or be refused, without harm.
#include "fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_model *character = fuzz_load(job, FUZZ_LINKED "model.gltf", data, size);
    if (character) {
        muster_bake_options options;
        muster_bake_options_init(&options, sizeof options);
        fuzz_check_baked(job, muster_bake(job, character, &options));
        options.rigid = true;
        fuzz_check_baked(job, muster_bake(job, character, &options));
    }
    muster_model_destroy(character);
    muster_job_destroy(job);
    return 0;
}
