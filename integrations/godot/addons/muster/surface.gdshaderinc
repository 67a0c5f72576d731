// The asset's own material, with its tints and dyes. Include it in place of skinning.gdshaderinc, and put
// `MUSTER_VERTEX;` in vertex() and `MUSTER_FRAGMENT;` in fragment(). The crowd sets every uniform here.
#include "skinning.gdshaderinc"

// Linear.
uniform vec4 muster_albedo = vec4(1.0);
uniform vec3 muster_emission;
uniform float muster_metallic;
uniform float muster_roughness = 1.0;
uniform float muster_alpha_cutoff;
uniform bool muster_has_tangents;
// UV2 has the number of a wardrobe's color, and its strength.
uniform bool muster_has_tints;
// CUSTOM0 has the numbers of four of a wardrobe's colors, and CUSTOM1 the brightness of what each replaces.
uniform bool muster_has_dyes;

uniform sampler2D muster_albedo_texture : source_color, filter_linear_mipmap_anisotropic;
uniform sampler2D muster_emission_texture : source_color, filter_linear_mipmap_anisotropic;
uniform sampler2D muster_finish_texture : filter_linear_mipmap_anisotropic;
uniform sampler2D muster_normal_texture : filter_linear_mipmap_anisotropic;
uniform sampler2D muster_occlusion_texture : filter_linear_mipmap_anisotropic;
uniform sampler2D muster_dye_texture : filter_linear_mipmap_anisotropic;

// How each texture wraps in U and V (repeat, clamp or mirror), and whether it is magnified without filtering.
// Z is negative if there is no texture.
uniform ivec3 muster_albedo_sampler = ivec3(0, 0, -1);
uniform ivec3 muster_emission_sampler = ivec3(0, 0, -1);
uniform ivec3 muster_finish_sampler = ivec3(0, 0, -1);
uniform ivec3 muster_normal_sampler = ivec3(0, 0, -1);
uniform ivec3 muster_occlusion_sampler = ivec3(0, 0, -1);
uniform ivec3 muster_dye_sampler = ivec3(0, 0, -1);

varying vec3 muster_shade;
// A column for each dye: its color, and the brightness of what it replaces; or 0 to multiply; or -1 for none.
varying flat mat4 muster_dyes;

vec3 muster_to_linear(vec3 color) {
	return mix(pow((color + 0.055) / 1.055, vec3(2.4)), color / 12.92, lessThan(color, vec3(0.04045)));
}

// The Compatibility renderer reads color textures as sRGB, and takes ALBEDO and EMISSION so too.
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
vec3 muster_from_texture(vec3 color) {
	return muster_to_linear(color);
}

vec3 muster_to_output(vec3 color) {
	return mix(1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, color * 12.92, lessThan(color, vec3(0.0031308)));
}
#else
vec3 muster_from_texture(vec3 color) {
	return color;
}

vec3 muster_to_output(vec3 color) {
	return color;
}
#endif

vec3 muster_vertex_shade(int id, vec2 tint) {
	vec3 shade = muster_to_linear(muster_texel(2 * (muster_batch.x + id) + 1).rgb);
	if (muster_has_tints && tint.y > 0.0) {
		shade *= mix(vec3(1.0), muster_texel(muster_instance(id).z + int(tint.x)).rgb, tint.y);
	}
	return shade;
}

mat4 muster_vertex_dyes(int id, vec4 numbers, vec4 brightness) {
	mat4 dyes = mat4(0.0);
	if (muster_has_dyes) {
		int tints = muster_instance(id).z;
		for (int i = 0; i < 4; i++) {
			vec4 dye = muster_texel(tints + int(numbers[i]));
			dyes[i] = vec4(dye.rgb, dye.a > 0.0 ? brightness[i] : -1.0);
		}
	}
	return dyes;
}

// A sampler's state is fixed in the shader, so this stands in for it.
vec2 muster_place(vec2 uv, ivec3 state, ivec2 size) {
	vec2 edge = 0.5 / vec2(size);
	vec2 folded = mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), equal(state.xy, ivec2(2)));
	vec2 wrapped = mix(uv, clamp(folded, edge, 1.0 - edge), greaterThan(state.xy, ivec2(0)));
	return state.z > 0 ? (floor(wrapped * vec2(size)) + 0.5) / vec2(size) : wrapped;
}

