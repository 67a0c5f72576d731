// Pairing the nodes of two rigs, from the surest evidence to the weakest: a name that is unique and sits
// under the same parent; a repeated or mangled name in the right place; and the place alone.
#include "base/hash.h"
#include "tools/model/name_match.h"
#include "tools/rig/rig_match.h"
#include "tools/rig/rotation.h"
#include "tools/support/sort.h"

#include <stdlib.h>
#include <string.h>

#define MOST_CANDIDATES 512 // per node and key, so that thousands of equal names cost no more than that
#define CLEARLY_NEARER 0.5F
#define SAME_PLACE 2e-3F // of the rig's size
#define SAME_TURN MU_DEGREES(1.0F)

// A name's keys: as it is, less the rig's prefix, less its suffix, and less both.
enum {
    WITHOUT_PREFIX = 1,
    WITHOUT_SUFFIX = 2,
    KEY_COUNT = 4
};

// How far apart two names are.
enum {
    EXACT,
    OTHER_NAMESPACE,
    SAME_KEY,
    OTHER_PREFIX,
    OTHER_SUFFIX,
    UNRELATED
};

typedef struct keys {
    uint64_t of[KEY_COUNT]; // 0 for a name with no words
} keys;

typedef struct pairing {
    mu_rig_match *match;
    keys *source_keys;
    keys *target_keys;
    mu_hash_map sources_by_key;
    mu_hash_map targets_by_key;
    float scale;   // the target's lengths over the source's, as far as is known yet
    float *ratios; // scratch, per source node
} pairing;

static bool is_first_of_its_value(const keys *own, int variant) {
    bool is_first = own->of[variant] != 0;
    for (int earlier = 0; earlier < variant; earlier++) {
        is_first &= own->of[earlier] != own->of[variant];
    }
    return is_first;
}

static uint64_t hash_key(const mu_rig *rig, int32_t node, int variant) {
    const char *name = mu_rig_name(rig, node);
    char key[MU_BONE_NAME_BYTES];
    mu_bone_name_key(name, variant & WITHOUT_PREFIX ? rig->prefix : "", variant & WITHOUT_SUFFIX, key);
    const char *text = key[0] ? key : name;
    return text[0] ? mu_hash(0, text, strlen(text)) : 0;
}

// Some exporters number every node, and then "Spine_02" is "Spine" and not "Spine2". It shows in that nearly
// all names have a suffix, and none needs it.
static bool is_numbered_throughout(mu_arena *arena, const mu_rig *rig) {
    mu_hash_map stems = {0};
    uint32_t bone_count = 0;
    for (int32_t node = 0; node < rig->count; node++) {
        uint64_t stem = hash_key(rig, node, WITHOUT_SUFFIX);
        mu_hash_cursor cursor = mu_hash_map_find(&stems, stem);
        bone_count += rig->nodes[node].is_bone;
        if (rig->nodes[node].is_bone && stem != hash_key(rig, node, 0) &&
            !mu_hash_cursor_next(&cursor, &(uint32_t){0})) {
            (void)mu_hash_map_add(arena, &stems, stem, 0);
        }
    }
    return stems.count > 1 && 4 * stems.count > 3 * bone_count;
}

static keys *make_keys(mu_arena *arena, const mu_rig *rig, mu_hash_map *by_key) {
    keys *made = MU_NEW(arena, keys, rig->count);
    int usual = is_numbered_throughout(arena, rig) ? WITHOUT_SUFFIX : 0;
    for (int32_t node = 0; made && node < rig->count; node++) {
        for (int variant = 0; variant < KEY_COUNT; variant++) {
            made[node].of[variant] = hash_key(rig, node, variant ^ usual);
            if (is_first_of_its_value(&made[node], variant)) {
                (void)mu_hash_map_add(arena, by_key, made[node].of[variant], (uint32_t)node);
            }
        }
    }
    return made;
}

static int name_distance(const pairing *work, int32_t source, int32_t target) {
    const char *from = mu_rig_name(&work->match->source, source);
    const char *to = mu_rig_name(&work->match->target, target);
    if (from[0] && strcmp(mu_name_without_namespace(from), mu_name_without_namespace(to)) == 0) {
        return strcmp(from, to) == 0 ? EXACT : OTHER_NAMESPACE;
    }
    int least = UNRELATED;
    for (int i = 0; i < KEY_COUNT * KEY_COUNT; i++) {
        uint64_t key = work->source_keys[source].of[i / KEY_COUNT];
        int removed = (i / KEY_COUNT) | (i % KEY_COUNT);
        if (key != 0 && key == work->target_keys[target].of[i % KEY_COUNT]) {
            least = MU_MIN(least, SAME_KEY + MU_MIN(removed, WITHOUT_SUFFIX));
        }
    }
    return least;
}

