#include "frame_texture.h"

#include <string.h>

#define TEXEL_BYTES 16
#define PAGE_TEXELS (1024 * 32) // one layer, as in renderer.gd and skinning.gdshaderinc
#define PAGE_BYTES ((size_t)PAGE_TEXELS * TEXEL_BYTES)
#define MAX_TEXELS (1U << 24) // the last offset that a float holds exactly
#define RECORD_TEXELS 2
#define MATRIX_TEXELS 3
#define VERTEX_TEXELS 3

// Where a palette went in one frame. Views and far characters share palettes.
typedef struct gathered {
    uint32_t frame;
    uint32_t entries;
    uint32_t texel; // 0 until it is placed
} gathered;

typedef struct placement {
    mesh_needs needs; // what is copied for the instance
    uint32_t palette; // these three are texels
    uint32_t morph_weights;
    uint32_t tints;
} placement;

typedef struct page_writer {
    crowd *self;
    uint8_t *bytes;
    size_t filled;
    int64_t layer;
} page_writer;

static uint32_t texels_for_floats(uint32_t count) {
    return (count + 3) / 4;
}

static void raise_to(uint32_t *value, uint32_t least) {
    *value = *value > least ? *value : least;
}

static placement *find_needs(const muster_frame *frame, const mesh_needs *needs) {
    placement *placements = gd_scratch(frame->instance_count, sizeof *placements);
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        uint32_t entries = needs[i].entries ? batch->first_entry + needs[i].entries : 0;
        placement *first = placements + batch->first_instance;
        for (placement *each = first; each < first + batch->instance_count; each++) {
            raise_to(&each->needs.entries, entries);
            raise_to(&each->needs.morph_weights, needs[i].morph_weights);
            raise_to(&each->needs.tints, needs[i].tints);
        }
    }
    return placements;
}

static void reserve_gathered(crowd *self, size_t count) {
    if (count > self->gathered_count || count < self->gathered_count / 4) {
        self->gathered_count = count + count / 4;
        gd_free(self->gathered);
        size_t size = self->gathered_count * sizeof(gathered);
        self->gathered = memset(gd_resize(NULL, size), 0, size);
    }
}

// Each palette gets the most entries that any of its instances needs.
static void size_palettes(crowd *self, const muster_frame *frame, const placement *placements) {
    reserve_gathered(self, frame->palette_count);
    uint32_t stamp = ++self->gather_count;
    for (uint32_t i = 0; i < frame->instance_count; i++) {
        if (placements[i].needs.entries > 0) {
            gathered *known = &self->gathered[muster_frame_instance(frame, i)->palette];
            *known = known->frame == stamp ? *known : (gathered){.frame = stamp};
            raise_to(&known->entries, placements[i].needs.entries);
        }
    }
}

// Gives the texel after the last. The first instance that uses a palette brings all of it.
static uint64_t place_instances(crowd *self, const muster_frame *frame, placement *placements) {
    size_palettes(self, frame, placements);
    uint64_t next = RECORD_TEXELS * (uint64_t)frame->instance_count;
    for (uint32_t i = 0; i < frame->instance_count; i++) {
        placement *each = &placements[i];
        if (each->needs.entries > 0) {
            gathered *known = &self->gathered[muster_frame_instance(frame, i)->palette];
            each->needs.entries = known->texel == 0 ? known->entries : 0;
            known->texel = known->texel == 0 ? (uint32_t)next : known->texel;
            each->palette = known->texel;
            next += MATRIX_TEXELS * (uint64_t)each->needs.entries;
        }
        each->morph_weights = (uint32_t)next;
        next += texels_for_floats(each->needs.morph_weights);
        each->tints = (uint32_t)next;
        next += each->needs.tints;
    }
    return next;
}

// Godot copies the page first if its rendering thread still reads it.
static void open_page(page_writer *writer) {
    writer->bytes =
        gd_require_memory(godot.packed_byte_array_operator_index(gd_contents(&writer->self->page), 0));
    writer->filled = 0;
}

static void send_page(page_writer *writer) {
    size_t scope = gd_open_scope();
    GD_CALL(writer->self->renderer, "set_page", gd_int(writer->layer++), writer->self->page);
    gd_close_scope(scope);
    writer->self->upload_bytes += PAGE_BYTES;
}

