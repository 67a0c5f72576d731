#include "tools/pipeline/chain_report.h"

#include "tools/pipeline/html_page.h"
#include "tools/support/path.h"

static const char *clip_name(mu_arena *arena, const muster_chain *chain, size_t clip) {
    const char *name = chain->source->clips.items[clip].name;
    return *name ? name : mu_arena_format(arena, "#%zu", clip);
}

const char *mu_report_moment(mu_arena *arena, const muster_chain *chain, mu_moment moment) {
    if (moment.clip == MU_NONE) {
        return "at rest";
    }
    const char *name = clip_name(arena, chain, (size_t)moment.clip);
    mu_buffer text = mu_buffer_make(arena);
    mu_buffer_text(&text, name ? name : "");
    mu_buffer_format(&text, " at %.2f s", moment.time);
    return text.data;
}

static void write_text_cell(mu_buffer *page, const char *text) {
    mu_page_element(page, "td", text ? text : "");
}

static void write_levels(mu_buffer *page, const muster_chain *chain) {
    mu_buffer_text(page, "<div class=\"wide\">");
    mu_page_table(page,
                  (const char *[]){"Level", "Asked for", "Triangles", "Vertices", "Bones", "Influences",
                                   "Draws", "Looks right up to, px", "Skinning work", "Worst in motion, mm",
                                   "RMS in motion, mm", "Worst of all frames, mm", "Worst at rest, mm",
                                   "Worst frame", NULL});
    bool any_sized_by_error = false;
    bool any_seen_alone = false;
    for (uint32_t i = 0; i < chain->level_count; i++) {
        const mu_chain_level *level = &chain->levels[i];
        mu_buffer_format(page, "<tr><td><b>LOD%u</b>%s</td>", i, level->seen_alone ? "*" : "");
        any_seen_alone |= level->seen_alone;
        write_text_cell(page, mu_arena_format(page->arena, level->is_merged ? "%s (%s)" : "%s", level->asked,
                                              mu_level_form(level)));
        any_sized_by_error |= level->sized_by_error;
        mu_page_count_cell(page, level->counts.triangles);
        mu_page_count_cell(page, level->counts.vertices);
        mu_page_count_cell(page, level->counts.bones);
        mu_page_count_cell(page, level->counts.influences);
        mu_page_count_cell(page, level->counts.draws);
        mu_page_count_cell(page, (size_t)level->pictures.good_to);
        mu_page_count_cell(page, level->counts.skinning_work);
        mu_page_millimetre_cell(page, level->error.motion.max);
        mu_page_millimetre_cell(page, level->error.motion.rms);
        mu_page_millimetre_cell(page, level->error.all_frames_max);
        mu_page_millimetre_cell(page, level->error.rest.max);
        bool differs = level->error.motion.max > 0;
        write_text_cell(page, differs ? mu_report_moment(page->arena, chain, level->error.worst_frame) : "");
        mu_buffer_text(page, "</tr>\n");
    }
    mu_buffer_text(
        page, "</table></div>\n<p class=\"note\">Error is the distance between a level's surface and the "
              "original's, both ways, with both posed alike.</p>\n");
    if (any_seen_alone) {
        mu_buffer_text(page, "<p class=\"note\">* Hidden surfaces are dropped, so its millimetres are over "
                             "those that can be seen.</p>\n");
    }
    if (any_sized_by_error) {
        mu_buffer_text(page, "<p class=\"note\">A level asked for in millimetres is fitted on the training "
                             "poses alone, but all frames chose its triangle count. Other motion may take "
                             "it over that error.</p>\n");
    }
}

static void write_switch_heights(mu_buffer *page, const muster_chain *chain) {
    float size = mu_bounds_size(chain->bounds);
    mu_buffer_text(page, "<h2>Switch heights</h2>\n<p class=\"note\">");
    if (chain->has_own_heights) {
        mu_buffer_text(page, "These are the heights that were asked for,");
    } else if (chain->switch_by == MUSTER_SWITCH_BY_PICTURE) {
        mu_buffer_format(page, "A level shows from %g times the size at which it looks right,",
                         chain->pixel_budget);
    } else {
        mu_buffer_format(page, "A level shows once its error is under %g px", chain->pixel_budget);
    }
    mu_buffer_format(page, " on a screen %g px high. Heights are those of the reference size, %.3g m.</p>\n",
                     chain->screen_pixels, size);
    mu_page_table(page, (const char *[]){"Level", "Shows down to this share of the screen", "In pixels",
                                         "Distance at a 45\xC2\xB0 field of view", "Then", NULL});
    for (uint32_t i = 0; i < chain->level_count; i++) {
        float height = chain->levels[i].screen_height;
        mu_buffer_format(page, "<tr><td><b>LOD%u</b></td><td>%.4f</td><td>%.0f</td>", i, height,
                         height * chain->screen_pixels);
        if (height > 0) {
            mu_buffer_format(page, "<td>%.1f m</td>", size / (2 * height * tanf(MU_PI / 8)));
        } else {
            write_text_cell(page, "any");
        }
        if (i + 1 < chain->level_count) {
            mu_buffer_format(page, "<td>LOD%u</td></tr>\n", i + 1);
        } else {
            mu_buffer_text(page, "<td>hidden</td></tr>\n");
        }
    }
    mu_buffer_text(page, "</table>\n");
}

