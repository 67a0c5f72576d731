#include "tools/io/fbx/polygons.h"

typedef enum mapping {
    BY_CORNER,
    BY_POINT,
    BY_POLYGON,
    ALL_SAME,
    UNKNOWN_MAPPING
} mapping;

bool mu_fbx_read_polygons(mu_fbx_document *document, mu_arena *arena, const mu_fbx_object *geometry,
                          size_t point_count, mu_fbx_polygons *polygons) {
    mu_fbx_array corners;
    if (!mu_fbx_read_array(document, arena, geometry->record, "PolygonVertexIndex", &corners)) {
        return false;
    }
    *polygons = (mu_fbx_polygons){
        .starts = MU_NEW(arena, size_t, corners.count + 1),
        .corner_count = corners.count,
        .points = MU_NEW(arena, uint32_t, corners.count),
    };
    if (!mu_job_check(document->job, arena)) {
        return false;
    }
    for (size_t i = 0; i < corners.count; i++) {
        bool closes = corners.items[i] < 0; // a polygon's last index is complemented
        double point = closes ? -corners.items[i] - 1 : corners.items[i];
        if (point < 0 || point >= (double)point_count) {
            return MU_FBX_DAMAGED(document, geometry->record->offset,
                                  "a polygon's index is out of range: vertex %.0f of %zu", point,
                                  point_count);
        }
        polygons->points[i] = (uint32_t)point;
        if (closes || i + 1 == corners.count) {
            polygons->starts[++polygons->count] = i + 1;
        }
    }
    mu_arena_release(arena, corners.items);
    return true;
}

static mapping read_mapping(const mu_fbx_record *record) {
    mu_bytes name = mu_fbx_text(mu_fbx_child(record, "MappingInformationType"), 0);
    if (mu_fbx_is(name, "ByPolygonVertex")) {
        return BY_CORNER;
    }
    if (mu_fbx_is(name, "ByVertice") || mu_fbx_is(name, "ByVertex") || mu_fbx_is(name, "ByControlPoint")) {
        return BY_POINT;
    }
    if (mu_fbx_is(name, "ByPolygon")) {
        return BY_POLYGON;
    }
    return mu_fbx_is(name, "AllSame") ? ALL_SAME : UNKNOWN_MAPPING;
}

// False if an entry lies past the end of the values.
static bool map_corners(const mu_fbx_polygons *polygons, mapping how, const mu_fbx_array *indices,
                        size_t value_count, uint32_t *entries) {
    for (size_t polygon = 0; polygon < polygons->count; polygon++) {
        for (size_t corner = polygons->starts[polygon]; corner < polygons->starts[polygon + 1]; corner++) {
            const size_t slots[] = {corner, polygons->points[corner], polygon, 0};
            size_t slot = slots[how];
            if (indices->count > 0 && slot >= indices->count) {
                return false;
            }
            double entry = indices->count > 0 ? indices->items[slot] : (double)slot;
            if (entry >= (double)value_count) {
                return false;
            }
            entries[corner] = entry < 0 ? UINT32_MAX : (uint32_t)entry;
        }
    }
    return true;
}

bool mu_fbx_read_layer(mu_fbx_document *document, mu_arena *arena, const mu_fbx_polygons *polygons,
                       const mu_fbx_record *record, const mu_fbx_layer_kind *kind, mu_fbx_layer *layer) {
    mu_fbx_array values;
    mu_fbx_array indices = {0};
    bool direct = mu_fbx_is(mu_fbx_text(mu_fbx_child(record, "ReferenceInformationType"), 0), "Direct");
    *layer = (mu_fbx_layer){.width = kind->width};
    if (!mu_fbx_read_array(document, arena, record, kind->values, &values) ||
        (kind->indices && !direct && !mu_fbx_read_array(document, arena, record, kind->indices, &indices))) {
        return false;
    }
    if (values.count == 0) {
        return true;
    }
    if (!mu_fbx_spend(document, polygons->corner_count, sizeof(uint32_t) + kind->width * sizeof(float))) {
        return false;
    }
    layer->entries = MU_NEW(arena, uint32_t, polygons->corner_count);
    if (!layer->entries) {
        return mu_fail_memory(&document->job->error);
    }
    mapping how = read_mapping(record);
    if (how != UNKNOWN_MAPPING &&
        map_corners(polygons, how, &indices, values.count / kind->width, layer->entries)) {
        layer->values = values.items;
    } else {
        mu_warn(document->job, "%s: a mesh's %s do not fit its polygons, and are left out", document->path,
                kind->values);
    }
    mu_arena_release(arena, indices.items);
    return true;
}

const double *mu_fbx_layer_at(const mu_fbx_layer *layer, size_t corner) {
    static const double zeros[4] = {0};
    bool present = layer->values && layer->entries[corner] != UINT32_MAX;
    return present ? layer->values + layer->entries[corner] * layer->width : zeros;
}
