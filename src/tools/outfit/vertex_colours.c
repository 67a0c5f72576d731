#include "tools/outfit/vertex_colours.h"

#define GREY_SPREAD 0.05F // the most by which the channels of a grey differ

mu_vec3 mu_vertex_colour_at(const mu_merged_level *merged, mu_surface_point at) {
    const mu_attribute *colours = mu_primitive_find_attribute(&merged->primitive, "COLOR_0");
    float value[4] = {1, 1, 1, 1};
    if (colours && colours->width >= 3) {
        mu_interpolate_floats(at, colours->values, colours->width, merged->primitive.indices, value);
    }
    return mu_v3(value[0], value[1], value[2]);
}

// A channel that the texture has none of follows the others.
mu_vec3 mu_colour_after_fold(mu_vec3 colour, mu_vec3 folded) {
    mu_vec3 left = mu_v3(folded.x > 0 ? colour.x / folded.x : 0, folded.y > 0 ? colour.y / folded.y : 0,
                         folded.z > 0 ? colour.z / folded.z : 0);
    float most = fmaxf(fmaxf(left.x, left.y), left.z);
    return mu_v3(folded.x > 0 ? left.x : most, folded.y > 0 ? left.y : most, folded.z > 0 ? left.z : most);
}

// The first pass over the levels finds the most of each channel, and the second tests what that leaves.
bool mu_find_colour_to_fold(const mu_fitted_wardrobe *fitted, int32_t material, uint16_t dyes,
                            mu_vec3 *folded) {
    uint32_t level_count = fitted->model->level_count;
    *folded = mu_v3(0, 0, 0);
    for (uint32_t i = 0; i < 2 * level_count; i++) {
        const mu_merged_level *merged = &fitted->levels[i % level_count];
        for (uint32_t corner = 0; corner < 3 * merged->triangle_count; corner++) {
            if (merged->materials[corner / 3] != material || merged->paints[corner / 3].dyes != dyes) {
                continue;
            }
            mu_vec3 own = mu_vertex_colour_at(merged, mu_corner_point(corner));
            *folded = mu_v3(fmaxf(folded->x, own.x), fmaxf(folded->y, own.y), fmaxf(folded->z, own.z));
            mu_vec3 left = mu_colour_after_fold(own, *folded);
            if (i >= level_count && fmaxf(fabsf(left.x - left.y), fabsf(left.z - left.y)) > GREY_SPREAD) {
                return false;
            }
        }
    }
    return true;
}
