// Handing a frame to the renderer.
#include "frame_texture.h"

#include <string.h>

static void retire(const crowd *self, const muster_frame *frame) {
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const muster_event *event = muster_frame_event(frame, i);
        for (int32_t j = 0; event->type == MUSTER_EVENT_MESHES_RETIRED && j < event->value; j++) {
            gd_variant id = gd_int((int64_t)event->mesh_id + j);
            if (gd_to_bool(GD_CALL(self->mesh_needs, "erase", id))) {
                GD_CALL(self->renderer, "remove_mesh", id);
            }
        }
        for (int32_t j = 0; event->type == MUSTER_EVENT_IMAGES_RETIRED && j < event->value; j++) {
            GD_CALL(self->renderer, "remove_image", gd_int((int64_t)event->image_id + j));
        }
    }
}

// Gives the renderer a mesh that it has not seen.
static mesh_needs needs_of(const crowd *self, const muster_batch *batch) {
    size_t scope = gd_open_scope();
    gd_variant id = gd_int((int64_t)batch->mesh_id);
    gd_variant known = gd_get(self->mesh_needs, id);
    mesh_needs needs;
    if (gd_type(known) == GD_TYPE(NIL)) {
        GD_CALL(self->renderer, "add_mesh", id, describe_mesh(self->world, batch, self->renderer, &needs));
        gd_set(self->mesh_needs, id, gd_wrap(GD_TYPE(VECTOR3I), &needs));
    } else {
        memcpy(&needs, gd_contents(&known), sizeof needs);
    }
    gd_close_scope(scope);
    return needs;
}

// A muster_matrix has the layout of a MultiMesh's transform.
static void draw_batch(crowd *self, const muster_frame *frame, const muster_batch *batch,
                       uint32_t first_vertex) {
    size_t scope = gd_open_scope();
    muster_matrix *transforms;
    gd_variant buffer =
        gd_new_array(GD_TYPE(PACKED_FLOAT32_ARRAY), 12 * (size_t)batch->instance_count, (void *)&transforms);
    for (uint32_t i = 0; i < batch->instance_count; i++) {
        transforms[i] = muster_frame_instance(frame, batch->first_instance + i)->transform;
    }
    uint32_t offsets[3] = {batch->first_instance, batch->first_entry, first_vertex};
    GD_CALL(self->renderer, "draw", gd_int((int64_t)batch->mesh_id), gd_int(batch->view), buffer,
            gd_wrap(GD_TYPE(VECTOR3I), offsets));
    self->upload_bytes += batch->instance_count * sizeof *transforms;
    gd_close_scope(scope);
}

void draw_frame(crowd *self) {
    const muster_frame *frame = muster_get_frame(self->world);
    retire(self, frame);
    self->upload_bytes = 0;
    muster_bounds bounds = {0};
    if (frame->batch_count > 0 && gd_to_bool(gd_call(self->renderer, "is_visible_in_tree"))) {
        mesh_needs *needs = gd_scratch(frame->batch_count, sizeof *needs);
        uint32_t *first_vertices = gd_scratch(frame->batch_count, sizeof *first_vertices);
        for (uint32_t i = 0; i < frame->batch_count; i++) {
            needs[i] = needs_of(self, muster_frame_batch(frame, i));
        }
        bool fits = upload_frame(self, frame, needs, first_vertices);
        for (uint32_t i = 0; fits && i < frame->batch_count; i++) {
            draw_batch(self, frame, muster_frame_batch(frame, i), first_vertices[i]);
        }
        muster_get_world_bounds(self->world, &bounds);
    }
    GD_CALL(self->renderer, "finish_frame", from_bounds(bounds));
}
