// The sun, its shadow, the sky and the haze. Colours are linear until to_screen().
#ifdef FRAGMENT

uniform vec3 eye;
uniform vec3 to_sun;
uniform mat4 shadow_matrix;
uniform float shadow_texel; // in metres
uniform sampler2DShadow shadow_map;
uniform vec3 forward;
uniform vec3 focus; // the haze starts behind it
uniform float haze_distance;

const vec3 SUN = vec3(1.0, 0.92, 0.78) * 1.35;
const vec3 ZENITH = vec3(0.2, 0.4, 0.85);
const vec3 HORIZON = vec3(0.78, 0.85, 0.95);
const vec3 BOUNCE = vec3(0.3, 0.26, 0.2);

vec3 sky(vec3 direction) {
    return mix(HORIZON, ZENITH, sqrt(clamp(direction.y * 1.6, 0.0, 1.0)));
}

// The light from all around, as a surface of some roughness reflects it.
vec3 surroundings(vec3 direction, float roughness) {
    float blur = 0.05 + roughness;
    return mix(BOUNCE, mix(sky(direction), vec3(0.52, 0.6, 0.76), roughness), smoothstep(-blur, blur, direction.y));
}

float sunlight(vec3 position, vec3 normal) {
    vec3 at = (shadow_matrix * vec4(position + (2.0 * normal + to_sun) * shadow_texel, 1.0)).xyz;
    float outside = smoothstep(0.88, 1.0, max(abs(at.x), abs(at.y)));
    at = vec3(at.xy, min(at.z, 1.0)) * 0.5 + 0.5;
#ifdef FAR
    return mix(texture(shadow_map, at), 1.0, outside);
#else
    vec2 texel = 1.0 / vec2(textureSize(shadow_map, 0));
    float lit = 0.0;
    for (int i = 0; i < 4; i++) {
        lit += texture(shadow_map, at + vec3((vec2(i & 1, i >> 1) - 0.5) * 1.2 * texel, 0.0));
    }
    return mix(lit / 4.0, 1.0, outside);
#endif
}

vec3 add_haze(vec3 colour, vec3 position) {
    return mix(HORIZON, colour, exp(-pow(max(dot(position - focus, forward) / haze_distance, 1e-6), 2.0)));
}

// Rolls highlights off, and encodes as sRGB.
vec3 to_screen(vec3 colour) {
    vec3 over = max(colour - 0.7, 0.0);
    return pow(max(min(colour, 0.7) + 0.3 * over / (over + 0.3), 0.0), vec3(1.0 / 2.2));
}

#endif
