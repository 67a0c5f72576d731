// A second body on the first one's clips, riding its back, and a sword that is dropped.
#include "common.h"

int main(int count, char **arguments) {
    require(count == 4, "usage: example_riders PLAYER.muster BODY.muster SWORD.muster");
    scene game = open_scene(arguments[1], NULL);
    loaded body_file = load_with(arguments[2], game.file.asset);
    loaded sword_file = load(arguments[3]);
    muster_character rider =
        muster_spawn(game.world, muster_prepare(game.world, body_file.asset, NULL, NULL), NULL);
    muster_item sword =
        muster_spawn_item(game.world, muster_prepare(game.world, sword_file.asset, NULL, NULL));
    uint32_t back = find(game, MUSTER_NAME_SOCKET, "attachment.back");
    uint32_t hand = find(game, MUSTER_NAME_SOCKET, "attachment.right.sword");
    check(game, muster_mount(game.world, rider, game.hero, back, NULL) &&
                    muster_attach(game.world, sword, game.hero, hand, NULL) &&
                    muster_drop(game.world, sword, NULL) &&
                    muster_set_root_motion(game.world, game.hero, MUSTER_ROOT_MOTION_APPLY));
    set_float(game, "forward", 3.5F);
    run_frames(game, 120);

    muster_transform place;
    muster_item_state dropped;
    check(game, muster_get_transform(game.world, rider, &place) &&
                    muster_get_item_state(game.world, sword, &dropped, sizeof dropped));
    printf("The rider is %.0f m past the sword\n", (double)(place.translation.z - dropped.transform.m[2][3]));

    muster_world_destroy(game.world);
    unload(sword_file);
    unload(body_file); // before its clip set
    unload(game.file);
    return 0;
}
