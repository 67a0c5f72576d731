// The class, its properties, and its frame.
#include "crowd.h"

#define RENDERER_SCRIPT "res://addons/muster/internal/renderer.gd"
#define NOTIFICATION_ENTER_TREE 10
#define INTERNAL_MODE_BACK 2
#define SHARED_POSE_BYTES (16 << 20)

typedef struct group_task {
    muster_task *task;
    void *context;
} group_task;

static void run_later_task(void *memory, uint32_t index) {
    const group_task *group = memory;
    group->task(group->context, index + 1);
}

// On Godot's own threads, so that posing adds none. The caller takes the first task.
static void run_tasks(void *user, muster_task *task, void *context, uint32_t count) {
    const crowd *self = user;
    if (count < 2 || !gd_to_bool(self->base.properties[USE_THREADS])) {
        for (uint32_t i = 0; i < count; i++) {
            task(context, i);
        }
        return;
    }
    size_t scope = gd_open_scope();
    gd_variant pool = gd_singleton("WorkerThreadPool");
    gd_variant description = gd_string("Muster");
    group_task group = {task, context};
    int64_t id = godot.worker_thread_pool_add_native_group_task(gd_to_object(pool), run_later_task, &group,
                                                                (int32_t)count - 1, (int32_t)count - 1, true,
                                                                gd_contents(&description));
    task(context, 0);
    GD_CALL(pool, "wait_for_group_task_completion", gd_int(id));
    gd_close_scope(scope);
}

muster_world *world_of(method_call *call) {
    crowd *self = call->self;
    if (!self->world) {
        muster_world_options options;
        muster_world_options_init(&options, sizeof options);
        options.allocator = gd_allocator();
        options.tasks = (muster_task_system){run_tasks, self};
        self->world = gd_require_memory(muster_world_create(&options, NULL));
    }
    return self->world;
}

static void destroy(void *memory) {
    crowd *self = memory;
    muster_world_destroy(self->world);
    free_kinds(self);
    gd_free(self->carried);
    gd_free(self->gathered);
    gd_store(&self->renderer, GD_NIL);
    gd_store(&self->default_asset, GD_NIL);
    gd_store(&self->mesh_needs, GD_NIL);
    gd_store(&self->page, GD_NIL);
}

// The renderer is an internal child, which Godot neither saves nor duplicates, and frees with the crowd.
static bool make_renderer(crowd *self) {
    if (gd_to_object(self->renderer)) {
        return true;
    }
    gd_variant loader = gd_singleton("ResourceLoader");
    gd_variant path = gd_string(RENDERER_SCRIPT);
    gd_variant script = gd_to_bool(GD_CALL(loader, "exists", path)) ? GD_CALL(loader, "load", path) : GD_NIL;
    if (!gd_to_object(script)) {
        gd_error("MusterCrowd: %s is missing. Keep the add-on at res://addons/muster, and export all of it.",
                 RENDERER_SCRIPT);
        return false;
    }
    gd_store(&self->renderer, gd_call(script, "new"));
    gd_store(&self->mesh_needs, gd_empty(GD_TYPE(DICTIONARY)));
    GD_CALL(gd_object(self->base.object), "add_child", self->renderer, gd_bool(false),
            gd_int(INTERNAL_MODE_BACK));
    return gd_to_object(self->renderer) != NULL;
}

static void notify(void *self, int32_t what) {
    if (what == NOTIFICATION_ENTER_TREE) {
        make_renderer(self);
    }
}

static muster_view to_view(gd_variant fields) {
    muster_view view;
    muster_view_init(&view, sizeof view);
    muster_transform transform = to_transform(gd_field(fields, "transform"));
    view.position = transform.translation;
    view.rotation = transform.rotation;
    view.vertical_fov = gd_to_float(gd_field(fields, "fov"));
    view.half_height = gd_to_float(gd_field(fields, "half_height"));
    view.aspect = gd_to_float(gd_field(fields, "aspect"));
    view.near_distance = gd_to_float(gd_field(fields, "near"));
    view.far_distance = gd_to_float(gd_field(fields, "far"));
    view.lod_bias = gd_to_float(gd_field(fields, "lod_bias"));
    view.culls = gd_to_bool(gd_field(fields, "culls"));
    view.chooses_lod = gd_to_bool(gd_field(fields, "chooses_lod"));
    view.shadow_resolution = (uint32_t)gd_to_int(gd_field(fields, "shadow_resolution"));
    return view;
}

