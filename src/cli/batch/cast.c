#include "cli/batch/cast.h"

#include "cli/batch/dependencies.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/paths.h"
#include "program/platform.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define VERSION 1
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static const char *const step_keys[CAST_MAX_STEPS] = {"lod", "bake"};
static const cli_command *const step_commands[CAST_MAX_STEPS] = {&cli_lod, &cli_bake};

// The JSON of one character, or of the cast: its file, and per step an object of options, or false.
typedef struct reader {
    cli *call;
    const char *path;
    cast *all;
    json_t *defaults;
    json_t *members; // an array
    json_t *unnamed; // per file: the defaults, with its entries that have no name laid over them
} reader;

static bool refuse(const reader *in, const char *place, const char *problem) {
    char copy[LINE_BYTES];
    snprintf(copy, sizeof copy, "%s", problem); // it may be the arguments' own
    return arguments_refuse(in->call->args, "%s: %s%s%s", in->path, place, place[0] ? ": " : "", copy);
}

const char *cast_path(cli *call, const cast *all, const char *path) {
    return path_is_absolute(path) ? path : arguments_format(call->args, "%s%s", all->folder, path);
}

static json_t *load(const reader *in) {
    FILE *file = platform_open(in->path, false);
    char start[sizeof BYTE_ORDER_MARK] = "";
    if (!file || (fread(start, 1, sizeof start - 1, file) == 0 && ferror(file))) {
        arguments_refuse(in->call->args, "%s: cannot read it (%s); check the path", in->path,
                         strerror(errno));
        if (file) {
            fclose(file);
        }
        return NULL;
    }
    if (strcmp(start, BYTE_ORDER_MARK) != 0) {
        rewind(file);
    }
    json_error_t error;
    json_t *root = json_loadf(file, JSON_REJECT_DUPLICATES, &error);
    fclose(file);
    if (!root) {
        arguments_refuse(in->call->args, "%s:%d: %s; it must be JSON, saved as UTF-8", in->path, error.line,
                         error.text);
    }
    return root;
}

static bool check_keys(const reader *in, const char *place, json_t *object, const char *const *known) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        const char *nearest = known[0];
        for (const char *const *other = known; *other; other++) {
            nearest = edit_distance(*other, key) < edit_distance(nearest, key) ? *other : nearest;
        }
        if (strcmp(nearest, key) != 0) {
            return refuse(
                in, place,
                arguments_format(in->call->args, "unknown key \"%s\"; did you mean \"%s\"?", key, nearest));
        }
    }
    return true;
}

// NULL for false and null, which leave the option out, and for what no option takes.
static const char *word_of(arguments *args, const char *key, const json_t *value) {
    if (json_is_number(value)) {
        return arguments_format(args, "--%s=%.10g", key, json_number_value(value));
    }
    return json_is_string(value) ? arguments_format(args, "--%s=%s", key, json_string_value(value))
           : json_is_true(value) ? arguments_format(args, "--%s", key)
                                 : NULL;
}

static size_t value_count(const json_t *value) {
    return json_is_array(value) ? json_array_size(value) : 1;
}

static const json_t *value_at(const json_t *value, size_t index) {
    return json_is_array(value) ? json_array_get(value, index) : value;
}

// The command's own parser judges the name. It judges the value when it runs.
static bool check_option(const reader *in, const char *place, size_t step, const char *key,
                         const json_t *value) {
    arguments *args = in->call->args;
    if (strcmp(key, "output") == 0 || strcmp(key, "name") == 0) {
        return refuse(in, place,
                      arguments_format(args, "\"%s\" is no option here; put it one level up", key));
    }
    const char *word = word_of(args, key, value);
    if (json_is_array(value) || json_is_object(value)) {
        return refuse(in, place,
                      arguments_format(args, "\"%s\" takes true, a string, a number or a list of them", key));
    }
    arguments parsed = {.tables = {step_commands[step]->options}};
    char *words[] = {(char *)(word ? word : arguments_format(args, "--%s", key)), "value"};
    bool is_known = arguments_parse(&parsed, word ? 1 : 2, words) || refuse(in, place, parsed.problem);
    arguments_free(&parsed);
    return is_known;
}

static bool check_steps(const reader *in, const char *owner, const json_t *object) {
    for (size_t step = 0; step < CAST_MAX_STEPS; step++) {
        const char *place =
            arguments_format(in->call->args, "%s%s%s", owner, owner[0] ? "." : "", step_keys[step]);
        json_t *options = json_object_get(object, step_keys[step]);
        if (options && !json_is_object(options) && !json_is_false(options)) {
            return refuse(in, place, "must be an object of options, or false to leave the step out");
        }
        const char *key;
        json_t *value;
        json_object_foreach(options, key, value) {
            for (size_t i = 0; i < value_count(value); i++) {
                if (!check_option(in, place, step, key, value_at(value, i))) {
                    return false;
                }
            }
        }
    }
    return true;
}

static void require(int status) {
    if (status != 0) {
        out_of_memory();
    }
}

