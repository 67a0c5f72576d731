// The sphere that a character is culled by, and the boxes that the host asks for.
#include "muster/query.h"
#include "runtime/world/world.h"

float mu_item_extent(const muster_world *world, uint32_t index) {
    const muster_asset_info *info = &mu_item_mesh_set(world, index)->asset->info;
    const mu_item_offset *offset =
        mu_item_at(world, index)->has_offset ? mu_item_link_at(world, index)->offset : NULL;
    if (!offset) {
        return mu_length(info->bounds_centre) + info->bounds_radius;
    }
    return mu_length(mu_matrix_point(&offset->on_socket, info->bounds_centre)) +
           offset->stretch * info->bounds_radius;
}

// Metres by which overrides and IK can take the skin beyond the clips' bounds, given the longest item.
static float pose_margin(const muster_world *world, uint32_t index, float item_extent) {
    mu_character_state state = mu_character_at(world, index)->state;
    float margin = state.has_ik ? mu_extras_at(world, index)->ik->span + item_extent : 0;
    if (state.has_joint_overrides) {
        const mu_joint_overrides *overrides = mu_extras_at(world, index)->joint_overrides;
        margin = (MU_MAX(margin, overrides->span + item_extent) + overrides->shift) * overrides->growth;
    }
    return margin;
}

void mu_character_update_bounds(const muster_world *world, uint32_t character_index) {
    mu_character *character = mu_character_at(world, character_index);
    const mu_mesh_set *mesh_set = mu_mesh_set_of(world, character);
    character->radius = mesh_set->asset->info.bounds_radius + mesh_set->source.margin;
    character->state.needs_own_pose = false;
    for (const mu_module *module = world->modules; module < world->modules + MU_MODULE_COUNT; module++) {
        character->radius += module->margin ? module->margin(module->state, character_index) : 0;
        character->state.needs_own_pose |=
            module->reads_pose && module->reads_pose(module->state, character_index);
    }
    character->state.has_manual_items = false;
    character->state.has_nested_items = false;
    const mu_file_socket origin = {.reach = mu_length(mesh_set->asset->info.bounds_centre), .stretch = 1};
    const mu_file_socket *socket = &origin;
    float longest = 0;
    for (uint32_t i = character->first_item; i != MUSTER_NONE; i = mu_item_at(world, i)->next) {
        const mu_item_link *link = mu_item_link_at(world, i);
        socket = link->depth == 0 && link->socket != MUSTER_NONE
                     ? &mesh_set->asset->file_sockets[link->socket]
                     : socket;
        float extent = socket->stretch * mu_item_extent(world, i);
        longest = MU_MAX(longest, extent);
        character->radius = MU_MAX(character->radius, socket->reach + extent);
        character->state.has_nested_items |= link->depth > 0;
        character->state.has_manual_items |= mu_item_at(world, i)->wanted_level >= 0;
    }
    character->radius += pose_margin(world, character_index, longest);
}

float mu_character_sphere(const muster_world *world, uint32_t index, mu_vec3 *centre) {
    const mu_character *character = mu_character_at(world, index);
    mu_matrix to_world = mu_matrix_from_transform(&character->transform);
    *centre = mu_matrix_point(&to_world, mu_asset_of(world, index)->info.bounds_centre);
    return character->radius * mu_largest_magnitude(character->transform.scale);
}

static mu_bounds include_character(const muster_world *world, uint32_t index, mu_bounds bounds) {
    mu_vec3 centre;
    float radius = mu_character_sphere(world, index, &centre);
    bounds = mu_bounds_include(bounds, mu_add_scaled(centre, mu_v3(1, 1, 1), radius));
    return mu_bounds_include(bounds, mu_add_scaled(centre, mu_v3(1, 1, 1), -radius));
}

bool muster_get_bounds(const muster_world *world, muster_character character, muster_bounds *bounds) {
    if (!mu_character_find(world, character)) {
        return false;
    }
    mu_bounds found = include_character(world, character.index, mu_bounds_empty());
    *bounds = (muster_bounds){found.min, found.max};
    return true;
}

bool muster_get_world_bounds(const muster_world *world, muster_bounds *bounds) {
    mu_bounds found = mu_bounds_empty();
    for (uint32_t index = 0; index < mu_pool_end(&world->characters.pool); index++) {
        if (mu_character_at(world, index)->state.alive) {
            found = include_character(world, index, found);
        }
    }
    if (found.min.x > found.max.x) {
        return false;
    }
    *bounds = (muster_bounds){found.min, found.max};
    return true;
}
