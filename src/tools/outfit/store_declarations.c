// Storing what a wardrobe declares.
#include "tools/outfit/storing.h"

#include "tools/support/text.h"

#include <string.h>

typedef struct declaration_store {
    mu_baker *baker;
    mu_fitted_wardrobe *fitted;
    const mu_wardrobe *wardrobe;
    const mu_prop_list *props;
    mu_buffer parts, parameters, choices, slots, filters, items, visuals, writes, fills, dye_modes;
} declaration_store;

#define APPEND(buffer, ...) mu_buffer_append(buffer, &(__VA_ARGS__), sizeof(__VA_ARGS__))

typedef MU_LIST(muster_bake_socket) socket_list;

static bool add_bone_socket(muster_job *job, mu_arena *arena, const mu_model *body,
                            const mu_wardrobe_visual *visual, socket_list *sockets) {
    if (mu_names_find(MU_NAMES("socket", sockets->items, sockets->count), visual->socket) < sockets->count) {
        return true;
    }
    if (!mu_wardrobe_find_socket(job, visual, body, &(int32_t){0})) {
        return false;
    }
    if (!mu_text_starts_with(visual->socket, MU_SOCKET_PREFIX)) {
        muster_bake_socket socket = {visual->socket, visual->socket, mu_transform_identity()};
        (void)MU_LIST_PUSH(arena, sockets, socket);
    }
    return mu_job_check(job, arena);
}

bool mu_add_bone_sockets(muster_job *job, mu_arena *arena, const mu_fitted_wardrobe *fitted,
                         muster_bake_options *options) {
    socket_list sockets = {0};
    for (size_t i = 0; i < options->socket_count; i++) {
        (void)MU_LIST_PUSH(arena, &sockets, options->sockets[i]);
    }
    bool done = mu_job_check(job, arena);
    for (size_t i = 0; i < fitted->wardrobe->items.count; i++) {
        const mu_wardrobe_item *item = &fitted->wardrobe->items.items[i];
        for (size_t j = 0; done && j < item->visuals.count; j++) {
            done = add_bone_socket(job, arena, fitted->model, &item->visuals.items[j], &sockets);
        }
    }
    options->sockets = sockets.items;
    options->socket_count = sockets.count;
    return done;
}

static void store_parameter(declaration_store *store, const mu_wardrobe_parameter *parameter) {
    const mu_baker *baker = store->baker;
    mu_stored_parameter stored = {
        .name = mu_sections_add_text(&store->baker->writer, parameter->name),
        .type = parameter->type,
        .initial = parameter->initial,
        .choices = {(uint32_t)(store->choices.size / sizeof(uint32_t)), (uint32_t)parameter->parts.count},
        .morph = MUSTER_NONE,
        .low = parameter->range[0],
        .high = parameter->range[1],
    };
    if (parameter->morph) {
        const mu_baked_level *level = &baker->levels.items[0];
        stored.morph = baker->morphs.numbers[0][level->drawn_parts]
                                            [mu_outfit_morphs_find(&store->fitted->morphs, parameter->morph)];
        stored.reach = baker->bounds.morph_reaches[stored.morph];
    }
    mu_buffer_append(&store->choices, parameter->parts.items, parameter->parts.count * sizeof(uint32_t));
    APPEND(&store->parameters, stored);
    APPEND(&store->dye_modes, (uint8_t){(uint8_t)parameter->dye.mode});
}

// Equal filters are stored once.
static uint32_t store_filter(declaration_store *store, mu_slot_filter filter) {
    size_t size = store->wardrobe->slots.count;
    size_t first = 0;
    while (first < store->filters.size && memcmp(store->filters.data + first, filter, size) != 0) {
        first += size;
    }
    if (first == store->filters.size) {
        mu_buffer_append(&store->filters, filter, size);
    }
    return (uint32_t)first;
}

