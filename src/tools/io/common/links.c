#include "tools/io/common/links.h"

#include "tools/support/file.h"
#include "tools/support/path.h"
#include "tools/support/platform.h"
#include "tools/support/text.h"

#include <string.h>

bool mu_link_is_remote(const char *name) {
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.");
    bool is_network_path = strspn(name, "/\\") >= 2;
    return (length > 1 && name[length] == ':') || is_network_path;
}

static char *with_forward_slashes(mu_arena *arena, const char *name) {
    char *slashed = mu_arena_string(arena, name);
    for (char *at = slashed ? strchr(slashed, '\\') : NULL; at; at = strchr(at, '\\')) {
        *at = '/';
    }
    return slashed;
}

static char *path_of(mu_arena *scratch, const char *folder, const char *name) {
    char *slashed = with_forward_slashes(scratch, name);
    if (!slashed) {
        return NULL;
    }
    return mu_path_is_absolute(name) ? slashed : mu_path_join(scratch, folder, slashed);
}

// Files made on Windows or macOS may spell a name in another case. Mends the components from `start` on.
static void match_case(mu_arena *scratch, char *path, size_t start) {
    for (char *name = path + start; *name;) {
        size_t length = strcspn(name, "/");
        char after = name[length];
        name[length] = '\0';
        const char *folder =
            mu_platform_examine(path, NULL) == MU_PATH_MISSING ? mu_path_folder(scratch, path) : NULL;
        mu_string_list names = {0};
        bool is_listed = folder && mu_platform_list(scratch, folder, &names);
        for (size_t i = 0; is_listed && i < names.count; i++) {
            if (mu_text_equal_folded(names.items[i], name)) {
                memcpy(name, names.items[i], length);
            }
        }
        name[length] = after;
        name += length + (after != '\0');
    }
}

bool mu_link_read(muster_job *job, mu_arena *arena, const char *model_path, const char *name,
                  bool allow_outside_files, mu_link *link) {
    *link = (mu_link){.state = MU_LINK_REMOTE, .name = name};
    if (mu_link_is_remote(name)) {
        return true;
    }
    mu_arena scratch = mu_job_arena(job);
    const char *folder = mu_path_folder(&scratch, model_path);
    char *path = path_of(&scratch, folder, name);
    if (path && mu_files_on_disk(job) && !mu_path_is_absolute(name)) {
        match_case(&scratch, path, strlen(path) - strlen(name));
    }
    bool ok = true;
    if (path && !allow_outside_files && mu_file_lies_outside(job, &scratch, path, folder)) {
        link->state = MU_LINK_OUTSIDE;
    } else if (!scratch.failed) {
        ok = mu_file_read_optional(job, arena, path, &link->bytes);
        link->state = link->bytes.data ? MU_LINK_FOUND : MU_LINK_MISSING;
    }
    ok = mu_job_check(job, &scratch) && ok;
    mu_arena_clear(&scratch);
    return ok;
}

const char *mu_link_problem(mu_link_state state) {
    if (state == MU_LINK_OUTSIDE) {
        return "is outside the model's folder; move it there, or pass --allow-outside-files";
    }
    if (state == MU_LINK_REMOTE) {
        return "is not a local file, and Muster fetches nothing; save it beside the model";
    }
    return "is missing; put it where the model expects it, or export with it embedded";
}

// Tries the name, and else keeps in `*best` the failure that says most.
static bool try_image(muster_job *job, mu_model *model, const char *name, bool allow_outside_files,
                      mu_link *best) {
    mu_link link;
    if (!name || best->state == MU_LINK_FOUND) {
        return true;
    }
    if (!mu_link_read(job, &model->arena, model->path, name, allow_outside_files, &link)) {
        return false;
    }
    if (link.state == MU_LINK_FOUND ||
        (link.state == MU_LINK_OUTSIDE && best->state != MU_LINK_OUTSIDE && mu_files_on_disk(job))) {
        *best = link;
    }
    return true;
}

