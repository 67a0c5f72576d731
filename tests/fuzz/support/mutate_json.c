// Most changes of single bytes only break JSON's syntax. For an input that is JSON, this mostly
// changes one value instead: it removes it, nudges it, or puts another of the document's in its place.
#include "base/memory.h"

#include <jansson.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

typedef struct json_position {
    json_t *parent;
    const char *key; // NULL in a list
    size_t index;
    json_t *value;
} json_position;

static uint32_t roll(uint64_t *state, size_t sides) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((*state >> 33) % sides);
}

// Reservoir sampling over every value.
static void choose(json_t *parent, uint64_t *state, size_t *seen, json_position *chosen) {
    void *member = json_object_iter(parent);
    for (size_t i = 0; member || i < json_array_size(parent); i++) {
        json_t *value = member ? json_object_iter_value(member) : json_array_get(parent, i);
        if (roll(state, ++*seen) == 0) {
            *chosen = (json_position){parent, json_object_iter_key(member), i, value};
        }
        choose(value, state, seen, chosen);
        member = json_object_iter_next(parent, member);
    }
}

static json_t *nudge(const json_t *value, uint64_t *state) {
    static const double edges[] = {-1,         0.5,        255,   256,  65535, 65536,
                                   2147483647, 4294967295, 1e-40, 3e38, -3e38, 1e300};
    if (json_is_string(value)) {
        uint8_t text[1024];
        size_t size = json_string_length(value) < sizeof text ? json_string_length(value) : sizeof text;
        memcpy(text, json_string_value(value), size);
        return json_stringn((const char *)text, LLVMFuzzerMutate(text, size, sizeof text));
    }
    switch (roll(state, 3)) {
    case 0:
        return json_real(edges[roll(state, MU_COUNT(edges))]);
    case 1:
        return json_integer(roll(state, 10));
    default:
        return json_integer(json_integer_value(value) % 100000 + roll(state, 9) - 4);
    }
}

static void mutate(json_t *root, uint64_t *state) {
    json_position at = {0};
    json_position other = {0};
    choose(root, state, &(size_t){0}, &at);
    choose(root, state, &(size_t){0}, &other);
    uint32_t action = roll(state, 8);
    if (!at.parent) {
        return;
    }
    if (action == 0) {
        (void)(at.key ? json_object_del(at.parent, at.key) : json_array_remove(at.parent, at.index));
    } else if (action == 1) {
        (void)(at.key ? json_object_set_new(at.parent, other.key, json_deep_copy(other.value))
                      : json_array_append_new(at.parent, json_deep_copy(at.value)));
    } else {
        json_t *value = action == 2 ? json_deep_copy(other.value) : nudge(at.value, state);
        (void)(at.key ? json_object_set_new(at.parent, at.key, value)
                      : json_array_set_new(at.parent, at.index, value));
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    uint64_t state = seed;
    json_t *root = roll(&state, 10) ? json_loadb((const char *)data, size, 0, NULL) : NULL;
    size_t written = 0;
    if (root) {
        mutate(root, &state);
        written = json_dumpb(root, (char *)data, capacity, JSON_COMPACT);
        json_decref(root);
    }
    return written > 0 && written <= capacity ? written : LLVMFuzzerMutate(data, size, capacity);
}
