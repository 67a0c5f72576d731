// Meshes, materials and images as plain data, copied out of the runtime's memory for a renderer to keep.
import * as c from './abi.js';
import { MusterError } from './error.js';
import type { Heap } from './heap.js';
import type { World } from './world.js';

export type ImageEncoding = 'rgba' | 'png' | 'jpeg' | 'bc1' | 'bc3' | 'bc4' | 'bc5';

export interface ImageInfo {
  /** Never reused in a world. */
  id: number;
  name: string;
  width: number;
  height: number;
  encoding: ImageEncoding;
  /** Copies its bytes: pixels from the top row, a whole file, or every mip level's blocks. Call it at once. */
  read(): Uint8Array<ArrayBuffer>;
}

export type WrapMode = 'repeat' | 'clamp' | 'mirror';

export interface TextureInfo {
  image: ImageInfo;
  wrapS: WrapMode;
  wrapT: WrapMode;
  /** Magnified without filtering. */
  nearest: boolean;
}

/** As in glTF. The base colour and emissive images are sRGB, and all else is linear. */
export interface MaterialInfo {
  /** The same for meshes that share the material, until they are retired. */
  key: number;
  name: string;
  baseColour: Float32Array;
  emissive: Float32Array;
  metallic: number;
  roughness: number;
  alphaMode: 'opaque' | 'mask' | 'blend';
  alphaCutoff: number;
  doubleSided: boolean;
  baseColourTexture: TextureInfo | null;
  metallicRoughnessTexture: TextureInfo | null;
  normalTexture: TextureInfo | null;
  occlusionTexture: TextureInfo | null;
  emissiveTexture: TextureInfo | null;
}

export interface MorphTarget {
  /** Among the kind's morphs. */
  morph: number;
  /** Those that it moves. */
  vertices: Uint32Array;
  positions: Float32Array;
  normals: Float32Array | null;
}

/** The arrays of `muster_mesh`, which include/muster/asset.h describes. */
export interface Vertices {
  count: number;
  positions: Float32Array;
  normals: Float32Array;
  tangents: Float32Array | null;
  uvs: Float32Array | null;
  colours: Uint8Array | null;
  tints: Uint8Array | null;
  dyes: Uint8Array | null;
  influenceCount: number;
  entries: Uint16Array | null;
  weights: Float32Array | null;
  morphTargets: MorphTarget[];
}

export interface MeshInfo {
  name: string;
  indices: Uint16Array | Uint32Array;
  material: MaterialInfo;
  dyeMask: TextureInfo | null;
}

const ENCODINGS: Record<number, ImageEncoding> = {
  [c.MUSTER_IMAGE_RGBA]: 'rgba',
  [c.MUSTER_IMAGE_PNG]: 'png',
  [c.MUSTER_IMAGE_JPEG]: 'jpeg',
  [c.MUSTER_IMAGE_BC1]: 'bc1',
  [c.MUSTER_IMAGE_BC3]: 'bc3',
  [c.MUSTER_IMAGE_BC4]: 'bc4',
  [c.MUSTER_IMAGE_BC5]: 'bc5',
};

const WRAP_MODES: Record<number, WrapMode> = {
  [c.MUSTER_WRAP_REPEAT]: 'repeat',
  [c.MUSTER_WRAP_CLAMP]: 'clamp',
  [c.MUSTER_WRAP_MIRROR]: 'mirror',
};

const ALPHA_MODES: Record<number, MaterialInfo['alphaMode']> = {
  [c.MUSTER_ALPHA_OPAQUE]: 'opaque',
  [c.MUSTER_ALPHA_MASK]: 'mask',
  [c.MUSTER_ALPHA_BLEND]: 'blend',
};

interface ArrayType<Values> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer): Values;
}

/** A copy of the array that the pointer at `field` leads to, or null. */
function readArray<Values>(
  heap: Heap,
  type: ArrayType<Values>,
  field: number,
  length: number,
): Values | null {
  const at = heap.int(field);
  return at ? new type(heap.copy(at, length * type.BYTES_PER_ELEMENT)) : null;
}