static bool store_item(declaration_store *store, const mu_wardrobe_item *item) {
    mu_stored_item stored = {
        mu_sections_add_text(&store->baker->writer, item->name),
        {(uint32_t)(store->visuals.size / sizeof(mu_stored_visual)), (uint32_t)item->visuals.count},
        {(uint32_t)(store->writes.size / sizeof(mu_stored_write)), (uint32_t)item->writes.count},
    };
    APPEND(&store->items, stored);
    uint32_t fills = item->fills ? store_filter(store, item->fills) : MUSTER_NONE;
    APPEND(&store->fills, fills);
    for (size_t i = 0; i < item->writes.count; i++) {
        const mu_wardrobe_write *write = &item->writes.items[i];
        mu_stored_write stored_write = {store_filter(store, write->filter), write->parameter, write->value};
        APPEND(&store->writes, stored_write);
    }
    mu_names sockets = MU_NAMES("socket", store->baker->sockets.items, store->baker->sockets.count);
    for (size_t i = 0; i < item->visuals.count; i++) {
        const mu_wardrobe_visual *visual = &item->visuals.items[i];
        mu_stored_visual stored_visual = {.filter = store_filter(store, visual->filter),
                                          .offset = visual->offset};
        stored_visual.socket = (uint32_t)mu_names_find(sockets, visual->socket);
        if (stored_visual.socket == sockets.count) {
            return MU_JOB_FAIL(store->baker->input.job, MUSTER_ERROR_DATA,
                               "%s: the socket '%s' is under no bone of the rig; parent it to one",
                               visual->origin, visual->socket);
        }
        stored_visual.prop =
            (uint32_t)mu_names_find(MU_NAMES("prop", store->props->items, store->props->count), visual->path);
        APPEND(&store->visuals, stored_visual);
    }
    return true;
}

static void store_names(declaration_store *store) {
    mu_baker *baker = store->baker;
    const mu_wardrobe *wardrobe = store->wardrobe;
    for (size_t i = 0; i < wardrobe->parts.count; i++) {
        mu_text_offset name = mu_sections_add_text(&baker->writer, wardrobe->parts.items[i].name);
        APPEND(&store->parts, name);
    }
    for (size_t i = 0; i < wardrobe->slots.count; i++) {
        const mu_wardrobe_slot *slot = &wardrobe->slots.items[i];
        mu_stored_slot stored;
        stored.container =
            mu_sections_add_text(&baker->writer, wardrobe->containers.items[slot->container].name);
        stored.slot = mu_sections_add_text(&baker->writer, slot->name);
        APPEND(&store->slots, stored);
    }
}

static void drop_if_all(mu_buffer *buffer, uint8_t value) {
    bool all = true;
    for (size_t i = 0; i < buffer->size; i++) {
        all &= (uint8_t)buffer->data[i] == value;
    }
    buffer->size = all ? 0 : buffer->size;
}

static bool store_rules(mu_baker *baker, const mu_wardrobe *wardrobe) {
    return MU_STORE_LIST(baker, MU_TAG_RULES, wardrobe->rules) &&
           MU_STORE_LIST(baker, MU_TAG_RULE_TERMS, wardrobe->rule_terms) &&
           MU_STORE_LIST(baker, MU_TAG_PART_TAGS, wardrobe->part_tags) &&
           MU_STORE_LIST(baker, MU_TAG_PALETTES, wardrobe->swatches) &&
           mu_store_array(baker, MU_TAG_REQUIRED, wardrobe->required,
                          wardrobe->required ? wardrobe->slots.count : 0);
}

bool mu_store_declarations(mu_baker *baker, mu_fitted_wardrobe *fitted, const mu_prop_list *props) {
    declaration_store store = {baker, fitted, fitted->wardrobe, .props = props};
    const struct {
        uint32_t tag;
        mu_buffer *buffer;
    } sections[] = {
        {MU_TAG_PARTS, &store.parts},     {MU_TAG_PARAMETERS, &store.parameters},
        {MU_TAG_CHOICES, &store.choices}, {MU_TAG_SLOTS, &store.slots},
        {MU_TAG_FILTERS, &store.filters}, {MU_TAG_ITEMS, &store.items},
        {MU_TAG_VISUALS, &store.visuals}, {MU_TAG_WRITES, &store.writes},
        {MU_TAG_FILLS, &store.fills},     {MU_TAG_DYE_MODES, &store.dye_modes},
    };
    for (size_t i = 0; i < MU_COUNT(sections); i++) {
        *sections[i].buffer = mu_buffer_make(baker->input.arena);
    }
    store_names(&store);
    for (size_t i = 0; i < store.wardrobe->parameters.count; i++) {
        store_parameter(&store, &store.wardrobe->parameters.items[i]);
    }
    bool done = mu_job_check(baker->input.job, baker->input.arena);
    for (size_t i = 0; done && i < store.wardrobe->items.count; i++) {
        done = store_item(&store, &store.wardrobe->items.items[i]);
    }
    drop_if_all(&store.fills, UINT8_MAX);
    drop_if_all(&store.dye_modes, MU_DYE_NONE);
    for (size_t i = 0; done && i < MU_COUNT(sections); i++) {
        done = mu_store_section(baker, sections[i].tag, sections[i].buffer);
    }
    return done && store_rules(baker, fitted->wardrobe);
}
