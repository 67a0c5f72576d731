#include "view/render/renderer.h"

#include "view/render/resources.h"
#include "view/render/textures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHADOW_SIDE 2048
#define MAX_INFLUENCES 8
#define INSTANCE_SIZE 128 // bytes that skinning.glsl reads

_Static_assert(sizeof(muster_instance) >= INSTANCE_SIZE, "skinning.glsl steps by this size");

typedef enum render_pass {
    SHADOW_PASS,
    COLOUR_PASS,
    MOTION_PASS,
    WIRE_PASS,
    PASS_COUNT
} render_pass;

typedef struct mark_end {
    vec3 position;
    vec3 colour;
} mark_end;

// A buffer that shaders read as a texture.
typedef struct table {
    GLuint buffer;
    GLuint texture;
    size_t capacity; // bytes
} table;

struct renderer {
    const muster_world *world;
    resources cache;
    texture_cache textures;
    table palettes;
    table instances;
    char *staged_instances;
    size_t staged_capacity;
    GLuint surfaces[PASS_COUNT][MAX_INFLUENCES + 1][2][2]
                   [2]; // built on first use; then by morphs, alpha and dyes
    GLuint backdrop;
    GLuint shadow_map;
    GLuint shadow_framebuffer;
    GLuint empty_layout;
    GLuint mark_program;
    GLuint mark_layout;
    GLuint mark_buffer;
    mark_end *marks;
    size_t mark_count;
    size_t mark_capacity;
};

// What the passes of one picture share.
typedef struct shot {
    const muster_frame *frame;
    const muster_view *views;
    const render_options *options;
    mat4 projections[VIEW_COUNT];
} shot;

static void create_shadow_map(renderer *gpu) {
    glGenTextures(1, &gpu->shadow_map);
    glActiveTexture(GL_TEXTURE0 + SHADOW_UNIT);
    glBindTexture(GL_TEXTURE_2D, gpu->shadow_map);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT16, SHADOW_SIDE, SHADOW_SIDE, 0, GL_DEPTH_COMPONENT,
                 GL_UNSIGNED_SHORT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glGenFramebuffers(1, &gpu->shadow_framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, gpu->shadow_framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, gpu->shadow_map, 0);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

static table create_table(int unit, GLenum format) {
    table made = {0};
    glGenBuffers(1, &made.buffer);
    glGenTextures(1, &made.texture);
    glBindBuffer(GL_TEXTURE_BUFFER, made.buffer);
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_BUFFER, made.texture);
    glTexBuffer(GL_TEXTURE_BUFFER, format, made.buffer);
    return made;
}

renderer *renderer_create(void) {
    renderer *gpu = allocate(1, sizeof *gpu);
    gpu->palettes = create_table(PALETTE_UNIT, GL_RGBA32F);
    gpu->instances = create_table(INSTANCE_UNIT, GL_RGBA32UI);
    create_shadow_map(gpu);
    gpu->backdrop = program_build("", (const char *[]){"light.glsl", "backdrop.glsl", NULL});
    glGenVertexArrays(1, &gpu->empty_layout);

    gpu->mark_program = program_build("", (const char *[]){"marks.glsl", NULL});
    glGenVertexArrays(1, &gpu->mark_layout);
    glGenBuffers(1, &gpu->mark_buffer);
    glBindVertexArray(gpu->mark_layout);
    glBindBuffer(GL_ARRAY_BUFFER, gpu->mark_buffer);
    for (GLuint attribute = 0; attribute < 2; attribute++) {
        glEnableVertexAttribArray(attribute);
        glVertexAttribPointer(attribute, 3, GL_FLOAT, GL_FALSE, sizeof(mark_end),
                              (void *)(attribute * sizeof(vec3)));
    }
    return gpu;
}

// The rest goes with the OpenGL context.
void renderer_destroy(renderer *gpu) {
    resources_clear(&gpu->cache);
    textures_clear(&gpu->textures);
    free(gpu->staged_instances);
    free(gpu->marks);
    free(gpu);
}

// Binds the table's buffer. True if it had to grow, which loses what it held.
static bool reserve_table(table *target, size_t size) {
    glBindBuffer(GL_TEXTURE_BUFFER, target->buffer);
    if (size <= target->capacity) {
        return false;
    }
    GLint most_texels;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &most_texels);
    if (size / 16 > (size_t)most_texels) {
        give_up("the frame needs a buffer texture of %zu MiB, which is more than this GPU has", size >> 20);
    }
    target->capacity = size + size / 4;
    glBufferData(GL_TEXTURE_BUFFER, (GLsizeiptr)target->capacity, NULL, GL_DYNAMIC_DRAW);
    return true;
}

