#include "tools/io/fbx/layers.h"

#include "tools/io/fbx/euler.h"

// MU_FBX_VECTOR_COUNT for a property that does not move the mesh.
static mu_fbx_vector animated_vector(const mu_fbx_reader *reader, const mu_fbx_link *link) {
    const mu_fbx_object *object = link->other;
    if (mu_fbx_object_is(object, "Shape", NULL) ||
        (mu_fbx_object_is(object, "Deformer", "BlendShapeChannel") &&
         mu_fbx_is(link->property, "DeformPercent")) ||
        (mu_fbx_object_is(object, "AnimationLayer", NULL) && mu_fbx_is(link->property, "Weight"))) {
        return 0;
    }
    mu_fbx_vector vector = mu_fbx_object_is(object, "Model", NULL) ? 0 : MU_FBX_VECTOR_COUNT;
    while (vector < MU_FBX_VECTOR_COUNT && !mu_fbx_is(link->property, mu_fbx_vector_names[vector])) {
        vector++;
    }
    bool is_ignored = vector == MU_FBX_VISIBILITY && !reader->fbx_nodes[object->made].hides_by_scale;
    return is_ignored ? MU_FBX_VECTOR_COUNT : vector;
}

static bool read_curves(mu_fbx_layers *layers, const mu_fbx_object *node, mu_fbx_property_curves *added) {
    static const char *const components[] = {"d|X", "d|Y", "d|Z"};
    mu_fbx_reader *reader = layers->reader;
    const mu_fbx_object own = {.properties = node->properties};
    for (size_t axis = 0; axis < 3; axis++) {
        added->constants[axis] = mu_fbx_property_number(&own, components[axis], NAN);
    }
    for (size_t i = 0; i < node->members.count; i++) {
        const mu_fbx_link *link = &node->members.items[i];
        if (!mu_fbx_object_is(link->other, "AnimationCurve", NULL)) {
            continue;
        }
        size_t axis = mu_fbx_is(link->property, "d|Y") ? 1 : mu_fbx_is(link->property, "d|Z") ? 2 : 0;
        mu_fbx_curve *curve = &added->curves[axis];
        if (!mu_fbx_curve_read(&reader->document, layers->arena, link->other->record,
                               reader->ticks_per_second, curve)) {
            return false;
        }
        if (curve->key_count > 0) {
            layers->first_key = fmin(layers->first_key, curve->keys[0].time);
            layers->last_key = fmax(layers->last_key, curve->keys[curve->key_count - 1].time);
        }
    }
    return true;
}

// In a layer a property takes its first curves alone, or repeated links would multiply the work of every
// frame.
static bool add_curves(mu_fbx_layers *layers, const mu_fbx_take_layer *layer, const mu_fbx_object *node,
                       const mu_fbx_link *link) {
    mu_fbx_reader *reader = layers->reader;
    mu_fbx_vector vector = animated_vector(reader, link);
    mu_fbx_property_curves **end = &layers->properties[link->other - reader->scene.objects];
    while (*end && ((*end)->layer != layer || (*end)->vector != vector)) {
        end = &(*end)->next;
    }
    if (vector == MU_FBX_VECTOR_COUNT || *end) {
        return true;
    }
    if (!mu_fbx_spend(&reader->document, 1, sizeof **end)) {
        return false;
    }
    *end = MU_NEW(layers->arena, mu_fbx_property_curves, 1);
    if (!*end) {
        return mu_fail_memory(&reader->job->error);
    }
    **end = (mu_fbx_property_curves){.layer = layer, .vector = vector};
    return read_curves(layers, node, *end);
}

static bool read_layer(mu_fbx_layers *layers, const mu_fbx_object *object, bool is_base) {
    int64_t mode = is_base ? MU_FBX_REPLACE : mu_fbx_property_integer(object, "BlendMode", MU_FBX_ADD);
    mu_fbx_take_layer *layer = MU_NEW(layers->arena, mu_fbx_take_layer, 1);
    if (!layer) {
        return mu_fail_memory(&layers->reader->job->error);
    }
    *layer = (mu_fbx_take_layer){
        .object = object,
        .mode = mode == MU_FBX_ADD || mode == MU_FBX_MIX ? (mu_fbx_blend_mode)mode : MU_FBX_REPLACE,
        .percent = mu_fbx_property_number(object, "Weight", 100),
        .composes_rotation = mu_fbx_property_integer(object, "RotationAccumulationMode", 0) == 0,
        .multiplies_scale = mu_fbx_property_integer(object, "ScaleAccumulationMode", 0) == 0};
    layers->layer_count++;
    const mu_fbx_object *node;
    for (size_t cursor = 0;
         (node = mu_fbx_next_linked(&object->members, "AnimationCurveNode", NULL, &cursor));) {
        for (size_t i = 0; i < node->owners.count; i++) {
            if (!add_curves(layers, layer, node, &node->owners.items[i])) {
                return false;
            }
        }
    }
    return true;
}

