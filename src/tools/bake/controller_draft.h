// A controller on its way from JSON to its section. docs/controllers.md describes the JSON.
#ifndef MU_TOOLS_BAKE_CONTROLLER_DRAFT_H
#define MU_TOOLS_BAKE_CONTROLLER_DRAFT_H

#include "runtime/asset/controller.h"
#include "tools/rig/find_bone.h"
#include "tools/support/config_json.h"

#define MU_CONTROLLER_JSON_VERSION 1

typedef MU_LIST(const char *) mu_name_list;

typedef struct mu_controller_draft {
    mu_arena *arena;
    mu_model *model;                // root motion is taken out of its clips
    const mu_node_rank *node_ranks; // which nodes it may name
    mu_timeline *clips;
    MU_LIST(mu_marker) markers;
    MU_LIST(mu_root_motion) root_keys;
    MU_LIST(mu_parameter) parameters;
    MU_LIST(mu_controller_layer) layers;
    MU_LIST(mu_state) states;
    MU_LIST(mu_blend_point) points;
    MU_LIST(mu_transition) transitions;
    MU_LIST(mu_condition) conditions;
    float *node_mask; // NULL without a masked layer
    mu_name_list parameter_names;
    mu_name_list state_names;
    mu_name_list event_names;
    mu_name_list layer_names;
} mu_controller_draft;

// Starts with the clips' lengths alone. False if memory ran out.
bool mu_controller_draft_init(mu_controller_draft *draft, mu_arena *arena, mu_model *model,
                              const mu_node_rank *node_ranks);

bool mu_controller_draft_read(mu_controller_draft *draft, const mu_config *file);

// The parts of that.
bool mu_controller_read_clips(mu_controller_draft *draft, const mu_config *file);
bool mu_controller_read_parameters(mu_controller_draft *draft, const mu_config *file);
bool mu_controller_read_layers(mu_controller_draft *draft, const mu_config *file);

// Each fails at the line of `value`. A clip goes by its name, or by its number as in "#0".
bool mu_controller_choose_clip(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                               const char *name, uint32_t *clip);
bool mu_controller_choose_bone(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                               const char *name, int32_t *node);

// Reads a transition's "when" into the draft's conditions.
bool mu_controller_read_conditions(mu_controller_draft *draft, const mu_config *file, const json_t *object,
                                   mu_transition *transition);

// Reads the name of a float parameter, if the key is there.
bool mu_controller_read_float_name(const mu_controller_draft *draft, const mu_config *file,
                                   const json_t *object, const char *key, uint32_t *parameter);

// `joint_nodes` gives the node of each joint, or MU_NONE. Check the arena afterwards.
mu_bytes mu_controller_draft_write(mu_controller_draft *draft, const int32_t *joint_nodes,
                                   uint32_t joint_count);

static inline mu_names mu_names_of(const char *what, const mu_name_list *list) {
    return MU_NAMES(what, list->items, list->count);
}

// Appends a copy. False if memory ran out.
bool mu_name_list_add(mu_arena *arena, mu_name_list *list, const char *name);

#endif
