#include "muster/bulk.h"

#include "runtime/world/world.h"

typedef struct tally {
    uint32_t served;
    uint32_t first_refused;
    muster_error first_error;
} tally;

static void count_result(const muster_world *world, tally *results, uint32_t element, bool served) {
    if (!served && results->served == element) {
        results->first_refused = element;
        results->first_error = world->error;
    }
    results->served += served;
}

static uint32_t finish(muster_world *world, const tally *results, uint32_t count) {
    if (results->served < count) {
        mu_error_set(&world->error, results->first_error.status, "element %u: %s", results->first_refused,
                     results->first_error.message);
    }
    return results->served;
}

static bool accept_arrays(muster_world *world, const void *characters, const void *values, uint32_t count) {
    return count == 0 || (characters && values) || MU_REFUSE(world, "an array of %u elements is NULL", count);
}

uint32_t muster_move_many(muster_world *world, const muster_character *characters,
                          const muster_transform *transforms, uint32_t count) {
    tally results = {0};
    if (!accept_arrays(world, characters, transforms, count)) {
        return 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        count_result(world, &results, i, muster_move(world, characters[i], &transforms[i]));
    }
    return finish(world, &results, count);
}

uint32_t muster_get_transforms(muster_world *world, const muster_character *characters,
                               muster_transform *transforms, uint32_t count) {
    tally results = {0};
    if (!accept_arrays(world, characters, transforms, count)) {
        return 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        bool exists = mu_character_require(world, characters[i]) != NULL;
        transforms[i] =
            exists ? mu_character_present_transform(world, characters[i].index) : mu_transform_identity();
        count_result(world, &results, i, exists);
    }
    return finish(world, &results, count);
}

uint32_t muster_set_parameters(muster_world *world, const muster_character *characters, uint32_t parameter,
                               const float *values, uint32_t count) {
    tally results = {0};
    if (!accept_arrays(world, characters, values, count)) {
        return 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        count_result(world, &results, i,
                     mu_character_set_any_parameter(world, characters[i], parameter, values[i]));
    }
    return finish(world, &results, count);
}
