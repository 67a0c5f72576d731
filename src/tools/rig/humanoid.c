// Names or the shape give the limbs and the head. The rest follows from how those hang together.
#include "tools/rig/humanoid.h"

#include "tools/rig/rotation.h"

#include <string.h>

#define MOST_IMBALANCE 3.0F          // between the two halves of a limb
#define MOST_ASYMMETRY 1.5F          // between left and right
#define MOST_STOOP MU_DEGREES(55.0F) // between the legs and the back; a quadruped's is about 90
#define NEAR_HIPS 0.5F               // in leg lengths, like the next two
#define LEAST_REACH 0.01F            // of a foot
#define CLEAR_REACH 0.03F            // enough to overrule names

static mu_bone_meaning meaning_of(const mu_rig *rig, int32_t node) {
    return mu_bone_name_meaning(mu_rig_name(rig, node), rig->prefix);
}

static mu_humanoid no_humanoid(void) {
    mu_humanoid none = {.root = MU_NONE, .hips = MU_NONE, .head = MU_NONE, .wrists = {MU_NONE, MU_NONE}};
    memset(none.sides, 0xFF, sizeof none.sides);
    return none;
}

// Controls often repeat a bone's name, so one that moves the mesh comes first.
static int usefulness(const mu_rig *rig, int32_t node) {
    return 2 * (rig->nodes[node].subtree_weight > 0) + rig->nodes[node].is_bone;
}

// The highest bone of that meaning that lies strictly under `above`, which may be MU_NONE.
static int32_t find_named(const mu_rig *rig, mu_named_part part, mu_side side, int32_t above) {
    int32_t best = MU_NONE;
    for (int32_t rank = 0; rank < rig->count; rank++) {
        int32_t node = rig->rest.order[rank];
        if (!rig->nodes[node].is_bone || node == above || !mu_rig_contains(rig, above, node) ||
            (best != MU_NONE && usefulness(rig, node) <= usefulness(rig, best))) {
            continue;
        }
        mu_bone_meaning meaning = meaning_of(rig, node);
        best = meaning.part == part && meaning.side == side ? node : best;
    }
    return best;
}

static int32_t either(int32_t first, int32_t second) {
    return first != MU_NONE ? first : second;
}

// "Arm" and "Leg" are the half that no other bone claims: Mixamo's "Leg" is the shin, and others' the thigh.
// `top` is the joint that some rigs name the upper half after.
static void name_limb(const mu_rig *rig, mu_side side, mu_named_part whole, mu_named_part top,
                      int32_t *bones) {
    int32_t upper = find_named(rig, whole + 1, side, MU_NONE);
    int32_t lower = find_named(rig, whole + 2, side, MU_NONE);
    upper = either(upper, either(find_named(rig, whole, side, MU_NONE), find_named(rig, top, side, MU_NONE)));
    bones[0] = upper;
    bones[1] = lower == MU_NONE && upper != MU_NONE ? find_named(rig, whole, side, upper) : lower;
    bones[2] = find_named(rig, whole + 3, side, MU_NONE);
}

// Rigify's deforming bones are all "spine", up to the head; its "head" is a control.
static int32_t name_head(const mu_rig *rig) {
    int32_t head = find_named(rig, MU_NAMED_HEAD, MU_CENTRE, MU_NONE);
    if (head != MU_NONE && rig->nodes[head].subtree_weight > 0) {
        return head;
    }
    int32_t last = MU_NONE;
    int count = 0;
    for (int32_t next; (next = find_named(rig, MU_NAMED_SPINE, MU_CENTRE, last)) != MU_NONE; count++) {
        last = next;
    }
    const int rigify_bones = 6;
    return count >= rigify_bones && !mu_rig_contains(rig, last, head) ? last : head;
}

static void limbs_by_name(mu_humanoid *humanoid, const mu_rig *rig) {
    for (mu_side side = MU_LEFT; side <= MU_RIGHT; side++) {
        name_limb(rig, side, MU_NAMED_ARM, MU_NAMED_SHOULDER, &humanoid->sides[side][MU_UPPER_ARM]);
        name_limb(rig, side, MU_NAMED_LEG, MU_NAMED_HIPS, &humanoid->sides[side][MU_UPPER_LEG]);
    }
    humanoid->head = name_head(rig);
}

mu_vec3 mu_humanoid_limb(const mu_humanoid *humanoid, const mu_matrix *worlds, int side, mu_side_bone bone) {
    int32_t from = humanoid->sides[side][bone];
    int32_t to = bone == MU_LOWER_ARM ? humanoid->wrists[side] : humanoid->sides[side][bone + 1];
    mu_vec3 offset = bone == MU_LOWER_ARM ? humanoid->wrist_offsets[side] : mu_v3(0, 0, 0);
    return from == MU_NONE || to == MU_NONE
               ? mu_v3(0, 0, 0)
               : mu_sub(mu_matrix_point(&worlds[to], offset), mu_matrix_column(&worlds[from], 3));
}

