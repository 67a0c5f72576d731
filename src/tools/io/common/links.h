// Files that a model names: buffers and textures. Nothing is ever fetched.
#ifndef MU_TOOLS_IO_COMMON_LINKS_H
#define MU_TOOLS_IO_COMMON_LINKS_H

#include "tools/model/model.h"

typedef enum mu_link_state {
    MU_LINK_FOUND,
    MU_LINK_MISSING,
    MU_LINK_OUTSIDE, // of the model's folder tree, once symbolic links are followed
    MU_LINK_REMOTE
} mu_link_state;

typedef struct mu_link {
    mu_link_state state;
    mu_bytes bytes; // empty unless found
    const char *name;
} mu_link;

// Whether it starts with a scheme, as "https:" does and "C:" does not.
bool mu_link_is_remote(const char *name);

// `name` is relative to the model's folder, or absolute, with either kind of slash. A file that is
// not found is no failure.
bool mu_link_read(muster_job *job, mu_arena *arena, const char *model_path, const char *name,
                  bool allow_outside_files, mu_link *link);

// Why it was not read and what to do, to follow the file's name in a message.
const char *mu_link_problem(mu_link_state state);

// Reads the image at `image->uri`, or one of its name in the usual folders, into the model's arena, or warns
// that it cannot.
bool mu_link_read_image(muster_job *job, mu_model *model, bool allow_outside_files, mu_image *image);

// How an output should name a linked file that was not read: by the way from the output's folder if
// the file exists, and otherwise as the model did, with forward slashes. NULL if memory ran out.
const char *mu_link_from_output(const muster_job *job, mu_arena *arena, const char *model_path,
                                const char *name, const char *output_path);

// By the first bytes; "" if they are of no format that glTF knows.
const char *mu_image_mime_type(mu_bytes encoded);

#endif
