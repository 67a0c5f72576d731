#include "view/render/renderer.h"

#include "view/render/frame_buffers.h"
#include "view/render/gpu_timer.h"
#include "view/render/resources.h"
#include "view/render/textures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_INFLUENCES 8
#define FAR_PIXELS 32 // a batch whose characters are all smaller is shaded cheaply

typedef enum render_pass {
    SHADOW_PASS,
    COLOUR_PASS,
    MOTION_PASS,
    WIRE_PASS,
    PASS_COUNT
} render_pass;

// What a surface's program is built with, as bits. Each has a name in `feature_names`.
enum {
    MORPHS = 1,
    CUT_OUT = 2,
    DYES = 4,
    FAR_AWAY = 8,
    COMPACT_INSTANCES = 16,
    FEATURE_SETS = 32
};

static const char *const feature_names[] = {"MUSTER_MORPHS", "CUT_OUT", "DYES", "FAR",
                                            "MUSTER_COMPACT_INSTANCES"};

typedef struct mark_end {
    vec3 position;
    vec3 colour;
} mark_end;

struct renderer {
    const muster_world *world;
    resources cache;
    texture_cache textures;
    frame_buffers buffers;
    gpu_timer timer;
    GLuint surfaces[PASS_COUNT][MAX_INFLUENCES + 1][FEATURE_SETS]; // built on first use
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
    float far_distance; // beyond it, a character is under FAR_PIXELS high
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

renderer *renderer_create(void) {
    renderer *gpu = allocate(1, sizeof *gpu);
    gpu->buffers = frame_buffers_create();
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
    frame_buffers_destroy(&gpu->buffers);
    free(gpu->marks);
    free(gpu);
}

void renderer_receive(renderer *gpu, const muster_world *world, const muster_frame *frame) {
    gpu->world = world;
    gpu->cache.frame++;
    frame_buffers_upload_palettes(&gpu->buffers, frame);
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const muster_event *event = muster_frame_event(frame, i);
        if (event->type == MUSTER_EVENT_MESHES_RETIRED) {
            resources_retire_meshes(&gpu->cache, event->mesh_id, (uint32_t)event->value);
        } else if (event->type == MUSTER_EVENT_IMAGES_RETIRED) {
            textures_retire(&gpu->textures, event->image_id, (uint32_t)event->value);
        }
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
    float haze = fmaxf(110 * shown->options->unit, shown->options->haze_distance);
    uniform_float(program, "haze_distance", eye->vertical_fov > 0 ? haze : 2.4F * shown->options->unit);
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

static uint32_t features_of(const renderer *gpu, const shot *shown, render_pass pass, uint32_t index) {
    const muster_batch *batch = muster_frame_batch(shown->frame, index);
    bool is_far = gpu->buffers.nearest[index] > shown->far_distance * shown->far_distance;
    return (!batch->dynamic && batch->mesh->morph_target_count > 0 ? MORPHS : 0) |
           (pass != WIRE_PASS && batch->mesh->material->alpha_mode != MUSTER_ALPHA_OPAQUE ? CUT_OUT : 0) |
           (pass == COLOUR_PASS && batch->mesh->dyes ? DYES : 0) |
           (pass == COLOUR_PASS && is_far ? FAR_AWAY : 0) |
           (shown->options->motion_vectors ? 0 : COMPACT_INSTANCES);
}

static GLuint surface_program(renderer *gpu, render_pass pass, const muster_batch *batch, uint32_t features) {
    static const char *const pass_names[PASS_COUNT] = {"SHADOW", "COLOUR", "MOTION", "WIRE"};
    uint32_t influences = batch->dynamic ? 0 : batch->mesh->influence_count;
    GLuint *program = &gpu->surfaces[pass][influences][features];
    if (!*program) {
        char defines[256];
        int length =
            sprintf(defines, "#define %s\n#define MUSTER_INFLUENCES %u\n", pass_names[pass], influences);
        for (size_t i = 0; i < COUNT(feature_names); i++) {
            length += features >> i & 1 ? sprintf(defines + length, "#define %s\n", feature_names[i]) : 0;
        }
        *program =
            program_build(defines, (const char *[]){"skinning.glsl", "light.glsl", "surface.glsl", NULL});
    }
    return *program;
}

static void draw_batches(renderer *gpu, const shot *shown, render_pass pass) {
    uint32_t view = pass == SHADOW_PASS ? SHADOW_VIEW : CAMERA_VIEW;
    GLuint in_use = 0;
    for (uint32_t i = 0; i < shown->frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(shown->frame, i);
        if (batch->view != view) {
            continue;
        }
        GLuint program = surface_program(gpu, pass, batch, features_of(gpu, shown, pass, i));
        if (program != in_use) {
            glUseProgram(in_use = program);
            set_light(program, shown);
            uniform_mat4(program, "view_projection", &shown->projections[view]);
            uniform_int(program, "false_colour", shown->options->false_colour != NULL);
        }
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
    const muster_view *eye = &views[CAMERA_VIEW];
    float pixels_at_one = options->unit * (float)area.height / (2 * tanf(eye->vertical_fov / 2));
    shot shown = {frame,
                  views,
                  options,
                  {view_projection(eye), view_projection(&views[SHADOW_VIEW])},
                  eye->vertical_fov > 0 ? pixels_at_one / FAR_PIXELS : INFINITY};
    frame_buffers_upload_instances(
        &gpu->buffers, frame,
        &(instance_upload){eye->position, !options->motion_vectors, options->false_colour, options->user});
    gpu_timer_begin(&gpu->timer);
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
    gpu_timer_end();
}

render_work renderer_work(renderer *gpu) {
    return (render_work){gpu->buffers.palette_bytes, gpu->buffers.instance_bytes,
                         gpu_timer_milliseconds(&gpu->timer)};
}

render_cost renderer_cost(const muster_frame *frame, uint32_t view) {
    render_cost cost = {0};
    for (uint32_t i = 0; i < frame->batch_count; i++) {
        const muster_batch *batch = muster_frame_batch(frame, i);
        if (batch->view == view || view == ALL_VIEWS) {
            cost.draw_calls++;
            cost.triangles += (uint64_t)batch->instance_count * (batch->mesh->index_count / 3);
        }
    }
    return cost;
}
