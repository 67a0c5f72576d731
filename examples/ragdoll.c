// Picking a bone with a ray, and handing the whole pose to physics and back.
#include "common.h"

int main(int count, char **arguments) {
    require(count == 2, "usage: example_ragdoll PLAYER.muster");
    scene game = open_scene(arguments[1], NULL);
    run_frames(game, 1);
    muster_ray shot = {.origin = {0, 1.68F, 5}, .direction = {0, 0, -1}, .max_distance = 100};
    muster_hit hit;
    require(muster_pick(game.world, &shot, &hit, sizeof hit), "the shot missed");
    printf("Hit the %s at %.1f m\n", muster_asset_joint(game.file.asset, hit.joint)->name,
           (double)hit.distance);

    uint32_t joint_count = muster_asset_get_info(game.file.asset)->joint_count;
    muster_transform *bodies = calloc(joint_count, sizeof *bodies);
    require(bodies != NULL, "out of memory");
    check(game, muster_get_pose(game.world, hit.character, MUSTER_SPACE_WORLD, bodies, joint_count));
    for (int frame = 0; frame < 10; frame++) {
        for (uint32_t i = 0; i < joint_count; i++) {
            bodies[i].translation.z -= 0.05F; // a game's physics would go here
        }
        check(game, muster_evaluate(game.world, 1.0F / 60) &&
                        muster_set_pose(game.world, hit.character, MUSTER_SPACE_WORLD, bodies, joint_count) &&
                        muster_commit(game.world));
    }
    free(bodies);
    close_scene(game);
    return 0;
}
