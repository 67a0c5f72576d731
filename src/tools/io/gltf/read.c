// The container and the document's top level.
#include "tools/io/gltf/gltf.h"
#include "tools/io/gltf/reader.h"
#include "tools/support/text.h"

#include <errno.h>
#include <string.h>

// Extensions about how the data is packed, which the reader undoes.
static const char *const unpacked_extensions[] = {"KHR_mesh_quantization", "EXT_meshopt_compression",
                                                  "KHR_meshopt_compression", "KHR_draco_mesh_compression",
                                                  NULL};

// Extensions that leave shape and motion as the core specification has them.
static const char *const passthrough_extensions[] = {MU_GLTF_LOD,
                                                     MU_GLTF_TEXTURE_TRANSFORM,
                                                     "KHR_texture_basisu",
                                                     "EXT_texture_webp",
                                                     "EXT_texture_avif",
                                                     "MSFT_texture_dds",
                                                     "KHR_lights_punctual",
                                                     MU_GLTF_POINTER,
                                                     MU_GLTF_VISIBILITY,
                                                     "KHR_xmp_json_ld",
                                                     NULL};

static uint32_t word_at(mu_bytes bytes, size_t offset) {
    uint32_t word;
    memcpy(&word, bytes.data + offset, sizeof word);
    return word;
}

static bool fail_cut_short(mu_gltf_reader *reader) {
    return MU_JOB_FAIL(reader->job, MUSTER_ERROR_DATA, "%s: is cut short; copy or export it again",
                       reader->model->path);
}

static bool fail_version(mu_gltf_reader *reader) {
    return MU_JOB_FAIL(reader->job, MUSTER_ERROR_UNSUPPORTED,
                       "%s: is not glTF 2.0; export it as that version", reader->model->path);
}

static bool split_glb(mu_gltf_reader *reader, mu_bytes file, mu_bytes *text) {
    if (file.size < MU_GLB_HEADER_BYTES + MU_GLB_CHUNK_HEADER_BYTES || word_at(file, 8) > file.size) {
        return fail_cut_short(reader);
    }
    if (word_at(file, 4) != 2) {
        return fail_version(reader);
    }
    size_t end = word_at(file, 8);
    *text = (mu_bytes){0};
    for (size_t at = MU_GLB_HEADER_BYTES; at + MU_GLB_CHUNK_HEADER_BYTES <= end;) {
        uint32_t kind = word_at(file, at + 4);
        mu_bytes chunk = {file.data + at + MU_GLB_CHUNK_HEADER_BYTES, word_at(file, at)};
        at += MU_GLB_CHUNK_HEADER_BYTES;
        if (chunk.size > end - at) {
            return fail_cut_short(reader);
        }
        if (kind == MU_GLB_JSON_CHUNK && !text->data) {
            *text = chunk;
        } else if (kind == MU_GLB_BINARY_CHUNK && !reader->binary_chunk.data) {
            reader->binary_chunk = chunk;
        }
        at += chunk.size;
    }
    return text->data || MU_GLTF_FAIL(reader, "has no JSON chunk");
}

static bool starts_with(mu_bytes bytes, const char *prefix) {
    return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

static bool fail_to_parse(mu_gltf_reader *reader, mu_bytes text, const json_error_t *error) {
    const char *path = reader->model->path;
    muster_job *job = reader->job;
    if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF") ||
        memchr(text.data, 0, MU_MIN(text.size, 2))) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: is UTF-16 or not text at all; save it as UTF-8 glTF",
                           path);
    }
    if (starts_with(text, "version https://git-lfs")) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: is a Git LFS pointer; run 'git lfs pull'", path);
    }
    bool is_start_of_glb = text.size < 4 && memcmp(text.data, "glTF", text.size) == 0;
    if (is_start_of_glb || json_error_code(error) == json_error_premature_end_of_input) {
        return fail_cut_short(reader);
    }
    if (json_error_code(error) == json_error_invalid_utf8) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_DATA, "%s: line %d is not UTF-8; save it as UTF-8 glTF", path,
                           error->line);
    }
    return MU_GLTF_FAIL(reader, "is not valid JSON at line %d, column %d (%s)", error->line, error->column,
                        error->text);
}

static bool parse(mu_gltf_reader *reader, mu_bytes file) {
    mu_bytes text = file;
    if (starts_with(file, "glTF") && !split_glb(reader, file, &text)) {
        return false;
    }
    if (starts_with(text, "\xEF\xBB\xBF")) {
        text = (mu_bytes){text.data + 3, text.size - 3};
    }
    while (text.size > 0 && text.data[text.size - 1] == 0) { // some exporters pad with zeros
        text.size--;
    }
    json_error_t error = {0};
    errno = 0;
    reader->root = json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL, &error);
    if (!reader->root && errno == ENOMEM) { // jansson takes most failed allocations for wrong syntax
        return mu_fail_memory(&reader->job->error);
    }
    if (!reader->root) {
        return fail_to_parse(reader, text, &error);
    }
    const char *version =
        json_string_value(json_object_get(json_object_get(reader->root, "asset"), "version"));
    return (version && mu_text_starts_with(version, "2.")) || fail_version(reader);
}