static bool is_plain_mesh(const mu_rig_node *node) {
    return node->holds_mesh && !node->is_joint;
}

// A mesh often shares its name with a bone. Only one that clips move, or that holds others, may be that bone.
static bool may_pair(const mu_rig_match *match, int32_t source, int32_t target) {
    const mu_rig_node *from = &match->source.nodes[source];
    const mu_rig_node *to = &match->target.nodes[target];
    bool is_prop = is_plain_mesh(from) && !from->moves && from->first_child == MU_NONE;
    return !(is_prop && !to->holds_mesh) && !(from->is_joint && is_plain_mesh(to) && !to->is_bone);
}

static bool is_free(const mu_rig_match *match, int32_t source) {
    return match->reasons[source] <= MU_AMBIGUOUS;
}

typedef struct candidate {
    int32_t target;
    int kinship; // 0: under the match of the source's parent; 1: further under it; 2: elsewhere
    int other_kind;
    int name_distance;
    float distance;
} candidate;

static int compare_evidence(const candidate *a, const candidate *b) {
    return a->other_kind != b->other_kind ? a->other_kind - b->other_kind
           : a->kinship != b->kinship     ? a->kinship - b->kinship
                                          : a->name_distance - b->name_distance;
}

// From the matched ancestors where there are some, so that a difference of pose higher up counts for little.
static float distance_between(const pairing *work, int32_t source, int32_t target, int32_t above) {
    const mu_rig_match *match = work->match;
    mu_vec3 from = mu_rig_position(&match->source, source);
    mu_vec3 to = mu_rig_position(&match->target, target);
    if (above != MU_NONE) {
        from = mu_sub(from, mu_rig_position(&match->source, above));
        to = mu_sub(to, mu_rig_position(&match->target, match->targets[above]));
    }
    return mu_distance(mu_scale(from, work->scale), to);
}

static candidate weigh_candidate(const pairing *work, int32_t source, int32_t target) {
    const mu_rig_match *match = work->match;
    int32_t above = mu_rig_linked_ancestor(&match->source, match->targets, source);
    int32_t expected = above == MU_NONE ? MU_NONE : match->targets[above];
    int32_t actual = mu_rig_linked_ancestor(&match->target, match->sources, target);
    const mu_rig_node *from = &match->source.nodes[source];
    const mu_rig_node *to = &match->target.nodes[target];
    return (candidate){
        .target = target,
        .kinship = above == MU_NONE || actual == expected              ? 0
                   : mu_rig_contains(&match->target, expected, target) ? 1
                                                                       : 2,
        .other_kind = is_plain_mesh(from) != is_plain_mesh(to),
        .name_distance = name_distance(work, source, target),
        .distance = distance_between(work, source, target, above),
    };
}

// How many nodes of a kind have this key for their own name, or with `any_variant` for a shortened one, up to
// two.
static int count_with_key(const mu_hash_map *by_key, const keys *all, const mu_rig *rig, uint64_t key,
                          bool plain_mesh, bool any_variant, int32_t *last) {
    int count = 0;
    mu_hash_cursor cursor = mu_hash_map_find(by_key, key);
    for (uint32_t node, seen = 0; count < 2 && seen < MOST_CANDIDATES && mu_hash_cursor_next(&cursor, &node);
         seen++) {
        if ((any_variant || all[node].of[0] == key) && is_plain_mesh(&rig->nodes[node]) == plain_mesh) {
            *last = (int32_t)node;
            count++;
        }
    }
    return count;
}

// The one target with the source's key, if no other source has it.
static int32_t find_only_pair(const pairing *work, int32_t source, int variant) {
    const mu_rig_match *match = work->match;
    uint64_t key = work->source_keys[source].of[variant];
    bool plain_mesh = is_plain_mesh(&match->source.nodes[source]);
    int32_t found = MU_NONE;
    bool is_only = count_with_key(&work->sources_by_key, work->source_keys, &match->source, key, plain_mesh,
                                  variant, &found) == 1 &&
                   count_with_key(&work->targets_by_key, work->target_keys, &match->target, key, plain_mesh,
                                  variant, &found) == 1;
    return is_only ? found : MU_NONE;
}

