#include "tools/outfit/wardrobe.h"

#include "tools/support/config_json.h"
#include "tools/support/file.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

#include <string.h>

#define DEFAULT_ATLAS_SIDE 4096

bool mu_wardrobe_init(muster_job *job, const char *body_path, mu_wardrobe *wardrobe) {
    *wardrobe = (mu_wardrobe){.arena = mu_job_arena(job), .atlas_side = DEFAULT_ATLAS_SIDE};
    wardrobe->path = mu_arena_string(&wardrobe->arena, body_path);
    mu_wardrobe_part body = {.name = "body", .origin = wardrobe->path, .path = wardrobe->path};
    (void)MU_LIST_PUSH(&wardrobe->arena, &wardrobe->parts, body);
    return mu_job_check(job, &wardrobe->arena);
}

void mu_wardrobe_set_body(mu_wardrobe *wardrobe, const char *path) {
    wardrobe->parts.items[MU_BODY].path = path;
    wardrobe->parts.items[MU_BODY].origin = path;
    if (wardrobe->links.count > 0) {
        wardrobe->links.items[0].path = NULL;
    }
}

bool mu_wardrobe_check_links(muster_job *job, const mu_wardrobe *wardrobe) {
    mu_arena scratch = mu_job_arena(job);
    const char *folder = mu_path_folder(&scratch, wardrobe->path);
    const mu_wardrobe_link *outside = NULL;
    for (size_t i = 0; folder && !outside && i < wardrobe->links.count; i++) {
        const mu_wardrobe_link *link = &wardrobe->links.items[i];
        outside = link->path && mu_file_lies_outside(job, &scratch, link->path, folder) ? link : NULL;
    }
    bool had_memory = mu_job_check(job, &scratch);
    mu_arena_clear(&scratch);
    return had_memory &&
           (!outside || MU_JOB_FAIL(job, MUSTER_ERROR_FILE,
                                    "%s: '%s' is outside the wardrobe's folder; move it there, or pass "
                                    "--allow-outside-files",
                                    outside->origin, outside->path));
}

bool mu_wardrobe_add_part(muster_job *job, mu_wardrobe *wardrobe, const char *path) {
    if (wardrobe->parts.count == MU_MAX_WARDROBE_PARTS) {
        return MU_JOB_FAIL(job, MUSTER_ERROR_LIMIT, "%s: a wardrobe holds at most %d parts; use fewer", path,
                           MU_MAX_WARDROBE_PARTS - 1);
    }
    mu_arena *arena = &wardrobe->arena;
    mu_wardrobe_part part = {.name = mu_path_stem(arena, path), .layer = 1, .covers = true};
    part.path = mu_arena_string(arena, path);
    part.origin = part.path;
    (void)MU_LIST_PUSH(arena, &wardrobe->parts, part);
    return mu_job_check(job, arena);
}

static bool read_box(const char *text, mu_bounds *box) {
    const char *end = text + strlen(text);
    double numbers[6];
    for (size_t i = 0; i < MU_COUNT(numbers); i++) {
        text = mu_text_number(text, end, &numbers[i]);
        if (!text || *text != (i + 1 < MU_COUNT(numbers) ? ',' : '\0')) {
            return false;
        }
        text++;
    }
    *box = mu_bounds_include(mu_bounds_empty(), mu_v3(numbers[0], numbers[1], numbers[2]));
    *box = mu_bounds_include(*box, mu_v3(numbers[3], numbers[4], numbers[5]));
    return true;
}

bool mu_region_from_text(muster_job *job, const char *text, mu_origin origin, mu_region *region) {
    *region = (mu_region){.origin = origin, .of = MU_BODY};
    if (strcmp(text, "overlap") == 0) {
        region->overlap = true;
    } else if (mu_text_starts_with(text, "box:")) {
        region->has_box = true;
        if (!read_box(text + strlen("box:"), &region->box)) {
            return MU_JOB_FAIL(job, MUSTER_ERROR_DATA,
                               "%s: '%s' is not a box; give two corners in metres, as in box:-1,0,-1,1,0.5,1",
                               origin, text);
        }
    } else if (strcmp(text, "all") != 0) {
        region->name = text;
    }
    return true;
}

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

static bool has_effect(const mu_wardrobe_item *item, uint32_t slot) {
    bool any = false;
    for (size_t i = 0; i < item->visuals.count; i++) {
        any |= item->visuals.items[i].filter[slot];
    }
    for (size_t i = 0; i < item->writes.count; i++) {
        any |= item->writes.items[i].filter[slot];
    }
    return any;
}

const mu_wardrobe_item *mu_wardrobe_item_at(const mu_wardrobe *wardrobe, const mu_item_placement *placed,
                                            size_t count, uint32_t slot) {
    for (size_t i = count; i-- > 0;) {
        if (placed[i].slot == slot) {
            return &wardrobe->items.items[placed[i].item];
        }
    }
    return NULL;
}

static uint32_t choose_slot(const mu_wardrobe *wardrobe, const mu_wardrobe_item *item,
                            const mu_item_placement *taken, size_t taken_count) {
    bool is_inert = item->visuals.count + item->writes.count == 0;
    uint32_t last_fitting = 0;
    for (uint32_t slot = 0; slot < wardrobe->slots.count; slot++) {
        if (is_inert || has_effect(item, slot)) {
            last_fitting = slot;
            if (!mu_wardrobe_item_at(wardrobe, taken, taken_count, slot)) {
                break;
            }
        }
    }
    return last_fitting;
}

static void warn_of_slot(muster_job *job, const mu_wardrobe *wardrobe, mu_item_placement placed,
                         const mu_wardrobe_item *earlier) {
    const mu_wardrobe_item *item = &wardrobe->items.items[placed.item];
    const mu_wardrobe_slot *slot = &wardrobe->slots.items[placed.slot];
    const char *container = wardrobe->containers.items[slot->container].name;
    if (earlier) {
        mu_warn(job, "%s: '%s' takes the place of '%s' in %s/%s; to keep both, write ITEM@CONTAINER/SLOT",
                wardrobe->path, item->name, earlier->name, container, slot->name);
    } else if (!has_effect(item, placed.slot)) {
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
        placed->slot = choose_slot(wardrobe, &wardrobe->items.items[placed->item], taken, taken_count);
    }
    if (done) {
        warn_of_slot(job, wardrobe, *placed, mu_wardrobe_item_at(wardrobe, taken, taken_count, placed->slot));
    }
    mu_arena_clear(&scratch);
    return done;
}

void mu_wardrobe_resolve_look(const mu_wardrobe *wardrobe, const mu_item_placement *placed,
                              size_t placed_count, mu_look_value *look) {
    for (size_t i = 0; i < wardrobe->parameters.count; i++) {
        look[i] = wardrobe->parameters.items[i].initial;
    }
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
    for (size_t part = 0; part < wardrobe->parts.count; part++) {
        worn[part] |= !named[part];
    }
}
