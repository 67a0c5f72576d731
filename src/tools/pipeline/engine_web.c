// For three.js: the GLB that MusterLevels loads and the asset that MusterCrowd loads, each with a gzipped
// copy.
#include "tools/pipeline/engine.h"

#include "muster/bake.h"

#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

static bool add_files(mu_engine_folder *folder) {
    static const char *const extensions[] = {"glb.gz", "muster", "muster.gz"};
    for (size_t i = 0; i < MU_COUNT(extensions); i++) {
        const char *name = mu_arena_format(folder->arena, "%s.%s", folder->stem, extensions[i]);
        (void)MU_LIST_PUSH(folder->arena, &folder->files,
                           (mu_engine_file){.name = name, .mark = MU_MARK_LISTED});
    }
    return mu_job_check(folder->job, folder->arena);
}

// Neither format reaches 4 GiB, so one call takes it all.
static bool add_gzipped(muster_job *job, const char *path, mu_bytes bytes, mu_outputs *outputs) {
    z_stream stream = {.next_in = bytes.data, .avail_in = (uInt)bytes.size};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        return mu_fail_memory(&job->error);
    }
    stream.avail_out = (uInt)deflateBound(&stream, (uLong)bytes.size);
    uint8_t *packed = MU_NEW(&outputs->arena, uint8_t, stream.avail_out);
    const char *packed_path = mu_arena_format(&outputs->arena, "%s.gz", path);
    stream.next_out = packed;
    bool done = packed && packed_path && deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return done ? mu_outputs_add(job, outputs, packed_path, (mu_bytes){packed, stream.total_out})
                : mu_fail_memory(&job->error);
}

static bool add_asset(muster_job *job, const mu_model *model, const char *path, mu_outputs *outputs) {
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.textures = MUSTER_TEXTURES_ENCODED;
    options.merge_meshes = true;
    muster_baked *baked = muster_bake(job, model, &options);
    if (!baked) {
        return false;
    }
    mu_bytes bytes;
    const void *data = muster_baked_data(baked, &bytes.size);
    bytes.data = mu_arena_copy(&outputs->arena, data, bytes.size, 1);
    muster_baked_destroy(baked);
    return mu_job_check(job, &outputs->arena) && mu_outputs_add(job, outputs, path, bytes) &&
           add_gzipped(job, path, bytes, outputs);
}

static bool encode(muster_job *job, mu_engine_model levels, const char *path, mu_outputs *outputs) {
    int stem_length = (int)(strlen(path) - strlen("glb"));
    const char *asset_path = mu_arena_format(&outputs->arena, "%.*smuster", stem_length, path);
    return mu_job_check(job, &outputs->arena) && mu_engine_encode_plain(job, levels, path, outputs) &&
           add_gzipped(job, path, outputs->files.items[outputs->files.count - 1].bytes, outputs) &&
           add_asset(job, levels.model, asset_path, outputs);
}

const mu_engine *mu_engine_web(void) {
    static const mu_engine engine = {.extension = "glb", .add_files = add_files, .encode = encode};
    return &engine;
}
