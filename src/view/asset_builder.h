// Makes the scenes' assets from their source files, in memory. A game would do this beforehand, with
// the muster command. Every failure ends the program, and every result lasts as long as the builder.
#ifndef VIEW_ASSET_BUILDER_H
#define VIEW_ASSET_BUILDER_H

#include <muster/build.h>

typedef struct asset_builder asset_builder;

// From the command line. All but `samples` are about the user's own character.
typedef struct asset_sources {
    const char *samples; // NULL: where the build or the installation put them
    muster_load_options load;
    muster_bake_options bake; // the controller and the sockets
    muster_strings garments;
} asset_sources;

#define SAMPLE_WARDROBE "guard.wardrobe.json"
#define MAX_REQUESTED_LEVELS 4

typedef struct asset_request {
    const char *file;       // the user's own; a model, a wardrobe or a .muster file
    const char *sample;     // in its absence, as "guard.glb"
    const char *clips;      // a sample whose clips to add to a sample body
    const char *controller; // a sample to use in place of the guard's
    const char *weapon;     // a sample to make part of a sample body, on a socket
    const char *weapon_socket;
    bool default_levels;
    bool auto_levels;                         // for a wardrobe too
    const char *levels[MAX_REQUESTED_LEVELS]; // to build after LOD0, as for `muster lod --level`
    float thresholds[MAX_REQUESTED_LEVELS];   // screen heights, in place of the measured ones
} asset_request;

asset_builder *asset_builder_create(const asset_sources *sources);
void asset_builder_destroy(asset_builder *builder);

// The path of one of the samples.
const char *asset_builder_sample(asset_builder *builder, const char *name);

// False for a .muster file or a wardrobe, which bring their own levels.
bool is_model_file(const char *file);

const muster_asset *asset_builder_build(asset_builder *builder, const asset_request *wanted);

// Binds a garment to the body that was made last, which must have come from a model.
const muster_asset *asset_builder_bind(asset_builder *builder, const char *garment, bool plain);

#endif
