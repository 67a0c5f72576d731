#include "tools/pipeline/garment_report.h"
#include "tools/garment/occluder.h"
#include "tools/pipeline/html_page.h"
#include "tools/support/path.h"

#include <string.h>

#define PICTURE_SIDE 440 // pixels: four fit across a laptop's screen
#define VIEW_YAW 0.5F    // radians off the front, so that a side shows too
#define VIEW_PITCH 0.1F
#define VIEW_MARGIN 1.1F // so that some of the body shows around the garment
// Of the body's size. A heat scale spans at least the first, so that rounding does not show as red.
#define MIN_HEAT_SCALE 1e-3F
#define POKE_HEAT_SCALE 0.005F

typedef enum heat_map {
    DISTANCE,
    STRETCH,
    POKE
} heat_map;

typedef struct garment_report {
    mu_garment_fit *fit;
    const mu_garment_quality *quality;
    mu_buffer page;
    mu_posed_mesh *posed_body;
    mu_drawable body;
    mu_drawable garment;
    float *garment_heat;
    float *body_heat;
    mu_occluder garment_occluder;
} garment_report;

static void add_form_row(mu_buffer *page, const char *name, const mu_form_quality *form, bool is_live) {
    mu_buffer_text(page, "<tr>");
    mu_page_element(page, "td", name);
    mu_page_millimetre_cell(page, form->rest_error);
    mu_page_millimetre_cell(page, form->growth.value);
    mu_buffer_format(page, "<td>%.2f%%</td>", 100 * form->poke_share);
    if (is_live) {
        mu_buffer_text(page, "<td></td><td></td>");
    } else {
        mu_page_millimetre_cell(page, form->reference_rms);
        mu_page_millimetre_cell(page, form->reference_max.value);
    }
    mu_buffer_text(page, "</tr>\n");
}

static void add_figures(garment_report *report) {
    const mu_garment_quality *quality = report->quality;
    const mu_level_binding *binding = &report->fit->binding;
    mu_buffer *page = &report->page;
    mu_page_table(page, (const char *const[]){"Vertices", "Filled in", "Binding bytes", "Median distance, mm",
                                              "95th percentile, mm", "Furthest, mm", NULL});
    mu_buffer_text(page, "<tr>");
    mu_page_count_cell(page, binding->packed.vertex_count);
    mu_page_count_cell(page, binding->rejected_count);
    mu_page_count_cell(page, mu_binding_bytes(&binding->packed));
    mu_page_millimetre_cell(page, quality->distance_median);
    mu_page_millimetre_cell(page, quality->distance_p95);
    mu_page_millimetre_cell(page, quality->distance_max);
    mu_buffer_text(page, "</tr></table>\n");
    mu_page_element(page, "h2", "In motion");
    mu_page_table(page,
                  (const char *const[]){"Form", "Error at rest, mm", "Most edge growth, mm", "Poke-through",
                                        "From live, RMS mm", "From live, most mm", NULL});
    add_form_row(page, "Live binding", &quality->forms[MU_FORM_LIVE], true);
    add_form_row(page, "Fitted weights", &quality->forms[MU_FORM_FITTED], false);
    add_form_row(page, "Plain binding", &quality->forms[MU_FORM_PLAIN], false);
    mu_buffer_format(
        page,
        "</table>\n<p class=\"note\">Over %u moments of the body's clips. Poke-through is the mean "
        "share of the %u covered body vertices that stand outside the garment.</p>\n",
        quality->moment_count, quality->covered_count);
    if (quality->socket_node != MU_NONE) {
        const char *bone = report->fit->garment->nodes.items[quality->socket_node].name;
        mu_buffer_text(page, "<p>If it is rigid, a socket on <b>");
        mu_buffer_html(page, bone);
        mu_buffer_text(page, "</b> would serve better: an item on a socket costs nothing per vertex.</p>\n");
    }
}

static void heat_stretch(const garment_report *report) {
    const mu_posed_mesh *rest = &report->fit->binding.rest;
    memset(report->garment_heat, 0, rest->surface.vertex_count * sizeof(float));
    for (size_t corner = 0; corner < 3 * (size_t)rest->surface.triangle_count; corner++) {
        float growth = mu_edge_length(rest->surface.indices, report->garment.positions, corner) -
                       mu_edge_length(rest->surface.indices, rest->positions, corner);
        float *heat = &report->garment_heat[rest->surface.indices[corner]];
        *heat = MU_MAX(*heat, growth);
    }
}

static void heat_poke(garment_report *report) {
    const mu_garment_body *body = &report->fit->body;
    mu_occluder_move(&report->garment_occluder, report->garment.positions);
    for (uint32_t i = 0; i < body->rest.surface.vertex_count; i++) {
        mu_hit hit = {.at.triangle = MU_NO_TRIANGLE};
        if (report->quality->covered[body->welded[i]]) {
            hit = mu_skin_poke(&report->garment_occluder, report->body.positions[i], report->body.normals[i],
                               body->size);
        }
        report->body_heat[i] = hit.at.triangle == MU_NO_TRIANGLE ? 0 : hit.distance;
    }
}

