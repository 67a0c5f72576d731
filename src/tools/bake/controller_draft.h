// A controller on its way from JSON to its section. docs/controllers.md describes the JSON.
#ifndef MU_TOOLS_BAKE_CONTROLLER_DRAFT_H
#define MU_TOOLS_BAKE_CONTROLLER_DRAFT_H

#include "runtime/asset/controller.h"
#include "runtime/asset/format.h"
#include "tools/bake/sockets.h"
#include "tools/rig/find_bone.h"
#include "tools/support/config_json.h"

#define MU_CONTROLLER_JSON_VERSION 2
#define MU_TIME_SLACK 0.005F // people round a clip's length when they type it

typedef MU_LIST(const char *) mu_name_list;

typedef struct mu_controller_draft {
    mu_arena *arena;
    mu_model *model;                // root motion is taken out of its clips
    const mu_node_rank *node_ranks; // which nodes it may name
    mu_socket_sources sockets;      // that it may name
    bool is_version_1;
    mu_timeline *clips;
    MU_LIST(mu_marker) markers;
    MU_LIST(mu_root_motion) root_keys;
    MU_LIST(mu_parameter) parameters;
    MU_LIST(mu_controller_layer) layers;
    MU_LIST(mu_state) states;
    MU_LIST(mu_blend_point) points;
    MU_LIST(mu_transition) transitions;
    MU_LIST(mu_condition) conditions;
    MU_LIST(mu_blend_triangle) triangles;
    MU_LIST(float) sync_phases;
    MU_LIST(mu_ik_chain) chains; // until it is written, their joints are nodes and their anchors sockets
    float *node_masks[MUSTER_MAX_LAYERS]; // for each layer but the first
    mu_name_list chain_names;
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
bool mu_controller_read_ik(mu_controller_draft *draft, const mu_config *file);

// Reads a state's "clip" or "blend" into the draft's points.
bool mu_controller_read_motion(mu_controller_draft *draft, const mu_config *file, const json_t *value,
                               mu_state *state);

// Reads the transitions of a layer whose states have been added. `names` are those states'.
bool mu_controller_read_transitions(mu_controller_draft *draft, const mu_config *file, const json_t *value,
                                    const mu_controller_layer *layer, mu_names names);

// Fails in a file of version 1 if the object has any of these keys, which end with NULL.
bool mu_controller_allow_keys(const mu_controller_draft *draft, const mu_config *file, const json_t *object,
                              const char *const *keys);

// Each fails at the line of `value`. A clip goes by its name, or by its number as in "#0".
bool mu_controller_choose_clip(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                               const char *name, uint32_t *clip);
bool mu_controller_choose_bone(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                               const char *name, int32_t *node);

// Reads a transition's "when" into the draft's conditions.
bool mu_controller_read_conditions(mu_controller_draft *draft, const mu_config *file, const json_t *object,
                                   mu_transition *transition);

// Finds a float or an int parameter by the name in `value`.
bool mu_controller_choose_number(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                                 const char *key, uint32_t *parameter);

// The same for an object's member. Without the key it gives MU_NO_INDEX.
bool mu_controller_read_number_name(const mu_controller_draft *draft, const mu_config *file,
                                    const json_t *object, const char *key, uint32_t *parameter);

// `joint_nodes` gives the node of each joint, and `sockets` are the baked forms of the draft's. Check the
// arena afterwards.
mu_bytes mu_controller_draft_write(mu_controller_draft *draft, const int32_t *joint_nodes,
                                   uint32_t joint_count, const mu_file_socket *sockets);

static inline mu_names mu_names_of(const char *what, const mu_name_list *list) {
    return MU_NAMES(what, list->items, list->count);
}

// Appends a copy. False if memory ran out.
bool mu_name_list_add(mu_arena *arena, mu_name_list *list, const char *name);

#endif
