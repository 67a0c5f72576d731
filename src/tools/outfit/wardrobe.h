// A wardrobe as its file describes it, before any model is read. docs/outfits.md gives the format.
// Every struct that has a name starts with it, for mu_names.
#ifndef MU_TOOLS_OUTFIT_WARDROBE_H
#define MU_TOOLS_OUTFIT_WARDROBE_H

#include "runtime/outfit/rules.h"
#include "tools/model/model.h"
#include "tools/support/platform.h"

#define MU_BODY 0 // the body is a wardrobe's first part

// Where something was written, for errors that only the models reveal: "file:line", or an option.
typedef const char *mu_origin;

// Some of one part's surface: what passes every test that is given. With none, all of it.
typedef struct mu_region {
    mu_origin origin;
    uint32_t of;           // the part
    const char *name;      // NULL, or a mesh or else a bone
    mu_string_list bones;  // patterns; one that ends in '+' takes the bones below it too
    mu_string_list meshes; // patterns
    mu_string_list materials;
    const char *mask; // NULL, or the path of an image over the first texture coordinates
    bool has_box;
    mu_bounds box; // in the rest pose
    bool overlap;  // what lies alongside the part that names the region
    bool capped;   // replaced rather than hidden: the opening is closed
} mu_region;

typedef MU_LIST(mu_region) mu_region_list;

// The maps of a material that a variant can replace, and that the atlas holds.
typedef enum mu_material_map {
    MU_MAP_BASE_COLOUR,
    MU_MAP_METALLIC_ROUGHNESS,
    MU_MAP_NORMAL,
    MU_MAP_OCCLUSION,
    MU_MAP_EMISSIVE,
    MU_MAP_DYE_MASK, // the bake's own
    MU_MAP_COUNT
} mu_material_map;

static const char *const mu_map_slots[MU_MAP_COUNT] = {MU_SLOT_BASE_COLOUR, MU_SLOT_METALLIC_ROUGHNESS,
                                                       MU_SLOT_NORMAL,      MU_SLOT_OCCLUSION,
                                                       MU_SLOT_EMISSIVE,    "muster/dyeMask"};

// A model to wear. A texture variant is a part too, with no model: while it is worn, copies of some
// triangles show its textures.
typedef struct mu_wardrobe_part {
    const char *name;
    mu_origin origin;
    const char *path;      // NULL for a variant
    mu_string_list meshes; // patterns; empty for all of the file
    mu_string_list excluded_meshes;
    uint32_t layer; // it can cover parts of lower layers; the body's is 0
    bool covers;
    bool wrapped;   // even if it has weights of its own
    bool left_out;  // of the fit, since the one look that is wanted lacks it
    float priority; // for texels in the atlas
    mu_region_list removes;
    const char *maps[MU_MAP_COUNT]; // a variant's images; NULL keeps the material's own
} mu_wardrobe_part;

// Which pixels of its regions a colour changes, and how.
typedef struct mu_wardrobe_dye {
    mu_dye_mode mode;
    const char *mask; // NULL, or the path of an image
    uint32_t mask_channel;
    bool has_key; // only pixels near `key` are replaced
    mu_look_value key;
    float tolerance;
} mu_wardrobe_dye;

// A texture variant is an option with regions, and a tag is a bool with no parts.
typedef struct mu_wardrobe_parameter {
    const char *name;
    mu_origin origin;
    mu_look_type type;
    mu_look_value initial;
    MU_LIST(uint32_t) parts; // an option's choices after "none", or all that a bool shows
    const char *morph;
    bool morph_is_optional; // a part that was left out may be the only one that has it
    float range[2];
    mu_region_list regions; // what a colour tints, or a variant retextures
    mu_wardrobe_dye dye;
} mu_wardrobe_parameter;

typedef struct mu_wardrobe_container {
    const char *name;
    uint32_t first_slot;
    uint32_t slot_count;
} mu_wardrobe_container;

// One slot of one container. The order of the slots is the order in which items write.
typedef struct mu_wardrobe_slot {
    const char *name;
    uint32_t container;
} mu_wardrobe_slot;

// A filter is stored as its result: a flag per slot.
typedef const bool *mu_slot_filter;

typedef struct mu_wardrobe_visual {
    mu_origin origin;
    const char *path;
    const char *socket;
    mu_transform offset;
    mu_slot_filter filter;
} mu_wardrobe_visual;

typedef struct mu_wardrobe_write {
    uint32_t parameter;
    mu_look_value value;
    mu_slot_filter filter;
} mu_wardrobe_write;

typedef struct mu_wardrobe_item {
    const char *name;
    MU_LIST(mu_wardrobe_visual) visuals;
    MU_LIST(mu_wardrobe_write) writes;
    mu_slot_filter fills; // NULL, or the slots that it takes up together, in one container
} mu_wardrobe_item;

