#include "view/render/program.h"

#include <string.h>

#define MAX_PIECES 8

// The build makes a row of each file in shaders/.
static const struct {
    const char *name;
    const unsigned char *text;
} shader_files[] = {
#include "shader_files.inc"
};

static const char *shader_text(const char *name) {
    for (size_t i = 0; i < COUNT(shader_files); i++) {
        if (strcmp(shader_files[i].name, name) == 0) {
            return (const char *)shader_files[i].text;
        }
    }
    give_up("the shader %s was not built in", name);
}

static void add_stage(GLuint program, GLenum stage, const char *defines, const char *const *files) {
    const char *pieces[MAX_PIECES] = {"#version 330 core\n",
                                      stage == GL_VERTEX_SHADER ? "#define VERTEX\n" : "#define FRAGMENT\n",
                                      defines};
    GLsizei count = 3;
    for (; *files && count < MAX_PIECES; files++) {
        pieces[count++] = shader_text(*files);
    }
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, count, pieces, NULL);
    glCompileShader(shader);
    GLint compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[1024];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        give_up("the graphics driver refused %s: %s", files[-1], log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

void program_use_units(GLuint program) {
    static const char *const sampler_names[UNIT_COUNT] = {
        "base_colour_map", "metallic_roughness_map", "normal_map",       "emissive_map", "dye_mask",
        "shadow_map",      "muster_palettes",        "muster_instances", "muster_morphs"};
    glUseProgram(program);
    for (int unit = 0; unit < UNIT_COUNT; unit++) {
        uniform_int(program, sampler_names[unit], unit);
    }
}

GLuint program_build(const char *defines, const char *const *files) {
    GLuint program = glCreateProgram();
    add_stage(program, GL_VERTEX_SHADER, defines, files);
    add_stage(program, GL_FRAGMENT_SHADER, defines, files);
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[1024];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        give_up("the graphics driver could not link a shader: %s", log);
    }
    program_use_units(program);
    return program;
}

void uniform_int(GLuint program, const char *name, int value) {
    glUniform1i(glGetUniformLocation(program, name), value);
}

void uniform_float(GLuint program, const char *name, float value) {
    glUniform1f(glGetUniformLocation(program, name), value);
}

void uniform_vec3(GLuint program, const char *name, vec3 value) {
    glUniform3f(glGetUniformLocation(program, name), value.x, value.y, value.z);
}

void uniform_mat4(GLuint program, const char *name, const mat4 *value) {
    glUniformMatrix4fv(glGetUniformLocation(program, name), 1, GL_TRUE, value->m[0]);
}
