// Controllers as people type and save them, mistakes included.
#include "fixture.h"

#include "runtime/asset/asset.h"
#include "tools/support/file.h"

#include <string.h>

// Reads ' as ", to keep the cases legible.
static void set_controller(bake_fixture *fixture, const char *text) {
    char *json = mu_arena_string(&fixture->job->arena, text);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    fixture_set_controller(fixture, json);
}

static void assert_each_refused(bake_fixture *fixture, const char *frame, const char *const (*cases)[2],
                                size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *gap = strchr(frame, '@');
        set_controller(fixture, mu_arena_format(&fixture->job->arena, "%.*s%s%s", (int)(gap - frame), frame,
                                                cases[i][0], gap + 1));
        fixture_assert_refused(fixture, cases[i][1]);
    }
}

static void assert_same_bakes(bake_fixture *fixture, const char *const *texts, size_t count) {
    const void *first = NULL;
    for (size_t i = 0; i < count; i++) {
        set_controller(fixture, texts[i]);
        fixture_bake(fixture);
        size_t size;
        const void *data = muster_baked_data(fixture->baked, &size);
        first = first ? first : mu_arena_copy(&fixture->job->arena, data, 1, size);
        assert_memory_equal(data, first, size);
    }
}

static void any_line_ending_and_a_byte_order_mark_give_the_same_bake(void **state) {
    bake_fixture *fixture = *state;
    const char *const texts[] = {
        "{'version': 1,\n'layers': [{'states': {'\xC3\xA9t\xC3\xA9':\n{'clip': 'bend'}}}]}\n",
        ("\xEF\xBB\xBF{'version': 1.0,\r\n'layers': [{'states': {'\\u00e9t\\u00e9':\r\n\t{'clip': "
         "'bend'}}}]}\r\n"),
        "{'layers': [{'states': {'\xC3\xA9t\xC3\xA9':\r{'clip': 'bend'}}}],\r'version': 1}",
    };
    assert_same_bakes(fixture, texts, MU_COUNT(texts));
    assert_int_equal(muster_asset_find(fixture->asset, MUSTER_NAME_STATE, "\xC3\xA9t\xC3\xA9"), 0);
}

static void the_order_of_keys_means_nothing(void **state) {
    bake_fixture *fixture = *state;
    test_add_turn(fixture->model, "sway", 1, mu_v3(1, 0, 0), 1);
    const char *const texts[] = {
        "{'version': 1, 'parameters': {'x': 'float', 'go': 'trigger', 'a': 'float'},"
        " 'clips': {'sway': {'events': [{'name': 's', 'time': 0}]}, 'bend': {'events': [{'name': 'b', "
        "'time': 0}]}},"
        " 'layers': [{'states': {'wait': {'clip': 'sway'}, 'bow': {'clip': 'bend', 'then': 'wait'}},"
        " 'transitions': [{'to': 'bow', 'when': 'go'}]}]}",
        "{'clips': {'bend': {'events': [{'name': 'b', 'time': 0}]}, 'sway': {'events': [{'name': 's', "
        "'time': 0}]}},"
        " 'layers': [{'states': {'bow': {'clip': 'bend', 'then': 'wait'}, 'wait': {'clip': 'sway'}},"
        " 'transitions': [{'to': 'bow', 'when': 'go'}]}],"
        " 'parameters': {'a': 'float', 'go': 'trigger', 'x': 'float'}, 'version': 1}",
    };
    assert_same_bakes(fixture, texts, MU_COUNT(texts));
    assert_int_equal(fixture->asset->controller.layers[0].start,
                     muster_asset_find(fixture->asset, MUSTER_NAME_STATE, "wait"));
}

