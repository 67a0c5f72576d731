// Reads the tags of a wardrobe file's parts and items, and its rules.
#include "tools/outfit/reading.h"

#include <string.h>

// Adds the tag's parameter if it is new.
static bool declare_tag(const mu_wardrobe_reader *reader, const json_t *where, const char *name,
                        uint32_t *tag) {
    mu_wardrobe *wardrobe = reader->wardrobe;
    *tag = (uint32_t)mu_names_find(MU_NAMES("tag", wardrobe->parameters.items, wardrobe->parameters.count),
                                   name);
    if (*tag < wardrobe->parameters.count) {
        return mu_wardrobe_is_tag(&wardrobe->parameters.items[*tag]) ||
               MU_CONFIG_FAIL(reader->file, where, "a parameter is named '%s' too; rename it or the tag",
                              name);
    }
    if (*tag == MU_MAX_WARDROBE_PARAMETERS) {
        return MU_CONFIG_FAIL(reader->file, where,
                              "a wardrobe holds at most %d parameters and tags; use fewer",
                              MU_MAX_WARDROBE_PARAMETERS);
    }
    mu_wardrobe_parameter parameter = {name, mu_reader_origin(reader, where), .type = MU_LOOK_BOOL};
    (void)MU_LIST_PUSH(reader->arena, &wardrobe->parameters, parameter);
    return mu_reader_has_memory(reader);
}

static bool read_part_tags(const mu_wardrobe_reader *reader, uint32_t part) {
    mu_wardrobe *wardrobe = reader->wardrobe;
    const json_t *object =
        json_object_get(json_object_get(reader->file->root, "parts"), wardrobe->parts.items[part].name);
    mu_string_list names = {0};
    bool done = mu_reader_strings(reader, object, "tags", &names);
    for (size_t i = 0; done && i < names.count; i++) {
        mu_part_tag tagged = {.part = part};
        done = declare_tag(reader, object, names.items[i], &tagged.tag);
        (void)MU_LIST_PUSH(reader->arena, &wardrobe->part_tags, tagged);
    }
    return done;
}

// An item sets its tags wherever it has some other effect: a hood in a backpack hides no hair.
static bool read_item_tags(const mu_wardrobe_reader *reader, mu_wardrobe_item *item) {
    const json_t *object = json_object_get(json_object_get(reader->file->root, "items"), item->name);
    size_t slot_count = reader->wardrobe->slots.count;
    mu_string_list names = {0};
    bool done = mu_reader_strings(reader, object, "tags", &names);
    bool *filter = names.count > 0 ? MU_NEW(reader->arena, bool, slot_count) : NULL;
    for (uint32_t slot = 0; filter && slot < slot_count; slot++) {
        filter[slot] =
            item->visuals.count + item->writes.count == 0 || mu_wardrobe_item_has_effect(item, slot);
    }
    for (size_t i = 0; done && i < names.count; i++) {
        mu_wardrobe_write write = {.value = {{1}}, .filter = filter};
        done = declare_tag(reader, object, names.items[i], &write.parameter);
        (void)MU_LIST_PUSH(reader->arena, &item->writes, write);
    }
    return done;
}

static mu_names list_tags(const mu_wardrobe_reader *reader, const char *what, bool with_parts) {
    const mu_wardrobe *wardrobe = reader->wardrobe;
    mu_string_list names = {0};
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        if (mu_wardrobe_is_tag(&wardrobe->parameters.items[i])) {
            (void)MU_LIST_PUSH(reader->arena, &names, wardrobe->parameters.items[i].name);
        }
    }
    for (size_t i = MU_BODY + 1; with_parts && i < mu_reader_part_names(reader).count; i++) {
        (void)MU_LIST_PUSH(reader->arena, &names, wardrobe->parts.items[i].name);
    }
    return MU_NAMES(what, names.items, names.count);
}

static uint32_t find_parameter(const mu_wardrobe *wardrobe, const char *name) {
    return (uint32_t)mu_names_find(MU_NAMES("tag", wardrobe->parameters.items, wardrobe->parameters.count),
                                   name);
}

static bool read_terms(const mu_wardrobe_reader *reader, const json_t *object, const char *key, bool on) {
    mu_string_list names = {0};
    bool done = mu_reader_strings(reader, object, key, &names);
    mu_names tags = list_tags(reader, "tag", false);
    for (size_t i = 0; done && i < names.count; i++) {
        uint32_t index;
        done = mu_reader_has_memory(reader) &&
               mu_config_choose(reader->file, object, names.items[i], tags, &index);
        mu_rule_term term = {find_parameter(reader->wardrobe, names.items[i]), on};
        (void)MU_LIST_PUSH(reader->arena, &reader->wardrobe->rule_terms, term);
    }
    return done;
}

static void flag_shown_parts(const mu_wardrobe *wardrobe, const mu_wardrobe_item *item, bool *flags) {
    for (const mu_wardrobe_write *write = item->writes.items; write < item->writes.items + item->writes.count;
         write++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[write->parameter];
        size_t choice = parameter->regions.count == 0 ? (size_t)write->value.numbers[0] : 0;
        for (size_t i = 0; i < parameter->parts.count; i++) {
            flags[parameter->parts.items[i]] |=
                parameter->type == MU_LOOK_BOOL ? choice != 0 : choice == i + 1;
        }
    }
}

