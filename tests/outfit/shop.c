#include "outfit/shop.h"

#include "runtime/world/hooks.h"
#include "tools/outfit/storing.h"

void test_shop_open(muster_job *job, const char *members, test_shop *shop) {
    assert_done(job, test_fit(job, members, &shop->fitting));
    shop->baked = mu_wardrobe_bake(job, &shop->fitting.fitted, NULL);
    assert_done(job, shop->baked);
    size_t size;
    const void *data = muster_baked_data(shop->baked, &size);
    shop->asset = muster_asset_load(data, size, NULL, NULL);
    shop->world = muster_world_create(NULL, NULL);
    shop->kind = muster_prepare(shop->world, shop->asset, NULL, NULL);
    shop->character = muster_spawn(shop->world, shop->kind, NULL);
    assert_true(shop->character.generation != 0);
}

void test_shop_close(test_shop *shop) {
    muster_error error;
    assert_true(mu_world_validate(shop->world, &error));
    muster_world_destroy(shop->world);
    muster_asset_destroy(shop->asset);
    muster_baked_destroy(shop->baked);
    test_fitting_clear(&shop->fitting);
}

const muster_mesh *test_shop_mesh(test_shop *shop, bool skinned, const muster_instance **instance) {
    assert_true(muster_finish_outfits(shop->world) && muster_update(shop->world, 0));
    const muster_frame *frame = muster_get_frame(shop->world);
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        if ((batch->mesh->influence_count > 0) == skinned) {
            if (instance) {
                *instance = muster_frame_instance(frame, batch->first_instance);
            }
            return batch->mesh;
        }
    }
    return NULL;
}