static void a_clip_with_no_name_or_a_shared_one_goes_by_its_number(void **state) {
    bake_fixture *fixture = *state;
    const char *frame = "{'version': 1, 'layers': [{'states': {'a': {'clip': '@'}}}]}";
    fixture->model->clips.items[0].name = "";
    const char *const nameless[][2] = {{"walk", "goes by its number, such as '#0'"}};
    assert_each_refused(fixture, frame, nameless, MU_COUNT(nameless));
    test_add_turn(fixture->model, "Take 1", 1, mu_v3(1, 0, 0), 1);
    test_add_turn(fixture->model, "Take 1", 1, mu_v3(0, 1, 0), 1);
    const char *const shared[][2] = {{"Take 1", "two clips are named 'Take 1'; write '#1' or '#2'"},
                                     {"#3", "the last is '#2'"}};
    assert_each_refused(fixture, frame, shared, MU_COUNT(shared));
    set_controller(fixture, "{'version': 1, 'layers': [{'states': {'a': {'clip': '#2'}}}]}");
    assert_int_equal(fixture_bake(fixture)->controller.points[0].clip, 2);
}

static void utf_16_is_named_as_the_cause(void **state) {
    bake_fixture *fixture = *state;
    const char *const starts[] = {"\xFF\xFE{\0", "\xFE\xFF\0{", "{\0}\0"};
    for (size_t i = 0; i < MU_COUNT(starts); i++) {
        fixture_set_controller(fixture, "");
        assert_true(
            mu_file_write(fixture->job, "controller.json", (mu_bytes){(const uint8_t *)starts[i], 4}));
        fixture_assert_refused(fixture, "UTF-16");
    }
}

static void broken_json_is_told_with_its_line_and_cause(void **state) {
    const char *const cases[][2] = {
        {"", "controller.json:1: not valid JSON"},
        {"[]", "one object"},
        {"{}", "add \"version\": 2"},
        {"{'version': 3}", "update Muster"},
        {"{'version': '1'}", "a whole number"},
        {"{'version': 1,\r\n\r\n}", ":3: not valid JSON"},
        {"{'version': 1,\n}", "a comma after the last item"},
        {"{\n// hello\n}", "no comments"},
        {"{\xE2\x80\x9Cversion\xE2\x80\x9D: 1}", "curly quotes"},
        {"{'caf\xE9': 1}", "as UTF-8"},
        {"{'version': 1, 'version': 1}", "each key once"},
        {"{'version': 1,\r'clips': {},\r'layer': true}",
         ":3: a controller has no key \"layer\"; did you mean \"layers\"?"},
        {"{'version': 1, 'layers': [{}, {}, {}]}", "a base layer and one over it"},
    };
    assert_each_refused(*state, "@", cases, MU_COUNT(cases));
}

static void mistakes_in_parameters_and_clips_are_named(void **state) {
    const char *const cases[][2] = {
        {"'parameters': {'a': 'triger'}", ":2: no parameter type is named 'triger'; did you mean 'trigger'?"},
        {"'parameters': {'a': {'type': 'bool',\n'default': 1}}", ":3: \"default\" must be true or false"},
        {"'parameters': {'a': {'type': 'trigger', 'default': true}}", "a trigger has no key"},
        {"'parameters': {'a>b': 'bool'}", "without <"},
        {"'parameters': {'a': 'float', 'b': 'float', 'c': 'float', 'd': 'float', 'e': 'float', 'f': 'float', "
         "'g': 'float'}",
         "room for 6 floats"},
        {"'clips': {'bend': {}, '#0': {}}", "'bend' is also listed by its number"},
        {"'clips': {'Bend': {}}", "did you mean 'bend'?"},
        {"'clips': {'bend': {'events': [{'name': 'a\\\\', 'time': 0},\n{'name': 'b', 'time': 2}]}}",
         ":3: \"time\" must be a number from 0 to 1"},
        {"'clips': {'bend': {'events': [{'time': 0}]}}", "\"name\" is missing"},
        {"'clips': {'bend': {'root_motion': {'bone': 'uper'}}}", "did you mean 'upper'?"},
        {"'clips': {'bend': {'root_motion': {'velocity': [0, 1]}}}", "3 numbers"},
        {"'clips': {'bend': {'root_motion': {'velocity': [0, 1, 0]}}}", "over the ground"},
    };
    assert_each_refused(*state, "{'version': 1,\n@}", cases, MU_COUNT(cases));
}

