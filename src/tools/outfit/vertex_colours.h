// Vertex colours multiply a texture, so a dye in the texture can replace their hue only if the texture takes
// it over. That hue is said to be folded into it.
#ifndef MU_TOOLS_OUTFIT_VERTEX_COLOURS_H
#define MU_TOOLS_OUTFIT_VERTEX_COLOURS_H

#include "tools/mesh/surface_point.h"
#include "tools/outfit/fitted_wardrobe.h"

// White if the level has none.
mu_vec3 mu_vertex_colour_at(const mu_merged_level *merged, mu_surface_point at);

// Writes the colour to fold for the triangles that have this material and these dyes. False if they have
// several hues, so that what is left of their colours is not grey.
bool mu_find_colour_to_fold(const mu_fitted_wardrobe *fitted, int32_t material, uint16_t dyes,
                            mu_vec3 *folded);

// What is left of a vertex's colour.
mu_vec3 mu_colour_after_fold(mu_vec3 colour, mu_vec3 folded);

#endif
