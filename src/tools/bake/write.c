// Laying the sections out as a file.
#include "tools/bake/steps.h"

#include <string.h>

mu_text_offset mu_baker_add_text(mu_baker *baker, const char *text) {
    mu_text_offset offset = (mu_text_offset)baker->text.size;
    mu_buffer_append(&baker->text, text, strlen(text) + 1);
    return offset;
}

mu_data_offset mu_baker_add_data(mu_baker *baker, const void *data, size_t size) {
    if (!data) {
        return MUSTER_NONE;
    }
    mu_buffer_align(&baker->data, MU_SECTION_ALIGNMENT, 0);
    mu_data_offset offset = (mu_data_offset)baker->data.size;
    mu_buffer_append(&baker->data, data, size);
    return offset;
}

bool mu_baker_add_section(mu_baker *baker, uint32_t tag, uint32_t version, mu_bytes bytes) {
    (void)MU_LIST_PUSH(baker->arena, &baker->extras, (mu_extra_section){tag, version, bytes});
    return mu_job_check(baker->job, baker->arena);
}

static mu_extra_section section_of(uint32_t tag, const void *data, size_t size) {
    return (mu_extra_section){tag, MU_SECTION_VERSION, {data, size}};
}

#define LIST_SECTION(tag, list) section_of(tag, (list).items, (list).count * sizeof *(list).items)

static size_t aligned(size_t size) {
    return (size + MU_SECTION_ALIGNMENT - 1) / MU_SECTION_ALIGNMENT * MU_SECTION_ALIGNMENT;
}

static mu_bytes lay_out(mu_arena *arena, const mu_extra_section *sections, size_t count) {
    mu_file_header header = {.version = MU_FILE_VERSION, .section_count = (uint32_t)count};
    memcpy(header.magic, MU_FILE_MAGIC, sizeof header.magic);
    size_t offset = aligned(sizeof header + count * sizeof(mu_file_section));
    header.size = offset;
    for (size_t i = 0; i < count; i++) {
        header.size += aligned(sections[i].bytes.size);
    }
    uint8_t *file = MU_NEW(arena, uint8_t, header.size);
    if (!file) {
        return (mu_bytes){0};
    }
    memcpy(file, &header, sizeof header);
    for (size_t i = 0; i < count; i++) {
        mu_file_section row = {sections[i].tag, sections[i].version, offset, sections[i].bytes.size};
        memcpy(file + sizeof header + i * sizeof row, &row, sizeof row);
        if (row.size > 0) {
            memcpy(file + offset, sections[i].bytes.data, row.size);
        }
        offset += aligned(row.size);
    }
    return (mu_bytes){file, header.size};
}

// What the readers let through can still overflow on the way here, and the loader sees that.
static bool check_loads(mu_baker *baker, mu_bytes file) {
    muster_error error;
    muster_asset *asset = muster_asset_load(file.data, file.size, &baker->job->options.allocator, &error);
    muster_asset_destroy(asset);
    if (!asset && error.status == MUSTER_ERROR_MEMORY) {
        return mu_fail_memory(&baker->job->error);
    }
    return asset ||
           MU_BAKE_FAIL(baker, MUSTER_ERROR_DATA,
                        "check the model for extreme numbers, since the runtime refuses its bake (%s)",
                        error.message);
}

bool mu_baker_write(mu_baker *baker, mu_arena *arena, mu_bytes *file) {
    if (baker->data.size >= MUSTER_NONE) {
        return MU_BAKE_FAIL(baker, MUSTER_ERROR_LIMIT,
                            "the meshes and images take over %d GB; use smaller textures", 4);
    }
    const mu_extra_section own[] = {
        section_of(MU_TAG_INFO, &baker->info, sizeof baker->info),
        section_of(MU_TAG_TEXT, baker->text.data, baker->text.size),
        LIST_SECTION(MU_TAG_JOINTS, baker->joints),
        LIST_SECTION(MU_TAG_MORPHS, baker->morphs),
        LIST_SECTION(MU_TAG_SOCKETS, baker->sockets),
        LIST_SECTION(MU_TAG_CLIPS, baker->clips),
        LIST_SECTION(MU_TAG_KEY_OFFSETS, baker->places),
        LIST_SECTION(MU_TAG_ROTATION_KEYS, baker->rotation_keys),
        LIST_SECTION(MU_TAG_FLOAT_KEYS, baker->float_keys),
        section_of(MU_TAG_CONTROLLER, baker->controller.data, baker->controller.size),
        section_of(MU_TAG_LEVELS, baker->file_levels, baker->level_count * sizeof *baker->file_levels),
        LIST_SECTION(MU_TAG_ENTRIES, baker->entries),
        LIST_SECTION(MU_TAG_CORRECTIONS, baker->corrections),
        LIST_SECTION(MU_TAG_MESHES, baker->meshes),
        LIST_SECTION(MU_TAG_TARGETS, baker->targets),
        LIST_SECTION(MU_TAG_MATERIALS, baker->materials),
        LIST_SECTION(MU_TAG_IMAGES, baker->images),
        section_of(MU_TAG_DATA, baker->data.data, baker->data.size),
    };
    size_t count = MU_COUNT(own) + baker->extras.count;
    mu_extra_section *sections = MU_NEW(baker->arena, mu_extra_section, count);
    if (!mu_job_check(baker->job, baker->arena)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        sections[i] = i < MU_COUNT(own) ? own[i] : baker->extras.items[i - MU_COUNT(own)];
    }
    *file = lay_out(arena, sections, count);
    return mu_job_check(baker->job, arena) && check_loads(baker, *file);
}
