// Textures, and their images: embedded, or in files.
#include "tools/io/common/links.h"
#include "tools/io/fbx/reader.h"
#include "tools/support/path.h"

#include <string.h>

#define LEAST_TRANSFORM 1e-4

static const char *file_name_of(const char *path) {
    const char *name = mu_path_name(path);
    const char *backslash = strrchr(name, '\\');
    return backslash ? backslash + 1 : name;
}

static bool read_content(mu_fbx_reader *reader, const mu_fbx_object *video, mu_image *image) {
    const mu_fbx_record *content = mu_fbx_child(video->record, "Content");
    mu_buffer bytes = mu_buffer_make(&reader->model->arena);
    for (size_t i = 0; content && i < content->value_count; i++) {
        const mu_fbx_value *piece = &content->values[i];
        if (reader->document.binary) {
            mu_buffer_append(&bytes, piece->bytes.data, piece->bytes.size);
        } else if (!mu_buffer_from_base64(&bytes, piece->bytes)) {
            return MU_FBX_DAMAGED(&reader->document, content->offset, "an embedded texture is not in base64");
        }
    }
    image->encoded = mu_buffer_bytes(&bytes);
    image->mime_type = mu_image_mime_type(image->encoded);
    return mu_job_check(reader->job, &reader->model->arena);
}

static const char *stated_path(mu_fbx_reader *reader, const mu_fbx_object *object) {
    static const char *const fields[] = {"RelativeFilename", "FileName", "Filename"};
    mu_bytes path = {0};
    for (size_t i = 0; i < MU_COUNT(fields) && path.size == 0; i++) {
        path = mu_fbx_text(mu_fbx_child(object->record, fields[i]), 0);
    }
    return mu_fbx_string(&reader->document, &reader->model->arena, path);
}

// Of several videos of one file, only the first has the content. Images are named after their paths
// until all are read, so that the others find it.
static int32_t find_image(const mu_model *model, const char *path) {
    for (size_t i = 0; path[0] && i < model->images.count; i++) {
        if (strcmp(model->images.items[i].name, path) == 0) {
            return (int32_t)i;
        }
    }
    return MU_NONE;
}

bool mu_fbx_read_embedded_images(mu_fbx_reader *reader) {
    mu_model *model = reader->model;
    for (size_t i = 0; i < reader->scene.object_count; i++) {
        mu_fbx_object *video = &reader->scene.objects[i];
        mu_image image = {0};
        if (mu_fbx_object_is(video, "Video", NULL) && !read_content(reader, video, &image)) {
            return false;
        }
        if (image.encoded.size > 0) {
            image.name = stated_path(reader, video);
            video->made = (int32_t)model->images.count;
            MU_LIST_PUSH(&model->arena, &model->images, image);
        }
    }
    return mu_job_check(reader->job, &model->arena);
}

// A texture that names no file, as a procedural one does, gets no image.
static bool find_texture_image(mu_fbx_reader *reader, const mu_fbx_object *texture, int32_t *index) {
    mu_model *model = reader->model;
    const mu_fbx_object *video = mu_fbx_first_linked(&texture->members, "Video", NULL);
    const char *path = stated_path(reader, texture);
    path = path && !path[0] && video ? stated_path(reader, video) : path;
    if (!path) {
        return mu_fail_memory(&reader->job->error);
    }
    *index = video && video->made != MU_NONE ? video->made : find_image(model, path);
    if (*index != MU_NONE || !path[0]) {
        return true;
    }
    mu_image image = {.name = path, .mime_type = "", .uri = path};
    *index = (int32_t)model->images.count;
    return mu_link_read_image(reader->job, model, reader->allow_outside_files, &image) &&
           (MU_LIST_PUSH(&model->arena, &model->images, image) || mu_fail_memory(&reader->job->error));
}

