// A 2D blend under an additive aim, a hit that interrupts, and a clip played from code on one layer.
#include "common.h"

static void print_clips(scene game, const char *title) {
    muster_playing_clip clips[MUSTER_MAX_PLAYING_CLIPS];
    uint32_t count = muster_get_playing_clips(game.world, game.hero, clips, MUSTER_MAX_PLAYING_CLIPS);
    printf("%s:", title);
    for (uint32_t i = 0; i < count; i++) {
        printf(" %s %.2f", muster_asset_clip(game.file.asset, clips[i].clip)->name, (double)clips[i].weight);
    }
    printf("\n");
}

int main(int count, char **arguments) {
    require(count == 2, "usage: example_layers PLAYER.muster");
    scene game = open_scene(arguments[1], NULL);
    set_float(game, "forward", 0.8F);
    set_float(game, "leftward", 0.4F);
    set_float(game, "yaw", 30);
    check(game, muster_set_bool(game.world, game.hero, find(game, MUSTER_NAME_PARAMETER, "aiming"), true));
    run_frames(game, 60);
    print_clips(game, "Strafing and aiming");

    check(game, muster_trigger(game.world, game.hero, find(game, MUSTER_NAME_PARAMETER, "hit")));
    run_frames(game, 1);
    print_clips(game, "A frame after a hit");

    muster_play_options once;
    muster_play_options_init(&once, sizeof once);
    once.fade = 0.1F;
    once.loop = false;
    once.resume = true;
    check(game, muster_play_on_layer(game.world, game.hero, find(game, MUSTER_NAME_LAYER, "weapon"),
                                     find(game, MUSTER_NAME_CLIP, "Attack"), &once));
    run_frames(game, 45);
    print_clips(game, "Swinging from code");
    run_frames(game, 45);
    print_clips(game, "Back in the controller");
    close_scene(game);
    return 0;
}
