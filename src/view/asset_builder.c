#include "view/asset_builder.h"

#include "program/platform.h"
#include "view/support.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAMPLE_BODY "guard.glb"
#define SAMPLE_CONTROLLER "guard.controller.json"

// What one step of building an asset made. Later ones may point into earlier ones.
typedef struct owned_object {
    void *memory;
    muster_model *model;
    muster_chain *chain;
    muster_baked *baked;
    muster_asset *asset;
} owned_object;

struct asset_builder {
    asset_sources sources;
    muster_job *job;
    bool quiet; // the samples' warnings are nothing that the user could act on
    const muster_model *latest;
    owned_object *owned;
    size_t owned_count;
    size_t owned_capacity;
};

static void print_warning(void *user, const char *message) {
    if (!((const asset_builder *)user)->quiet) {
        fprintf(stderr, "warning: %s\n", message);
    }
}

asset_builder *asset_builder_create(const asset_sources *sources) {
    asset_builder *builder = allocate(1, sizeof *builder);
    builder->sources = *sources;
    muster_job_options options;
    muster_job_options_init(&options, sizeof options);
    options.warn = print_warning;
    options.user = builder;
    muster_error error;
    builder->job = muster_job_create(&options, &error);
    if (!builder->job) {
        give_up("%s", error.message);
    }
    return builder;
}

void asset_builder_destroy(asset_builder *builder) {
    while (builder->owned_count > 0) {
        const owned_object *made = &builder->owned[--builder->owned_count];
        muster_asset_destroy(made->asset);
        muster_baked_destroy(made->baked);
        muster_chain_destroy(made->chain);
        muster_model_destroy(made->model);
        free(made->memory);
    }
    muster_job_destroy(builder->job);
    free(builder->owned);
    free(builder);
}

// An empty one is a step that failed.
static owned_object keep(asset_builder *builder, owned_object made) {
    if (!made.memory && !made.model && !made.chain && !made.baked && !made.asset) {
        give_up("%s", muster_job_error(builder->job)->message);
    }
    builder->owned = reserve(builder->owned, &builder->owned_capacity, builder->owned_count + 1, sizeof made);
    builder->owned[builder->owned_count++] = made;
    return made;
}

static void *keep_memory(asset_builder *builder, size_t count, size_t size) {
    return keep(builder, (owned_object){.memory = allocate(count, size)}).memory;
}

const char *asset_builder_sample(asset_builder *builder, const char *name) {
    const char *const usual[] = {VIEW_SOURCE_SAMPLES, VIEW_INSTALLED_SAMPLES};
    for (size_t i = 0; i < COUNT(usual); i++) {
        const char *folder = builder->sources.samples ? builder->sources.samples : usual[i];
        size_t size = strlen(folder) + strlen(name) + 2;
        char *path = keep_memory(builder, size, 1);
        snprintf(path, size, "%s/%s", folder, name);
        FILE *file = platform_open(path, false);
        if (file) {
            fclose(file);
            return path;
        }
    }
    give_up("cannot find the sample %s; give Muster's assets folder as --samples DIR", name);
}

bool is_model_file(const char *file) {
    return !has_extension(file, ".muster") && !has_extension(file, ".json");
}

static const muster_asset *open_asset(asset_builder *builder, const void *data, size_t size,
                                      const char *name) {
    muster_error error;
    muster_asset *asset = muster_asset_load(data, size, NULL, &error);
    if (!asset) {
        give_up("%s: %s", name, error.message);
    }
    return keep(builder, (owned_object){.asset = asset}).asset;
}

static const muster_asset *open_baked(asset_builder *builder, muster_baked *baked, const char *name) {
    size_t size;
    const void *data = muster_baked_data(keep(builder, (owned_object){.baked = baked}).baked, &size);
    return open_asset(builder, data, size, name);
}

static const muster_asset *read_asset(asset_builder *builder, const char *path) {
    FILE *file = platform_open(path, false);
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    // A folder opens and may claim any size, but its first byte cannot be read.
    if (size < 0 || fseek(file, 0, SEEK_SET) != 0 || (fgetc(file) == EOF && ferror(file))) {
        give_up("%s: cannot read it: %s", path, strerror(errno));
    }
    void *data = keep_memory(builder, (size_t)size, 1);
    rewind(file);
    size_t read = fread(data, 1, (size_t)size, file);
    fclose(file);
    return open_asset(builder, data, read, path);
}

