// KHR_draco_mesh_compression.
#include "tools/io/common/limits.h"
#include "tools/io/gltf/draco.h"
#include "tools/io/gltf/reader.h"

static const char extension_name[] = "KHR_draco_mesh_compression";

#ifdef MU_HAVE_DRACO

static void unpack_attribute(mu_gltf_reader *reader, mu_draco_mesh *mesh, uint32_t vertex_count,
                             int32_t accessor, uint32_t id) {
    const json_t *json = mu_gltf_element(reader, "accessors", accessor);
    mu_gltf_array array = {.count = vertex_count,
                           .width = mu_gltf_type_width(json_string_value(json_object_get(json, "type")))};
    array.values = mu_gltf_unpack_space(reader, reader->arena, vertex_count, array.width * sizeof(float));
    if (!array.values || array.width == 0 || !mu_draco_attribute(mesh, id, array.width, array.values)) {
        mu_gltf_report(reader, "its Draco data lacks attribute %u", id);
    } else if (mu_gltf_finish_floats(reader, accessor, &array)) {
        reader->accessors[accessor] = (mu_gltf_cached){.array = array, .kept = true};
    }
}

// libdraco allocates for whatever the header claims, so that is held to the limits first.
static mu_draco_mesh *decode(mu_gltf_reader *reader, mu_bytes packed, uint32_t *vertex_count,
                             uint32_t *triangle_count) {
    enum {
        WORKING_BYTES = 32 // of libdraco's tables, for a vertex or a triangle
    };
    mu_draco_mesh *mesh = NULL;
    if (mu_draco_peek(packed.data, packed.size, vertex_count, triangle_count) &&
        mu_gltf_within_limit(reader, *vertex_count, MU_MAX_VERTICES, "vertices") &&
        mu_gltf_within_limit(reader, *triangle_count, MU_MAX_TRIANGLES, "triangles") &&
        mu_gltf_charge(reader, ((uint64_t)*vertex_count + *triangle_count) * WORKING_BYTES)) {
        mesh = mu_draco_decode(packed.data, packed.size, vertex_count, triangle_count);
    }
    if (!mesh) {
        mu_gltf_report(reader, "its Draco data is damaged");
    }
    return mesh;
}

static bool unpack(mu_gltf_reader *reader, const json_t *json, const json_t *extension,
                   mu_primitive *primitive) {
    mu_bytes packed;
    if (!mu_gltf_view(reader, mu_gltf_required_index(reader, extension, "bufferView", "bufferViews"),
                      &packed)) {
        return false;
    }
    uint32_t vertex_count;
    uint32_t triangle_count;
    mu_draco_mesh *mesh = decode(reader, packed, &vertex_count, &triangle_count);
    if (!mesh) {
        return false;
    }
    mu_gltf_within_limit(reader, vertex_count, MU_MAX_VERTICES, "vertices");
    primitive->indices = mu_gltf_unpack_space(reader, reader->arena, triangle_count, 3 * sizeof(uint32_t));
    if (primitive->indices) {
        primitive->index_count = 3 * triangle_count;
        mu_draco_indices(mesh, primitive->indices);
    }
    json_t *ids = json_object_get(extension, "attributes");
    for (void *at = json_object_iter(ids); at && mu_gltf_ok(reader); at = json_object_iter_next(ids, at)) {
        const char *name = json_object_iter_key(at);
        int32_t accessor = mu_gltf_index(reader, json_object_get(json, "attributes"), name, "accessors");
        if (accessor != MU_NONE) {
            unpack_attribute(reader, mesh, vertex_count, accessor, mu_gltf_integer(reader, ids, name, 0));
        }
    }
    mu_draco_destroy(mesh);
    return mu_gltf_ok(reader);
}

#else

// Succeeds if the file has an uncompressed copy too.
static bool unpack(mu_gltf_reader *reader, const json_t *json, const json_t *extension,
                   mu_primitive *primitive) {
    (void)extension;
    (void)primitive;
    int32_t accessor = mu_gltf_index(reader, json_object_get(json, "attributes"), "POSITION", "accessors");
    if (json_object_get(mu_gltf_element(reader, "accessors", accessor), "bufferView")) {
        return true;
    }
    reader->failed = true;
    return MU_JOB_FAIL(reader->job, MUSTER_ERROR_UNSUPPORTED,
                       "%s: uses %s, and this build has no libdraco; build with it, or export uncompressed",
                       reader->model->path, extension_name);
}

#endif

bool mu_gltf_read_draco(mu_gltf_reader *reader, json_t *json, mu_primitive *primitive) {
    const json_t *extension = mu_gltf_extension(json, extension_name);
    bool ok = !extension || unpack(reader, json, extension, primitive);
    mu_gltf_remove(json, "extensions", extension_name);
    return ok;
}
