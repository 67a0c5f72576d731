// A wardrobe's far levels. All looks share one shell of the bare body. A part is painted on it and moves its
// points, and has triangles of its own only where that cannot give its outline. docs/outfit-method.md tells
// the steps, which are declared here in their order.
#ifndef MU_TOOLS_OUTFIT_FAR_LEVELS_H
#define MU_TOOLS_OUTFIT_FAR_LEVELS_H

#include "tools/lod/chain.h"
#include "tools/outfit/fitting.h"
#include "tools/proxy/proxy.h"

#define MU_MOST_WORN 7
#define MU_CLOTH_THICKNESS 0.015F // of the character's size
#define MU_FEW_CHOICES 3          // of an option: a sample of looks is likely to have them all
#define MU_FAR_SAMPLE_ROWS 7
#define MU_FAR_SAMPLES (MU_FAR_SAMPLE_ROWS * (MU_FAR_SAMPLE_ROWS + 1) / 2) // on a triangle

// The parts that are worn beside the fixed ones. Unused places are zero.
typedef struct mu_worn_parts {
    uint16_t parts[MU_MOST_WORN];
    uint16_t count;
} mu_worn_parts;

// LOD0 with every part in it, to be looked up as any look would show it.
typedef struct mu_far_source {
    muster_job *job;
    mu_arena arena;
    mu_fitted_wardrobe *fitted;
    bool fixed[MU_MAX_WARDROBE_PARTS]; // worn in every look: these make the bare body
    float size;                        // metres: the default look's, which sizes in pixels refer to
    mu_model *bare;                    // the fitted model's materials and skin, with the bare body
    muster_chain *chain;               // of that. Its `animated`, frames and textures serve every step
    mu_subject all;
    mu_material_probe probe;
    uint32_t *origins;           // per triangle of `all`: the merged level's
    mu_texture_layer *dye_masks; // per submesh of `all`
    struct {
        uint32_t part;
        float excess;
    } hardest[MUSTER_MAX_LEVELS]; // per shape: the part that it shows worst, which a measured look must have
} mu_far_source;

// A view of the chain's model with its textures, for meshes and materials that are soon dropped.
typedef struct mu_far_scratch {
    mu_model *model;
    mu_texture_cache textures;
} mu_far_scratch;

// A triangle of the shell that goes while a part is worn.
typedef struct mu_far_cut {
    uint32_t triangle, part;
} mu_far_cut;

// The geometry of one far level.
typedef struct mu_far_shape {
    float size;        // pixels
    mu_primitive mesh; // welded, with positions, weights and morphs: the shell, and then the parts' own
    uint32_t shell_points;
    uint32_t shell_triangles;
    MU_LIST(uint32_t) owners; // per triangle: MU_BODY for the shell, or a part
    mu_tuck_list moves;       // of the shell's points
    MU_LIST(mu_far_cut) cuts;
    bool *is_solid; // per part: it has cuts, and so its own triangles stand in for the shell
    const bool *dropped_nodes;
    bool is_opaque; // the shell
    bool is_double_sided;
} mu_far_shape;

// One copy of a shape's triangle, which shows some parts while its condition holds.
typedef struct mu_far_copy {
    uint32_t triangle;
    uint32_t condition;
    mu_worn_parts worn;
} mu_far_copy;

typedef MU_LIST(mu_far_copy) mu_far_copy_list;

// Set `job`, `arena` and `fitted`. This builds the bare body's chain. Clear it even after a failure.
bool mu_far_source_init(mu_far_source *source);
void mu_far_source_clear(mu_far_source *source);

// Destroy its model even after a failure.
bool mu_far_scratch_init(const mu_far_source *source, mu_far_scratch *scratch);

// Adds to `model` a mesh of the merged level with those parts worn, and the floats and tints of `look` unless
// that is NULL. The level's materials are the model's.
bool mu_far_add_look(const mu_far_source *source, const mu_merged_level *merged, const bool *worn,
                     const mu_look_value *look, mu_model *model, mu_level *level);

// Adds a mesh of that one primitive.
bool mu_far_add_mesh(const mu_far_source *source, const mu_primitive *primitive, mu_model *model,
                     mu_level *level);

// Adds such a mesh, and poses it at rest.
bool mu_far_pose_mesh(const mu_far_source *source, const mu_primitive *primitive, mu_model *model,
                      mu_arena *arena, mu_posed_mesh *rest);

// One of MU_FAR_SAMPLES points that are spread evenly over a triangle.
mu_surface_point mu_far_sample_point(uint32_t triangle, uint32_t number);

// Of a triangle of `all`.
uint32_t mu_far_part_of(const mu_far_source *source, uint32_t triangle);
bool mu_far_is_drawn(const mu_far_source *source, const mu_worn_parts *worn, uint32_t triangle);

// It reaches further out for parts, since a long triangle can pass under one that moves none of its points.
mu_material_sample mu_far_sample(const mu_far_source *source, const mu_worn_parts *worn,
                                 const mu_sample_site *site);

// One shape for each of the chain's levels after LOD0, in the source's arena.
bool mu_far_make_shapes(mu_far_source *source, mu_far_shape *shapes);

// Of each triangle, exactly one copy shows in any look, or none of a part that is off or hidden.
bool mu_far_list_copies(mu_far_source *source, const mu_far_shape *shape, mu_far_copy_list *copies);

// The level's material is one of the chain's `animated`.
bool mu_far_paint_level(mu_far_source *source, const mu_far_shape *shape, const mu_far_copy_list *copies,
                        mu_merged_level *merged);

// Part of that: it changes the proxy's maps and the level's normals.
bool mu_far_polish(const mu_far_source *source, mu_proxy *proxy, const mu_merged_level *merged);

// Number 0 is the default look, 1 has something in every place, and the rest are random.
void mu_sample_look(const mu_wardrobe *wardrobe, uint32_t number, mu_look_value *look);

// A level, over a sample of whole looks.
typedef struct mu_look_figures {
    float good_to;   // pixels, of the worst
    float triangles; // the mean
    uint32_t draws;  // the most
} mu_look_figures;

// For each of the fitted wardrobe's first `level_count` levels. Start each `good_to` at the largest size to
// try.
bool mu_measure_looks(const mu_far_source *source, uint32_t level_count, mu_look_figures *figures);

static inline bool mu_is_among(const mu_worn_parts *worn, uint32_t part) {
    bool found = false;
    for (uint32_t i = 0; i < worn->count; i++) {
        found |= worn->parts[i] == part;
    }
    return found;
}

#endif
