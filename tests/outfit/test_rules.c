// Tags and rules, items that fill several slots, and random looks: in a world, and as the tools work them
// out.
#include "outfit/shop.h"

#include <string.h>

#define WEARING(...) ((const char *const[]){__VA_ARGS__, NULL})

// Each part is a ring of its own radius, by which it is found in a mesh.
static const char *const part_names[] = {"long", "short", "beard", "hood", "shirt", "trousers", "gown"};

enum {
    LONG = 1,
    SHORT = 2,
    BEARD = 4,
    HOOD = 8,
    SHIRT = 16,
    TROUSERS = 32,
    GOWN = 64
};

#define ITEM(name, slot, set, more)                                                                          \
    "'" name "': {'parameters': {'containers': 'worn', 'slots': '" slot "', 'set': {" set "}}" more "},"

static const char wardrobe[] =
    "'body': 'body.glb', 'containers': [{'worn': ['head', 'torso', 'legs', 'chin']}, {'held': ['left', "
    "'right']}, {'bag': 1}],"
    "'required_slots': 'legs', 'parts': {'long': {'file': '0.glb', 'cover': false}, 'short': {'file': "
    "'1.glb', 'cover': false},"
    "'beard': {'file': '2.glb', 'cover': false}, 'hood': {'file': '3.glb', 'cover': false, 'tags': 'hooded'},"
    "'shirt': {'file': '4.glb', 'cover': false}, 'trousers': {'file': '5.glb', 'cover': false}, 'gown': "
    "{'file': '6.glb', 'cover': false}},"
    "'parameters': {'hair': {'type': 'option', 'parts': 'long', 'default': 'long'}, 'beard': {'type': "
    "'bool', 'parts': 'beard'},"
    "'hood': {'type': 'bool', 'parts': 'hood'}, 'top': {'type': 'option', 'parts': ['shirt', 'gown']},"
    "'legs': {'type': 'bool', 'parts': 'trousers'}, 'girth': {'type': 'float', 'morph': 'wide'},"
    "'indoors': {'type': 'bool', 'parts': []}, 'skin': {'type': 'colour', 'region': 'all', 'palette': [[1, "
    "0, 0], [0, 1, 0]]}},"
    "'items': {" ITEM("beard", "chin", "'beard': true", ", 'tags': 'whiskers'")
        ITEM("hood", "head", "'hood': true", "") ITEM("shirt", "torso", "'top': 'shirt'", "")
            ITEM("trousers", "legs", "'legs': true", "")
                ITEM("gown", "torso", "'top': 'gown'",
                     ", 'fills': 'legs'") "'helm': {'tags': 'closed', 'visual': {'slots': 'head', 'file': "
                                          "'prop.glb', 'socket': 'upper'}},"
                                          "'pike': {'fills': ['left', 'right'], 'visual': {'slots': 'right', "
                                          "'file': 'prop.glb', 'socket': 'attachment.hand'}},"
                                          "'torch': {'visual': {'slots': 'left', 'file': 'prop.glb', "
                                          "'socket': 'attachment.back'}}},"
                                          "'rules': [{'when': 'hooded', 'swap': {'long': 'short'}}, {'when': "
                                          "'closed', 'unless': 'indoors', 'suppress': ['long', 'whiskers']}]";

static float radius_of(size_t part) {
    return 0.15F + 0.05F * (float)part;
}

static void open_shop(muster_job *job, test_shop *shop) {
    test_save(job, test_body(job, 11), "body.glb");
    test_save(job, test_unskinned_sleeve(job, 0.01F, 0, 0.5F), "prop.glb");
    for (size_t i = 0; i < MU_COUNT(part_names); i++) {
        test_save(job, test_sleeve(job, radius_of(i), 0, 0.1F), mu_arena_format(&job->arena, "%zu.glb", i));
    }
    test_shop_open(job, wardrobe, shop);
}

// The float widens a part by less than half the step between two.
static uint32_t parts_drawn(test_shop *shop) {
    const muster_mesh *mesh = test_shop_mesh(shop, true, NULL);
    uint32_t parts = 0;
    for (size_t i = 0; i < (size_t)mesh->vertex_count * MU_COUNT(part_names); i++) {
        mu_vec3 at = mesh->positions[i / MU_COUNT(part_names)];
        size_t part = i % MU_COUNT(part_names);
        parts |= (uint32_t)(fabsf(hypotf(at.x, at.z) - radius_of(part)) < 0.024F) << part;
    }
    return parts;
}

static uint32_t parts_by_tools(muster_job *job, test_shop *shop, const char *const *items) {
    bool worn[MU_MAX_WARDROBE_PARTS];
    test_choose_look(job, &shop->fitting, items);
    mu_wardrobe_find_worn(&shop->fitting.wardrobe, shop->fitting.look, worn);
    mu_names names = MU_NAMES("part", shop->fitting.wardrobe.parts.items, shop->fitting.wardrobe.parts.count);
    uint32_t parts = 0;
    for (size_t i = 0; i < MU_COUNT(part_names); i++) {
        parts |= (uint32_t)worn[mu_names_find(names, part_names[i])] << i;
    }
    return parts;
}

