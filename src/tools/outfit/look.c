// Working out a look: where items go, the parameters that they set, and the parts that are then worn.
#include "tools/outfit/wardrobe.h"

#include "tools/support/names.h"

#include <string.h>

static bool find_name(muster_job *job, const mu_wardrobe *wardrobe, mu_names names, const char *name,
                      uint32_t *index) {
    *index = (uint32_t)mu_names_find(names, name);
    if (*index < names.count) {
        return true;
    }
    if (names.count == 0) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "%s: declares no %s, so not '%s' either; add it",
                           wardrobe->path, names.what, name);
    }
    return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "%s: no %s is named '%s'; did you mean '%s'?",
                       wardrobe->path, names.what, name, mu_names_nearest(names, name));
}

// `text` is "CONTAINER/SLOT", and is cut in two.
static bool find_slot(muster_job *job, const mu_wardrobe *wardrobe, char *text, uint32_t *slot) {
    char *slash = strchr(text, '/');
    if (!slash) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_ARGUMENT, "'%s' is not a place; write ITEM@CONTAINER/SLOT",
                           text);
    }
    *slash = '\0';
    uint32_t index;
    mu_names containers = MU_NAMES("container", wardrobe->containers.items, wardrobe->containers.count);
    if (!find_name(job, wardrobe, containers, text, &index)) {
        return false;
    }
    const mu_wardrobe_container *container = &wardrobe->containers.items[index];
    mu_names slots = MU_NAMES("slot", wardrobe->slots.items + container->first_slot, container->slot_count);
    bool found = find_name(job, wardrobe, slots, slash + 1, &index);
    *slot = container->first_slot + index;
    return found;
}

bool mu_wardrobe_item_has_effect(const mu_wardrobe_item *item, uint32_t slot) {
    bool any = false;
    for (size_t i = 0; i < item->visuals.count; i++) {
        any |= item->visuals.items[i].filter[slot];
    }
    for (size_t i = 0; i < item->writes.count; i++) {
        any |= item->writes.items[i].filter[slot];
    }
    return any;
}

static bool takes_up(const mu_wardrobe *wardrobe, mu_item_placement placed, uint32_t slot) {
    mu_slot_filter fills = wardrobe->items.items[placed.item].fills;
    return slot == placed.slot ||
           (fills && fills[placed.slot] && fills[slot] &&
            wardrobe->slots.items[slot].container == wardrobe->slots.items[placed.slot].container);
}

static bool collide(const mu_wardrobe *wardrobe, mu_item_placement a, mu_item_placement b) {
    for (uint32_t slot = 0; slot < wardrobe->slots.count; slot++) {
        if (takes_up(wardrobe, a, slot) && takes_up(wardrobe, b, slot)) {
            return true;
        }
    }
    return false;
}

static bool is_displaced(const mu_wardrobe *wardrobe, const mu_item_placement *placed, size_t count,
                         size_t index) {
    for (size_t later = index + 1; later < count; later++) {
        if (collide(wardrobe, placed[index], placed[later])) {
            return true;
        }
    }
    return false;
}

const mu_wardrobe_item *mu_wardrobe_item_at(const mu_wardrobe *wardrobe, const mu_item_placement *placed,
                                            size_t count, uint32_t slot) {
    for (size_t i = 0; i < count; i++) {
        if (placed[i].slot == slot && !is_displaced(wardrobe, placed, count, i)) {
            return &wardrobe->items.items[placed[i].item];
        }
    }
    return NULL;
}

// An item that `added` would take the place of, or NULL.
static const mu_item_placement *find_in_the_way(const mu_wardrobe *wardrobe, const mu_item_placement *taken,
                                                size_t count, mu_item_placement added) {
    for (size_t i = 0; i < count; i++) {
        if (collide(wardrobe, taken[i], added) && !is_displaced(wardrobe, taken, count, i)) {
            return &taken[i];
        }
    }
    return NULL;
}

