#include "signature.h"

#include <string.h>

static char *copy_text(const char *text) {
    size_t size = strlen(text) + 1;
    return memcpy(gd_scratch(size, 1), text, size);
}

// Ends the text at the separator, and gives what follows that, or NULL.
static char *split(char *text, const char *separator) {
    char *at = strstr(text, separator);
    if (at) {
        *at = '\0';
    }
    return at ? at + strlen(separator) : NULL;
}

static GDExtensionVariantType find_type(const char *name) {
    static const struct {
        const char *name;
        GDExtensionVariantType type;
    } types[] = {
        {"void", GD_TYPE(NIL)},
        {"Variant", GD_TYPE(NIL)},
        {"bool", GD_TYPE(BOOL)},
        {"int", GD_TYPE(INT)},
        {"float", GD_TYPE(FLOAT)},
        {"String", GD_TYPE(STRING)},
        {"StringName", GD_TYPE(STRING_NAME)},
        {"NodePath", GD_TYPE(NODE_PATH)},
        {"Vector3", GD_TYPE(VECTOR3)},
        {"Transform3D", GD_TYPE(TRANSFORM3D)},
        {"AABB", GD_TYPE(AABB)},
        {"Color", GD_TYPE(COLOR)},
        {"Array", GD_TYPE(ARRAY)},
        {"Dictionary", GD_TYPE(DICTIONARY)},
        {"PackedByteArray", GD_TYPE(PACKED_BYTE_ARRAY)},
        {"PackedInt64Array", GD_TYPE(PACKED_INT64_ARRAY)},
        {"PackedFloat32Array", GD_TYPE(PACKED_FLOAT32_ARRAY)},
        {"PackedStringArray", GD_TYPE(PACKED_STRING_ARRAY)},
        {"PackedVector3Array", GD_TYPE(PACKED_VECTOR3_ARRAY)},
    };
    for (size_t i = 0; i < COUNT(types); i++) {
        if (strcmp(types[i].name, name) == 0) {
            return types[i].type;
        }
    }
    return GD_TYPE(OBJECT);
}

declaration read_declaration(const char *text) {
    char *name = copy_text(text);
    const char *initial = split(name, " = ");
    const char *type_name = split(name, ": ");
    return (declaration){name, type_name, initial, find_type(type_name)};
}

signature read_signature(const char *text) {
    char *name = copy_text(text);
    const char *result = split(name, " -> ");
    char *next = split(name, "(");
    next[strlen(next) - 1] = '\0';
    signature read = {{name, result ? result : "void", NULL, result ? find_type(result) : GD_TYPE(NIL)},
                      .returns = result != NULL};
    while (next && next[0]) {
        char *argument = next;
        next = split(argument, ", ");
        read.arguments[read.count++] = read_declaration(argument);
    }
    return read;
}

gd_variant initial_value(const declaration *declared) {
    gd_variant expression = gd_new_object("Expression");
    GD_CALL(expression, "parse", gd_string(declared->initial));
    return gd_call(expression, "execute");
}