// The path in a file is often one on the artist's machine. So the folder that it ends in and the usual ones
// are tried, beside the model and then beside the model's folder.
static bool search_folders(muster_job *job, mu_arena *scratch, mu_model *model, bool allow_outside_files,
                           mu_link *best) {
    const char *stated = with_forward_slashes(scratch, best->name);
    const char *last_folder = stated ? mu_path_folder(scratch, stated) : NULL;
    const char *stem = mu_path_stem(scratch, model->path);
    if (!last_folder || !stem) {
        return mu_fail_memory(&job->error);
    }
    const char *folders[] = {"",
                             mu_path_name(last_folder),
                             mu_arena_format(scratch, "%s.fbm", stem),
                             "textures",
                             "Textures",
                             "sourceimages"};
    bool ok = true;
    for (size_t i = 0; ok && i < 2 * MU_COUNT(folders); i++) {
        const char *name = mu_path_join(scratch, folders[i % MU_COUNT(folders)], mu_path_name(stated));
        name = i < MU_COUNT(folders) ? name : mu_path_join(scratch, "..", name);
        ok = try_image(job, model, name, allow_outside_files, best);
    }
    return ok && mu_job_check(job, scratch);
}

bool mu_link_read_image(muster_job *job, mu_model *model, bool allow_outside_files, mu_image *image) {
    mu_arena scratch = mu_job_arena(job);
    mu_link link;
    bool ok = mu_link_read(job, &model->arena, model->path, image->uri, allow_outside_files, &link);
    // A relative path that leads to a file means that one, but FBX exporters put copies beside the model.
    bool is_meant = link.state == MU_LINK_OUTSIDE && !mu_path_is_absolute(image->uri) &&
                    !mu_path_has_extension(model->path, ".fbx");
    ok = ok && (link.state == MU_LINK_FOUND || is_meant ||
                search_folders(job, &scratch, model, allow_outside_files, &link));
    if (ok && link.state != MU_LINK_FOUND) {
        mu_warn(job, "%s: texture '%s' %s", model->path, link.name, mu_link_problem(link.state));
    } else if (ok) {
        image->encoded = link.bytes;
        image->mime_type = mu_image_mime_type(link.bytes);
    }
    image->uri = mu_arena_string(&model->arena, link.name);
    mu_arena_clear(&scratch);
    return ok && mu_job_check(job, &model->arena);
}

// The real path of a file's folder, ending in a slash. The folder need not exist yet.
static const char *real_folder_of(mu_arena *arena, const char *path) {
    const char *folder = mu_path_folder(arena, path);
    if (!folder || strcmp(folder, path) == 0) {
        return NULL;
    }
    const char *real = mu_platform_resolve(arena, folder);
    if (!real && !arena->failed) {
        real = mu_path_join(arena, real_folder_of(arena, folder), mu_path_name(folder));
    }
    return mu_path_join(arena, real, "");
}

const char *mu_link_from_output(const muster_job *job, mu_arena *arena, const char *model_path,
                                const char *name, const char *output_path) {
    const char *path =
        mu_link_is_remote(name) ? NULL : path_of(arena, mu_path_folder(arena, model_path), name);
    bool exists = path && mu_files_on_disk(job) && mu_platform_examine(path, NULL) == MU_PATH_FILE;
    const char *to = exists ? real_folder_of(arena, path) : NULL;
    const char *from = exists ? real_folder_of(arena, output_path) : NULL;
    size_t shared = 0;
    for (size_t i = 0; to && from && to[i] && to[i] == from[i]; i++) {
        shared = to[i] == '/' ? i + 1 : shared;
    }
    if (shared == 0) { // it is missing, or on another drive
        return with_forward_slashes(arena, name);
    }
    mu_buffer way = mu_buffer_make(arena);
    for (const char *slash = strchr(from + shared, '/'); slash; slash = strchr(slash + 1, '/')) {
        mu_buffer_text(&way, "../");
    }
    mu_buffer_text(&way, to + shared);
    mu_buffer_text(&way, mu_path_name(path));
    return arena->failed ? NULL : way.data;
}

const char *mu_image_mime_type(mu_bytes encoded) {
    static const struct {
        size_t offset;
        const char *signature;
        const char *mime_type;
    } formats[] = {
        {0, "\x89PNG", "image/png"}, {0, "\xFF\xD8\xFF", "image/jpeg"}, {8, "WEBP", "image/webp"},
        {1, "KTX 20", "image/ktx2"}, {4, "ftypavif", "image/avif"},     {0, "DDS ", "image/vnd-ms.dds"},
    };
    for (size_t i = 0; i < MU_COUNT(formats); i++) {
        size_t length = strlen(formats[i].signature);
        if (encoded.size >= formats[i].offset + length &&
            memcmp(encoded.data + formats[i].offset, formats[i].signature, length) == 0) {
            return formats[i].mime_type;
        }
    }
    return "";
}
