// Shader programs, from the files in shaders/ that the build embeds.
#ifndef VIEW_PROGRAM_H
#define VIEW_PROGRAM_H

#include "view/support.h"

#include <epoxy/gl.h>

// Texture units.
enum {
    BASE_COLOUR_UNIT,
    METALLIC_ROUGHNESS_UNIT,
    NORMAL_UNIT,
    EMISSIVE_UNIT,
    DYE_MASK_UNIT,
    SHADOW_UNIT,
    PALETTE_UNIT,
    INSTANCE_UNIT,
    MORPH_UNIT,
    UNIT_COUNT
};

// Joins `defines` and the named files, which end with NULL, and compiles that text twice: with VERTEX
// defined, and with FRAGMENT.
GLuint program_build(const char *defines, const char *const *files);

// Uses the program, and points its samplers at their units. program_build() has done this once.
void program_use_units(GLuint program);

// These set a uniform of the program in use.
void uniform_int(GLuint program, const char *name, int value);
void uniform_float(GLuint program, const char *name, float value);
void uniform_vec3(GLuint program, const char *name, vec3 value);
void uniform_mat4(GLuint program, const char *name, const mat4 *value);

#endif
