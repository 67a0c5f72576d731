// Rules that take a part off or swap it for another. The tools and the runtime apply them alike.
#ifndef MU_RUNTIME_OUTFIT_RULES_H
#define MU_RUNTIME_OUTFIT_RULES_H

#include "runtime/asset/wardrobe_format.h"

typedef struct mu_rule_set {
    const mu_stored_rule *rules;
    const mu_rule_term *terms;
    const mu_part_tag *part_tags;
    size_t rule_count, part_tag_count;
} mu_rule_set;

// Changes a flag per part, given a value per parameter. The tags are those from before any rule, so a rule
// cannot switch itself off.
static inline void mu_rules_apply(const mu_rule_set *set, const mu_look_value *values, bool *worn) {
    bool from_parts[MU_MAX_WARDROBE_PARAMETERS] = {false};
    for (size_t i = 0; i < set->part_tag_count; i++) {
        from_parts[set->part_tags[i].tag] |= worn[set->part_tags[i].part];
    }
    for (size_t i = 0; i < set->rule_count; i++) {
        const mu_stored_rule *rule = &set->rules[i];
        bool applies = worn[rule->part];
        for (uint32_t j = 0; applies && j < rule->terms.count; j++) {
            mu_rule_term term = set->terms[rule->terms.first + j];
            applies = (from_parts[term.tag] || values[term.tag].numbers[0] != 0) == (term.on != 0);
        }
        worn[rule->part] &= !applies;
        if (applies && rule->replacement != MUSTER_NONE) {
            worn[rule->replacement] = true;
        }
    }
}

#endif
