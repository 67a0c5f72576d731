// The steps from a wardrobe's models to a closet, in their order.
#ifndef MU_TOOLS_OUTFIT_FITTING_H
#define MU_TOOLS_OUTFIT_FITTING_H

#include "tools/outfit/fitted_wardrobe.h"
#include "tools/simplify/simplify.h"
#include "tools/support/config_json.h"

typedef struct mu_training {
    mu_moment moments[MU_MAX_TRAINING_POSES];
    uint32_t count;
} mu_training;

// Makes the closet's character: every mesh of every model, as a piece on the body's skeleton.
bool mu_wardrobe_gather(muster_job *job, mu_fitted_wardrobe *fitted, const mu_model *const *models);

// Gives the parts levels that match the body's, or builds those that the wardrobe asks for.
bool mu_wardrobe_match_levels(muster_job *job, mu_fitted_wardrobe *fitted, const mu_training *training);

// Flattens each level into its rack.
bool mu_wardrobe_make_racks(muster_job *job, mu_fitted_wardrobe *fitted);

// Sets the racks' conditions, tints and tucks, and adds the caps that close what is replaced.
bool mu_wardrobe_mark(muster_job *job, mu_fitted_wardrobe *fitted, const mu_training *training);

bool mu_wardrobe_make_atlas(muster_job *job, mu_fitted_wardrobe *fitted);

// What the steps share.

// Hands a model to the closet, which destroys it in the end, or at once if this fails. NULL fails.
bool mu_wardrobe_keep(muster_job *job, mu_fitted_wardrobe *fitted, mu_model *model);

// Reads a model, without further clips, and keeps it. An error starts with `origin`.
mu_model *mu_wardrobe_load_model(muster_job *job, mu_fitted_wardrobe *fitted, const char *path,
                                 mu_origin origin);

// Says that the body lacks the visual's socket, and is false.
bool mu_wardrobe_fail_socket(muster_job *job, const mu_wardrobe_visual *visual, const mu_model *body);

// Sets `mapped[node]` to the closet's node of that name, adding it and its ancestors where the body
// lacks them. `mapped` has an entry for each of the model's nodes, and starts as MU_NONE.
bool mu_wardrobe_map_node(muster_job *job, mu_fitted_wardrobe *fitted, const mu_model *model, int32_t node,
                          int32_t *mapped);

// The body's node of that name, with or without a namespace, or MU_NONE.
int32_t mu_wardrobe_match_node(const mu_model *body, const char *name);

// Lists the morphs of all the pieces, and gives each mesh all of them, on the closet's node.
bool mu_wardrobe_unite_morphs(muster_job *job, mu_fitted_wardrobe *fitted);

// Gives the meshes of a part's view the morphs of float parameters that they lack, from the body's.
bool mu_wardrobe_lend_morphs(muster_job *job, mu_fitted_wardrobe *fitted, mu_model *view);

// Names those that have none, alike at every level, so that levels and wrapped parts can share them.
bool mu_wardrobe_name_body_morphs(muster_job *job, mu_model *body);

// The place of a morph in the closet's list, or their number if there is none.
uint32_t mu_wardrobe_find_morph(const mu_fitted_wardrobe *fitted, const char *name);

// The condition that `parent` holds and the part is worn or not. It is added if it is new.
uint32_t mu_wardrobe_condition(mu_fitted_wardrobe *fitted, uint32_t parent, uint32_t part, bool worn);

// A primitive of the listed vertices, which may repeat, with no indices. Its arrays are its own, and
// it has room for one more attribute.
mu_primitive mu_primitive_select(mu_arena *arena, const mu_primitive *from, uint32_t morph_count,
                                 const uint32_t *vertices, uint32_t count);

// The rack with its skin tucked under the parts that are worn. Only its positions are its own.
mu_merged_level mu_merged_level_tuck(mu_arena *arena, const mu_merged_level *merged, const bool *worn);

// A primitive of some of a rack's triangles, with the vertices in the order of their first use.
// `vertices` receives where each came from.
mu_primitive mu_merged_level_select(mu_arena *arena, const mu_fitted_wardrobe *fitted,
                                    const mu_merged_level *merged, const uint32_t *triangles,
                                    uint32_t triangle_count, uint32_t **vertices);

#endif