// Exporters number repeated names in any order, so a name that is unique only by its number needs its parent
// to agree.
static void pair_unique_names(pairing *work, bool check_parents) {
    mu_rig_match *match = work->match;
    for (int32_t rank = 0; rank < match->source.count; rank++) {
        int32_t source = match->source.rest.order[rank];
        int32_t target = is_free(match, source) ? find_only_pair(work, source, 0) : MU_NONE;
        if (target == MU_NONE || match->sources[target] != MU_NONE) {
            continue;
        }
        int32_t parent = mu_rig_parent(&match->source, source);
        if (!check_parents || find_only_pair(work, source, WITHOUT_SUFFIX) == target ||
            (parent != MU_NONE && match->targets[parent] != MU_NONE &&
             match->targets[parent] == mu_rig_parent(&match->target, target))) {
            bool is_exact = name_distance(work, source, target) <= OTHER_NAMESPACE;
            mu_match_pair(match, source, target, is_exact ? MU_BY_NAME : MU_BY_SIMILAR_NAME);
        }
    }
}

// "spine_02" is not "spine_03" on the strength of their stem. Such a pair must be alike in place or length.
static bool is_plausible(const pairing *work, int32_t source, const candidate *found, int most_kinship) {
    const mu_rig_match *match = work->match;
    if (found->name_distance < OTHER_SUFFIX) {
        return found->kinship <= most_kinship;
    }
    int32_t above = mu_rig_linked_ancestor(&match->source, match->targets, source);
    if (found->name_distance == UNRELATED || found->kinship > 0 || above == MU_NONE) {
        return found->name_distance != UNRELATED && found->kinship == 0;
    }
    float from = work->scale * mu_length(mu_rig_vector(&match->source, above, source));
    float to = mu_length(mu_rig_vector(&match->target, match->targets[above], found->target));
    bool has_twin =
        match->source.nodes[source].subtree_size == match->target.nodes[found->target].subtree_size;
    return (has_twin && match->source.nodes[source].subtree_size > 1) ||
           fabsf(from - to) <= 0.25F * MU_MAX(from, to) + SAME_PLACE * match->target.size;
}

static void pair_by_name(pairing *work, int32_t source, int most_distance, int most_kinship) {
    mu_rig_match *match = work->match;
    candidate best = {.target = MU_NONE};
    float runner_up = INFINITY;
    for (int variant = 0; variant < KEY_COUNT; variant++) {
        mu_hash_cursor cursor =
            mu_hash_map_find(&work->targets_by_key, work->source_keys[source].of[variant]);
        for (uint32_t target, seen = 0; is_first_of_its_value(&work->source_keys[source], variant) &&
                                        seen < MOST_CANDIDATES && mu_hash_cursor_next(&cursor, &target);) {
            if (match->sources[target] != MU_NONE || (int32_t)target == best.target ||
                !may_pair(match, source, (int32_t)target)) {
                continue;
            }
            seen++;
            candidate found = weigh_candidate(work, source, (int32_t)target);
            if (found.name_distance > most_distance || !is_plausible(work, source, &found, most_kinship)) {
                continue;
            }
            int order = best.target == MU_NONE ? -1 : compare_evidence(&found, &best);
            runner_up = order < 0    ? INFINITY
                        : order == 0 ? MU_MIN(runner_up, MU_MAX(found.distance, best.distance))
                                     : runner_up;
            best = order < 0 || (order == 0 && found.distance < best.distance) ? found : best;
        }
    }
    if (best.target == MU_NONE) {
        return;
    }
    // Nodes in one place pair up in the files' order.
    if (best.distance <= CLEARLY_NEARER * runner_up || runner_up <= SAME_PLACE * match->target.size) {
        mu_match_pair(match, source, best.target,
                      best.name_distance <= OTHER_NAMESPACE ? MU_BY_NAME : MU_BY_SIMILAR_NAME);
    } else {
        match->reasons[source] = MU_AMBIGUOUS;
    }
}

