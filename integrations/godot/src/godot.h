// Godot's C interface, with a Variant for every value. Calls go by name, so they need no method hashes.
//
// A function that gives a Variant keeps it alive until the current scope closes, and each entry from Godot
// opens one. So Variants are passed and copied freely, and only those that gd_store() took are ever released.
#ifndef MUSTER_GODOT_GODOT_H
#define MUSTER_GODOT_GODOT_H

#include <muster/muster.h>

#include <gdextension_interface.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(format, first) __attribute__((__format__(__printf__, format, first)))
#define GD_TYPE(name) GDEXTENSION_VARIANT_TYPE_##name

// The layouts of a 64-bit build with single precision.
typedef struct gd_variant {
    uint64_t opaque[3];
} gd_variant;

typedef struct gd_transform {
    float basis[3][3]; // by rows
    muster_vec3 origin;
} gd_transform;

#define GD_NIL ((gd_variant){{0}})

#define GD_FUNCTIONS(X)                                                                                      \
    X(MemAlloc2, mem_alloc2)                                                                                 \
    X(MemRealloc2, mem_realloc2)                                                                             \
    X(MemFree2, mem_free2)                                                                                   \
    X(PrintError, print_error)                                                                               \
    X(VariantNewCopy, variant_new_copy)                                                                      \
    X(VariantDestroy, variant_destroy)                                                                       \
    X(VariantCall, variant_call)                                                                             \
    X(VariantConstruct, variant_construct)                                                                   \
    X(VariantSetKeyed, variant_set_keyed)                                                                    \
    X(VariantBooleanize, variant_booleanize)                                                                 \
    X(VariantGetType, variant_get_type)                                                                      \
    X(VariantGetObjectInstanceId, variant_get_object_instance_id)                                            \
    X(VariantCanConvertStrict, variant_can_convert_strict)                                                   \
    X(VariantGetPtrDestructor, variant_get_ptr_destructor)                                                   \
    X(GetVariantGetInternalPtrFunc, variant_get_ptr_internal_getter)                                         \
    X(GetVariantFromTypeConstructor, get_variant_from_type_constructor)                                      \
    X(GetVariantToTypeConstructor, get_variant_to_type_constructor)                                          \
    X(StringNewWithUtf8Chars, string_new_with_utf8_chars)                                                    \
    X(StringToUtf8Chars, string_to_utf8_chars)                                                               \
    X(StringNameNewWithUtf8Chars, string_name_new_with_utf8_chars)                                           \
    X(PackedByteArrayOperatorIndex, packed_byte_array_operator_index)                                        \
    X(PackedByteArrayOperatorIndexConst, packed_byte_array_operator_index_const)                             \
    X(PackedInt32ArrayOperatorIndexConst, packed_int32_array_operator_index_const)                           \
    X(PackedInt64ArrayOperatorIndexConst, packed_int64_array_operator_index_const)                           \
    X(PackedFloat32ArrayOperatorIndexConst, packed_float32_array_operator_index_const)                       \
    X(PackedVector2ArrayOperatorIndexConst, packed_vector2_array_operator_index_const)                       \
    X(PackedVector3ArrayOperatorIndexConst, packed_vector3_array_operator_index_const)                       \
    X(PackedColorArrayOperatorIndexConst, packed_color_array_operator_index_const)                           \
    X(GlobalGetSingleton, global_get_singleton)                                                              \
    X(ObjectSetInstance, object_set_instance)                                                                \
    X(ObjectGetInstanceId, object_get_instance_id)                                                           \
    X(ObjectGetInstanceFromId, object_get_instance_from_id)                                                  \
    X(ObjectMethodBindPtrcall, object_method_bind_ptrcall)                                                   \
    X(RefSetObject, ref_set_object)                                                                          \
    X(WorkerThreadPoolAddNativeGroupTask, worker_thread_pool_add_native_group_task)                          \
    X(ClassdbConstructObject2, classdb_construct_object2)                                                    \
    X(ClassdbGetMethodBind, classdb_get_method_bind)                                                         \
    X(ClassdbRegisterExtensionClass5, classdb_register_extension_class5)                                     \
    X(ClassdbRegisterExtensionClassMethod, classdb_register_extension_class_method)                          \
    X(ClassdbRegisterExtensionClassProperty, classdb_register_extension_class_property)                      \
    X(ClassdbRegisterExtensionClassSignal, classdb_register_extension_class_signal)                          \
    X(ClassdbRegisterExtensionClassIntegerConstant, classdb_register_extension_class_integer_constant)       \
    X(ClassdbUnregisterExtensionClass, classdb_unregister_extension_class)

