// What the readers of a wardrobe file's sections share.
#ifndef MU_TOOLS_OUTFIT_READING_H
#define MU_TOOLS_OUTFIT_READING_H

#include "tools/outfit/wardrobe.h"
#include "tools/support/config_json.h"

typedef struct mu_wardrobe_reader {
    const mu_config *file;
    mu_wardrobe *wardrobe;
    mu_arena *arena; // the wardrobe's
} mu_wardrobe_reader;

static inline bool mu_reader_has_memory(const mu_wardrobe_reader *reader) {
    return mu_job_check(reader->file->job, reader->arena);
}

mu_origin mu_reader_origin(const mu_wardrobe_reader *reader, const json_t *value);

// A member that names a file, relative to the wardrobe's folder. Leaves `path` alone if it is absent.
bool mu_reader_path(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                    const char **path);

// Leaves `*value` as it is if the member is absent.
bool mu_reader_whole_number(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                            uint32_t low, uint32_t high, uint32_t *value);

// mu_config_sorted_keys(), as a list in the wardrobe's arena.
bool mu_reader_keys(const mu_wardrobe_reader *reader, json_t *object, mu_string_list *keys);

// A member of the root that maps at most `limit` names to things. NULL if it is absent.
bool mu_reader_section(const mu_wardrobe_reader *reader, const char *key, size_t limit, json_t **section,
                       mu_string_list *names);

// Reads the member `key` as a value of the parameter, if it is there.
bool mu_reader_value(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                     const mu_wardrobe_parameter *parameter, mu_look_value *value);

// The body and the parts that have models.
mu_names mu_reader_part_names(const mu_wardrobe_reader *reader);

// Each appends what the member holds, if it is there.
bool mu_reader_strings(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                       mu_string_list *list);
bool mu_reader_regions(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                       mu_region_list *list);

// The sections after "parts", in the order in which they must be read.
bool mu_reader_parameters(const mu_wardrobe_reader *reader);
bool mu_reader_items(const mu_wardrobe_reader *reader); // and their containers
bool mu_reader_rules(const mu_wardrobe_reader *reader); // and the tags of parts and items

#endif
