// What a state plays: a clip, or a blend in one or two dimensions, with its sync events.
#include "tools/bake/controller_draft.h"
#include "tools/mesh/delaunay.h"
#include "tools/support/sort.h"

#include <stdlib.h>

#define FURTHEST_POINT 1e9F    // so that the distance between two of a blend's points stays finite
#define SAME_DIRECTION 0.0175F // radians: a degree, for diagonals that were typed with few digits

typedef struct blend_reader {
    mu_controller_draft *draft;
    const mu_config *file;
    const json_t *blend;
    mu_state *state;
} blend_reader;

static mu_blend_point *points_of(const blend_reader *reader) {
    return &reader->draft->points.items[reader->state->first_point];
}

static bool add_point(const blend_reader *reader, const json_t *object, float x, float y) {
    mu_controller_draft *draft = reader->draft;
    const char *name = "";
    mu_blend_point point = {.x = x, .y = y};
    bool added =
        mu_config_string(reader->file, object, "clip", &name) &&
        mu_controller_choose_clip(draft, reader->file, json_object_get(object, "clip"), name, &point.clip) &&
        MU_LIST_PUSH(draft->arena, &draft->points, point);
    reader->state->point_count += added;
    return added;
}

static bool read_position(const blend_reader *reader, const json_t *point, float at[2]) {
    const mu_config *file = reader->file;
    if (reader->state->blend_type != MU_BLEND_1D) {
        return mu_config_floats(file, point, "at", 2, at) &&
               (hypotf(at[0], at[1]) <= FURTHEST_POINT ||
                MU_CONFIG_FAIL(file, point, "\"at\" must be within %g of zero", (double)FURTHEST_POINT));
    }
    uint32_t count = reader->state->point_count;
    return mu_config_float(file, point, "at", -FURTHEST_POINT, FURTHEST_POINT, at) &&
           (count == 0 || at[0] > points_of(reader)[count - 1].x ||
            MU_CONFIG_FAIL(file, point, "list a blend's clips so that \"at\" rises from each to the next"));
}

static bool read_points(const blend_reader *reader) {
    static const char *const keys[] = {"clip", "at", NULL};
    const mu_config *file = reader->file;
    json_t *points = NULL;
    if (!mu_config_array(file, reader->blend, "clips", &points)) {
        return false;
    }
    size_t count = json_array_size(points);
    if (count == 0) {
        return MU_CONFIG_FAIL(file, reader->blend, "the blend is empty; list its \"clips\"");
    }
    if (reader->state->blend_type != MU_BLEND_1D && (count < 2 || count > MU_MAX_BLEND_POINTS)) {
        return MU_CONFIG_FAIL(file, points, "a 2D blend needs 2 to %d clips", MU_MAX_BLEND_POINTS);
    }
    bool read = true;
    for (size_t i = 0; read && i < count; i++) {
        const json_t *point = json_array_get(points, i);
        float at[2] = {0, 0};
        read = mu_config_keys(file, point, "a blend's clip", keys) &&
               mu_config_require(file, point, "clip") && mu_config_require(file, point, "at") &&
               read_position(reader, point, at) && add_point(reader, point, at[0], at[1]);
    }
    return read;
}

static bool check_apart(const blend_reader *reader) {
    const mu_blend_point *points = points_of(reader);
    for (uint32_t i = 1; i < reader->state->point_count; i++) {
        for (uint32_t j = 0; j < i; j++) {
            if (points[i].x == points[j].x && points[i].y == points[j].y) {
                return MU_CONFIG_FAIL(reader->file,
                                      json_array_get(json_object_get(reader->blend, "clips"), i),
                                      "two of the blend's clips are at one place; move or remove one");
            }
        }
    }
    return true;
}

static int compare_polar(const void *left, const void *right) {
    const mu_blend_point *a = left;
    const mu_blend_point *b = right;
    if (a->x == 0 || b->x == 0 || a->y == b->y) {
        return MU_COMPARE(a->x, b->x);
    }
    return MU_COMPARE(a->y, b->y);
}