typedef struct gd_interface {
    GDExtensionClassLibraryPtr library;
    GDExtensionInterfaceGetProcAddress get_proc_address;
#define GD_DECLARE(Type, name) GDExtensionInterface##Type name;
    GD_FUNCTIONS(GD_DECLARE)
#undef GD_DECLARE
} gd_interface;

extern gd_interface godot;

// False if this Godot lacks a function.
bool gd_load(GDExtensionInterfaceGetProcAddress get_proc_address, GDExtensionClassLibraryPtr library);

// Godot's heap, so that its monitors count the memory. gd_resize() zeroes nothing. It and the last stop the
// program if memory runs out, as Godot's own containers do.
muster_allocator gd_allocator(void);
void *gd_resize(void *memory, size_t size);
void gd_free(void *memory);
void *gd_require_memory(void *memory);

// Scopes are per thread, and nest.
size_t gd_open_scope(void);
void gd_close_scope(size_t scope);

// Replaces a Variant that outlives scopes. Store GD_NIL to release it.
void gd_store(gd_variant *place, gd_variant value);

// A copy in the current scope, which survives a change to the place that it came from.
gd_variant gd_copy(gd_variant value);

// From a value in Godot's layout of that type.
gd_variant gd_wrap(GDExtensionVariantType type, const void *value);
gd_variant gd_bool(bool value);
gd_variant gd_int(int64_t value);
gd_variant gd_float(double value);
gd_variant gd_vector3(muster_vec3 value);
gd_variant gd_string(const char *text);
gd_variant gd_name(const char *text);
gd_variant gd_format(const char *format, ...) PRINTF_LIKE(1, 2);
gd_variant gd_object(GDExtensionObjectPtr object);
gd_variant gd_singleton(const char *name);
gd_variant gd_new_object(const char *class_name);
gd_variant gd_empty(GDExtensionVariantType type);

// By the type's constructor. For a packed array that is a copy on write, where gd_copy() shares the array.
gd_variant gd_convert(GDExtensionVariantType type, gd_variant value);

GDExtensionVariantType gd_type(gd_variant value);

// The value inside, in Godot's layout. `variant` must not be nil.
void *gd_contents(gd_variant *variant);

// These take a Variant of their own type, and the last takes a String or a StringName.
bool gd_to_bool(gd_variant value);
int64_t gd_to_int(gd_variant value);
float gd_to_float(gd_variant value);
muster_vec3 gd_to_vector3(gd_variant value);
const char *gd_to_text(gd_variant value);

// NULL for nil, and for an object that was freed.
GDExtensionObjectPtr gd_to_object(gd_variant value);

// Calls a method of any Variant. A call that Godot refuses is logged, and gives nil.
#define GD_CALL(self, method, ...)                                                                           \
    gd_call_with(self, method, (gd_variant[]){__VA_ARGS__}, COUNT(((gd_variant[]){__VA_ARGS__})))
gd_variant gd_call_with(gd_variant self, const char *method, const gd_variant *arguments, size_t count);
gd_variant gd_call(gd_variant self, const char *method);

// For a Dictionary. A missing key gives nil.
gd_variant gd_get(gd_variant dictionary, gd_variant key);
void gd_set(gd_variant dictionary, gd_variant key, gd_variant value);
gd_variant gd_field(gd_variant dictionary, const char *key);
void gd_set_field(gd_variant dictionary, const char *key, gd_variant value);

// A packed array of `count` zeros, which the caller fills through `*elements`, a pointer of any type.
gd_variant gd_new_array(GDExtensionVariantType type, size_t count, void *elements);
gd_variant gd_bytes(const void *data, size_t size);
size_t gd_size(gd_variant array);

// Of a packed array of numbers, vectors or colours. NULL if it is empty.
const void *gd_elements(gd_variant array);

// Zeroed memory that lasts as long as the scope.
void *gd_scratch(size_t count, size_t size);

// Goes to Godot's log, with the script's backtrace.
void gd_error(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
