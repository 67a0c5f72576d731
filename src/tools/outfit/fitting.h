// The second half of fitting a wardrobe: the steps from its assembly on, in their order.
#ifndef MU_TOOLS_OUTFIT_FITTING_H
#define MU_TOOLS_OUTFIT_FITTING_H

#include "tools/outfit/fitted_wardrobe.h"

// Makes `fitted->model`, and merges the meshes of each of the assembly's levels.
bool mu_wardrobe_merge_levels(muster_job *job, const mu_wardrobe_assembly *assembly,
                              mu_fitted_wardrobe *fitted);

// Sets the levels' conditions, tints and tucks, and adds the caps that close what is replaced.
bool mu_wardrobe_mark(muster_job *job, mu_fitted_wardrobe *fitted, mu_moments training);

// Adds a copy of each triangle for each of its texture variants.
bool mu_wardrobe_add_variants(muster_job *job, mu_fitted_wardrobe *fitted);

// Gives dyed triangles materials of their own, with a mask, and with the default colours painted in.
bool mu_wardrobe_add_dyes(muster_job *job, mu_fitted_wardrobe *fitted);

// Moves the materials that allow it into one.
bool mu_wardrobe_make_atlas(muster_job *job, mu_fitted_wardrobe *fitted);

// For automatic levels: adds the far ones, gives every level its screen height by pictures of whole looks,
// and leaves out those that gain nothing.
bool mu_wardrobe_add_far_levels(muster_job *job, mu_fitted_wardrobe *fitted);

// What the steps and their users share.

// Builds a look's floats into a primitive from mu_merged_level_select(), and its tints into its colours.
// Check the arena afterwards.
void mu_apply_look(mu_arena *arena, const mu_fitted_wardrobe *fitted, const mu_merged_level *merged,
                   const mu_look_value *look, const uint32_t *vertices, mu_primitive *primitive);

// Replaces a far level's `material`, which is one of `model`'s, by one with the look's tints painted in,
// unless they change nothing.
bool mu_tint_far_material(muster_job *job, const mu_wardrobe *wardrobe, const mu_merged_level *merged,
                          const mu_look_value *look, mu_model *model, int32_t *material);

// Flags the nodes that one of a region's bone patterns takes, and returns whether there are any. `flags` may
// be NULL. Check the arena afterwards.
bool mu_flag_region_bones(mu_arena *arena, const mu_model *model, const char *pattern, bool *flags);

// The node that a visual's socket names. An error gives the visual's place in the wardrobe.
bool mu_wardrobe_find_socket(muster_job *job, const mu_wardrobe_visual *visual, const mu_model *body,
                             int32_t *node);

// The condition that `parent` holds and the part is worn or not. It is added if it is new.
uint32_t mu_wardrobe_condition(mu_fitted_wardrobe *fitted, uint32_t parent, uint32_t part, bool worn);

// A primitive of the listed vertices, which may repeat, with no indices. Its arrays are its own.
mu_primitive mu_primitive_select(mu_arena *arena, const mu_primitive *from, uint32_t morph_count,
                                 const uint32_t *vertices, uint32_t count);

// Its COLOR_0, which is added in white if need be. NULL if memory ran out.
const mu_attribute *mu_primitive_require_colours(mu_arena *arena, mu_primitive *primitive);

// Appends copies of the listed triangles and vertices, without tucks. Check the arena afterwards.
void mu_merged_level_grow(mu_arena *arena, const mu_fitted_wardrobe *fitted, mu_merged_level *merged,
                          const uint32_t *triangles, uint32_t triangle_count, const uint32_t *vertices,
                          uint32_t vertex_count);

// Splits the vertices that triangles of several materials have come to share. Check the arena afterwards.
void mu_merged_level_split(mu_arena *arena, const mu_fitted_wardrobe *fitted, mu_merged_level *merged);

// Appends a copy of a material, or of the plain one for MU_NONE, whose list of textures is its own. It moves
// when another is added. NULL if memory ran out.
mu_material *mu_add_material_copy(mu_model *model, int32_t material);

// Gives such a copy an image, which is not copied. It is mapped as the one that it replaces, or as the base
// colour. Check the arena afterwards.
void mu_set_material_map(mu_model *model, mu_material *material, mu_material_map map, mu_image image);

// Writes a flag per condition, given a flag per part.
static inline void mu_fitted_wardrobe_evaluate(const mu_fitted_wardrobe *fitted, const bool *worn,
                                               bool *holds) {
    mu_wear_conditions_evaluate(fitted->conditions.items, (uint32_t)fitted->conditions.count, worn, holds);
}

// The level with the tucks of a look, given a flag per part and per condition. Only its positions are its
// own.
mu_merged_level mu_merged_level_tuck(mu_arena *arena, const mu_merged_level *merged, const bool *worn,
                                     const bool *holds);

// A primitive of some of a level's triangles, with the vertices in the order of their first use.
// `vertices` receives where each came from.
mu_primitive mu_merged_level_select(mu_arena *arena, const mu_fitted_wardrobe *fitted,
                                    const mu_merged_level *merged, const uint32_t *triangles,
                                    uint32_t triangle_count, uint32_t **vertices);

#endif
