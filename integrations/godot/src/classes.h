// The add-on's native classes.
#ifndef MUSTER_GODOT_CLASSES_H
#define MUSTER_GODOT_CLASSES_H

#include "binding.h"

extern const class_row asset_class;
extern const class_row loader_class;
extern const class_row crowd_class;

// The names of one type in an asset, as a PackedStringArray.
gd_variant list_names(const muster_asset *asset, muster_name_type type);

// The path of a MusterAsset, or else words that stand for it in a message.
const char *asset_label(gd_variant resource);

#endif
