// The statements of an OBJ file.
#include "base/text.h"
#include "tools/image/colour.h"
#include "tools/io/common/limits.h"
#include "tools/io/obj/faces.h"
#include "tools/io/obj/lines.h"
#include "tools/io/obj/materials.h"
#include "tools/io/obj/obj.h"
#include "tools/mesh/triangulate.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_LIBRARIES = 64
};

typedef struct obj_reader {
    muster_job *job;
    mu_model *model;
    mu_arena scratch;
    bool allow_outside_files;
    mu_obj_lines lines;
    mu_obj_faces faces;
    int32_t material;
    bool object_is_empty;
    bool has_object_statement; // then groups do not start objects
    bool has_curves;
    bool has_fans;
    bool has_smoothing;
    size_t painted_count; // of the vertices
    MU_LIST(const char *) libraries;
    MU_LIST(mu_obj_corner) polygon;
    MU_LIST(mu_vec3) outline;
    MU_LIST(uint32_t) numbers;
} obj_reader;

static bool fail(obj_reader *reader, muster_status status, const char *problem) {
    return MU_JOB_FAIL(reader->job, status, "%s: line %zu: %s", reader->model->path, reader->lines.number,
                       problem);
}

static float colour_channel(float srgb) {
    return mu_linear_from_srgb(mu_clamp(srgb, 0, 1));
}

static bool read_vector(obj_reader *reader, size_t list) {
    mu_obj_faces *faces = &reader->faces;
    float v[7] = {0};
    size_t count = mu_obj_numbers(&reader->lines, v, MU_COUNT(v));
    mu_obj_word word;
    if (count < (list == MU_OBJ_UV ? 1 : 3) || mu_obj_next_word(&reader->lines, &word)) {
        return fail(
            reader, MUSTER_ERROR_DATA,
            "a coordinate is missing or is not a finite number with a decimal point; export the file again");
    }
    if (faces->lists[list].count == MU_MAX_VERTICES) {
        return fail(reader, MUSTER_ERROR_LIMIT, "is past the limit on vertices; export a lighter mesh");
    }
    mu_vec3 vector = mu_v3(v[0], v[1], v[2]);
    MU_LIST_PUSH(&reader->scratch, &faces->lists[list],
                 list == MU_OBJ_NORMAL ? mu_normalize(vector) : vector);
    if (list == MU_OBJ_POSITION) {
        mu_vec3 colour = mu_v3(1, 1, 1);
        if (count >= 6) {
            colour = mu_v3(colour_channel(v[3]), colour_channel(v[4]), colour_channel(v[5]));
            faces->has_colours = true;
        }
        MU_LIST_PUSH(&reader->scratch, &faces->colours, colour);
    }
    return true;
}

// "v", "v/vt", "v//vn" or "v/vt/vn". A negative index counts back from the latest.
static bool parse_corner(const mu_obj_faces *faces, mu_obj_word word, mu_obj_corner *corner) {
    const char *at = word.start;
    *corner = (mu_obj_corner){0};
    for (size_t list = 0; list < MU_OBJ_LIST_COUNT && at < word.end; list++) {
        size_t count = faces->lists[list].count;
        const char *start = at;
        bool backwards = *at == '-';
        size_t index = 0;
        for (at += backwards; at < word.end && *at >= '0' && *at <= '9' && index <= count; at++) {
            index = 10 * index + (size_t)(*at - '0');
        }
        if (index > count || (index == 0 && at > start) || (at < word.end && *at != '/')) {
            return false;
        }
        corner->indices[list] = (uint32_t)(backwards ? count + 1 - index : index);
        at += at < word.end;
    }
    return at == word.end && corner->indices[MU_OBJ_POSITION] != 0;
}

static void add_triangles(obj_reader *reader) {
    mu_obj_faces *faces = &reader->faces;
    size_t count = reader->polygon.count;
    if (!MU_LIST_RESERVE(&reader->scratch, &reader->numbers, 4 * count) ||
        !MU_LIST_RESERVE(&reader->scratch, &reader->outline, count)) {
        return;
    }
    uint32_t *corners = reader->numbers.items;
    uint32_t *cut = corners + count;
    for (uint32_t i = 0; i < count; i++) {
        corners[i] = i;
        uint32_t position = reader->polygon.items[i].indices[MU_OBJ_POSITION];
        reader->outline.items[i] = faces->lists[MU_OBJ_POSITION].items[position - 1];
    }
    reader->has_fans |= !mu_triangulate(reader->outline.items, corners, count, cut);
    for (size_t i = 0; i < count - 2; i++) {
        mu_obj_triangle triangle = {.object = (uint32_t)faces->objects.count - 1,
                                    .material = reader->material,
                                    .number = (uint32_t)faces->triangles.count};
        for (size_t corner = 0; corner < 3; corner++) {
            triangle.corners[corner] = reader->polygon.items[cut[3 * i + corner]];
        }
        MU_LIST_PUSH(&reader->scratch, &faces->triangles, triangle);
    }
    reader->object_is_empty = false;
}

static bool read_face(obj_reader *reader) {
    mu_obj_word word;
    reader->polygon.count = 0;
    while (mu_obj_next_word(&reader->lines, &word)) {
        mu_obj_corner corner;
        if (!parse_corner(&reader->faces, word, &corner)) {
            return fail(reader, MUSTER_ERROR_DATA,
                        "a face has an index that is out of range; export the file again");
        }
        if (reader->faces.triangles.count + reader->polygon.count > MU_MAX_TRIANGLES) {
            return fail(reader, MUSTER_ERROR_LIMIT, "is past the limit on triangles; export a lighter mesh");
        }
        if (!MU_LIST_PUSH(&reader->scratch, &reader->polygon, corner)) {
            return mu_fail_memory(&reader->job->error);
        }
    }
    if (reader->polygon.count < 3) {
        return fail(reader, MUSTER_ERROR_DATA,
                    "a face has fewer than three corners, so the file may be cut short; export it again");
    }
    add_triangles(reader);
    return true;
}