// An item that fills several slots has its effects in the first of them where it has any.
static uint32_t find_home(const mu_wardrobe *wardrobe, mu_item_placement placed) {
    const mu_wardrobe_item *item = &wardrobe->items.items[placed.item];
    for (uint32_t slot = 0; !mu_wardrobe_item_has_effect(item, placed.slot) && slot < wardrobe->slots.count;
         slot++) {
        if (takes_up(wardrobe, placed, slot) && mu_wardrobe_item_has_effect(item, slot)) {
            return slot;
        }
    }
    return placed.slot;
}

static uint32_t choose_slot(const mu_wardrobe *wardrobe, uint32_t index, const mu_item_placement *taken,
                            size_t taken_count) {
    const mu_wardrobe_item *item = &wardrobe->items.items[index];
    bool is_inert = item->visuals.count + item->writes.count == 0;
    uint32_t last_fitting = 0;
    for (uint32_t slot = 0; slot < wardrobe->slots.count; slot++) {
        if (is_inert || mu_wardrobe_item_has_effect(item, slot)) {
            last_fitting = slot;
            if (!find_in_the_way(wardrobe, taken, taken_count, (mu_item_placement){index, slot})) {
                break;
            }
        }
    }
    return last_fitting;
}

static void warn_of_slot(muster_job *job, const mu_wardrobe *wardrobe, mu_item_placement placed,
                         const mu_item_placement *earlier) {
    const mu_wardrobe_item *item = &wardrobe->items.items[placed.item];
    const mu_wardrobe_slot *slot = &wardrobe->slots.items[placed.slot];
    const char *container = wardrobe->containers.items[slot->container].name;
    const mu_wardrobe_item *other = earlier ? &wardrobe->items.items[earlier->item] : NULL;
    if (other && (earlier->slot != placed.slot || item->fills || other->fills)) {
        uint32_t shared = 0;
        while (!takes_up(wardrobe, placed, shared) || !takes_up(wardrobe, *earlier, shared)) {
            shared++;
        }
        mu_warn(job, "%s: '%s' takes off '%s', since both take up %s/%s; wear one, or change \"fills\"",
                wardrobe->path, item->name, other->name, container, wardrobe->slots.items[shared].name);
    } else if (other) {
        mu_warn(job, "%s: '%s' takes the place of '%s' in %s/%s; to keep both, write ITEM@CONTAINER/SLOT",
                wardrobe->path, item->name, other->name, container, slot->name);
    } else if (!mu_wardrobe_item_has_effect(item, placed.slot)) {
        mu_warn(job, "%s: '%s' has no effect in %s/%s; check its filters", wardrobe->path, item->name,
                container, slot->name);
    }
}

bool mu_wardrobe_place_item(muster_job *job, const mu_wardrobe *wardrobe, const char *text,
                            const mu_item_placement *taken, size_t taken_count, mu_item_placement *placed) {
    mu_arena scratch = mu_job_arena(job);
    mu_names items = MU_NAMES("item", wardrobe->items.items, wardrobe->items.count);
    char *name = mu_arena_string(&scratch, text);
    char *at = name && mu_names_find(items, name) == items.count ? strrchr(name, '@') : NULL;
    if (at) {
        *at = '\0';
    }
    bool done = mu_job_check(job, &scratch) && find_name(job, wardrobe, items, name, &placed->item);
    if (done && at) {
        done = find_slot(job, wardrobe, at + 1, &placed->slot);
    } else if (done) {
        placed->slot = choose_slot(wardrobe, placed->item, taken, taken_count);
    }
    if (done) {
        placed->slot = find_home(wardrobe, *placed);
        warn_of_slot(job, wardrobe, *placed, find_in_the_way(wardrobe, taken, taken_count, *placed));
    }
    mu_arena_clear(&scratch);
    return done;
}

void mu_wardrobe_resolve_look(const mu_wardrobe *wardrobe, const mu_item_placement *placed,
                              size_t placed_count, mu_look_value *look) {
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        look[i] = wardrobe->parameters.items[i].initial;
    }
    mu_wardrobe_apply_items(wardrobe, placed, placed_count, look);
}

