#include "cli/batch/stamp.h"

#include "program/platform.h"

#include <zlib.h>

#include <string.h>

static uint32_t add_text(uint32_t sum, const char *text) {
    return (uint32_t)crc32(sum, (const Bytef *)text, (uInt)strlen(text) + 1);
}

// A missing file adds nothing, which tells it from an empty one.
static uint32_t add_content(uint32_t sum, const char *path) {
    FILE *file = platform_open(path, false);
    if (!file) {
        return sum;
    }
    sum = add_text(sum, "content");
    unsigned char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;) {
        sum = (uint32_t)crc32(sum, block, (uInt)size);
    }
    fclose(file);
    return sum;
}

// A pattern counts by its matches. A folder adds nothing: the pattern that searched it says what matters
// there.
static uint32_t add_file(const stamp *built, uint32_t sum, const char *name) {
    const char *path = cast_path(built->call, built->all, name);
    sum = add_text(sum, name);
    size_t count = 0;
    const char *const *models = muster_find_models(built->call->job, path, &count);
    if (count == 1 && strcmp(models[0], path) == 0) {
        return add_content(sum, path);
    }
    size_t prefix = strlen(path) - strlen(name); // the cast's folder, which may move
    count = platform_exists(path) ? 0 : count;
    for (size_t i = 0; i < count; i++) {
        sum = add_text(sum, models[i] + (strncmp(models[i], path, prefix) == 0 ? prefix : 0));
    }
    return sum;
}

static uint32_t sum_of_inputs(const stamp *built) {
    muster_strings words = built->step->words;
    uint32_t sum = add_text(0, muster_version());
    for (size_t i = 0; i < words.count; i++) {
        sum = add_text(sum, words.items[i]);
    }
    const json_t *inputs = json_object_get(built->result, "read");
    sum = inputs ? sum : add_file(built, sum, words.items[words.count - 1]);
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        sum = add_file(built, sum, cli_text_at(inputs, i));
    }
    return sum;
}

// Godot fills in the import settings that Muster starts, and they are the user's from then on.
static uint32_t with_outputs(const stamp *built, uint32_t sum) {
    const json_t *outputs = json_object_get(built->result, "written");
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        sum = has_extension(cli_text_at(outputs, i), ".import")
                  ? sum
                  : add_file(built, sum, cli_text_at(outputs, i));
    }
    return sum;
}

static const char *stored_path(const stamp *built) {
    return arguments_format(built->call->args, "%s.json", built->path);
}

stamp stamp_open(cli *call, const cast *all, const cast_member *member, const cast_step *step) {
    const char *path =
        arguments_format(call->args, "%s/.muster/%s.%s", all->output, member->name, step->command);
    stamp built = {call, all, step, .path = cast_path(call, all, path)};
    built.result = cli_read_json(stored_path(&built));
    built.at_start = sum_of_inputs(&built);
    return built;
}

bool stamp_is_current(const stamp *built) {
    const json_t *stored = json_object_get(built->result, "checksum");
    return json_is_integer(stored) && json_integer_value(stored) == with_outputs(built, built->at_start);
}

// JSON cannot hold a path that is not UTF-8, and a file that is not known could change unseen.
static bool names_all(const json_t *paths) {
    size_t named = 0;
    while (named < json_array_size(paths) && cli_text_at(paths, named)[0]) {
        named++;
    }
    return named > 0 && named == json_array_size(paths);
}

// A stamp that cannot be stored costs only a build next time.
void stamp_replace(stamp *built, json_t *result) {
    bool is_stable = sum_of_inputs(built) == built->at_start;
    json_decref(built->result);
    built->result = result;
    platform_remove(stored_path(built));
    if (!is_stable || !names_all(json_object_get(result, "read")) ||
        !names_all(json_object_get(result, "written"))) {
        return;
    }
    json_object_set_new(result, "checksum", json_integer(with_outputs(built, sum_of_inputs(built))));
    FILE *file = platform_open(stored_path(built), true);
    if (file) {
        json_dumpf(result, file, JSON_COMPACT);
        fclose(file);
    }
}
