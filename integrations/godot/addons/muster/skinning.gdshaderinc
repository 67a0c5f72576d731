// Muster's skinning, for a spatial shader of a MusterCrowd. Put `MUSTER_SKIN;` first in vertex(). It poses
// VERTEX, NORMAL, TANGENT and BINORMAL, and MODEL_MATRIX is the character's transform. The crowd sets every
// uniform here.

// Two texels for each instance, then palettes, morph weights, tints and the vertices of live garments.
uniform highp sampler2DArray muster_frame : filter_nearest, repeat_disable;
// The batch's first instance, its first palette entry, and its first dynamic vertex or 0.
uniform ivec3 muster_batch;
// The fifth to the eighth are in CUSTOM2, with their weights in CUSTOM3.
uniform int muster_influences;
// A texel for each vertex, with the place and number of its pairs: (offset, morph), (normal's offset, 0).
uniform highp sampler2D muster_morphs : filter_nearest, repeat_disable;
uniform bool muster_has_morphs;

// The color of set_tint(), in sRGB.
varying flat vec4 muster_tint;
// A small whole number that no other character in the crowd has, for variety. An item has its carrier's.
varying flat float muster_index;

vec4 muster_texel(int at) {
	return texelFetch(muster_frame, ivec3(at & 1023, (at >> 10) & 31, at >> 15), 0);
}

// The texels of an instance's palette, morph weights and tints, and its index.
ivec4 muster_instance(int id) {
	return ivec4(muster_texel(2 * (muster_batch.x + id)));
}

vec4 muster_morph_texel(int at) {
	return texelFetch(muster_morphs, ivec2(at & 4095, at >> 12), 0);
}

void muster_morph(int vertex, int weights, inout vec3 position, inout vec3 normal) {
	ivec3 range = ivec3(muster_morph_texel(vertex).xyz);
	int first = (range.x << 16) + range.y;
	for (int i = 0; i < range.z; i++) {
		vec4 offset = muster_morph_texel(first + 2 * i);
		int morph = int(offset.w);
		vec4 four = muster_texel(weights + (morph >> 2));
		float weight = four[morph & 3];
		if (weight != 0.0) {
			position += weight * offset.xyz;
			normal += weight * muster_morph_texel(first + 2 * i + 1).xyz;
		}
	}
}

// The first three columns hold the rows of Muster's matrix.
mat4 muster_blend(int palette, ivec4 entries, vec4 weights, int count) {
	mat4 sum = mat4(0.0);
	for (int i = 0; i < 4; i++) {
		if (i < count) {
			int at = palette + 3 * (muster_batch.y + entries[i]);
			sum += weights[i] * mat4(muster_texel(at), muster_texel(at + 1), muster_texel(at + 2), vec4(0.0));
		}
	}
	return sum;
}

void muster_skin(
		int id, int vertex, uvec4 bones, vec4 weights, vec4 more_bones, vec4 more_weights,
		inout vec3 position, inout vec3 normal, inout vec3 tangent, inout vec3 binormal) {
	ivec4 places = muster_instance(id);
	float handedness = dot(cross(normal, tangent), binormal) < 0.0 ? -1.0 : 1.0;
	if (muster_batch.z > 0) {
		int at = muster_batch.z + 3 * vertex;
		position = muster_texel(at).xyz;
		normal = muster_texel(at + 1).xyz;
		tangent = muster_texel(at + 2).xyz;
	}
	if (muster_has_morphs) {
		muster_morph(vertex, places.y, position, normal);
	}
	if (muster_influences > 0) {
		mat4 skin = muster_blend(places.x, ivec4(bones), weights, muster_influences);
		float total = dot(weights, vec4(1.0)); // Godot rounds them to 16 bits
		if (muster_influences > 4) {
			skin += muster_blend(places.x, ivec4(more_bones), more_weights, 4);
			total += dot(more_weights, vec4(1.0));
		}
		// The cofactors keep a normal perpendicular under any scale.
		mat3 rows = mat3(skin);
		mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
		position = (vec4(position, 1.0) * skin).xyz / total;
		normal = normal * cofactors * (dot(rows[0], cofactors[0]) < 0.0 ? -1.0 : 1.0);
		tangent = normalize(tangent * rows);
	}
	normal = normalize(normal);
	binormal = cross(normal, tangent) * handedness;
}

// Godot multiplies a MultiMesh's normals by the instance's own matrix, which is wrong for a stretched one.
vec3 muster_unstretch(vec3 normal, mat4 model) {
	vec3 scale = vec3(length(model[0].xyz), length(model[1].xyz), length(model[2].xyz));
	return normalize(normal / max(scale * scale, vec3(1e-12)));
}

#define MUSTER_SKIN \
	muster_skin(INSTANCE_ID, VERTEX_ID, BONE_INDICES, BONE_WEIGHTS, CUSTOM2, CUSTOM3, \
		VERTEX, NORMAL, TANGENT, BINORMAL); \
	NORMAL = muster_unstretch(NORMAL, MODEL_MATRIX); \
	muster_tint = muster_texel(2 * (muster_batch.x + INSTANCE_ID) + 1); \
	muster_index = float(muster_instance(INSTANCE_ID).w)
