#include "tools/model/weights.h"

// Moves the positive weights to the front, one slot per joint.
static uint32_t merge(uint16_t *joints, float *weights, uint32_t slot_count) {
    uint32_t used = 0;
    for (uint32_t i = 0; i < slot_count; i++) {
        if (!(weights[i] > 0)) {
            continue;
        }
        uint32_t slot = 0;
        while (slot < used && joints[slot] != joints[i]) {
            slot++;
        }
        weights[slot] = slot < used ? weights[slot] + weights[i] : weights[i];
        joints[slot] = joints[i];
        used += slot == used;
    }
    return used;
}

static void sort_descending(uint16_t *joints, float *weights, uint32_t count) {
    for (uint32_t i = 1; i < count; i++) {
        uint16_t joint = joints[i];
        float weight = weights[i];
        uint32_t slot = i;
        for (; slot > 0 && weights[slot - 1] < weight; slot--) {
            joints[slot] = joints[slot - 1];
            weights[slot] = weights[slot - 1];
        }
        joints[slot] = joint;
        weights[slot] = weight;
    }
}

static double total(const float *weights, uint32_t count) {
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += weights[i];
    }
    return sum;
}

uint32_t mu_weights_tidy(uint16_t *joints, float *weights, uint32_t slot_count, uint32_t limit,
                         float smallest) {
    if (slot_count == 0) {
        return 0;
    }
    uint32_t used = merge(joints, weights, slot_count);
    if (used == 0) {
        weights[used++] = 1;
    }
    sort_descending(joints, weights, used);
    used = used < limit ? used : limit;
    while (used > 1 && weights[used - 1] < smallest * total(weights, used)) {
        used--;
    }
    double sum = total(weights, used);
    for (uint32_t i = 0; i < slot_count; i++) {
        joints[i] = i < used ? joints[i] : 0;
        weights[i] = i < used ? (float)(weights[i] / sum) : 0;
    }
    return used;
}