#define MUSTER_SAMPLE(image, state) (state.z < 0 ? vec4(1.0) : state == ivec3(0) ? texture(image, uv) : \
	textureGrad(image, muster_place(uv, state, textureSize(image, 0)), dFdx(uv), dFdy(uv)))

// The linear base color with its dyes, and the alpha.
vec4 muster_base_color(vec2 uv, vec4 vertex_color, mat4 dyes) {
	vec4 painted = MUSTER_SAMPLE(muster_albedo_texture, muster_albedo_sampler);
	vec4 color = muster_albedo * vertex_color * vec4(muster_from_texture(painted.rgb), painted.a);
	if (muster_has_dyes) {
		vec4 mask = MUSTER_SAMPLE(muster_dye_texture, muster_dye_sampler);
		for (int i = 0; i < 4; i++) {
			vec4 dye = dyes[i];
			vec3 shade = dye.a > 0.0 ? vec3(dot(color.rgb, vec3(0.2126, 0.7152, 0.0722)) / dye.a) : color.rgb;
			color.rgb = mix(color.rgb, min(dye.rgb * shade, vec3(1.0)), dye.a < 0.0 ? 0.0 : mask[i]);
		}
	}
	return color;
}

// Occlusion, roughness and metalness.
vec3 muster_finish(vec2 uv) {
	vec4 finish = MUSTER_SAMPLE(muster_finish_texture, muster_finish_sampler);
	vec4 occlusion = MUSTER_SAMPLE(muster_occlusion_texture, muster_occlusion_sampler);
	return vec3(occlusion.r, muster_roughness * finish.g, muster_metallic * finish.b);
}

vec3 muster_glow(vec2 uv) {
	vec4 painted = MUSTER_SAMPLE(muster_emission_texture, muster_emission_sampler);
	return muster_to_output(muster_emission * muster_from_texture(painted.rgb));
}

// A mesh without tangents gets them from how its UVs change across the screen.
vec3 muster_bump(vec2 uv, vec3 position, vec3 normal, vec3 tangent, vec3 binormal) {
	if (muster_normal_sampler.z < 0) {
		return normal;
	}
	if (!muster_has_tangents) {
		vec3 across_x = cross(dFdy(position), normal);
		vec3 across_y = cross(normal, dFdx(position));
		float side = dot(dFdx(position), across_x) < 0.0 ? -1.0 : 1.0;
		tangent = across_x * dFdx(uv.x) + across_y * dFdy(uv.x);
		binormal = -across_x * dFdx(uv.y) - across_y * dFdy(uv.y);
		tangent *= side * inversesqrt(max(dot(tangent, tangent), 1e-30));
		binormal *= side * inversesqrt(max(dot(binormal, binormal), 1e-30));
	}
	vec4 painted = MUSTER_SAMPLE(muster_normal_texture, muster_normal_sampler);
	vec2 bump = painted.xy * 2.0 - 1.0;
	return normalize(tangent * bump.x + binormal * bump.y + normal * sqrt(max(1.0 - dot(bump, bump), 1e-6)));
}

#define MUSTER_VERTEX \
	MUSTER_SKIN; \
	muster_shade = muster_vertex_shade(INSTANCE_ID, UV2); \
	muster_dyes = muster_vertex_dyes(INSTANCE_ID, CUSTOM0, CUSTOM1)

// It also declares the float muster_alpha, since writing ALPHA would make the material transparent.
#define MUSTER_FRAGMENT \
	vec4 muster_color = muster_base_color(UV, COLOR, muster_dyes); \
	vec3 muster_orm = muster_finish(UV); \
	float muster_alpha = muster_color.a * muster_tint.a; \
	ALBEDO = muster_to_output(muster_color.rgb * muster_shade); \
	AO = muster_orm.r; \
	ROUGHNESS = muster_orm.g; \
	METALLIC = muster_orm.b; \
	EMISSION = muster_glow(UV); \
	NORMAL = muster_bump(UV, VERTEX, NORMAL, TANGENT, BINORMAL)
