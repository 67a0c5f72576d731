// An FBX mesh's polygons, and the layers that give their corners normals, colours and the like.
#ifndef MU_TOOLS_IO_FBX_POLYGONS_H
#define MU_TOOLS_IO_FBX_POLYGONS_H

#include "tools/io/fbx/scene.h"

typedef struct mu_fbx_polygons {
    size_t count;
    size_t *starts; // the first corner of each, and then the number of corners
    size_t corner_count;
    uint32_t *points; // of each corner
} mu_fbx_polygons;

typedef struct mu_fbx_layer_kind {
    const char *element;
    const char *values;
    const char *indices; // NULL if there never are any
    size_t width;
} mu_fbx_layer_kind;

typedef struct mu_fbx_layer {
    const double *values; // NULL if the layer is empty
    size_t width;
    uint32_t *entries; // of each corner; UINT32_MAX where the file leaves it without
} mu_fbx_layer;

bool mu_fbx_read_polygons(mu_fbx_document *document, mu_arena *arena, const mu_fbx_object *geometry,
                          size_t point_count, mu_fbx_polygons *polygons);

// `record` may be NULL. A layer that does not fit the polygons is left empty, with a warning.
bool mu_fbx_read_layer(mu_fbx_document *document, mu_arena *arena, const mu_fbx_polygons *polygons,
                       const mu_fbx_record *record, const mu_fbx_layer_kind *kind, mu_fbx_layer *layer);

// At least `width` numbers, which are zero where there are none.
const double *mu_fbx_layer_at(const mu_fbx_layer *layer, size_t corner);

#endif
