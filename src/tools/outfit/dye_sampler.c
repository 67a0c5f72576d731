#include "tools/outfit/dye_sampler.h"

#define DARKEST 0.002F      // added to each channel, so that black has a hue: grey
#define STOP_DISTANCE 0.05F // what twice the brightness counts for, beside the distance between two hues
#define FULL_SHARE 0.6F     // of the tolerance, within which the dye has its whole effect

void mu_dye_sample(const mu_texture_sampler *sampler, const float uv[2], float value[4]) {
    const mu_pixels *pixels = &sampler->pixels;
    for (int i = 0; i < 4; i++) {
        value[i] = pixels->rgba ? 0 : 1;
    }
    if (pixels->rgba) {
        mu_texture_accumulate(sampler, (double)uv[0] * pixels->width, (double)uv[1] * pixels->height, 1,
                              value);
    }
}

// Square roots are near enough to how colours are seen. As a unit vector, it is the same in light and shade.
static mu_vec3 hue_of(mu_vec3 colour) {
    return mu_normalize(mu_v3(sqrtf(MU_MAX(colour.x, 0) + DARKEST), sqrtf(MU_MAX(colour.y, 0) + DARKEST),
                              sqrtf(MU_MAX(colour.z, 0) + DARKEST)));
}

float mu_dye_key_weight(const mu_dye *dye, mu_vec3 colour) {
    const mu_wardrobe_dye *declared = &dye->parameter->dye;
    if (!declared->has_key) {
        return 1;
    }
    mu_vec3 key = mu_v3(declared->key.numbers[0], declared->key.numbers[1], declared->key.numbers[2]);
    float stops = fabsf(log2f((MU_MAX(mu_luminance(colour), 0) + DARKEST) / (mu_luminance(key) + DARKEST)));
    float distance = mu_distance(hue_of(colour), hue_of(key)) + STOP_DISTANCE * stops;
    return mu_clamp((1 - distance / declared->tolerance) / (1 - FULL_SHARE), 0, 1);
}

float mu_dye_mask_weight(const mu_dye *dye, const float uv[2]) {
    float value[4];
    mu_dye_sample(&dye->mask, uv, value);
    return value[dye->parameter->dye.mask_channel];
}

mu_vec3 mu_dye_apply(const mu_dye *dye, mu_vec3 colour, float weight, float brightness) {
    if (!dye->is_painted) {
        return colour;
    }
    mu_vec3 dyed =
        dye->parameter->dye.mode == MU_DYE_REPLACE
            ? mu_scale(dye->painted, mu_luminance(colour) / brightness)
            : mu_v3(colour.x * dye->painted.x, colour.y * dye->painted.y, colour.z * dye->painted.z);
    return mu_lerp(colour, dyed, weight);
}
