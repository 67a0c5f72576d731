#include "tools/pipeline/look_report.h"

#include "tools/pipeline/html_page.h"
#include "tools/pipeline/result.h"
#include "tools/support/path.h"

#include <string.h>

#define PICTURE_SIDE 320
#define FLAGGED_SHARE 0.003F // of a character's pixels; less is a few at a hem

static const uint8_t fault_colours[MU_FAULT_COUNT][3] = {{0}, {255, 0, 255}, {0, 220, 255}};

bool mu_look_report_init(muster_job *job, mu_arena *arena, const mu_fitted_wardrobe *fitted,
                         mu_look_report *report) {
    *report =
        (mu_look_report){job, arena, fitted, json_array(), 0, mu_buffer_make(arena), mu_buffer_make(arena)};
    return report->looks || mu_fail_memory(&job->error);
}

static const char *part_name(const mu_look_report *report, uint32_t part) {
    return report->fitted->wardrobe->parts.items[part].name;
}

static void add_flag(json_t **flags, const char *kind, const char *part, const char *text) {
    mu_json_append(flags, text ? json_pack("{ss so so}", "kind", kind, "part", mu_json_printable(part),
                                           "text", mu_json_printable(text))
                               : NULL);
}

static json_t *list_flags(const mu_look_report *report, const mu_level_check *level) {
    json_t *flags = json_array();
    mu_fault_share hole = level->faults[MU_FAULT_HOLE];
    mu_fault_share poke = level->faults[MU_FAULT_POKE];
    if (hole.share > FLAGGED_SHARE) {
        const char *name = part_name(report, hole.part);
        add_flag(&flags, "hole", name,
                 mu_arena_format(report->arena, "holes in '%s' (%.1f%%)", name, 100 * hole.share));
    }
    for (size_t i = 0; i < level->lost_parts.count; i++) {
        const char *name = part_name(report, level->lost_parts.items[i]);
        add_flag(&flags, "lost_part", name, mu_arena_format(report->arena, "'%s' is lost", name));
    }
    if (poke.share > FLAGGED_SHARE) {
        const char *name = part_name(report, poke.part);
        add_flag(&flags, "poke_through", name,
                 mu_arena_format(report->arena, "'%s' pokes through '%s' (%.1f%%)", name,
                                 part_name(report, poke.over), 100 * poke.share));
    }
    return flags;
}

static double percent(float share) {
    return round(1e5 * share) / 1000;
}

static json_t *describe_look(const mu_look_report *report, const mu_checked_look *look) {
    const mu_wardrobe *wardrobe = report->fitted->wardrobe;
    json_t *items = json_array();
    for (size_t i = 0; i < look->placed_count; i++) {
        const mu_wardrobe_slot *slot = &wardrobe->slots.items[look->placed[i].slot];
        const char *text =
            mu_arena_format(report->arena, "%s@%s/%s", wardrobe->items.items[look->placed[i].item].name,
                            wardrobe->containers.items[slot->container].name, slot->name);
        mu_json_append(&items, text ? mu_json_printable(text) : NULL);
    }
    bool worn[MU_MAX_WARDROBE_PARTS];
    mu_wardrobe_find_worn(wardrobe, look->values, worn);
    json_t *parts = json_array();
    for (uint32_t part = MU_BODY + 1; part < wardrobe->parts.count; part++) {
        if (worn[part]) {
            mu_json_append(&parts, mu_json_printable(part_name(report, part)));
        }
    }
    json_t *levels = json_array();
    for (uint32_t i = 0; i < look->check.dressed->level_count; i++) {
        const mu_level_check *level = &look->check.levels[i];
        mu_json_append(&levels, json_pack("{sI si sf sf so}", "triangles", (json_int_t)level->triangle_count,
                                          "pixels", (int)level->camera.height, "holes_percent",
                                          percent(level->faults[MU_FAULT_HOLE].share), "poke_through_percent",
                                          percent(level->faults[MU_FAULT_POKE].share), "flags",
                                          list_flags(report, level)));
    }
    return json_pack("{so so so so}", "seed",
                     look->is_default ? json_null() : json_integer((json_int_t)look->seed), "items", items,
                     "parts", parts, "levels", levels);
}

static void mark_faults(const mu_level_check *level, const mu_pixels *pixels) {
    size_t side = level->camera.width;
    for (size_t i = 0; i < (size_t)PICTURE_SIDE * PICTURE_SIDE; i++) {
        uint8_t fault = level->pixel_faults[i / PICTURE_SIDE * side / PICTURE_SIDE * side +
                                            i % PICTURE_SIDE * side / PICTURE_SIDE];
        if (fault != MU_FAULT_NONE) {
            memcpy(pixels->rgba + 4 * i, fault_colours[fault], sizeof fault_colours[fault]);
        }
    }
}

