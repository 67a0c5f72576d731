// Reads a wardrobe file's containers and items.
#include "tools/outfit/reading.h"

#include <string.h>

static bool add_slot(const mu_wardrobe_reader *reader, const json_t *where, const char *slot_name) {
    mu_wardrobe *wardrobe = reader->wardrobe;
    if (!mu_reader_has_memory(reader)) {
        return false;
    }
    mu_wardrobe_container *container = &wardrobe->containers.items[wardrobe->containers.count - 1];
    for (size_t i = container->first_slot; i < wardrobe->slots.count; i++) {
        if (strcmp(wardrobe->slots.items[i].name, slot_name) == 0) {
            return MU_CONFIG_FAIL(reader->file, where, "the slot '%s' is listed twice; remove one",
                                  slot_name);
        }
    }
    if (wardrobe->slots.count == MU_MAX_WARDROBE_SLOTS) {
        return MU_CONFIG_FAIL(reader->file, where, "a wardrobe holds at most %d slots in all; use fewer",
                              MU_MAX_WARDROBE_SLOTS);
    }
    mu_wardrobe_slot slot = {slot_name, (uint32_t)wardrobe->containers.count - 1};
    container->slot_count++;
    (void)MU_LIST_PUSH(reader->arena, &wardrobe->slots, slot);
    return mu_reader_has_memory(reader);
}

// A container lists its slots, or gives their number, and they are named from "1".
static bool read_container(const mu_wardrobe_reader *reader, const json_t *containers, const char *name) {
    mu_wardrobe *wardrobe = reader->wardrobe;
    json_t *slots = json_object_get(containers, name);
    bool numbered = json_is_number(slots);
    uint32_t count = (uint32_t)mu_config_count(slots);
    if (numbered ? !mu_reader_whole_number(reader, containers, name, 1, MU_MAX_WARDROBE_SLOTS, &count)
                 : !mu_config_strings(reader->file, containers, name, &slots)) {
        return false;
    }
    if (mu_names_find(MU_NAMES("container", wardrobe->containers.items, wardrobe->containers.count), name) <
        wardrobe->containers.count) {
        return MU_CONFIG_FAIL(reader->file, slots, "the container '%s' is listed twice; remove one", name);
    }
    if (count == 0) {
        return MU_CONFIG_FAIL(reader->file, slots, "'%s' has no slot; list them, or give their number", name);
    }
    mu_wardrobe_container container = {name, (uint32_t)wardrobe->slots.count, 0};
    (void)MU_LIST_PUSH(reader->arena, &wardrobe->containers, container);
    for (uint32_t i = 0; i < count; i++) {
        const char *slot_name =
            numbered ? mu_arena_format(reader->arena, "%u", i + 1)
                     : mu_arena_string(reader->arena, json_string_value(mu_config_at(slots, i)));
        if (!add_slot(reader, slots, slot_name)) {
            return false;
        }
    }
    return true;
}

// One object of containers, or a list of them, which gives their order.
static bool read_containers(const mu_wardrobe_reader *reader) {
    json_t *groups = json_object_get(reader->file->root, "containers");
    bool done = true;
    for (size_t i = 0; done && i < mu_config_count(groups); i++) {
        json_t *group = mu_config_at(groups, i);
        if (!json_is_object(group)) {
            return MU_CONFIG_FAIL(reader->file, json_is_array(groups) ? groups : reader->file->root,
                                  "'containers' takes objects, such as {\"worn\": [\"head\"]}");
        }
        mu_string_list names;
        done = mu_reader_keys(reader, group, &names);
        for (size_t j = 0; done && j < names.count; j++) {
            done = read_container(reader, group, names.items[j]);
        }
    }
    return done;
}

// Checks that each name in the member `key` is one of `names`.
static bool read_filter_names(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                              mu_names names, json_t **list) {
    *list = NULL;
    bool done = mu_config_strings(reader->file, object, key, list);
    for (size_t i = 0; done && i < mu_config_count(*list); i++) {
        const json_t *name = mu_config_at(*list, i);
        uint32_t index;
        done = mu_config_choose(reader->file, name, json_string_value(name), names, &index);
    }
    return done;
}

static bool admits(json_t *list, const char *name) {
    for (size_t i = 0; i < mu_config_count(list); i++) {
        if (strcmp(json_string_value(mu_config_at(list, i)), name) == 0) {
            return true;
        }
    }
    return mu_config_count(list) == 0;
}

