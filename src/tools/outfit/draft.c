// Writing a draft from the survey of a pack.
#include "tools/outfit/draft.h"

#include "base/text.h"
#include "tools/model/passthrough.h"
#include "tools/outfit/draft_survey.h"
#include "tools/outfit/wardrobe.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

#include <jansson.h>
#include <string.h>

typedef struct drafter {
    muster_job *job;
    mu_arena *arena;
    mu_wardrobe_draft *draft;
    const char *base_folder; // the folder that paths are relative to
    mu_draft_survey survey;
    bool is_used[MU_DRAFT_SLOT_COUNT]; // by some part
    json_t *root;
    bool leaves_base_folder;
    bool out_of_memory;
} drafter;

// Both take the value's reference.
static void set(drafter *drafting, const char *group, const char *key, json_t *value) {
    drafting->out_of_memory |= json_object_set_new(json_object_get(drafting->root, group), key, value) != 0;
}

static void append(drafter *drafting, json_t *array, json_t *value) {
    drafting->out_of_memory |= json_array_append_new(array, value) != 0;
}

static void add_slot(drafter *drafting, const char *container, const char *slot) {
    json_t *containers = json_object_get(drafting->root, "containers");
    if (!json_object_get(containers, container)) {
        set(drafting, "containers", container, json_array());
    }
    json_t *slots = json_object_get(containers, container);
    for (size_t i = 0; i < json_array_size(slots); i++) {
        if (strcmp(json_string_value(json_array_get(slots, i)), slot) == 0) {
            return;
        }
    }
    append(drafting, slots, json_string(slot));
}

// One name alone, or a list. NULL for none.
static json_t *json_names(drafter *drafting, const mu_string_list *names) {
    json_t *list = names->count > 1 ? json_array() : names->count == 1 ? json_string(names->items[0]) : NULL;
    for (size_t i = 0; names->count > 1 && i < names->count; i++) {
        append(drafting, list, json_string(names->items[i]));
    }
    return list;
}

// Hair starts inside the scalp, and is no reason to cut into a face.
static json_t *choose_replaced(drafter *drafting, const mu_draft_piece *piece) {
    const mu_string_list *own = &drafting->survey.body_meshes[piece->slot];
    if (piece->takes_place && own->count > 0) {
        return json_names(drafting, own);
    }
    bool cuts = piece->is_sunk && mu_slot_is_body_section(piece->slot) && piece->slot != MU_WORN_HEAD;
    return cuts ? json_string("overlap") : NULL;
}

// Hats have a slot of their own only where heads can be swapped too.
static const char *choose_slot(const drafter *drafting, mu_draft_slot slot) {
    bool has_heads = drafting->is_used[MU_WORN_HEAD] || drafting->survey.body_meshes[MU_WORN_HEAD].count > 0;
    return mu_draft_slot_name(slot == MU_WORN_HAT && !has_heads ? MU_WORN_HEAD : slot);
}

static void add_part(drafter *drafting, const char *name, const char *file, const mu_draft_piece *piece) {
    const char *slot = choose_slot(drafting, piece->slot);
    bool is_held = mu_slot_is_held(piece->slot);
    const char *container = is_held ? "held" : "worn";
    bool is_over_hair = piece->slot == MU_WORN_HAT && drafting->is_used[MU_WORN_HAIR];
    // The other sections of a modular body are no skin to be tucked in.
    bool is_section = piece->takes_place && mu_slot_is_body_section(piece->slot) &&
                      drafting->survey.body_meshes[piece->slot].count > 0;
    json_t *parameters = json_object_get(drafting->root, "parameters");
    set(drafting, "parts", name,
        json_pack("{ss so* so* so* so*}", "file", file, "meshes", json_names(drafting, &piece->meshes),
                  "replace", choose_replaced(drafting, piece), "layer", is_over_hair ? json_integer(2) : NULL,
                  "cover", is_held || is_section ? json_false() : NULL));
    if (!json_object_get(parameters, slot)) {
        set(drafting, "parameters", slot,
            json_pack("{sss[]ss}", "type", "option", "parts", "default", MU_NO_PART_NAME));
    }
    append(drafting, json_object_get(json_object_get(parameters, slot), "parts"), json_string(name));
    add_slot(drafting, container, slot);
    set(drafting, "items", name,
        json_pack("{s{sssss{ss}}}", "parameters", "containers", container, "slots", slot, "set", slot, name));
    drafting->draft->part_count++;
}

