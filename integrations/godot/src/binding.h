// Classes for Godot, from tables. A member is declared as in GDScript, beside its help in Godot's BBCode.
#ifndef MUSTER_GODOT_BINDING_H
#define MUSTER_GODOT_BINDING_H

#include "godot.h"

#define MAX_ARGUMENTS 8
#define MAX_PROPERTIES 24

typedef struct class_row class_row;

// The first member of every class's struct.
typedef struct instance {
    GDExtensionObjectPtr object;
    const class_row *type;
    gd_variant properties[MAX_PROPERTIES]; // in the order of the class's table
} instance;

typedef struct method_call {
    void *self;
    const char *name;
    gd_variant arguments[MAX_ARGUMENTS]; // all of them, in their declared types; a null object is nil
    bool failed;
} method_call;

typedef struct method_row {
    // As "play(clip: StringName, fade: float = 0.2) -> bool". A default has no comma. A name that starts
    // with an underscore overrides a virtual method, and needs no help.
    const char *signature;
    gd_variant (*run)(method_call *call);
    const char *help;
} method_row;

// Godot's PropertyHint.
typedef enum property_hint {
    HINT_NONE = 0,
    HINT_RANGE = 1,
    HINT_LAYERS_3D_RENDER = 10,
    HINT_RESOURCE_TYPE = 17,
    HINT_NODE_PATH_VALID_TYPES = 26,
    HINT_DICTIONARY_TYPE = 38,
    HINT_STORAGE_ONLY = -1 // none of Godot's: it is saved, but not shown
} property_hint;

typedef struct property_row {
    const char *declaration; // as "lod_bias: float = 1.0"
    property_hint hint;
    const char *hint_text;
    void (*changed)(method_call *call); // may be NULL
    const char *help;
} property_row;

typedef struct constant_row {
    const char *enum_name; // may be empty
    const char *name;
    int64_t value;
    const char *help;
} constant_row;

// Each table ends in a row of zeros, and may be NULL.
struct class_row {
    const char *name;
    const char *parent;
    const char *brief;
    const char *help;
    size_t size;
    // These two may be NULL. A RefCounted must not make a Variant of itself in the first, which would free
    // it.
    void (*destroy)(void *self);
    void (*notify)(void *self, int32_t what);
    const method_row *const *methods; // tables, up to a NULL
    const method_row *signals;        // with no `run`
    const property_row *properties;
    const constant_row *constants;
};

void register_class(const class_row *row);
void unregister_classes(void);

// Gives the editor the class's page of help.
void register_help(const class_row *row);

// Logs why a call fails, unless it has failed already. Always nil.
gd_variant fail(method_call *call, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
