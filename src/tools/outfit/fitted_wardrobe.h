// A closet is a wardrobe fitted to its body. All the hard work is done: one skeleton, one skin, one
// set of morphs, levels, an atlas, and for each triangle the condition under which it is drawn. Any
// look is then a selection of triangles.
#ifndef MU_TOOLS_OUTFIT_FITTED_WARDROBE_H
#define MU_TOOLS_OUTFIT_FITTED_WARDROBE_H

#include "tools/outfit/wardrobe.h"

// One mesh of the body or of a part.
typedef struct mu_piece {
    uint32_t part; // of the wardrobe
    const char *mesh_name;
    const char *node_name;
} mu_piece;

typedef MU_LIST(mu_tuck) mu_tuck_list;

// One level of the body and every part. A vertex belongs to one piece and one material.
typedef struct mu_merged_level {
    mu_primitive all;
    uint32_t triangle_count;
    uint32_t *pieces;     // a triangle
    int32_t *materials;   // a triangle
    uint32_t *conditions; // a triangle
    uint8_t *tints;       // a vertex: 0, or the number of a colour parameter, counted from 1
    mu_tuck_list tucks;
} mu_merged_level;

// A material that could not go into the atlas.
typedef struct mu_separate_material {
    const char *material;
    const char *reason;
} mu_separate_material;

typedef struct mu_fitted_wardrobe {
    const mu_wardrobe *wardrobe;
    const mu_model *body;
    // The body's nodes and clips, with the parts' extra bones and materials. Its arena holds all of
    // the closet. Until the racks are made, its levels have a part for each piece.
    mu_model *model;
    bool allow_outside_files;
    mu_arena sources_arena;
    MU_LIST(mu_model *) sources; // what `model` points into
    struct muster_chain *chain;  // likewise; may be NULL
    MU_LIST(mu_piece) pieces;    // piece i has skin i, at every level
    int32_t node;                // of every mesh; clips animate the morphs through it
    // The morphs that clips and the host may move come first, and then those of float parameters.
    mu_string_list morph_names;
    float *morph_weights;
    uint32_t live_morph_count;
    mu_skin skin; // of the racks; a node comes once for each of its inverse binds
    mu_merged_level levels[MUSTER_MAX_LEVELS];
    MU_LIST(mu_wear_condition) conditions;
    uint32_t atlas_width; // 0 without an atlas
    uint32_t atlas_height;
    MU_LIST(mu_separate_material) separate;
} mu_fitted_wardrobe;

// Reads the wardrobe's models and fits them. `load` may be NULL. The wardrobe must outlive the
// closet. Clear the closet whether or not this succeeds.
bool mu_fitted_wardrobe_load(muster_job *job, const mu_wardrobe *wardrobe, const muster_load_options *load,
                             mu_fitted_wardrobe *fitted);

// The same, from a model for each part, which must outlive the closet too.
bool mu_wardrobe_fit(muster_job *job, const mu_wardrobe *wardrobe, const mu_model *const *models,
                     mu_fitted_wardrobe *fitted);

void mu_fitted_wardrobe_release(mu_fitted_wardrobe *fitted);

// The model in one look: a mesh a level, with a primitive for each material. Float parameters
// are in its vertices, and tints in its vertex colours. It points into the closet.
mu_model *mu_wardrobe_dress(muster_job *job, const mu_fitted_wardrobe *fitted, const mu_look_value *look);

// The triangles of a level that belong to something worn, and that something else removes.
size_t mu_wardrobe_count_hidden(const mu_fitted_wardrobe *fitted, const mu_look_value *look, uint32_t level);

// Replaces `*dressed` by a character with the items' visuals as rigid parts. The old one goes to the closet.
bool mu_wardrobe_attach_visuals(muster_job *job, mu_fitted_wardrobe *fitted, const mu_item_placement *placed,
                                size_t placed_count, mu_model **dressed);

#endif
