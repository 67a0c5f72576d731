// Muster's skinning, for a GLSL 3.30 vertex shader. It depends on nothing else: copy it into your
// renderer, bind the three buffer textures and the attributes, and call muster_vertex().
//
// Define MUSTER_INFLUENCES as the mesh's influence_count, or as 0 for a batch of dynamic vertices.
// Define MUSTER_MORPHS if the mesh has morph targets.
// Define MUSTER_COMPACT_INSTANCES if you upload only 64 bytes of each instance: its transform, palette,
// morph_weights, tints and tint. That leaves no motion vectors.
#ifdef VERTEX

uniform samplerBuffer muster_palettes;   // RGBA32F: muster_frame.palettes
uniform usamplerBuffer muster_instances; // RGBA32UI: muster_frame.instances, 128 bytes of each
uniform samplerBuffer muster_morphs;     // RGBA32F: pairs of (position offset, morph), (normal offset, 0)
uniform int muster_first_instance;       // from the batch
uniform int muster_first_entry;

layout(location = 0) in vec3 muster_position;
layout(location = 1) in vec3 muster_normal;
layout(location = 2) in uvec4 muster_entries;
layout(location = 3) in vec4 muster_weights;
layout(location = 4) in uvec4 muster_more_entries; // the fifth to the eighth
layout(location = 5) in vec4 muster_more_weights;
layout(location = 6) in uvec2 muster_morph_range; // this vertex's first pair in muster_morphs, and their number

// Muster's matrices are stored by rows, so a point goes on the left: vec4(p, 1) * matrix.
struct MusterInstance {
    mat3x4 transform;
    mat3x4 previous_transform;
    int palette;
    int previous_palette;
    int morph_weights;
    int tints;
    vec4 tint;
};

mat3x4 muster_instance_matrix(int at) {
    return mat3x4(uintBitsToFloat(texelFetch(muster_instances, at)),
                  uintBitsToFloat(texelFetch(muster_instances, at + 1)),
                  uintBitsToFloat(texelFetch(muster_instances, at + 2)));
}

vec4 muster_tint(uint bytes) {
    return vec4((uvec4(bytes) >> uvec4(0, 8, 16, 24)) & 255u) / 255.0;
}

MusterInstance muster_instance() {
#ifdef MUSTER_COMPACT_INSTANCES
    int at = 4 * (muster_first_instance + gl_InstanceID);
    mat3x4 transform = muster_instance_matrix(at);
    ivec4 rest = ivec4(texelFetch(muster_instances, at + 3));
    return MusterInstance(transform, transform, rest.x, rest.x, rest.y, rest.z, muster_tint(uint(rest.w)));
#else
    int at = 8 * (muster_first_instance + gl_InstanceID);
    ivec4 places = ivec4(texelFetch(muster_instances, at + 6));
    return MusterInstance(muster_instance_matrix(at), muster_instance_matrix(at + 3), places.x, places.y,
                          places.z, places.w, muster_tint(texelFetch(muster_instances, at + 7).x));
#endif
}

// Morph weights and wardrobe tints lie among the palettes.
float muster_float(int at) {
    return texelFetch(muster_palettes, at >> 2)[at & 3];
}

mat3x4 muster_entry(int palette, uint entry) {
    int at = 3 * (palette + muster_first_entry + int(entry));
    return mat3x4(texelFetch(muster_palettes, at), texelFetch(muster_palettes, at + 1),
                  texelFetch(muster_palettes, at + 2));
}

mat3x4 muster_skin_matrix(int palette) {
    mat3x4 blend = mat3x4(MUSTER_INFLUENCES == 0 ? 1.0 : 0.0);
    for (int i = 0; i < min(MUSTER_INFLUENCES, 4); i++) {
        blend += muster_weights[i] * muster_entry(palette, muster_entries[i]);
    }
    for (int i = 0; i < MUSTER_INFLUENCES - 4; i++) {
        blend += muster_more_weights[i] * muster_entry(palette, muster_more_entries[i]);
    }
    return blend;
}

// By the cofactors, which keep a normal perpendicular under any scale.
vec3 muster_turn_normal(vec3 normal, mat3x4 matrix) {
    mat3 rows = mat3(matrix);
    mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
    return normal * cofactors * sign(dot(rows[0], cofactors[0]));
}

struct MusterVertex {
    vec3 position; // in world space
    vec3 normal;
    vec3 previous_position; // for motion vectors; it costs nothing if it is not used
};

MusterVertex muster_vertex(MusterInstance instance) {
    vec4 position = vec4(muster_position, 1.0);
    vec3 normal = muster_normal;
#ifdef MUSTER_MORPHS
    for (uint i = 0u; i < muster_morph_range.y; i++) {
        int at = 2 * int(muster_morph_range.x + i);
        vec4 offset = texelFetch(muster_morphs, at);
        float weight = muster_float(instance.morph_weights + int(offset.w));
        position.xyz += weight * offset.xyz;
        normal += weight * texelFetch(muster_morphs, at + 1).xyz;
    }
#endif
    mat3x4 skin = muster_skin_matrix(instance.palette);
    mat3x4 previous_skin = muster_skin_matrix(instance.previous_palette);
    return MusterVertex(vec4(position * skin, 1.0) * instance.transform,
                        normalize(muster_turn_normal(muster_turn_normal(normal, skin), instance.transform)),
                        vec4(position * previous_skin, 1.0) * instance.previous_transform);
}

#endif