// A part's extra bone may lie just where one of the body's does, so the two must also be alike: in the
// number of nodes under them, and for a leaf in its orientation.
static bool is_same_place(const pairing *work, int32_t source, int32_t target, int32_t above) {
    const mu_rig_match *match = work->match;
    const mu_rig_node *from = &match->source.nodes[source];
    const mu_rig_node *to = &match->target.nodes[target];
    if (match->sources[target] != MU_NONE || !to->is_bone || is_plain_mesh(from) != is_plain_mesh(to) ||
        !(distance_between(work, source, target, above) <= SAME_PLACE * match->target.size)) {
        return false;
    }
    int32_t child = mu_rig_main_child(&match->source, source);
    if (child != MU_NONE) {
        return from->subtree_size == to->subtree_size ||
               (match->targets[child] != MU_NONE &&
                mu_rig_parent(&match->target, match->targets[child]) == target);
    }
    return above != MU_NONE && mu_rig_main_child(&match->target, target) == MU_NONE &&
           mu_rotation_angle(mu_rotation_of(&match->source.bind[source]),
                             mu_rotation_of(&match->target.bind[target])) < SAME_TURN;
}

static void pair_by_place(pairing *work, int32_t source) {
    mu_rig_match *match = work->match;
    const mu_rig *rig = &match->target;
    int32_t parent = mu_rig_parent(&match->source, source);
    int32_t above = parent != MU_NONE && match->targets[parent] != MU_NONE ? parent : MU_NONE;
    if (above == MU_NONE && mu_rig_main_child(&match->source, source) == MU_NONE) {
        return;
    }
    int32_t found = MU_NONE;
    int count = 0;
    // Among the children of its parent's match, or with no such match among the skeleton's roots.
    int32_t target = above != MU_NONE ? rig->nodes[match->targets[above]].first_child : 0;
    for (int seen = 0; target != MU_NONE && target < rig->count && seen < MOST_CANDIDATES; seen++) {
        int32_t holder = mu_rig_parent(rig, target);
        bool is_root = holder == MU_NONE || !rig->nodes[holder].is_bone;
        if ((above != MU_NONE || is_root) && is_same_place(work, source, target, above)) {
            found = target;
            count++;
        }
        target = above != MU_NONE ? rig->nodes[target].next_sibling : target + 1;
    }
    if (count == 1) {
        mu_match_pair(match, source, found, MU_BY_PLACE);
    }
}

// The median over the pairs so far. Until there are some, only a difference of unit.
static float guess_scale(const pairing *work) {
    const mu_rig_match *match = work->match;
    size_t count = 0;
    for (int32_t source = 0; source < match->source.count; source++) {
        int32_t above = mu_rig_linked_ancestor(&match->source, match->targets, source);
        if (match->targets[source] != MU_NONE && above != MU_NONE &&
            mu_match_is_bone(match, match->targets[source]) &&
            mu_match_is_bone(match, match->targets[above])) {
            float ratio =
                mu_length(mu_rig_vector(&match->target, match->targets[above], match->targets[source])) /
                mu_length(mu_rig_vector(&match->source, above, source));
            work->ratios[count] = ratio;
            count += isfinite(ratio) && ratio > 0;
        }
    }
    qsort(work->ratios, count, sizeof *work->ratios, mu_compare_floats);
    float power = powf(100, roundf(log10f(match->target.size / match->source.size) / 2));
    return count > 0 ? work->ratios[count / 2] : isfinite(power) && power > 0 ? power : 1;
}

// Parents go first, so that each node is judged under its parent's match.
static void pair_top_down(pairing *work, int most_distance, int most_kinship, bool by_place) {
    mu_rig_match *match = work->match;
    work->scale = guess_scale(work);
    for (int32_t rank = 0; rank < match->source.count; rank++) {
        int32_t source = match->source.rest.order[rank];
        if (is_free(match, source)) {
            pair_by_name(work, source, most_distance, most_kinship);
        }
        if (by_place && match->reasons[source] == MU_UNMATCHED && match->source.nodes[source].is_bone) {
            pair_by_place(work, source);
        }
    }
}

void mu_match_pair_nodes(mu_rig_match *match, mu_arena *arena) {
    pairing work = {.match = match, .ratios = MU_NEW(arena, float, match->source.count)};
    work.source_keys = make_keys(arena, &match->source, &work.sources_by_key);
    work.target_keys = make_keys(arena, &match->target, &work.targets_by_key);
    if (arena->failed) {
        return;
    }
    pair_unique_names(&work, true);
    pair_top_down(&work, OTHER_SUFFIX, 0, false);
    pair_unique_names(&work, false);
    pair_top_down(&work, OTHER_SUFFIX, 2, true);
}
