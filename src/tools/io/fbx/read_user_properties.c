// What an artist added to a node. It becomes the node's extras, which is where glTF keeps such data.
#include "tools/io/fbx/reader.h"
#include "tools/model/passthrough.h"
#include "tools/support/text.h"

#include <string.h>

#define PROPERTY_FLAGS 3 // the position among a property's values

// Maya, 3ds Max, MotionBuilder and Rigify mark these as the user's, though they add them unasked.
static const char *const exporters_own[] = {
    "currentUVSet",
    "lockInfluenceWeights",
    "liw",
    "filmboxTypeID",
    "DefaultAttributeIndex",
    "LODBox",
    "MaxHandle",
    "rig_id",
    "mr displacement*",
    "Look",
    "Size",
};

static bool has_flag(const mu_fbx_record *property, char flag) {
    mu_bytes flags = mu_fbx_text(property, PROPERTY_FLAGS);
    return flags.size > 0 && memchr(flags.data, flag, flags.size);
}

// 3ds Max keeps the user's lines in one text, among its own on selection sets and map channels.
static bool has_users_line(const char *text) {
    for (const char *line = text; *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, " \r\n");
        if (*line && !mu_text_starts_with(line, "ns =") && !mu_text_starts_with(line, "MapChannel:")) {
            return true;
        }
    }
    return false;
}

static bool is_users(mu_fbx_reader *reader, const mu_fbx_record *property, const char *name) {
    for (size_t i = 0; i < MU_COUNT(exporters_own); i++) {
        if (mu_text_matches(name, exporters_own[i])) {
            return false;
        }
    }
    if (strcmp(name, "UDP3DSMAX") != 0) {
        return true;
    }
    mu_bytes text = mu_fbx_text(property, MU_FBX_PROPERTY_VALUE);
    const char *copy = mu_arena_substring(&reader->arena, (const char *)text.data, text.size);
    return copy && has_users_line(copy);
}

static json_t *read_number(const mu_fbx_record *property, size_t index) {
    double number = mu_fbx_number(property, index, NAN);
    if (!isfinite(number)) {
        return json_null();
    }
    return fabs(number) < INT32_MAX && number == floor(number) ? json_integer((json_int_t)number)
                                                               : json_real(number);
}

// An enum's choices follow its number, and are left out.
static json_t *read_value(mu_fbx_reader *reader, const mu_fbx_record *property) {
    const mu_fbx_value *values = property->values + MU_FBX_PROPERTY_VALUE;
    size_t count = property->value_count - MU_FBX_PROPERTY_VALUE;
    if (values->kind == MU_FBX_TEXT) {
        return json_string(mu_fbx_string(&reader->document, &reader->arena, values->bytes));
    }
    if (count == 1 || values[1].kind != MU_FBX_NUMBER) {
        return read_number(property, MU_FBX_PROPERTY_VALUE);
    }
    json_t *numbers = json_array();
    for (size_t i = 0; i < count; i++) {
        reader->arena.failed |=
            json_array_append_new(numbers, read_number(property, MU_FBX_PROPERTY_VALUE + i)) != 0;
    }
    return numbers;
}

static json_t *read_extras(mu_fbx_reader *reader, const mu_fbx_object *object) {
    json_t *extras = json_object();
    MU_FBX_EACH(property, object->properties) {
        if (!has_flag(property, 'U') || has_flag(property, 'H') ||
            property->value_count <= MU_FBX_PROPERTY_VALUE) {
            continue;
        }
        const char *name = mu_fbx_string(&reader->document, &reader->arena, mu_fbx_text(property, 0));
        if (name && is_users(reader, property, name)) {
            reader->arena.failed |= json_object_set_new(extras, name, read_value(reader, property)) != 0;
        }
    }
    return extras;
}

static bool warn_if_animated(mu_fbx_reader *reader, const mu_fbx_object *object, const json_t *extras,
                             bool *warned) {
    for (size_t i = 0; !*warned && i < object->members.count; i++) {
        const mu_fbx_link *link = &object->members.items[i];
        const char *name = mu_fbx_string(&reader->document, &reader->arena, link->property);
        if (name && json_object_get(extras, name) && !mu_fbx_link_varies(reader, link, warned)) {
            return false;
        }
        if (*warned) {
            mu_warn(
                reader->job,
                "%s: the animation of user properties, such as '%s' of '%s', is not read; animate them in "
                "the engine",
                reader->model->path, name, object->name);
        }
    }
    return true;
}

bool mu_fbx_read_user_properties(mu_fbx_reader *reader) {
    mu_model *model = reader->model;
    bool done = true;
    bool warned = false;
    for (size_t i = 0; done && i < reader->fbx_node_count; i++) {
        const mu_fbx_object *object = reader->fbx_nodes[i].object;
        json_t *extras = read_extras(reader, object);
        if (json_object_size(extras) > 0) {
            json_t *node = json_pack("{sO}", "extras", extras);
            reader->arena.failed |= !node;
            model->nodes.items[i].passthrough = mu_passthrough_print(&model->arena, node);
            json_decref(node);
            done = warn_if_animated(reader, object, extras, &warned);
        }
        json_decref(extras);
    }
    return done && mu_job_check(reader->job, &reader->arena) && mu_job_check(reader->job, &model->arena);
}
