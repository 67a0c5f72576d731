// Fingers are the chains under a hand. Names tell them apart where they can, and their places otherwise.
#include "tools/rig/humanoid.h"

#define MAX_CHAINS 16
#define IN_PALM 0.5F // a bone that starts within this share of the way to the next one is a metacarpal

typedef struct chain {
    int32_t first;
    int finger; // or -1
} chain;

typedef struct hand {
    const mu_rig *rig;
    mu_vec3 wrist;
    bool has_skin;
    chain chains[MAX_CHAINS];
    int count;
} hand;

static int named_finger(const mu_rig *rig, int32_t node) {
    int finger = -1;
    for (; finger < 0 && node != MU_NONE; node = mu_rig_main_child(rig, node)) {
        finger = mu_bone_name_meaning(mu_rig_name(rig, node), rig->prefix).finger;
    }
    return finger;
}

// Where fingers move the mesh, the chains that do not are their controls.
static bool is_flesh(const hand *own, int32_t node) {
    return own->rig->nodes[node].is_bone && (!own->has_skin || own->rig->nodes[node].subtree_weight > 0);
}

static int count_long_children(const hand *own, int32_t node) {
    const mu_rig *rig = own->rig;
    int count = 0;
    for (int32_t child = rig->nodes[node].first_child; child != MU_NONE;
         child = rig->nodes[child].next_sibling) {
        count += is_flesh(own, child) && rig->nodes[child].subtree_size > 1;
    }
    return count;
}

// A palm bone that several fingers share is looked through. A lone unnamed bone is a socket or a helper.
static void gather_chains(hand *own, int32_t palm, bool look_through) {
    const mu_rig *rig = own->rig;
    for (int32_t child = rig->nodes[palm].first_child; child != MU_NONE && own->count < MAX_CHAINS;
         child = rig->nodes[child].next_sibling) {
        if (!is_flesh(own, child)) {
            continue;
        }
        int finger = named_finger(rig, child);
        if (look_through && count_long_children(own, child) > 1) {
            gather_chains(own, child, false);
        } else if (finger >= 0 || mu_rig_main_child(rig, child) != MU_NONE) {
            own->chains[own->count++] = (chain){child, finger};
        }
    }
}

static float reach_of(const hand *own, int32_t node) {
    return mu_distance(own->wrist, mu_rig_position(own->rig, node));
}

static int32_t knuckle_of(const hand *own, int32_t first) {
    int32_t next = mu_rig_main_child(own->rig, first);
    bool is_metacarpal = next != MU_NONE && mu_rig_main_child(own->rig, next) != MU_NONE &&
                         reach_of(own, first) < IN_PALM * reach_of(own, next);
    return is_metacarpal ? next : first;
}

static chain *chain_of(hand *own, int finger) {
    for (int i = 0; i < own->count; i++) {
        if (own->chains[i].finger == finger) {
            return &own->chains[i];
        }
    }
    return NULL;
}

// The unclaimed chain whose second joint, or whose knuckle, is nearest to a point.
static chain *nearest_free(hand *own, mu_vec3 point, bool by_knuckle) {
    chain *best = NULL;
    float least = INFINITY;
    for (chain *each = own->chains; each < own->chains + own->count; each++) {
        int32_t node = by_knuckle ? knuckle_of(own, each->first) : mu_rig_main_child(own->rig, each->first);
        float distance = each->finger < 0 ? mu_distance(point, mu_rig_position(own->rig, node)) : INFINITY;
        if (distance < least) {
            least = distance;
            best = each;
        }
    }
    return best;
}

// The thumb is the shortest way from the wrist, and each other finger lies beside the one before.
static void number_by_place(hand *own) {
    mu_vec3 previous = own->wrist;
    for (int finger = own->count > 1 ? 0 : 2; finger < MU_FINGER_COUNT; finger++) {
        chain *found = chain_of(own, finger);
        found = found ? found : nearest_free(own, previous, finger > 0);
        if (found) {
            found->finger = finger;
            previous = mu_rig_position(own->rig, knuckle_of(own, found->first));
        }
    }
}

void mu_humanoid_find_fingers(mu_humanoid *humanoid, const mu_rig *rig, mu_side side) {
    int32_t *bones = humanoid->sides[side];
    hand own = {.rig = rig, .wrist = mu_rig_position(rig, humanoid->wrists[side])};
    int32_t palm = bones[MU_HAND] != MU_NONE ? bones[MU_HAND] : bones[MU_LOWER_ARM];
    own.has_skin = rig->nodes[palm].subtree_weight > 0;
    gather_chains(&own, palm, true);
    number_by_place(&own);
    for (int finger = 0; finger < MU_FINGER_COUNT; finger++) {
        const chain *found = chain_of(&own, finger);
        int32_t node = !found ? MU_NONE : finger == 0 ? found->first : knuckle_of(&own, found->first);
        for (int joint = 0; joint < MU_FINGER_JOINTS && node != MU_NONE; joint++) {
            bones[MU_FIRST_FINGER + finger * MU_FINGER_JOINTS + joint] = node;
            node = mu_rig_main_child(rig, node);
        }
    }
}
