// An FBX file as a tree of named records that hold values. The binary and the ASCII form give the
// same tree, which points into the file's bytes.
#ifndef MU_TOOLS_IO_FBX_DOCUMENT_H
#define MU_TOOLS_IO_FBX_DOCUMENT_H

#include "tools/support/buffer.h"
#include "tools/support/job.h"

#define MU_FBX_MAGIC "Kaydara FBX Binary  \0\x1a" // and its closing zero
#define MU_FBX_MAX_DEPTH 32
#define MU_FBX_LONGEST_TAKE_SECONDS 36000
#define MU_FBX_TICKS_PER_SECOND 46186158000.0

// Properties of our own, for the glTF textures that FBX has no slot for.
#define MU_FBX_OCCLUSION_MAP "OcclusionMap"
#define MU_FBX_METALLIC_ROUGHNESS_MAP "MetallicRoughnessMap"

typedef enum mu_fbx_kind {
    MU_FBX_NUMBER,
    MU_FBX_TEXT,
    MU_FBX_RAW,
    MU_FBX_ARRAY
} mu_fbx_kind;

typedef struct mu_fbx_value {
    mu_fbx_kind kind;
    char element;   // of an array: its binary type code, or 0 for numbers in ASCII
    bool deflated;  // of an array
    uint32_t count; // of an array
    int64_t integer;
    double number;
    mu_bytes bytes;
} mu_fbx_value;

// Records lie in one array, each followed by its descendants.
typedef struct mu_fbx_record {
    mu_bytes name;
    size_t offset; // in the file
    const mu_fbx_value *values;
    size_t value_count;
    size_t descendant_count;
} mu_fbx_record;

typedef struct mu_fbx_document {
    muster_job *job;
    mu_arena *arena;
    const char *path;
    mu_bytes bytes;
    bool binary;
    uint32_t version;               // 7400 for 7.4
    uint64_t allowance;             // bytes that reading may still use
    MU_LIST(mu_fbx_record) records; // the first is the nameless root
    MU_LIST(mu_fbx_value) values;
} mu_fbx_document;

typedef struct mu_fbx_array {
    double *items;
    size_t count;
} mu_fbx_array;

// Whether the bytes start as a binary or an ASCII FBX file does, of any version.
bool mu_fbx_recognise(mu_bytes bytes);

// `document` has its job, arena, path and bytes.
bool mu_fbx_parse(mu_fbx_document *document);

// These two and mu_fbx_check_version() are the parts of mu_fbx_parse().
bool mu_fbx_parse_binary(mu_fbx_document *document);
bool mu_fbx_parse_ascii(mu_fbx_document *document);
bool mu_fbx_check_version(const mu_fbx_document *document);

// Sets the job's error, with the position in the file.
void mu_fbx_report(const mu_fbx_document *document, size_t offset, const char *format, ...) MU_PRINTF(3, 4);
#define MU_FBX_DAMAGED(document, ...) (mu_fbx_report(document, __VA_ARGS__), mu_false())

// Counts memory against the file's allowance, so that a small file cannot ask for a vast amount.
bool mu_fbx_spend(mu_fbx_document *document, uint64_t count, uint64_t size);

bool mu_fbx_same(mu_bytes a, mu_bytes b);
bool mu_fbx_is(mu_bytes bytes, const char *text);

// These take a NULL record as one with no children and no values.
const mu_fbx_record *mu_fbx_next(const mu_fbx_record *parent, const mu_fbx_record *previous);
const mu_fbx_record *mu_fbx_child(const mu_fbx_record *parent, const char *name);
mu_bytes mu_fbx_text(const mu_fbx_record *record, size_t index);
double mu_fbx_number(const mu_fbx_record *record, size_t index, double fallback);
int64_t mu_fbx_integer(const mu_fbx_record *record, size_t index);

// NOLINTBEGIN(bugprone-macro-parentheses): `child` is declared here
#define MU_FBX_EACH(child, parent)                                                                           \
    for (const mu_fbx_record *child = mu_fbx_next(parent, NULL); (child);                                    \
         (child) = mu_fbx_next(parent, child))
// NOLINTEND(bugprone-macro-parentheses)

// The finite numbers of a child's array; none if there is no such child.
bool mu_fbx_read_array(mu_fbx_document *document, mu_arena *arena, const mu_fbx_record *parent,
                       const char *name, mu_fbx_array *array);

// The same, where the numbers may be infinite or NaN.
bool mu_fbx_read_any_array(mu_fbx_document *document, mu_arena *arena, const mu_fbx_record *parent,
                           const char *name, mu_fbx_array *array);

uint64_t mu_fbx_little_endian(const uint8_t *bytes, size_t size);

// The size of a binary number of that type code, in either case; 0 for other codes.
size_t mu_fbx_number_size(char code);
double mu_fbx_decode_number(char code, const uint8_t *bytes);

// Skips spaces and comments.
const char *mu_fbx_skip_space(const char *at, const char *end);

// Reads a number that starts at `text`. What a C library prints for NaN or infinity gives NaN.
const char *mu_fbx_scan_number(const char *text, const char *end, double *number);

#endif
