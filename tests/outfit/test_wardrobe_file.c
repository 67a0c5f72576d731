#include "support/testing.h"
#include "tools/outfit/wardrobe.h"

#include <string.h>

// Single quotes stand for double ones.
static bool parse(muster_job *job, const char *text, mu_wardrobe *wardrobe) {
    char json[2048] = {0};
    for (size_t i = 0; text[i]; i++) {
        json[i] = (char)(text[i] == '\'' ? '"' : text[i]);
    }
    return mu_wardrobe_parse(job, "w/x.json", (mu_bytes){(const uint8_t *)json, strlen(json)}, wardrobe);
}

#define HEAD                                                                                                 \
    "{'version': 1, 'body': 'b.glb', 'containers': [{'worn': ['head', 'feet']}, {'bag': 2.0}],\r\n"          \
    "'parts': {'boots': {'file': 'p\\\\a.glb'}, 'clogs': {'file': 'b.glb'}},\r\n"
#define FEET "'parameters': {'feet': {'type': 'option', 'parts': ['boots', 'clogs']}},\n"

static void mistakes_get_their_line_and_the_nearest_name(void **state) {
    static const char *const cases[][2] = {
        {"'item': {}", "x.json:3:|did you mean \"items\""},
        {"'parameters': {'a': {'type': 'color'}}", "x.json:3:|did you mean 'colour'"},
        {"'parameters': {'a': {'type': 'bool',\n'parts': 'boot'}}", "x.json:4:|did you mean 'boots'"},
        {"'parameters': {'a': {'type': 'option', 'parts': ['boots', 'boots']}}", "x.json:3:|twice"},
        {"'parameters': {'a': {'type': 'option', 'parts': 'boots', 'default': 'clogs'}}",
         "x.json:3:|'clogs'"},
        {"'parameters': {'a': {'type': 'float', 'morph': 'm', 'default': 2}}", "x.json:3:|from 0 to 1"},
        {"'parameters': {'a': {'type': 'colour', 'region': 'all', 'default': '#12345'}}",
         "x.json:3:|#rrggbb"},
        {"'parameters': {'a': {'type': 'colour', 'region': {'of': 'clog'}}}", "x.json:3:|'clogs'"},
        {"'parameters': {'a': {'type': 'colour', 'region': 'box:1,2'}}", "x.json:3:|two corners"},
        {FEET "'items': {'a': {'parameters': {'set': {'foot': 'boots'}}}}", "x.json:4:|did you mean 'feet'"},
        {FEET "'items': {'a': {'parameters': {'set': {'feet':\n'bots'}}}}", "x.json:5:|did you mean 'boots'"},
        {FEET "'items': {'a': {'parameters': {'slots': 'fet', 'set': {}}}}", "x.json:4:|did you mean 'feet'"},
        {FEET "'items': {'a': {'parameters': {'containers': 'bag', 'slots': 'feet', 'set': {}}}}",
         "x.json:4:|no container"},
        {"'items': {'a': {'visual': {'file': 'a.glb'}}}", "x.json:3:|socket"},
        {"'items': {'a': {'visual': true}}", "x.json:|visual"},
        {"'controller': ''", "x.json:3:|is empty"},
        {"'controller': 'https://example.invalid/c.json'", "x.json:3:|fetches nothing"},
        {"'controller': '\\\\\\\\server\\\\c.json'", "x.json:3:|fetches nothing"},
    };
    muster_job *job = *state;
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        mu_wardrobe wardrobe;
        assert_false(parse(job, mu_arena_format(&job->arena, HEAD "%s}", cases[i][0]), &wardrobe));
        size_t length = strcspn(cases[i][1], "|");
        assert_contains(job->error.message, mu_arena_substring(&job->arena, cases[i][1], length));
        assert_contains(job->error.message, cases[i][1] + length + 1);
        mu_arena_clear(&wardrobe.arena);
    }
}

static const char sound[] =
    "\xEF\xBB\xBF" HEAD "'parameters': {'feet': {'type': 'option', 'parts': ['boots', 'clogs']},"
    "'dye': {'type': 'colour', 'region': {'of': 'boots', 'bones': ['a', 'b']}, 'default': '#ff8000'}},"
    "'items': {'boots': {'parameters': {'containers': 'worn', 'set': {'feet': 'boots'}}},"
    "'clogs': {'parameters': {'set': {'feet': 'clogs'}}, 'visual': {'file': 'c.glb', 'socket': 's'}}}}";