// Poses the body and the garment, and colours one of them.
static void pose_and_colour(garment_report *report, heat_map shown, const mu_level_binding *binding,
                            mu_moment moment) {
    const mu_garment_quality *quality = report->quality;
    float size = report->fit->body.size;
    mu_posed_mesh_sample(report->posed_body, moment);
    mu_level_binding_follow(report->fit->job, binding, report->posed_body, report->garment.positions,
                            report->garment.normals);
    report->garment.style = shown == POKE ? MU_SHADED : MU_HEAT;
    report->body.style = shown == POKE ? MU_HEAT : MU_SHADED;
    if (shown == DISTANCE) {
        memcpy(report->garment_heat, binding->distances, binding->packed.vertex_count * sizeof(float));
        report->garment.heat_limit = MU_MAX(quality->distance_max, MIN_HEAT_SCALE * size);
    } else if (shown == STRETCH) {
        heat_stretch(report);
        report->garment.heat_limit = MU_MAX(quality->forms[MU_FORM_LIVE].growth.value, MIN_HEAT_SCALE * size);
    } else {
        heat_poke(report);
        report->body.heat_limit = POKE_HEAT_SCALE * size;
    }
}

// From the front and from the back.
static bool add_pictures(garment_report *report, const char *caption) {
    const mu_drawable drawables[] = {report->garment, report->body};
    for (int side = 0; side < 2; side++) {
        mu_camera camera = {PICTURE_SIDE, PICTURE_SIDE, .yaw = VIEW_YAW + MU_PI * (float)side,
                            .pitch = VIEW_PITCH};
        mu_camera_frame(&camera, drawables, 1);
        camera.half_height *= VIEW_MARGIN;
        if (!mu_page_picture(report->fit->job, &report->page, &camera, drawables, MU_COUNT(drawables),
                             caption)) {
            return false;
        }
    }
    return true;
}

static bool add_section(garment_report *report, heat_map shown, const char *title, mu_moment moment) {
    const mu_garment_fit *fit = report->fit;
    mu_buffer *page = &report->page;
    mu_page_element(page, "h2", title);
    if (moment.clip != MU_NONE) {
        mu_buffer_text(page, "<p class=\"note\">The worst moment: ");
        mu_buffer_html(page, fit->body_model->clips.items[moment.clip].name);
        mu_buffer_format(page, " at %.2f s.</p>\n", moment.time);
    }
    mu_buffer_text(page, "<div class=\"row\">\n");
    pose_and_colour(report, shown, &fit->binding, moment);
    bool ok = add_pictures(report, shown == DISTANCE ? "At rest" : "Live binding");
    if (ok && shown != DISTANCE && !fit->options.plain) {
        pose_and_colour(report, shown, &report->quality->plain, moment);
        ok = add_pictures(report, "Plain binding");
    }
    mu_buffer_text(page, "</div>\n");
    return ok;
}

static bool prepare(garment_report *report) {
    mu_garment_fit *fit = report->fit;
    mu_arena *arena = &fit->arena;
    const mu_posed_mesh *rest = &fit->binding.rest;
    const mu_surface *body = &fit->body.rest.surface;
    report->posed_body = mu_garment_body_copies(arena, &fit->body, 1);
    report->garment_heat = MU_NEW(arena, float, rest->surface.vertex_count);
    report->body_heat = MU_NEW(arena, float, body->vertex_count);
    report->garment = (mu_drawable){.surface = &rest->surface,
                                    .positions = MU_NEW(arena, mu_vec3, rest->surface.vertex_count),
                                    .normals = MU_NEW(arena, mu_vec3, rest->surface.vertex_count),
                                    .heat = report->garment_heat};
    if (!mu_job_check(fit->job, arena) ||
        !mu_occluder_init(fit->job, arena, rest->positions, rest->surface.indices,
                          rest->surface.triangle_count, &report->garment_occluder)) {
        return false;
    }
    report->body = (mu_drawable){.surface = body,
                                 .positions = report->posed_body->positions,
                                 .normals = report->posed_body->normals,
                                 .heat = report->body_heat};
    return true;
}

bool mu_garment_report(mu_garment_fit *fit, const mu_garment_quality *quality, mu_arena *arena,
                       mu_bytes *html) {
    muster_job *job = fit->job;
    garment_report report = {.fit = fit, .quality = quality, .page = mu_buffer_make(arena)};
    const char *subtitle = mu_arena_format(arena, "Wrapped on %s", mu_path_name(fit->body_model->path));
    if (!mu_job_check(job, arena) || !mu_progress(job, "drawing the report", 0) || !prepare(&report)) {
        return false;
    }
    const mu_form_quality *live = &quality->forms[MU_FORM_LIVE];
    mu_page_begin(&report.page, mu_path_name(fit->garment->path), subtitle);
    mu_page_warnings(&report.page, job->warnings.items, job->warnings.count);
    add_figures(&report);
    bool ok =
        add_section(&report, DISTANCE, "Distance from the body", MU_REST) &&
        add_section(&report, STRETCH, "Stretch: how much edges grow", live->growth.moment) &&
        add_section(&report, POKE, "Poke-through: how far the skin stands out", live->worst_poke.moment);
    mu_page_end(&report.page);
    *html = mu_buffer_bytes(&report.page);
    return ok && mu_job_check(job, arena);
}
