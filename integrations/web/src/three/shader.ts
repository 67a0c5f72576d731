// What a material's shaders gain in order to draw a batch. src/view/shaders has the same in desktop GLSL.
import type { Material, WebGLProgramParametersWithUniforms } from 'three';
import { INSTANCE, MusterError } from '../index.js';

/**
 * A draw's own numbers come as the constant value of this attribute. Unlike a uniform, that can change between
 * draws that share a material. It is the last location that WebGL 2 promises.
 */
export const BATCH_LOCATION = 15;

export const MORPH_TEXTURE_SHIFT = 11;

/** What a mesh's vertices have. */
export interface Features {
  influences: number;
  morphs: boolean;
  colours: boolean;
  tints: boolean;
  dyes: boolean;
}

if (INSTANCE.stride % 4 !== 0 || INSTANCE.transform % 4 !== 0) {
  throw new Error('the shader reads muster_instance in whole texels');
}

const instanceTexel = (word: number) => `musterInstanceTexel(${word >> 2})`;
const instanceWord = (word: number) => `${instanceTexel(word)}[${word & 3}]`;
const instanceRow = (row: number) => `uintBitsToFloat(${instanceTexel(INSTANCE.transform + 4 * row)})`;

const VARYINGS = /* glsl */ `
varying vec4 vMusterTint;
#if MUSTER_DYES
varying vec2 vMusterUv;
varying vec3 vMusterColour;
// Four dyes as half floats, since phones have few varyings. Alpha is 0 if one is to change nothing.
flat varying highp uvec4 vMusterDyesRg;
flat varying highp uvec4 vMusterDyesBa;
varying vec4 vMusterBrightness; // of what each replaces, or 0 if it multiplies
#endif
`;

const VERTEX = /* glsl */ `
uniform highp sampler2D musterPalettes;
uniform highp usampler2D musterInstances;
uniform highp sampler2D musterMorphs; // pairs of (position offset, morph), (normal offset, 0)

// The first instance, the first palette entry, and log2 of the widths of the palettes and of the instances.
layout(location = ${BATCH_LOCATION}) in vec4 musterBatch;
in vec4 musterEntries;
in vec4 musterWeights;
in vec4 musterMoreEntries;
in vec4 musterMoreWeights;
in vec2 musterMorphRange; // this vertex's first pair, and their number
in vec4 musterColour;
in vec2 musterTint; // a wardrobe colour's number and strength
in vec4 musterDyes;
in vec4 musterBrightness;

ivec2 musterTexel(int at, int shift) {
  return ivec2(at & ((1 << shift) - 1), at >> shift);
}

uvec4 musterInstanceTexel(int texel) {
  int at = ${INSTANCE.stride / 4} * (int(musterBatch.x) + gl_InstanceID) + texel;
  return texelFetch(musterInstances, musterTexel(at, int(musterBatch.w)), 0);
}

vec4 musterPaletteTexel(int at) {
  return texelFetch(musterPalettes, musterTexel(at, int(musterBatch.z)), 0);
}

// Morph weights and a wardrobe's colours lie among the palettes.
float musterFloat(int at) {
  return musterPaletteTexel(at >> 2)[at & 3];
}

// Muster's matrices are stored by rows, so a point goes on the left.
mat3x4 musterEntry(int palette, float entry) {
  int at = 3 * (palette + int(entry));
  return mat3x4(musterPaletteTexel(at), musterPaletteTexel(at + 1), musterPaletteTexel(at + 2));
}

mat3x4 musterSkin() {
  mat3x4 skin = mat3x4(MUSTER_INFLUENCES == 0 ? 1.0 : 0.0);
#if MUSTER_INFLUENCES > 0
  int palette = int(${instanceWord(INSTANCE.palette)}) + int(musterBatch.y);
  for (int i = 0; i < min(MUSTER_INFLUENCES, 4); i++) skin += musterWeights[i] * musterEntry(palette, musterEntries[i]);
#endif
#if MUSTER_INFLUENCES > 4
  for (int i = 0; i < 4; i++) skin += musterMoreWeights[i] * musterEntry(palette, musterMoreEntries[i]);
#endif
  return skin;
}

// By the cofactors, which keep a normal perpendicular under any scale.
vec3 musterTurnNormal(vec3 direction, mat3 rows) {
  mat3 cofactors = mat3(cross(rows[1], rows[2]), cross(rows[2], rows[0]), cross(rows[0], rows[1]));
  return direction * cofactors * sign(dot(rows[0], cofactors[0]));
}

struct MusterVertex {
  vec3 position; // in the crowd's space
  vec3 normal;
  vec4 tangent;
};

MusterVertex musterMorph() {
  MusterVertex vertex = MusterVertex(position, normal, vec4(1.0));
#ifdef USE_TANGENT
  vertex.tangent = tangent;
#endif
#if MUSTER_MORPHS
  int weights = int(${instanceWord(INSTANCE.morphWeights)});
  for (int i = 0; i < int(musterMorphRange.y); i++) {
    ivec2 at = musterTexel(2 * (int(musterMorphRange.x) + i), ${MORPH_TEXTURE_SHIFT});
    vec4 offset = texelFetch(musterMorphs, at, 0);
    float weight = musterFloat(weights + int(offset.w));
    if (weight == 0.0) continue;
    vertex.position += weight * offset.xyz;
    vertex.normal += weight * texelFetch(musterMorphs, at + ivec2(1, 0), 0).xyz;
  }
#endif
  return vertex;
}

MusterVertex musterPose() {
  MusterVertex vertex = musterMorph();
  mat3x4 skin = musterSkin();
  mat3x4 transform = mat3x4(${instanceRow(0)}, ${instanceRow(1)}, ${instanceRow(2)});
  mat3 rows = mat3(skin) * mat3(transform);
  return MusterVertex(
    vec4(vec4(vertex.position, 1.0) * skin, 1.0) * transform,
    normalize(musterTurnNormal(vertex.normal, rows)),
    vec4(normalize(vertex.tangent.xyz * rows), vertex.tangent.w));
}

vec4 musterWardrobeColour(float number) {
  int at = int(${instanceWord(INSTANCE.tints)}) + 4 * int(number);
  return vec4(musterFloat(at), musterFloat(at + 1), musterFloat(at + 2), musterFloat(at + 3));
}

void musterPaint() {
  vec4 tint = vec4((uvec4(${instanceWord(INSTANCE.tint)}) >> uvec4(0, 8, 16, 24)) & 255u) / 255.0;
  tint.rgb = mix(pow((tint.rgb + 0.055) / 1.055, vec3(2.4)), tint.rgb / 12.92, lessThan(tint.rgb, vec3(0.04045)));
  vec4 colour = vec4(1.0);
#if MUSTER_COLOURS
  colour = musterColour;
#endif
#if MUSTER_TINTS
  if (musterTint.y > 0.0) tint.rgb *= mix(vec3(1.0), musterWardrobeColour(musterTint.x).rgb, musterTint.y / 255.0);
#endif
#if MUSTER_DYES
  vMusterUv = uv;
  vMusterColour = colour.rgb; // the dyes act on it too
  colour.rgb = vec3(1.0);
  for (int i = 0; i < 4; i++) {
    vec4 dye = musterWardrobeColour(musterDyes[i]);
    vMusterDyesRg[i] = packHalf2x16(dye.rg);
    vMusterDyesBa[i] = packHalf2x16(dye.ba);
  }
  vMusterBrightness = musterBrightness * musterBrightness / (255.0 * 255.0);
#endif
  vMusterTint = tint * colour;
}
`;

