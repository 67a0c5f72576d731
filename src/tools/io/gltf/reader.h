// The inside of the glTF reader. Failure is sticky: the first one sets the job's error, and after it
// the getters still return values that are safe to use, so a function checks once before it relies
// on what it read.
#ifndef MU_TOOLS_IO_GLTF_READER_H
#define MU_TOOLS_IO_GLTF_READER_H

#include "tools/io/gltf/schema.h"

// An accessor, unpacked. Integers that are not normalised keep their values.
typedef struct mu_gltf_array {
    float *values;
    uint32_t count;
    uint32_t width;
} mu_gltf_array;

typedef struct mu_gltf_cached {
    mu_gltf_array array;
    bool kept;    // the values are in the model's arena
    bool ordered; // they have been checked as key times
} mu_gltf_cached;

// Where the part on a node of the file belongs.
typedef struct mu_gltf_node_target {
    int32_t level;              // MU_NONE: in every one
    int32_t node;               // of the model: the same, unless the writer added it to stand in for another
    int32_t mesh;               // MU_NONE if it has none
    const float *morph_weights; // NULL, or its own
} mu_gltf_node_target;

// A channel that drives one morph of a node.
typedef struct mu_gltf_morph_track {
    mu_channel channel;
    uint32_t morph;
    uint32_t number; // among the clip's
    const mu_gltf_node_target *target;
} mu_gltf_morph_track;

typedef struct mu_gltf_reader {
    muster_job *job;
    mu_model *model;
    mu_arena *arena; // the model's
    mu_arena scratch;
    bool allow_outside_files;
    bool failed;
    char location[160]; // the element being read, for messages
    json_t *root;
    mu_bytes binary_chunk;
    uint64_t file_bytes;
    uint64_t unpacked_bytes;
    mu_bytes *buffers; // these three fill as they are asked for
    mu_bytes *views;
    mu_gltf_cached *accessors;
    mu_gltf_node_target *node_targets; // per node of the file
    int32_t *mesh_nodes;               // per mesh: the first node of the file that has it, or MU_NONE
} mu_gltf_reader;

// reader.c

bool mu_gltf_ok(mu_gltf_reader *reader);

// Reports wrong data at the current location.
void mu_gltf_report(mu_gltf_reader *reader, const char *format, ...) MU_PRINTF(2, 3);
#define MU_GLTF_FAIL(reader, ...) (mu_gltf_report(reader, __VA_ARGS__), mu_false())

// Takes the result of a call that sets the job's error by itself.
bool mu_gltf_require(mu_gltf_reader *reader, bool succeeded);

bool mu_gltf_within_limit(mu_gltf_reader *reader, uint64_t count, uint64_t limit, const char *what);

// Count memory against the limit on unpacked size. A file that was read also raises that limit.
bool mu_gltf_charge(mu_gltf_reader *reader, uint64_t bytes);
bool mu_gltf_charge_file(mu_gltf_reader *reader, mu_bytes file);

// Zeroed memory for unpacked data, counted against the limit. NULL on failure.
void *mu_gltf_unpack_space(mu_gltf_reader *reader, mu_arena *arena, uint64_t count, size_t size);

// The size of one of the document's top-level lists, and an element of it.
size_t mu_gltf_count(const mu_gltf_reader *reader, const char *list);
json_t *mu_gltf_element(const mu_gltf_reader *reader, const char *list, size_t index);

// The same element, which becomes the location that messages name.
json_t *mu_gltf_enter(mu_gltf_reader *reader, const char *list, size_t index);

// An absent member gives the fallback, MU_NONE or NULL; one of the wrong kind or range is a failure.
uint32_t mu_gltf_integer(mu_gltf_reader *reader, const json_t *object, const char *key, uint32_t fallback);
int32_t mu_gltf_index(mu_gltf_reader *reader, const json_t *object, const char *key, const char *list);
float mu_gltf_number(mu_gltf_reader *reader, const json_t *object, const char *key, float fallback);
bool mu_gltf_numbers(mu_gltf_reader *reader, const json_t *object, const char *key, float *values,
                     size_t count);
int32_t mu_gltf_choice(mu_gltf_reader *reader, const json_t *object, const char *key,
                       const char *const *names);
json_t *mu_gltf_list(mu_gltf_reader *reader, const json_t *object, const char *key);

// A value that must be an index into `list`. `what` names it in the message.
int32_t mu_gltf_as_index(mu_gltf_reader *reader, const json_t *value, const char *what, const char *list);
int32_t mu_gltf_required_index(mu_gltf_reader *reader, const json_t *object, const char *key,
                               const char *list);

// In the model's arena, and never NULL.
const char *mu_gltf_text(mu_gltf_reader *reader, const json_t *value);
const char *mu_gltf_name(mu_gltf_reader *reader, const json_t *object);

// Sets a member, and takes the value's reference.
void mu_gltf_replace(mu_gltf_reader *reader, json_t *object, const char *key, json_t *value);

// Deletes the members named in `known`, with spaces between, and returns what is left.
mu_passthrough_json mu_gltf_passthrough(mu_gltf_reader *reader, json_t *object, const char *known);

// read_buffers.c

// The path in a URI, in the model's arena.
const char *mu_gltf_uri_path(mu_gltf_reader *reader, const char *uri);
bool mu_gltf_data_uri(mu_gltf_reader *reader, mu_arena *arena, const char *uri, mu_bytes *bytes);
bool mu_gltf_view(mu_gltf_reader *reader, int32_t index, mu_bytes *bytes);

// read_accessors.c

// `keep` puts the values into the model's arena. Callers that ask for one accessor share them.
bool mu_gltf_floats(mu_gltf_reader *reader, int32_t accessor, bool keep, mu_gltf_array *array);
bool mu_gltf_indices(mu_gltf_reader *reader, int32_t accessor, uint32_t **indices, uint32_t *count);

// Scales or checks freshly unpacked values, as the accessor says.
bool mu_gltf_finish_floats(mu_gltf_reader *reader, int32_t accessor, const mu_gltf_array *array);

// Replaces a member that is an accessor's index with its values. With `keep_integers`, it is written back as
// it was if it is of plain integers.
void mu_gltf_inline_accessor(mu_gltf_reader *reader, json_t *object, const char *key, bool keep_integers);

// read_morph_tracks.c

// Makes one channel of each node's tracks, in the clip, which has room for it. It reorders the tracks.
void mu_gltf_merge_morph_tracks(mu_gltf_reader *reader, mu_gltf_morph_track *tracks, size_t count,
                                mu_clip *clip);

// read_draco.c

// If the primitive is compressed, unpacks its attributes for mu_gltf_floats() to find, and its indices.
bool mu_gltf_read_draco(mu_gltf_reader *reader, json_t *json, mu_primitive *primitive);

// The stages, in their order.

bool mu_gltf_read_materials(mu_gltf_reader *reader);
bool mu_gltf_read_meshes(mu_gltf_reader *reader);
bool mu_gltf_read_nodes(mu_gltf_reader *reader);
bool mu_gltf_read_skins(mu_gltf_reader *reader);
bool mu_gltf_read_levels(mu_gltf_reader *reader);
bool mu_gltf_read_parts(mu_gltf_reader *reader);
bool mu_gltf_read_clips(mu_gltf_reader *reader);

#endif