// --auto and --level each give the whole chain, so one takes the place of the other.
static void override(json_t *member, const json_t *entry) {
    for (size_t step = 0; step < CAST_MAX_STEPS; step++) {
        json_t *own = json_object_get(entry, step_keys[step]);
        json_t *inherited = json_object_get(member, step_keys[step]);
        if (json_is_object(own) && json_is_object(inherited)) {
            json_object_del(inherited, json_object_get(own, "level") ? "auto" : "");
            json_object_del(inherited, json_is_true(json_object_get(own, "auto")) ? "level" : "");
            require(json_object_update(inherited, own));
        } else if (own) {
            require(json_object_set_new(member, step_keys[step], json_deep_copy(own)));
        }
    }
    if (json_object_get(entry, "name")) {
        require(json_object_set(member, "name", json_object_get(entry, "name")));
    }
}

static json_t *unnamed_options(const reader *in, const char *file) {
    if (!json_object_get(in->unnamed, file)) {
        require(json_object_set_new_nocheck(in->unnamed, file, json_deep_copy(in->defaults)));
    }
    return json_object_get(in->unnamed, file);
}

// A file that two entries name is one character, unless the second gives it another name. An entry with no
// name is for all of the file's characters, those still to come included.
static void apply_entry(const reader *in, const char *file, const json_t *entry) {
    const char *name = cli_text(entry, "name");
    bool is_known = false;
    size_t index;
    json_t *member;
    json_array_foreach(in->members, index, member) {
        const char *given = cli_text(member, "name");
        if (strcmp(cli_text(member, "file"), file) == 0 &&
            (!name[0] || !given[0] || strcmp(given, name) == 0)) {
            override(member, entry);
            is_known = true;
        }
    }
    if (!is_known) {
        member = json_deep_copy(unnamed_options(in, file));
        require(json_object_set_new(member, "file", json_string_nocheck(file)));
        require(json_array_append_new(in->members, member));
        override(member, entry);
    }
    if (!name[0]) {
        override(unnamed_options(in, file), entry);
    }
}

// Whether the .lod.json of the name that ends at `stem_end` lists the file.
static bool is_listed(const reader *in, const char *path, const char *stem_end) {
    json_t *chain =
        cli_read_json(arguments_format(in->call->args, "%.*s.lod.json", (int)(stem_end - path), path));
    const json_t *files = json_object_get(chain, "files");
    bool found = false;
    for (size_t i = 0; i < json_array_size(files); i++) {
        found |= strcmp(cli_text_at(files, i), file_name(path)) == 0;
    }
    json_decref(chain);
    return found;
}

static bool is_built_levels(const reader *in, const char *path) {
    const char *suffix = strrchr(file_name(path), '_'); // as in a split level's "_LOD1"
    return is_listed(in, path, file_extension(path)) || (suffix && is_listed(in, path, suffix));
}

// A wildcard never leads into the output folder. An entry that starts there has its sources among the
// outputs, so only built levels are left out, unless it just bakes them.
static muster_strings find_files(const reader *in, const char *path, const json_t *entry) {
    arguments *args = in->call->args;
    const char *output = path_resolve(args, cast_path(in->call, in->all, in->all->output));
    bool starts_there = path_is_within(path_resolve(args, path), output);
    const json_t *lod = json_object_get(json_object_get(entry, "lod") ? entry : in->defaults, "lod");
    muster_strings found = cli_find_characters(in->call, (muster_strings){&path, 1});
    const char **kept = arguments_allocate(args, found.count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < found.count; i++) {
        const char *file = found.items[i];
        bool is_output = strcmp(file, path) != 0 && path_is_within(path_resolve_folder(args, file), output) &&
                         (!starts_there || (json_is_object(lod) && is_built_levels(in, file)));
        kept[count] = file;
        count += !is_output;
    }
    return (muster_strings){kept, count};
}

static const char *without_dot(const char *path) {
    return path[0] == '.' && path[1] == '/' && path[2] ? without_dot(path + 2) : path;
}

static bool add_entry(const reader *in, const char *place, json_t *entry) {
    static const char *const keys[] = {"file", "name", "lod", "bake", NULL};
    const char *given = json_is_string(entry) ? json_string_value(entry) : cli_text(entry, "file");
    const char *name = cli_text(entry, "name");
    if (!check_keys(in, place, entry, keys) || !check_steps(in, place, entry)) {
        return false;
    }
    if (!given[0]) {
        return refuse(in, place, "must be a path, or an object with one as its \"file\"");
    }
    const char *path = cast_path(in->call, in->all, without_dot(given));
    muster_strings found = find_files(in, path, entry);
    if (json_object_get(entry, "name") && (!name[0] || strpbrk(name, "/\\:") || found.count > 1)) {
        return refuse(in, place, "a \"name\" is a file's, with no folder, and is for one character");
    }
    for (size_t i = 0; i < found.count; i++) {
        const char *file = found.items[i] + (path_is_absolute(given) ? 0 : strlen(in->all->folder));
        apply_entry(in, file, entry);
    }
    return true;
}

