// Writing the records of a binary FBX file. Appending never fails on the spot: check the arena at the end.
#ifndef MU_TOOLS_IO_FBX_EMIT_H
#define MU_TOOLS_IO_FBX_EMIT_H

#include "tools/io/fbx/document.h"

#define MU_FBX_WRITTEN_VERSION 7400

typedef struct mu_fbx_open_record {
    size_t start;
    size_t values_start;
    uint32_t value_count;
    bool has_children;
} mu_fbx_open_record;

typedef struct mu_fbx_emitter {
    mu_buffer out;
    mu_fbx_open_record open[8];
    size_t depth;
    bool has_extreme_number; // one that is NaN, or too large for a reader to compute with
} mu_fbx_emitter;

void mu_fbx_begin_file(mu_fbx_emitter *emit);

// The records that Autodesk's reader checks against the end of the file.
void mu_fbx_stamp(mu_fbx_emitter *emit);
void mu_fbx_end_file(mu_fbx_emitter *emit);

// A record's values come before its children.
void mu_fbx_open(mu_fbx_emitter *emit, const char *name);
void mu_fbx_close(mu_fbx_emitter *emit);

// Closes a record as one that has a list of children, even if it has none.
void mu_fbx_close_list(mu_fbx_emitter *emit);

void mu_fbx_put_int(mu_fbx_emitter *emit, int32_t value);
void mu_fbx_put_long(mu_fbx_emitter *emit, int64_t value);
void mu_fbx_put_double(mu_fbx_emitter *emit, double value);
void mu_fbx_put_text(mu_fbx_emitter *emit, const char *text);
void mu_fbx_put_name(mu_fbx_emitter *emit, const char *name, const char *class_name);
void mu_fbx_put_raw(mu_fbx_emitter *emit, mu_bytes bytes);

// Overwrites the int that ends at `end`.
void mu_fbx_patch_int(mu_fbx_emitter *emit, size_t end, uint32_t value);

// Whole records of one value. An array's `code` is 'i', 'l', 'f' or 'd', for int32_t, int64_t, float or
// double.
void mu_fbx_int_record(mu_fbx_emitter *emit, const char *name, int32_t value);
void mu_fbx_double_record(mu_fbx_emitter *emit, const char *name, double value);
void mu_fbx_text_record(mu_fbx_emitter *emit, const char *name, const char *text);
void mu_fbx_array_record(mu_fbx_emitter *emit, const char *name, char code, const void *items, size_t count);

typedef enum mu_fbx_type {
    MU_FBX_INT,
    MU_FBX_ENUM,
    MU_FBX_BOOL,
    MU_FBX_TIME,
    MU_FBX_DOUBLE,
    MU_FBX_ANIMATABLE,
    MU_FBX_DISTANCE,
    MU_FBX_VISIBLE,
    MU_FBX_COLOUR,
    MU_FBX_USER_COLOUR,
    MU_FBX_VECTOR,
    MU_FBX_OWN_VECTOR // its type is named as it is, like "Lcl Rotation"
} mu_fbx_type;

// Entries of an open Properties70 record. The types from MU_FBX_COLOUR on are vectors.
void mu_fbx_number_property(mu_fbx_emitter *emit, const char *name, mu_fbx_type type, double value);
void mu_fbx_vector_property(mu_fbx_emitter *emit, const char *name, mu_fbx_type type, const double value[3]);
void mu_fbx_text_property(mu_fbx_emitter *emit, const char *name, const char *text);
void mu_fbx_path_property(mu_fbx_emitter *emit, const char *name, const char *path);

#endif
