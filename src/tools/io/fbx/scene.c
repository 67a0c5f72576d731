#include "tools/io/fbx/scene.h"

#include "base/assert.h"
#include "base/hash.h"
#include "base/text.h"
#include "tools/io/common/limits.h"
#include "tools/support/text.h"

#include <string.h>

// No exporter comes near these. They keep a search by name from growing with the file.
enum {
    MOST_OBJECT_TYPES = 256,
    MOST_DEFAULTS = 1024
};

static void unescape_quotes(char *text) {
    static const char quote[] = "&quot;";
    char *to = text;
    for (const char *from = text; *from; to++) {
        bool escaped = mu_text_starts_with(from, quote);
        *to = escaped ? '"' : *from;
        from += escaped ? sizeof quote - 1 : 1;
    }
    *to = '\0';
}

char *mu_fbx_string(const mu_fbx_document *document, mu_arena *arena, mu_bytes text) {
    char *copy = mu_arena_substring(arena, (const char *)text.data, text.size);
    if (copy && !document->binary) {
        unescape_quotes(copy);
    }
    if (copy) {
        mu_make_printable(copy);
    }
    return copy;
}

// ASCII files write "Model::name". Binary ones put the class after a zero, which ends the string.
static const char *object_name(const mu_fbx_document *document, const mu_fbx_record *record) {
    const char *name = mu_fbx_string(document, document->arena, mu_fbx_text(record, 1));
    const char *separator = name && !document->binary ? strstr(name, "::") : NULL;
    return separator ? separator + 2 : name;
}

static const mu_fbx_record *find_defaults(const mu_fbx_record *definitions, mu_bytes type) {
    size_t seen = 0;
    MU_FBX_EACH(definition, definitions) {
        mu_bytes name = mu_fbx_text(definition, 0);
        if (++seen > MOST_OBJECT_TYPES) {
            break;
        }
        if (definition->descendant_count <= MOST_DEFAULTS && mu_fbx_same(name, type)) {
            return mu_fbx_child(mu_fbx_child(definition, "PropertyTemplate"), "Properties70");
        }
    }
    return NULL;
}

// `ids` maps an id to the first object that has it. Zero is the scene's root, which is no object.
static mu_fbx_object *find_object(const mu_fbx_scene *scene, const mu_hash_map *ids, int64_t id) {
    mu_hash_cursor cursor = mu_hash_map_find(ids, mu_mix((uint64_t)id));
    for (uint32_t index; id != 0 && mu_hash_cursor_next(&cursor, &index);) {
        if (mu_fbx_integer(scene->objects[index].record, 0) == id) {
            return &scene->objects[index];
        }
    }
    return NULL;
}

// Before FBX 7.2 a blend shape is a record inside its mesh, animated through the mesh's property of the
// same name. Here it becomes an object, and its mesh's first members are its shapes.
static void add_inner_shapes(mu_fbx_document *document, mu_fbx_scene *scene, mu_fbx_object *mesh) {
    MU_FBX_EACH(record, mesh->record) {
        if (mu_fbx_is(record->name, "Shape")) {
            mu_bytes name = mu_fbx_text(record, 0);
            mu_fbx_object *shape = &scene->objects[scene->object_count++];
            *shape =
                (mu_fbx_object){record, .name = mu_fbx_string(document, document->arena, name), .made = -1};
            MU_LIST_PUSH(document->arena, &mesh->members, (mu_fbx_link){shape, name});
        }
    }
}

static mu_fbx_object *property_owner(mu_fbx_object *object, mu_bytes property) {
    for (size_t i = 0; i < object->members.count && i < MU_MAX_MORPHS; i++) {
        const mu_fbx_link *link = &object->members.items[i];
        if (!mu_fbx_object_is(link->other, "Shape", NULL)) {
            break;
        }
        if (mu_fbx_same(link->property, property)) {
            return link->other;
        }
    }
    return object;
}

static size_t count_objects(const mu_fbx_record *objects) {
    size_t count = 0;
    MU_FBX_EACH(record, objects) {
        count++;
        MU_FBX_EACH(child, record) {
            count += mu_fbx_is(child->name, "Shape");
        }
    }
    return count;
}

static void connect_objects(mu_arena *arena, const mu_fbx_record *connections, const mu_fbx_scene *scene,
                            const mu_hash_map *ids) {
    MU_FBX_EACH(connection, connections) {
        mu_bytes kind = mu_fbx_text(connection, 0);
        mu_fbx_object *member = find_object(scene, ids, mu_fbx_integer(connection, 1));
        mu_fbx_object *owner = find_object(scene, ids, mu_fbx_integer(connection, 2));
        if (member && owner && (mu_fbx_is(kind, "OO") || mu_fbx_is(kind, "OP"))) {
            mu_bytes property = mu_fbx_text(connection, 3);
            owner = property_owner(owner, property);
            MU_LIST_PUSH(arena, &owner->members, (mu_fbx_link){member, property});
            MU_LIST_PUSH(arena, &member->owners, (mu_fbx_link){owner, property});
        }
    }
}