static void apply_settings(method_call *call) {
    crowd *self = call->self;
    gd_variant given = gd_call(self->renderer, "get_views");
    muster_view views[MUSTER_MAX_VIEWS];
    uint32_t count = (uint32_t)gd_size(given);
    for (uint32_t i = 0; i < count; i++) {
        views[i] = to_view(GD_CALL(given, "get", gd_int(i)));
    }
    check(call, muster_set_views(self->world, views, count));
    check(call, muster_set_level_hysteresis(self->world, gd_to_float(self->base.properties[LOD_HYSTERESIS])));
    float pixel = count > 0 ? gd_to_float(gd_field(gd_call(given, "front"), "pixel")) : 0;
    check(call, muster_share_poses(self->world, pixel * gd_to_float(self->base.properties[SHARED_POSE_ERROR]),
                                   SHARED_POSE_BYTES));
    int64_t triangles = gd_to_int(self->base.properties[TRIANGLE_BUDGET]);
    check(call, muster_set_budget(self->world, triangles > 0 ? (uint64_t)triangles : 0, 0));
}

// False if a handler has freed the crowd.
static bool update(method_call *call, GDObjectInstanceID id, float seconds) {
    crowd *self = call->self;
    gd_variant signal = gd_name("pose_evaluated");
    if (!gd_to_bool(GD_CALL(gd_object(self->base.object), "has_connections", signal))) {
        check(call, muster_update(self->world, seconds));
    } else if (gd_to_bool(check(call, muster_evaluate(self->world, seconds)))) {
        self->is_evaluated = true;
        if (!emit(id, &signal, 1)) {
            return false;
        }
        self->is_evaluated = false;
        check(call, muster_commit(self->world));
    }
    return true;
}

static gd_variant advance(method_call *call) {
    crowd *self = call->self;
    if (self->is_advancing) {
        return fail(call, "a handler of the crowd's own signal may not advance it; use call_deferred()");
    }
    if (!make_renderer(self)) {
        return GD_NIL;
    }
    GDObjectInstanceID id = godot.object_get_instance_id(self->base.object);
    world_of(call);
    despawn_orphans(self);
    update_kinds(call);
    apply_settings(&(method_call){self, .name = call->name}); // the frame goes on even if one is refused
    self->is_advancing = true;
    if (!update(call, id, gd_to_float(call->arguments[0]))) {
        return GD_NIL;
    }
    if (!call->failed && gd_to_object(self->renderer)) {
        draw_frame(self);
    }
    if (call->failed || emit_events(call)) {
        self->is_advancing = false;
    }
    return GD_NIL;
}

static gd_variant prepare(method_call *call) {
    return gd_bool(kind_of_resource(call, call->arguments[0]).generation != 0);
}

static gd_variant release(method_call *call) {
    release_resource(call->self, call->arguments[0]);
    return GD_NIL;
}

static gd_variant get_assets(method_call *call) {
    const crowd *self = call->self;
    gd_variant assets = gd_empty(GD_TYPE(ARRAY));
    for (size_t i = 0; i < self->asset_count; i++) {
        if (!self->assets[i].is_replaced) {
            GD_CALL(assets, "push_back", self->assets[i].resource);
        }
    }
    return assets;
}

static gd_variant get_warnings(method_call *call) {
    const crowd *self = call->self;
    gd_variant warnings = gd_empty(GD_TYPE(PACKED_STRING_ARRAY));
    if (!gd_to_object(self->base.properties[ASSET])) {
        GD_CALL(warnings, "push_back", gd_string("Set Asset to a .muster file, which `muster bake` makes."));
    }
    return warnings;
}

static void change_asset(method_call *call) {
    crowd *self = call->self;
    if (gd_to_object(self->default_asset) != gd_to_object(call->arguments[0])) {
        release_resource(self, self->default_asset);
    }
    gd_store(&self->default_asset, call->arguments[0]);
    gd_call(gd_object(self->base.object), "update_configuration_warnings");
}

