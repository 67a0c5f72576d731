// Saving a world, playing on, and going back to play the same frames again.
#include "common.h"

// Returns how far he gets.
static float charge(scene game) {
    set_float(game, "forward", 3.5F);
    run_frames(game, 60);
    muster_transform place;
    check(game, muster_get_transform(game.world, game.hero, &place));
    return place.translation.z;
}

int main(int count, char **arguments) {
    require(count == 2, "usage: example_rewind PLAYER.muster");
    scene game = open_scene(arguments[1], NULL);
    check(game, muster_set_root_motion(game.world, game.hero, MUSTER_ROOT_MOTION_APPLY));
    set_float(game, "forward", 1.2F);
    run_frames(game, 30);

    size_t size = muster_save_world(game.world, NULL, 0);
    void *snapshot = malloc(size);
    require(snapshot != NULL, "out of memory");
    check(game, muster_save_world(game.world, snapshot, size) == size);

    float first = charge(game);
    check(game, muster_restore_world(game.world, snapshot, size));
    printf("The replay ends in %s place\n", charge(game) == first ? "the same" : "another");
    free(snapshot);
    close_scene(game);
    return 0;
}
