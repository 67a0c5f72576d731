// What the examples share: stopping at an error, and loading a baked file.
#ifndef EXAMPLES_COMMON_H
#define EXAMPLES_COMMON_H

#include <muster/muster.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct loaded {
    void *bytes; // the asset uses them in place
    muster_asset *asset;
} loaded;

static inline void require(bool done, const char *message) {
    if (!done) {
        fprintf(stderr, "%s\n", message);
        exit(EXIT_FAILURE);
    }
}

// `clip_set` is NULL, or the asset that a body was baked against.
static inline loaded load_with(const char *path, const muster_asset *clip_set) {
    FILE *file = fopen(path, "rb");
    require(file && fseek(file, 0, SEEK_END) == 0 && ftell(file) > 0, "cannot open a .muster file");
    size_t size = (size_t)ftell(file);
    void *bytes = malloc(size);
    require(bytes && fseek(file, 0, SEEK_SET) == 0 && fread(bytes, 1, size, file) == size,
            "cannot read a .muster file");
    fclose(file);
    muster_error error;
    muster_asset *asset = clip_set ? muster_asset_load_body(bytes, size, clip_set, NULL, &error)
                                   : muster_asset_load(bytes, size, NULL, &error);
    require(asset != NULL, error.message);
    return (loaded){bytes, asset};
}

static inline loaded load(const char *path) {
    return load_with(path, NULL);
}

static inline void unload(loaded file) {
    muster_asset_destroy(file.asset);
    free(file.bytes);
}

// A world with one character in it, for the short examples. README.md says how to bake its file.
typedef struct scene {
    loaded file;
    muster_world *world;
    muster_kind kind;
    muster_character hero;
} scene;

static inline void check(scene game, bool done) {
    require(done, muster_world_error(game.world)->message);
}

// `options` may be NULL.
static inline scene open_scene(const char *path, const muster_world_options *options) {
    muster_error error;
    scene game = {.file = load(path), .world = muster_world_create(options, &error)};
    require(game.world != NULL, error.message);
    game.kind = muster_prepare(game.world, game.file.asset, NULL, &error);
    require(game.kind.generation != 0, error.message);
    game.hero = muster_spawn(game.world, game.kind, NULL);
    check(game, game.hero.generation != 0);
    return game;
}

static inline void close_scene(scene game) {
    muster_world_destroy(game.world);
    unload(game.file);
}

// This is a search, so a game keeps what it finds.
static inline uint32_t find(scene game, muster_name_type type, const char *name) {
    return muster_find(game.world, game.kind, type, name);
}

static inline void set_float(scene game, const char *parameter, float value) {
    check(game, muster_set_float(game.world, game.hero, find(game, MUSTER_NAME_PARAMETER, parameter), value));
}

static inline void run_frames(scene game, int count) {
    for (int i = 0; i < count; i++) {
        check(game, muster_update(game.world, 1.0F / 60));
    }
}

#endif