static void change_outfit_mode(method_call *call) {
    bool instanced = gd_to_bool(call->arguments[0]);
    check(call, muster_set_outfit_mode(world_of(call),
                                       instanced ? MUSTER_OUTFITS_INSTANCED : MUSTER_OUTFITS_MERGED));
}

static const method_row methods[] = {
    {"advance(delta: float)", advance,
     "Moves time on by [param delta] seconds, draws the frame, and emits its signals. The crowd calls it "
     "every "
     "frame unless [member auto_advance] is off."},
    {"prepare(asset: MusterAsset) -> bool", prepare,
     "Loads an asset into the crowd. Any call that takes an asset does so too, but [method restore_state] "
     "needs "
     "every asset of the saved state to be prepared."},
    {"release(asset: MusterAsset)", release,
     "Lets the crowd free an asset's meshes and textures, once its last character or item has gone."},
    {"get_assets() -> Array", get_assets, "Each [MusterAsset] that the crowd has loaded."},
    {"_get_configuration_warnings() -> PackedStringArray", get_warnings, NULL},
    {0},
};

static const property_row properties[] = {
    [ASSET] =
        {"asset: MusterAsset = null", HINT_RESOURCE_TYPE, "MusterAsset", change_asset,
         "What [method spawn] makes unless it is given another. It is also the clip set of bodies that were "
         "baked with [code]--clip-set[/code]. Changing it leaves the characters as they are."},
    [LOD_HYSTERESIS] =
        {"lod_hysteresis: float = 0.0", HINT_RANGE, "0,0.5,0.01", NULL,
         "How far past a switch a character's size on screen must go before its level changes, as a "
         "fraction of that size."},
    [ANIMATION_LOD_DISTANCE] =
        {"animation_lod_distance: float = 0.0", HINT_RANGE, "0,200,0.1,or_greater,suffix:m", NULL,
         "Beyond this distance characters are posed every second frame, beyond twice it every "
         "fourth, and beyond four times it every eighth; out of view, every sixteenth. With 0 they "
         "follow their asset's baked setting. Set it before spawning: a change takes garments off."},
    [SHARED_POSE_ERROR] =
        {"shared_pose_error: float = 1.0", HINT_RANGE, "0,4,0.01,or_greater,suffix:px", NULL,
         "Far characters are drawn from shared tables of poses, while that puts them no more than this many "
         "pixels off. It changes nothing that they do. 0 gives each its own pose."},
    [TRIANGLE_BUDGET] = {"triangle_budget: int = 0", HINT_RANGE, "0,20000000,1,or_greater", NULL,
                         "The most triangles in a frame, with the shadow casters counted once. The smallest "
                         "characters on screen "
                         "are coarsened, and at last hidden, to keep to it. 0 is no limit."},
    [USE_THREADS] =
        {"use_threads: bool = true", HINT_NONE, NULL, NULL,
         "Whether posing is shared with the [WorkerThreadPool]. The result is the same either way."},
    {"instanced_outfits: bool = false", HINT_NONE, NULL, change_outfit_mode,
     "Whether outfits are drawn as pieces that looks share, and not as one mesh for each look. The picture "
     "is the same. "
     "Turn it on for hundreds of different looks, which then take far fewer draws."},
    {"lod_bias: float = 1.0", HINT_RANGE, "0.01,8,0.01,or_greater", NULL,
     "Multiplies each character's size on screen, so a larger value keeps finer levels for longer. The baked "
     "switches are for a screen of 1080 pixels."},
    {"auto_advance: bool = true", HINT_NONE, NULL, NULL,
     "Whether the crowd calls [method advance] every frame, after other nodes have processed. While it "
     "cannot "
     "process, as in a paused tree, time stands still and it goes on following the camera."},
    {"speed_scale: float = 1.0", HINT_RANGE, "0,4,0.01,or_greater", NULL,
     "Scales time for [member auto_advance]."},
    {"camera: NodePath = NodePath()", HINT_NODE_PATH_VALID_TYPES, "Camera3D", NULL,
     "The [Camera3D] that chooses levels and culls. If empty, it is the viewport's active one. With no "
     "camera, "
     "every character is posed at full detail."},
    {"frustum_culling: bool = true", HINT_NONE, NULL, NULL,
     "Whether characters outside the camera's view are skipped. Turn it off if another camera, a mirror or a "
     "reflection probe must see them. Nothing is culled in XR, with a frustum camera, or if the crowd is "
     "scaled unequally. "
     "Then [member shadow_distance] and [member shadow_resolution] have no effect."},
    {"cast_shadows: bool = true", HINT_NONE, NULL, NULL, "Whether characters cast shadows."},
    {"shadow_distance: float = 100.0", HINT_RANGE, "0,500,0.1,or_greater,suffix:m", NULL,
     "Characters further than this in front of the camera cast no shadow."},
    {"shadow_margin: float = 5.0", HINT_RANGE, "0,50,0.1,or_greater,suffix:m", NULL,
     "Characters this far outside the camera's view still cast shadows into it. Raise it for a low sun."},
    {"shadow_resolution: int = 0", HINT_RANGE, "0,4096,1,or_greater,suffix:px", NULL,
     "Characters cast their shadows with the level that a screen this high would show, if that is coarser. "
     "With 0 they "
     "use the level that is drawn, which shadows itself best."},
    {"layers: int = 1", HINT_LAYERS_3D_RENDER, NULL, NULL,
     "The render layers, as for [member VisualInstance3D.layers]."},
    {"material_override: ShaderMaterial = null", HINT_RESOURCE_TYPE, "ShaderMaterial", NULL,
     "Takes the place of every material that [member materials] does not name. Its shader must include "
     "[code]res://addons/muster/skinning.gdshaderinc[/code], and have [code]MUSTER_SKIN;[/code] first in "
     "[code]vertex()[/code]."},
    {"materials: Dictionary = {}", HINT_NONE, NULL, NULL,
     "From the name of an asset's material to the [ShaderMaterial] that takes its place, as for "
     "[member material_override]."},
    {"preview_count: int = 9", HINT_RANGE, "0,1000,1,or_greater", NULL,
     "How many characters of [member asset] the editor shows. They are not saved, and a running game starts "
     "with none."},
    {0},
};
_Static_assert(COUNT(properties) <= MAX_PROPERTIES + 1, "an instance has room for every property");

