// Each submesh of each level, as the arrays that a renderer uploads. It reads no clips.
#ifndef MU_TOOLS_BAKE_MESH_SET_H
#define MU_TOOLS_BAKE_MESH_SET_H

#include "tools/bake/materials.h"
#include "tools/bake/morphs.h"
#include "tools/bake/palette.h"

typedef struct mu_baked_mesh_set {
    mu_file_level levels[MUSTER_MAX_LEVELS];
    MU_LIST(mu_file_mesh) meshes;
    MU_LIST(mu_file_target) targets;
    mu_baked_palettes palettes;
    mu_baked_materials materials;
} mu_baked_mesh_set;

bool mu_bake_mesh_set(const mu_baked_skeleton *skeleton, const mu_baked_levels *levels,
                      const mu_baked_morphs *morphs, mu_section_writer *writer, mu_baked_mesh_set *set);

// For a mesh that has its counts. These two leave failure in the arenas.
void mu_mesh_write_indices(mu_section_writer *writer, mu_arena *scratch, const uint32_t *indices,
                           mu_file_mesh *mesh);

// Adds what `offsets` moves, if anything, to the set's targets and to the mesh's count of them.
void mu_mesh_write_target(mu_section_writer *writer, mu_arena *scratch, const mu_morph *offsets,
                          uint32_t morph, mu_baked_mesh_set *set, mu_file_mesh *mesh);

// Makes one mesh of each level's meshes of one material, in new data for the writer. Not for a set with
// outfit parts, or a writer that has other data.
bool mu_mesh_set_merge(muster_job *job, mu_baked_mesh_set *set, uint32_t level_count, uint32_t morph_count,
                       mu_section_writer *writer);

// Renumbers each mesh's vertices for muster_skin(), in the writer's data, and adds the section of their
// former numbers. Not for a caller that has stored anything by vertex.
bool mu_mesh_set_sort_vertices(muster_job *job, const mu_baked_mesh_set *set, mu_section_writer *writer);

#endif
