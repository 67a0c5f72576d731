// Chooses the chart, and so the material, of each of a reduced mesh's triangles.
#include "tools/simplify/corner_attributes.h"
#include "tools/simplify/tuning.h"

enum {
    MAX_CHARTS = 4, // per triangle; any further charts are left out
    SWEEPS = 2      // that let a triangle follow its neighbours' choices
};

// A chart that covers some of a triangle.
typedef struct chart_overlap {
    uint32_t source_triangle; // its source triangle that lies nearest the centre
    float centrality;         // the least barycentric weight there
    float area;
} chart_overlap;

typedef struct chart_coverage {
    chart_overlap overlaps[MAX_CHARTS];
    uint32_t count;
    float area;
} chart_coverage;

static void add_overlap(const mu_source *source, chart_coverage *coverages, mu_surface_point level,
                        uint32_t source_triangle, float area) {
    chart_coverage *coverage = &coverages[level.triangle];
    uint32_t i = 0;
    while (i < coverage->count &&
           source->charts[coverage->overlaps[i].source_triangle] != source->charts[source_triangle]) {
        i++;
    }
    coverage->area += area;
    if (i == MAX_CHARTS) {
        return;
    }
    chart_overlap *overlap = &coverage->overlaps[i];
    float centrality = MU_MIN(MU_MIN(level.u, level.v), 1 - level.u - level.v);
    if (i == coverage->count || centrality > overlap->centrality) {
        overlap->source_triangle = source_triangle;
        overlap->centrality = centrality;
    }
    overlap->area += area;
    coverage->count += i == coverage->count;
}

// Samples at points and on edges may lie on the seams themselves, so only the centres count.
static void measure_coverage(const mu_corner_attributes *attributes, chart_coverage *coverages) {
    const mu_source *source = attributes->setup->source;
    const mu_lane_mesh *mesh = &attributes->reduced->mesh;
    const mu_correspondence *level = &attributes->reduced->from_level;
    const mu_correspondence *original = &attributes->reduced->from_source;
    for (size_t i = mesh->point_count; i < mesh->point_count + mesh->triangle_count; i++) {
        add_overlap(source, coverages, level->samples.items[i].at, level->closest[i].triangle,
                    level->samples.items[i].area);
    }
    for (size_t i = source->mesh.point_count; i < source->mesh.point_count + source->mesh.triangle_count;
         i++) {
        const mu_area_sample *sample = &original->samples.items[i];
        if (original->closest[i].triangle != MU_NO_TRIANGLE) {
            add_overlap(source, coverages, original->closest[i], sample->at.triangle, sample->area);
        }
    }
}

// How many of a triangle's points already have a vertex in a chart.
static uint32_t shared_vertices(const mu_corner_attributes *attributes, uint32_t triangle, uint32_t chart) {
    const mu_lane_mesh *mesh = &attributes->reduced->mesh;
    uint32_t count = 0;
    for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
        uint32_t point = mesh->indices[corner];
        bool shared = false;
        for (uint32_t i = mesh->adjacency.fan_starts[point];
             !shared && i < mesh->adjacency.fan_starts[point + 1]; i++) {
            uint32_t other = mesh->adjacency.fan_corners[i] / 3;
            shared = other != triangle &&
                     attributes->setup->source->charts[attributes->source_triangles[other]] == chart;
        }
        count += shared;
    }
    return count;
}

static uint32_t best_chart(const mu_corner_attributes *attributes, const chart_coverage *coverage,
                           uint32_t triangle, float sharing_bonus) {
    uint32_t winner = coverage->overlaps[0].source_triangle;
    float best = -1;
    for (uint32_t i = 0; coverage->count > 1 && i < coverage->count; i++) {
        const chart_overlap *candidate = &coverage->overlaps[i];
        uint32_t shared = shared_vertices(attributes, triangle,
                                          attributes->setup->source->charts[candidate->source_triangle]);
        float score = candidate->area + sharing_bonus * coverage->area * (float)shared;
        winner = score > best ? candidate->source_triangle : winner;
        best = MU_MAX(best, score);
    }
    return winner;
}

bool mu_attributes_choose_charts(mu_corner_attributes *attributes, mu_arena *arena) {
    uint32_t triangle_count = attributes->reduced->mesh.triangle_count;
    chart_coverage *coverages = MU_NEW(arena, chart_coverage, triangle_count);
    attributes->source_triangles = MU_NEW(arena, uint32_t, triangle_count);
    if (arena->failed) {
        return false;
    }
    measure_coverage(attributes, coverages);
    for (int sweep = 0; sweep <= SWEEPS; sweep++) {
        for (uint32_t triangle = 0; triangle < triangle_count; triangle++) {
            attributes->source_triangles[triangle] = best_chart(attributes, &coverages[triangle], triangle,
                                                                sweep == 0 ? 0 : MU_CHART_SHARING_BONUS);
        }
    }
    return true;
}
