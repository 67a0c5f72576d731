#include "tools/io/fbx/fbx.h"

#include "tools/io/fbx/reader.h"

bool mu_fbx_include_range(mu_fbx_reader *reader, const mu_fbx_record *parent, const char *name,
                          double range[2]) {
    mu_fbx_array values;
    if (!mu_fbx_read_any_array(&reader->document, &reader->arena, parent, name, &values)) {
        return false;
    }
    for (size_t i = 0; i < values.count; i++) {
        range[0] = fmin(range[0], values.items[i]);
        range[1] = fmax(range[1], values.items[i]);
    }
    mu_arena_release(&reader->arena, values.items);
    return true;
}

bool mu_fbx_link_varies(mu_fbx_reader *reader, const mu_fbx_link *link, bool *varies) {
    const mu_fbx_object *curve;
    *varies = false;
    for (size_t cursor = 0;
         !*varies && (curve = mu_fbx_next_linked(&link->other->members, "AnimationCurve", NULL, &cursor));) {
        double range[2] = {INFINITY, -INFINITY};
        if (!mu_fbx_include_range(reader, curve->record, "KeyValueFloat", range)) {
            return false;
        }
        *varies = range[0] < range[1];
    }
    return true;
}

// The direction in the file that a setting names.
static mu_vec3 read_axis(const mu_fbx_object *settings, const char *name, const char *sign_name,
                         int64_t usual) {
    int64_t axis = mu_fbx_property_integer(settings, name, usual);
    float sign = mu_fbx_property_integer(settings, sign_name, 1) < 0 ? -1 : 1;
    return mu_v3(axis == 0 ? sign : 0, axis == 1 ? sign : 0, axis == 2 ? sign : 0);
}

static bool read_axes(mu_fbx_reader *reader) {
    const mu_fbx_object *settings = &reader->scene.settings;
    mu_vec3 right = read_axis(settings, "CoordAxis", "CoordAxisSign", 0);
    mu_vec3 up = read_axis(settings, "UpAxis", "UpAxisSign", 1);
    mu_vec3 front = read_axis(settings, "FrontAxis", "FrontAxisSign", 2);
    float handedness = mu_dot(right, mu_cross(up, front));
    if (handedness == 0) {
        return MU_FBX_DAMAGED(&reader->document, settings->properties->offset,
                              "the up, front and right axes are not three different ones");
    }
    // A mirror is a turn and a scale of -1, which commutes with whatever a root does.
    mu_matrix to_file = mu_matrix_from_columns(mu_scale(right, handedness), mu_scale(up, handedness),
                                               mu_scale(front, handedness), mu_v3(0, 0, 0));
    reader->axes.rotation = mu_quat_conjugate(mu_matrix_decompose(&to_file).rotation);
    reader->axes.scale = mu_v3(handedness, handedness, handedness);
    return true;
}

static void read_clock(mu_fbx_reader *reader) {
    static const double rates_by_mode[] = {30,         120,        100,        60, 50,   48,         30, 30,
                                           30 / 1.001, 30 / 1.001, 25,         24, 1000, 24 / 1.001, 0,  96,
                                           72,         60 / 1.001, 120 / 1.001};
    const mu_fbx_object *settings = &reader->scene.settings;
    uint64_t mode = (uint64_t)mu_fbx_property_integer(settings, "TimeMode", 0);
    double rate = mode < MU_COUNT(rates_by_mode) ? rates_by_mode[mode] : 30;
    rate = rate > 0 ? rate : mu_fbx_property_number(settings, "CustomFrameRate", 30);
    reader->frame_rate = rate >= 20 && rate <= 120 ? rate : 30;

    // Files from 2020 on may opt in to a coarser tick.
    const mu_fbx_record *header = mu_fbx_child(reader->document.records.items, "FBXHeaderExtension");
    const mu_fbx_record *definition = mu_fbx_child(mu_fbx_child(header, "OtherFlags"), "TCDefinition");
    bool coarse = definition && mu_fbx_integer(definition, 0) != 127 &&
                  mu_fbx_integer(mu_fbx_child(header, "FBXHeaderVersion"), 0) >= 1004;
    reader->ticks_per_second = coarse ? 141120000 : MU_FBX_TICKS_PER_SECOND;
}

