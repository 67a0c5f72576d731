#include "binding.h"

#include "signature.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NOTIFICATION_HASH 4023243586 // of Object.notification()
#define MAX_NAME 48

// Godot's PropertyUsageFlags.
enum {
    USAGE_STORAGE = 2,
    USAGE_DEFAULT = 6,
    USAGE_NIL_IS_VARIANT = 1 << 17
};

// A method, a virtual method, or a property's setter or getter.
typedef struct bound_method {
    struct bound_method *next;
    char name[MAX_NAME];
    gd_variant (*run)(method_call *call); // NULL for a property's
    uint32_t property;
    bool returns;
    GDExtensionVariantType result;
    uint32_t count;
    uint32_t required_count;
    GDExtensionVariantType types[MAX_ARGUMENTS];
    gd_variant class_names[MAX_ARGUMENTS]; // of the arguments that are objects
    gd_variant defaults[MAX_ARGUMENTS];
} bound_method;

typedef struct bound_class {
    struct bound_class *next;
    const class_row *row;
    bound_method *methods;
    gd_variant defaults[MAX_PROPERTIES];
} bound_class;

static bound_class *classes; // the latest first

// Godot's layout of a String or a StringName, which lasts as long as the scope.
static void *contents_of(gd_variant text) {
    return memcpy(gd_scratch(1, sizeof(void *)), gd_contents(&text), sizeof(void *));
}

static void *name_of(const char *text) {
    return contents_of(gd_name(text));
}

gd_variant fail(method_call *call, const char *format, ...) {
    if (!call->failed) {
        char text[1536];
        va_list list;
        va_start(list, format);
        vsnprintf(text, sizeof text, format, list);
        va_end(list);
        gd_error("%s.%s(): %s.", ((instance *)call->self)->type->name, call->name, text);
    }
    call->failed = true;
    return GD_NIL;
}

// A property keeps its own packed array, as Godot's do.
static gd_variant unshared(gd_variant value) {
    return gd_type(value) >= GD_TYPE(PACKED_BYTE_ARRAY) ? gd_convert(gd_type(value), value) : value;
}

static gd_variant access_property(const bound_method *method, method_call *call) {
    instance *self = call->self;
    if (method->returns) {
        return unshared(self->properties[method->property]);
    }
    gd_store(&self->properties[method->property], unshared(call->arguments[0]));
    if (self->type->properties[method->property].changed) {
        self->type->properties[method->property].changed(call);
    }
    return GD_NIL;
}

static void check_objects(const bound_method *method, method_call *call) {
    for (uint32_t i = 0; i < method->count; i++) {
        gd_variant *argument = &call->arguments[i];
        if (method->types[i] != GD_TYPE(OBJECT)) {
            continue;
        }
        if (!gd_to_object(*argument)) {
            *argument = GD_NIL;
        } else if (!gd_to_bool(GD_CALL(*argument, "is_class", method->class_names[i]))) {
            fail(call, "argument %u is a %s; give a %s", i + 1, gd_to_text(gd_call(*argument, "get_class")),
                 gd_to_text(method->class_names[i]));
        }
    }
}

// The result is of the declared type, even after a failure.
static gd_variant run(const bound_method *method, method_call *call) {
    check_objects(method, call);
    gd_variant result = call->failed  ? GD_NIL
                        : method->run ? method->run(call)
                                      : access_property(method, call);
    bool is_missing = gd_type(result) == GD_TYPE(NIL) && method->result != GD_TYPE(OBJECT);
    return !method->returns ? GD_NIL : is_missing ? gd_empty(method->result) : result;
}

static bool accept_argument(GDExtensionVariantType type, gd_variant *argument) {
    if (type == GD_TYPE(NIL) || gd_type(*argument) == type) {
        return true;
    }
    bool converts = godot.variant_can_convert_strict(gd_type(*argument), type);
    *argument = converts && type != GD_TYPE(OBJECT) ? gd_convert(type, *argument) : GD_NIL;
    return converts && (type == GD_TYPE(OBJECT) || gd_type(*argument) == type);
}

static void call_with_variants(void *user, void *self, const void *const *arguments, GDExtensionInt count,
                               void *result, GDExtensionCallError *error) {
    const bound_method *method = user;
    if (count < method->required_count || count > method->count) {
        bool few = count < method->required_count;
        *error = (GDExtensionCallError){few ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                                            : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS,
                                        0, (int32_t)(few ? method->required_count : method->count)};
        return;
    }
    size_t scope = gd_open_scope();
    method_call made = {self, .name = method->name};
    *error = (GDExtensionCallError){.error = GDEXTENSION_CALL_OK};
    for (uint32_t i = 0; i < method->count && error->error == GDEXTENSION_CALL_OK; i++) {
        made.arguments[i] = i < count ? *(const gd_variant *)arguments[i] : method->defaults[i];
        if (!accept_argument(method->types[i], &made.arguments[i])) {
            *error = (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, (int32_t)i,
                                            (int32_t)method->types[i]};
        }
    }
    if (error->error == GDEXTENSION_CALL_OK) {
        gd_store(result, run(method, &made));
    }
    gd_close_scope(scope);
}