// Each item is written as for --wear, with its place.
static void assert_look(muster_job *job, test_shop *shop, const char *const *items, uint32_t expected) {
    assert_true(muster_despawn(shop->world, shop->character));
    shop->character = muster_spawn(shop->world, shop->kind, NULL);
    for (const char *const *text = items; *text; text++) {
        char *item = mu_arena_string(&job->arena, *text);
        char *container = strchr(item, '@');
        char *slot = strchr(item, '/');
        *container++ = *slot++ = '\0';
        assert_true(muster_place_item(shop->world, shop->character, container, slot, item));
    }
    assert_int_equal(parts_drawn(shop), expected);
    assert_int_equal(parts_by_tools(job, shop, items), expected);
}

static void tags_swap_and_suppress_parts(void **state) {
    muster_job *job = *state;
    test_shop shop;
    open_shop(job, &shop);
    assert_look(job, &shop, WEARING("beard@worn/chin"), LONG | BEARD);
    assert_look(job, &shop, WEARING("hood@worn/head", "beard@worn/chin"), SHORT | HOOD | BEARD);
    assert_look(job, &shop, WEARING("beard@worn/chin", "helm@bag/1"), LONG | BEARD);
    assert_look(job, &shop, WEARING("beard@worn/chin", "helm@worn/head"), 0);
    assert_true(muster_set_look_bool(shop.world, shop.character, "indoors", true));
    assert_int_equal(parts_drawn(&shop), LONG | BEARD);
    test_shop_close(&shop);
}

static void a_worn_part_turns_its_tag_on(void **state) {
    test_shop shop;
    open_shop(*state, &shop);
    for (int worn = 0; worn < 2; worn++) {
        muster_vec3 value;
        assert_true(muster_set_look_bool(shop.world, shop.character, "hood", worn));
        assert_true(muster_get_look_value(shop.world, shop.character, "hooded", &value));
        assert_true(value.x == (float)worn);
    }
    test_shop_close(&shop);
}

static void assert_placed(test_shop *shop, const char *container, const char *slot, const char *expected) {
    const char *item = muster_get_placed_item(shop->world, shop->character, container, slot);
    assert_string_equal(item ? item : "", expected);
}

static void an_item_fills_several_slots(void **state) {
    muster_job *job = *state;
    test_shop shop;
    open_shop(job, &shop);
    assert_look(job, &shop, WEARING("gown@worn/torso", "trousers@worn/legs"), LONG | TROUSERS);
    assert_placed(&shop, "worn", "torso", "");
    assert_look(job, &shop, WEARING("gown@bag/1", "trousers@worn/legs", "shirt@worn/torso"),
                LONG | TROUSERS | SHIRT);
    assert_look(job, &shop, WEARING("shirt@worn/torso", "trousers@worn/legs", "gown@worn/legs"), LONG | GOWN);
    assert_placed(&shop, "worn", "torso", "gown");
    assert_placed(&shop, "worn", "legs", "gown");
    assert_true(muster_place_item(shop.world, shop.character, "worn", "legs", NULL));
    assert_int_equal(parts_drawn(&shop), LONG);

    assert_look(job, &shop, WEARING("torch@held/left", "pike@held/right"), LONG);
    assert_placed(&shop, "held", "left", "pike");
    assert_int_equal(muster_get_frame(shop.world)->instance_count, 2);
    assert_true(muster_place_item(shop.world, shop.character, "held", "left", NULL));
    assert_null(test_shop_mesh(&shop, false, NULL));
    test_shop_close(&shop);
}

static void a_random_look_is_valid_and_depends_on_its_seed_alone(void **state) {
    test_shop shop;
    open_shop(*state, &shop);
    uint32_t looks[40];
    uint32_t ever = 0;
    uint32_t always = UINT32_MAX;
    for (uint32_t seed = 0; seed < MU_COUNT(looks); seed++) {
        assert_true(muster_set_random_look(shop.world, shop.character, seed));
        uint32_t parts = looks[seed] = parts_drawn(&shop);
        assert_true(!(parts & GOWN) != !(parts & TROUSERS));
        assert_false(parts & GOWN && parts & SHIRT);
        assert_true(!(parts & HOOD) == !(parts & SHORT));
        assert_placed(&shop, "bag", "1", "");
        muster_vec3 skin;
        assert_true(muster_get_look_value(shop.world, shop.character, "skin", &skin));
        assert_true(skin.x + skin.y == 1 && skin.z == 0);
        ever |= parts;
        always &= parts;
    }
    assert_int_equal(ever, 2 * GOWN - 1);
    assert_int_equal(always, 0);
    for (uint32_t seed = MU_COUNT(looks); seed-- > 0;) {
        assert_true(muster_set_random_look(shop.world, shop.character, seed));
        assert_int_equal(parts_drawn(&shop), looks[seed]);
    }
    test_shop_close(&shop);
}

