// A wardrobe's names and ranges, for a host that builds its controls from them.
#include "runtime/outfit/outfits.h"

#include <string.h>

static muster_look_parameter describe_parameter(mu_arena *arena, const mu_wardrobe_asset *tables,
                                                uint32_t index) {
    static const muster_look_type types[MU_LOOK_TYPE_COUNT] = {MUSTER_LOOK_OPTION, MUSTER_LOOK_BOOL,
                                                               MUSTER_LOOK_FLOAT, MUSTER_LOOK_COLOUR};
    const mu_stored_parameter *stored = &tables->parameters[index];
    const float *initial = stored->initial.numbers;
    muster_look_parameter parameter = {
        .name = tables->text + stored->name,
        .type = mu_stored_parameter_is_tag(stored) ? MUSTER_LOOK_TAG : types[stored->type],
        .initial = {initial[0], initial[1], initial[2]},
        .min = stored->low,
        .max = stored->high,
        .choice_count = stored->type == MU_LOOK_OPTION ? stored->choices.count + 1 : 0,
    };
    const char **choices = MU_NEW(arena, const char *, parameter.choice_count);
    for (uint32_t i = 0; choices && i < parameter.choice_count; i++) {
        choices[i] = mu_wardrobe_asset_choice_name(tables, index, i);
    }
    parameter.choices = choices;
    return parameter;
}

static const muster_wardrobe *describe(mu_arena *arena, const mu_wardrobe_asset *tables) {
    muster_wardrobe *wardrobe = MU_NEW(arena, muster_wardrobe, 1);
    muster_wardrobe_slot *slots = MU_NEW(arena, muster_wardrobe_slot, tables->slot_names.count);
    const char **items = MU_NEW(arena, const char *, tables->item_names.count);
    muster_look_parameter *parameters = MU_NEW(arena, muster_look_parameter, tables->parameter_count);
    if (arena->failed) {
        return NULL;
    }
    for (uint32_t i = 0; i < tables->slot_names.count; i++) {
        slots[i] = (muster_wardrobe_slot){tables->text + tables->slots[i].container,
                                          tables->text + tables->slots[i].slot};
    }
    for (uint32_t i = 0; i < tables->item_names.count; i++) {
        items[i] = tables->text + tables->items[i].name;
    }
    for (uint32_t i = 0; i < tables->parameter_count; i++) {
        parameters[i] = describe_parameter(arena, tables, i);
    }
    *wardrobe = (muster_wardrobe){tables->slot_names.count,
                                  tables->item_names.count,
                                  tables->parameter_count,
                                  slots,
                                  items,
                                  parameters};
    return arena->failed ? NULL : wardrobe;
}

const muster_wardrobe *muster_get_wardrobe(muster_world *world, muster_kind kind) {
    mu_outfits *outfits = mu_outfits_of(world);
    mu_wardrobe_instance *wardrobe = outfits ? mu_wardrobe_instance_of(outfits, kind) : NULL;
    if (wardrobe && !wardrobe->description) {
        wardrobe->description = describe(&wardrobe->arena, &wardrobe->tables);
        (void)mu_arena_ok(&wardrobe->arena, mu_world_error(world));
        wardrobe->arena.failed = false;
    }
    return wardrobe ? wardrobe->description : NULL;
}

bool muster_get_look_value(muster_world *world, muster_character character, const char *parameter,
                           muster_vec3 *value) {
    const mu_wearer *wearer = mu_outfits_require_wearer(mu_outfits_of(world), character);
    if (!wearer) {
        return false;
    }
    uint32_t index =
        parameter ? mu_name_index_find(&wearer->wardrobe->tables.parameter_names, mu_hash_name(parameter))
                  : MUSTER_NONE;
    if (index == MUSTER_NONE) {
        return MU_FAIL(mu_world_error(world), MUSTER_ERROR_ARGUMENT,
                       "the wardrobe has no parameter '%s'; check its \"parameters\"",
                       parameter ? parameter : "");
    }
    mu_look_value values[MU_MAX_WARDROBE_PARAMETERS];
    mu_wearer_resolve_values(wearer, values);
    mu_wardrobe_asset_add_part_tags(&wearer->wardrobe->tables, values);
    *value = (muster_vec3){values[index].numbers[0], values[index].numbers[1], values[index].numbers[2]};
    return true;
}

static bool list_matches(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; name && i < count; i++) {
        if (strcmp(names[i], name) == 0) {
            return true;
        }
    }
    return count == 0;
}

bool muster_filter_matches(const muster_filter *filter, const char *container, const char *slot_name) {
    return list_matches(filter->containers, filter->container_count, container) &&
           list_matches(filter->slots, filter->slot_count, slot_name);
}