static void mistakes_in_states_are_named(void **state) {
    const char *const cases[][2] = {
        {"", "the layer is empty"},
        {"'b': {'clip': 'bend'}, 'a': {'clip': 'bend'}",
         "say where the layer starts, as in \"start\": \"a\""},
        {"'a': {}", "needs a \"clip\" or a \"blend\""},
        {"'a': {'clip': 'bent'}", ":2: no clip is named 'bent'; did you mean 'bend'?"},
        {"'a': {'clip': 'bend', 'then': 'b'}", "did you mean 'a'?"},
        {"'a': {'clip': 'bend', 'then': 'a', 'loop': true}", "never reaches"},
        {"'a': {'clip': 'bend', 'speed': -1}", "\"speed\" must be a number from 0"},
        {"'a': {'clip': 'bend', 'speed_parameter': 'go'}", "'go' is a trigger"},
        {"'a': {'blend': {'parameter': 'x', 'clips': []}}", "the blend is empty"},
        {"'a': {'blend': {'parameter': 'x', 'clips': [{'clip': 'bend', 'at': 1},\n{'clip': 'bend', 'at': "
         "1}]}}",
         ":3: list a blend's clips so"},
        {"'a': {'clip': 'bend'}}}, {'states': {'a': {}", "two layers have a state 'a'"},
        {"'a': {'clip': 'bend'}}}, {'mask': {'uppr': 1}, 'states': {'b': {}", "did you mean 'upper'?"},
        {"'a': {'clip': 'bend'}}, 'mask': {", "the first layer moves the whole body"},
    };
    assert_each_refused(
        *state, "{'version': 1, 'parameters': {'go': 'trigger', 'x': 'float'},\n'layers': [{'states': {@}}]}",
        cases, MU_COUNT(cases));
}

static void mistakes_in_transitions_are_named(void **state) {
    const char *const cases[][2] = {
        {"'when': 'go'", "\"to\" is missing"},
        {"'to': 'idle'", "taken at once"},
        {"'to': 'idle', 'when': ['go',\n'og']", ":3: no parameter is named 'og'"},
        {"'to': 'idle', 'when': '!go'", "write its name alone"},
        {"'to': 'idle', 'when': 'x'", "compare it"},
        {"'to': 'idle', 'when': 'x > 0,5'", "compare it"},
        {"'to': 'idle', 'when': 'on == true'", "'on' is a bool"},
        {"'to': 'idle', 'when': 3", "text in quotes"},
        {"'to': 'idle', 'from': 'idel', 'when': 'go'", "did you mean 'idle'?"},
        {"'to': 'idle', 'from': 'idle', 'at_end': true", "has no end"},
    };
    assert_each_refused(*state,
                        "{'version': 1, 'parameters': {'go': 'trigger', 'x': 'float', 'on': 'bool'},\n"
                        "'layers': [{'states': {'idle': {'clip': 'bend'}}, 'transitions': [{@}]}]}",
                        cases, MU_COUNT(cases));
}

static void version_1_is_told_what_needs_version_2(void **state) {
    static const char *const cases[][2] = {
        {"'parameters': {'n': 'int'}", "\"version\": 2"},
        {"'parameters': {'x': {'type': 'float', 'smoothing': 1}}", "\"version\": 2"},
        {"'ik': []", "\"version\": 2"},
        {"'layers': [{'states': {'a': {'clip': 'bend'}}}, {'additive': true, 'states': {'b': {}}}]",
         "\"version\": 2"},
        {"'layers': [{'states': {'a': {'clip': 'bend'}}}, {'states': {'b': {}}}, {'states': {'c': {}}}]",
         "\"version\": 2"},
    };
    assert_each_refused(*state, "{'version': 1, @}", cases, MU_COUNT(cases));
}

