// What a dye does at one point of a material.
#ifndef MU_TOOLS_OUTFIT_DYE_SAMPLER_H
#define MU_TOOLS_OUTFIT_DYE_SAMPLER_H

#include "tools/outfit/wardrobe.h"

typedef struct mu_dye {
    const mu_wardrobe_parameter *parameter; // NULL for a colour that is no dye
    mu_texture_sampler mask;                // may have no pixels
    mu_vec3 painted;                        // the colour that the textures are to show
    bool is_painted;                        // false if that leaves them as they are
    bool is_used;
} mu_dye;

// Of a linear colour, by the primaries of sRGB.
static inline float mu_luminance(mu_vec3 colour) {
    return mu_dot(colour, mu_v3(0.2126F, 0.7152F, 0.0722F));
}

// The linear RGBA at a point of an image, or white if it has no pixels.
void mu_dye_sample(const mu_texture_sampler *sampler, const float uv[2], float value[4]);

// From 0 to 1: how near a linear colour is to the one that the dye replaces. 1 if it has no such key.
float mu_dye_key_weight(const mu_dye *dye, mu_vec3 colour);

// From 0 to 1: the dye's mask at a point. 1 if it has none.
float mu_dye_mask_weight(const mu_dye *dye, const float uv[2]);

// The colour with the dye's `painted` one applied. `brightness` is the mean luminance of what it replaces.
mu_vec3 mu_dye_apply(const mu_dye *dye, mu_vec3 colour, float weight, float brightness);

#endif
