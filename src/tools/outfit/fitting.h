// The second half of fitting a wardrobe: the steps from its assembly on, in their order.
#ifndef MU_TOOLS_OUTFIT_FITTING_H
#define MU_TOOLS_OUTFIT_FITTING_H

#include "tools/outfit/fitted_wardrobe.h"

// Makes `fitted->model`, and merges the meshes of each of the assembly's levels.
bool mu_wardrobe_merge_levels(muster_job *job, const mu_wardrobe_assembly *assembly,
                              mu_fitted_wardrobe *fitted);

// Sets the levels' conditions, tints and tucks, and adds the caps that close what is replaced.
bool mu_wardrobe_mark(muster_job *job, mu_fitted_wardrobe *fitted, mu_moments training);

// Moves the materials that allow it into one.
bool mu_wardrobe_make_atlas(muster_job *job, mu_fitted_wardrobe *fitted);

// What the steps and their users share.

// Says that the body lacks the visual's socket, and is false.
bool mu_wardrobe_fail_socket(muster_job *job, const mu_wardrobe_visual *visual, const mu_model *body);

// The condition that `parent` holds and the part is worn or not. It is added if it is new.
uint32_t mu_wardrobe_condition(mu_fitted_wardrobe *fitted, uint32_t parent, uint32_t part, bool worn);

// A primitive of the listed vertices, which may repeat, with no indices. Its arrays are its own, and
// it has room for one more attribute.
mu_primitive mu_primitive_select(mu_arena *arena, const mu_primitive *from, uint32_t morph_count,
                                 const uint32_t *vertices, uint32_t count);

// The level with its skin tucked under the parts that are worn. Only its positions are its own.
mu_merged_level mu_merged_level_tuck(mu_arena *arena, const mu_merged_level *merged, const bool *worn);

// A primitive of some of a level's triangles, with the vertices in the order of their first use.
// `vertices` receives where each came from.
mu_primitive mu_merged_level_select(mu_arena *arena, const mu_fitted_wardrobe *fitted,
                                    const mu_merged_level *merged, const uint32_t *triangles,
                                    uint32_t triangle_count, uint32_t **vertices);

#endif