void mu_wardrobe_apply_items(const mu_wardrobe *wardrobe, const mu_item_placement *placed,
                             size_t placed_count, mu_look_value *look) {
    for (uint32_t slot = 0; slot < wardrobe->slots.count; slot++) {
        const mu_wardrobe_item *item = mu_wardrobe_item_at(wardrobe, placed, placed_count, slot);
        for (size_t i = 0; item && i < item->writes.count; i++) {
            const mu_wardrobe_write *write = &item->writes.items[i];
            if (write->filter[slot]) {
                look[write->parameter] = write->value;
            }
        }
    }
}

void mu_wardrobe_find_worn(const mu_wardrobe *wardrobe, const mu_look_value *look, bool *worn) {
    bool named[MU_MAX_WARDROBE_PARTS] = {false};
    memset(worn, 0, wardrobe->parts.count * sizeof *worn);
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        size_t choice = parameter->parts.count ? (size_t)look[i].numbers[0] : 0;
        for (size_t j = 0; j < parameter->parts.count; j++) {
            uint32_t part = parameter->parts.items[j];
            named[part] = true;
            worn[part] |= parameter->type == MU_LOOK_BOOL ? choice != 0 : choice == j + 1;
        }
    }
    for (size_t i = 0; i < wardrobe->rules.count; i++) {
        if (wardrobe->rules.items[i].replacement != MUSTER_NONE) {
            named[wardrobe->rules.items[i].replacement] = true;
        }
    }
    for (size_t part = 0; part < wardrobe->parts.count; part++) {
        worn[part] |= !named[part];
    }
    mu_rule_set rules = {wardrobe->rules.items, wardrobe->rule_terms.items, wardrobe->part_tags.items,
                         wardrobe->rules.count, wardrobe->part_tags.count};
    mu_rules_apply(&rules, look, worn);
}

#define UNSHOWN (MUSTER_NONE - 1) // as a part's option, until something is found that shows it

static void note_shown(uint32_t *option, uint32_t by) {
    *option = *option == UNSHOWN || *option == by ? by : MUSTER_NONE;
}

void mu_wardrobe_find_options(const mu_wardrobe *wardrobe, uint32_t *options) {
    for (size_t part = 0; part < wardrobe->parts.count; part++) {
        options[part] = UNSHOWN;
    }
    for (uint32_t i = 0; i < wardrobe->parameters.count; i++) {
        const mu_wardrobe_parameter *parameter = &wardrobe->parameters.items[i];
        for (size_t j = 0; j < parameter->parts.count; j++) {
            note_shown(&options[parameter->parts.items[j]],
                       parameter->type == MU_LOOK_OPTION ? i : MUSTER_NONE);
        }
    }
    // A replacement takes over the place of the part that it replaces.
    for (size_t i = 0; i < wardrobe->rules.count; i++) {
        const mu_stored_rule *rule = &wardrobe->rules.items[i];
        if (rule->replacement != MUSTER_NONE) {
            note_shown(&options[rule->replacement],
                       options[rule->part] == UNSHOWN ? MUSTER_NONE : options[rule->part]);
        }
    }
    for (size_t part = 0; part < wardrobe->parts.count; part++) {
        options[part] = options[part] == UNSHOWN ? MUSTER_NONE : options[part];
    }
}

void mu_wardrobe_keep_look(mu_wardrobe *wardrobe, const mu_look_value *look) {
    bool worn[MU_MAX_WARDROBE_PARTS];
    mu_wardrobe_find_worn(wardrobe, look, worn);
    wardrobe->only_look = look;
    bool any_left_out = false;
    for (size_t part = 0; part < wardrobe->parts.count; part++) {
        wardrobe->parts.items[part].left_out = !worn[part];
        any_left_out |= !worn[part];
    }
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        wardrobe->parameters.items[i].morph_is_optional = any_left_out;
    }
}