static bool read_texture(mu_fbx_reader *reader, mu_fbx_object *object) {
    mu_model *model = reader->model;
    mu_texture texture = {.name = mu_arena_string(&model->arena, object->name)};
    texture.wrap[0] = mu_fbx_property_integer(object, "WrapModeU", 0) ? MU_TEXTURE_CLAMP : MU_TEXTURE_REPEAT;
    texture.wrap[1] = mu_fbx_property_integer(object, "WrapModeV", 0) ? MU_TEXTURE_CLAMP : MU_TEXTURE_REPEAT;
    if (!find_texture_image(reader, object, &texture.image)) {
        return false;
    }
    if (texture.image != MU_NONE) {
        object->made = (int32_t)model->textures.count;
        MU_LIST_PUSH(&model->arena, &model->textures, texture);
    }
    return mu_job_check(reader->job, &model->arena);
}

// The number of the set that the texture names, in the first mesh that has the material.
static uint32_t find_uv_set(const mu_fbx_object *material, const mu_fbx_object *texture) {
    mu_bytes wanted = mu_fbx_text(mu_fbx_property(texture, "UVSet"), MU_FBX_PROPERTY_VALUE);
    const mu_fbx_object *fbx_node = mu_fbx_first_linked(&material->owners, "Model", NULL);
    const mu_fbx_object *geometry =
        fbx_node ? mu_fbx_first_linked(&fbx_node->members, "Geometry", "Mesh") : NULL;
    const mu_fbx_record *mesh = geometry ? geometry->record : NULL;
    uint32_t set = 0;
    MU_FBX_EACH(layer, mesh) {
        if (mu_fbx_is(layer->name, "LayerElementUV")) {
            mu_bytes name = mu_fbx_text(mu_fbx_child(layer, "Name"), 0);
            if (mu_fbx_same(name, wanted)) {
                return set;
            }
            set++;
        }
    }
    return 0;
}

// V runs the other way in FBX. Programs disagree on where and how a texture turns.
static void read_tiling(const mu_fbx_reader *reader, const mu_fbx_object *texture, mu_texture_use *use) {
    double offset[3] = {0, 0, 0};
    double turn[3] = {0, 0, 0};
    double scale[3] = {1, 1, 1};
    mu_fbx_property_vector(texture, "Translation", offset);
    mu_fbx_property_vector(texture, "Rotation", turn);
    mu_fbx_property_vector(texture, "Scaling", scale);
    const float rows[2][3] = {{(float)scale[0], 0, (float)offset[0]},
                              {0, (float)scale[1], (float)(1 - scale[1] - offset[1])}};
    float change = fabsf(rows[0][0] - 1) + fabsf(rows[0][2]) + fabsf(rows[1][1] - 1) + fabsf(rows[1][2]);
    use->transformed = change > LEAST_TRANSFORM && isfinite(change);
    memcpy(use->uv_transform, rows, sizeof rows);
    if (fabs(turn[0]) + fabs(turn[1]) + fabs(turn[2]) > LEAST_TRANSFORM ||
        mu_fbx_property_integer(texture, "UVSwap", 0)) {
        mu_warn(reader->job, "%s: the rotation of texture '%s' is not read; apply it to the mesh's UVs",
                reader->model->path, texture->name);
    }
}

bool mu_fbx_use_texture(mu_fbx_reader *reader, const mu_fbx_object *material, mu_fbx_object *texture,
                        mu_texture_use *use) {
    if (texture->made == MU_NONE && !read_texture(reader, texture)) {
        return false;
    }
    *use = (mu_texture_use){.texture = texture->made, .uv_set = find_uv_set(material, texture)};
    read_tiling(reader, texture, use);
    return true;
}

bool mu_fbx_name_images(mu_fbx_reader *reader) {
    mu_model *model = reader->model;
    for (size_t i = 0; i < model->images.count; i++) {
        mu_image *image = &model->images.items[i];
        image->name = mu_path_stem(&model->arena, file_name_of(image->name));
    }
    return mu_job_check(reader->job, &model->arena);
}