static void upload_palettes(renderer *gpu, const muster_frame *frame) {
    size_t size = frame->palette_count * sizeof(muster_matrix);
    if (reserve_table(&gpu->palettes, size)) {
        glBufferSubData(GL_TEXTURE_BUFFER, 0, (GLsizeiptr)size, frame->palettes);
    } else if (frame->changed_count > 0) {
        // One mapping, since a crowd changes thousands of ranges.
        muster_matrix *mapped = glMapBufferRange(GL_TEXTURE_BUFFER, 0, (GLsizeiptr)size, GL_MAP_WRITE_BIT);
        if (!mapped) {
            give_up("the GPU is out of memory");
        }
        for (const muster_range *range = frame->changed; range < frame->changed + frame->changed_count;
             range++) {
            memcpy(mapped + range->first, frame->palettes + range->first, range->count * sizeof *mapped);
        }
        glUnmapBuffer(GL_TEXTURE_BUFFER);
    }
}

void renderer_receive(renderer *gpu, const muster_world *world, const muster_frame *frame) {
    gpu->world = world;
    upload_palettes(gpu, frame);
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const muster_event *event = muster_frame_event(frame, i);
        if (event->type == MUSTER_EVENT_MESHES_RETIRED) {
            resources_retire_meshes(&gpu->cache, event->mesh_id, (uint32_t)event->value);
        } else if (event->type == MUSTER_EVENT_IMAGES_RETIRED) {
            textures_retire(&gpu->textures, event->image_id, (uint32_t)event->value);
        }
    }
}

// A copy in the shader's layout, with false colours for tints if they were asked for.
static const void *stage_instances(renderer *gpu, const shot *shown) {
    const muster_frame *frame = shown->frame;
    gpu->staged_instances =
        reserve(gpu->staged_instances, &gpu->staged_capacity, frame->instance_count, INSTANCE_SIZE);
    for (uint32_t i = 0; i < frame->instance_count; i++) {
        muster_instance instance = *muster_frame_instance(frame, i);
        if (shown->options->false_colour) {
            instance.tint = shown->options->false_colour(shown->options->user, &instance);
        }
        memcpy(gpu->staged_instances + (size_t)i * INSTANCE_SIZE, &instance, INSTANCE_SIZE);
    }
    return gpu->staged_instances;
}

static void upload_instances(renderer *gpu, const shot *shown) {
    size_t size = (size_t)shown->frame->instance_count * INSTANCE_SIZE;
    if (size > 0) {
        bool as_they_are = shown->frame->instance_stride == INSTANCE_SIZE && !shown->options->false_colour;
        reserve_table(&gpu->instances, size);
        glBufferSubData(GL_TEXTURE_BUFFER, 0, (GLsizeiptr)size,
                        as_they_are ? shown->frame->instances : stage_instances(gpu, shown));
    }
}

static void set_light(GLuint program, const shot *shown) {
    const muster_view *sun = &shown->views[SHADOW_VIEW];
    const muster_view *eye = &shown->views[CAMERA_VIEW];
    uniform_vec3(program, "eye", eye->position);
    uniform_vec3(program, "forward", add_scaled((vec3){0}, view_get_axes(eye).back, -1));
    uniform_vec3(program, "focus", shown->options->focus);
    uniform_vec3(program, "to_sun", view_get_axes(sun).back);
    uniform_mat4(program, "shadow_matrix", &shown->projections[SHADOW_VIEW]);
    uniform_float(program, "shadow_texel", 2 * sun->half_height / SHADOW_SIDE);
    // With no perspective there is no horizon, and a ground that did not fade would look like a wall.
    uniform_float(program, "haze_distance", (eye->vertical_fov > 0 ? 110 : 2.4F) * shown->options->unit);
}

// Plain white would hide the shading, and a garment on a body of the same. Such meshes show as clay.
static const muster_material *material_of(const muster_batch *batch, const gpu_mesh *mesh) {
    static const muster_material body = {
        .base_colour = {0.55F, 0.52F, 0.48F, 1}, .roughness = 0.7F, .double_sided = true};
    static const muster_material garment = {
        .base_colour = {0.16F, 0.3F, 0.55F, 1}, .roughness = 0.7F, .double_sided = true};
    const muster_material *own = batch->mesh->material;
    const float *colour = own->base_colour;
    bool white = colour[0] + colour[1] + colour[2] + colour[3] == 4;
    bool glows = own->emissive[0] + own->emissive[1] + own->emissive[2] > 0;
    bool mapped = own->base_colour_texture.image || own->normal_texture.image;
    if (!white || glows || mapped || mesh->has_colours) {
        return own;
    }
    return batch->dynamic || batch->first_entry > 0 ? &garment : &body;
}

