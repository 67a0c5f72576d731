// What Godot calls as it loads and unloads the library.
#include "classes.h"

static gd_variant loader;

static void initialise(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    size_t scope = gd_open_scope();
    if (level == GDEXTENSION_INITIALIZATION_SCENE) {
        register_class(&asset_class);
        register_class(&loader_class);
        register_class(&crowd_class);
        gd_store(&loader, gd_new_object(loader_class.name));
        GD_CALL(gd_singleton("ResourceLoader"), "add_resource_format_loader", loader);
    } else if (level == GDEXTENSION_INITIALIZATION_EDITOR) {
        register_help(&asset_class);
        register_help(&loader_class);
        register_help(&crowd_class);
    }
    gd_close_scope(scope);
}

static void deinitialise(void *user, GDExtensionInitializationLevel level) {
    (void)user;
    if (level == GDEXTENSION_INITIALIZATION_SCENE) {
        size_t scope = gd_open_scope();
        GD_CALL(gd_singleton("ResourceLoader"), "remove_resource_format_loader", loader);
        gd_store(&loader, GD_NIL);
        unregister_classes();
        gd_close_scope(scope);
    }
}

MUSTER_API GDExtensionBool muster_godot_init(GDExtensionInterfaceGetProcAddress get_proc_address,
                                             GDExtensionClassLibraryPtr library,
                                             GDExtensionInitialization *initialisation);

GDExtensionBool muster_godot_init(GDExtensionInterfaceGetProcAddress get_proc_address,
                                  GDExtensionClassLibraryPtr library,
                                  GDExtensionInitialization *initialisation) {
    *initialisation =
        (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, NULL, initialise, deinitialise};
    return gd_load(get_proc_address, library);
}