static const muster_model *load_model(asset_builder *builder, const char *path, bool with_clips) {
    muster_load_options options = builder->sources.load;
    options.clip_file_count = with_clips ? options.clip_file_count : 0;
    options.bone_map_file = with_clips ? options.bone_map_file : NULL;
    return keep(builder, (owned_object){.model = muster_model_load(builder->job, path, &options)}).model;
}

static const muster_model *load_sample_with_clips(asset_builder *builder, const asset_request *wanted) {
    const char *clips = asset_builder_sample(builder, wanted->clips);
    const char *path = asset_builder_sample(builder, wanted->sample);
    muster_load_options options;
    muster_load_options_init(&options, sizeof options);
    options.clip_files = &clips;
    options.clip_file_count = 1;
    return keep(builder, (owned_object){.model = muster_model_load(builder->job, path, &options)}).model;
}

static const muster_model *load_source(asset_builder *builder, const asset_request *wanted) {
    if (wanted->file) {
        return load_model(builder, wanted->file, true);
    }
    if (wanted->clips) {
        return load_sample_with_clips(builder, wanted);
    }
    const muster_model *model = load_model(builder, asset_builder_sample(builder, wanted->sample), false);
    if (wanted->weapon) {
        const muster_model *weapon =
            load_model(builder, asset_builder_sample(builder, wanted->weapon), false);
        model = keep(builder, (owned_object){.model = muster_model_attach(builder->job, model, weapon,
                                                                          wanted->weapon_socket)})
                    .model;
    }
    return model;
}

static const muster_model *add_levels(asset_builder *builder, const muster_model *model,
                                      const asset_request *wanted) {
    muster_lod_options options;
    muster_lod_options_init(&options, sizeof options);
    options.levels.items = wanted->levels;
    while (options.levels.count < MAX_REQUESTED_LEVELS && wanted->levels[options.levels.count]) {
        options.levels.count++;
    }
    options.levels = wanted->auto_levels ? (muster_strings){(const char *[]){"auto"}, 1} : options.levels;
    if (options.levels.count == 0 && !wanted->default_levels) {
        return model;
    }
    options.rounds =
        wanted->default_levels || wanted->auto_levels ? options.rounds : 0; // a demo should start quickly
    fprintf(stderr, "Building levels for %s...\n", wanted->file ? "your model" : wanted->sample);
    return muster_chain_model(
        keep(builder, (owned_object){.chain = muster_chain_build(builder->job, model, &options)}).chain);
}

static muster_bake_options bake_options(asset_builder *builder, const asset_request *wanted) {
    muster_bake_options options = builder->sources.bake;
    if (!wanted->file) {
        muster_bake_options_init(&options, sizeof options);
        options.rigid = strcmp(wanted->sample, SAMPLE_BODY) != 0;
        options.controller_path =
            options.rigid
                ? NULL
                : asset_builder_sample(builder, wanted->controller ? wanted->controller : SAMPLE_CONTROLLER);
    }
    options.merge_meshes = wanted->auto_levels;
    options.thresholds = wanted->thresholds;
    while (options.threshold_count < MAX_REQUESTED_LEVELS &&
           wanted->thresholds[options.threshold_count] > 0) {
        options.threshold_count++;
    }
    return options;
}

static const muster_asset *bake_wardrobe(asset_builder *builder, const char *path, bool auto_levels) {
    muster_bake_options options = builder->sources.bake;
    options.auto_levels = options.merge_meshes = auto_levels;
    fputs("Baking the wardrobe...\n", stderr);
    return open_baked(builder, muster_bake_wardrobe(builder->job, path, &builder->sources.load, &options),
                      path);
}

const muster_asset *asset_builder_build(asset_builder *builder, const asset_request *wanted) {
    builder->quiet = !wanted->file;
    if (wanted->file && has_extension(wanted->file, ".muster")) {
        return read_asset(builder, wanted->file);
    }
    if (!is_model_file(wanted->file ? wanted->file : wanted->sample)) {
        return bake_wardrobe(builder,
                             wanted->file ? wanted->file : asset_builder_sample(builder, wanted->sample),
                             wanted->auto_levels);
    }
    builder->latest = add_levels(builder, load_source(builder, wanted), wanted);
    muster_bake_options options = bake_options(builder, wanted);
    return open_baked(builder, muster_bake(builder->job, builder->latest, &options),
                      wanted->file ? wanted->file : wanted->sample);
}

const muster_asset *asset_builder_bind(asset_builder *builder, const char *garment, bool plain) {
    muster_bind_options options;
    muster_bind_options_init(&options, sizeof options);
    options.plain = plain;
    const muster_model *model = load_model(builder, garment, false);
    return open_baked(builder, muster_bake_garment(builder->job, builder->latest, model, &options), garment);
}
