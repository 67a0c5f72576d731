#include "tools/io/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

struct mu_draco_mesh {
    draco::Mesh mesh;
};

static bool read_count(draco::DecoderBuffer *buffer, bool is_varint, uint32_t *count) {
    return is_varint ? draco::DecodeVarint(count, buffer) : buffer->Decode(count);
}

static bool read_counts(draco::DecoderBuffer *buffer, uint32_t *vertex_count, uint32_t *triangle_count) {
    draco::DracoHeader header;
    if (!draco::PointCloudDecoder::DecodeHeader(buffer, &header).ok()) {
        return false;
    }
    uint16_t version = DRACO_BITSTREAM_VERSION(header.version_major, header.version_minor);
    buffer->set_bitstream_version(version);
    draco::GeometryMetadata metadata;
    bool has_metadata = version >= DRACO_BITSTREAM_VERSION(1, 3) && (header.flags & METADATA_FLAG_MASK);
    if (has_metadata && !draco::MetadataDecoder().DecodeGeometryMetadata(buffer, &metadata)) {
        return false;
    }
    bool is_current = version >= DRACO_BITSTREAM_VERSION(2, 2);
    if (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING) {
        return read_count(buffer, is_current, triangle_count) && read_count(buffer, is_current, vertex_count);
    }
    bool is_varint = version >= DRACO_BITSTREAM_VERSION(2, 0);
    uint8_t traversal;
    uint32_t added_vertices;
    return buffer->Decode(&traversal) && (is_current || read_count(buffer, is_varint, &added_vertices)) &&
           read_count(buffer, is_varint, vertex_count) && read_count(buffer, is_varint, triangle_count);
}

bool mu_draco_peek(const uint8_t *data, size_t size, uint32_t *vertex_count, uint32_t *triangle_count) {
    try {
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        return read_counts(&buffer, vertex_count, triangle_count);
    } catch (const std::exception &) {
        return false;
    }
}

mu_draco_mesh *mu_draco_decode(const uint8_t *data, size_t size, uint32_t *vertex_count,
                               uint32_t *triangle_count) {
    try {
        auto decoded = std::make_unique<mu_draco_mesh>();
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        if (!draco::Decoder().DecodeBufferToGeometry(&buffer, &decoded->mesh).ok()) {
            return nullptr;
        }
        *vertex_count = decoded->mesh.num_points();
        *triangle_count = decoded->mesh.num_faces();
        return decoded.release();
    } catch (const std::exception &) {
        return nullptr;
    }
}

void mu_draco_destroy(mu_draco_mesh *mesh) {
    delete mesh;
}

void mu_draco_indices(const mu_draco_mesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex face(0); face < mesh->mesh.num_faces(); ++face) {
        for (draco::PointIndex corner : mesh->mesh.face(face)) {
            *indices++ = corner.value();
        }
    }
}

bool mu_draco_attribute(mu_draco_mesh *mesh, uint32_t id, uint32_t width, float *values) {
    int32_t index = mesh->mesh.GetAttributeIdByUniqueId(id);
    if (index < 0) {
        return false;
    }
    draco::PointAttribute *attribute = mesh->mesh.attribute(index);
    attribute->set_normalized(false);
    if (!attribute->is_mapping_identity() && attribute->indices_map_size() < mesh->mesh.num_points()) {
        return false;
    }
    for (draco::PointIndex point(0); point < mesh->mesh.num_points(); ++point, values += width) {
        draco::AttributeValueIndex value = attribute->mapped_index(point);
        if (value.value() >= attribute->size() ||
            !attribute->ConvertValue(value, static_cast<int8_t>(width), values)) {
            return false;
        }
    }
    return true;
}