// These hide the attributes from the rest of main(), so a material needs no particular chunk.
const VERTEX_MAIN = /* glsl */ `
  MusterVertex musterVertex = musterPose();
  vec3 position = musterVertex.position;
  vec3 normal = musterVertex.normal;
  vec4 tangent = musterVertex.tangent;
`;

const FRAGMENT = /* glsl */ `
uniform sampler2D musterDyeMask;

vec4 musterPaint(vec4 colour) {
#if MUSTER_DYES
  vec4 weights = texture(musterDyeMask, vMusterUv);
  colour.rgb *= vMusterColour;
  for (int i = 0; i < 4; i++) {
    vec4 dye = vec4(unpackHalf2x16(vMusterDyesRg[i]), unpackHalf2x16(vMusterDyesBa[i]));
    float luma = dot(colour.rgb, vec3(0.2126, 0.7152, 0.0722));
    vec3 shade = vMusterBrightness[i] > 0.0 ? vec3(luma / vMusterBrightness[i]) : colour.rgb;
    colour.rgb = mix(colour.rgb, min(dye.rgb * shade, 1.0), weights[i] * dye.a);
  }
#endif
  return colour * vMusterTint;
}
`;

const MAIN = /\bvoid\s+main\s*\(\s*(void\s*)?\)\s*\{/;
const COLOUR_CHUNK = '#include <color_fragment>';

export function definesFor(features: Features): string {
  return Object.entries(features)
    .map(([name, value]) => `#define MUSTER_${name.toUpperCase()} ${Number(value)}\n`)
    .join('');
}

/** Refuses what cannot be patched, ahead of the render in which it would be compiled. */
export function checkMaterial(material: Material): void {
  const kinds = material as
    { isMaterial?: true; isRawShaderMaterial?: true; isNodeMaterial?: true } | undefined;
  if (!kinds?.isMaterial || kinds.isRawShaderMaterial || kinds.isNodeMaterial) {
    const given = kinds?.isMaterial ? `a ${material.type}` : 'something that is no material';
    throw new MusterError('argument', `a crowd takes a mesh material or a ShaderMaterial, not ${given}`);
  }
}

export function patchShader(shader: WebGLProgramParametersWithUniforms, defines: string): void {
  const paints = shader.fragmentShader.includes(COLOUR_CHUNK);
  const start = `$&${VERTEX_MAIN}${paints ? 'musterPaint();\n' : ''}`;
  shader.vertexShader = defines + VARYINGS + VERTEX + shader.vertexShader.replace(MAIN, start);
  if (!paints) return;
  const painted = shader.fragmentShader.replace(
    COLOUR_CHUNK,
    '$&\ndiffuseColor = musterPaint(diffuseColor);',
  );
  shader.fragmentShader = defines + VARYINGS + FRAGMENT + painted;
}
