import * as THREE from 'three';
import type { MorphTarget, Vertices } from '../index.js';
import { MORPH_TEXTURE_SHIFT, type Features } from './shader.js';

type Attributes = THREE.NormalBufferAttributes;

/** Muster lists offsets by morph, and a vertex shader needs them by vertex. */
function listMorphsByVertex(targets: MorphTarget[], vertexCount: number) {
  const ranges = new Float32Array(2 * vertexCount);
  for (const target of targets) for (const vertex of target.vertices) ranges[2 * vertex + 1]!++;
  let total = 0;
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    ranges[2 * vertex] = total;
    total += ranges[2 * vertex + 1]!;
    ranges[2 * vertex + 1] = 0;
  }
  const width = 1 << MORPH_TEXTURE_SHIFT;
  const height = Math.max(Math.ceil((2 * total) / width), 1);
  const offsets = new Float32Array(4 * width * height);
  for (const { morph, vertices, positions, normals } of targets) {
    vertices.forEach((vertex, i) => {
      const at = 8 * (ranges[2 * vertex]! + ranges[2 * vertex + 1]!++);
      for (let axis = 0; axis < 3; axis++) {
        offsets[at + axis] = positions[3 * i + axis]!;
        offsets[at + 4 + axis] = normals?.[3 * i + axis] ?? 0;
      }
      offsets[at + 3] = morph;
    });
  }
  const texture = new THREE.DataTexture(offsets, width, height, THREE.RGBAFormat, THREE.FloatType);
  texture.needsUpdate = true;
  return { ranges, texture };
}

/** An array of eight numbers per vertex becomes two attributes. */
function addAttribute(to: Attributes, names: string[], values: THREE.TypedArray | null, width: number): void {
  if (!values) return;
  if (width <= 4) {
    to[names[0]!] = new THREE.BufferAttribute(values, width);
    return;
  }
  const buffer = new THREE.InterleavedBuffer(values, width);
  names.forEach((name, half) => (to[name] = new THREE.InterleavedBufferAttribute(buffer, 4, 4 * half)));
}

/** The vertex buffers that meshes share, and the geometries that draw from them. */
export class VertexBuffers {
  readonly features: Features;
  readonly morphs: THREE.DataTexture | null = null;
  readonly hasTangents: boolean;

  readonly #attributes: Attributes = {};
  readonly #bounds = new THREE.Sphere();
  // Only a geometry that has been drawn frees its buffers, so the first of those is kept until the end.
  #keeper: THREE.BufferGeometry | null = null;

  /** `dynamic` vertices are posed by the runtime, and written every frame. */
  constructor(vertices: Vertices, dynamic: boolean) {
    const attributes = this.#attributes;
    const influences = dynamic ? 0 : vertices.influenceCount;
    const morphs = !dynamic && vertices.morphTargets.length > 0;
    addAttribute(attributes, ['position'], vertices.positions, 3);
    addAttribute(attributes, ['normal'], vertices.normals, 3);
    addAttribute(attributes, ['tangent'], vertices.tangents, 4);
    if (dynamic) {
      for (const each of Object.values(attributes))
        (each as THREE.BufferAttribute).setUsage(THREE.DynamicDrawUsage);
    }
    addAttribute(attributes, ['uv'], vertices.uvs, 2);
    addAttribute(attributes, ['musterTint'], vertices.tints, 2);
    addAttribute(attributes, ['musterDyes', 'musterBrightness'], vertices.dyes, 8);
    if (vertices.colours) attributes.musterColour = new THREE.BufferAttribute(vertices.colours, 4, true);
    if (influences > 0) {
      addAttribute(attributes, ['musterEntries', 'musterMoreEntries'], vertices.entries, influences);
      addAttribute(attributes, ['musterWeights', 'musterMoreWeights'], vertices.weights, influences);
    }
    if (morphs) {
      const { ranges, texture } = listMorphsByVertex(vertices.morphTargets, vertices.count);
      addAttribute(attributes, ['musterMorphRange'], ranges, 2);
      this.morphs = texture;
    }
    this.hasTangents = vertices.tangents !== null;
    this.features = {
      influences,
      morphs,
      colours: !!vertices.colours,
      tints: !!vertices.tints,
      dyes: !!vertices.dyes,
    };
  }

  createGeometry(indices: Uint16Array | Uint32Array): THREE.InstancedBufferGeometry {
    const geometry = new THREE.InstancedBufferGeometry();
    geometry.attributes = { ...this.#attributes };
    geometry.setIndex(new THREE.BufferAttribute(indices, 1));
    geometry.boundingSphere = this.#bounds; // only sorted by: the runtime culls
    return geometry;
  }

  markDrawn(geometry: THREE.BufferGeometry): void {
    this.#keeper ??= geometry;
  }

  /** Frees the geometry's indices, and leaves the vertices to the others. */
  disposeGeometry(geometry: THREE.BufferGeometry): void {
    if (geometry === this.#keeper) return;
    geometry.attributes = {};
    geometry.dispose();
  }

  dispose(): void {
    this.#keeper?.dispose();
    this.morphs?.dispose();
  }
}
