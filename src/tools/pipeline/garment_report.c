#include "tools/pipeline/garment_report.h"
#include "tools/garment/occluder.h"
#include "tools/pipeline/html_page.h"
#include "tools/support/path.h"

#include <string.h>

enum {
    PICTURE_SIDE = 440
};

typedef enum candidate {
    DISTANCE,
    STRETCH,
    POKE
} candidate;

typedef struct drawing {
    mu_garment_fit *fit;
    const mu_garment_quality *quality;
    mu_buffer page;
    mu_posed_mesh *posed_body;
    mu_drawable body;
    mu_drawable garment;
    float *garment_heat;
    float *body_heat;
    mu_occluder cloth;
} drawing;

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

static void add_figures(drawing *work) {
    const mu_garment_quality *quality = work->quality;
    const mu_level_binding *binding = &work->fit->binding;
    mu_buffer *page = &work->page;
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
        const char *bone = work->fit->garment->nodes.items[quality->socket_node].name;
        mu_buffer_text(page, "<p>If it is rigid, a socket on <b>");
        mu_buffer_html(page, bone);
        mu_buffer_text(page, "</b> would serve better: an item on a socket costs nothing a vertex.</p>\n");
    }
}

static void heat_stretch(const drawing *work) {
    const mu_posed_mesh *rest = &work->fit->binding.rest;
    memset(work->garment_heat, 0, rest->surface.vertex_count * sizeof(float));
    for (size_t corner = 0; corner < 3 * (size_t)rest->surface.triangle_count; corner++) {
        float growth = mu_edge_length(rest->surface.indices, work->garment.positions, corner) -
                       mu_edge_length(rest->surface.indices, rest->positions, corner);
        float *heat = &work->garment_heat[rest->surface.indices[corner]];
        *heat = MU_MAX(*heat, growth);
    }
}

static void heat_poke(drawing *work) {
    const mu_garment_body *body = &work->fit->body;
    mu_occluder_move(&work->cloth, work->garment.positions);
    for (uint32_t i = 0; i < body->rest.surface.vertex_count; i++) {
        mu_hit hit = {.at.triangle = MU_NO_TRIANGLE};
        if (work->quality->covered[body->welded[i]]) {
            hit = mu_skin_poke(&work->cloth, work->body.positions[i], work->body.normals[i], body->size);
        }
        work->body_heat[i] = hit.at.triangle == MU_NO_TRIANGLE ? 0 : hit.distance;
    }
}

// Poses the figures and colours one of them.
static void stage(drawing *work, candidate shown, const mu_level_binding *binding, mu_moment moment) {
    const mu_garment_quality *quality = work->quality;
    float size = work->fit->body.size;
    mu_posed_mesh_sample(work->posed_body, moment);
    mu_level_binding_follow(work->fit->job, binding, work->posed_body, work->garment.positions,
                            work->garment.normals);
    work->garment.style = shown == POKE ? MU_SHADED : MU_HEAT;
    work->body.style = shown == POKE ? MU_HEAT : MU_SHADED;
    if (shown == DISTANCE) {
        memcpy(work->garment_heat, binding->distances, binding->packed.vertex_count * sizeof(float));
        work->garment.heat_limit = MU_MAX(quality->distance_max, 1e-3F * size);
    } else if (shown == STRETCH) {
        heat_stretch(work);
        work->garment.heat_limit = MU_MAX(quality->forms[MU_FORM_LIVE].growth.value, 1e-3F * size);
    } else {
        heat_poke(work);
        work->body.heat_limit = 0.005F * size;
    }
}

// From the front and from the back.
static bool add_pictures(drawing *work, const char *caption) {
    const mu_drawable figures[] = {work->garment, work->body};
    for (int side = 0; side < 2; side++) {
        mu_camera camera = {PICTURE_SIDE, PICTURE_SIDE, .yaw = 0.5F + MU_PI * (float)side, .pitch = 0.1F};
        mu_camera_frame(&camera, figures, 1);
        camera.half_height *= 1.1F;
        if (!mu_page_picture(work->fit->job, &work->page, &camera, figures, MU_COUNT(figures), caption)) {
            return false;
        }
    }
    return true;
}

static bool add_section(drawing *work, candidate shown, const char *title, mu_moment moment) {
    const mu_garment_fit *fit = work->fit;
    mu_buffer *page = &work->page;
    mu_page_element(page, "h2", title);
    if (moment.clip != MU_NONE) {
        mu_buffer_text(page, "<p class=\"note\">The worst moment: ");
        mu_buffer_html(page, fit->body_model->clips.items[moment.clip].name);
        mu_buffer_format(page, " at %.2f s.</p>\n", moment.time);
    }
    mu_buffer_text(page, "<div class=\"row\">\n");
    stage(work, shown, &fit->binding, moment);
    bool ok = add_pictures(work, shown == DISTANCE ? "At rest" : "Live binding");
    if (ok && shown != DISTANCE && !fit->options.plain) {
        stage(work, shown, &work->quality->plain, moment);
        ok = add_pictures(work, "Plain binding");
    }
    mu_buffer_text(page, "</div>\n");
    return ok;
}

static bool prepare(drawing *work) {
    mu_garment_fit *fit = work->fit;
    mu_arena *arena = &fit->arena;
    const mu_posed_mesh *rest = &fit->binding.rest;
    const mu_surface *body = &fit->body.rest.surface;
    work->posed_body = mu_garment_body_copies(arena, &fit->body, 1);
    work->garment_heat = MU_NEW(arena, float, rest->surface.vertex_count);
    work->body_heat = MU_NEW(arena, float, body->vertex_count);
    work->garment = (mu_drawable){.surface = &rest->surface,
                                  .positions = MU_NEW(arena, mu_vec3, rest->surface.vertex_count),
                                  .normals = MU_NEW(arena, mu_vec3, rest->surface.vertex_count),
                                  .heat = work->garment_heat};
    if (!mu_job_check(fit->job, arena) ||
        !mu_occluder_init(fit->job, arena, rest->positions, rest->surface.indices,
                          rest->surface.triangle_count, &work->cloth)) {
        return false;
    }
    work->body = (mu_drawable){.surface = body,
                               .positions = work->posed_body->positions,
                               .normals = work->posed_body->normals,
                               .heat = work->body_heat};
    return true;
}

bool mu_garment_report(mu_garment_fit *fit, const mu_garment_quality *quality, mu_arena *arena,
                       mu_bytes *html) {
    muster_job *job = fit->job;
    drawing work = {.fit = fit, .quality = quality, .page = mu_buffer_make(arena)};
    const char *subtitle = mu_arena_format(arena, "Wrapped on %s", mu_path_name(fit->body_model->path));
    if (!mu_job_check(job, arena) || !mu_progress(job, "drawing the report", 0) || !prepare(&work)) {
        return false;
    }
    const mu_form_quality *live = &quality->forms[MU_FORM_LIVE];
    mu_page_begin(&work.page, mu_path_name(fit->garment->path), subtitle);
    mu_page_warnings(&work.page, job->warnings.items, job->warnings.count);
    add_figures(&work);
    bool ok = add_section(&work, DISTANCE, "Distance from the body", MU_REST) &&
              add_section(&work, STRETCH, "Stretch: how much edges grow", live->growth.moment) &&
              add_section(&work, POKE, "Poke-through: how far the skin stands out", live->worst_poke.moment);
    mu_page_end(&work.page);
    *html = mu_buffer_bytes(&work.page);
    return ok && mu_job_check(job, arena);
}