static bool read_filter(const mu_wardrobe_reader *reader, const json_t *object, mu_slot_filter *filter) {
    const mu_wardrobe *wardrobe = reader->wardrobe;
    mu_names container_names = MU_NAMES("container", wardrobe->containers.items, wardrobe->containers.count);
    mu_names slot_names = MU_NAMES("slot", wardrobe->slots.items, wardrobe->slots.count);
    json_t *containers;
    json_t *slots;
    bool *passes = MU_NEW(reader->arena, bool, wardrobe->slots.count);
    if (!mu_reader_has_memory(reader) ||
        !read_filter_names(reader, object, "containers", container_names, &containers) ||
        !read_filter_names(reader, object, "slots", slot_names, &slots)) {
        return false;
    }
    bool any = false;
    for (size_t i = 0; i < wardrobe->slots.count; i++) {
        const mu_wardrobe_slot *slot = &wardrobe->slots.items[i];
        passes[i] =
            admits(containers, wardrobe->containers.items[slot->container].name) && admits(slots, slot->name);
        any |= passes[i];
    }
    *filter = passes;
    return any || MU_CONFIG_FAIL(reader->file, object,
                                 "no container has a slot that passes this filter; check 'containers'");
}

static bool read_offset(const mu_wardrobe_reader *reader, const json_t *object, mu_transform *offset) {
    float translation[3] = {0, 0, 0};
    float rotation[4] = {0, 0, 0, 1};
    float scale = 1;
    bool done = mu_config_floats(reader->file, object, "translation", 3, translation) &&
                mu_config_floats(reader->file, object, "rotation", 4, rotation) &&
                mu_config_float(reader->file, object, "scale", 1e-4F, 1e4F, &scale);
    offset->translation = mu_v3(translation[0], translation[1], translation[2]);
    offset->rotation = mu_quat_normalize((mu_quat){rotation[0], rotation[1], rotation[2], rotation[3]});
    offset->scale = mu_v3(scale, scale, scale);
    return done;
}

static bool read_visual(const mu_wardrobe_reader *reader, const json_t *object, mu_wardrobe_item *item) {
    static const char *const keys[] = {"file",  "socket",     "translation", "rotation",
                                       "scale", "containers", "slots",       NULL};
    const mu_config *file = reader->file;
    mu_wardrobe_visual visual = {.origin = mu_reader_origin(reader, object)};
    const char *socket = NULL;
    if (!mu_config_keys(file, object, "a visual", keys) || !mu_config_require(file, object, "file") ||
        !mu_config_require(file, object, "socket") || !mu_reader_path(reader, object, "file", &visual.path) ||
        !mu_config_string(file, object, "socket", &socket) || !read_offset(reader, object, &visual.offset) ||
        !read_filter(reader, object, &visual.filter)) {
        return false;
    }
    if (item->visuals.count == MU_MAX_ITEM_VISUALS) {
        return MU_CONFIG_FAIL(file, object, "an item has at most %d visuals; use fewer", MU_MAX_ITEM_VISUALS);
    }
    visual.socket = mu_arena_string(reader->arena, socket);
    (void)MU_LIST_PUSH(reader->arena, &item->visuals, visual);
    return mu_reader_has_memory(reader);
}

static bool read_writes(const mu_wardrobe_reader *reader, const json_t *object, mu_wardrobe_item *item) {
    static const char *const keys[] = {"set", "containers", "slots", NULL};
    const mu_config *file = reader->file;
    const mu_wardrobe_parameter *parameters = reader->wardrobe->parameters.items;
    mu_names names = MU_NAMES("parameter", parameters, reader->wardrobe->parameters.count);
    json_t *values = NULL;
    mu_string_list set;
    mu_slot_filter filter;
    if (!mu_config_keys(file, object, "an item's parameters", keys) ||
        !mu_config_require(file, object, "set") || !mu_config_object(file, object, "set", &values) ||
        !read_filter(reader, object, &filter) || !mu_reader_keys(reader, values, &set)) {
        return false;
    }
    for (size_t i = 0; i < set.count; i++) {
        const char *name = set.items[i];
        const json_t *value = json_object_get(values, name);
        mu_wardrobe_write write = {.filter = filter};
        const json_t *where = json_is_boolean(value) || json_is_null(value) ? values : value;
        if (!mu_config_choose(file, where, name, names, &write.parameter) ||
            !mu_reader_value(reader, values, name, &parameters[write.parameter], &write.value)) {
            return false;
        }
        (void)MU_LIST_PUSH(reader->arena, &item->writes, write);
    }
    return mu_reader_has_memory(reader);
}

