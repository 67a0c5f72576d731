// Gathers the sections of a .muster file, with the text and the data that they share, and lays them out.
#ifndef MU_TOOLS_BAKE_SECTION_WRITER_H
#define MU_TOOLS_BAKE_SECTION_WRITER_H

#include "runtime/asset/format.h"
#include "tools/support/buffer.h"

typedef struct mu_pending_section {
    uint32_t tag;
    uint32_t version;
    mu_bytes bytes;
} mu_pending_section;

// Adding never fails on the spot: check the arena at the end.
typedef struct mu_section_writer {
    mu_arena *arena;
    mu_buffer text;
    mu_buffer data;
    MU_LIST(mu_pending_section) sections;
} mu_section_writer;

// The text starts with the empty name.
mu_section_writer mu_section_writer_make(mu_arena *arena);

mu_text_offset mu_sections_add_text(mu_section_writer *writer, const char *text);

// NULL gives MUSTER_NONE.
mu_data_offset mu_sections_add_data(mu_section_writer *writer, const void *data, size_t size);

// The bytes are not copied until the file is laid out.
void mu_sections_add(mu_section_writer *writer, uint32_t tag, uint32_t version, mu_bytes bytes);

// The file, in `arena`: the `count` leading sections, and then those that were added. Empty if memory ran
// out.
mu_bytes mu_sections_lay_out(const mu_section_writer *writer, mu_arena *arena,
                             const mu_pending_section *leading, size_t count);

#endif
