// A wardrobe's file. One that reads must give a look wherever its items are put.
#include "tools/outfit/wardrobe.h"
#include "fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    muster_job *job = fuzz_job_create();
    mu_wardrobe wardrobe;
    bool read = mu_wardrobe_parse(job, "wardrobe.json", fuzz_file(job, data, size), &wardrobe);
    for (size_t i = 0; read && i < wardrobe.items.count; i++) {
        mu_item_placement placed;
        mu_look_value look[MU_MAX_WARDROBE_PARAMETERS];
        bool worn[MU_MAX_WARDROBE_PARTS];
        if (mu_wardrobe_place_item(job, &wardrobe, wardrobe.items.items[i].name, NULL, 0, &placed)) {
            mu_wardrobe_resolve_look(&wardrobe, &placed, 1, look);
            mu_wardrobe_find_worn(&wardrobe, look, worn);
        }
    }
    mu_arena_clear(&wardrobe.arena);
    muster_job_destroy(job);
    return 0;
}
