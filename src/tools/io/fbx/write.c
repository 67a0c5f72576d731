#include "tools/io/fbx/fbx.h"

#include "tools/io/fbx/writer.h"

#define CREATOR "Muster " MUSTER_VERSION

static const char *const type_names[MU_FBX_OBJECT_TYPE_COUNT] = {
    "Model",
    "NodeAttribute",
    "Geometry",
    "Deformer",
    "Pose",
    "Material",
    "Texture",
    "Video",
    "AnimationStack",
    "AnimationLayer",
    "AnimationCurveNode",
    "AnimationCurve",
};

enum {
    DOCUMENT_ID = 1000000 // objects follow it
};

int64_t mu_fbx_open_object(mu_fbx_writer *writer, mu_fbx_object_type type, const char *name,
                           const char *class_name, const char *subtype) {
    writer->object_counts[type]++;
    mu_fbx_open(&writer->emit, type_names[type]);
    mu_fbx_put_long(&writer->emit, ++writer->last_id);
    mu_fbx_put_name(&writer->emit, name ? name : "", class_name);
    mu_fbx_put_text(&writer->emit, subtype);
    return writer->last_id;
}

void mu_fbx_connect(mu_fbx_writer *writer, int64_t member, int64_t owner, const char *property) {
    MU_LIST_PUSH(&writer->arena, &writer->connections, (mu_fbx_connection){member, owner, property});
}

static void write_header(mu_fbx_emitter *emit) {
    static const struct {
        const char *name;
        int32_t value;
    } stamp[] = {{"Version", 1000}, {"Year", 1970}, {"Month", 1},  {"Day", 1},
                 {"Hour", 10},      {"Minute", 0},  {"Second", 0}, {"Millisecond", 0}};
    mu_fbx_open(emit, "FBXHeaderExtension");
    mu_fbx_int_record(emit, "FBXHeaderVersion", 1003);
    mu_fbx_int_record(emit, "FBXVersion", MU_FBX_WRITTEN_VERSION);
    mu_fbx_int_record(emit, "EncryptionType", 0);
    mu_fbx_open(emit, "CreationTimeStamp");
    for (size_t i = 0; i < MU_COUNT(stamp); i++) {
        mu_fbx_int_record(emit, stamp[i].name, stamp[i].value);
    }
    mu_fbx_close(emit);
    mu_fbx_text_record(emit, "Creator", CREATOR);
    mu_fbx_close(emit);
    mu_fbx_stamp(emit);
    mu_fbx_text_record(emit, "Creator", CREATOR);
}

static double clip_ticks(const mu_fbx_writer *writer, size_t clip) {
    const mu_clip *clips = writer->model->clips.items;
    return (double)mu_fbx_ticks(writer, (double)clips[clip].end - clips[clip].start);
}

static void write_settings(mu_fbx_writer *writer) {
    static const struct {
        const char *name;
        int32_t value;
    } axes[] = {{"UpAxis", 1},    {"UpAxisSign", 1},    {"FrontAxis", 2},      {"FrontAxisSign", 1},
                {"CoordAxis", 0}, {"CoordAxisSign", 1}, {"OriginalUpAxis", 1}, {"OriginalUpAxisSign", 1}};
    mu_fbx_emitter *emit = &writer->emit;
    mu_fbx_open(emit, "GlobalSettings");
    mu_fbx_int_record(emit, "Version", 1000);
    mu_fbx_open(emit, "Properties70");
    for (size_t i = 0; i < MU_COUNT(axes); i++) {
        mu_fbx_number_property(emit, axes[i].name, MU_FBX_INT, axes[i].value);
    }
    mu_fbx_number_property(emit, "UnitScaleFactor", MU_FBX_DOUBLE, 1);
    mu_fbx_number_property(emit, "OriginalUnitScaleFactor", MU_FBX_DOUBLE, 1);
    mu_fbx_number_property(emit, "TimeMode", MU_FBX_ENUM, writer->frame_rate.mode);
    mu_fbx_number_property(emit, "TimeSpanStart", MU_FBX_TIME, 0);
    mu_fbx_number_property(emit, "TimeSpanStop", MU_FBX_TIME,
                           writer->model->clips.count ? clip_ticks(writer, 0) : MU_FBX_TICKS_PER_SECOND);
    mu_fbx_number_property(emit, "CustomFrameRate", MU_FBX_DOUBLE, writer->frame_rate.frames);
    mu_fbx_close(emit);
    mu_fbx_close(emit);
}

static void write_documents(mu_fbx_emitter *emit) {
    mu_fbx_open(emit, "Documents");
    mu_fbx_int_record(emit, "Count", 1);
    mu_fbx_open(emit, "Document");
    mu_fbx_put_long(emit, DOCUMENT_ID);
    mu_fbx_put_text(emit, "Scene");
    mu_fbx_put_text(emit, "Scene");
    mu_fbx_open(emit, "RootNode");
    mu_fbx_put_long(emit, 0);
    mu_fbx_close(emit);
    mu_fbx_close(emit);
    mu_fbx_close(emit);
    mu_fbx_open(emit, "References");
    mu_fbx_close(emit);
}

// The counts are not known yet. `count_ends` gets the offset of each, and last of their total.
static void write_definitions(mu_fbx_emitter *emit, size_t *count_ends) {
    mu_fbx_open(emit, "Definitions");
    mu_fbx_int_record(emit, "Version", 100);
    mu_fbx_int_record(emit, "Count", 0);
    count_ends[MU_FBX_OBJECT_TYPE_COUNT] = emit->out.size;
    for (size_t type = 0; type < MU_FBX_OBJECT_TYPE_COUNT; type++) {
        mu_fbx_open(emit, "ObjectType");
        mu_fbx_put_text(emit, type_names[type]);
        mu_fbx_int_record(emit, "Count", 0);
        count_ends[type] = emit->out.size;
        mu_fbx_close(emit);
    }
    mu_fbx_close(emit);
}

