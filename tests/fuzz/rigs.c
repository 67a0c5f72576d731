// Any glTF that reads must give its clips and its meshes to a humanoid, and take that one's, or be refused,
// without harm.
#include "fuzz/support/fuzz.h"
#include "tools/rig/clip_transfer.h"
#include "tools/rig/rebind.h"

static void carry_over(muster_job *job, const mu_model *source, const mu_model *target) {
    mu_model *animated = mu_model_view(job, target);
    mu_model *part = mu_model_view(job, source);
    if (animated && part && mu_transfer_clips(job, source, animated)) {
        fuzz_write_and_read(job, animated);
        (void)mu_rebind_to_body(job, part, target);
    }
    muster_model_destroy(part);
    muster_model_destroy(animated);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_model *model = fuzz_load(job, FUZZ_LINKED "model.gltf", data, size);
    mu_model *figure = model ? muster_model_load(job, FUZZ_LINKED "figure.glb", NULL) : NULL;
    if (figure) {
        carry_over(job, model, figure);
        carry_over(job, figure, model);
    }
    muster_model_destroy(figure);
    muster_model_destroy(model);
    muster_job_destroy(job);
    return 0;
}
