// Any glTF that reads must get levels and a report, or be refused, without harm.
#include "fuzz/support/fuzz.h"
#include "tools/pipeline/chain_report.h"

// Pictures take far longer than the levels of a small mesh.
#define INPUTS_A_REPORT 32

static void use_chain(muster_job *job, muster_chain *chain, bool with_report) {
    mu_bytes page;
    muster_chain_json(job, chain);
    fuzz_write_and_read(job, muster_chain_model(chain));
    if (with_report) {
        mu_report_write(job, &job->arena, chain, &page);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const levels[] = {"0.5:2", "0.2:1:fingers"};
    muster_job *job = fuzz_job_create();
    mu_model *model = fuzz_load(job, FUZZ_LINKED "model.gltf", data, size);
    muster_lod_options options;
    muster_lod_options_init(&options, sizeof options);
    options.levels = (muster_strings){levels, MU_COUNT(levels)};
    options.rounds = 1;
    muster_chain *chain = model ? muster_chain_build(job, model, &options) : NULL;
    if (chain) {
        use_chain(job, chain, size % INPUTS_A_REPORT == 0);
    }
    muster_chain_destroy(chain);
    muster_model_destroy(model);
    muster_job_destroy(job);
    return 0;
}
