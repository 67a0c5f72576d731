// Storing what a wardrobe declares.
#include "tools/outfit/storing.h"

#include "muster/lod.h"
#include "tools/rig/find_bone.h"
#include "tools/support/text.h"

#include <string.h>

#define FEWEST_TRIANGLES_FOR_LEVELS 400 // a lighter prop has too little to save

typedef struct declaration_store {
    mu_baker *baker;
    mu_fitted_wardrobe *fitted;
    const mu_wardrobe *wardrobe;
    mu_string_list prop_paths;
    mu_buffer parts, parameters, choices, slots, filters, items, visuals, writes, props, prop_files;
} declaration_store;

#define APPEND(buffer, ...) mu_buffer_append(buffer, &(__VA_ARGS__), sizeof(__VA_ARGS__))

typedef MU_LIST(muster_bake_socket) socket_list;

static bool add_bone_socket(muster_job *job, mu_arena *arena, const mu_model *body,
                            const mu_wardrobe_visual *visual, socket_list *sockets) {
    if (mu_names_find(MU_NAMES("socket", sockets->items, sockets->count), visual->socket) < sockets->count) {
        return true;
    }
    int32_t node = mu_match_node(body, visual->socket);
    if (node == MU_NONE) {
        return mu_wardrobe_fail_socket(job, visual, body);
    }
    if (!mu_text_starts_with(visual->socket, MU_SOCKET_PREFIX)) {
        muster_bake_socket socket = {visual->socket, body->nodes.items[node].name, mu_transform_identity()};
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

// A prop without levels gets some, if the body has them.
static muster_baked *bake_prop(declaration_store *store, const mu_wardrobe_visual *visual) {
    muster_job *job = store->baker->input.job;
    const mu_model *model =
        mu_wardrobe_sources_load(job, &store->fitted->sources, visual->path, visual->origin);
    muster_chain *chain = NULL;
    if (model && model->level_count == 1 && store->baker->levels.count > 1 &&
        mu_level_triangle_count(model, &model->levels[0]) >= FEWEST_TRIANGLES_FOR_LEVELS) {
        chain = muster_chain_build(job, model, NULL);
        model = chain ? muster_chain_model(chain) : NULL;
    }
    muster_bake_options options;
    muster_bake_options_init(&options, sizeof options);
    options.rigid = true;
    muster_baked *baked = model ? muster_bake(job, model, &options) : NULL;
    muster_chain_destroy(chain);
    return baked;
}

static bool store_prop(declaration_store *store, const mu_wardrobe_visual *visual, uint32_t *prop) {
    *prop = (uint32_t)mu_names_find(MU_NAMES("prop", store->prop_paths.items, store->prop_paths.count),
                                    visual->path);
    if (*prop < store->prop_paths.count) {
        return true;
    }
    muster_baked *baked = bake_prop(store, visual);
    if (!baked) {
        return false;
    }
    size_t size;
    const void *data = muster_baked_data(baked, &size);
    mu_buffer_align(&store->prop_files, MU_SECTION_ALIGNMENT, 0);
    mu_stored_prop stored = {(uint32_t)store->prop_files.size, (uint32_t)size};
    APPEND(&store->props, stored);
    mu_buffer_append(&store->prop_files, data, size);
    muster_baked_destroy(baked);
    (void)MU_LIST_PUSH(store->baker->input.arena, &store->prop_paths, visual->path);
    if (store->prop_files.size >= UINT32_MAX) {
        return MU_JOB_FAIL(store->baker->input.job, MUSTER_ERROR_LIMIT,
                           "%s: the visuals take over 4 GiB; use smaller textures", visual->origin);
    }
    return mu_job_check(store->baker->input.job, store->baker->input.arena);
}

static bool store_item(declaration_store *store, const mu_wardrobe_item *item) {
    mu_stored_item stored = {
        mu_sections_add_text(&store->baker->writer, item->name),
        {(uint32_t)(store->visuals.size / sizeof(mu_stored_visual)), (uint32_t)item->visuals.count},
        {(uint32_t)(store->writes.size / sizeof(mu_stored_write)), (uint32_t)item->writes.count},
    };
    APPEND(&store->items, stored);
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
        if (!store_prop(store, visual, &stored_visual.prop)) {
            return false;
        }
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

bool mu_store_declarations(mu_baker *baker, mu_fitted_wardrobe *fitted) {
    declaration_store store = {.baker = baker, .fitted = fitted, .wardrobe = fitted->wardrobe};
    const struct {
        uint32_t tag;
        mu_buffer *buffer;
    } sections[] = {
        {MU_TAG_PARTS, &store.parts},     {MU_TAG_PARAMETERS, &store.parameters},
        {MU_TAG_CHOICES, &store.choices}, {MU_TAG_SLOTS, &store.slots},
        {MU_TAG_FILTERS, &store.filters}, {MU_TAG_ITEMS, &store.items},
        {MU_TAG_VISUALS, &store.visuals}, {MU_TAG_WRITES, &store.writes},
        {MU_TAG_PROPS, &store.props},     {MU_TAG_PROP_FILES, &store.prop_files},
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
    for (size_t i = 0; done && i < MU_COUNT(sections); i++) {
        done = mu_store_section(baker, sections[i].tag, sections[i].buffer);
    }
    return done;
}
