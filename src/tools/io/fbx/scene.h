// The objects of an FBX document, their properties, and the connections between them.
#ifndef MU_TOOLS_IO_FBX_SCENE_H
#define MU_TOOLS_IO_FBX_SCENE_H

#include "tools/io/fbx/document.h"

typedef struct mu_fbx_object mu_fbx_object;

// A connection, seen from one of its ends.
typedef struct mu_fbx_link {
    mu_fbx_object *other;
    mu_bytes property; // of the owner; empty where the object is connected as a whole
} mu_fbx_link;

typedef MU_LIST(mu_fbx_link) mu_fbx_links;

struct mu_fbx_object {
    const mu_fbx_record *record;     // named after its type: Model, Geometry, Deformer...
    const mu_fbx_record *properties; // NULL if there are none, like the defaults
    const mu_fbx_record *defaults;
    const char *name;
    mu_bytes subtype;
    mu_fbx_links members; // what is connected to it, in the file's order
    mu_fbx_links owners;  // what it is connected to
    int32_t made;         // what it became in the model, as an index, or -1
};

typedef struct mu_fbx_scene {
    mu_fbx_object *objects;
    size_t object_count;
    mu_fbx_object settings;
} mu_fbx_scene;

bool mu_fbx_scene_read(mu_fbx_document *document, mu_fbx_scene *scene);

// A NULL `subtype` matches all.
bool mu_fbx_object_is(const mu_fbx_object *object, const char *type, const char *subtype);

// The next linked object of a type, from `*cursor` on, which starts at zero. NULL after the last.
mu_fbx_object *mu_fbx_next_linked(const mu_fbx_links *links, const char *type, const char *subtype,
                                  size_t *cursor);
mu_fbx_object *mu_fbx_first_linked(const mu_fbx_links *links, const char *type, const char *subtype);
size_t mu_fbx_count_linked(const mu_fbx_links *links, const char *type, const char *subtype);

// A property's record has its name, two types and flags before its values.
#define MU_FBX_PROPERTY_VALUE 4

// The object's own property, else its type's default, else NULL.
const mu_fbx_record *mu_fbx_property(const mu_fbx_object *object, const char *name);
double mu_fbx_property_number(const mu_fbx_object *object, const char *name, double fallback);
int64_t mu_fbx_property_integer(const mu_fbx_object *object, const char *name, int64_t fallback);

// Leaves `vector` as it is where the property is absent.
void mu_fbx_property_vector(const mu_fbx_object *object, const char *name, double vector[3]);

// The text as printable UTF-8. NULL if memory ran out.
char *mu_fbx_string(const mu_fbx_document *document, mu_arena *arena, mu_bytes text);

#endif