// The socket that is named after the prop, or else one for its hand, or else the first, or else that hand.
static const char *guess_socket(drafter *drafting, const mu_draft_piece *prop) {
    const mu_draft_survey *survey = &drafting->survey;
    bool left = prop->slot == MU_HELD_LEFT;
    const char *patterns[] = {mu_arena_format(drafting->arena, MU_SOCKET_PREFIX "*.%s", prop->name),
                              left ? MU_SOCKET_PREFIX "*left*" : MU_SOCKET_PREFIX "*right*",
                              (MU_SOCKET_PREFIX "*"),
                              left ? "*slot?l" : "*slot?r",
                              "*socket*",
                              left ? "*hand?l" : "*hand?r",
                              left ? "*left*hand" : "*right*hand"};
    for (size_t i = 0; patterns[0] && i < MU_COUNT(patterns); i++) {
        for (size_t node = 0; node < survey->body->nodes.count; node++) {
            if (mu_text_matches(survey->body->nodes.items[node].name, patterns[i])) {
                return survey->body->nodes.items[node].name;
            }
        }
    }
    int32_t hand = survey->humanoid.found ? survey->humanoid.wrists[left ? MU_LEFT : MU_RIGHT] : MU_NONE;
    return hand == MU_NONE ? NULL : survey->body->nodes.items[hand].name;
}

static void add_prop(drafter *drafting, const char *name, const char *file, const mu_draft_piece *piece) {
    const char *socket = guess_socket(drafting, piece);
    if (!socket) {
        mu_warn(drafting->job,
                "%s: left out, since it is not modelled over the body, which has no socket or hand for it",
                file);
        return;
    }
    // A hand holds one thing, be that a prop or a part.
    const char *slot = mu_text_starts_with(socket, MU_SOCKET_PREFIX)
                           ? socket + strlen(MU_SOCKET_PREFIX)
                           : mu_draft_slot_name(piece->slot == MU_HELD_LEFT ? MU_HELD_LEFT : MU_HELD_RIGHT);
    add_slot(drafting, "held", slot);
    set(drafting, "items", name,
        json_pack("{s{ssssssss}}", "visual", "containers", "held", "slots", slot, "file", file, "socket",
                  socket));
    drafting->draft->prop_count++;
}

