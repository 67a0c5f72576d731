// The document's top level and the container.
#include "tools/io/gltf/gltf.h"
#include "tools/io/gltf/writer.h"
#include "tools/support/path.h"

#include <string.h>

// The generator comes first, where a later run can find it without parsing the file.
static void begin_document(mu_gltf_writer *writer) {
    json_t *passthrough = mu_gltf_begin(writer, NULL, writer->model->passthrough);
    json_t *asset = mu_gltf_member(writer, writer->root, "asset");
    mu_gltf_set_text(writer, asset, "generator", "Muster " MUSTER_VERSION);
    mu_gltf_set_text(writer, asset, "version", "2.0");
    json_t *source_asset = json_object_get(passthrough, "asset");
    writer->scratch.failed |= source_asset && json_object_update_missing(asset, source_asset) != 0;
    writer->scratch.failed |= json_object_update_missing(writer->root, passthrough) != 0;
    json_decref(passthrough);
}

// `found` is a set of names.
static void find_extensions(mu_gltf_writer *writer, json_t *value, json_t *found) {
    const char *key;
    json_t *member;
    for (size_t i = 0; i < json_array_size(value); i++) {
        find_extensions(writer, json_array_get(value, i), found);
    }
    json_t *extensions = json_object_get(value, "extensions");
    json_object_foreach(extensions, key, member) {
        mu_gltf_set(writer, found, key, json_true());
    }
    json_object_foreach(value, key, member) {
        if (strcmp(key, "extras") != 0) {
            find_extensions(writer, member, found);
        }
    }
}

// Only what the document still holds is declared.
static void declare_extensions(mu_gltf_writer *writer) {
    json_t *root = writer->root;
    json_t *found = json_object();
    find_extensions(writer, root, found);
    json_t *required = json_incref(json_object_get(root, "extensionsRequired"));
    json_object_del(root, "extensionsRequired");
    for (void *at = json_object_iter(found); at; at = json_object_iter_next(found, at)) {
        mu_gltf_append(writer, root, "extensionsUsed", json_string(json_object_iter_key(at)));
    }
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name && json_object_del(found, name) == 0) {
            mu_gltf_append(writer, root, "extensionsRequired", json_string(name));
        }
    }
    json_decref(required);
    json_decref(found);
}

// `path` is NULL for a GLB's own chunk.
static void declare_buffer(mu_gltf_writer *writer, const char *path) {
    if (writer->binary.size == 0) {
        return;
    }
    json_t *json = json_object();
    mu_gltf_set_integer(writer, json, "byteLength", (int64_t)writer->binary.size);
    if (path) {
        mu_gltf_set(writer, json, "uri", mu_gltf_uri(writer, mu_path_name(path)));
    }
    mu_gltf_append(writer, writer->root, "buffers", json);
}

static void append_words(mu_buffer *file, size_t first, size_t second) {
    uint32_t words[] = {(uint32_t)first, (uint32_t)second};
    mu_buffer_append(file, words, sizeof words);
}

static bool output_glb(mu_gltf_writer *writer) {
    declare_buffer(writer, NULL);
    mu_buffer text = mu_buffer_make(&writer->scratch);
    mu_buffer_json(&text, writer->root, JSON_COMPACT);
    mu_buffer_align(&text, 4, ' ');
    uint64_t size = (uint64_t)MU_GLB_HEADER_BYTES + MU_GLB_CHUNK_HEADER_BYTES + text.size;
    size += writer->binary.size > 0 ? MU_GLB_CHUNK_HEADER_BYTES + writer->binary.size : 0;
    if (size > UINT32_MAX) {
        return MU_JOB_FAIL(writer->job, MUSTER_ERROR_LIMIT,
                           "%s: would pass a GLB's limit of 4 GiB; write less", writer->path);
    }
    mu_buffer file = mu_buffer_make(&writer->outputs->arena);
    append_words(&file, MU_GLB_MAGIC, 2);
    mu_buffer_append(&file, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    append_words(&file, text.size, MU_GLB_JSON_CHUNK);
    mu_buffer_append(&file, text.data, text.size);
    if (writer->binary.size > 0) {
        append_words(&file, writer->binary.size, MU_GLB_BINARY_CHUNK);
        mu_buffer_append(&file, writer->binary.data, writer->binary.size);
    }
    return mu_job_check(writer->job, &writer->scratch) &&
           mu_outputs_add(writer->job, writer->outputs, writer->path, mu_buffer_bytes(&file));
}

static bool output_gltf(mu_gltf_writer *writer) {
    mu_arena *arena = &writer->outputs->arena;
    int stem_length = (int)(mu_path_extension(writer->path) - writer->path);
    const char *binary_path = mu_arena_format(&writer->scratch, "%.*s.bin", stem_length, writer->path);
    declare_buffer(writer, binary_path);
    mu_bytes binary = {MU_COPY(arena, uint8_t, writer->binary.data, writer->binary.size),
                       writer->binary.size};
    mu_buffer text = mu_buffer_make(arena);
    mu_buffer_json(&text, writer->root, JSON_INDENT(2));
    mu_buffer_text(&text, "\n");
    return mu_job_check(writer->job, &writer->scratch) &&
           (binary.size == 0 || mu_outputs_add(writer->job, writer->outputs, binary_path, binary)) &&
           mu_outputs_add(writer->job, writer->outputs, writer->path, mu_buffer_bytes(&text));
}

static bool write_document(mu_gltf_writer *writer) {
    const mu_model *model = writer->model;
    writer->binary = mu_buffer_make(&writer->scratch);
    writer->data = mu_buffer_make(&writer->scratch);
    writer->sparse = mu_buffer_make(&writer->scratch);
    writer->mesh_numbers = MU_NEW(&writer->scratch, int32_t, model->meshes.count);
    writer->mesh_nodes = MU_NEW(&writer->scratch, mu_gltf_mesh_node *, model->nodes.count);
    begin_document(writer);
    if (!mu_job_check(writer->job, &writer->scratch) || !mu_gltf_write_materials(writer)) {
        return false;
    }
    mu_gltf_write_meshes(writer);
    mu_gltf_write_nodes(writer);
    mu_gltf_write_references(writer);
    mu_gltf_write_skins(writer);
    mu_gltf_write_clips(writer);
    mu_gltf_finish_binary(writer);
    declare_extensions(writer);
    if (writer->not_finite) {
        return MU_JOB_FAIL(writer->job, MUSTER_ERROR_DATA,
                           "%s: would hold a NaN or an infinity; check %s for extreme values", writer->path,
                           model->path);
    }
    return writer->is_glb ? output_glb(writer) : output_gltf(writer);
}

bool mu_gltf_write(muster_job *job, const mu_model *model, const char *path, mu_outputs *outputs) {
    mu_model *conformed = mu_model_view(job, model);
    mu_gltf_writer writer = {.job = job,
                             .model = conformed,
                             .path = path,
                             .is_glb = !mu_path_has_extension(path, ".gltf"),
                             .outputs = outputs,
                             .scratch = mu_job_arena(job),
                             .root = json_object(),
                             .data_view = MU_NONE};
    bool ok = conformed && mu_gltf_conform_skins(job, conformed) && write_document(&writer);
    json_decref(writer.root);
    mu_arena_clear(&writer.scratch);
    muster_model_destroy(conformed);
    return ok;
}
