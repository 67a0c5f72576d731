// MusterAsset, and the loader that makes one of a .muster file.
#include "classes.h"

#define ERR_FILE_CANT_OPEN 12 // of Godot's Error
#define ERR_FILE_CORRUPT 16

typedef struct asset_resource {
    instance base;
    gd_variant bytes;    // what `asset` points into. No script can write to this copy
    muster_asset *asset; // NULL while it has no data
} asset_resource;

gd_variant list_names(const muster_asset *asset, muster_name_type type) {
    gd_variant names = gd_empty(GD_TYPE(PACKED_STRING_ARRAY));
    for (uint32_t i = 0; asset && muster_asset_name(asset, type, i); i++) {
        GD_CALL(names, "push_back", gd_string(muster_asset_name(asset, type, i)));
    }
    return names;
}

const char *asset_label(gd_variant resource) {
    const char *path = gd_to_text(gd_call(resource, "get_path"));
    return path[0] ? path : "the asset";
}

static void destroy(void *memory) {
    asset_resource *self = memory;
    muster_asset_destroy(self->asset);
    gd_store(&self->bytes, GD_NIL);
}

static muster_asset *open_bytes(gd_variant bytes, const char *label) {
    muster_error error = {.message = "it is empty; bake it again"};
    muster_allocator allocator = gd_allocator();
    size_t size = gd_size(bytes);
    muster_asset *asset = size ? muster_asset_load(gd_elements(bytes), size, &allocator, &error) : NULL;
    if (!asset) {
        gd_error("MusterAsset: %s: %s.", label, error.message);
    }
    return asset;
}

// Bytes that do not open are refused, so that crowds go on with the earlier ones.
static void open_data(method_call *call) {
    asset_resource *self = call->self;
    gd_variant bytes = gd_convert(GD_TYPE(PACKED_BYTE_ARRAY), call->arguments[0]);
    gd_variant resource = gd_object(self->base.object);
    muster_asset *asset = open_bytes(bytes, asset_label(resource));
    if (asset) {
        muster_asset_destroy(self->asset);
        self->asset = asset;
        gd_store(&self->bytes, bytes);
        gd_call(resource, "emit_changed");
    } else {
        gd_store(&self->base.properties[0], self->asset ? self->bytes : gd_empty(GD_TYPE(PACKED_BYTE_ARRAY)));
    }
}

static const muster_asset *asset_of(const method_call *call) {
    return ((asset_resource *)call->self)->asset;
}

#define NAME_LISTER(function, type)                                                                          \
    static gd_variant function(method_call *call) {                                                          \
        return list_names(asset_of(call), type);                                                             \
    }

NAME_LISTER(get_clip_names, MUSTER_NAME_CLIP)
NAME_LISTER(get_bone_names, MUSTER_NAME_JOINT)
NAME_LISTER(get_blend_shape_names, MUSTER_NAME_MORPH)
NAME_LISTER(get_socket_names, MUSTER_NAME_SOCKET)
NAME_LISTER(get_parameter_names, MUSTER_NAME_PARAMETER)
NAME_LISTER(get_state_names, MUSTER_NAME_STATE)
NAME_LISTER(get_ik_chain_names, MUSTER_NAME_IK_CHAIN)

static gd_variant get_material_names(method_call *call) {
    const muster_asset *asset = asset_of(call);
    gd_variant names = gd_empty(GD_TYPE(PACKED_STRING_ARRAY));
    for (uint32_t i = 0; asset && muster_asset_material(asset, i); i++) {
        GD_CALL(names, "push_back", gd_string(muster_asset_material(asset, i)->name));
    }
    return names;
}

static gd_variant get_clip_length(method_call *call) {
    const char *name = gd_to_text(call->arguments[0]);
    const muster_asset *asset = asset_of(call);
    const muster_clip *clip =
        asset ? muster_asset_clip(asset, muster_asset_find(asset, MUSTER_NAME_CLIP, name)) : NULL;
    return clip ? gd_float(clip->duration)
                : fail(call, "there is no clip \"%s\"; get_clip_names() lists them", name);
}

static gd_variant get_level_count(method_call *call) {
    return asset_of(call) ? gd_int(muster_asset_get_info(asset_of(call))->level_count) : GD_NIL;
}

static gd_variant get_size(method_call *call) {
    return asset_of(call) ? gd_float(muster_asset_get_info(asset_of(call))->reference_size) : GD_NIL;
}

