#include "tools/pipeline/html_page.h"

#include <stdio.h>
#include <string.h>

static const char style_sheet[] =
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1c2433; background: #fff;\n"
    "       max-width: 1280px; margin: 0 auto; padding: 24px 32px }\n"
    "h1 { font-size: 28px; margin: 0 }\n"
    "h2 { font-size: 19px; margin: 30px 0 6px }\n"
    "h1, p, li, figcaption { overflow-wrap: anywhere }\n"
    "p { margin: 4px 0 12px }\n"
    ".note, footer { color: #5a6578; font-size: 14px }\n"
    "footer { margin-top: 32px }\n"
    "table { border-collapse: collapse; width: 100%; margin: 8px 0; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: 5px 10px; text-align: right; border-bottom: 1px solid #e1e5ec }\n"
    "th { color: #5a6578; font-size: 13px; font-weight: 600; vertical-align: bottom }\n"
    ".wide td:last-child { min-width: 10em }\n"
    "th:first-child, td:first-child { text-align: left }\n"
    ".row { display: flex; gap: 10px; margin: 10px 0 }\n"
    ".row.four { display: grid; grid-template-columns: repeat(4, 1fr) }\n"
    ".even { table-layout: fixed; overflow-wrap: anywhere }\n"
    ".bar { background: linear-gradient(#fde3b0, #fde3b0) no-repeat right }\n"
    "figure { flex: 0 1 420px; min-width: 0; margin: 0 }\n"
    "img { display: block; width: 100%; height: auto; border-radius: 8px }\n"
    "figcaption { font-size: 13px; color: #5a6578; text-align: center; margin-top: 4px }\n"
    ".scale { display: flex; gap: 6px; align-items: center; white-space: nowrap; margin: 0 14px }\n"
    ".scale i { flex: 1; height: 9px; border-radius: 5px }\n"
    "h3 { font-size: 15px; margin: 18px 0 0 }\n"
    ".films { align-items: end; flex-wrap: wrap }\n"
    ".films img { aspect-ratio: var(--shape); object-fit: cover; object-position: 0 0; image-rendering: "
    "pixelated;\n"
    "             animation: film 1s steps(12, jump-none) infinite }\n"
    "@keyframes film { to { object-position: 0 100% } }\n"
    "@media (prefers-reduced-motion) { .films img:not(:hover) { animation: none } }\n"
    ".plot { width: 100%; max-width: 900px; font-size: 12px; fill: #5a6578 }\n"
    ".plot path { fill: none; stroke: #e1e5ec }\n"
    ".plot .cost { stroke: #d9660f; stroke-width: 2.5 }\n"
    ".warnings { background: #fff6e0; border-left: 4px solid #e8a317; padding: 10px 14px 10px 32px }\n";

void mu_page_element(mu_buffer *page, const char *tag, const char *text) {
    mu_buffer_format(page, "<%s>", tag);
    mu_buffer_html(page, text);
    mu_buffer_format(page, "</%s>", tag);
}

void mu_page_begin(mu_buffer *page, const char *title, const char *subtitle) {
    mu_buffer_text(page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                         "<meta name=\"generator\" content=\"Muster " MUSTER_VERSION "\">\n"
                         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                         "<meta http-equiv=\"Content-Security-Policy\" "
                         "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n");
    mu_page_element(page, "title", title);
    mu_buffer_text(page, "\n<style>\n");
    mu_buffer_text(page, style_sheet);
    mu_buffer_text(page, "</style>\n</head>\n<body>\n");
    mu_page_element(page, "h1", title);
    mu_buffer_text(page, "\n<p class=\"note\">");
    mu_buffer_html(page, subtitle);
    mu_buffer_text(page, "</p>\n");
}

void mu_page_end(mu_buffer *page) {
    mu_buffer_text(page, "<footer>Made by Muster " MUSTER_VERSION "</footer>\n</body>\n</html>\n");
}