// The trousers would leave the torso's only item no room, whether or not the legs are required too.
static void a_random_look_fills_a_required_slot_whose_item_needs_another(void **state) {
    static const char *const required[] = {"'torso'", "['torso', 'legs']"};
    muster_job *job = *state;
    test_save(job, test_body(job, 11), "body.glb");
    test_save(job, test_unskinned_sleeve(job, 0.01F, 0, 0.5F), "prop.glb");
    for (size_t i = 0; i < MU_COUNT(required); i++) {
        test_shop shop;
        test_shop_open(
            job,
            mu_arena_format(
                &job->arena,
                "'body': 'body.glb', 'containers': {'worn': ['torso', 'legs']}, 'required_slots': %s, "
                "'items': {"
                "'gown': {'fills': 'legs', 'visual': {'slots': 'torso', 'file': 'prop.glb', 'socket': "
                "'upper'}},"
                "'trousers': {'visual': {'slots': 'legs', 'file': 'prop.glb', 'socket': 'upper'}}}",
                required[i]),
            &shop);
        for (uint32_t seed = 0; seed < 100; seed++) {
            assert_true(muster_set_random_look(shop.world, shop.character, seed));
            assert_placed(&shop, "worn", "torso", "gown");
        }
        test_shop_close(&shop);
    }
}

static void a_wardrobe_describes_itself(void **state) {
    test_shop shop;
    open_shop(*state, &shop);
    const muster_wardrobe *described = muster_get_wardrobe(shop.world, shop.kind);
    assert_int_equal(described->slot_count, 7);
    assert_string_equal(described->slots[5].container, "held");
    assert_string_equal(described->slots[5].name, "right");
    assert_int_equal(described->item_count, 8);
    assert_string_equal(described->items[1], "gown");
    mu_names names = MU_NAMES("parameter", described->parameters, described->parameter_count);
    const muster_look_parameter *top = &described->parameters[mu_names_find(names, "top")];
    assert_int_equal(top->choice_count, 3);
    assert_string_equal(top->choices[2], "gown");
    assert_int_equal(described->parameters[mu_names_find(names, "closed")].type, MUSTER_LOOK_TAG);
    assert_true(described->parameters[mu_names_find(names, "girth")].max == 1);
    assert_false(muster_get_look_value(shop.world, shop.character, "gerth", &(muster_vec3){0}));
    test_shop_close(&shop);
}

static void mistakes_are_refused_by_name(void **state) {
    static const char *const cases[][2] = {
        {"'rules': {'when': 'hod', 'suppress': 'a'}", "no tag is named 'hod'; did you mean 'hood'?"},
        {"'rules': {'when': 'hood', 'suppress': 'aa'}", "did you mean 'a'?"},
        {"'rules': {'when': 'hood', 'swap': {'a': 'b'}}", "no part is named 'b'"},
        {"'rules': {'suppress': 'a'}", "a rule needs tags"},
        {"'parameters': {'hood': {'type': 'bool', 'parts': 'a'}}", "a parameter is named 'hood' too"},
        {"'required_slots': 'hed'", "did you mean 'head'?"},
        {"'items': {'x': {'fills': 'hand', 'visual': {'slots': 'head', 'file': 'f', 'socket': 's'}}}",
         "'x' has no effect in the container"},
        {"'parameters': {'c': {'type': 'colour', 'region': 'all', 'channel': 'g'}}", "add 'mask'"},
        {"'parameters': {'c': {'type': 'colour', 'region': 'all', 'replace': 'brown'}}",
         "'replace' must be a colour"},
        {"'parameters': {'v': {'type': 'variant', 'region': 'all', 'textures': {'none': 'a.png'}}}",
         "rename the variant"},
    };
    muster_job *job = *state;
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        test_fitting fitting;
        assert_false(
            test_fit(job,
                     mu_arena_format(&job->arena,
                                     "'body': 'b.glb', 'parts': {'a': {'file': 'a.glb', 'tags': 'hood'}},"
                                     "'containers': {'worn': 'head', 'held': 'hand'}, %s",
                                     cases[i][0]),
                     &fitting));
        assert_contains(job->error.message, "wardrobe.json:1: ");
        assert_contains(job->error.message, cases[i][1]);
        test_fitting_clear(&fitting);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(tags_swap_and_suppress_parts),
        TEST_WITH_JOB(an_item_fills_several_slots),
        TEST_WITH_JOB(a_random_look_is_valid_and_depends_on_its_seed_alone),
        TEST_WITH_JOB(a_worn_part_turns_its_tag_on),
        TEST_WITH_JOB(a_random_look_fills_a_required_slot_whose_item_needs_another),
        TEST_WITH_JOB(a_wardrobe_describes_itself),
        TEST_WITH_JOB(mistakes_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
