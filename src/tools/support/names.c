#include "tools/support/names.h"

#include "tools/support/text.h"

#include <stdint.h>
#include <string.h>

const char *mu_names_at(mu_names names, size_t index) {
    const char *name;
    memcpy((void *)&name, (const char *)names.items + index * names.stride, sizeof name);
    return name;
}

size_t mu_names_find(mu_names names, const char *name) {
    size_t index = 0;
    while (index < names.count && strcmp(mu_names_at(names, index), name) != 0) {
        index++;
    }
    return index;
}

const char *mu_names_nearest(mu_names names, const char *name) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < names.count; i++) {
        size_t distance = mu_text_distance(mu_names_at(names, i), name);
        if (distance < least) {
            least = distance;
            nearest = mu_names_at(names, i);
        }
    }
    return nearest;
}