// `place` holds a value already. Every object that these classes give out is a RefCounted.
static void write_result(GDExtensionVariantType type, gd_variant value, void *place) {
    if (type == GD_TYPE(NIL)) {
        gd_store(place, value);
    } else if (type == GD_TYPE(OBJECT)) {
        godot.ref_set_object(place, gd_to_object(value));
    } else {
        GDExtensionPtrDestructor destroy = godot.variant_get_ptr_destructor(type);
        if (destroy) {
            destroy(place);
        }
        godot.get_variant_to_type_constructor(type)(place, &value);
    }
}

static void call_with_pointers(void *user, void *self, const void *const *arguments, void *result) {
    const bound_method *method = user;
    size_t scope = gd_open_scope();
    method_call made = {self, .name = method->name};
    for (uint32_t i = 0; i < method->count; i++) {
        if (arguments[i]) {
            made.arguments[i] = method->types[i] == GD_TYPE(NIL) ? *(const gd_variant *)arguments[i]
                                                                 : gd_wrap(method->types[i], arguments[i]);
        }
    }
    gd_variant value = run(method, &made);
    if (method->returns && result) {
        write_result(method->result, value, result);
    }
    gd_close_scope(scope);
}

static void *find_virtual(void *user, const void *name, uint32_t hash) {
    (void)hash;
    size_t scope = gd_open_scope();
    const char *wanted = gd_to_text(gd_wrap(GD_TYPE(STRING_NAME), name));
    bound_method *method = ((bound_class *)user)->methods;
    while (method && strcmp(method->name, wanted) != 0) {
        method = method->next;
    }
    gd_close_scope(scope);
    return method;
}

static void call_virtual(void *self, const void *name, void *method, const void *const *arguments,
                         void *result) {
    (void)name;
    call_with_pointers(method, self, arguments, result);
}

static GDExtensionObjectPtr create_instance(void *user, GDExtensionBool notifies) {
    const bound_class *bound = user;
    const class_row *row = bound->row;
    size_t scope = gd_open_scope();
    instance *self = memset(gd_resize(NULL, row->size), 0, row->size);
    self->object = godot.classdb_construct_object2(name_of(row->parent));
    self->type = row;
    for (size_t i = 0; i < MAX_PROPERTIES; i++) {
        bool is_shared = gd_type(bound->defaults[i]) == GD_TYPE(DICTIONARY);
        gd_store(&self->properties[i], is_shared ? gd_empty(GD_TYPE(DICTIONARY)) : bound->defaults[i]);
    }
    godot.object_set_instance(self->object, name_of(row->name), self);
    if (notifies) { // not by name, which would need a Variant of the object
        const void *post_initialise[] = {&(int64_t){0}, &(GDExtensionBool){false}};
        godot.object_method_bind_ptrcall(
            godot.classdb_get_method_bind(name_of("Object"), name_of("notification"), NOTIFICATION_HASH),
            self->object, post_initialise, NULL);
    }
    gd_close_scope(scope);
    return self->object;
}

static void free_instance(void *user, void *memory) {
    (void)user;
    instance *self = memory;
    size_t scope = gd_open_scope();
    if (self->type->destroy) {
        self->type->destroy(self);
    }
    for (size_t i = 0; i < MAX_PROPERTIES; i++) {
        gd_store(&self->properties[i], GD_NIL);
    }
    gd_close_scope(scope);
    gd_free(self);
}

static void notify(void *self, int32_t what, GDExtensionBool reversed) {
    (void)reversed;
    size_t scope = gd_open_scope();
    ((instance *)self)->type->notify(self, what);
    gd_close_scope(scope);
}

static GDExtensionPropertyInfo describe(const declaration *declared) {
    return (GDExtensionPropertyInfo){
        .type = declared->type,
        .name = name_of(declared->name),
        .class_name = name_of(declared->type == GD_TYPE(OBJECT) ? declared->type_name : ""),
        .hint_string = contents_of(gd_string("")),
        .usage = USAGE_DEFAULT | (declared->type == GD_TYPE(NIL) ? USAGE_NIL_IS_VARIANT : 0)};
}

