#include "runtime/snapshot/stream.h"

#include <string.h>

#define MAGIC "MUSTSNAP"

void mu_snapshot_write(mu_snapshot_writer *writer, const void *data, size_t size) {
    if (writer->bytes && size > 0) {
        memcpy(writer->bytes + writer->size, data, size);
    }
    writer->size += size;
}

static uint64_t checksum_of(const char *snapshot, size_t size) {
    return mu_hash_words(0, snapshot + sizeof(mu_snapshot_header), size - sizeof(mu_snapshot_header));
}

void mu_snapshot_seal(void *snapshot, size_t size) {
    mu_snapshot_header header;
    memcpy(&header, snapshot, sizeof header);
    header.size = size;
    header.checksum = checksum_of(snapshot, size);
    memcpy(snapshot, &header, sizeof header);
}

size_t mu_snapshot_save(mu_snapshot_content content, mu_snapshot_save_function *save,
                        const muster_world *world, uint32_t index, void *buffer, size_t capacity) {
    mu_snapshot_header header = {.version = MU_SNAPSHOT_VERSION, .content = content};
    memcpy(header.magic, MAGIC, sizeof header.magic);
    mu_snapshot_writer counter = {NULL, sizeof header};
    save(&counter, world, index);
    if (buffer && counter.size <= capacity) {
        mu_snapshot_writer writer = {buffer, 0};
        mu_snapshot_write(&writer, &header, sizeof header);
        save(&writer, world, index);
        MU_ASSERT(writer.size == counter.size);
        mu_snapshot_seal(buffer, writer.size);
    }
    return counter.size;
}

bool mu_snapshot_expect(const mu_snapshot_reader *reader, bool holds) {
    return holds || MU_FAIL(&reader->world->error, MUSTER_ERROR_DATA,
                            "the snapshot is damaged or cut short; restore another");
}

bool mu_snapshot_has_room(const mu_snapshot_reader *reader, size_t count, size_t record_size) {
    return mu_snapshot_expect(reader, count <= reader->left / record_size);
}

bool mu_snapshot_read(mu_snapshot_reader *reader, void *data, size_t size) {
    if (size > reader->left) {
        mu_snapshot_expect(reader, false);
        return false;
    }
    if (size > 0) {
        memcpy(data, reader->next, size);
        reader->next += size;
        reader->left -= size;
    }
    return true;
}

bool mu_snapshot_open(mu_snapshot_reader *reader, muster_world *world, mu_snapshot_content content,
                      const void *data, size_t size) {
    *reader = (mu_snapshot_reader){world, data, data ? size : 0};
    mu_snapshot_header header;
    if (!mu_snapshot_accept_stage(world) || !mu_snapshot_read(reader, &header, sizeof header)) {
        return false;
    }
    if (memcmp(header.magic, MAGIC, sizeof header.magic) != 0) {
        return MU_FAIL(&world->error, MUSTER_ERROR_DATA,
                       "this is not a snapshot; give the bytes that a save wrote");
    }
    if (header.version != MU_SNAPSHOT_VERSION) {
        return MU_FAIL(
            &world->error, MUSTER_ERROR_UNSUPPORTED,
            "the snapshot is version %u, and this Muster reads version %d; use the one that saved it",
            header.version, MU_SNAPSHOT_VERSION);
    }
    if (!mu_snapshot_expect(reader, header.size == size && header.checksum == checksum_of(data, size))) {
        return false;
    }
    const char *wanted = content == MU_SNAPSHOT_WORLD ? "world" : "character";
    return header.content == (uint32_t)content ||
           MU_REFUSE(world, "the snapshot is not of a %s; give one from muster_save_%s()", wanted, wanted);
}

bool mu_floats_are_finite(const void *floats, size_t size) {
    bool finite = true;
    for (size_t offset = 0; offset < size; offset += sizeof(float)) {
        float value;
        memcpy(&value, (const char *)floats + offset, sizeof value);
        finite &= isfinite(value) != 0;
    }
    return finite;
}

bool mu_snapshot_accept_stage(muster_world *world) {
    return world->stage == MU_STAGE_IDLE ||
           MU_REFUSE(world, "save and restore between frames; call muster_commit() first");
}