void mu_page_table(mu_buffer *page, const char *const *headings) {
    mu_buffer_text(page, "<table>\n<tr>");
    for (; *headings; headings++) {
        mu_page_element(page, "th", *headings);
    }
    mu_buffer_text(page, "</tr>\n");
}

void mu_page_count_cell(mu_buffer *page, size_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%zu", count);
    mu_buffer_text(page, "<td>");
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0) {
            mu_buffer_text(page, ",");
        }
        mu_buffer_append(page, &digits[i], 1);
    }
    mu_buffer_text(page, "</td>");
}

void mu_page_millimetres(mu_buffer *page, float metres) {
    double millimetres = 1000.0 * metres;
    mu_buffer_format(page, "%.*f", millimetres < 10 ? 2 : 1, millimetres);
}

void mu_page_millimetre_cell(mu_buffer *page, float metres) {
    mu_buffer_text(page, "<td>");
    mu_page_millimetres(page, metres);
    mu_buffer_text(page, "</td>");
}

static void write_heat_scale(mu_buffer *page, float limit) {
    const int steps = 4;
    mu_buffer_text(page, "<span class=\"scale\">0<i style=\"background: linear-gradient(90deg");
    for (int step = 0; step <= steps; step++) {
        mu_vec3 colour = mu_scale(mu_heat_colour((float)step / (float)steps), 255);
        mu_buffer_format(page, ", rgb(%.0f %.0f %.0f)", colour.x, colour.y, colour.z);
    }
    mu_buffer_text(page, ")\"></i>");
    mu_page_millimetres(page, limit);
    mu_buffer_text(page, " mm</span>");
}

bool mu_page_image(muster_job *job, mu_buffer *page, const mu_pixels *pixels, const char *description) {
#ifdef MU_HAVE_STB
    mu_arena scratch = mu_job_arena(job);
    mu_bytes encoded;
    bool ok = mu_image_encode_jpeg(job, &scratch, pixels, &encoded);
    if (ok) {
        mu_buffer_format(page, "<img width=\"%u\" height=\"%u\" alt=\"", pixels->width, pixels->height);
        mu_buffer_html(page, description);
        mu_buffer_text(page, "\" src=\"data:image/jpeg;base64,");
        mu_buffer_base64(page, encoded);
        mu_buffer_text(page, "\">");
    }
    mu_arena_clear(&scratch);
    return ok;
#else
    (void)pixels;
    (void)description;
    mu_page_element(page, "p", "No picture: Muster was built without stb.");
    return mu_job_check(job, page->arena);
#endif
}

bool mu_page_picture(muster_job *job, mu_buffer *page, const mu_camera *camera, const mu_drawable *drawables,
                     size_t count, const char *caption) {
    mu_buffer_text(page, "<figure>");
    mu_arena scratch = mu_job_arena(job);
    mu_pixels pixels;
    bool ok = mu_picture_draw(job, &scratch, camera, drawables, count, &pixels) &&
              mu_page_image(job, page, &pixels, caption);
    mu_arena_clear(&scratch);
    if (!ok) {
        return false;
    }
    mu_buffer_text(page, "<figcaption>");
    mu_buffer_html(page, caption);
    for (size_t i = 0; i < count; i++) {
        if (drawables[i].style == MU_HEAT && drawables[i].heat_limit > 0) {
            write_heat_scale(page, drawables[i].heat_limit);
            break;
        }
    }
    mu_buffer_text(page, "</figcaption></figure>\n");
    return mu_job_check(job, page->arena);
}

void mu_page_warnings(mu_buffer *page, const char *const *warnings, size_t count) {
    if (count == 0) {
        return;
    }
    mu_buffer_text(page, "<h2>Warnings</h2>\n<ul class=\"warnings\">\n");
    for (size_t i = 0; i < count; i++) {
        mu_page_element(page, "li", warnings[i]);
    }
    mu_buffer_text(page, "</ul>\n");
}
