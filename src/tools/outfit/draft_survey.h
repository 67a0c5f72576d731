// What a draft makes of a pack's files: the things in each, and the slot for each thing.
#ifndef MU_TOOLS_OUTFIT_DRAFT_SURVEY_H
#define MU_TOOLS_OUTFIT_DRAFT_SURVEY_H

#include "tools/model/posed_mesh.h"
#include "tools/outfit/slot_names.h"
#include "tools/rig/humanoid.h"
#include "tools/support/platform.h"

// One part or prop.
typedef struct mu_draft_piece {
    const char *name;
    const char *path;
    mu_string_list meshes; // empty for all of the file
    mu_draft_slot slot;
    bool is_prop;     // it goes on a socket
    bool takes_place; // of the body's meshes for its slot, if there are any
    bool is_sunk;     // it lies partly inside the body
} mu_draft_piece;

typedef struct mu_draft_survey {
    muster_job *job;
    mu_arena *arena;
    const muster_load_options *load;
    const mu_model *body;
    mu_rig rig;
    mu_humanoid humanoid;
    mu_posed_mesh skin; // the body without what it holds
    mu_bounds bounds;
    mu_string_list held_meshes;                      // of the body's file
    mu_string_list body_meshes[MU_DRAFT_SLOT_COUNT]; // all empty, unless the body is modular
    MU_LIST(mu_draft_piece) pieces;
} mu_draft_survey;

// Set the first four fields before. What the body holds becomes the first pieces.
bool mu_survey_body(mu_draft_survey *survey);

// Adds a file's pieces, or warns that it is left out. `folder_slot` is what its folder's name says.
bool mu_survey_file(mu_draft_survey *survey, const char *path, mu_slot_word folder_slot);

// Surveys the models in a folder and in those under it, each in one of its formats.
bool mu_survey_folder(mu_draft_survey *survey, const char *folder);

#endif