// A file that the wardrobe's own file names.
typedef struct mu_wardrobe_link {
    mu_origin origin;
    const char *path;
} mu_wardrobe_link;

typedef struct mu_wardrobe {
    mu_arena arena;
    const char *path;
    const char *controller; // a path, or NULL
    mu_origin levels_origin;
    bool default_levels;
    bool auto_levels;      // it comes before the other two
    mu_string_list levels; // as for `muster lod --level`
    uint32_t atlas_side;   // at most this many pixels
    MU_LIST(mu_wardrobe_part) parts;
    MU_LIST(mu_wardrobe_parameter) parameters;
    MU_LIST(mu_wardrobe_container) containers;
    MU_LIST(mu_wardrobe_slot) slots;
    MU_LIST(mu_wardrobe_item) items;
    MU_LIST(mu_stored_rule) rules;
    MU_LIST(mu_rule_term) rule_terms;
    MU_LIST(mu_part_tag) part_tags;
    MU_LIST(mu_stored_swatch) swatches;
    mu_slot_filter required;         // NULL, or the slots that a random look fills
    const mu_look_value *only_look;  // NULL, or the one look that it is fitted for
    MU_LIST(mu_wardrobe_link) links; // the body is the first
} mu_wardrobe;

// A body and nothing else. Clear the wardrobe's arena whether or not any of these succeeds.
bool mu_wardrobe_init(muster_job *job, const char *body_path, mu_wardrobe *wardrobe);
bool mu_wardrobe_read(muster_job *job, const char *path, mu_wardrobe *wardrobe);
bool mu_wardrobe_parse(muster_job *job, const char *path, mu_bytes bytes, mu_wardrobe *wardrobe);

// Uses another body than the file names. `path` must outlive the wardrobe.
void mu_wardrobe_set_body(mu_wardrobe *wardrobe, const char *path);

// Fails if the wardrobe's file names one outside its own folder tree.
bool mu_wardrobe_check_links(muster_job *job, const mu_wardrobe *wardrobe);

// Adds a part, named after its file, that is always worn.
bool mu_wardrobe_add_part(muster_job *job, mu_wardrobe *wardrobe, const char *path);

// A region of the body in its short form: "all", "overlap", "box:X,Y,Z,X,Y,Z", a mesh or a bone.
// `text` and `origin` must outlive it.
bool mu_region_from_text(muster_job *job, const char *text, mu_origin origin, mu_region *region);

static inline bool mu_wardrobe_is_dye(const mu_wardrobe_parameter *parameter) {
    return parameter->dye.mode != MU_DYE_NONE;
}

static inline bool mu_wardrobe_is_tag(const mu_wardrobe_parameter *parameter) {
    return parameter->type == MU_LOOK_BOOL && parameter->parts.count == 0;
}

static inline bool mu_wardrobe_part_has_model(const mu_wardrobe_part *part) {
    return part->path && !part->left_out;
}

// Writes per part the option that alone can show it, or MUSTER_NONE. Two parts of one option are never worn
// together.
void mu_wardrobe_find_options(const mu_wardrobe *wardrobe, uint32_t *options);

// Leaves out of the fit all that the look lacks. `look` must outlive the wardrobe.
void mu_wardrobe_keep_look(mu_wardrobe *wardrobe, const mu_look_value *look);

// Whether any of the item's visuals or writes applies in the slot.
bool mu_wardrobe_item_has_effect(const mu_wardrobe_item *item, uint32_t slot);

// An item that is somewhere.
typedef struct mu_item_placement {
    uint32_t item;
    uint32_t slot;
} mu_item_placement;

// Reads "ITEM" or "ITEM@CONTAINER/SLOT". Without a slot, it takes the first that a filter of the
// item passes, preferring one that is not among the `taken`.
bool mu_wardrobe_place_item(muster_job *job, const mu_wardrobe *wardrobe, const char *text,
                            const mu_item_placement *taken, size_t taken_count, mu_item_placement *placed);

// The item that has its effects in a slot, or NULL. An item takes the place of any before it that is in its
// way.
const mu_wardrobe_item *mu_wardrobe_item_at(const mu_wardrobe *wardrobe, const mu_item_placement *placed,
                                            size_t count, uint32_t slot);

// Writes a value for each parameter: the defaults, then the items by slot.
void mu_wardrobe_resolve_look(const mu_wardrobe *wardrobe, const mu_item_placement *placed,
                              size_t placed_count, mu_look_value *look);

// The second of those steps alone.
void mu_wardrobe_apply_items(const mu_wardrobe *wardrobe, const mu_item_placement *placed,
                             size_t placed_count, mu_look_value *look);

// Writes a flag per part. A part that no parameter or swap names is worn, unless a rule takes it off.
void mu_wardrobe_find_worn(const mu_wardrobe *wardrobe, const mu_look_value *look, bool *worn);

#endif
