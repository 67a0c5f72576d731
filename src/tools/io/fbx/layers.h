// The animation layers of one take: which curves move which property, and how they combine.
#ifndef MU_TOOLS_IO_FBX_LAYERS_H
#define MU_TOOLS_IO_FBX_LAYERS_H

#include "tools/io/fbx/curve.h"
#include "tools/io/fbx/reader.h"

#define MU_FBX_MAX_LAYERS 64 // in a take

typedef enum mu_fbx_blend_mode {
    MU_FBX_ADD = 0,
    MU_FBX_REPLACE = 1, // whatever the layer's weight
    MU_FBX_MIX = 2
} mu_fbx_blend_mode;

typedef struct mu_fbx_take_layer {
    const mu_fbx_object *object;
    mu_fbx_blend_mode mode;
    double percent;         // its weight, unless that has a curve
    bool composes_rotation; // as quaternions, and not angle by angle
    bool multiplies_scale;
} mu_fbx_take_layer;

// One layer's curves on one property of an FBX node, a blend shape channel or a layer.
typedef struct mu_fbx_property_curves {
    struct mu_fbx_property_curves *next; // of the same object, from the lowest layer up
    const mu_fbx_take_layer *layer;
    mu_fbx_vector vector; // for a channel or a layer, the first
    mu_fbx_curve curves[3];
    double constants[3]; // for an axis without keys; NaN leaves it as it is
} mu_fbx_property_curves;

typedef struct mu_fbx_layers {
    mu_fbx_reader *reader;
    mu_arena *arena;
    mu_fbx_property_curves **properties; // by object
    size_t layer_count;
    double first_key, last_key; // the first is the later if there are no keys
} mu_fbx_layers;

bool mu_fbx_read_layers(mu_fbx_reader *reader, mu_arena *arena, const mu_fbx_object *stack,
                        mu_fbx_layers *layers);

// The first of the object's, or NULL.
static inline mu_fbx_property_curves *mu_fbx_curves_of(const mu_fbx_layers *layers,
                                                       const mu_fbx_object *object) {
    return layers->properties[object - layers->reader->scene.objects];
}

// `vectors` come in at rest. `order` is that of the object's rotation.
void mu_fbx_evaluate_layers(const mu_fbx_layers *layers, const mu_fbx_object *object, double time,
                            uint32_t order, mu_fbx_vectors *vectors);

#endif
