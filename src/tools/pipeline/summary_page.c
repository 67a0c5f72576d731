// One page for a whole batch: the failures first, and then a row for each character.
#include "muster/export.h"
#include "tools/pipeline/html_page.h"
#include "tools/pipeline/result.h"
#include "tools/support/path.h"
#include "tools/support/text.h"

#include <string.h>

static const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_of(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

// Every byte but a letter or a digit is percent-encoded, so that no name can be taken for an address.
static void add_link(mu_buffer *page, const char *file, const char *text) {
    mu_buffer_text(page, "<a href=\"./");
    for (const unsigned char *at = (const unsigned char *)file; *at; at++) {
        bool is_plain = (*at >= '0' && *at <= '9') || ((*at | 32) >= 'a' && (*at | 32) <= 'z') || *at == '.';
        mu_buffer_format(page, is_plain ? "%c" : "%%%02X", *at);
    }
    mu_buffer_text(page, "\">");
    mu_buffer_html(page, text);
    mu_buffer_text(page, "</a>");
}

static void add_name_cell(mu_buffer *page, const json_t *character) {
    const json_t *files = json_object_get(json_object_get(character, "lod"), "files");
    const char *report = NULL;
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *file = json_string_value(json_array_get(files, i));
        report = file && mu_path_has_extension(file, ".html") ? file : report;
    }
    mu_buffer_text(page, "<td>");
    if (report) {
        add_link(page, report, text_of(character, "name"));
    } else {
        mu_buffer_html(page, text_of(character, "name"));
    }
    mu_buffer_text(page, "</td>");
}

static void add_level_cell(mu_buffer *page, const json_t *levels, const char *key) {
    mu_buffer_text(page, "<td>");
    for (size_t i = 0; i < json_array_size(levels); i++) {
        if (json_object_get(json_array_get(levels, i), key)) {
            mu_buffer_format(page, "%s%.0f", i ? " / " : "", number_of(json_array_get(levels, i), key));
        }
    }
    mu_buffer_text(page, "</td>");
}

static const json_t *warnings_of(const json_t *character, size_t step) {
    return json_object_get(json_object_get(character, step ? "bake" : "lod"), "warnings");
}

static void add_row(mu_buffer *page, const json_t *character) {
    const json_t *result = json_object_get(character, json_object_get(character, "lod") ? "lod" : "bake");
    const json_t *levels = json_object_get(result, "levels");
    mu_buffer_text(page, "<tr>");
    add_name_cell(page, character);
    mu_page_element(page, "td", text_of(character, "status"));
    add_level_cell(page, levels, "triangles");
    add_level_cell(page, levels, "draws");
    add_level_cell(page, levels, "good_to_px");
    mu_page_count_cell(page, json_array_size(warnings_of(character, 0)) +
                                 json_array_size(warnings_of(character, 1)));
    mu_buffer_text(page, "</tr>\n");
}

static size_t count_with_status(const json_t *characters, const char *status) {
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(characters); i++) {
        count += strcmp(text_of(json_array_get(characters, i), "status"), status) == 0;
    }
    return count;
}

static void add_failures(mu_buffer *page, const json_t *characters) {
    mu_buffer_text(page, count_with_status(characters, "failed") ? "<h2>Failures</h2>\n" : "");
    for (size_t i = 0; i < json_array_size(characters); i++) {
        if (text_of(json_array_get(characters, i), "error")[0]) {
            mu_page_element(page, "p", text_of(json_array_get(characters, i), "error"));
        }
    }
}

static void add_warnings(mu_buffer *page, mu_arena *arena, const json_t *characters) {
    mu_string_list all = {0};
    for (size_t i = 0; i < 2 * json_array_size(characters); i++) {
        const json_t *warnings = warnings_of(json_array_get(characters, i / 2), i % 2);
        for (size_t j = 0; json_is_string(json_array_get(warnings, j)); j++) {
            (void)MU_LIST_PUSH(arena, &all, json_string_value(json_array_get(warnings, j)));
        }
    }
    mu_page_warnings(page, all.items, all.count);
}

static void write_page(mu_buffer *page, mu_arena *arena, const json_t *characters) {
    const char *counts =
        mu_arena_format(arena, "%zu built, %zu up to date, %zu failed. A name leads to its report.",
                        count_with_status(characters, "built"), count_with_status(characters, "up to date"),
                        count_with_status(characters, "failed"));
    mu_page_begin(page, "The cast", counts ? counts : "");
    add_failures(page, characters);
    mu_page_element(page, "h2", "Characters");
    mu_page_table(page,
                  (const char *[]){"Name", "Status", "Triangles", "Draws", "Good to, px", "Warnings", NULL});
    for (size_t i = 0; i < json_array_size(characters); i++) {
        add_row(page, json_array_get(characters, i));
    }
    mu_buffer_text(page, "</table>\n");
    add_warnings(page, arena, characters);
    mu_page_end(page);
}

muster_result *muster_export_summary(muster_job *job, const char *batch_json, const char *path) {
    json_t *batch = batch_json ? json_loads(batch_json, 0, NULL) : NULL;
    const json_t *characters = json_object_get(batch, "characters");
    muster_result *result =
        mu_require(job, json_is_array(characters) && path, __func__, "a batch's JSON and a path")
            ? mu_result_create(job)
            : NULL;
    bool ok = result != NULL;
    if (ok) {
        mu_buffer page = mu_buffer_make(&result->outputs.arena);
        write_page(&page, &result->outputs.arena, characters);
        ok = mu_outputs_add(job, &result->outputs, path, mu_buffer_bytes(&page));
    }
    json_decref(batch);
    return mu_result_finish(job, result, ok, ok ? json_pack("{so}", "files", mu_result_paths(result)) : NULL);
}
