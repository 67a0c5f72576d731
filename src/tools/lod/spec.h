// What a user asks of one level: SIZE[+WORD...][:INFLUENCES[:BONES,...]].
#ifndef MU_TOOLS_LOD_SPEC_H
#define MU_TOOLS_LOD_SPEC_H

#include "muster/lod.h"
#include "tools/support/job.h"
#include "tools/support/platform.h"

typedef enum mu_size_unit {
    MU_SIZE_RATIO,     // "0.25"
    MU_SIZE_TRIANGLES, // "1500tris"
    MU_SIZE_ERROR,     // "5mm"
    MU_SIZE_PIXELS     // "64px"
} mu_size_unit;

typedef struct mu_level_spec {
    const char *text;
    mu_size_unit unit;
    double size;
    bool drops_hidden;      // "+visible"
    bool merges;            // "+merge": one mesh with one material
    bool separate;          // "+separate": never that
    bool optional;          // from "auto": left out if it saves little
    uint32_t influences;    // 0: Muster chooses
    bool names_bones;       // otherwise Muster chooses, for a size in pixels
    uint32_t bone_limit;    // "24bones"; 0: none
    mu_string_list dropped; // groups, names and patterns
} mu_level_spec;

typedef struct mu_level_specs {
    mu_level_spec items[MUSTER_MAX_LEVELS - 1];
    uint32_t count;
} mu_level_specs;

// No texts give the default chain, and "auto" a level for each size on screen.
// A wrong one fails with MUSTER_ERROR_ARGUMENT.
bool mu_level_specs_parse(muster_job *job, mu_arena *arena, muster_strings texts, mu_level_specs *specs);

// Appends the items of a list with commas between them, without spaces around them or empty ones.
void mu_split_at_commas(mu_arena *arena, const char *text, mu_string_list *items);

#endif