static float segment_length(const mu_humanoid *humanoid, const mu_rig *rig, int side, mu_side_bone bone) {
    return mu_length(mu_humanoid_limb(humanoid, rig->bind, side, bone));
}

float mu_humanoid_leg_length(const mu_humanoid *humanoid, const mu_rig *rig) {
    float sum = 0;
    for (int side = 0; side < 2; side++) {
        sum += segment_length(humanoid, rig, side, MU_UPPER_LEG) +
               segment_length(humanoid, rig, side, MU_LOWER_LEG);
    }
    return sum / 2;
}

static bool are_alike(float a, float b, float ratio) {
    return a > 0 && isfinite(a + b) && a < b * ratio && b < a * ratio;
}

static bool has_limbs(const mu_humanoid *humanoid, const mu_rig *rig) {
    bool whole = true;
    for (mu_side_bone upper = MU_UPPER_ARM; upper <= MU_UPPER_LEG; upper += MU_UPPER_LEG - MU_UPPER_ARM) {
        float lengths[2];
        for (int side = 0; side < 2; side++) {
            lengths[side] = segment_length(humanoid, rig, side, upper);
            whole &= are_alike(lengths[side], segment_length(humanoid, rig, side, upper + 1), MOST_IMBALANCE);
        }
        whole &= are_alike(lengths[0], lengths[1], MOST_ASYMMETRY) &&
                 humanoid->sides[MU_LEFT][upper] != humanoid->sides[MU_RIGHT][upper];
    }
    return whole;
}

static mu_vec3 middle_of(const mu_humanoid *humanoid, const mu_rig *rig, mu_side_bone bone) {
    return mu_lerp(mu_rig_position(rig, humanoid->sides[MU_LEFT][bone]),
                   mu_rig_position(rig, humanoid->sides[MU_RIGHT][bone]), 0.5F);
}

static int32_t joining(const mu_humanoid *humanoid, const mu_rig *rig, mu_side_bone bone) {
    return mu_rig_common_ancestor(rig, humanoid->sides[MU_LEFT][bone], humanoid->sides[MU_RIGHT][bone]);
}

static bool is_near_hips(const mu_humanoid *humanoid, const mu_rig *rig, int32_t node) {
    return node != MU_NONE &&
           mu_distance(mu_rig_position(rig, node), middle_of(humanoid, rig, MU_UPPER_LEG)) <
               NEAR_HIPS * mu_humanoid_leg_length(humanoid, rig);
}

static int32_t find_hips(const mu_humanoid *humanoid, const mu_rig *rig) {
    int32_t top = either(humanoid->head, humanoid->sides[MU_LEFT][MU_UPPER_ARM]);
    int32_t hips = mu_rig_common_ancestor(rig, joining(humanoid, rig, MU_UPPER_LEG), top);
    if (is_near_hips(humanoid, rig, hips)) {
        // Biped hangs its thighs on the first bone of the spine.
        int32_t parent = mu_rig_parent(rig, hips);
        bool is_spine = meaning_of(rig, hips).part == MU_NAMED_SPINE;
        return is_spine && parent != MU_NONE && meaning_of(rig, parent).part == MU_NAMED_HIPS ? parent : hips;
    }
    // The limbs hang on the root, as in a rig of deforming bones alone.
    int32_t named = find_named(rig, MU_NAMED_HIPS, MU_CENTRE, MU_NONE);
    int32_t spine = find_named(rig, MU_NAMED_SPINE, MU_CENTRE, MU_NONE);
    bool is_control =
        named == MU_NONE || (spine != MU_NONE && usefulness(rig, spine) > usefulness(rig, named));
    hips = is_control ? spine : named;
    return is_near_hips(humanoid, rig, hips) ? hips : MU_NONE;
}

static bool is_torso(const mu_rig *rig, int32_t node) {
    mu_bone_meaning meaning = meaning_of(rig, node);
    return meaning.side == MU_CENTRE && meaning.part >= MU_NAMED_SPINE && meaning.part <= MU_NAMED_NECK;
}

// For a skeleton whose spine is no chain: the bones that are named for it, by their distance from the hips.
static void gather_loose_spine(mu_humanoid *humanoid, const mu_rig *rig) {
    for (int32_t node = 0; node < rig->count && humanoid->spine_count < MU_MAX_SPINE_BONES; node++) {
        if (node == humanoid->hips || node == humanoid->head || !(rig->nodes[node].weight > 0) ||
            !rig->nodes[node].is_bone || !is_torso(rig, node)) {
            continue;
        }
        uint32_t at = humanoid->spine_count++;
        float distance = mu_length(mu_rig_vector(rig, humanoid->hips, node));
        for (; at > 0 && mu_length(mu_rig_vector(rig, humanoid->hips, humanoid->spine[at - 1])) > distance;
             at--) {
            humanoid->spine[at] = humanoid->spine[at - 1];
        }
        humanoid->spine[at] = node;
    }
}

