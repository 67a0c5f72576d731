// A look-at, a foot on a step, and a second hand on a weapon.
#include "common.h"

static double foot_height(scene game) {
    muster_transform foot;
    check(game, muster_get_joint(game.world, game.hero, find(game, MUSTER_NAME_JOINT, "foot_l"),
                                 MUSTER_SPACE_WORLD, &foot));
    return foot.translation.y;
}

int main(int count, char **arguments) {
    require(count == 2, "usage: example_ik PLAYER.muster");
    scene game = open_scene(arguments[1], NULL);
    muster_ik_target gaze;
    muster_ik_target_init(&gaze, sizeof gaze);
    gaze.position = (muster_vec3){2, 1.7F, 2};

    muster_ik_target step; // from the host's ray cast
    muster_ik_target_init(&step, sizeof step);
    step.position = (muster_vec3){0, 0.2F, 0};
    step.normal = (muster_vec3){0, 1, 0};

    muster_ik_target grip;
    muster_ik_target_init(&grip, sizeof grip);
    grip.space = MUSTER_SPACE_LOCAL; // that of the chain's socket
    grip.position = (muster_vec3){0.06F, -0.03F, 0.08F};

    run_frames(game, 1);
    double before = foot_height(game);
    check(game,
          muster_set_ik(game.world, game.hero, find(game, MUSTER_NAME_IK_CHAIN, "gaze"), &gaze) &&
              muster_set_ik(game.world, game.hero, find(game, MUSTER_NAME_IK_CHAIN, "left_leg"), &step) &&
              muster_set_ik(game.world, game.hero, find(game, MUSTER_NAME_IK_CHAIN, "left_arm"), &grip));
    run_frames(game, 1);
    printf("The foot rose by %.2f m\n", foot_height(game) - before);
    close_scene(game);
    return 0;
}
