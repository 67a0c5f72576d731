// A snapshot that is accepted must leave a world that is valid and safe to play, and one that is refused must
// change nothing. Snapshots name their assets by hash, so stored ones would go stale with any change to the
// baker. An input is therefore a list of edits to a fresh snapshot, whose checksum is then put right.
#include "fuzz/support/fuzz.h"

#include "muster/muster.h"
#include "runtime/snapshot/stream.h"

#include <stdlib.h>
#include <string.h>

#define ASSETS FUZZ_LINKED "../../../assets/"
#define CROWD 5
#define ROOM 32768

typedef struct edit {
    uint16_t word;
    uint8_t bytes[4]; // to XOR
} edit;

static void require(bool holds) {
    if (!holds) {
        abort();
    }
}

static const muster_asset *bake_once(const char *path, const char *clips, const char *controller) {
    static struct {
        muster_baked *baked;
        muster_asset *asset;
    } kept[2];
    size_t which = controller != NULL;
    if (!kept[which].asset) {
        muster_job *job = muster_job_create(NULL, NULL);
        muster_load_options load = {.size = sizeof load, .clip_files = &clips, .clip_file_count = which};
        muster_bake_options bake = {.size = sizeof bake, .controller_path = controller};
        bake.sockets = &(muster_bake_socket){"tip", "Sword", {{0, 1, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
        bake.socket_count = !which;
        muster_model *model = muster_model_load(job, path, &load);
        kept[which].baked = muster_bake(job, model, &bake);
        require(kept[which].baked != NULL);
        size_t size;
        const void *data = muster_baked_data(kept[which].baked, &size);
        kept[which].asset = muster_asset_load(data, size, NULL, NULL);
        muster_model_destroy(model);
        muster_job_destroy(job);
    }
    return kept[which].asset;
}

// With one of everything that a snapshot can hold.
static void populate(muster_world *world, muster_character *crowd) {
    muster_kind guard = muster_prepare(
        world, bake_once(ASSETS "guard.glb", ASSETS "moves.glb", ASSETS "player.controller.json"), NULL,
        NULL);
    muster_kind sword = muster_prepare(world, bake_once(ASSETS "sword.glb", NULL, NULL), NULL, NULL);
    muster_item items[CROWD];
    for (uint32_t i = 0; i < CROWD; i++) {
        crowd[i] = muster_spawn(world, guard, NULL);
        items[i] = muster_spawn_item(world, sword);
        muster_set_parameters(world, &crowd[i], i, &(float){1}, 1);
    }
    muster_ik_target target;
    muster_ik_target_init(&target, sizeof target);
    require(muster_attach(world, items[0], crowd[0], 0, NULL) &&
            muster_attach_to_item(world, items[1], items[0], 0, NULL) &&
            muster_drop(world, items[2], &(muster_transform){.rotation.w = 1}) &&
            muster_despawn_item(world, items[3]) && muster_despawn(world, crowd[3]) &&
            muster_mount(world, crowd[1], crowd[0], 1, NULL) &&
            muster_mount(world, crowd[2], crowd[1], 1, NULL) && muster_set_interval(world, crowd[4], 8) &&
            muster_set_ik(world, crowd[0], 1, &target) && muster_set_morph(world, crowd[0], 0, 1) &&
            muster_set_root_motion(world, crowd[0], MUSTER_ROOT_MOTION_APPLY) && muster_update(world, 0.1F) &&
            muster_play_on_layer(world, crowd[0], 1, 3, NULL) && muster_evaluate(world, 0.1F) &&
            muster_set_joint(world, crowd[0], 5, MUSTER_SPACE_LOCAL, NULL) && muster_commit(world) &&
            muster_enter_state(world, crowd[0], 0, 0.5F, 0) && muster_set_speed(world, crowd[4], 2));
}

static void play(muster_world *world) {
    for (int step = 0; step < 3; step++) {
        require(mu_world_validate(world, NULL));
        muster_character crowd[2 * CROWD];
        uint32_t count = muster_list_characters(world, crowd, MU_COUNT(crowd));
        for (uint32_t i = 0; i < count && i < MU_COUNT(crowd); i++) {
            muster_transform joint;
            muster_get_joint(world, crowd[i], 9, MUSTER_SPACE_WORLD, &joint);
            muster_get_playing_clips(world, crowd[i], NULL, 0);
            if (step == 1) {
                i % 2 ? muster_despawn(world, crowd[i])
                      : muster_resume(world, crowd[i], MUSTER_ALL_LAYERS, 0.1F);
            }
        }
        require(muster_update(world, 0.3F * (float)step));
    }
}

static void apply_edits(uint8_t *snapshot, size_t snapshot_size, const uint8_t *data, size_t size) {
    for (; size >= sizeof(edit); data += sizeof(edit), size -= sizeof(edit)) {
        edit next;
        memcpy(&next, data, sizeof next);
        for (size_t i = 0; i < sizeof next.bytes; i++) {
            snapshot[(4 * (size_t)next.word + i) % snapshot_size] ^= next.bytes[i];
        }
    }
    mu_snapshot_seal(snapshot, snapshot_size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint8_t before[ROOM], edited[ROOM], after[ROOM];
    muster_world *world =
        muster_world_create(&(muster_world_options){sizeof(muster_world_options), .thread_count = 1}, NULL);
    muster_character crowd[CROWD];
    populate(world, crowd);
    bool whole = size == 0 || data[0] % 4 != 0;
    size_t edited_size =
        whole ? muster_save_world(world, edited, ROOM) : muster_save_character(world, crowd[0], edited, ROOM);
    size_t saved_size = muster_save_world(world, before, ROOM);
    require(edited_size > 0 && saved_size <= ROOM && !muster_restore_world(world, data, size));
    if (size > 0) {
        apply_edits(edited, edited_size, data + 1, size - 1);
    }
    if (whole ? muster_restore_world(world, edited, edited_size)
              : muster_restore_character(world, crowd[1], edited, edited_size)) {
        play(world);
    } else {
        require(muster_save_world(world, after, ROOM) == saved_size &&
                memcmp(before, after, saved_size) == 0);
    }
    muster_world_destroy(world);
    return 0;
}
