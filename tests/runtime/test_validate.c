// The validator must notice each kind of damage that it is there for.
#include "runtime/world/world.h"
#include "stage.h"

// Adds to a number in the world, expects the named check to fail, and puts the number back.
static void assert_caught(const muster_world *world, uint32_t *number, uint32_t change, const char *check) {
    muster_error error;
    *number += change;
    bool valid = mu_world_validate(world, &error);
    *number -= change;
    assert_false(valid);
    assert_contains(error.message, check);
    assert_world_valid(world);
}

static void a_corrupted_world_is_caught(void **state) {
    test_stage *stage = *state;
    muster_world *world = stage->world;
    muster_character characters[3];
    muster_item items[3];
    for (int i = 0; i < 3; i++) {
        characters[i] = muster_spawn(world, stage->puppet.kind, NULL);
        items[i] = muster_spawn_item(world, stage->rod.kind);
    }
    assert_true(muster_attach(world, items[0], characters[0], 0, NULL));
    assert_true(muster_attach_to_item(world, items[1], items[0], 0, NULL));
    assert_true(muster_set_morph(world, characters[0], 0, 1));
    assert_true(muster_mount(world, characters[1], characters[0], 0, NULL));
    assert_true(muster_despawn(world, characters[2]));
    test_step(stage, 0.1F);

    mu_kind *kind = mu_kind_at(world, stage->puppet.kind.index);
    mu_character *first = mu_character_at(world, 0);
    mu_character *second = mu_character_at(world, 1);
    const uint32_t minus_one = UINT32_MAX;
    assert_caught(world, &kind->ref_count, 1, "check_kinds");
    assert_caught(world, &kind->ref_count, minus_one, "check_kinds");
    assert_caught(world, &mu_skeleton_at(world, kind->skeleton)->joint_uses[0], 1, "joint_uses");
    assert_caught(world, &kind->mesh_set->ref_count, 1, "check_mesh_sets");
    assert_caught(world, &kind->mesh_set->ref_count, minus_one, "check_mesh_sets");
    assert_caught(world, &world->characters.pool.first_free, minus_one, "characters.pool");
    assert_caught(world, &second->palette, first->palette - second->palette, "claim_slot");
    assert_caught(world, &world->palettes.size_classes.items[0].total, 1, "check_palettes");
    assert_caught(world, &mu_extras_at(world, 1)->ride->depth, 1, "check_ride");
    assert_caught(world, &mu_skeleton_at(world, kind->skeleton)->ref_count, 1, "check_skeletons");
    assert_caught(world, &mu_item_at(world, 1)->next, 1, "check_item_list"); // a cycle
    assert_caught(world, &mu_item_link_at(world, 1)->depth, 1, "depth");
    assert_caught(world, &world->output.batches.items[0].instance_count, 100, "check_frame");
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST_ON_STAGE(a_corrupted_world_is_caught)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
