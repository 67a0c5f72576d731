// Plays a scene in the native runtime, for the web tests to hold theirs to. page/scene.ts plays the same one.
// It prints the joints, the events and the first character's skinned mesh as JSON, and saves a snapshot.
//
//     native_scene PLAYER.muster OUT.snapshot
#include "../../examples/common.h"

enum {
    CHARACTERS = 11,
    FRAMES = 90
};

typedef struct crowd {
    muster_world *world;
    muster_kind kind;
    muster_character characters[CHARACTERS];
} crowd;

static uint32_t index_of(const crowd *played, muster_name_type type, const char *name) {
    return muster_find(played->world, played->kind, type, name);
}

static void enter(crowd *played, uint32_t i) {
    muster_world *world = played->world;
    muster_transform transform = {{2.0F * (float)i, 0, 0}, {0, 0.6F, 0, 0.8F}, {1, 1, 1}};
    muster_spawn_options options = {sizeof options, (float)i / 16, i};
    muster_character character = muster_spawn_with(world, played->kind, &transform, &options);
    muster_ik_target gaze;
    muster_ik_target_init(&gaze, sizeof gaze);
    gaze.position = (muster_vec3){5, 3, 4};
    bool done =
        muster_set_root_motion(world, character, MUSTER_ROOT_MOTION_APPLY) &&
        muster_set_float(world, character, index_of(played, MUSTER_NAME_PARAMETER, "forward"),
                         1 + (float)i / 4) &&
        muster_set_bool(world, character, index_of(played, MUSTER_NAME_PARAMETER, "aiming"), i % 2 == 1) &&
        muster_set_ik(world, character, index_of(played, MUSTER_NAME_IK_CHAIN, "gaze"), &gaze) &&
        muster_set_morph(world, character, index_of(played, MUSTER_NAME_MORPH, "Stout"), 0.75F);
    require(done, muster_world_error(world)->message);
    played->characters[i] = character;
}

static void print_floats(const char *key, const void *values, size_t count) {
    printf(",\n\"%s\": [", key);
    for (size_t i = 0; i < count; i++) {
        printf("%s%.7g", i > 0 ? "," : "", (double)((const float *)values)[i]);
    }
    printf("]");
}

static void perform(crowd *played, const muster_asset *asset) {
    const char *separator = "";
    printf("{\"events\": [");
    for (uint32_t number = 0; number < FRAMES; number++) {
        if (number % 8 == 0 && number / 8 < CHARACTERS) {
            muster_trigger(played->world, played->characters[number / 8],
                           index_of(played, MUSTER_NAME_PARAMETER, "hit"));
        }
        require(muster_update(played->world, 1.0F / 64), muster_world_error(played->world)->message);
        const muster_frame *frame = muster_get_frame(played->world);
        for (uint32_t i = 0; i < frame->event_count; i++) {
            const muster_event *event = muster_frame_event(frame, i);
            if (event->type == MUSTER_EVENT_CLIP) {
                const char *name = muster_asset_name(asset, MUSTER_NAME_EVENT, (uint32_t)event->value);
                printf("%s\"%u %u %s\"", separator, number, event->user_id, name);
                separator = ",";
            }
        }
    }
    printf("]");
}

static void print_joints(crowd *played, uint32_t joint_count) {
    muster_transform *joints = calloc((size_t)CHARACTERS * joint_count, sizeof *joints);
    require(joints != NULL, "out of memory");
    for (size_t i = 0; i < CHARACTERS; i++) {
        muster_get_pose(played->world, played->characters[i], MUSTER_SPACE_WORLD, joints + i * joint_count,
                        joint_count);
    }
    print_floats("joints", joints, (size_t)CHARACTERS * joint_count * sizeof *joints / sizeof(float));
    free(joints);
}

static void print_mesh(const muster_frame *frame) {
    const muster_mesh *mesh = muster_frame_batch(frame, 0)->mesh;
    const muster_instance *instance = muster_frame_instance(frame, 0);
    muster_skinner *skinner = muster_skinner_create(mesh, NULL, NULL);
    muster_vec3 *vertices = calloc(2 * (size_t)mesh->vertex_count, sizeof *vertices);
    require(skinner && vertices && mesh->index_size == 2, "the mesh cannot be skinned");
    muster_skin(skinner, frame->palettes + instance->palette,
                (const float *)frame->palettes + instance->morph_weights, vertices,
                vertices + mesh->vertex_count, NULL);
    print_floats("transform", &instance->transform, 12);
    print_floats("positions", vertices, 3 * (size_t)mesh->vertex_count);
    print_floats("normals", vertices + mesh->vertex_count, 3 * (size_t)mesh->vertex_count);
    printf(",\n\"indices\": [");
    for (uint32_t i = 0; i < mesh->index_count; i++) {
        printf("%s%u", i > 0 ? "," : "", ((const uint16_t *)mesh->indices)[i]);
    }
    printf("]}\n");
    free(vertices);
    muster_skinner_destroy(skinner);
}

static void save(muster_world *world, const char *path) {
    size_t size = muster_save_world(world, NULL, 0);
    void *snapshot = malloc(size);
    FILE *file = fopen(path, "wb");
    require(snapshot && file && muster_save_world(world, snapshot, size) == size &&
                fwrite(snapshot, 1, size, file) == size && fclose(file) == 0,
            "the snapshot cannot be saved");
    free(snapshot);
}

int main(int count, char **arguments) {
    require(count == 3, "Usage: native_scene PLAYER.muster OUT.snapshot");
    loaded player = load(arguments[1]);
    crowd played = {.world = muster_world_create(NULL, NULL)};
    require(played.world != NULL, "out of memory");
    played.kind = muster_prepare(played.world, player.asset, NULL, NULL);
    for (uint32_t i = 0; i < CHARACTERS; i++) {
        enter(&played, i);
    }
    perform(&played, player.asset);
    print_joints(&played, muster_asset_get_info(player.asset)->joint_count);
    print_mesh(muster_get_frame(played.world));
    save(played.world, arguments[2]);
    muster_world_destroy(played.world);
    unload(player);
    return 0;
}
