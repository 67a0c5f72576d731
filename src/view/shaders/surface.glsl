// Characters and items, in one of the passes SHADOW, COLOUR, MOTION and WIRE. CUT_OUT is defined for
// a material with alpha, and DYES for a mesh whose colours change by pixel. FAR leaves out what a
// character of a few pixels cannot show: normal maps, the sun's highlight and soft shadows.
#ifdef VERTEX
#define varied out
#else
#define varied in
#endif

varied vec3 position;
varied vec3 normal;
varied vec2 uv;
varied vec4 tint;
varied vec4 here; // on the screen, now and a frame ago
varied vec4 before;
#ifdef DYES
varied vec3 own_colour;          // the vertices', which the dyes act on too
flat varied mat4 dye_colours;    // a column per dye; the last number is 0 if it is to change nothing
flat varied vec4 dye_brightness; // of what each replaces, or 0 if it multiplies
#endif

uniform bool false_colour; // the instance's tint takes the place of the material

#ifdef VERTEX
layout(location = 7) in vec2 vertex_uv;
layout(location = 8) in vec4 vertex_colour;
layout(location = 9) in vec2 vertex_tint; // a wardrobe colour's number and strength, as bytes
layout(location = 10) in vec3 dynamic_previous_position;
layout(location = 11) in vec4 vertex_dye_tints;
layout(location = 12) in vec4 vertex_dye_brightness;
uniform mat4 view_projection;
uniform bool dynamic;

void main() {
    MusterInstance instance = muster_instance();
    MusterVertex vertex = muster_vertex(instance);
    gl_Position = view_projection * vec4(vertex.position, 1.0);
    uv = vertex_uv;
    tint = vec4(pow(instance.tint.rgb, vec3(2.2)), instance.tint.a);
#ifdef COLOUR
    position = vertex.position;
    normal = vertex.normal;
#ifdef DYES
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            dye_colours[i][j] = muster_float(instance.tints + 4 * int(vertex_dye_tints[i]) + j);
        }
    }
    dye_brightness = vertex_dye_brightness * vertex_dye_brightness / (255.0 * 255.0);
    own_colour = vertex_colour.rgb;
#endif
    if (!false_colour) {
#ifdef DYES
        tint.a *= vertex_colour.a;
#else
        tint *= vertex_colour;
#endif
        if (vertex_tint.y > 0.0) {
            int at = instance.tints + 4 * int(vertex_tint.x);
            vec3 dye = vec3(muster_float(at), muster_float(at + 1), muster_float(at + 2));
            tint.rgb *= mix(vec3(1.0), dye, vertex_tint.y / 255.0);
        }
    }
#endif
#ifdef MOTION
    vec3 previous = dynamic ? vec4(dynamic_previous_position, 1.0) * instance.previous_transform
                            : vertex.previous_position;
    here = gl_Position;
    before = view_projection * vec4(previous, 1.0);
#endif
}
#else
uniform vec4 base_colour;
uniform vec3 emissive;
uniform float metallic;
uniform float roughness;
uniform float alpha_cutoff; // below zero: blended, by the share of samples covered
uniform bool has_normal_map;
uniform sampler2D base_colour_map;
uniform sampler2D metallic_roughness_map;
uniform sampler2D normal_map;
uniform sampler2D emissive_map;
out vec4 result;

// The tangents come from how the texture coordinates change across the screen.
vec3 bumped(vec3 n) {
    vec3 across_x = cross(dFdy(position), n);
    vec3 across_y = cross(n, dFdx(position));
    vec3 along_u = across_x * dFdx(uv.x) + across_y * dFdy(uv.x);
    vec3 along_v = across_x * dFdx(uv.y) + across_y * dFdy(uv.y);
    float scale = inversesqrt(max(max(dot(along_u, along_u), dot(along_v, along_v)), 1e-30));
    vec3 bump = texture(normal_map, uv).xyz * 2.0 - 1.0;
    bump.z = sqrt(max(1.0 - dot(bump.xy, bump.xy), 0.0)); // BC5 stores none
    return normalize((along_u * bump.x - along_v * bump.y) * scale + n * bump.z);
}

vec3 lit(vec3 albedo, vec3 n, float metal, float rough, float sun) {
    vec3 to_eye = normalize(eye - position);
#ifdef FAR
    float spread = 1.0; // the same light, from every direction
#else
    vec3 halfway = normalize(to_eye + to_sun);
    float width = max(rough * rough, 0.03);
    float spread = width / mix(1.0, width * width, pow(max(dot(n, halfway), 0.0), 2.0));
#endif
    vec3 reflectance = mix(vec3(0.04), albedo, metal);
    vec3 grazing = mix(reflectance, vec3(1.0), (1.0 - rough) * pow(1.0 - max(dot(n, to_eye), 0.0), 5.0));
    vec3 diffuse = albedo * (1.0 - metal);
    vec3 direct = (diffuse + reflectance * spread * spread / 4.0) * SUN * sun * max(dot(n, to_sun), 0.0);
    vec3 fill = 0.62 * surroundings(n, 1.0) + 0.1 * max(dot(n, to_eye), 0.0);
    return direct + diffuse * fill + grazing * surroundings(reflect(-to_eye, n), rough) * mix(0.4, 1.0, metal);
}

#ifdef DYES
uniform sampler2D dye_mask;

vec3 dyed(vec3 colour) {
    vec4 weights = texture(dye_mask, uv);
    for (int i = 0; i < 4; i++) {
        float luminance = dot(colour, vec3(0.2126, 0.7152, 0.0722));
        vec3 shade = dye_brightness[i] > 0.0 ? vec3(luminance / dye_brightness[i]) : colour;
        colour = mix(colour, min(dye_colours[i].rgb * shade, 1.0), weights[i] * dye_colours[i].a);
    }
    return colour;
}
#endif

vec3 surface_colour(vec3 painted) {
#ifdef DYES
    painted = dyed(painted * own_colour);
#endif
    vec3 n = normalize(gl_FrontFacing ? normal : -normal);
    float sun = sunlight(position, n);
    if (false_colour) {
        return lit(tint.rgb, n, 0.0, 0.8, sun);
    }
    vec3 finish = texture(metallic_roughness_map, uv).rgb;
    vec3 glow = emissive * texture(emissive_map, uv).rgb;
#ifndef FAR
    n = has_normal_map ? bumped(n) : n;
#endif
    return lit(painted * tint.rgb, n, metallic * finish.b, roughness * finish.g, sun) + glow;
}

// The hue is the direction on the screen, and the strength is the speed. Grey is still.
vec3 motion_colour() {
    vec2 moved = (here.xy / here.w - before.xy / before.w) * 120.0;
    moved /= 1.0 + length(moved);
    return 0.5 + 0.5 * vec3(moved.x, dot(moved, vec2(-0.5, 0.866)), dot(moved, vec2(-0.5, -0.866)));
}

void main() {
    vec4 painted = base_colour * texture(base_colour_map, uv);
    float alpha = 1.0;
#ifdef CUT_OUT
    alpha = alpha_cutoff < 0.0 ? painted.a * tint.a : step(alpha_cutoff, painted.a * tint.a);
    if (alpha < 0.1) {
        discard;
    }
#endif
#if defined(COLOUR)
    result = vec4(to_screen(add_haze(surface_colour(painted.rgb), position)), alpha);
#elif defined(MOTION)
    result = vec4(motion_colour(), alpha);
#else
    result = vec4(0.04, 0.07, 0.12, 0.28);
#endif
}
#endif