// The part of that name, those with that tag, and those that an item with that tag shows.
static bool flag_parts(const mu_wardrobe_reader *reader, const json_t *where, const char *name, bool *flags) {
    const mu_wardrobe *wardrobe = reader->wardrobe;
    mu_names names = list_tags(reader, "part or tag", true);
    uint32_t index;
    if (!mu_reader_has_memory(reader) || !mu_config_choose(reader->file, where, name, names, &index)) {
        return false;
    }
    mu_names parts = mu_reader_part_names(reader);
    for (size_t part = MU_BODY + 1; part < parts.count; part++) {
        flags[part] |= strcmp(mu_names_at(parts, part), name) == 0;
    }
    uint32_t tag = find_parameter(wardrobe, name);
    if (tag == wardrobe->parameters.count || !mu_wardrobe_is_tag(&wardrobe->parameters.items[tag])) {
        return true;
    }
    for (size_t i = 0; i < wardrobe->part_tags.count; i++) {
        flags[wardrobe->part_tags.items[i].part] |= wardrobe->part_tags.items[i].tag == tag;
    }
    for (size_t i = 0; i < wardrobe->items.count; i++) {
        const mu_wardrobe_item *item = &wardrobe->items.items[i];
        for (size_t j = 0; j < item->writes.count; j++) {
            if (item->writes.items[j].parameter == tag) {
                flag_shown_parts(wardrobe, item, flags);
            }
        }
    }
    return true;
}

// One stored rule for each part that `name` stands for.
static bool add_rules(const mu_wardrobe_reader *reader, const json_t *where, const char *name,
                      mu_stored_rule rule) {
    bool flags[MU_MAX_WARDROBE_PARTS] = {false};
    if (!flag_parts(reader, where, name, flags)) {
        return false;
    }
    if (!memchr(flags, true, sizeof flags)) {
        return MU_CONFIG_FAIL(reader->file, where,
                              "no part has the tag '%s', nor does an item that shows one; name a part", name);
    }
    for (rule.part = 0; rule.part < reader->wardrobe->parts.count; rule.part++) {
        if (flags[rule.part] && rule.part != rule.replacement) {
            (void)MU_LIST_PUSH(reader->arena, &reader->wardrobe->rules, rule);
        }
    }
    return mu_reader_has_memory(reader);
}

static bool read_swaps(const mu_wardrobe_reader *reader, const json_t *object, mu_stored_rule rule) {
    mu_names parts =
        MU_NAMES("part", reader->wardrobe->parts.items + 1, mu_reader_part_names(reader).count - 1);
    json_t *swaps = NULL;
    mu_string_list names = {0};
    bool done =
        mu_config_object(reader->file, object, "swap", &swaps) && mu_reader_keys(reader, swaps, &names);
    for (size_t i = 0; done && i < names.count; i++) {
        done = mu_config_choice(reader->file, swaps, names.items[i], parts, &rule.replacement);
        rule.replacement++;
        done = done && add_rules(reader, swaps, names.items[i], rule);
    }
    return done;
}

static bool read_rule(const mu_wardrobe_reader *reader, const json_t *object) {
    static const char *const keys[] = {"when", "unless", "suppress", "swap", NULL};
    const mu_wardrobe *wardrobe = reader->wardrobe;
    mu_stored_rule rule = {.terms.first = (uint32_t)wardrobe->rule_terms.count, .replacement = MUSTER_NONE};
    mu_string_list suppressed = {0};
    if (!mu_config_keys(reader->file, object, "a rule", keys) || !read_terms(reader, object, "when", true) ||
        !read_terms(reader, object, "unless", false) ||
        !mu_reader_strings(reader, object, "suppress", &suppressed)) {
        return false;
    }
    rule.terms.count = (uint32_t)wardrobe->rule_terms.count - rule.terms.first;
    if (rule.terms.count == 0 || (suppressed.count == 0 && !json_object_get(object, "swap"))) {
        return MU_CONFIG_FAIL(reader->file, object,
                              "a rule needs tags in 'when' or 'unless', and parts to 'suppress' or 'swap'");
    }
    bool done = true;
    for (size_t i = 0; done && i < suppressed.count; i++) {
        done = add_rules(reader, object, suppressed.items[i], rule);
    }
    return done && read_swaps(reader, object, rule);
}

bool mu_reader_rules(const mu_wardrobe_reader *reader) {
    bool done = true;
    for (uint32_t part = MU_BODY + 1; done && part < mu_reader_part_names(reader).count; part++) {
        done = read_part_tags(reader, part);
    }
    for (size_t i = 0; done && i < reader->wardrobe->items.count; i++) {
        done = read_item_tags(reader, &reader->wardrobe->items.items[i]);
    }
    json_t *rules = json_object_get(reader->file->root, "rules");
    for (size_t i = 0; done && i < mu_config_count(rules); i++) {
        done = mu_reader_has_memory(reader) && read_rule(reader, mu_config_at(rules, i));
    }
    return done && mu_reader_has_memory(reader);
}
