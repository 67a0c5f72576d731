// The envelope of a snapshot, and the writing and reading of the bytes within it. Records are little-endian,
// like those of a .muster file, and have no padding.
#ifndef MU_RUNTIME_SNAPSHOT_STREAM_H
#define MU_RUNTIME_SNAPSHOT_STREAM_H

#include "runtime/world/world.h"

#define MU_SNAPSHOT_VERSION 1

// How far a weight may pass its range, or a rotation's squared length be from one.
#define MU_SNAPSHOT_ROUNDING 1e-3F

typedef enum mu_snapshot_content {
    MU_SNAPSHOT_CHARACTER = 1,
    MU_SNAPSHOT_WORLD = 2
} mu_snapshot_content;

typedef struct mu_snapshot_header {
    char magic[8];
    uint32_t version;
    uint32_t content;  // a mu_snapshot_content
    uint64_t size;     // with the header
    uint64_t checksum; // of all after the header
} mu_snapshot_header;

// With no bytes it only counts.
typedef struct mu_snapshot_writer {
    char *bytes;
    size_t size;
} mu_snapshot_writer;

typedef void mu_snapshot_save_function(mu_snapshot_writer *writer, const muster_world *world, uint32_t index);

void mu_snapshot_write(mu_snapshot_writer *writer, const void *data, size_t size);

// Runs `save` once to count and, if there is room, again to write. Returns the size.
size_t mu_snapshot_save(mu_snapshot_content content, mu_snapshot_save_function *save,
                        const muster_world *world, uint32_t index, void *buffer, size_t capacity);

// Fills in the size and the checksum of a snapshot that has a header.
void mu_snapshot_seal(void *snapshot, size_t size);

// Whatever takes a reader and fails has set the world's error.
typedef struct mu_snapshot_reader {
    muster_world *world;
    const char *next;
    size_t left;
} mu_snapshot_reader;

// Checks the envelope.
bool mu_snapshot_open(mu_snapshot_reader *reader, muster_world *world, mu_snapshot_content content,
                      const void *data, size_t size);
bool mu_snapshot_read(mu_snapshot_reader *reader, void *data, size_t size);

// Whether that many records could follow. Ask before allocating for them.
bool mu_snapshot_has_room(const mu_snapshot_reader *reader, size_t count, size_t record_size);

// Returns `holds`, and says that the snapshot is damaged if it does not.
bool mu_snapshot_expect(const mu_snapshot_reader *reader, bool holds);

// Of a struct or an array that has only floats.
bool mu_floats_are_finite(const void *floats, size_t size);

// Finite, with a rotation of unit length.
static inline bool mu_is_valid_transform(const mu_transform *transform) {
    return mu_floats_are_finite(transform, sizeof *transform) &&
           fabsf(mu_quat_dot(transform->rotation, transform->rotation) - 1) <= MU_SNAPSHOT_ROUNDING;
}

// False, with the error set, between muster_evaluate() and muster_commit().
bool mu_snapshot_accept_stage(muster_world *world);

#endif
