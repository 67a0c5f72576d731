// What a frame gives a renderer. docs/runtime.md says how to draw it.
import * as c from './abi.js';
import { readMesh, readVertices, type MeshInfo, type Vertices } from './mesh.js';
import type { World } from './world.js';

/** The floats of one palette matrix: three rows of four. */
export const MATRIX_FLOATS = 12;

/** Where an instance's fields are, in 32-bit words. */
export const INSTANCE = {
  stride: c.muster_instance.sizeof / 4,
  transform: c.muster_instance.transform / 4,
  previousTransform: c.muster_instance.previous_transform / 4,
  palette: c.muster_instance.palette / 4,
  previousPalette: c.muster_instance.previous_palette / 4,
  morphWeights: c.muster_instance.morph_weights / 4,
  tints: c.muster_instance.tints / 4,
  tint: c.muster_instance.tint / 4,
  userId: c.muster_instance.user_id / 4,
} as const;

/** One instanced draw. One object serves every batch of a world. */
export class Batch {
  /** Never reused in a world, so it can key an index buffer. */
  meshId = 0;
  /** Meshes with the same one can share their vertex buffers. */
  verticesId = 0;
  view = 0;
  level = 0;
  firstInstance = 0;
  instanceCount = 0;
  /** Where the mesh's entries start within an instance's palette. */
  firstEntry = 0;
  triangles = 0;
  /** Not zero for a live garment, and then the same for its batches in every view. */
  dynamic = 0;

  readonly #world: World;
  #mesh = 0;

  /** @internal */
  constructor(world: World) {
    this.#world = world;
  }

  /** @internal */
  read(at: number): this {
    const { heap } = this.#world;
    const fields = c.muster_batch;
    this.#mesh = heap.int(at + fields.mesh);
    this.meshId = heap.uint64(at + fields.mesh_id);
    this.verticesId = heap.uint64(at + fields.vertices_id);
    this.view = heap.int(at + fields.view);
    this.level = heap.int(at + fields.level);
    this.firstInstance = heap.int(at + fields.first_instance);
    this.instanceCount = heap.int(at + fields.instance_count);
    this.firstEntry = heap.int(at + fields.first_entry);
    this.triangles = heap.int(this.#mesh + c.muster_mesh.index_count) / 3;
    this.dynamic = heap.int(at + fields.dynamic);
    return this;
  }

  readMesh(): MeshInfo {
    return readMesh(this.#world, this.#mesh);
  }

  readVertices(): Vertices {
    return readVertices(this.#world.heap, this.#mesh);
  }

  /** Fills one of a dynamic batch's arrays. They are posed, and need no palette. */
  readDynamic(array: 'positions' | 'normals' | 'tangents', target: Float32Array): void {
    const { heap } = this.#world;
    heap.copyFloats(heap.int(this.dynamic + c.muster_dynamic_vertices[array]), target);
  }
}

/** A view of the memory from an address on, which is made again only when either of them moves. */
class MovingView<Values extends Float32Array | Uint32Array> {
  #values: Values | undefined;

  constructor(private readonly type: new (buffer: ArrayBuffer, offset: number) => Values) {}

  from(world: World, at: number): Values {
    if (!this.#values?.length || this.#values.byteOffset !== at) {
      this.#values = new this.type(world.heap.bytes.buffer, at);
    }
    return this.#values;
  }

  clear(): void {
    this.#values = undefined;
  }
}

/**
 * The world's latest frame. Its arrays are views of the runtime's memory that run on past their counts. Read
 * them afresh after any call to the world.
 */
export class Frame {
  readonly #world: World;
  readonly #batch: Batch;
  readonly #palettes = new MovingView<Float32Array>(Float32Array);
  readonly #changed = new MovingView<Uint32Array>(Uint32Array);
  readonly #instances = new MovingView<Uint32Array>(Uint32Array);

  /** @internal */
  constructor(world: World) {
    this.#world = world;
    this.#batch = new Batch(world);
  }

  /** @internal A 32-bit field of muster_frame. */
  field(offset: number): number {
    const { heap, address } = this.#world;
    return heap.int(heap.api.muster_get_frame(address) + offset);
  }

  /** @internal */
  eventAddress(index: number): number {
    return this.field(c.muster_frame.events) + index * this.field(c.muster_frame.event_stride);
  }

  /** @internal */
  dispose(): void {
    this.#palettes.clear();
    this.#changed.clear();
    this.#instances.clear();
  }

  /** Matrices, with morph weights and a wardrobe's colours among them. */
  get palettes(): Float32Array {
    return this.#palettes.from(this.#world, this.field(c.muster_frame.palettes));
  }

  /** In matrices. */
  get paletteCount(): number {
    return this.field(c.muster_frame.palette_count);
  }

  /** The parts of `palettes` that this frame wrote: pairs of a first matrix and a count. */
  get changed(): Uint32Array {
    return this.#changed.from(this.#world, this.field(c.muster_frame.changed));
  }

  /** In pairs. */
  get changedCount(): number {
    return this.field(c.muster_frame.changed_count);
  }

  /** Laid out as `INSTANCE` says. The transforms are the bits of floats. */
  get instances(): Uint32Array {
    return this.#instances.from(this.#world, this.field(c.muster_frame.instances));
  }

  get instanceCount(): number {
    return this.field(c.muster_frame.instance_count);
  }

  get batchCount(): number {
    return this.field(c.muster_frame.batch_count);
  }

  /** Characters whose time moved on. */
  get evaluatedCount(): number {
    return this.field(c.muster_frame.evaluated_count);
  }

  /** Characters whose palettes were written. */
  get posedCount(): number {
    return this.field(c.muster_frame.posed_count);
  }

  /** Characters that are drawn in a shared pose. */
  get sharedCount(): number {
    return this.field(c.muster_frame.shared_count);
  }

  /** Of all views. */
  get triangleCount(): number {
    const { heap, address } = this.#world;
    return heap.uint64(heap.api.muster_get_frame(address) + c.muster_frame.triangle_count);
  }

  /** One batch, until the next call. They are in order of view. */
  batch(index: number): Batch {
    if (!(index >= 0 && index < this.batchCount)) throw new RangeError(`the frame has no batch ${index}`);
    return this.#batch.read(
      this.field(c.muster_frame.batches) + index * this.field(c.muster_frame.batch_stride),
    );
  }
}

/** What draws a world. It hears of every frame, before the listeners to events do. */
export interface Renderer {
  /** So many meshes, from this id on, will not be drawn again. */
  retireMeshes(firstId: number, count: number): void;
  retireImages(firstId: number, count: number): void;
  receive(frame: Frame): void;
}
