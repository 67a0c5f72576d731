// Any glTF that reads must serve as a garment and as a body, or be refused, without harm.
#include "fuzz/support/fuzz.h"
#include "muster/bind.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_model *model = fuzz_load(job, FUZZ_LINKED "model.gltf", data, size);
    if (model) {
        muster_model *sleeve = muster_model_load(job, FUZZ_LINKED "sleeve.glb", NULL);
        muster_model *body = muster_model_load(job, FUZZ_LINKED "body.glb", NULL);
        fuzz_check_baked(job, muster_bake_garment(job, model, sleeve, NULL));
        fuzz_check_baked(job, muster_bake_garment(job, body, model, NULL));
        muster_model_destroy(sleeve);
        muster_model_destroy(body);
    }
    muster_model_destroy(model);
    muster_job_destroy(job);
    return 0;
}