// From one resolved path to another.
static const char *relative_path(mu_arena *arena, const char *folder, const char *path) {
    const char *from = mu_arena_format(arena, "%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
    size_t shared = 0;
    for (size_t i = 0; from && from[i] && from[i] == path[i]; i++) {
        shared = from[i] == '/' ? i + 1 : shared;
    }
    const char *relative = path + shared;
    for (size_t i = shared; from && relative && shared > 0 && from[i]; i++) {
        relative = from[i] == '/' ? mu_arena_format(arena, "../%s", relative) : relative;
    }
    return relative;
}

// NULL on failure.
static const char *path_in_file(drafter *drafting, const char *path) {
    const char *resolved = mu_platform_resolve(drafting->arena, path);
    const char *relative = resolved && drafting->base_folder
                               ? relative_path(drafting->arena, drafting->base_folder, resolved)
                               : resolved;
    char *printable = mu_arena_string(drafting->arena, relative);
    if (!mu_job_check(drafting->job, drafting->arena)) {
        return NULL;
    }
    if (printable) {
        mu_make_printable(printable);
    }
    if (!relative || !printable || strcmp(printable, relative) != 0) {
        mu_error_set(&drafting->job->error, MUSTER_ERROR_FILE,
                     "%s: this path cannot be written in JSON; rename it", path);
        return NULL;
    }
    drafting->leaves_base_folder |= mu_text_starts_with(relative, "../") || mu_path_is_absolute(relative);
    return relative;
}

// A mesh's name that others have too, such as "Head", gets its file's before it.
static const char *make_name(drafter *drafting, const mu_draft_piece *piece) {
    const char *file = mu_path_stem(drafting->arena, piece->path);
    bool is_shared = false;
    for (size_t i = 0; file && piece->meshes.count > 0 && i < drafting->survey.pieces.count; i++) {
        const mu_draft_piece *other = &drafting->survey.pieces.items[i];
        is_shared |= other != piece && strcmp(other->name, piece->name) == 0 &&
                     !mu_text_starts_with(piece->name, file);
    }
    const char *stem = is_shared ? mu_arena_format(drafting->arena, "%s_%s", file, piece->name) : piece->name;
    const char *name = stem;
    for (int number = 2; name; number++) {
        if (!json_object_get(json_object_get(drafting->root, "items"), name) && strcmp(name, "body") != 0 &&
            strcmp(name, MU_NO_PART_NAME) != 0) {
            break;
        }
        name = mu_arena_format(drafting->arena, "%s_%d", stem, number);
    }
    return name;
}

static bool add_pieces(drafter *drafting) {
    const mu_draft_survey *survey = &drafting->survey;
    for (size_t i = 0; i < survey->pieces.count; i++) {
        drafting->is_used[survey->pieces.items[i].slot] |= !survey->pieces.items[i].is_prop;
    }
    for (size_t i = 0; i < survey->pieces.count; i++) {
        const mu_draft_piece *piece = &survey->pieces.items[i];
        const char *name = make_name(drafting, piece);
        const char *file = path_in_file(drafting, piece->path);
        if (!file) {
            return false;
        }
        (piece->is_prop ? add_prop : add_part)(drafting, name, file, piece);
    }
    // A modular body is dressed already.
    mu_string_list required = {0};
    static const mu_draft_slot modest[] = {MU_WORN_TORSO, MU_WORN_LEGS};
    for (size_t i = 0; i < MU_COUNT(modest); i++) {
        if (drafting->is_used[modest[i]] && survey->body_meshes[modest[i]].count == 0) {
            (void)MU_LIST_PUSH(drafting->arena, &required, mu_draft_slot_name(modest[i]));
        }
    }
    drafting->out_of_memory |=
        required.count > 0 &&
        json_object_set_new(drafting->root, "required_slots", json_names(drafting, &required)) != 0;
    return true;
}

static bool draft_wardrobe(drafter *drafting, const char *folder) {
    mu_draft_survey *survey = &drafting->survey;
    const char *file = path_in_file(drafting, survey->body->path);
    if (!file || !mu_survey_body(survey) || !mu_survey_folder(survey, folder)) {
        return false;
    }
    json_t *body = survey->held_meshes.count == 0 ? json_string(file)
                                                  : json_pack("{ss so}", "file", file, "exclude_meshes",
                                                              json_names(drafting, &survey->held_meshes));
    drafting->root = json_pack("{sisosbs{}s{}s{}s{}}", "version", 1, "body", body, "levels", true, "parts",
                               "parameters", "containers", "items");
    if (drafting->root && !add_pieces(drafting)) {
        return false;
    }
    mu_buffer text = mu_buffer_make(drafting->arena);
    if (drafting->out_of_memory || !drafting->root) {
        return mu_fail_memory(&drafting->job->error);
    }
    mu_buffer_json(&text, drafting->root, JSON_INDENT(2));
    mu_buffer_text(&text, "\n");
    drafting->draft->text = mu_buffer_bytes(&text);
    return mu_job_check(drafting->job, drafting->arena) &&
           (drafting->draft->part_count + drafting->draft->prop_count > 0 ||
            MU_JOB_FAIL(drafting->job, MUSTER_ERROR_DATA,
                        "%s: has nothing to wear; put .glb, .gltf, .vrm, .fbx or .obj files in it", folder));
}

bool mu_wardrobe_draft_folder(muster_job *job, mu_arena *arena, const char *body_path, const char *folder,
                              const char *path, const muster_load_options *load, mu_wardrobe_draft *draft) {
    *draft = (mu_wardrobe_draft){0};
    const char *base_folder = mu_path_folder(arena, path);
    mu_model *body = muster_model_load(job, body_path, load);
    drafter drafting = {job, arena, draft, base_folder ? mu_platform_resolve(arena, base_folder) : NULL,
                        .survey = {job, arena, load, .body = body}};
    bool done = body && draft_wardrobe(&drafting, folder);
    if (done && drafting.leaves_base_folder) {
        mu_warn(job,
                "%s: names files outside its folder; move them there, or use it with --allow-outside-files",
                path);
    }
    json_decref(drafting.root);
    muster_model_destroy(body);
    return done;
}
