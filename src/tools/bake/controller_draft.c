#include "tools/bake/controller_draft.h"

#include <string.h>

bool mu_name_list_add(mu_arena *arena, mu_name_list *list, const char *name) {
    const char *copy = mu_arena_string(arena, name);
    return copy && MU_LIST_PUSH(arena, list, copy);
}

bool mu_controller_draft_init(mu_controller_draft *draft, mu_arena *arena, mu_model *model,
                              const mu_node_rank *node_ranks) {
    *draft = (mu_controller_draft){.arena = arena, .model = model, .node_ranks = node_ranks};
    draft->clips = MU_NEW(arena, mu_timeline, model->clips.count);
    for (size_t i = 0; !arena->failed && i < model->clips.count; i++) {
        draft->clips[i].duration = model->clips.items[i].end - model->clips.items[i].start;
    }
    return !arena->failed;
}

bool mu_controller_choose_clip(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                               const char *name, uint32_t *clip) {
    muster_error error;
    mu_names clips = MU_NAMES("clip", draft->model->clips.items, draft->model->clips.count);
    return mu_match_clip(clips, name, clip, &error) || MU_CONFIG_FAIL(file, value, "%s", error.message);
}

bool mu_controller_choose_bone(const mu_controller_draft *draft, const mu_config *file, const json_t *value,
                               const char *name, int32_t *node) {
    muster_error error;
    return mu_find_bone(file->job, draft->model, name, draft->node_ranks, node, &error) ||
           (error.status == MUSTER_ERROR_MEMORY ? mu_fail_memory(&file->job->error)
                                                : MU_CONFIG_FAIL(file, value, "%s", error.message));
}

bool mu_controller_allow_keys(const mu_controller_draft *draft, const mu_config *file, const json_t *object,
                              const char *const *keys) {
    for (; draft->is_version_1 && *keys; keys++) {
        if (json_object_get(object, *keys)) {
            return MU_CONFIG_FAIL(file, object, "\"%s\" came with version 2; write \"version\": 2", *keys);
        }
    }
    return true;
}

bool mu_controller_draft_read(mu_controller_draft *draft, const mu_config *file) {
    static const char *const keys[] = {"version", "parameters", "clips", "layers", "ik", NULL};
    draft->is_version_1 = json_number_value(json_object_get(file->root, "version")) == 1;
    bool read = mu_config_version(file, MU_CONTROLLER_JSON_VERSION) &&
                mu_config_keys(file, file->root, "a controller", keys) &&
                mu_controller_allow_keys(draft, file, file->root, (const char *const[]){"ik", NULL}) &&
                mu_controller_read_clips(draft, file) && mu_controller_read_parameters(draft, file) &&
                mu_controller_read_layers(draft, file) && mu_controller_read_ik(draft, file);
    // The readers stop without a word when memory runs out.
    return mu_job_check(file->job, draft->arena) && read;
}

static uint32_t add_text(mu_buffer *text, const char *name) {
    uint32_t offset = (uint32_t)text->size;
    mu_buffer_append(text, name, strlen(name) + 1);
    return offset;
}

// Gives everything its name's offset. Returns those of the events.
static uint32_t *gather_names(mu_controller_draft *draft, mu_buffer *text) {
    add_text(text, "");
    for (size_t i = 0; i < draft->parameters.count; i++) {
        draft->parameters.items[i].name = add_text(text, draft->parameter_names.items[i]);
    }
    for (size_t i = 0; i < draft->layers.count; i++) {
        draft->layers.items[i].name = add_text(text, draft->layer_names.items[i]);
    }
    for (size_t i = 0; i < draft->states.count; i++) {
        draft->states.items[i].name = add_text(text, draft->state_names.items[i]);
    }
    for (size_t i = 0; i < draft->chains.count; i++) {
        draft->chains.items[i].name = add_text(text, draft->chain_names.items[i]);
    }
    uint32_t *events = MU_NEW(draft->arena, uint32_t, draft->event_names.count);
    for (size_t i = 0; events && i < draft->event_names.count; i++) {
        events[i] = add_text(text, draft->event_names.items[i]);
    }
    return events;
}

#define APPEND_LIST(buffer, list) mu_buffer_append(buffer, (list).items, (list).count * sizeof *(list).items)

static void append_chain(mu_buffer *section, mu_ik_chain chain, const int32_t *joint_nodes,
                         uint32_t joint_count, const mu_file_socket *sockets) {
    for (mu_chain_bone *bone = chain.bones; bone < chain.bones + chain.bone_count; bone++) {
        uint32_t joint = 0;
        while (joint < joint_count && joint_nodes[joint] != (int32_t)bone->joint) {
            joint++;
        }
        bone->joint = joint;
    }
    if (chain.anchor != MU_NO_INDEX) {
        chain.anchor_offset = sockets[chain.anchor].local;
        chain.anchor = sockets[chain.anchor].joint;
    }
    mu_buffer_append(section, &chain, sizeof chain);
}

mu_bytes mu_controller_draft_write(mu_controller_draft *draft, const int32_t *joint_nodes,
                                   uint32_t joint_count, const mu_file_socket *sockets) {
    mu_buffer text = mu_buffer_make(draft->arena);
    const uint32_t *events = gather_names(draft, &text);
    mu_controller_header header = {
        .clip_count = (uint32_t)draft->model->clips.count,
        .marker_count = (uint32_t)draft->markers.count,
        .root_key_count = (uint32_t)draft->root_keys.count,
        .parameter_count = (uint32_t)draft->parameters.count,
        .layer_count = (uint32_t)draft->layers.count,
        .state_count = (uint32_t)draft->states.count,
        .point_count = (uint32_t)draft->points.count,
        .transition_count = (uint32_t)draft->transitions.count,
        .condition_count = (uint32_t)draft->conditions.count,
        .mask_count = draft->layers.count > 1 ? (uint32_t)(draft->layers.count - 1) * joint_count : 0,
        .event_count = (uint32_t)draft->event_names.count,
        .text_size = (uint32_t)text.size,
        .triangle_count = (uint32_t)draft->triangles.count,
        .sync_phase_count = (uint32_t)draft->sync_phases.count,
        .chain_count = (uint32_t)draft->chains.count,
        .plays_backwards = !draft->is_version_1,
    };
    mu_buffer section = mu_buffer_make(draft->arena);
    mu_buffer_append(&section, &header, sizeof header);
    mu_buffer_append(&section, draft->clips, header.clip_count * sizeof *draft->clips);
    APPEND_LIST(&section, draft->markers);
    APPEND_LIST(&section, draft->root_keys);
    APPEND_LIST(&section, draft->parameters);
    APPEND_LIST(&section, draft->layers);
    APPEND_LIST(&section, draft->states);
    APPEND_LIST(&section, draft->points);
    APPEND_LIST(&section, draft->transitions);
    APPEND_LIST(&section, draft->conditions);
    for (uint32_t i = 0; i < header.mask_count; i++) {
        float weight = draft->node_masks[1 + i / joint_count][joint_nodes[i % joint_count]];
        mu_buffer_append(&section, &weight, sizeof weight);
    }
    mu_buffer_append(&section, events, header.event_count * sizeof *events);
    APPEND_LIST(&section, draft->triangles);
    APPEND_LIST(&section, draft->sync_phases);
    for (size_t i = 0; i < draft->chains.count; i++) {
        append_chain(&section, draft->chains.items[i], joint_nodes, joint_count, sockets);
    }
    mu_buffer_append(&section, text.data, text.size);
    return mu_buffer_bytes(&section);
}