static void set_material(renderer *gpu, GLuint program, const muster_material *material) {
    const muster_texture *textures[] = {&material->base_colour_texture, &material->metallic_roughness_texture,
                                        &material->normal_texture, &material->emissive_texture};
    for (int unit = BASE_COLOUR_UNIT; unit <= EMISSIVE_UNIT; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        textures_bind(&gpu->textures, gpu->world, textures[unit],
                      unit == BASE_COLOUR_UNIT || unit == EMISSIVE_UNIT);
    }
    glUniform4fv(glGetUniformLocation(program, "base_colour"), 1, material->base_colour);
    glUniform3fv(glGetUniformLocation(program, "emissive"), 1, material->emissive);
    uniform_float(program, "metallic", material->metallic);
    uniform_float(program, "roughness", material->roughness);
    uniform_float(program, "alpha_cutoff",
                  material->alpha_mode == MUSTER_ALPHA_MASK ? material->alpha_cutoff : -1);
    uniform_int(program, "has_normal_map", material->normal_texture.image != NULL);
    if (material->double_sided) {
        glDisable(GL_CULL_FACE);
    } else {
        glEnable(GL_CULL_FACE);
    }
}

static GLuint surface_program(renderer *gpu, render_pass pass, const muster_batch *batch) {
    static const char *const pass_names[PASS_COUNT] = {"SHADOW", "COLOUR", "MOTION", "WIRE"};
    uint32_t influences = batch->dynamic ? 0 : batch->mesh->influence_count;
    bool morphs = !batch->dynamic && batch->mesh->morph_target_count > 0;
    bool cut_out = pass != WIRE_PASS && batch->mesh->material->alpha_mode != MUSTER_ALPHA_OPAQUE;
    bool dyes = pass == COLOUR_PASS && batch->mesh->dyes;
    GLuint *program = &gpu->surfaces[pass][influences][morphs][cut_out][dyes];
    if (!*program) {
        char defines[128];
        snprintf(defines, sizeof defines, "#define %s\n#define MUSTER_INFLUENCES %u\n%s%s%s",
                 pass_names[pass], influences, morphs ? "#define MUSTER_MORPHS\n" : "",
                 cut_out ? "#define CUT_OUT\n" : "", dyes ? "#define DYES\n" : "");
        *program =
            program_build(defines, (const char *[]){"skinning.glsl", "light.glsl", "surface.glsl", NULL});
    }
    return *program;
}

static void draw_batches(renderer *gpu, const shot *shown, render_pass pass) {
    uint32_t view = pass == SHADOW_PASS ? SHADOW_VIEW : CAMERA_VIEW;
    for (uint32_t i = 0; i < shown->frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(shown->frame, i);
        if (batch->view != view) {
            continue;
        }
        GLuint program = surface_program(gpu, pass, batch);
        glUseProgram(program);
        set_light(program, shown);
        uniform_mat4(program, "view_projection", &shown->projections[view]);
        uniform_int(program, "false_colour", shown->options->false_colour != NULL);
        uniform_int(program, "dynamic", batch->dynamic != NULL);
        uniform_int(program, "muster_first_instance", (int)batch->first_instance);
        uniform_int(program, "muster_first_entry", (int)batch->first_entry);
        glActiveTexture(GL_TEXTURE0 + MORPH_UNIT);
        const gpu_mesh *mesh = resources_bind_mesh(&gpu->cache, batch);
        set_material(gpu, program, material_of(batch, mesh));
        if (batch->mesh->dye_mask) {
            glActiveTexture(GL_TEXTURE0 + DYE_MASK_UNIT);
            textures_bind(&gpu->textures, gpu->world, batch->mesh->dye_mask, false);
        }
        GLenum index_type = batch->mesh->index_size == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT;
        glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)batch->mesh->index_count, index_type, NULL,
                                (GLsizei)batch->instance_count);
    }
}