static bool check_required_extensions(mu_gltf_reader *reader) {
    const json_t *required = mu_gltf_list(reader, reader->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && !mu_text_starts_with(name, "KHR_materials_") &&
            mu_gltf_find_name(unpacked_extensions, name) == MU_NONE &&
            mu_gltf_find_name(passthrough_extensions, name) == MU_NONE) {
            return MU_JOB_FAIL(reader->job, MUSTER_ERROR_UNSUPPORTED,
                               "%s: requires the extension %s, which Muster does not know; export without it",
                               reader->model->path, name);
        }
    }
    return mu_gltf_ok(reader);
}

static bool prepare(mu_gltf_reader *reader) {
    static const char *const lists[] = {"accessors", "animations", "buffers", "bufferViews",
                                        "images",    "materials",  "meshes",  "nodes",
                                        "samplers",  "scenes",     "skins",   "textures"};
    for (size_t i = 0; i < MU_COUNT(lists); i++) {
        mu_gltf_list(reader, reader->root, lists[i]);
    }
    mu_arena *scratch = &reader->scratch;
    reader->buffers = MU_NEW(scratch, mu_bytes, mu_gltf_count(reader, "buffers"));
    reader->views = MU_NEW(scratch, mu_bytes, mu_gltf_count(reader, "bufferViews"));
    reader->accessors = MU_NEW(scratch, mu_gltf_cached, mu_gltf_count(reader, "accessors"));
    reader->node_targets = MU_NEW(scratch, mu_gltf_node_target, mu_gltf_count(reader, "nodes"));
    reader->mesh_nodes = mu_arena_unset_indices(scratch, mu_gltf_count(reader, "meshes"));
    return mu_gltf_ok(reader);
}

static void aim_at_model_node(void *context, json_t *entry, const char *key, json_t *made) {
    mu_gltf_reader *reader = context;
    bool is_mesh = strcmp(key, "mesh") == 0;
    const json_t *index = json_object_get(entry, key);
    if (!mu_gltf_is_index(index, json_object_get(reader->root, is_mesh ? "meshes" : "nodes"))) {
        return;
    }
    int32_t node =
        is_mesh ? reader->mesh_nodes[(size_t)json_number_value(index)] : (int32_t)json_number_value(index);
    if (node == MU_NONE) {
        return;
    }
    const mu_gltf_node_target *target = &reader->node_targets[node];
    const mu_mesh *mesh = target->mesh == MU_NONE ? NULL : &reader->model->meshes.items[target->mesh];
    const json_t *morph = json_object_get(entry, "index");
    double number = json_is_number(morph) ? json_number_value(morph) : MU_NONE;
    json_object_del(entry, key);
    json_object_del(entry, MU_GLTF_MORPH_NAME);
    mu_gltf_replace(reader, entry, "node", json_integer(target->node));
    if (mesh && number >= 0 && number < mesh->morph_count) {
        mu_gltf_replace(reader, entry, MU_GLTF_MORPH_NAME, json_string(mesh->morph_names[(size_t)number]));
    }
    reader->scratch.failed |= json_array_append(made, entry) != 0;
}

static bool keep_document(mu_gltf_reader *reader) {
    if (!mu_gltf_map_mesh_references(reader->root, aim_at_model_node, reader)) {
        reader->scratch.failed = true;
    }
    reader->model->passthrough =
        mu_gltf_passthrough(reader, reader->root,
                            "accessors animations buffers bufferViews extensionsUsed images "
                            "materials meshes nodes samplers skins textures");
    return mu_gltf_ok(reader);
}

bool mu_gltf_read(muster_job *job, mu_model *model, mu_bytes bytes, bool allow_outside_files) {
    mu_gltf_reader reader = {.job = job,
                             .model = model,
                             .arena = &model->arena,
                             .scratch = mu_job_arena(job),
                             .allow_outside_files = allow_outside_files,
                             .file_bytes = bytes.size};
    bool ok = parse(&reader, bytes) && check_required_extensions(&reader) && prepare(&reader) &&
              mu_gltf_read_materials(&reader) && mu_gltf_read_meshes(&reader) &&
              mu_gltf_read_nodes(&reader) && mu_gltf_read_skins(&reader) && mu_gltf_read_levels(&reader) &&
              mu_gltf_read_parts(&reader) && mu_gltf_read_clips(&reader) && keep_document(&reader);
    json_decref(reader.root);
    mu_arena_clear(&reader.scratch);
    return ok;
}