static void write_weights(mu_buffer *page, const muster_chain *chain) {
    bool opened = false;
    for (uint32_t i = 0; i < chain->level_count; i++) {
        const mu_chain_level *level = &chain->levels[i];
        if (level->weights == MU_WEIGHTS_SOURCE || !level->has_cut) {
            continue;
        }
        if (!opened) {
            mu_buffer_text(page, "<h2>Skin weights</h2>\n<p class=\"note\">The plain cut keeps each vertex's "
                                 "strongest weights, as an engine would. A level takes it only where the fit "
                                 "lost to it in training.</p>\n");
            mu_page_table(page, (const char *[]){"Level", "Uses", "Fitted: worst, mm", "Plain cut: worst, mm",
                                                 "Fitted: RMS, mm", "Plain cut: RMS, mm", NULL});
            opened = true;
        }
        mu_buffer_format(page, "<tr><td><b>LOD%u</b></td>", i);
        write_text_cell(page, level->weights == MU_WEIGHTS_FITTED ? "fitted" : "plain cut");
        mu_page_millimetre_cell(page, level->fitted.motion.max);
        mu_page_millimetre_cell(page, level->cut.motion.max);
        mu_page_millimetre_cell(page, level->fitted.motion.rms);
        mu_page_millimetre_cell(page, level->cut.motion.rms);
        mu_buffer_text(page, "</tr>\n");
    }
    mu_buffer_text(page, opened ? "</table>\n" : "");
}

// The cell's bar is the clip's worst error as a share of the level's.
static void write_clip_cell(mu_buffer *page, const mu_measurement *error, size_t clip) {
    mu_deviation deviation = error->clips ? error->clips[clip] : (mu_deviation){0};
    float share = error->motion.max > 0 ? deviation.max / error->motion.max : 0;
    mu_buffer_format(page, "<td class=\"bar\" style=\"background-size: %.0f%% 70%%\">", 100 * share);
    mu_page_millimetres(page, deviation.max);
    mu_buffer_text(page, " <span class=\"note\">/ ");
    mu_page_millimetres(page, deviation.rms);
    mu_buffer_text(page, "</span></td>");
}

static void write_clips(mu_buffer *page, const muster_chain *chain) {
    if (chain->source->clips.count == 0) {
        return;
    }
    mu_buffer_text(page, "<h2>Error by clip</h2>\n<p class=\"note\">Worst / RMS, in millimetres.</p>\n"
                         "<table class=\"even\">\n<tr><th>Clip</th>");
    for (uint32_t i = 0; i < chain->level_count; i++) {
        mu_buffer_format(page, "<th>LOD%u</th>", i);
    }
    mu_buffer_text(page, "</tr>\n");
    for (size_t clip = 0; clip < chain->source->clips.count; clip++) {
        mu_buffer_text(page, "<tr>");
        write_text_cell(page, clip_name(page->arena, chain, clip));
        for (uint32_t i = 0; i < chain->level_count; i++) {
            write_clip_cell(page, &chain->levels[i].error, clip);
        }
        mu_buffer_text(page, "</tr>\n");
    }
    mu_buffer_text(page, "</table>\n");
}

static void write_made_up(mu_buffer *page, const muster_chain *chain) {
    if (chain->made_up.poses.count == 0) {
        return;
    }
    mu_buffer_text(page, "<h2>Made-up motion</h2>\n<p class=\"note\">A game may move what no clip does, so "
                         "the levels were also "
                         "shaped for made-up poses. No other figure or switch height counts them.</p>\n<p>");
    mu_buffer_format(page,
                     "Morphs that no clip plays: %u. Bones that no clip moves: ", chain->made_up.morph_count);
    const char *separator = "";
    for (size_t node = 0; node < chain->source->nodes.count; node++) {
        if (chain->made_up.nodes[node]) {
            mu_buffer_text(page, separator);
            mu_buffer_html(page, chain->source->nodes.items[node].name);
            separator = ", ";
        }
    }
    mu_buffer_format(page, "%s.</p>\n", separator[0] ? "" : "none");
    mu_page_table(page, (const char *[]){"Level", "Worst in made-up motion, mm", NULL});
    for (uint32_t i = 0; i < chain->level_count; i++) {
        mu_buffer_format(page, "<tr><td><b>LOD%u</b></td>", i);
        mu_page_millimetre_cell(page, chain->levels[i].made_up_max);
        mu_buffer_text(page, "</tr>\n");
    }
    mu_buffer_text(page, "</table>\n");
}

static const char *describe_motion(mu_arena *arena, const muster_chain *chain) {
    size_t clips = chain->source->clips.count;
    if (chain->synthetic) {
        return "The model has no clip, so its levels were fitted to synthetic motion, and measured on it.";
    }
    if (clips == 0) {
        return "The model does not move, so its levels were measured at rest.";
    }
    return mu_arena_format(arena, "Fitted to %u poses from %zu clip%s, and measured on %u others.",
                           chain->frames.training.count, clips, clips == 1 ? "" : "s",
                           chain->frames.measuring.count);
}

bool mu_report_write(muster_job *job, mu_arena *arena, const muster_chain *chain, mu_bytes *html) {
    const char *title = mu_arena_format(arena, "Levels of %s", mu_path_name(chain->source->path));
    const char *subtitle = describe_motion(arena, chain);
    if (!mu_job_check(job, arena)) {
        return false;
    }
    mu_buffer page = mu_buffer_make(arena);
    mu_page_begin(&page, title, subtitle);
    write_levels(&page, chain);
    mu_page_warnings(&page, chain->warnings.items, chain->warnings.count);
    mu_report_plot(&page, chain);
    if (!mu_report_films(job, &page, chain) || !mu_report_gallery(job, &page, chain)) {
        return false;
    }
    write_switch_heights(&page, chain);
    write_weights(&page, chain);
    write_clips(&page, chain);
    write_made_up(&page, chain);
    mu_page_end(&page);
    *html = mu_buffer_bytes(&page);
    return mu_job_check(job, arena);
}
