#include "tools/simplify/skinning.h"

#include "tools/model/weights.h"

void mu_skinning_add_bone(mu_skinning *sum, uint16_t bone, float weight) {
    uint32_t weakest = 0;
    for (uint32_t i = 0; i < sum->count; i++) {
        if (sum->bones[i] == bone) {
            sum->weights[i] += weight;
            return;
        }
        weakest = sum->weights[i] < sum->weights[weakest] ? i : weakest;
    }
    if (sum->count < MU_MAX_CANDIDATES) {
        weakest = sum->count++;
    } else if (weight <= sum->weights[weakest]) {
        return;
    }
    sum->bones[weakest] = bone;
    sum->weights[weakest] = weight;
}

void mu_skinning_add(mu_skinning *sum, const mu_skinning *skinning, float factor) {
    for (uint32_t i = 0; i < skinning->count; i++) {
        mu_skinning_add_bone(sum, skinning->bones[i], skinning->weights[i] * factor);
    }
}

mu_skinning mu_skinning_cut(mu_skinning skinning, uint32_t limit) {
    skinning.count = mu_weights_tidy(skinning.bones, skinning.weights, skinning.count, limit, 0);
    return skinning;
}
