// Reading the declarations of binding.h. Texts last as long as the scope.
#ifndef MUSTER_GODOT_SIGNATURE_H
#define MUSTER_GODOT_SIGNATURE_H

#include "binding.h"

typedef struct declaration {
    const char *name;
    const char *type_name;
    const char *initial;         // a GDScript expression, or NULL
    GDExtensionVariantType type; // NIL for Variant and void, and OBJECT for any class
} declaration;

typedef struct signature {
    declaration result; // with the method's name
    bool returns;
    uint32_t count;
    declaration arguments[MAX_ARGUMENTS];
} signature;

declaration read_declaration(const char *text);
signature read_signature(const char *text);

// The value of `initial`.
gd_variant initial_value(const declaration *declared);

#endif