static const method_row asset_methods[] = {
    {"get_clip_names() -> PackedStringArray", get_clip_names, "The clips, for [method MusterCrowd.play]."},
    {"get_clip_length(clip: StringName) -> float", get_clip_length, "A clip's length, in seconds."},
    {"get_bone_names() -> PackedStringArray", get_bone_names,
     "The bones, with parents before their children."},
    {"get_blend_shape_names() -> PackedStringArray", get_blend_shape_names, "The blend shapes (morphs)."},
    {"get_socket_names() -> PackedStringArray", get_socket_names, "The sockets, which items attach to."},
    {"get_parameter_names() -> PackedStringArray", get_parameter_names, "The controller's parameters."},
    {"get_state_names() -> PackedStringArray", get_state_names,
     "The controller's states, in all its layers."},
    {"get_ik_chain_names() -> PackedStringArray", get_ik_chain_names, "The controller's IK chains."},
    {"get_material_names() -> PackedStringArray", get_material_names,
     "The materials, for [member MusterCrowd.materials]. A merged level has one of its own."},
    {"get_level_count() -> int", get_level_count, "The number of levels of detail, or 0 if it has no data."},
    {"get_size() -> float", get_size, "The longest side of its bounds at rest, in metres."},
    {0},
};

static const property_row asset_properties[] = {
    {"data: PackedByteArray = PackedByteArray()", HINT_STORAGE_ONLY, NULL, open_data,
     "The bytes of a [code].muster[/code] file. Characters take new bytes in the next frame. Damaged ones "
     "are "
     "refused, with an error."},
    {0},
};

const class_row asset_class = {
    .name = "MusterAsset",
    .parent = "Resource",
    .brief = "A baked character, item, garment or wardrobe.",
    .help =
        "A [code].muster[/code] file, which [code]muster bake[/code] or [code]muster wrap[/code] makes. Load "
        "it like any resource, and give it to a [MusterCrowd].",
    .size = sizeof(asset_resource),
    .destroy = destroy,
    .methods = (const method_row *const[]){asset_methods, NULL},
    .properties = asset_properties,
};

static gd_variant get_extensions(method_call *call) {
    (void)call;
    gd_variant extensions = gd_empty(GD_TYPE(PACKED_STRING_ARRAY));
    GD_CALL(extensions, "push_back", gd_string("muster"));
    return extensions;
}

static gd_variant handles_type(method_call *call) {
    return GD_CALL(gd_singleton("ClassDB"), "is_parent_class", gd_name(asset_class.name), call->arguments[0]);
}

static gd_variant get_resource_type(method_call *call) {
    bool is_ours =
        gd_to_bool(GD_CALL(gd_call(call->arguments[0], "to_lower"), "ends_with", gd_string(".muster")));
    return gd_string(is_ours ? asset_class.name : "");
}

static gd_variant load(method_call *call) {
    gd_variant path = call->arguments[0];
    gd_variant classes = gd_singleton("ClassDB");
    if (!gd_to_bool(
            GD_CALL(classes, "class_call_static", gd_name("FileAccess"), gd_name("file_exists"), path))) {
        gd_error("MusterAsset: %s: there is no such file; check the path, or make it with `muster bake`.",
                 gd_to_text(path));
        return gd_int(ERR_FILE_CANT_OPEN);
    }
    gd_variant bytes =
        GD_CALL(classes, "class_call_static", gd_name("FileAccess"), gd_name("get_file_as_bytes"), path);
    gd_variant resource = gd_new_object(asset_class.name);
    GD_CALL(resource, "set_path_cache", path); // for a message
    GD_CALL(resource, "set_data", bytes);
    GD_CALL(resource, "set_path_cache", gd_string(""));
    return gd_to_int(gd_call(resource, "get_level_count")) > 0 ? resource : gd_int(ERR_FILE_CORRUPT);
}

static const method_row loader_methods[] = {
    {"_get_recognized_extensions() -> PackedStringArray", get_extensions, NULL},
    {"_handles_type(type: StringName) -> bool", handles_type, NULL},
    {"_get_resource_type(path: String) -> String", get_resource_type, NULL},
    {"_load(path: String) -> Variant", load, NULL},
    {0},
};

const class_row loader_class = {
    .name = "MusterAssetLoader",
    .parent = "ResourceFormatLoader",
    .brief = "Loads [code].muster[/code] files.",
    .help = "The add-on registers one, so that [method @GDScript.load] gives a [MusterAsset].",
    .size = sizeof(instance),
    .methods = (const method_row *const[]){loader_methods, NULL},
};