bool mu_fbx_scene_read(mu_fbx_document *document, mu_fbx_scene *scene) {
    const mu_fbx_record *root = document->records.items;
    const mu_fbx_record *objects = mu_fbx_child(root, "Objects");
    const mu_fbx_record *connections = mu_fbx_child(root, "Connections");
    const mu_fbx_record *definitions = mu_fbx_child(root, "Definitions");
    if (!objects || !connections) {
        return MU_FBX_DAMAGED(document, document->bytes.size, "the file is cut short: it has no %s",
                              objects ? "Connections" : "Objects");
    }
    size_t count = count_objects(objects);
    *scene = (mu_fbx_scene){.objects = MU_NEW(document->arena, mu_fbx_object, count)};
    mu_hash_map ids = {0};
    if (!mu_job_check(document->job, document->arena)) {
        return false;
    }
    scene->settings.properties = mu_fbx_child(mu_fbx_child(root, "GlobalSettings"), "Properties70");
    MU_FBX_EACH(record, objects) {
        mu_fbx_object *object = &scene->objects[scene->object_count];
        *object = (mu_fbx_object){
            .record = record,
            .properties = mu_fbx_child(record, "Properties70"),
            .defaults = find_defaults(definitions, record->name),
            .name = object_name(document, record),
            .subtype = mu_fbx_text(record, 2),
            .made = -1,
        };
        int64_t id = mu_fbx_integer(record, 0);
        if (id != 0 && !find_object(scene, &ids, id)) {
            (void)mu_hash_map_add(document->arena, &ids, mu_mix((uint64_t)id), (uint32_t)scene->object_count);
        }
        scene->object_count++;
    }
    size_t identified = scene->object_count;
    for (size_t i = 0; i < identified; i++) {
        add_inner_shapes(document, scene, &scene->objects[i]);
    }
    MU_ASSERT(scene->object_count <= count);
    connect_objects(document->arena, connections, scene, &ids);
    return mu_job_check(document->job, document->arena);
}

bool mu_fbx_object_is(const mu_fbx_object *object, const char *type, const char *subtype) {
    return mu_fbx_is(object->record->name, type) && (!subtype || mu_fbx_is(object->subtype, subtype));
}

mu_fbx_object *mu_fbx_next_linked(const mu_fbx_links *links, const char *type, const char *subtype,
                                  size_t *cursor) {
    while (*cursor < links->count) {
        mu_fbx_object *object = links->items[(*cursor)++].other;
        if (mu_fbx_object_is(object, type, subtype)) {
            return object;
        }
    }
    return NULL;
}

mu_fbx_object *mu_fbx_first_linked(const mu_fbx_links *links, const char *type, const char *subtype) {
    size_t cursor = 0;
    return mu_fbx_next_linked(links, type, subtype, &cursor);
}

size_t mu_fbx_count_linked(const mu_fbx_links *links, const char *type, const char *subtype) {
    size_t count = 0;
    for (size_t cursor = 0; mu_fbx_next_linked(links, type, subtype, &cursor);) {
        count++;
    }
    return count;
}

// Of repeated ones, the last counts.
static const mu_fbx_record *find_property(const mu_fbx_record *properties, const char *name) {
    const mu_fbx_record *found = NULL;
    MU_FBX_EACH(property, properties) {
        if (mu_fbx_is(mu_fbx_text(property, 0), name)) {
            found = property;
        }
    }
    return found;
}

const mu_fbx_record *mu_fbx_property(const mu_fbx_object *object, const char *name) {
    const mu_fbx_record *own = find_property(object->properties, name);
    return own ? own : find_property(object->defaults, name);
}

double mu_fbx_property_number(const mu_fbx_object *object, const char *name, double fallback) {
    return mu_fbx_number(mu_fbx_property(object, name), MU_FBX_PROPERTY_VALUE, fallback);
}

int64_t mu_fbx_property_integer(const mu_fbx_object *object, const char *name, int64_t fallback) {
    const mu_fbx_record *property = mu_fbx_property(object, name);
    return property ? mu_fbx_integer(property, MU_FBX_PROPERTY_VALUE) : fallback;
}

void mu_fbx_property_vector(const mu_fbx_object *object, const char *name, double vector[3]) {
    const mu_fbx_record *property = mu_fbx_property(object, name);
    for (size_t axis = 0; axis < 3; axis++) {
        vector[axis] = mu_fbx_number(property, MU_FBX_PROPERTY_VALUE + axis, vector[axis]);
    }
}
