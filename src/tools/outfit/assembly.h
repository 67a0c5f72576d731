// The first half of fitting a wardrobe: its body and all its parts as one model, on one skeleton and with
// one set of morphs. Their meshes are still apart, so that the tools for any model can give them levels.
#ifndef MU_TOOLS_OUTFIT_ASSEMBLY_H
#define MU_TOOLS_OUTFIT_ASSEMBLY_H

#include "tools/model/training_poses.h"
#include "tools/outfit/sources.h"
#include "tools/support/names.h"

// One mesh of the body or of a part.
typedef struct mu_part_mesh {
    uint32_t part; // of the wardrobe
    const char *mesh_name;
    const char *node_name;
    bool is_held;    // a rigid thing in the body's hand, which is no skin
    uint32_t finest; // the mesh of LOD0 that it stands for, which may be itself; MUSTER_NONE if unknown
} mu_part_mesh;

typedef MU_LIST(mu_part_mesh) mu_part_mesh_list;

// The morphs that clips and the host may move come first, and then those of float parameters.
typedef struct mu_outfit_morphs {
    mu_string_list names;
    float *weights; // at rest
    uint32_t animated_count;
} mu_outfit_morphs;

typedef struct mu_wardrobe_assembly {
    const mu_wardrobe *wardrobe;
    mu_wardrobe_sources *sources; // owns the two models
    const mu_model *body;
    mu_model *model;               // the body's nodes and clips, with the parts' extra bones and materials
    mu_part_mesh_list part_meshes; // mesh i has skin i, at every level
    int32_t node;                  // of every mesh; clips animate the morphs through it
    mu_outfit_morphs morphs;       // every mesh has them all
} mu_wardrobe_assembly;

// Assembles a model per part. Only the body has its coarser levels yet.
bool mu_assembly_init(muster_job *job, const mu_wardrobe *wardrobe, mu_wardrobe_sources *sources,
                      const mu_model *const *models, mu_wardrobe_assembly *assembly);

// Gives the parts levels that match the body's, or builds those that the wardrobe asks for.
bool mu_assembly_match_levels(muster_job *job, mu_wardrobe_assembly *assembly, mu_moments training);

// Leaves in a view of the part's model only the meshes that the wardrobe chooses.
bool mu_wardrobe_choose_meshes(muster_job *job, const mu_wardrobe_part *wanted, mu_model *view);

// The index of a morph, or their number if there is none.
static inline uint32_t mu_outfit_morphs_find(const mu_outfit_morphs *morphs, const char *name) {
    return (uint32_t)mu_names_find(MU_NAMES("morph", morphs->names.items, morphs->names.count), name);
}

// The steps of mu_assembly_init().

// Names those that have none, alike at every level, so that levels and fitted garments can share them.
bool mu_name_body_morphs(muster_job *job, mu_model *body);

// Sets `mapped[node]` to the assembly's node, adding it and its ancestors where the body lacks them.
// `model` is on the body's skeleton. `mapped` is per node of it, and starts as MU_NONE past the body's.
bool mu_assembly_map_node(muster_job *job, mu_wardrobe_assembly *assembly, const mu_model *model,
                          int32_t node, int32_t *mapped);

// Gives the meshes of a part's view the morphs of float parameters that they lack, from the body's.
bool mu_assembly_transfer_morphs(muster_job *job, const mu_wardrobe_assembly *assembly, mu_model *view);

// Lists the morphs of all the meshes, and gives each mesh all of them, on the assembly's node.
bool mu_assembly_merge_morphs(muster_job *job, mu_wardrobe_assembly *assembly);

#endif