static bool arrange_directional(const blend_reader *reader) {
    mu_blend_point *points = points_of(reader);
    for (uint32_t i = 0; i < reader->state->point_count; i++) {
        float radius = hypotf(points[i].x, points[i].y);
        float angle = radius > 0 ? mu_clamp(atan2f(points[i].y, points[i].x), -MU_PI, MU_PI) : 0;
        for (uint32_t j = 0; radius > 0 && j < i; j++) {
            bool same = points[j].x > 0 && fabsf(remainderf(angle - points[j].y, 2 * MU_PI)) < SAME_DIRECTION;
            angle = same ? points[j].y : angle;
        }
        points[i] = (mu_blend_point){points[i].clip, radius, angle};
    }
    if (!check_apart(reader)) {
        return false;
    }
    qsort(points, reader->state->point_count, sizeof *points, compare_polar);
    return true;
}

// Each axis is scaled to the points' extent on it, since the two may be in different units.
static bool arrange_freeform(const blend_reader *reader) {
    mu_state *state = reader->state;
    mu_blend_point *points = points_of(reader);
    mu_bounds bounds = mu_bounds_empty();
    for (uint32_t i = 0; i < state->point_count; i++) {
        bounds = mu_bounds_include(bounds, mu_v3(points[i].x, points[i].y, 0));
    }
    state->axis_scales[0] = 1 / MU_MAX(bounds.max.x - bounds.min.x, 1 / FURTHEST_POINT);
    state->axis_scales[1] = 1 / MU_MAX(bounds.max.y - bounds.min.y, 1 / FURTHEST_POINT);
    float positions[MU_MAX_BLEND_POINTS][2];
    for (uint32_t i = 0; i < state->point_count; i++) {
        positions[i][0] = points[i].x *= state->axis_scales[0];
        positions[i][1] = points[i].y *= state->axis_scales[1];
    }
    uint32_t corners[2 * MU_MAX_BLEND_POINTS][3];
    if (!check_apart(reader)) {
        return false;
    }
    state->first_triangle = (uint32_t)reader->draft->triangles.count;
    state->triangle_count = mu_delaunay(positions[0], state->point_count, corners[0]);
    for (uint32_t i = 0; i < state->triangle_count; i++) {
        mu_blend_triangle triangle = {
            {(uint8_t)corners[i][0], (uint8_t)corners[i][1], (uint8_t)corners[i][2]}, 0};
        (void)MU_LIST_PUSH(reader->draft->arena, &reader->draft->triangles, triangle);
    }
    return state->triangle_count > 0 ||
           MU_CONFIG_FAIL(reader->file, reader->blend,
                          "the blend's clips lie on one line; give it one \"parameter\"");
}

static bool read_two_parameters(const blend_reader *reader) {
    static const char *const type_names[] = {"directional", "freeform"};
    const mu_config *file = reader->file;
    const json_t *blend = reader->blend;
    json_t *names = NULL;
    uint32_t type = 0;
    if (!mu_config_require(file, blend, "parameters") ||
        !mu_config_strings(file, blend, "parameters", &names)) {
        return false;
    }
    if (mu_config_count(names) != 2 || json_object_get(blend, "parameter")) {
        return MU_CONFIG_FAIL(file, blend, "a blend has one \"parameter\", or two \"parameters\"");
    }
    if (!json_object_get(blend, "type")) {
        return MU_CONFIG_FAIL(file, blend, "give a 2D blend a \"type\": \"directional\" or \"freeform\"");
    }
    bool read = mu_config_choice(file, blend, "type",
                                 MU_NAMES("blend type", type_names, MU_COUNT(type_names)), &type);
    reader->state->blend_type = MU_BLEND_DIRECTIONAL + type;
    return read &&
           mu_controller_choose_number(reader->draft, file, mu_config_at(names, 0), "parameters",
                                       &reader->state->blend_parameter) &&
           mu_controller_choose_number(reader->draft, file, mu_config_at(names, 1), "parameters",
                                       &reader->state->y_parameter);
}

// How many of the clip's markers are of the event. `phase` gets the last.
static uint32_t count_markers(const mu_controller_draft *draft, uint32_t clip, uint32_t event, float *phase) {
    const mu_timeline *timeline = &draft->clips[clip];
    uint32_t count = 0;
    for (uint32_t i = timeline->first_marker; i < timeline->first_marker + timeline->marker_count; i++) {
        if (draft->markers.items[i].event == event) {
            *phase = draft->markers.items[i].phase < 1 ? draft->markers.items[i].phase : 0;
            count++;
        }
    }
    return count;
}

