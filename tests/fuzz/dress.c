// Any wardrobe that reads must bake into a file that loads, or be refused, without harm.
#include "fuzz/support/fuzz.h"
#include "tools/outfit/fitted_wardrobe.h"
#include "tools/outfit/storing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_wardrobe wardrobe;
    mu_fitted_wardrobe fitted = {0};
    if (mu_wardrobe_parse(job, FUZZ_LINKED "wardrobe.json", fuzz_file(job, data, size), &wardrobe) &&
        mu_fitted_wardrobe_load(job, &wardrobe, NULL, &fitted)) {
        fuzz_check_baked(job, mu_wardrobe_bake(job, &fitted, NULL));
    }
    mu_fitted_wardrobe_release(&fitted);
    mu_arena_clear(&wardrobe.arena);
    muster_job_destroy(job);
    return 0;
}