static bool has_solo_layer(const mu_fbx_object *stack) {
    const mu_fbx_object *layer;
    bool found = false;
    for (size_t cursor = 0; (layer = mu_fbx_next_linked(&stack->members, "AnimationLayer", NULL, &cursor));) {
        found |= mu_fbx_property_integer(layer, "Solo", 0) != 0;
    }
    return found;
}

bool mu_fbx_read_layers(mu_fbx_reader *reader, mu_arena *arena, const mu_fbx_object *stack,
                        mu_fbx_layers *layers) {
    *layers =
        (mu_fbx_layers){reader, arena, MU_NEW(arena, mu_fbx_property_curves *, reader->scene.object_count),
                        .first_key = INFINITY, .last_key = -INFINITY};
    if (mu_fbx_count_linked(&stack->members, "AnimationLayer", NULL) > MU_FBX_MAX_LAYERS) {
        return MU_JOB_FAIL(reader->job, MUSTER_ERROR_LIMIT,
                           "%s: take '%s' has over %d animation layers; merge them", reader->model->path,
                           stack->name, MU_FBX_MAX_LAYERS);
    }
    bool has_solo = has_solo_layer(stack);
    bool done = mu_job_check(reader->job, arena);
    const mu_fbx_object *layer;
    for (size_t cursor = 0, number = 0;
         done && (layer = mu_fbx_next_linked(&stack->members, "AnimationLayer", NULL, &cursor)); number++) {
        bool is_silent = mu_fbx_property_integer(layer, "Mute", 0) ||
                         (has_solo && number > 0 && !mu_fbx_property_integer(layer, "Solo", 0));
        done = is_silent || read_layer(layers, layer, number == 0);
    }
    return done;
}

static void sample_curves(const mu_fbx_property_curves *each, double time, double vector[3]) {
    for (size_t axis = 0; axis < 3; axis++) {
        if (each->curves[axis].key_count > 0) {
            vector[axis] = mu_fbx_curve_sample(&each->curves[axis], time);
        } else if (!isnan(each->constants[axis])) {
            vector[axis] = each->constants[axis];
        }
    }
}

static double weight_at(const mu_fbx_layers *layers, const mu_fbx_take_layer *layer, double time) {
    const mu_fbx_property_curves *curves = mu_fbx_curves_of(layers, layer->object);
    double percent[3] = {layer->percent};
    if (curves) {
        sample_curves(curves, time, percent);
    }
    return fmin(fmax(percent[0] / 100, 0), 1);
}

static double signed_power(double base, double exponent) {
    return exponent == 0 ? 1 : copysign(pow(fabs(base), exponent), base);
}

// Puts an additive or a mixing layer over `vector`, which is what the layers below it give.
static void blend(const mu_fbx_property_curves *each, double time, double weight, uint32_t order,
                  double vector[3]) {
    bool adds = each->layer->mode == MU_FBX_ADD;
    bool multiplies = each->vector == MU_FBX_SCALING && each->layer->multiplies_scale;
    double own[3];
    for (size_t axis = 0; axis < 3; axis++) {
        own[axis] = adds ? multiplies : vector[axis]; // what changes nothing
    }
    sample_curves(each, time, own);
    if (each->vector == MU_FBX_ROTATION && each->layer->composes_rotation) {
        for (size_t axis = 0; axis < 3; axis++) {
            own[axis] *= 1 - 1e-6; // or rounding would choose which way a half turn goes
        }
        mu_quat below = mu_fbx_euler(vector, order);
        mu_quat turn =
            mu_quat_slerp(adds ? mu_quat_identity() : below, mu_fbx_euler(own, order), (float)weight);
        mu_fbx_to_euler(adds ? mu_quat_multiply(below, turn) : turn, order, vector);
        return;
    }
    double kept = adds ? 1 : 1 - weight;
    for (size_t axis = 0; axis < 3; axis++) {
        vector[axis] = multiplies ? signed_power(vector[axis], kept) * signed_power(own[axis], weight)
                                  : vector[axis] * kept + own[axis] * weight;
    }
}

void mu_fbx_evaluate_layers(const mu_fbx_layers *layers, const mu_fbx_object *object, double time,
                            uint32_t order, mu_fbx_vectors *vectors) {
    for (const mu_fbx_property_curves *each = mu_fbx_curves_of(layers, object); each; each = each->next) {
        if (each->layer->mode == MU_FBX_REPLACE || each->vector == MU_FBX_VISIBILITY) {
            sample_curves(each, time, vectors->of[each->vector]);
        } else {
            blend(each, time, weight_at(layers, each->layer, time), order, vectors->of[each->vector]);
        }
    }
}