static void find_spine(mu_humanoid *humanoid, const mu_rig *rig) {
    int32_t top =
        humanoid->head != MU_NONE ? mu_rig_parent(rig, humanoid->head) : joining(humanoid, rig, MU_UPPER_ARM);
    if (!mu_rig_contains(rig, humanoid->hips, top)) {
        gather_loose_spine(humanoid, rig);
        return;
    }
    uint32_t count = 0;
    for (int32_t node = top; node != humanoid->hips; node = mu_rig_parent(rig, node)) {
        count++;
    }
    humanoid->spine_count = count = count <= MU_MAX_SPINE_BONES ? count : 0;
    for (int32_t node = top; count > 0; node = mu_rig_parent(rig, node)) {
        humanoid->spine[--count] = node;
    }
}

// By its name; or else it is what lies past the bone that holds the arms, or above the shoulders.
static uint32_t find_neck(const mu_humanoid *humanoid, const mu_rig *rig) {
    int32_t arms = joining(humanoid, rig, MU_UPPER_ARM);
    mu_vec3 hips = mu_rig_position(rig, humanoid->hips);
    float shoulders = mu_distance(middle_of(humanoid, rig, MU_UPPER_ARM), hips);
    uint32_t past_arms = 0;
    uint32_t below_shoulders = 0;
    for (uint32_t i = 0; i < humanoid->spine_count; i++) {
        int32_t node = humanoid->spine[i];
        if (meaning_of(rig, node).part == MU_NAMED_NECK) {
            return i;
        }
        past_arms = node == arms ? i + 1 : past_arms;
        below_shoulders += mu_distance(mu_rig_position(rig, node), hips) < 0.95F * shoulders;
    }
    return past_arms > 0 && past_arms < below_shoulders ? past_arms : below_shoulders;
}

// The highest bone between the arm and the spine.
static int32_t find_shoulder(const mu_humanoid *humanoid, const mu_rig *rig, int32_t arm, mu_side side) {
    int32_t named = either(find_named(rig, MU_NAMED_CLAVICLE, side, MU_NONE),
                           find_named(rig, MU_NAMED_SHOULDER, side, MU_NONE));
    if (named != MU_NONE && !mu_rig_contains(rig, arm, named)) {
        return named;
    }
    int32_t shoulder = MU_NONE;
    int32_t arms = joining(humanoid, rig, MU_UPPER_ARM);
    for (int32_t node = mu_rig_parent(rig, arm); node != arms; node = mu_rig_parent(rig, node)) {
        shoulder = node;
    }
    return mu_rig_contains(rig, humanoid->hips, arms) ? shoulder : MU_NONE;
}

static int32_t find_root(const mu_humanoid *humanoid, const mu_rig *rig) {
    int32_t root = mu_rig_parent(rig, humanoid->hips);
    while (root != MU_NONE && is_near_hips(humanoid, rig, root)) {
        root = mu_rig_parent(rig, root);
    }
    return root != MU_NONE && rig->nodes[root].is_bone ? root : MU_NONE;
}

// A file with no skin may rest in any pose, so only its names can say that it is no quadruped.
static bool is_upright(const mu_humanoid *humanoid, const mu_rig *rig) {
    mu_vec3 hips = middle_of(humanoid, rig, MU_UPPER_LEG);
    return (!rig->has_bind && !humanoid->by_shape) ||
           mu_angle_between(mu_sub(hips, middle_of(humanoid, rig, MU_FOOT)),
                            mu_sub(middle_of(humanoid, rig, MU_UPPER_ARM), hips)) < MOST_STOOP;
}

// A forearm with no bone under it points through the middle of its skin, and is as long as the upper arm.
static void find_wrist(mu_humanoid *humanoid, const mu_rig *rig, int side) {
    const int32_t *bones = humanoid->sides[side];
    int32_t forearm = bones[MU_LOWER_ARM];
    humanoid->wrists[side] = forearm == MU_NONE
                                 ? MU_NONE
                                 : either(bones[MU_HAND], either(mu_rig_main_child(rig, forearm), forearm));
    if (forearm != MU_NONE && humanoid->wrists[side] == forearm) {
        mu_vec3 along = rig->nodes[forearm].flesh;
        float length = mu_length(mu_matrix_vector(&rig->bind[forearm], along));
        humanoid->wrist_offsets[side] =
            mu_scale(along, length > 0 ? segment_length(humanoid, rig, side, MU_UPPER_ARM) / length : 0);
    }
}

