import * as THREE from 'three';
import { MAX_VIEWS, type Batch } from '../index.js';
import type { VertexBuffers } from './geometry.js';
import type { Variant } from './materials.js';
import { BATCH_LOCATION } from './shader.js';
import type { Tables } from './tables.js';
import type { Views } from './views.js';

/** What the draws of one crowd share. */
export interface DrawContext {
  readonly tables: Tables;
  readonly views: Views;
  /** The box around the whole crowd, in its own space. */
  bounds(): THREE.Box3;
}

const DYNAMIC_ARRAYS = [
  { attribute: 'position', array: 'positions' },
  { attribute: 'normal', array: 'normals' },
  { attribute: 'tangent', array: 'tangents' },
] as const;

/** One mesh with up to one batch in each view. Which of them it draws is chosen as each pass reaches it. */
export class Draw extends THREE.Mesh<THREE.InstancedBufferGeometry, THREE.Material> {
  /** The live garment that it draws in this frame, or 0. */
  dynamic = 0;

  readonly #context: DrawContext;
  readonly #vertices: VertexBuffers;
  readonly #firstInstances = new Int32Array(MAX_VIEWS);
  readonly #instanceCounts = new Int32Array(MAX_VIEWS);
  readonly #firstEntries = new Int32Array(MAX_VIEWS);

  constructor(
    context: DrawContext,
    vertices: VertexBuffers,
    geometry: THREE.InstancedBufferGeometry,
    variant: Variant,
  ) {
    super(geometry, variant.surface);
    this.#context = context;
    this.#vertices = vertices;
    this.frustumCulled = false;
    this.matrixAutoUpdate = false;
    this.matrixWorldNeedsUpdate = true;
    this.setVariant(variant);
  }

  /** Box3.setFromObject() takes this in place of the geometry's, which holds one character at the origin. */
  get boundingBox(): THREE.Box3 {
    return this.#context.bounds();
  }

  setVariant(variant: Variant): void {
    this.material = variant.surface;
    this.customDepthMaterial = variant.depth;
    this.customDistanceMaterial = variant.distance;
  }

  /** Takes up its first batch of a frame. */
  begin(batch: Batch): void {
    this.#instanceCounts.fill(0);
    this.dynamic = batch.dynamic;
    for (let i = 0; batch.dynamic && i < DYNAMIC_ARRAYS.length; i++) {
      const { attribute, array } = DYNAMIC_ARRAYS[i]!;
      const target = this.geometry.attributes[attribute];
      if (!target) continue;
      batch.readDynamic(array, target.array as Float32Array);
      target.needsUpdate = true;
    }
  }

  addBatch(batch: Batch): void {
    this.#firstInstances[batch.view] = batch.firstInstance;
    this.#instanceCounts[batch.view] = batch.instanceCount;
    this.#firstEntries[batch.view] = batch.firstEntry;
  }

  #select(renderer: THREE.WebGLRenderer, camera: THREE.Camera): void {
    const { tables, views } = this.#context;
    const view = views.indexOf(camera);
    tables.upload(renderer);
    this.#vertices.markDrawn(this.geometry);
    this.geometry.instanceCount = this.#instanceCounts[view]!;
    const first = this.#firstInstances[view]!;
    const entry = this.#firstEntries[view]!;
    renderer
      .getContext()
      .vertexAttrib4f(BATCH_LOCATION, first, entry, tables.palettes.shift, tables.instances.shift);
  }

  override onBeforeRender(renderer: THREE.WebGLRenderer, _scene: THREE.Scene, camera: THREE.Camera): void {
    this.#select(renderer, camera);
  }

  override onBeforeShadow(
    renderer: THREE.WebGLRenderer,
    _object: unknown,
    _eye: unknown,
    camera: THREE.Camera,
  ): void {
    this.#context.views.noteShadow(camera);
    this.#select(renderer, camera);
  }

  /** The crowd answers for all its meshes. */
  override raycast(): void {}
}