static bound_method *add_method(bound_class *bound, const char *text, gd_variant (*function)(method_call *)) {
    signature read = read_signature(text);
    bound_method *method = gd_resize(NULL, sizeof *method);
    *method = (bound_method){bound->methods, .run = function, .returns = read.returns,
                             .result = read.result.type, .count = read.count};
    bound->methods = method;
    snprintf(method->name, sizeof method->name, "%s", read.result.name);
    GDExtensionPropertyInfo result = describe(&read.result);
    GDExtensionPropertyInfo arguments[MAX_ARGUMENTS];
    GDExtensionClassMethodArgumentMetadata metadata[MAX_ARGUMENTS] = {0};
    void *defaults[MAX_ARGUMENTS];
    uint32_t default_count = 0;
    for (uint32_t i = 0; i < read.count; i++) {
        arguments[i] = describe(&read.arguments[i]);
        method->types[i] = read.arguments[i].type;
        gd_store(&method->class_names[i], gd_string(read.arguments[i].type_name));
        if (read.arguments[i].initial) {
            gd_store(&method->defaults[i], initial_value(&read.arguments[i]));
            defaults[default_count++] = &method->defaults[i];
        }
    }
    method->required_count = read.count - default_count;
    GDExtensionClassMethodInfo info = {.name = name_of(method->name),
                                       .method_userdata = method,
                                       .call_func = call_with_variants,
                                       .ptrcall_func = call_with_pointers,
                                       .method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT,
                                       .has_return_value = read.returns,
                                       .return_value_info = &result,
                                       .argument_count = read.count,
                                       .arguments_info = arguments,
                                       .arguments_metadata = metadata,
                                       .default_argument_count = default_count,
                                       .default_arguments = defaults};
    if (method->name[0] != '_') {
        godot.classdb_register_extension_class_method(godot.library, name_of(bound->row->name), &info);
    }
    return method;
}

static void add_property(bound_class *bound, uint32_t index) {
    const property_row *row = &bound->row->properties[index];
    declaration declared = read_declaration(row->declaration);
    gd_store(&bound->defaults[index], initial_value(&declared));
    bound_method *setter = add_method(
        bound, gd_to_text(gd_format("set_%s(value: %s)", declared.name, declared.type_name)), NULL);
    bound_method *getter =
        add_method(bound, gd_to_text(gd_format("get_%s() -> %s", declared.name, declared.type_name)), NULL);
    setter->property = getter->property = index;
    GDExtensionPropertyInfo info = describe(&declared);
    info.hint = row->hint == HINT_STORAGE_ONLY ? HINT_NONE : (uint32_t)row->hint;
    info.usage = row->hint == HINT_STORAGE_ONLY ? USAGE_STORAGE : USAGE_DEFAULT;
    info.hint_string = contents_of(gd_string(row->hint_text ? row->hint_text : ""));
    godot.classdb_register_extension_class_property(godot.library, name_of(bound->row->name), &info,
                                                    name_of(setter->name), name_of(getter->name));
}

static void add_signal(const class_row *row, const char *text) {
    signature read = read_signature(text);
    GDExtensionPropertyInfo arguments[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < read.count; i++) {
        arguments[i] = describe(&read.arguments[i]);
    }
    godot.classdb_register_extension_class_signal(godot.library, name_of(row->name),
                                                  name_of(read.result.name), arguments, read.count);
}

void register_class(const class_row *row) {
    bound_class *bound = gd_resize(NULL, sizeof *bound);
    *bound = (bound_class){classes, .row = row};
    classes = bound;
    GDExtensionClassCreationInfo5 info = {.is_exposed = true,
                                          .notification_func = row->notify ? notify : NULL,
                                          .create_instance_func = create_instance,
                                          .free_instance_func = free_instance,
                                          .get_virtual_call_data_func = find_virtual,
                                          .call_virtual_with_data_func = call_virtual,
                                          .class_userdata = bound};
    godot.classdb_register_extension_class5(godot.library, name_of(row->name), name_of(row->parent), &info);
    for (const method_row *const *table = row->methods; *table; table++) {
        for (const method_row *method = *table; method->signature; method++) {
            add_method(bound, method->signature, method->run);
        }
    }
    for (uint32_t i = 0; row->properties && row->properties[i].declaration; i++) {
        add_property(bound, i);
    }
    for (const method_row *signal = row->signals; signal && signal->signature; signal++) {
        add_signal(row, signal->signature);
    }
    for (const constant_row *constant = row->constants; constant && constant->name; constant++) {
        godot.classdb_register_extension_class_integer_constant(
            godot.library, name_of(row->name), name_of(constant->enum_name), name_of(constant->name),
            constant->value, false);
    }
}

static void free_method(bound_method *method) {
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        gd_store(&method->class_names[i], GD_NIL);
        gd_store(&method->defaults[i], GD_NIL);
    }
    gd_free(method);
}

void unregister_classes(void) {
    while (classes) {
        bound_class *bound = classes;
        classes = bound->next;
        godot.classdb_unregister_extension_class(godot.library, name_of(bound->row->name));
        while (bound->methods) {
            bound_method *method = bound->methods;
            bound->methods = method->next;
            free_method(method);
        }
        for (size_t i = 0; i < MAX_PROPERTIES; i++) {
            gd_store(&bound->defaults[i], GD_NIL);
        }
        gd_free(bound);
    }
}