/** @internal */
export function readImage({ heap, address }: World, at: number): ImageInfo {
  const fields = c.muster_image;
  const name = heap.string(heap.int(at + fields.name));
  const encoding = ENCODINGS[heap.int(at + fields.encoding)];
  if (!encoding)
    throw new MusterError('unsupported', `the image ${JSON.stringify(name)} has a later encoding`);
  const data = heap.int(at + fields.data);
  const size = heap.int(at + fields.size);
  return {
    id: Number(heap.api.muster_get_image_id(address, at)),
    name,
    width: heap.int(at + fields.width),
    height: heap.int(at + fields.height),
    encoding,
    read: () => new Uint8Array(heap.copy(data, size)),
  };
}

function readTexture(world: World, at: number): TextureInfo | null {
  const { heap } = world;
  const image = at && heap.int(at + c.muster_texture.image);
  if (!image) return null;
  return {
    image: readImage(world, image),
    wrapS: WRAP_MODES[heap.int(at + c.muster_texture.wrap)]!,
    wrapT: WRAP_MODES[heap.int(at + c.muster_texture.wrap + 4)]!,
    nearest: heap.bool(at + c.muster_texture.nearest),
  };
}

function readMaterial(world: World, at: number): MaterialInfo {
  const { heap } = world;
  const fields = c.muster_material;
  return {
    key: at,
    name: heap.string(heap.int(at + fields.name)),
    baseColour: heap.copyFloats(at + fields.base_colour, new Float32Array(4)),
    emissive: heap.copyFloats(at + fields.emissive, new Float32Array(3)),
    metallic: heap.float(at + fields.metallic),
    roughness: heap.float(at + fields.roughness),
    alphaMode: ALPHA_MODES[heap.int(at + fields.alpha_mode)]!,
    alphaCutoff: heap.float(at + fields.alpha_cutoff),
    doubleSided: heap.bool(at + fields.double_sided),
    baseColourTexture: readTexture(world, at + fields.base_colour_texture),
    metallicRoughnessTexture: readTexture(world, at + fields.metallic_roughness_texture),
    normalTexture: readTexture(world, at + fields.normal_texture),
    occlusionTexture: readTexture(world, at + fields.occlusion_texture),
    emissiveTexture: readTexture(world, at + fields.emissive_texture),
  };
}

/** @internal */
export function readMesh(world: World, at: number): MeshInfo {
  const { heap } = world;
  const fields = c.muster_mesh;
  const indexType: ArrayType<Uint16Array | Uint32Array> =
    heap.int(at + fields.index_size) === 2 ? Uint16Array : Uint32Array;
  return {
    name: heap.string(heap.int(at + fields.name)),
    indices: readArray(heap, indexType, at + fields.indices, heap.int(at + fields.index_count))!,
    material: readMaterial(world, heap.int(at + fields.material)),
    dyeMask: readTexture(world, heap.int(at + fields.dye_mask)),
  };
}

function readMorphTarget(heap: Heap, at: number): MorphTarget {
  const fields = c.muster_morph_target;
  const count = heap.int(at + fields.count);
  return {
    morph: heap.int(at + fields.morph),
    vertices: readArray(heap, Uint32Array, at + fields.vertices, count) ?? new Uint32Array(),
    positions: readArray(heap, Float32Array, at + fields.positions, 3 * count) ?? new Float32Array(),
    normals: readArray(heap, Float32Array, at + fields.normals, 3 * count),
  };
}

/** @internal */
export function readVertices(heap: Heap, at: number): Vertices {
  const fields = c.muster_mesh;
  const count = heap.int(at + fields.vertex_count);
  const influenceCount = heap.int(at + fields.influence_count);
  const perVertex = <Values>(type: ArrayType<Values>, field: number, width: number) =>
    width > 0 ? readArray(heap, type, at + field, width * count) : null;
  return {
    count,
    positions: perVertex(Float32Array, fields.positions, 3)!,
    normals: perVertex(Float32Array, fields.normals, 3)!,
    tangents: perVertex(Float32Array, fields.tangents, 4),
    uvs: perVertex(Float32Array, fields.uvs, 2),
    colours: perVertex(Uint8Array, fields.colours, 4),
    tints: perVertex(Uint8Array, fields.tints, 2),
    dyes: perVertex(Uint8Array, fields.dyes, 8),
    influenceCount,
    entries: perVertex(Uint16Array, fields.entries, influenceCount),
    weights: perVertex(Float32Array, fields.weights, influenceCount),
    morphTargets: Array.from({ length: heap.int(at + fields.morph_target_count) }, (_, i) =>
      readMorphTarget(heap, heap.int(at + fields.morph_targets) + i * c.muster_morph_target.sizeof),
    ),
  };
}
