// Each input is tried as a model and as a material library.
#include "fuzz/support/fuzz.h"
#include "tools/io/obj/materials.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_model(FUZZ_LINKED "model.obj", data, size);
    muster_job *job = fuzz_job_create();
    mu_model *model = mu_model_create(job, FUZZ_LINKED "model.obj");
    (void)(mu_obj_parse_library(job, model, "model.mtl", fuzz_file(job, data, size), false) &&
           mu_obj_finish_materials(job, model));
    muster_model_destroy(model);
    muster_job_destroy(job);
    return 0;
}
