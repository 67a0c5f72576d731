// A world that poses nothing, and is steered and read through arrays, as a server or a script would.
#include "common.h"

#define CROWD 500

int main(int count, char **arguments) {
    require(count == 2, "usage: example_server PLAYER.muster");
    muster_world_options options;
    muster_world_options_init(&options, sizeof options);
    options.no_posing = true;
    scene game = open_scene(arguments[1], &options);

    static muster_character crowd[CROWD];
    static float speeds[CROWD];
    for (uint32_t i = 0; i < CROWD; i++) {
        crowd[i] = i == 0 ? game.hero : muster_spawn(game.world, game.kind, NULL);
        speeds[i] = i % 2 ? 3.5F : 1.2F;
        check(game, muster_set_root_motion(game.world, crowd[i], MUSTER_ROOT_MOTION_APPLY));
    }
    uint32_t forward = find(game, MUSTER_NAME_PARAMETER, "forward");
    check(game, muster_set_parameters(game.world, crowd, forward, speeds, CROWD) == CROWD);
    run_frames(game, 120);

    static muster_transform places[CROWD];
    check(game, muster_get_transforms(game.world, crowd, places, CROWD) == CROWD);
    printf("A runner went %.0f m, and %u were posed\n", (double)places[1].translation.z,
           muster_get_frame(game.world)->posed_count);
    close_scene(game);
    return 0;
}