static void start_object(obj_reader *reader, const char *name) {
    reader->faces.objects.count -= reader->object_is_empty;
    MU_LIST_PUSH(&reader->scratch, &reader->faces.objects, name);
    reader->object_is_empty = true;
}

static bool read_library(obj_reader *reader) {
    const char *name = mu_obj_rest(&reader->lines, &reader->scratch);
    for (size_t i = 0; i < reader->libraries.count; i++) {
        if (strcmp(reader->libraries.items[i], name) == 0) {
            return true;
        }
    }
    if (reader->libraries.count == MAX_LIBRARIES) {
        return fail(reader, MUSTER_ERROR_LIMIT, "names over 64 material libraries; merge them");
    }
    MU_LIST_PUSH(&reader->scratch, &reader->libraries, name);
    return mu_obj_read_library(reader->job, reader->model, name, reader->allow_outside_files);
}

static bool read_statement(obj_reader *reader, mu_obj_word keyword) {
    static const char *const lists[] = {[MU_OBJ_POSITION] = "v", [MU_OBJ_UV] = "vt", [MU_OBJ_NORMAL] = "vn"};
    mu_arena *arena = &reader->model->arena;
    for (size_t list = 0; list < MU_OBJ_LIST_COUNT; list++) {
        if (mu_obj_word_is(keyword, lists[list])) {
            return read_vector(reader, list);
        }
    }
    if (mu_obj_word_is(keyword, "f")) {
        return read_face(reader);
    }
    if (mu_obj_word_is(keyword, "usemtl")) {
        return mu_obj_material(reader->job, reader->model, mu_obj_rest(&reader->lines, arena),
                               &reader->material);
    }
    if (mu_obj_word_is(keyword, "mtllib")) {
        return read_library(reader);
    }
    reader->has_object_statement |= mu_obj_word_is(keyword, "o");
    if (mu_obj_word_is(keyword, reader->has_object_statement ? "o" : "g")) {
        start_object(reader, mu_obj_rest(&reader->lines, arena));
    }
    mu_obj_word group;
    reader->has_smoothing |= mu_obj_word_is(keyword, "s") && mu_obj_next_word(&reader->lines, &group) &&
                             !mu_obj_word_is(group, "off") && !mu_obj_word_is(group, "0");
    reader->has_curves |=
        mu_obj_word_is(keyword, "l") || mu_obj_word_is(keyword, "p") || mu_obj_word_is(keyword, "cstype");
    return true;
}

// ZBrush gives the vertices' colours in comments: "#MRGB", then a mask, red, green and blue byte for each, in
// hex.
static void read_polypaint(obj_reader *reader) {
    static const char mark[] = "#MRGB ";
    const char *at = reader->lines.at;
    if (!mu_text_starts_with(at, mark)) {
        return;
    }
    for (at += strlen(mark);
         reader->lines.line_end - at >= 8 && reader->painted_count < reader->faces.colours.count; at += 8) {
        char digits[9] = {0};
        unsigned long bytes = strtoul(memcpy(digits, at, 8), NULL, 16);
        reader->faces.colours.items[reader->painted_count++] = mu_v3(
            colour_channel((float)(bytes >> 16 & 255) / 255), colour_channel((float)(bytes >> 8 & 255) / 255),
            colour_channel((float)(bytes & 255) / 255));
        reader->faces.has_colours = true;
    }
}

static bool has_memory(obj_reader *reader) {
    return mu_job_check(reader->job, &reader->scratch) && mu_job_check(reader->job, &reader->model->arena);
}

static bool read_lines(obj_reader *reader) {
    mu_model *model = reader->model;
    char *stem = mu_path_stem(&model->arena, model->path);
    if (stem) {
        mu_make_printable(stem);
    }
    start_object(reader, stem);
    bool ok = has_memory(reader);
    while (ok && mu_obj_next_line(&reader->lines)) {
        mu_obj_word keyword;
        read_polypaint(reader);
        ok = (!mu_obj_next_word(&reader->lines, &keyword) || read_statement(reader, keyword)) &&
             has_memory(reader);
    }
    return ok;
}

bool mu_obj_read(muster_job *job, mu_model *model, mu_bytes bytes, bool allow_outside_files) {
    mu_obj_lines lines = mu_obj_lines_make(bytes);
    if (!mu_obj_is_text(&lines)) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: is UTF-16 or not text at all; save it as a UTF-8 OBJ",
                           model->path);
    }
    obj_reader reader = {.job = job,
                         .model = model,
                         .scratch = mu_job_arena(job),
                         .allow_outside_files = allow_outside_files,
                         .lines = lines,
                         .material = MU_NONE};
    bool ok = read_lines(&reader) && mu_obj_finish_materials(job, model);
    if (ok) {
        mu_obj_build_parts(model, &reader.scratch, &reader.faces);
        ok = has_memory(&reader);
    }
    if (ok && reader.has_curves) {
        mu_warn(job, "%s: its points, lines and curves are skipped", model->path);
    }
    if (ok && reader.has_smoothing && reader.faces.lists[MU_OBJ_NORMAL].count == 0) {
        mu_warn(job, "%s: its smoothing groups are not read; export it with normals", model->path);
    }
    if (ok && reader.has_fans) {
        mu_warn(job, "%s: a very large concave face may be cut wrongly; triangulate it on export",
                model->path);
    }
    mu_arena_clear(&reader.scratch);
    return ok;
}
