// Visibility. What is never shown is no part of the character. A rigid mesh that takes show and hide is
// scaled to nothing meanwhile, as engines and glTF can play.
#include "tools/io/fbx/reader.h"
#include "tools/support/text.h"

// The lowest and the highest, at rest and in all takes.
static bool find_range(mu_fbx_reader *reader, const mu_fbx_node *fbx_node, double range[2]) {
    const mu_fbx_links *links = &fbx_node->object->members;
    range[0] = range[1] = fbx_node->vectors.of[MU_FBX_VISIBILITY][0];
    for (size_t i = 0; i < links->count; i++) {
        const mu_fbx_link *link = &links->items[i];
        const mu_fbx_object *curve = mu_fbx_is(link->property, "Visibility")
                                         ? mu_fbx_first_linked(&link->other->members, "AnimationCurve", NULL)
                                         : NULL;
        if (curve && !mu_fbx_include_range(reader, curve->record, "KeyValueFloat", range)) {
            return false;
        }
    }
    return true;
}

// Blender marks every object as inheriting, though none does there.
static bool inherits(const mu_fbx_reader *reader, const mu_fbx_node *fbx_node) {
    return fbx_node->parent != MU_NONE && !mu_text_starts_with(reader->creator, "Blender") &&
           mu_fbx_property_integer(fbx_node->object, "Visibility Inheritance", 1);
}

static bool is_rigid_leaf(const mu_fbx_node *fbx_node) {
    const mu_fbx_object *geometry = mu_fbx_node_geometry(fbx_node);
    return geometry && !mu_fbx_first_linked(&geometry->members, "Deformer", "Skin") &&
           !mu_fbx_first_linked(&fbx_node->object->members, "Model", NULL) &&
           !mu_fbx_first_linked(&fbx_node->object->owners, "Deformer", "Cluster");
}

// Artists switch display layers off while they work, and engines ignore them.
static void warn_of_hidden_layers(const mu_fbx_reader *reader) {
    for (const mu_fbx_node *node = reader->fbx_nodes; node < reader->fbx_nodes + reader->fbx_node_count;
         node++) {
        const mu_fbx_object *layer = mu_fbx_first_linked(&node->object->owners, "CollectionExclusive", NULL);
        if (layer && !node->is_hidden && mu_fbx_node_geometry(node) &&
            !mu_fbx_property_integer(layer, "Show", 1)) {
            mu_warn(reader->job,
                    "%s: '%s' counts as shown, though its display layer '%s' is hidden; to leave it out, "
                    "hide the mesh itself",
                    reader->model->path, node->object->name, layer->name);
            return;
        }
    }
}

bool mu_fbx_read_visibility(mu_fbx_reader *reader) {
    bool *blinks = MU_NEW(&reader->arena, bool, reader->fbx_node_count); // and no scale stands for that
    const char *first_blinking = NULL;
    for (size_t i = 0; blinks && i < reader->fbx_node_count; i++) {
        int32_t index = reader->order[i];
        mu_fbx_node *fbx_node = &reader->fbx_nodes[index];
        double range[2];
        if (!find_range(reader, fbx_node, range)) {
            return false;
        }
        bool from_parent = inherits(reader, fbx_node);
        bool changes = range[0] <= 0 && range[1] > 0;
        fbx_node->is_hidden = range[1] <= 0 || (from_parent && reader->fbx_nodes[fbx_node->parent].is_hidden);
        fbx_node->hides_by_scale = changes && is_rigid_leaf(fbx_node);
        blinks[index] = (changes && !fbx_node->hides_by_scale) || (from_parent && blinks[fbx_node->parent]);
        if (!first_blinking && blinks[index] && !fbx_node->is_hidden && mu_fbx_node_geometry(fbx_node)) {
            first_blinking = fbx_node->object->name;
        }
    }
    warn_of_hidden_layers(reader);
    if (first_blinking) {
        mu_warn(reader->job,
                "%s: a take shows or hides '%s', which stays shown, since only a lone rigid mesh can follow "
                "that; scale its bones to zero instead",
                reader->model->path, first_blinking);
    }
    return mu_job_check(reader->job, &reader->arena);
}