static const constant_row constants[] = {
    {"", "LEVEL_HIDDEN", MUSTER_HIDDEN, "In place of a level: not drawn."},
    {"", "LEVEL_AUTOMATIC", MUSTER_AUTOMATIC, "For [method set_level]: the crowd chooses."},
    {"RootMotion", "ROOT_MOTION_IGNORE", MUSTER_ROOT_MOTION_IGNORE, "The character stays in place."},
    {"RootMotion", "ROOT_MOTION_APPLY", MUSTER_ROOT_MOTION_APPLY, "The crowd moves the character."},
    {"RootMotion", "ROOT_MOTION_KEEP", MUSTER_ROOT_MOTION_KEEP,
     "The motion adds up until [method take_root_motion]."},
    {0},
};

const class_row crowd_class = {
    .name = "MusterCrowd",
    .parent = "Node3D",
    .brief = "Animates and draws thousands of skinned characters.",
    .help =
        "Characters are not nodes. [method spawn] gives a handle, an [int] that the other methods take. "
        "Items and "
        "garments have handles too, and 0 names nothing. A wrong handle or name logs an error, and changes "
        "nothing.\n"
        "Every position and transform is in the crowd's own space, as in a [MultiMesh]. Leave the node at "
        "the "
        "origin, and that is global space.\n"
        "[codeblock]\n"
        "var hero := crowd.spawn(Transform3D(Basis(), Vector3(2, 0, 0)))\n"
        "crowd.play(hero, \"Walk\")\n"
        "[/codeblock]",
    .size = sizeof(crowd),
    .destroy = destroy,
    .notify = notify,
    .methods = (const method_row *const[]){methods, character_methods, animation_methods, equipment_methods,
                                           outfit_methods, query_methods, NULL},
    .signals = crowd_signals,
    .properties = properties,
    .constants = constants,
};
