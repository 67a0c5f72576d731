// The triangles and draws that a chain costs at each size on screen, as SVG. Both axes are logarithmic.
#include "tools/pipeline/chain_report.h"

enum {
    WIDTH = 900,
    HEIGHT = 300,
    LEFT = 70,
    RIGHT = 20,
    TOP = 24,
    BOTTOM = 44
};

typedef struct plot_axes {
    float largest_size; // pixels, at the left
    float smallest_size;
    float most_triangles; // a power of ten
    float fewest_triangles;
} plot_axes;

static float plot_x(const plot_axes *axes, float size) {
    float along = logf(axes->largest_size / mu_clamp(size, axes->smallest_size, axes->largest_size)) /
                  logf(axes->largest_size / axes->smallest_size);
    return LEFT + along * (WIDTH - LEFT - RIGHT);
}

static float plot_y(const plot_axes *axes, float triangles) {
    return TOP + logf(axes->most_triangles / triangles) /
                     logf(axes->most_triangles / axes->fewest_triangles) * (HEIGHT - TOP - BOTTOM);
}

static void write_grid(mu_buffer *page, const plot_axes *axes) {
    for (int power = 0; exp2f((float)power) <= axes->largest_size; power++) {
        float size = exp2f((float)power);
        if (size >= axes->smallest_size) {
            mu_buffer_format(
                page,
                "<path d=\"M%.0f %d V%d\"/><text x=\"%.0f\" y=\"%d\" text-anchor=\"middle\">%.0f</text>\n",
                plot_x(axes, size), TOP, HEIGHT - BOTTOM, plot_x(axes, size), HEIGHT - BOTTOM + 16, size);
        }
    }
    for (uint64_t count = (uint64_t)axes->fewest_triangles; (float)count <= axes->most_triangles;
         count *= 10) {
        float y = plot_y(axes, (float)count);
        mu_buffer_format(
            page, "<path d=\"M%d %.0f H%d\"/><text x=\"%d\" y=\"%.0f\" text-anchor=\"end\">%.0f</text>\n",
            LEFT, y, WIDTH - RIGHT, LEFT - 8, y + 4, (double)count);
    }
    mu_buffer_format(page,
                     "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">Size on screen, in pixels</text>\n",
                     (LEFT + WIDTH) / 2, HEIGHT - 6);
}

void mu_report_plot(mu_buffer *page, const muster_chain *chain) {
    const mu_chain_level *last = &chain->levels[chain->level_count - 1];
    plot_axes axes = {
        fmaxf(chain->screen_pixels, 4),
        mu_clamp(last->screen_height * chain->screen_pixels, 1, fmaxf(chain->screen_pixels / 4, 1)),
        roundf(powf(10, floorf(log10f((float)chain->levels[0].counts.triangles)) + 1)),
        roundf(powf(10, floorf(log10f((float)last->counts.triangles))))};
    mu_buffer_format(
        page,
        "<h2>Triangles by size on screen</h2>\n<svg class=\"plot\" viewBox=\"0 0 %d %d\" role=\"img\" "
        "aria-label=\"Triangles by size on screen\">\n",
        WIDTH, HEIGHT);
    write_grid(page, &axes);
    for (uint32_t i = 0; i < chain->level_count; i++) {
        const mu_chain_level *level = &chain->levels[i];
        float left = i > 0 ? plot_x(&axes, level[-1].screen_height * chain->screen_pixels) : LEFT;
        float right = plot_x(&axes, level->screen_height * chain->screen_pixels);
        float y = plot_y(&axes, (float)level->counts.triangles);
        mu_buffer_format(page, "<path class=\"cost\" d=\"M%.0f %.0f V%.0f H%.0f\"/>", left,
                         i > 0 ? plot_y(&axes, (float)level[-1].counts.triangles) : y, y, right);
        mu_buffer_format(page, "<text x=\"%.0f\" y=\"%.0f\">LOD%u", left + 5, y - 6, i);
        if (i == 0 || level->counts.draws != level[-1].counts.draws) {
            mu_buffer_format(page, ": %u draw%s", level->counts.draws, level->counts.draws == 1 ? "" : "s");
        }
        mu_buffer_text(page, "</text>\n");
    }
    mu_buffer_text(page, "</svg>\n");
}