static void write_objects(mu_fbx_writer *writer) {
    mu_fbx_emitter *emit = &writer->emit;
    size_t count_ends[MU_FBX_OBJECT_TYPE_COUNT + 1];
    write_definitions(emit, count_ends);
    mu_fbx_open(emit, "Objects");
    mu_fbx_write_nodes(writer);
    for (size_t i = 0; i < writer->meshes.count; i++) {
        mu_fbx_write_mesh(writer, &writer->meshes.items[i]);
    }
    mu_fbx_write_clips(writer);
    mu_fbx_close(emit);
    for (size_t type = 0; type < MU_FBX_OBJECT_TYPE_COUNT; type++) {
        mu_fbx_patch_int(emit, count_ends[type], writer->object_counts[type]);
    }
    mu_fbx_patch_int(emit, count_ends[MU_FBX_OBJECT_TYPE_COUNT], (uint32_t)(writer->last_id - DOCUMENT_ID));
}

static void write_connections(mu_fbx_writer *writer) {
    mu_fbx_emitter *emit = &writer->emit;
    mu_fbx_open(emit, "Connections");
    for (size_t i = 0; i < writer->connections.count; i++) {
        const mu_fbx_connection *connection = &writer->connections.items[i];
        mu_fbx_open(emit, "C");
        mu_fbx_put_text(emit, connection->property ? "OP" : "OO");
        mu_fbx_put_long(emit, connection->member);
        mu_fbx_put_long(emit, connection->owner);
        if (connection->property) {
            mu_fbx_put_text(emit, connection->property);
        }
        mu_fbx_close(emit);
    }
    mu_fbx_close(emit);
}

// Autodesk's reader lists a file's takes from here, and not from the objects.
static void write_takes(mu_fbx_writer *writer) {
    static const char *const ranges[] = {"LocalTime", "ReferenceTime"};
    mu_fbx_emitter *emit = &writer->emit;
    mu_fbx_open(emit, "Takes");
    mu_fbx_text_record(emit, "Current", "");
    for (size_t clip = 0; clip < writer->model->clips.count && !writer->arena.failed; clip++) {
        mu_fbx_open(emit, "Take");
        mu_fbx_put_text(emit, writer->take_names[clip]);
        mu_fbx_text_record(emit, "FileName", "");
        for (size_t i = 0; i < MU_COUNT(ranges); i++) {
            mu_fbx_open(emit, ranges[i]);
            mu_fbx_put_long(emit, 0);
            mu_fbx_put_long(emit, (int64_t)clip_ticks(writer, clip));
            mu_fbx_close(emit);
        }
        mu_fbx_close(emit);
    }
    mu_fbx_close(emit);
}

static bool check_clip_lengths(muster_job *job, const mu_model *model) {
    for (size_t i = 0; i < model->clips.count; i++) {
        const mu_clip *clip = &model->clips.items[i];
        if (!(clip->end - clip->start <= MU_FBX_LONGEST_TAKE_SECONDS)) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT,
                               "%s: clip '%s' is longer than the limit for FBX of %d seconds; shorten it",
                               model->path, clip->name, MU_FBX_LONGEST_TAKE_SECONDS);
        }
    }
    return true;
}

static bool write_file(mu_fbx_writer *writer) {
    if (!mu_fbx_lay_out(writer)) {
        return mu_fail_memory(&writer->job->error);
    }
    mu_fbx_warn_of_losses(writer);
    mu_fbx_begin_file(&writer->emit);
    write_header(&writer->emit);
    write_settings(writer);
    write_documents(&writer->emit);
    write_objects(writer);
    write_connections(writer);
    write_takes(writer);
    mu_fbx_end_file(&writer->emit);
    if (writer->failed) {
        return false;
    }
    if (writer->emit.out.size > INT32_MAX) {
        return MU_JOB_FAIL(writer->job, MUSTER_ERROR_LIMIT,
                           "%s: as FBX it would pass the limit of 2 GiB; leave out some clips",
                           writer->model->path);
    }
    if (!mu_job_check(writer->job, &writer->arena) || !mu_job_check(writer->job, writer->emit.out.arena)) {
        return false;
    }
    return !writer->emit.has_extreme_number ||
           MU_JOB_FAIL(writer->job, MUSTER_ERROR_DATA,
                       "%s: as FBX it would hold a NaN or a vast number; check it for extreme values",
                       writer->model->path);
}

bool mu_fbx_write(muster_job *job, mu_arena *arena, const mu_model *model, const mu_fbx_options *options,
                  mu_bytes *bytes) {
    mu_fbx_writer writer = {
        .job = job,
        .model = model,
        .lod_group = options && options->lod_group && model->level_count > 1,
        .arena = mu_job_arena(job),
        .emit = {.out = mu_buffer_make(arena)},
        .frame_rate = mu_fbx_find_frame_rate(model),
        .last_id = DOCUMENT_ID,
    };
    bool done = check_clip_lengths(job, model) && write_file(&writer);
    *bytes = mu_buffer_bytes(&writer.emit.out);
    mu_arena_clear(&writer.arena);
    return done;
}

bool mu_fbx_save(muster_job *job, const mu_model *model, const char *path, mu_outputs *outputs) {
    mu_bytes bytes;
    return mu_fbx_write(job, &outputs->arena, model, NULL, &bytes) &&
           mu_outputs_add(job, outputs, path, bytes);
}