static bool add_picture(mu_look_report *report, mu_arena *scratch, const mu_texture_cache *textures,
                        const mu_look_check *check, uint32_t index) {
    const mu_level_check *level = &check->levels[index];
    const mu_model *dressed = check->dressed;
    mu_posed_mesh mesh;
    if (!mu_posed_mesh_init(report->job, scratch, dressed, &dressed->levels[index], MU_WITH_NORMALS, &mesh)) {
        return false;
    }
    mu_posed_mesh_sample(&mesh, level->moment);
    mu_camera camera = level->camera;
    camera.width = camera.height = PICTURE_SIDE;
    mu_drawable drawable = mu_drawable_make(&mesh, textures);
    mu_pixels pixels;
    const char *clip = level->moment.clip == MU_NONE ? "rest" : dressed->clips.items[level->moment.clip].name;
    const char *caption =
        mu_arena_format(scratch, "LOD%u: %zu triangles, checked at %u px. %s at %.2f s", index,
                        level->triangle_count, level->camera.height, clip, level->moment.time);
    if (!mu_picture_draw(report->job, scratch, &camera, &drawable, 1, &pixels)) {
        return false;
    }
    mark_faults(level, &pixels);
    mu_buffer_text(&report->sections, "<figure>");
    bool done = mu_page_image(report->job, &report->sections, &pixels, caption);
    mu_page_element(&report->sections, "figcaption", caption);
    mu_buffer_text(&report->sections, "</figure>\n");
    return done;
}

// Returns whether there are any.
static bool write_flags(mu_buffer *page, const char *title, const json_t *look) {
    bool any = false;
    const json_t *levels = json_object_get(look, "levels");
    for (size_t level = 0; level < json_array_size(levels); level++) {
        const json_t *flags = json_object_get(json_array_get(levels, level), "flags");
        for (size_t i = 0; i < json_array_size(flags); i++) {
            mu_buffer_format(page, "<li>%s, LOD%zu: ", title, level);
            mu_buffer_html(page, json_string_value(json_object_get(json_array_get(flags, i), "text")));
            mu_buffer_text(page, "</li>\n");
            any = true;
        }
    }
    return any;
}

static void write_names(mu_buffer *page, const char *label, const json_t *names) {
    for (size_t i = 0; i < json_array_size(names); i++) {
        mu_buffer_text(page, i == 0 ? label : ", ");
        mu_buffer_html(page, json_string_value(json_array_get(names, i)));
    }
}

static void write_heading(mu_look_report *report, const char *title, const json_t *look) {
    mu_buffer *page = &report->sections;
    mu_page_element(page, "h2", title);
    mu_buffer_text(page, "\n<p class=\"note\">");
    write_names(page, "Items: ", json_object_get(look, "items"));
    write_names(page, "<br>Parts: ", json_object_get(look, "parts"));
    mu_buffer_text(page, "</p>\n");
    if (write_flags(&report->findings, title, look)) {
        report->flagged_count++;
        mu_buffer_text(page, "<ul class=\"warnings\">\n");
        (void)write_flags(page, title, look);
        mu_buffer_text(page, "</ul>\n");
    }
}

bool mu_look_report_add(mu_look_report *report, const mu_checked_look *look) {
    json_t *described = describe_look(report, look);
    const char *title = look->is_default
                            ? "The default look"
                            : mu_arena_format(report->arena, "Seed %llu", (unsigned long long)look->seed);
    if (json_array_append_new(report->looks, described) != 0 || !title) {
        return mu_fail_memory(&report->job->error);
    }
    write_heading(report, title, described);
    mu_arena scratch = mu_job_arena(report->job);
    mu_texture_cache textures;
    bool done = mu_texture_cache_init(report->job, &scratch, look->check.dressed, &textures);
    mu_buffer_text(&report->sections, "<div class=\"row four\">\n");
    for (uint32_t level = 0; done && level < look->check.dressed->level_count; level++) {
        done = add_picture(report, &scratch, &textures, &look->check, level);
    }
    mu_buffer_text(&report->sections, "</div>\n");
    mu_arena_clear(&scratch);
    return done && mu_job_check(report->job, report->arena);
}

mu_bytes mu_look_report_page(const mu_look_report *report, mu_arena *arena) {
    mu_buffer page = mu_buffer_make(arena);
    const char *summary = mu_arena_format(arena,
                                          "%zu of %zu looks are flagged. Each picture is its level's worst: "
                                          "holes are magenta, and poke-through is cyan.",
                                          report->flagged_count, json_array_size(report->looks));
    mu_page_begin(&page, mu_path_name(report->fitted->wardrobe->path), summary ? summary : "");
    if (report->flagged_count > 0) {
        mu_buffer_text(&page, "<h2>Findings</h2>\n<ul class=\"warnings\">\n");
        mu_buffer_append(&page, report->findings.data, report->findings.size);
        mu_buffer_text(&page, "</ul>\n");
    }
    mu_buffer_append(&page, report->sections.data, report->sections.size);
    mu_page_warnings(&page, report->job->warnings.items, report->job->warnings.count);
    mu_page_end(&page);
    return mu_buffer_bytes(&page);
}