static bool read_members(reader *in, json_t *root) {
    static const char *const keys[] = {"version", "output", "lod", "bake", "characters", NULL};
    const json_t *characters = json_object_get(root, "characters");
    const json_t *version = json_object_get(root, "version");
    if (version && json_integer_value(version) != VERSION) {
        return refuse(in, "version", "this Muster reads version 1; use a newer one");
    }
    if (!check_keys(in, "", root, keys) || !check_steps(in, "", root)) {
        return false;
    }
    if (!cli_text(root, "output")[0] || json_array_size(characters) == 0) {
        return refuse(in, "", "needs an \"output\" folder and a list of \"characters\"");
    }
    in->all->output = arguments_format(in->call->args, "%s", cli_text(root, "output"));
    override(in->defaults, root);
    for (size_t i = 0; i < json_array_size(characters); i++) {
        if (!add_entry(in, arguments_format(in->call->args, "characters[%zu]", i),
                       json_array_get(characters, i))) {
            return false;
        }
    }
    return json_array_size(in->members) > 0 || refuse(in, "characters", "name no model; check the paths");
}

// `own` are the last words, and end with NULL.
static cast_step make_step(arguments *args, size_t step, json_t *options, const char *const *own) {
    size_t most = 8;
    const char *key;
    json_t *value;
    json_object_foreach(options, key, value) {
        most += value_count(value);
    }
    const char **words = arguments_allocate(args, most, sizeof *words);
    size_t count = 0;
    json_object_foreach(options, key, value) {
        for (size_t i = 0; i < value_count(value); i++) {
            words[count] = word_of(args, key, value_at(value, i));
            count += words[count] != NULL;
        }
    }
    while (*own) {
        words[count++] = *own++;
    }
    return (cast_step){step_keys[step], {words, count}};
}

// The bake takes the levels, or with no such step, the character's own file.
static bool plan_steps(const reader *in, const json_t *json, cast_member *member) {
    arguments *args = in->call->args;
    json_t *lod = json_object_get(json, "lod");
    json_t *bake = json_object_get(json, "bake");
    const char *stem = arguments_format(args, "%s/%s", in->all->output, member->name);
    const char *source = member->file;
    if (json_is_object(lod) && !has_extension(source, ".json")) {
        const char *own[] = {"--output", in->all->output, "--name", member->name, "--", source, NULL};
        member->steps[member->step_count++] = make_step(args, 0, lod, own);
        source = arguments_format(args, "%s.glb", stem);
    }
    if (json_is_object(bake)) {
        if (member->step_count > 0 && cli_text(lod, "for")[0]) {
            return refuse(in, member->file, "\"bake\" needs the plain GLB; leave out it or \"for\"");
        }
        const char *own[] = {"--output", arguments_format(args, "%s.muster", stem), "--", source, NULL};
        member->steps[member->step_count++] = make_step(args, 1, bake, own);
    }
    return member->step_count > 0 ||
           refuse(in, member->file, "has nothing to build; give it \"lod\" or \"bake\"");
}

// Those with a name of their own stand in the list as a file of that name, so that the others keep clear of
// it.
static bool plan_members(const reader *in) {
    arguments *args = in->call->args;
    cast *all = in->all;
    all->count = json_array_size(in->members);
    all->members = arguments_allocate(args, all->count, sizeof *all->members);
    const char **paths = arguments_allocate(args, all->count, sizeof *paths);
    for (size_t i = 0; i < all->count; i++) {
        const json_t *json = json_array_get(in->members, i);
        all->members[i].file = arguments_format(args, "%s", cli_text(json, "file"));
        paths[i] = cli_text(json, "name")[0] ? arguments_format(args, "%s.glb", cli_text(json, "name"))
                                             : all->members[i].file;
    }
    cli_inputs named = {.paths = {paths, all->count}};
    char problem[LINE_BYTES];
    bool ok = cli_name_outputs(args, &named, problem) || refuse(in, "", problem);
    for (size_t i = 0; ok && i < all->count; i++) {
        const json_t *json = json_array_get(in->members, i);
        all->members[i].name = named.names[i];
        ok = !cli_text(json, "name")[0] || strcmp(cli_text(json, "name"), named.names[i]) == 0 ||
             refuse(in, all->members[i].file, "its \"name\" is another character's too; choose another");
        ok = ok && plan_steps(in, json, &all->members[i]);
    }
    return ok && (cast_find_dependencies(in->call, all) || refuse(in, "", args->problem));
}

bool cast_read(cli *call, const char *path, cast *all) {
    *all = (cast){.folder = arguments_copy(call->args, path, (size_t)(file_name(path) - path))};
    reader in = {call, path, all, json_pack("{s{}}", "lod"), json_array(), json_object()};
    require(!in.defaults || !in.members || !in.unnamed);
    json_t *root = load(&in);
    bool ok = root && read_members(&in, root) && plan_members(&in);
    json_decref(root);
    json_decref(in.defaults);
    json_decref(in.members);
    json_decref(in.unnamed);
    return ok;
}
