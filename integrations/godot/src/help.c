// A class's tables as the XML of Godot's class reference.
#include "signature.h"

static void add(gd_variant lines, gd_variant line) {
    GD_CALL(lines, "push_back", line);
}

static void add_element(gd_variant lines, const char *tag, const char *attributes, const char *text) {
    add(lines, gd_format("<%s%s>", tag, attributes));
    add(lines, gd_call(gd_string(text), "xml_escape"));
    add(lines, gd_format("</%s>", tag));
}

static void add_methods(gd_variant lines, const char *tag, const method_row *table) {
    for (const method_row *row = table; row && row->signature; row++) {
        if (!row->help) {
            continue;
        }
        signature read = read_signature(row->signature);
        add(lines,
            gd_format("<%s name=\"%s\"><return type=\"%s\"/>", tag, read.result.name, read.result.type_name));
        for (uint32_t i = 0; i < read.count; i++) {
            add(lines, gd_format("<param index=\"%u\" name=\"%s\" type=\"%s\"/>", i, read.arguments[i].name,
                                 read.arguments[i].type_name));
        }
        add_element(lines, "description", "", row->help);
        add(lines, gd_format("</%s>", tag));
    }
}

void register_help(const class_row *row) {
    gd_variant lines = gd_empty(GD_TYPE(PACKED_STRING_ARRAY));
    add(lines, gd_format("<?xml version=\"1.0\" encoding=\"UTF-8\"?><class name=\"%s\" inherits=\"%s\">",
                         row->name, row->parent));
    add_element(lines, "brief_description", "", row->brief);
    add_element(lines, "description", "", row->help);
    add(lines, gd_string("<methods>"));
    for (const method_row *const *table = row->methods; *table; table++) {
        add_methods(lines, "method", *table);
    }
    add(lines, gd_string("</methods><signals>"));
    add_methods(lines, "signal", row->signals);
    add(lines, gd_string("</signals><members>"));
    for (const property_row *property = row->properties; property && property->declaration; property++) {
        declaration declared = read_declaration(property->declaration);
        gd_variant attributes = gd_format(" name=\"%s\" type=\"%s\"", declared.name, declared.type_name);
        add_element(lines, "member", gd_to_text(attributes), property->help);
    }
    add(lines, gd_string("</members><constants>"));
    for (const constant_row *constant = row->constants; constant && constant->name; constant++) {
        gd_variant attributes = gd_format(" name=\"%s\" value=\"%d\"", constant->name, (int)constant->value);
        add_element(lines, "constant", gd_to_text(attributes), constant->help);
    }
    add(lines, gd_string("</constants></class>"));
    GDExtensionsInterfaceEditorHelpLoadXmlFromUtf8Chars load =
        (GDExtensionsInterfaceEditorHelpLoadXmlFromUtf8Chars)(void (*)(void))godot.get_proc_address(
            "editor_help_load_xml_from_utf8_chars");
    load(gd_to_text(GD_CALL(gd_string(""), "join", lines)));
}