// Flags the slots that a member lists, in any container. Leaves `filter` alone if it is absent.
static bool read_slot_list(const mu_wardrobe_reader *reader, const json_t *object, const char *key,
                           bool **filter) {
    const mu_wardrobe *wardrobe = reader->wardrobe;
    json_t *slots;
    if (!read_filter_names(reader, object, key,
                           MU_NAMES("slot", wardrobe->slots.items, wardrobe->slots.count), &slots)) {
        return false;
    }
    if (mu_config_count(slots) > 0) {
        *filter = MU_NEW(reader->arena, bool, wardrobe->slots.count);
    }
    for (size_t i = 0; *filter && i < wardrobe->slots.count; i++) {
        (*filter)[i] = admits(slots, wardrobe->slots.items[i].name);
    }
    return mu_reader_has_memory(reader);
}

// The list may leave out the item's own slot.
static bool read_fills(const mu_wardrobe_reader *reader, const json_t *object, mu_wardrobe_item *item) {
    const mu_wardrobe *wardrobe = reader->wardrobe;
    bool *fills = NULL;
    if (!read_slot_list(reader, object, "fills", &fills)) {
        return false;
    }
    item->fills = fills;
    bool is_inert = item->visuals.count + item->writes.count == 0;
    bool has_home = !fills || is_inert;
    for (size_t i = 0; fills && i < wardrobe->containers.count; i++) {
        const mu_wardrobe_container *container = &wardrobe->containers.items[i];
        uint32_t home = MUSTER_NONE;
        uint32_t filled = 0;
        for (uint32_t slot = container->first_slot + container->slot_count; slot-- > container->first_slot;) {
            bool is_better = home == MUSTER_NONE || fills[slot] || !fills[home];
            home = is_better && mu_wardrobe_item_has_effect(item, slot) ? slot : home;
            filled += fills[slot];
        }
        if (filled == 1 && container->slot_count > 1 && (home == MUSTER_NONE ? is_inert : fills[home])) {
            return MU_CONFIG_FAIL(
                reader->file, object,
                "'%s' would fill only one slot of '%s'; give it a \"slots\" filter that names "
                "its own slot, or list that in \"fills\" too",
                item->name, container->name);
        }
        if (filled > 0 && home != MUSTER_NONE) {
            fills[home] = has_home = true;
        }
    }
    return has_home ||
           MU_CONFIG_FAIL(
               reader->file, object,
               "'%s' has no effect in the container of the slots that it fills; list slots beside its own",
               item->name);
}

static bool read_item(const mu_wardrobe_reader *reader, const char *name, const json_t *object) {
    static const char *const keys[] = {"visual", "parameters", "tags", "fills", NULL};
    mu_wardrobe_item item = {.name = name};
    bool done = mu_config_keys(reader->file, object, "an item", keys);
    json_t *visuals = json_object_get(object, "visual");
    for (size_t i = 0; done && i < mu_config_count(visuals); i++) {
        done = read_visual(reader, mu_config_at(visuals, i), &item);
    }
    json_t *writes = json_object_get(object, "parameters");
    for (size_t i = 0; done && i < mu_config_count(writes); i++) {
        done = read_writes(reader, mu_config_at(writes, i), &item);
    }
    done = done && read_fills(reader, object, &item);
    (void)MU_LIST_PUSH(reader->arena, &reader->wardrobe->items, item);
    return done && mu_reader_has_memory(reader);
}

bool mu_reader_items(const mu_wardrobe_reader *reader) {
    json_t *items;
    mu_string_list names;
    if (!read_containers(reader) ||
        !mu_reader_section(reader, "items", MU_MAX_WARDROBE_ITEMS, &items, &names)) {
        return false;
    }
    if (names.count > 0 && reader->wardrobe->containers.count == 0) {
        return MU_CONFIG_FAIL(reader->file, items,
                              "items need somewhere to be; add \"containers\": {\"worn\": [\"head\"]}");
    }
    bool *required = NULL;
    bool done = read_slot_list(reader, reader->file->root, "required_slots", &required);
    reader->wardrobe->required = required;
    for (size_t i = 0; done && i < names.count; i++) {
        done = read_item(reader, names.items[i], json_object_get(items, names.items[i]));
    }
    return done;
}