static mu_humanoid complete(mu_humanoid humanoid, const mu_rig *rig) {
    find_wrist(&humanoid, rig, MU_LEFT);
    find_wrist(&humanoid, rig, MU_RIGHT);
    if (!has_limbs(&humanoid, rig) || !is_upright(&humanoid, rig) ||
        (humanoid.hips = find_hips(&humanoid, rig)) == MU_NONE) {
        return no_humanoid();
    }
    humanoid.root = find_root(&humanoid, rig);
    find_spine(&humanoid, rig);
    humanoid.neck_start = find_neck(&humanoid, rig);
    for (mu_side side = MU_LEFT; side <= MU_RIGHT; side++) {
        int32_t *bones = humanoid.sides[side];
        mu_side named = meaning_of(rig, bones[MU_UPPER_ARM]).side;
        if (bones[MU_HAND] != MU_NONE) { // of a wrist and a hand, the hand shows how both turn
            bones[MU_HAND] = either(find_named(rig, MU_NAMED_HAND, named, bones[MU_HAND]), bones[MU_HAND]);
        }
        bones[MU_SHOULDER] = find_shoulder(&humanoid, rig, bones[MU_UPPER_ARM], named);
        bones[MU_TOES] = either(find_named(rig, MU_NAMED_TOES, named, bones[MU_FOOT]),
                                mu_rig_main_child(rig, bones[MU_FOOT]));
        mu_humanoid_find_fingers(&humanoid, rig, side);
    }
    humanoid.found = true;
    return humanoid;
}

// How far the left foot reaches forward, in leg lengths: by its skin if it has one, and otherwise by its
// bones.
static float foot_reach(const mu_humanoid *humanoid, const mu_rig *rig) {
    int32_t foot = humanoid->sides[MU_LEFT][MU_FOOT];
    mu_vec3 reach = mu_v3(0, 0, 0);
    float total = MU_TINY;
    for (int32_t node = foot; node != MU_NONE; node = mu_rig_main_child(rig, node)) {
        float weight = rig->has_bind ? rig->nodes[node].weight : 1;
        reach = mu_add(reach, mu_matrix_vector(&rig->bind[node], rig->nodes[node].flesh));
        reach = mu_add_scaled(reach, mu_rig_vector(rig, foot, node),
                              rig->nodes[node].is_joint || !rig->has_bind ? weight : 0);
        total += weight;
    }
    mu_vec3 across =
        mu_rig_vector(rig, humanoid->sides[MU_RIGHT][MU_UPPER_LEG], humanoid->sides[MU_LEFT][MU_UPPER_LEG]);
    mu_vec3 up = mu_sub(middle_of(humanoid, rig, MU_UPPER_ARM), middle_of(humanoid, rig, MU_FOOT));
    return mu_dot(reach, mu_normalize(mu_cross(across, up))) / total / mu_humanoid_leg_length(humanoid, rig);
}

// A shape does not say which side is left, and some artists name the sides as they see them. Feet point
// forward.
static mu_humanoid turned_forward(mu_humanoid found, const mu_rig *rig) {
    if (!found.found || !(rig->has_bind || found.by_shape) ||
        foot_reach(&found, rig) > -(found.by_shape ? LEAST_REACH : CLEAR_REACH)) {
        return found;
    }
    mu_humanoid turned = found;
    for (int side = 0; side < 2; side++) {
        memcpy(turned.sides[side], found.sides[1 - side], sizeof turned.sides[side]);
        turned.wrists[side] = found.wrists[1 - side];
        turned.wrist_offsets[side] = found.wrist_offsets[1 - side];
    }
    return turned;
}

mu_humanoid mu_find_humanoid(const mu_rig *rig) {
    mu_humanoid named = no_humanoid();
    limbs_by_name(&named, rig);
    mu_humanoid found = complete(named, rig);
    if (found.found) {
        return turned_forward(found, rig);
    }
    mu_humanoid shaped = no_humanoid();
    shaped.by_shape = true;
    mu_humanoid_limbs_by_shape(&shaped, rig);
    shaped.head = either(named.head, shaped.head);
    return turned_forward(complete(shaped, rig), rig);
}

mu_humanoid mu_humanoid_from_counterparts(const mu_rig *rig, const mu_humanoid *known,
                                          const int32_t *counterparts) {
    mu_humanoid humanoid = no_humanoid();
    for (int side = 0; side < 2; side++) {
        for (mu_side_bone bone = MU_UPPER_ARM; bone <= MU_FOOT; bone++) {
            int32_t node = known->sides[side][bone];
            humanoid.sides[side][bone] = node == MU_NONE ? MU_NONE : counterparts[node];
        }
    }
    humanoid.head = known->head == MU_NONE ? MU_NONE : counterparts[known->head];
    return complete(humanoid, rig);
}
