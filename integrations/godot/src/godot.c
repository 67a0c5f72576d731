#include "godot.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CALL_ARGUMENTS 8
#define MAX_MESSAGE 2048

gd_interface godot;

// The Variants of this thread's open scopes.
static _Thread_local struct {
    gd_variant *items;
    size_t count;
    size_t capacity;
} kept;

bool gd_load(GDExtensionInterfaceGetProcAddress get_proc_address, GDExtensionClassLibraryPtr library) {
    bool whole = true;
    godot.library = library;
    godot.get_proc_address = get_proc_address;
#define GD_LOAD(Type, name)                                                                                  \
    godot.name = (GDExtensionInterface##Type)(void (*)(void))get_proc_address(#name);                        \
    whole = whole && godot.name;
    GD_FUNCTIONS(GD_LOAD)
#undef GD_LOAD
    return whole;
}

static void *allocate(void *user, size_t size) {
    (void)user;
    return godot.mem_alloc2(size, false);
}

static void release(void *user, void *memory) {
    (void)user;
    gd_free(memory);
}

muster_allocator gd_allocator(void) {
    return (muster_allocator){.allocate = allocate, .release = release};
}

void *gd_require_memory(void *memory) {
    if (!memory) {
        gd_error("Muster: out of memory.");
        abort();
    }
    return memory;
}

void *gd_resize(void *memory, size_t size) {
    return gd_require_memory(godot.mem_realloc2(memory, size > 0 ? size : 1, false));
}

void gd_free(void *memory) {
    if (memory) {
        godot.mem_free2(memory, false);
    }
}

size_t gd_open_scope(void) {
    return kept.count;
}

void gd_close_scope(size_t scope) {
    while (kept.count > scope) {
        gd_variant last = kept.items[--kept.count]; // destroying it may open a scope of its own
        godot.variant_destroy(&last);
    }
    if (kept.count == 0) { // nothing frees it when the thread ends
        gd_free(kept.items);
        kept.items = NULL;
        kept.capacity = 0;
    }
}

static gd_variant keep(gd_variant value) {
    if (gd_type(value) <= GD_TYPE(FLOAT)) {
        return value;
    }
    if (kept.count == kept.capacity) {
        kept.capacity = 2 * kept.capacity + 16;
        kept.items = gd_resize(kept.items, kept.capacity * sizeof *kept.items);
    }
    kept.items[kept.count++] = value;
    return value;
}

void gd_store(gd_variant *place, gd_variant value) {
    gd_variant old = *place;
    godot.variant_new_copy(place, &value);
    godot.variant_destroy(&old);
}

gd_variant gd_copy(gd_variant value) {
    gd_variant copy;
    godot.variant_new_copy(&copy, &value);
    return keep(copy);
}

gd_variant gd_wrap(GDExtensionVariantType type, const void *value) {
    gd_variant variant;
    godot.get_variant_from_type_constructor(type)(&variant, (void *)value);
    return keep(variant);
}

gd_variant gd_bool(bool value) {
    return gd_wrap(GD_TYPE(BOOL), &(GDExtensionBool){value});
}

gd_variant gd_int(int64_t value) {
    return gd_wrap(GD_TYPE(INT), &value);
}

gd_variant gd_float(double value) {
    return gd_wrap(GD_TYPE(FLOAT), &value);
}

gd_variant gd_vector3(muster_vec3 value) {
    return gd_wrap(GD_TYPE(VECTOR3), &value);
}

// A String and a StringName are each one pointer.
static gd_variant wrap_text(GDExtensionVariantType type, void (*make)(void *, const char *),
                            const char *text) {
    void *made;
    make((void *)&made, text);
    gd_variant variant = gd_wrap(type, (void *)&made);
    godot.variant_get_ptr_destructor(type)((void *)&made);
    return variant;
}

gd_variant gd_string(const char *text) {
    return wrap_text(GD_TYPE(STRING), godot.string_new_with_utf8_chars, text);
}

gd_variant gd_name(const char *text) {
    return wrap_text(GD_TYPE(STRING_NAME), godot.string_name_new_with_utf8_chars, text);
}

gd_variant gd_format(const char *format, ...) {
    char text[MAX_MESSAGE];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    return gd_string(text);
}

gd_variant gd_object(GDExtensionObjectPtr object) {
    return object ? gd_wrap(GD_TYPE(OBJECT), (void *)&object) : GD_NIL;
}

gd_variant gd_singleton(const char *name) {
    gd_variant key = gd_name(name);
    return gd_object(godot.global_get_singleton(gd_contents(&key)));
}

gd_variant gd_new_object(const char *class_name) {
    return GD_CALL(gd_singleton("ClassDB"), "instantiate", gd_name(class_name));
}

static gd_variant construct(GDExtensionVariantType type, const gd_variant *argument) {
    gd_variant made = GD_NIL;
    GDExtensionCallError error;
    godot.variant_construct(type, &made, (const void *[]){argument}, argument != NULL, &error);
    return keep(made);
}

gd_variant gd_empty(GDExtensionVariantType type) {
    return construct(type, NULL);
}

gd_variant gd_convert(GDExtensionVariantType type, gd_variant value) {
    return construct(type, &value);
}

GDExtensionVariantType gd_type(gd_variant value) {
    return godot.variant_get_type(&value);
}

void *gd_contents(gd_variant *variant) {
    return godot.variant_get_ptr_internal_getter(gd_type(*variant))(variant);
}

bool gd_to_bool(gd_variant value) {
    return godot.variant_booleanize(&value);
}

int64_t gd_to_int(gd_variant value) {
    int64_t number;
    godot.get_variant_to_type_constructor(GD_TYPE(INT))(&number, &value);
    return number;
}

float gd_to_float(gd_variant value) {
    double number;
    godot.get_variant_to_type_constructor(GD_TYPE(FLOAT))(&number, &value);
    return (float)number;
}

muster_vec3 gd_to_vector3(gd_variant value) {
    return *(muster_vec3 *)gd_contents(&value);
}

const char *gd_to_text(gd_variant value) {
    gd_variant string = gd_type(value) == GD_TYPE(STRING) ? value : gd_convert(GD_TYPE(STRING), value);
    if (gd_type(string) != GD_TYPE(STRING)) {
        return "";
    }
    int64_t length = godot.string_to_utf8_chars(gd_contents(&string), NULL, 0);
    char *text = gd_scratch((size_t)length + 1, 1);
    godot.string_to_utf8_chars(gd_contents(&string), text, length);
    return text;
}

GDExtensionObjectPtr gd_to_object(gd_variant value) {
    return gd_type(value) == GD_TYPE(OBJECT)
               ? godot.object_get_instance_from_id(godot.variant_get_object_instance_id(&value))
               : NULL;
}

gd_variant gd_call_with(gd_variant self, const char *method, const gd_variant *arguments, size_t count) {
    const void *pointers[MAX_CALL_ARGUMENTS];
    for (size_t i = 0; i < count; i++) {
        pointers[i] = &arguments[i];
    }
    void *name;
    godot.string_name_new_with_utf8_chars((void *)&name, method);
    gd_variant result = GD_NIL;
    GDExtensionCallError error;
    godot.variant_call(&self, (void *)&name, pointers, (int64_t)count, &result, &error);
    godot.variant_get_ptr_destructor(GD_TYPE(STRING_NAME))((void *)&name);
    if (error.error != GDEXTENSION_CALL_OK) {
        gd_error("Muster: Godot refused the call %s(). Install the whole add-on again, from one zip.",
                 method);
    }
    return keep(result);
}

gd_variant gd_call(gd_variant self, const char *method) {
    return gd_call_with(self, method, NULL, 0);
}

gd_variant gd_get(gd_variant dictionary, gd_variant key) {
    return GD_CALL(dictionary, "get", key);
}

void gd_set(gd_variant dictionary, gd_variant key, gd_variant value) {
    GDExtensionBool valid;
    godot.variant_set_keyed(&dictionary, &key, &value, &valid);
}

gd_variant gd_field(gd_variant dictionary, const char *key) {
    return gd_get(dictionary, gd_string(key));
}

void gd_set_field(gd_variant dictionary, const char *key, gd_variant value) {
    gd_set(dictionary, gd_string(key), value);
}

size_t gd_size(gd_variant array) {
    return (size_t)gd_to_int(gd_call(array, "size"));
}

static const void *first_element(gd_variant array) {
    const void *packed = gd_contents(&array);
    switch (gd_type(array)) {
    case GD_TYPE(PACKED_INT32_ARRAY):
        return godot.packed_int32_array_operator_index_const(packed, 0);
    case GD_TYPE(PACKED_INT64_ARRAY):
        return godot.packed_int64_array_operator_index_const(packed, 0);
    case GD_TYPE(PACKED_FLOAT32_ARRAY):
        return godot.packed_float32_array_operator_index_const(packed, 0);
    case GD_TYPE(PACKED_VECTOR2_ARRAY):
        return godot.packed_vector2_array_operator_index_const(packed, 0);
    case GD_TYPE(PACKED_VECTOR3_ARRAY):
        return godot.packed_vector3_array_operator_index_const(packed, 0);
    case GD_TYPE(PACKED_COLOR_ARRAY):
        return godot.packed_color_array_operator_index_const(packed, 0);
    default:
        return godot.packed_byte_array_operator_index_const(packed, 0);
    }
}

const void *gd_elements(gd_variant array) {
    return gd_size(array) > 0 ? first_element(array) : NULL;
}

// Nothing shares a new array yet, so it may be written through its pointer for reading.
gd_variant gd_new_array(GDExtensionVariantType type, size_t count, void *elements) {
    gd_variant array = gd_empty(type);
    GD_CALL(array, "resize", gd_int((int64_t)count));
    const void *first = count > 0 ? gd_require_memory((void *)first_element(array)) : NULL;
    memcpy(elements, (void *)&first, sizeof first);
    return array;
}

gd_variant gd_bytes(const void *data, size_t size) {
    void *bytes;
    gd_variant array = gd_new_array(GD_TYPE(PACKED_BYTE_ARRAY), size, (void *)&bytes);
    if (size > 0) {
        memcpy(bytes, data, size);
    }
    return array;
}

void *gd_scratch(size_t count, size_t size) {
    void *bytes;
    gd_new_array(GD_TYPE(PACKED_BYTE_ARRAY), count * size + 1, (void *)&bytes);
    return bytes;
}

void gd_error(const char *format, ...) {
    char text[MAX_MESSAGE];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    godot.print_error(text, "Muster", "addons/muster", 0, false);
}
