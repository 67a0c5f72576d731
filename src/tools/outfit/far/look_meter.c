// Measuring a wardrobe's levels by pictures of whole looks, each against its own LOD0.
#include "tools/outfit/far/levels.h"

#include "base/random.h"

#define MEASURED_LOOKS 8
#define NEAR_LOOKS 3    // of those, for the near levels, whose pictures are large and whose parts are apart
#define SMALLEST_SIZE 2 // pixels

// The size at which a figure meets its budget goes about as these powers of it.
#define CHANGE_POWER 1.3F
#define STRAY_POWER 0.55F
#define SHORTEST_STEP 1.05F
#define LONGEST_STEP 2

#define SECOND_CHOICE 0.5F // of the looks: how many have a float away from its default

// An option of many parts takes them in turn, so that a run of looks has them all.
static void choose_value(const mu_wardrobe *wardrobe, uint32_t index, uint32_t number, mu_random *random,
                         mu_look_value *value) {
    static const mu_look_value colours[] = {
        {{0.6F, 0.04F, 0.03F}}, {{0.03F, 0.1F, 0.5F}}, {{0.8F, 0.6F, 0.1F}}, {{0.05F, 0.25F, 0.05F}}};
    const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[index];
    uint32_t count = (uint32_t)parameter->parts.count;
    bool wears_all = number == 1;
    bool may_be_none = !wears_all && parameter->initial.numbers[0] == 0;
    switch (parameter->type) {
    case MU_LOOK_OPTION:
        value->numbers[0] =
            (float)(count - (count > MU_FEW_CHOICES ? (number + index) % count
                                                    : mu_random_below(random, count + may_be_none)));
        break;
    case MU_LOOK_BOOL:
        value->numbers[0] = count == 0 ? value->numbers[0] : (float)(wears_all || mu_random_below(random, 2));
        break;
    case MU_LOOK_FLOAT:
        if (mu_random_unit(random) < SECOND_CHOICE) {
            value->numbers[0] = parameter->range[mu_random_below(random, 2)];
        }
        break;
    default: // a dye shows its default in the textures, whatever this is
        *value = colours[mu_random_below(random, MU_COUNT(colours))];
    }
}

void mu_sample_look(const mu_wardrobe *wardrobe, uint32_t number, mu_look_value *look) {
    mu_random random = {number};
    mu_wardrobe_resolve_look(wardrobe, NULL, 0, look);
    for (uint32_t i = 0; number > 0 && i < wardrobe->parameters.count; i++) {
        choose_value(wardrobe, i, number, &random, &look[i]);
    }
}

static void put_on(const mu_wardrobe *wardrobe, uint32_t part, mu_look_value *look) {
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        for (size_t j = 0; j < parameter->parts.count; j++) {
            if (parameter->parts.items[j] == part) {
                look[i].numbers[0] = parameter->type == MU_LOOK_BOOL ? 1 : (float)j + 1;
            }
        }
    }
}

// One comparison tells that a look is no worse than the worst so far. Otherwise its figures say what size to
// try next.
static bool lower_good_size(muster_job *job, mu_picture_meter *meter, mu_picture_candidate candidate,
                            float *good_to) {
    mu_picture_error error;
    while (*good_to >= SMALLEST_SIZE) {
        if (!mu_picture_meter_compare(job, meter, candidate, *good_to, &error)) {
            return false;
        }
        if (mu_picture_excess(&error) <= 1) {
            return true;
        }
        float change = MU_MAX(error.whole.change, error.head.change) / MU_CHANGE_BUDGET;
        float stray = MU_MAX(error.whole.stray, error.head.stray) / MU_STRAY_BUDGET;
        float factor = fmaxf(powf(change, CHANGE_POWER), powf(stray, STRAY_POWER));
        *good_to = floorf(*good_to / mu_clamp(factor, SHORTEST_STEP, LONGEST_STEP));
    }
    *good_to = 0;
    return true;
}

static bool measure_look(const mu_far_source *source, uint32_t number, mu_far_scratch *scratch,
                         uint32_t level_count, mu_look_figures *figures) {
    const mu_fitted_wardrobe *fitted = source->fitted;
    mu_model *model = scratch->model;
    mu_look_value look[MU_MAX_WARDROBE_PARAMETERS];
    bool worn[MU_MAX_WARDROBE_PARTS];
    mu_sample_look(fitted->wardrobe, number, look);
    if (MEASURED_LOOKS - number < source->chain->level_count) {
        put_on(fitted->wardrobe, source->hardest[MEASURED_LOOKS - 1 - number].part, look);
    }
    mu_wardrobe_find_worn(fitted->wardrobe, look, worn);
    mu_subject subject;
    mu_picture_meter meter = {&subject, .arena = &model->arena};
    bool ok = true;
    for (uint32_t i = 0; ok && i < level_count; i++) {
        mu_level level;
        if (!mu_far_add_look(source, &fitted->levels[i], worn, look, model, &level)) {
            return false;
        }
        const mu_mesh *mesh = &model->meshes.items[level.parts.items[0].mesh];
        figures[i].triangles += (float)mu_level_triangle_count(model, &level) / MEASURED_LOOKS;
        figures[i].draws = MU_MAX(figures[i].draws, mesh->primitive_count);
        if (mesh->primitive_count == 0) { // a look that shows nothing has no pictures
            figures[i].good_to = i > 0 ? 0 : figures[i].good_to;
            return true;
        }
        if (i > 0 && number >= NEAR_LOOKS && !fitted->levels[i].is_far) {
            continue;
        }
        ok =
            mu_texture_cache_load(source->job, &scratch->textures,
                                  &model->materials.items[mesh->primitives->material], MU_SLOT_BASE_COLOUR) &&
            (i == 0 ? mu_subject_init(source->job, &model->arena, &level, &source->chain->frames,
                                      &scratch->textures, source->size, &subject)
                    : lower_good_size(source->job, &meter, (mu_picture_candidate){&scratch->textures, &level},
                                      &figures[i].good_to));
    }
    return ok;
}

bool mu_measure_looks(const mu_far_source *source, uint32_t level_count, mu_look_figures *figures) {
    bool ok = true;
    for (uint32_t i = 0; ok && i < MEASURED_LOOKS; i++) {
        mu_far_scratch scratch = {0};
        ok = mu_progress(source->job, "Measuring looks", (float)i / MEASURED_LOOKS) &&
             mu_far_scratch_init(source, &scratch) && measure_look(source, i, &scratch, level_count, figures);
        muster_model_destroy(scratch.model);
    }
    return ok;
}