// A clip with none of the events, such as an idle, has them evenly spaced.
static bool add_sync_phases(const blend_reader *reader, uint32_t clip, const uint32_t *events) {
    uint32_t count = reader->state->sync_count;
    float phases[MU_MAX_SYNC_EVENTS] = {0};
    uint32_t found = 0;
    bool in_order = true;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t times = count_markers(reader->draft, clip, events[i], &phases[i]);
        found += times;
        phases[i] += phases[i] < phases[0] ? 1.0F : 0.0F;
        in_order &= times == 1 && (i == 0 || phases[i] > phases[i - 1]) && phases[i] < phases[0] + 1;
    }
    if (found > 0 && !in_order) {
        return MU_CONFIG_FAIL(
            reader->file, json_object_get(reader->blend, "sync"),
            "the clip '%s' needs each \"sync\" event once, and in this order round its loop",
            reader->draft->model->clips.items[clip].name);
    }
    for (uint32_t i = 0; i < count; i++) {
        (void)MU_LIST_PUSH(reader->draft->arena, &reader->draft->sync_phases,
                           found ? phases[i] : (float)i / (float)count);
    }
    return !reader->draft->arena->failed;
}

static bool read_sync(const blend_reader *reader) {
    const mu_config *file = reader->file;
    mu_state *state = reader->state;
    json_t *names = NULL;
    if (!mu_config_strings(file, reader->blend, "sync", &names)) {
        return false;
    }
    size_t count = mu_config_count(names);
    if (count > MU_MAX_SYNC_EVENTS || (count > 0 && !state->loops)) {
        return MU_CONFIG_FAIL(file, names, "\"sync\" takes up to %d events, in a state that loops",
                              MU_MAX_SYNC_EVENTS);
    }
    uint32_t events[MU_MAX_SYNC_EVENTS];
    bool read = true;
    for (size_t i = 0; read && i < count; i++) {
        const json_t *name = mu_config_at(names, i);
        read = mu_config_choose(file, name, json_string_value(name),
                                mu_names_of("event", &reader->draft->event_names), &events[i]);
    }
    state->sync_count = (uint32_t)count;
    state->first_sync_phase = (uint32_t)reader->draft->sync_phases.count;
    for (uint32_t i = 0; read && count > 0 && i < state->point_count; i++) {
        read = add_sync_phases(reader, points_of(reader)[i].clip, events);
    }
    return read;
}

static bool read_blend(const blend_reader *reader) {
    static const char *const keys[] = {"parameter", "clips", "parameters", "type", "sync", NULL};
    const mu_config *file = reader->file;
    const json_t *blend = reader->blend;
    if (!mu_config_keys(file, blend, "a blend", keys) ||
        !mu_controller_allow_keys(reader->draft, file, blend, keys + 2)) {
        return false;
    }
    if (!json_object_get(blend, "parameters") && !json_object_get(blend, "type")) {
        return mu_config_require(file, blend, "parameter") &&
               mu_controller_read_number_name(reader->draft, file, blend, "parameter",
                                              &reader->state->blend_parameter) &&
               read_points(reader) && read_sync(reader);
    }
    return read_two_parameters(reader) && read_points(reader) &&
           (reader->state->blend_type == MU_BLEND_FREEFORM ? arrange_freeform(reader)
                                                           : arrange_directional(reader)) &&
           read_sync(reader);
}

bool mu_controller_read_motion(mu_controller_draft *draft, const mu_config *file, const json_t *value,
                               mu_state *state) {
    const blend_reader reader = {draft, file, json_object_get(value, "blend"), state};
    bool has_clip = json_object_get(value, "clip") != NULL;
    if (reader.blend && has_clip) {
        return MU_CONFIG_FAIL(file, value, "a state has a \"clip\" or a \"blend\"; remove one");
    }
    state->first_point = (uint32_t)draft->points.count;
    return reader.blend ? read_blend(&reader) : !has_clip || add_point(&reader, value, 0, 0);
}
