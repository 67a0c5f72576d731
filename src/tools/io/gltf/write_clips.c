// Animations.
#include "tools/io/gltf/writer.h"
#include "tools/support/text.h"

#include <stdlib.h>
#include <string.h>

static int32_t write_sampler(mu_gltf_writer *writer, json_t *animation, const mu_channel *channel) {
    mu_gltf_source times = {channel->times, channel->key_count, 1, MU_GLTF_FLOAT, MU_GLTF_FOR_DATA, true};
    mu_gltf_source values = {channel->values, channel->key_count, channel->width,
                             MU_GLTF_FLOAT,   MU_GLTF_FOR_DATA,   false};
    if (channel->interpolation == MU_CUBIC) {
        values.count *= 3;
    } else if (channel->target == MU_ROTATION) {
        values.data = mu_gltf_unit_vectors(writer, channel->values, channel->key_count, 4, 4);
    }
    if (channel->target == MU_MORPH_WEIGHTS) {
        values.count *= values.width;
        values.width = 1;
    }
    json_t *json = json_object();
    mu_gltf_set_index(writer, json, "input", mu_gltf_add_accessor(writer, times));
    mu_gltf_set_index(writer, json, "output", mu_gltf_add_accessor(writer, values));
    if (channel->interpolation != MU_LINEAR) {
        mu_gltf_set_text(writer, json, "interpolation", mu_gltf_interpolation_names[channel->interpolation]);
    }
    return mu_gltf_append(writer, animation, "samplers", json);
}

static void aim_sampler(mu_gltf_writer *writer, json_t *animation, const mu_channel *channel, int32_t sampler,
                        int32_t node) {
    json_t *json = mu_gltf_begin(writer, NULL, channel->passthrough);
    mu_gltf_set_index(writer, json, "sampler", sampler);
    json_t *target = mu_gltf_member(writer, json, "target");
    mu_gltf_set_index(writer, target, "node", node);
    mu_gltf_set_text(writer, target, "path", mu_gltf_target_names[channel->target]);
    mu_gltf_append(writer, animation, "channels", json);
}

// A morph channel goes to each level that has the morphs, and any other to the node and its twins.
static void write_channel(mu_gltf_writer *writer, json_t *animation, const mu_channel *channel) {
    bool is_morph = channel->target == MU_MORPH_WEIGHTS;
    int32_t sampler = is_morph ? MU_NONE : write_sampler(writer, animation, channel);
    if (!is_morph) {
        aim_sampler(writer, animation, channel, sampler, channel->node);
    }
    for (const mu_gltf_mesh_node *mesh_node = writer->mesh_nodes[channel->node]; mesh_node;
         mesh_node = mesh_node->next) {
        if (is_morph ? mesh_node->source->morph_count == channel->width : mesh_node->is_twin) {
            sampler = sampler == MU_NONE ? write_sampler(writer, animation, channel) : sampler;
            aim_sampler(writer, animation, channel, sampler, mesh_node->node);
        }
    }
}

// Whether the element that a KHR_animation_pointer leads into is still in its place. Meshes are
// numbered afresh.
static bool still_resolves(mu_gltf_writer *writer, const char *pointer) {
    char *key = mu_arena_string(&writer->scratch, pointer);
    if (!key || key[0] != '/' || mu_text_starts_with(key, "/meshes/")) {
        return false;
    }
    const json_t *value = writer->root;
    for (char *slash = strchr(++key, '/'); slash; key = slash + 1, slash = strchr(key, '/')) {
        if (json_is_array(value)) {
            return strtoul(key, NULL, 10) < json_array_size(value);
        }
        *slash = '\0';
        value = json_object_get(value, key);
    }
    return value != NULL;
}

static void write_passthrough_channel(mu_gltf_writer *writer, json_t *animation, json_t *json) {
    const json_t *extension = mu_gltf_extension(json_object_get(json, "target"), MU_GLTF_POINTER);
    if (extension && !still_resolves(writer, json_string_value(json_object_get(extension, "pointer")))) {
        return;
    }
    json_t *sampler = json_object_get(json, "sampler");
    mu_gltf_restore_accessor(writer, sampler, "input", true);
    mu_gltf_restore_accessor(writer, sampler, "output", false);
    mu_gltf_set_index(writer, json, "sampler",
                      mu_gltf_append(writer, animation, "samplers", json_incref(sampler)));
    mu_gltf_append(writer, animation, "channels", json_incref(json));
}

// An animation needs a channel. This one moves nothing, and keeps the clip's length and number.
static void write_still_channel(mu_gltf_writer *writer, json_t *animation, const mu_clip *clip) {
    mu_vec3 rest = writer->model->nodes.items[0].rest.translation;
    float keys[] = {clip->start, clip->end, rest.x, rest.y, rest.z, rest.x, rest.y, rest.z};
    float *kept = MU_COPY(&writer->scratch, float, keys, MU_COUNT(keys));
    if (kept) {
        mu_channel channel = {.target = MU_TRANSLATION,
                              .width = 3,
                              .key_count = clip->end > clip->start ? 2 : 1,
                              .times = kept,
                              .values = kept + 2};
        write_channel(writer, animation, &channel);
    }
}

static json_t *write_clip(mu_gltf_writer *writer, const mu_clip *clip) {
    json_t *json = mu_gltf_begin(writer, clip->name, clip->passthrough);
    json_t *passthrough = json_incref(json_object_get(json, "channels"));
    json_object_del(json, "channels");
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        write_channel(writer, json, &clip->channels[i]);
    }
    for (size_t i = 0; i < json_array_size(passthrough); i++) {
        write_passthrough_channel(writer, json, json_array_get(passthrough, i));
    }
    json_decref(passthrough);
    if (!json_object_get(json, "channels")) {
        write_still_channel(writer, json, clip);
    }
    return json;
}

void mu_gltf_write_clips(mu_gltf_writer *writer) {
    const mu_model *model = writer->model;
    for (size_t i = 0; model->nodes.count > 0 && i < model->clips.count; i++) {
        mu_gltf_append(writer, writer->root, "animations", write_clip(writer, &model->clips.items[i]));
    }
}
