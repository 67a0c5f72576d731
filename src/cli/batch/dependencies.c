// It goes by the settings and not by the last build's record, so that a first build has the right order too.
#include "cli/batch/dependencies.h"

#include "cli/paths.h"

#include <string.h>

typedef struct output {
    const char *path; // resolved
    size_t member;
} output;

typedef struct finder {
    cli *call;
    cast *all;
    output *outputs; // those that a step could read: models and .muster files
    size_t output_count;
    bool *is_needed; // per member: by the one that is being looked at
} finder;

typedef enum visit {
    UNSEEN,
    UNDER_WAY,
    DONE
} visit;

static const char *resolve(const finder *in, const char *path) {
    return path_resolve(in->call->args, cast_path(in->call, in->all, path));
}

static void add_output(finder *in, size_t member, const char *ending) {
    const char *path =
        arguments_format(in->call->args, "%s/%s%s", in->all->output, in->all->members[member].name, ending);
    in->outputs[in->output_count++] = (output){resolve(in, path), member};
}

static void add_outputs(finder *in, size_t member, const cast_step *step) {
    bool is_fbx =
        cli_strings_have(step->words, "--for=unity") || cli_strings_have(step->words, "--for=unreal");
    bool is_split = cli_strings_have(step->words, "--split") || cli_strings_have(step->words, "--strip");
    add_output(in, member, strcmp(step->command, "bake") == 0 ? ".muster" : is_fbx ? ".fbx" : ".glb");
    for (int level = 0; is_split && level < MUSTER_MAX_LEVELS; level++) {
        add_output(in, member, arguments_format(in->call->args, "_LOD%d.glb", level));
    }
}

// A member's own output is left to its command, which never overwrites an input.
static bool check_file(const finder *in, size_t member) {
    const cast_member *members = in->all->members;
    const char *file = resolve(in, members[member].file);
    for (const output *made = in->outputs; made < in->outputs + in->output_count; made++) {
        if (made->member != member && equal_ignoring_case(made->path, file, SIZE_MAX)) {
            return arguments_refuse(in->call->args,
                                    "%s: is a character, and also an output of '%s', which would replace it; "
                                    "choose another \"output\" or \"name\"",
                                    members[member].file, members[made->member].name);
        }
    }
    return true;
}

// `path` is a file, or a folder or a pattern, which gives only models.
static void note_input(const finder *in, const char *path) {
    const char *input = resolve(in, path);
    const char *contents = arguments_format(in->call->args, "%s/*", input);
    for (const output *made = in->outputs; made < in->outputs + in->output_count; made++) {
        bool is_found = path_matches(made->path, input) || path_matches(made->path, contents);
        in->is_needed[made->member] |= equal_ignoring_case(made->path, input, SIZE_MAX) ||
                                       (is_found && !has_extension(made->path, ".muster"));
    }
}

static void note_options(const finder *in, const cast_step *step) {
    static const char *const starts[] = {"--clip-set=", "--clips="};
    for (size_t i = 0; i < step->words.count; i++) {
        for (const char *const *start = starts; start < starts + COUNT(starts); start++) {
            if (strncmp(step->words.items[i], *start, strlen(*start)) == 0) {
                note_input(in, step->words.items[i] + strlen(*start));
            }
        }
    }
}

// Any string that ends as an output does is taken for a path, which spares knowing the wardrobe's keys.
static void note_wardrobe(const finder *in, const char *file, json_t *json) {
    const char *text = json_is_string(json) ? json_string_value(json) : "";
    if (has_extension(text, ".glb") || has_extension(text, ".fbx")) {
        int folder_length = path_is_absolute(text) ? 0 : (int)(file_name(file) - file);
        char *path = arguments_format(in->call->args, "%.*s%s", folder_length, file, text);
        for (char *slash = strchr(path + folder_length, '\\'); slash; slash = strchr(slash, '\\')) {
            *slash = '/';
        }
        note_input(in, path);
    }
    for (size_t i = 0; i < json_array_size(json); i++) {
        note_wardrobe(in, file, json_array_get(json, i));
    }
    const char *key;
    json_t *value;
    json_object_foreach(json, key, value) {
        note_wardrobe(in, file, value);
    }
}

static void note_inputs(const finder *in, const cast_member *member) {
    for (size_t i = 0; i < member->step_count; i++) {
        note_options(in, &member->steps[i]);
    }
    if (has_extension(member->file, ".json")) {
        json_t *wardrobe = cli_read_json(cast_path(in->call, in->all, member->file));
        note_wardrobe(in, member->file, wardrobe);
        json_decref(wardrobe);
    }
}

static void find_needs(const finder *in, size_t index) {
    cast_member *member = &in->all->members[index];
    memset(in->is_needed, 0, in->all->count * sizeof *in->is_needed);
    note_inputs(in, member);
    in->is_needed[index] = false;
    size_t count = 0;
    for (size_t i = 0; i < in->all->count; i++) {
        count += in->is_needed[i];
    }
    member->needs = arguments_allocate(in->call->args, count, sizeof *member->needs);
    for (size_t i = 0; i < in->all->count; i++) {
        if (in->is_needed[i]) {
            member->needs[member->need_count++] = i;
        }
    }
}

static bool check_no_circle(const finder *in, size_t index, visit *visits) {
    const cast_member *member = &in->all->members[index];
    visits[index] = UNDER_WAY;
    for (size_t i = 0; i < member->need_count; i++) {
        size_t needed = member->needs[i];
        if (visits[needed] == UNDER_WAY) {
            return arguments_refuse(in->call->args,
                                    "'%s' and '%s' each wait for the other's outputs; check their \"clips\" "
                                    "and \"clip-set\"",
                                    in->all->members[needed].name, member->name);
        }
        if (visits[needed] == UNSEEN && !check_no_circle(in, needed, visits)) {
            return false;
        }
    }
    visits[index] = DONE;
    return true;
}

bool cast_find_dependencies(cli *call, cast *all) {
    size_t most_outputs = all->count * (CAST_MAX_STEPS + MUSTER_MAX_LEVELS);
    finder in = {call, all, .outputs = arguments_allocate(call->args, most_outputs, sizeof *in.outputs),
                 .is_needed = arguments_allocate(call->args, all->count, sizeof *in.is_needed)};
    for (size_t i = 0; i < all->count; i++) {
        for (size_t step = 0; step < all->members[i].step_count; step++) {
            add_outputs(&in, i, &all->members[i].steps[step]);
        }
    }
    bool ok = true;
    for (size_t i = 0; ok && i < all->count; i++) {
        ok = check_file(&in, i);
        find_needs(&in, i);
    }
    visit *visits = arguments_allocate(call->args, all->count, sizeof *visits);
    for (size_t i = 0; ok && i < all->count; i++) {
        ok = visits[i] == DONE || check_no_circle(&in, i, visits);
    }
    return ok;
}
