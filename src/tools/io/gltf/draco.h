// A C face for libdraco's decoder. No exception leaves it.
#ifndef MU_TOOLS_IO_GLTF_DRACO_H
#define MU_TOOLS_IO_GLTF_DRACO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mu_draco_mesh mu_draco_mesh;

// What the header says, without unpacking. There may be more vertices, by seams. False if it is damaged.
bool mu_draco_peek(const uint8_t *data, size_t size, uint32_t *vertex_count, uint32_t *triangle_count);

// NULL if the data is damaged or does not fit in memory.
mu_draco_mesh *mu_draco_decode(const uint8_t *data, size_t size, uint32_t *vertex_count,
                               uint32_t *triangle_count);
void mu_draco_destroy(mu_draco_mesh *mesh);

void mu_draco_indices(const mu_draco_mesh *mesh, uint32_t *indices);

// Writes `width` floats per vertex, with integers not normalised. False if there is no such attribute.
bool mu_draco_attribute(mu_draco_mesh *mesh, uint32_t id, uint32_t width, float *values);

#ifdef __cplusplus
}
#endif

#endif
