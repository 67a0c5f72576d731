// A wardrobe fitted to its body. All the hard work is done: one skeleton, one skin, one set of morphs,
// levels, an atlas, and per triangle the condition under which it is drawn. Any look is then a selection
// of triangles.
#ifndef MU_TOOLS_OUTFIT_FITTED_WARDROBE_H
#define MU_TOOLS_OUTFIT_FITTED_WARDROBE_H

#include "base/hash.h"
#include "tools/outfit/assembly.h"

typedef MU_LIST(mu_tuck) mu_tuck_list;

// The parameters that change a triangle's textures.
typedef struct mu_paint {
    uint16_t dyes;    // a bit for each colour that works by pixel, by its number among the colours
    uint16_t variant; // 0, or one more than the index of the parameter that picks its textures
} mu_paint;

// A rectangle of a far level's texture, and the colour that each channel of its dye mask stands for there.
typedef struct mu_dyed_cell {
    uint32_t left, top, width, height;
    uint8_t colours[MU_DYE_CHANNELS]; // numbers among the colour parameters, counted from 1; 0 is none
} mu_dyed_cell;

// One level of the body and every part. A vertex belongs to one part mesh and one material.
typedef struct mu_merged_level {
    mu_primitive primitive;
    uint32_t triangle_count;
    uint32_t *part_meshes; // per triangle
    int32_t *materials;    // per triangle
    uint32_t *conditions;  // per triangle
    mu_paint *paints;      // per triangle
    uint8_t *tints;        // per vertex: 0, or the number of a colour parameter, counted from 1
    uint8_t *dyes;         // NULL, or per vertex as in muster_mesh
    mu_tuck_list tucks;
    bool is_far;                      // parts are painted on one shell, and tints work by pixel, as dyes do
    MU_LIST(mu_dyed_cell) dyed_cells; // of a far level
} mu_merged_level;

// A material that could not go into the atlas.
typedef struct mu_separate_material {
    const char *material;
    const char *reason;
} mu_separate_material;

typedef struct mu_fitted_wardrobe {
    const mu_wardrobe *wardrobe;
    mu_wardrobe_sources sources;
    const mu_model *const *part_models; // per part, as they were read; NULL where it has none
    // Nodes, clips, materials and the number of levels, but no meshes. Its arena holds the rest.
    mu_model *model;
    int32_t node; // for the merged mesh; clips animate the morphs through it
    mu_skin skin; // a node comes once for each of its inverse binds
    mu_outfit_morphs morphs;
    mu_part_mesh_list part_meshes;
    mu_merged_level levels[MUSTER_MAX_LEVELS];
    MU_LIST(mu_wear_condition) conditions;
    mu_hash_map condition_map; // from a condition's hash to its index
    uint32_t atlas_width;      // 0 without an atlas
    uint32_t atlas_height;
    MU_LIST(mu_separate_material) separate;
} mu_fitted_wardrobe;

// Reads the wardrobe's models and fits them. `load` may be NULL. The wardrobe must outlive the
// result. Release that whether or not this succeeds.
bool mu_fitted_wardrobe_load(muster_job *job, const mu_wardrobe *wardrobe, const muster_load_options *load,
                             mu_fitted_wardrobe *fitted);

// The two halves of that, for a caller with more to check before the long one.
bool mu_fitted_wardrobe_open(muster_job *job, const mu_wardrobe *wardrobe, const muster_load_options *load,
                             mu_fitted_wardrobe *fitted);
bool mu_fitted_wardrobe_fit(muster_job *job, mu_fitted_wardrobe *fitted);

void mu_fitted_wardrobe_release(mu_fitted_wardrobe *fitted);

// The model in one look: a mesh per level, with a primitive per material. Float parameters are in its
// vertices, and tints in its vertex colours. It points into `fitted`.
mu_model *mu_wardrobe_dress(muster_job *job, const mu_fitted_wardrobe *fitted, const mu_look_value *look);

// As that, and also writes per level, in the result's arena, the merged triangle that each of its own came
// from. With `uncut` it has LOD0 alone, and nothing that is worn is removed or tucked in.
mu_model *mu_wardrobe_dress_traced(muster_job *job, const mu_fitted_wardrobe *fitted,
                                   const mu_look_value *look, bool uncut, uint32_t **origins);

// The triangles of a level that belong to something worn, and that something else removes.
size_t mu_wardrobe_count_hidden(const mu_fitted_wardrobe *fitted, const mu_look_value *look, uint32_t level);

// Replaces `*dressed` by a model with the items' visuals as rigid parts. `fitted` takes over the old one.
bool mu_wardrobe_attach_visuals(muster_job *job, mu_fitted_wardrobe *fitted, const mu_item_placement *placed,
                                size_t placed_count, mu_model **dressed);

#endif