// Pads to a whole texel.
static void write_bytes(page_writer *writer, const void *data, size_t size) {
    const uint8_t *from = data;
    while (size > PAGE_BYTES - writer->filled) {
        size_t room = PAGE_BYTES - writer->filled;
        memcpy(writer->bytes + writer->filled, from, room);
        from += room;
        size -= room;
        send_page(writer);
        open_page(writer);
    }
    memcpy(writer->bytes + writer->filled, from, size);
    writer->filled += (size + TEXEL_BYTES - 1) / TEXEL_BYTES * TEXEL_BYTES;
}

static void write_instances(page_writer *writer, const muster_frame *frame, const placement *placements) {
    for (uint32_t i = 0; i < frame->instance_count; i++) {
        const placement *each = &placements[i];
        const muster_instance *drawn = muster_frame_instance(frame, i);
        float record[4 * RECORD_TEXELS] = {(float)each->palette, (float)each->morph_weights,
                                           (float)each->tints, (float)drawn->character.index};
        for (int channel = 0; channel < 4; channel++) {
            record[4 + channel] = (float)(drawn->tint >> 8 * channel & UINT8_MAX) * (1.0F / UINT8_MAX);
        }
        write_bytes(writer, record, sizeof record);
    }
    const float *floats = (const float *)frame->palettes;
    for (uint32_t i = 0; i < frame->instance_count; i++) {
        mesh_needs needs = placements[i].needs;
        const muster_instance *drawn = muster_frame_instance(frame, i);
        if (needs.entries > 0) {
            write_bytes(writer, frame->palettes + drawn->palette, needs.entries * sizeof(muster_matrix));
        }
        if (needs.morph_weights > 0) {
            write_bytes(writer, floats + drawn->morph_weights, needs.morph_weights * sizeof(float));
        }
        if (needs.tints > 0) {
            write_bytes(writer, floats + drawn->tints, needs.tints * (size_t)TEXEL_BYTES);
        }
    }
}

static void write_vertices(page_writer *writer, const muster_batch *batch) {
    const muster_dynamic_vertices *vertices = batch->dynamic;
    for (size_t i = 0; i < batch->mesh->vertex_count; i++) {
        float texels[VERTEX_TEXELS][4] = {{0}, {0}, {1, 0, 0, 1}};
        memcpy(texels[0], &vertices->positions[i], sizeof(muster_vec3));
        memcpy(texels[1], &vertices->normals[i], sizeof(muster_vec3));
        if (vertices->tangents) {
            memcpy(texels[2], vertices->tangents + 4 * i, TEXEL_BYTES);
        }
        write_bytes(writer, texels, sizeof texels);
    }
}

// Each view has a batch of a live garment, and they share its vertices.
static uint64_t place_vertices(const muster_frame *frame, uint64_t next, uint32_t *first_vertices) {
    gd_variant placed = gd_empty(GD_TYPE(DICTIONARY));
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        if (batch->dynamic) {
            gd_variant key = gd_int((int64_t)(intptr_t)batch->dynamic->positions);
            first_vertices[i] =
                (uint32_t)gd_to_int(GD_CALL(placed, "get_or_add", key, gd_int((int64_t)next)));
            next += first_vertices[i] == next ? VERTEX_TEXELS * (uint64_t)batch->mesh->vertex_count : 0;
        }
    }
    return next;
}

bool upload_frame(crowd *self, const muster_frame *frame, const mesh_needs *needs, uint32_t *first_vertices) {
    placement *placements = find_needs(frame, needs);
    uint64_t next = place_instances(self, frame, placements);
    uint64_t total = place_vertices(frame, next, first_vertices);
    if (total > MAX_TEXELS) {
        gd_error(
            "MusterCrowd: the characters in view need %u MiB of poses, and the limit is 256. Bake them with "
            "levels of detail, lower lod_bias, or share them between several crowds.",
            (unsigned)(total * TEXEL_BYTES >> 20));
        return false;
    }
    if (gd_type(self->page) == GD_TYPE(NIL)) {
        void *unused;
        gd_store(&self->page, gd_new_array(GD_TYPE(PACKED_BYTE_ARRAY), PAGE_BYTES, (void *)&unused));
    }
    GD_CALL(self->renderer, "reserve_pages", gd_int((int64_t)(total + PAGE_TEXELS - 1) / PAGE_TEXELS));
    page_writer writer = {.self = self};
    open_page(&writer);
    write_instances(&writer, frame, placements);
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        if (batch->dynamic && first_vertices[i] == next) {
            write_vertices(&writer, batch);
            next += VERTEX_TEXELS * (uint64_t)batch->mesh->vertex_count;
        }
    }
    send_page(&writer);
    return true;
}