static bool read_origin(mu_fbx_reader *reader) {
    const mu_fbx_record *header = mu_fbx_child(reader->document.records.items, "FBXHeaderExtension");
    const mu_fbx_object info = {.properties =
                                    mu_fbx_child(mu_fbx_child(header, "SceneInfo"), "Properties70")};
    mu_bytes application =
        mu_fbx_text(mu_fbx_property(&info, "LastSaved|ApplicationName"), MU_FBX_PROPERTY_VALUE);
    reader->creator =
        mu_fbx_string(&reader->document, &reader->arena, mu_fbx_text(mu_fbx_child(header, "Creator"), 0));
    reader->application = mu_fbx_string(&reader->document, &reader->arena, application);
    return mu_job_check(reader->job, &reader->arena);
}

static bool read_settings(mu_fbx_reader *reader) {
    const mu_fbx_object *settings = &reader->scene.settings;
    reader->metres = mu_fbx_property_number(settings, "UnitScaleFactor", 1) / 100;
    if (!(reader->metres > 1e-9 && reader->metres < 1e9)) {
        return MU_FBX_DAMAGED(&reader->document, settings->properties->offset,
                              "UnitScaleFactor is no usable length");
    }
    read_clock(reader);
    return read_axes(reader) && read_origin(reader);
}

static void warn_of_skipped(const mu_fbx_reader *reader) {
    static const struct {
        const char *type, *subtype, *message;
    } skipped[] = {
        {"Constraint", NULL, "constraints are not evaluated; bake the animation when you export"},
        {"Deformer", "VertexCacheDeformer", "vertex caches are not read; skin the mesh to bones"},
        {"Geometry", "NurbsSurface", "NURBS surfaces are left out; convert them to polygons"},
        {"Geometry", "Nurbs", "NURBS are left out; convert them to polygons"},
        {"Geometry", "Patch", "patches are left out; convert them to polygons"},
    };
    for (size_t kind = 0; kind < MU_COUNT(skipped); kind++) {
        for (size_t i = 0; i < reader->scene.object_count; i++) {
            if (mu_fbx_object_is(&reader->scene.objects[i], skipped[kind].type, skipped[kind].subtype)) {
                mu_warn(reader->job, "%s: %s", reader->model->path, skipped[kind].message);
                break;
            }
        }
    }
}

static bool read_all(mu_fbx_reader *reader) {
    if (!mu_fbx_recognise(reader->document.bytes)) {
        return MU_JOB_FAIL(reader->job, MUSTER_ERROR_DATA,
                           "%s: this is not an FBX 7 file, or it is cut short; export it again",
                           reader->document.path);
    }
    if (!mu_fbx_parse(&reader->document) || !mu_fbx_scene_read(&reader->document, &reader->scene) ||
        !read_settings(reader)) {
        return false;
    }
    warn_of_skipped(reader);
    return mu_fbx_read_nodes(reader) && mu_fbx_find_morphs(reader) && mu_fbx_sample_takes(reader) &&
           mu_fbx_finish_nodes(reader) && mu_fbx_read_materials(reader) && mu_fbx_read_meshes(reader) &&
           mu_fbx_make_clips(reader) && mu_fbx_follow_moved_skins(reader) &&
           mu_fbx_read_user_properties(reader) && mu_job_check(reader->job, &reader->model->arena);
}

bool mu_fbx_read(muster_job *job, mu_model *model, mu_bytes bytes, bool allow_outside_files) {
    mu_fbx_reader reader = {
        .job = job,
        .model = model,
        .arena = mu_job_arena(job),
        .document = {.job = job, .arena = &reader.arena, .path = model->path, .bytes = bytes},
        .allow_outside_files = allow_outside_files,
    };
    bool done = read_all(&reader);
    mu_arena_clear(&reader.arena);
    return done;
}