static void the_later_slot_wins(void **state) {
    muster_job *job = *state;
    mu_wardrobe wardrobe;
    assert_done(job, parse(job, sound, &wardrobe));
    assert_string_equal(wardrobe.parts.items[1].path, "w/p/a.glb");
    assert_near(wardrobe.parameters.items[0].initial.numbers[1], 0.2159, 1e-4);
    static const struct {
        const char *first, *second;
        float feet;
    } cases[] = {{"boots@worn/feet", "clogs@worn/head", 1},
                 {"clogs@bag/1", "boots", 2},
                 {"boots@bag/2", "boots@bag/1", 0}};
    for (size_t i = 0; i < MU_COUNT(cases); i++) {
        mu_item_placement placed[2];
        mu_look_value look[2];
        assert_done(job, mu_wardrobe_place_item(job, &wardrobe, cases[i].first, placed, 0, &placed[0]));
        assert_done(job, mu_wardrobe_place_item(job, &wardrobe, cases[i].second, placed, 1, &placed[1]));
        mu_wardrobe_resolve_look(&wardrobe, placed, 2, look);
        assert_near(look[1].numbers[0], cases[i].feet, 0);
    }
    mu_arena_clear(&wardrobe.arena);
}

static void check_stored_parts(const mu_wardrobe *wardrobe) {
    assert_int_equal(wardrobe->parts.count, 3);
    const mu_wardrobe_part *a = &wardrobe->parts.items[1];
    const mu_wardrobe_part *b = &wardrobe->parts.items[2];
    assert_string_equal(a->meshes.items[0], "m*");
    assert_true(a->layer == 2 && !a->covers && b->layer == 1 && b->covers);
    assert_true(a->removes.count == 2 && a->removes.items[0].overlap && a->removes.items[1].capped);
    assert_vec3_near(a->removes.items[1].box.max, mu_v3(1, 1, 1), 0);
    assert_contains(b->path, "/wardrobe/b/b.glb");
    const mu_region *hidden = b->removes.items;
    assert_true(hidden->of == 1 && hidden->has_box && hidden->overlap && !hidden->capped);
    assert_string_equal(hidden->bones.items[0], "x+");
    assert_string_equal(hidden->meshes.items[0], "m");
    assert_string_equal(hidden->materials.items[0], "n");
    assert_contains(hidden->mask, "/wardrobe/m.png");
}

static void check_stored_look(const mu_wardrobe *wardrobe, uint32_t slot, const float *firsts) {
    mu_look_value look[4];
    assert_int_equal(wardrobe->parameters.count, MU_COUNT(look));
    mu_wardrobe_resolve_look(wardrobe, &(mu_item_placement){0, slot}, 1, look);
    for (size_t i = 0; i < MU_COUNT(look); i++) {
        assert_near(look[i].numbers[0], firsts[i], 1e-4);
    }
}

static void a_stored_file_of_version_1_keeps_its_meaning(void **state) {
    muster_job *job = *state;
    mu_wardrobe wardrobe;
    const char *path = test_source_path(job, "tests/fuzz/corpus/wardrobe/version_1.json");
    assert_done(job, mu_wardrobe_read(job, path, &wardrobe));
    assert_contains(wardrobe.parts.items[MU_BODY].path, "/wardrobe/b.glb");
    assert_contains(wardrobe.controller, "/wardrobe/c.json");
    assert_string_equal(wardrobe.levels.items[0], "0.5:2");
    assert_int_equal(wardrobe.atlas_side, 512);
    check_stored_parts(&wardrobe);
    assert_true(wardrobe.parameters.items[1].range[0] == -1 && wardrobe.parameters.items[1].range[1] == 2);
    assert_int_equal(wardrobe.slots.count, 4);
    assert_string_equal(wardrobe.slots.items[3].name, "2");
    check_stored_look(&wardrobe, 3, (float[]){0.0052F, 0.5F, 1, 0}); // in the bag, so the defaults
    check_stored_look(&wardrobe, 1, (float[]){1, 1, 0, 1});
    const mu_wardrobe_visual *visual = wardrobe.items.items[0].visuals.items;
    assert_string_equal(visual->socket, "s");
    assert_true(visual->filter[0] && !visual->filter[1]);
    assert_true(visual->offset.translation.y == 1 && visual->offset.scale.z == 2);
    mu_arena_clear(&wardrobe.arena);
}

static bool parse_sound(muster_job *job, void *context) {
    mu_wardrobe wardrobe;
    (void)context;
    bool done = parse(job, sound, &wardrobe);
    mu_arena_clear(&wardrobe.arena);
    return done;
}

static void any_allocation_may_fail(void **state) {
    (void)state;
    test_every_allocation_failing(parse_sound, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_JOB(mistakes_get_their_line_and_the_nearest_name),
        TEST_WITH_JOB(the_later_slot_wins),
        TEST_WITH_JOB(a_stored_file_of_version_1_keeps_its_meaning),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
