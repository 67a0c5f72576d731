#include "tools/bake/section_writer.h"

#include "base/assert.h"

#include <string.h>

mu_section_writer mu_section_writer_make(mu_arena *arena) {
    mu_section_writer writer = {.arena = arena, .text = mu_buffer_make(arena), .data = mu_buffer_make(arena)};
    mu_sections_add_text(&writer, "");
    return writer;
}

mu_text_offset mu_sections_add_text(mu_section_writer *writer, const char *text) {
    mu_text_offset offset = (mu_text_offset)writer->text.size;
    mu_buffer_append(&writer->text, text, strlen(text) + 1);
    return offset;
}

mu_data_offset mu_sections_add_data(mu_section_writer *writer, const void *data, size_t size) {
    if (!data) {
        return MUSTER_NONE;
    }
    mu_buffer_align(&writer->data, MU_SECTION_ALIGNMENT, 0);
    mu_data_offset offset = (mu_data_offset)writer->data.size;
    mu_buffer_append(&writer->data, data, size);
    return offset;
}

void mu_sections_add(mu_section_writer *writer, uint32_t tag, uint32_t version, mu_bytes bytes) {
    MU_ASSERT(bytes.data || bytes.size == 0 || writer->arena->failed);
    (void)MU_LIST_PUSH(writer->arena, &writer->sections, (mu_pending_section){tag, version, bytes});
}

static size_t aligned(size_t size) {
    return (size + MU_SECTION_ALIGNMENT - 1) / MU_SECTION_ALIGNMENT * MU_SECTION_ALIGNMENT;
}

mu_bytes mu_sections_lay_out(const mu_section_writer *writer, mu_arena *arena,
                             const mu_pending_section *leading, size_t count) {
    mu_file_header header = {.version = MU_FILE_VERSION,
                             .section_count = (uint32_t)(count + writer->sections.count)};
    memcpy(header.magic, MU_FILE_MAGIC, sizeof header.magic);
    size_t offset = aligned(sizeof header + header.section_count * sizeof(mu_file_section));
    header.size = offset;
    for (size_t i = 0; i < header.section_count; i++) {
        header.size += aligned((i < count ? leading[i] : writer->sections.items[i - count]).bytes.size);
    }
    uint8_t *file = MU_NEW(arena, uint8_t, header.size);
    if (!file) {
        return (mu_bytes){0};
    }
    memcpy(file, &header, sizeof header);
    for (size_t i = 0; i < header.section_count; i++) {
        mu_pending_section section = i < count ? leading[i] : writer->sections.items[i - count];
        mu_file_section row = {section.tag, section.version, offset, section.bytes.size};
        memcpy(file + sizeof header + i * sizeof row, &row, sizeof row);
        if (row.size > 0) {
            memcpy(file + offset, section.bytes.data, row.size);
        }
        offset += aligned(row.size);
    }
    MU_ASSERT(offset == header.size);
    return (mu_bytes){file, header.size};
}
