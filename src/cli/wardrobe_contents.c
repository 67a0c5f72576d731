#include "cli/wardrobe_contents.h"

#include "cli/json.h"

static json_t *name_at(cli *call, const mu_wardrobe_asset *wardrobe, mu_text_offset offset) {
    return cli_json_text(call, wardrobe->text + offset);
}

json_t *cli_describe_wardrobe(cli *call, const mu_wardrobe_asset *wardrobe) {
    json_t *slots = json_array();
    json_t *items = json_array();
    json_t *parameters = json_array();
    for (uint32_t i = 0; i < wardrobe->slot_names.count; i++) {
        const mu_stored_slot *place = &wardrobe->slots[i];
        cli_json_append(&slots, json_pack("{so so}", "container", name_at(call, wardrobe, place->container),
                                          "slot", name_at(call, wardrobe, place->slot)));
    }
    for (uint32_t i = 0; i < wardrobe->item_names.count; i++) {
        cli_json_append(&items, name_at(call, wardrobe, wardrobe->items[i].name));
    }
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        const mu_stored_parameter *parameter = &wardrobe->parameters[i];
        cli_json_append(&parameters, json_pack("{so ss}", "name", name_at(call, wardrobe, parameter->name),
                                               "type", mu_look_type_names[parameter->type]));
    }
    return json_pack("{so so so}", "slots", slots, "items", items, "parameters", parameters);
}

void cli_print_wardrobe(cli *call, const mu_wardrobe_asset *wardrobe) {
    const char *text = wardrobe->text;
    for (uint32_t i = 0; i < wardrobe->slot_names.count; i++) {
        cli_print_heading(call, i, "Containers and slots");
        cli_print(call, "  %s/%s", text + wardrobe->slots[i].container, text + wardrobe->slots[i].slot);
    }
    for (uint32_t i = 0; i < wardrobe->item_names.count; i++) {
        cli_print_heading(call, i, "Items");
        cli_print(call, "  %s", text + wardrobe->items[i].name);
    }
    for (uint32_t i = 0; i < wardrobe->parameter_count; i++) {
        const mu_stored_parameter *parameter = &wardrobe->parameters[i];
        cli_print_heading(call, i, "Parameters of the look");
        cli_print(call, "  %s (%s)", text + parameter->name, mu_look_type_names[parameter->type]);
    }
}
