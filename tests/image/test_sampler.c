#include "support/testing.h"
#include "tools/image/sampler.h"

static float red_at(mu_texture_wrap wrap, bool nearest, double x) {
    uint8_t black_then_white[] = {0, 0, 0, 255, 255, 255, 255, 255};
    float decode[256];
    mu_decode_table(true, decode);
    mu_texture_sampler sampler = {{2, 1, black_then_white}, {wrap, wrap}, nearest, decode};
    float colour[4] = {0};
    mu_texture_accumulate(&sampler, x, 0.3, 1, colour);
    assert_near(colour[3], 1, 1e-6);
    return colour[0];
}

static void texels_blend_in_linear_light_and_wrap_by_their_mode(void **state) {
    (void)state;
    assert_near(red_at(MU_TEXTURE_CLAMP, false, 0.75), 0.25, 1e-6);
    assert_near(red_at(MU_TEXTURE_CLAMP, true, 0.75), 0, 1e-6);
    assert_near(red_at(MU_TEXTURE_CLAMP, false, 3.5), 1, 1e-6);
    assert_near(red_at(MU_TEXTURE_REPEAT, false, -0.5), 1, 1e-6);
    assert_near(red_at(MU_TEXTURE_REPEAT, false, 2), 0.5, 1e-6);
    assert_near(red_at(MU_TEXTURE_MIRROR, false, 2), 1, 1e-6);
    assert_near(red_at(MU_TEXTURE_MIRROR, false, 3.5), 0, 1e-6);
    assert_near(red_at(MU_TEXTURE_REPEAT, false, NAN), 0, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(texels_blend_in_linear_light_and_wrap_by_their_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