static void draw_shadows(renderer *gpu, const shot *shown) {
    GLint target;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &target);
    glBindFramebuffer(GL_FRAMEBUFFER, gpu->shadow_framebuffer);
    glViewport(0, 0, SHADOW_SIDE, SHADOW_SIDE);
    glClear(GL_DEPTH_BUFFER_BIT);
    glPolygonOffset(1.5F, 2);
    glEnable(GL_POLYGON_OFFSET_FILL);
    draw_batches(gpu, shown, SHADOW_PASS);
    glDisable(GL_POLYGON_OFFSET_FILL);
    glBindFramebuffer(GL_FRAMEBUFFER, (GLuint)target);
}

static void draw_backdrop(const renderer *gpu, const shot *shown) {
    const muster_view *eye = &shown->views[CAMERA_VIEW];
    view_axes axes = view_get_axes(eye);
    float half_height = eye->vertical_fov > 0 ? tanf(eye->vertical_fov / 2) : eye->half_height;
    glUseProgram(gpu->backdrop);
    set_light(gpu->backdrop, shown);
    uniform_vec3(gpu->backdrop, "right", add_scaled((vec3){0}, axes.right, half_height * eye->aspect));
    uniform_vec3(gpu->backdrop, "up", add_scaled((vec3){0}, axes.up, half_height));
    uniform_int(gpu->backdrop, "orthographic", !(eye->vertical_fov > 0));
    uniform_float(gpu->backdrop, "ground_height", shown->options->ground_height);
    uniform_float(gpu->backdrop, "stone_size", 0.45F * shown->options->unit);
    glBindVertexArray(gpu->empty_layout);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

static void draw_wires(renderer *gpu, const shot *shown) {
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glPolygonOffset(-1, -2);
    glEnable(GL_POLYGON_OFFSET_LINE);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    draw_batches(gpu, shown, WIRE_PASS);
    glDisable(GL_BLEND);
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
}

void renderer_mark(renderer *gpu, const muster_matrix *axes, float length) {
    static const vec3 colours[3] = {{1, 0.2F, 0.2F}, {0.2F, 1, 0.2F}, {0.2F, 0.6F, 1}};
    gpu->marks = reserve(gpu->marks, &gpu->mark_capacity, gpu->mark_count + 6, sizeof(mark_end));
    vec3 origin = matrix_column(axes, 3);
    for (int i = 0; i < 3; i++) {
        vec3 axis = matrix_column(axes, i);
        gpu->marks[gpu->mark_count++] = (mark_end){origin, colours[i]};
        gpu->marks[gpu->mark_count++] =
            (mark_end){add_scaled(origin, axis, length / sqrtf(dot(axis, axis))), colours[i]};
    }
}

void renderer_clear_marks(renderer *gpu) {
    gpu->mark_count = 0;
}

static void draw_marks(const renderer *gpu, const shot *shown) {
    glDisable(GL_DEPTH_TEST);
    glUseProgram(gpu->mark_program);
    uniform_mat4(gpu->mark_program, "view_projection", &shown->projections[CAMERA_VIEW]);
    glBindVertexArray(gpu->mark_layout);
    glBindBuffer(GL_ARRAY_BUFFER, gpu->mark_buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(gpu->mark_count * sizeof(mark_end)), gpu->marks,
                 GL_STREAM_DRAW);
    glDrawArrays(GL_LINES, 0, (GLsizei)gpu->mark_count);
}

void renderer_draw(renderer *gpu, const muster_frame *frame, const muster_view views[VIEW_COUNT],
                   const render_options *options, viewport area) {
    shot shown = {
        frame, views, options, {view_projection(&views[CAMERA_VIEW]), view_projection(&views[SHADOW_VIEW])}};
    upload_instances(gpu, &shown);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    draw_shadows(gpu, &shown);

    glViewport(area.x, area.y, area.width, area.height);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_SAMPLE_ALPHA_TO_COVERAGE); // transparency with no sorting
    draw_batches(gpu, &shown, options->motion_vectors ? MOTION_PASS : COLOUR_PASS);
    glDisable(GL_SAMPLE_ALPHA_TO_COVERAGE);
    draw_backdrop(gpu, &shown);
    if (options->wireframe) {
        draw_wires(gpu, &shown);
    }
    if (gpu->mark_count > 0) {
        draw_marks(gpu, &shown);
    }
}

render_cost renderer_cost(const muster_frame *frame) {
    render_cost cost = {0};
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        if (batch->view == CAMERA_VIEW) {
            cost.draw_calls++;
            cost.triangles += (uint64_t)batch->instance_count * (batch->mesh->index_count / 3);
        }
    }
    return cost;
}