static void mistakes_in_blends_and_layers_are_explained(void **state) {
    static const char *const cases[][2] = {
        {"{'states': {'b': {'blend': {'parameters': ['x', 'y'], 'clips': []}}}}", "a \"type\""},
        {"{'states': {'b': {'blend': {'parameters': ['x'], 'type': 'freeform'}}}}", "two \"parameters\""},
        {"{'states': {'b': {'blend': {'parameters': ['x', 'y'], 'type': 'freeform', 'clips': [{'clip': "
         "'bend', 'at': [0, 0]}, {'clip': 'bend', 'at': [1, 1]}, {'clip': 'bend', 'at': [2, 2]}]}}}}",
         "one line"},
        {"{'states': {'b': {'blend': {'parameters': ['x', 'y'], 'type': 'directional', 'clips': [{'clip': "
         "'bend', 'at': [1, 0]}, {'clip': 'bend', 'at': [1, 0]}]}}}}",
         "one place"},
        {"{'states': {'b': {'blend': {'parameter': 'x', 'sync': ['stpe'], 'clips': [{'clip': 'bend', 'at': "
         "0}]}}}}",
         "step"},
        {"{'additive': true, 'states': {'b': {'blend': {'parameter': 'x', 'clips': [{'clip': 'bend', 'at': "
         "0}, {'clip': 'bend', 'at': 1}]}}}}",
         "\"reference\""},
        {"{'reference': 'rest', 'states': {'b': {}}}", "\"additive\": true"},
        {"{'states': {'b': {}}, 'transitions': [{'to': 'b', 'when': 'n > 0.5'}]}", "whole number"},
        {"{'states': {'b': {}}, 'transitions': [{'to': 'b', 'when': 'x == 1'}]}", "is a float"},
    };
    assert_each_refused(*state,
                        "{'version': 2, 'parameters': {'x': 'float', 'y': 'float', 'n': 'int'},"
                        "'clips': {'bend': {'events': [{'name': 'step', 'time': 0}]}},"
                        "'layers': [{'states': {'a': {'clip': 'bend'}}}, @]}",
                        cases, MU_COUNT(cases));
}

static void mistakes_in_chains_are_explained(void **state) {
    static const char *const cases[][2] = {
        {"{'name': 'a'}", "three names"},
        {"{'name': 'a', 'look_at': []}", "1 to 8 bones"},
        {"{'name': 'a', 'look_at': ['upper', 'lower']}", "from the root outwards"},
        {"{'name': 'a', 'look_at': ['upper'], 'forward': [0, 0, 0]}", "direction"},
        {"{'name': 'a', 'look_at': ['upper'], 'fade': [9, 1]}", "starts and ends"},
        {"{'name': 'a', 'look_at': ['upper']}, {'name': 'a', 'look_at': ['upper']}", "rename"},
    };
    assert_each_refused(*state, "{'version': 2, 'ik': [@]}", cases, MU_COUNT(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST_WITH_FIXTURE(any_line_ending_and_a_byte_order_mark_give_the_same_bake),
        TEST_WITH_FIXTURE(the_order_of_keys_means_nothing),
        TEST_WITH_FIXTURE(a_clip_with_no_name_or_a_shared_one_goes_by_its_number),
        TEST_WITH_FIXTURE(utf_16_is_named_as_the_cause),
        TEST_WITH_FIXTURE(broken_json_is_told_with_its_line_and_cause),
        TEST_WITH_FIXTURE(mistakes_in_parameters_and_clips_are_named),
        TEST_WITH_FIXTURE(mistakes_in_states_are_named),
        TEST_WITH_FIXTURE(mistakes_in_transitions_are_named),
        TEST_WITH_FIXTURE(version_1_is_told_what_needs_version_2),
        TEST_WITH_FIXTURE(mistakes_in_blends_and_layers_are_explained),
        TEST_WITH_FIXTURE(mistakes_in_chains_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
