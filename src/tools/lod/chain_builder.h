// What the steps of building a chain share.
#ifndef MU_TOOLS_LOD_CHAIN_BUILDER_H
#define MU_TOOLS_LOD_CHAIN_BUILDER_H

#include "tools/lod/level.h"

// One level as it was asked for. The chain may leave it out.
typedef struct mu_level_plan {
    mu_level_spec spec;
    const bool *left_out; // NULL, or per part of the source; the same array as long as nothing more goes
    bool *dropped_nodes;
    float start; // the share of the screen at which the user has it start, or 0
} mu_level_plan;

typedef struct mu_chain_builder {
    muster_job *job;
    muster_chain *chain;
    muster_lod_options options;
    mu_level_plan plans[MUSTER_MAX_LEVELS - 1];
    uint32_t plan_count;
    float cull_below; // of the screen
    bool has_groups;  // it is a wardrobe's body and parts
    bool has_other_topology;
    // Per level of the chain. LOD0 has no plan.
    mu_built_level built[MUSTER_MAX_LEVELS];
    const mu_level_plan *level_plans[MUSTER_MAX_LEVELS];
} mu_chain_builder;

// Reads the options into the plans, as far as that needs no model, and settles the switch rule.
bool mu_plan_levels(mu_chain_builder *work, mu_arena *arena, muster_switch_rule *switch_by);

// Finds the meshes and bones that the plans name, so that a wrong name fails at once.
bool mu_resolve_plans(mu_chain_builder *work);

// In millimetres.
bool mu_measure_chain(mu_chain_builder *work);

// Sets `screen_height` for every level. Returns the first level that must show early for them to descend, or
// 0.
uint32_t mu_set_screen_heights(const mu_chain_builder *work);

void mu_warn_about_chain(const mu_chain_builder *work, const mu_model *model, uint32_t early_level);

// Makes the chain's `result`, and gives `animated` its levels.
bool mu_assemble_chain(const mu_chain_builder *work, const mu_model *model);

#endif
