// A pose program's morph weights. They are few, so each character's are worked out alone.
#include "runtime/clip/cursor.h"
#include "runtime/pose/program.h"

typedef struct morph_sampler {
    const muster_asset *asset;
    const mu_pose_program *program;
    mu_cursor cursors[MU_MAX_SAMPLES];
} morph_sampler;

// `*animates` says whether the clip does anything to the morph.
static float sample_morph(const morph_sampler *sampler, uint32_t sample, const mu_file_morph *morph,
                          bool *animates) {
    if (sampler->program->samples[sample].clip == MU_REST_CLIP) {
        *animates = false;
        return morph->rest_weight;
    }
    size_t step;
    const float *key = mu_cursor_floats(sampler->asset, sampler->cursors[sample], morph->track, &step);
    *animates = step > 0 || *key != morph->rest_weight;
    return *key + (key[step] - *key) * sampler->cursors[sample].fraction;
}

// Runs the stage that starts at `*next`, and moves that past it.
static float run_stage(const morph_sampler *sampler, const mu_file_morph *morph, float below,
                       uint32_t *next) {
    const mu_pose_program *program = sampler->program;
    uint32_t stage = program->samples[*next].stage;
    bool additive = stage > 0 && sampler->asset->controller.layers[stage / MU_STAGES_PER_LAYER].additive;
    bool animates;
    float reference = additive ? sample_morph(sampler, (*next)++, morph, &animates) : below;
    float sum = 0;
    float total = 0;
    for (; *next < program->sample_count && program->samples[*next].stage == stage; ++*next) {
        float value = sample_morph(sampler, *next, morph, &animates);
        float weight = stage == 0 || animates ? program->samples[*next].weight : 0;
        sum += value * weight;
        total += weight;
    }
    return stage == 0 ? sum : below - reference * total + sum;
}

static float blend_morph(const morph_sampler *sampler, const mu_file_morph *morph) {
    const mu_pose_program *program = sampler->program;
    float weight = morph->rest_weight;
    if (morph->track == MUSTER_NONE) {
        return weight;
    }
    for (uint32_t next = 0; next < program->sample_count;) {
        weight = run_stage(sampler, morph, weight, &next);
    }
    if (program->inertia.offsets) {
        const mu_inertial_offset *offset = &program->inertia.offsets[morph->track];
        weight += offset->value[0] * program->inertia.value_weight +
                  offset->velocity[0] * program->inertia.velocity_weight;
    }
    return weight;
}

void mu_program_morphs(const muster_asset *asset, const mu_pose_program *program, uint32_t first,
                       uint32_t count, float *weights) {
    morph_sampler sampler;
    sampler.asset = asset;
    sampler.program = program;
    bool any_track = false;
    for (uint32_t i = 0; i < count; i++) {
        any_track |= asset->file_morphs[first + i].track != MUSTER_NONE;
    }
    for (uint32_t i = 0; any_track && i < program->sample_count; i++) {
        if (program->samples[i].clip != MU_REST_CLIP) {
            sampler.cursors[i] =
                mu_cursor_seek(asset, &asset->file_clips[program->samples[i].clip], program->samples[i].time);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = blend_morph(&sampler, &asset->file_morphs[first + i]);
    }
}
