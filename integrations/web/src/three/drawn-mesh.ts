import * as THREE from 'three';
import type { Batch, MeshInfo } from '../index.js';
import { Draw, type DrawContext } from './draw.js';
import { VertexBuffers } from './geometry.js';
import { FileMaterial, Variant, type MaterialChoice } from './materials.js';
import type { Shared } from './shared.js';
import type { Image, Images } from './textures.js';

/** What the meshes of one crowd share. */
export interface MeshContext extends DrawContext {
  readonly crowd: THREE.Object3D;
  readonly images: Images;
  readonly vertexBuffers: Shared<number, VertexBuffers>;
  readonly materials: Shared<string, FileMaterial>;
  readonly variants: Shared<string, Variant>;
  readonly materialChoice: MaterialChoice;
}

/**
 * One of the runtime's meshes, with as many draws as it has had batches in one view. It has several where it is
 * a garment that several bodies wear. Each draw of a live garment has vertices of its own.
 */
export class DrawnMesh {
  readonly #context: MeshContext;
  readonly #info: MeshInfo;
  readonly #verticesId: number;
  // Those of every draw; or of a live garment, the first draw's.
  readonly #vertices: VertexBuffers;
  readonly #liveVertices: VertexBuffers[] | null;
  readonly #geometries: THREE.InstancedBufferGeometry[] = [];
  readonly #materialKey: string;
  readonly #material: FileMaterial;
  readonly #dyeMask: THREE.Texture | null;
  readonly #images: Image[];
  #variantKey = '';
  #variant!: Variant;

  readonly #draws: Draw[] = [];
  #used = 0;
  // Views list their batches in one order, so the search for a batch's draw goes on from the last that was found.
  #view = 0;
  #cursor = 0;

  constructor(context: MeshContext, batch: Batch) {
    const info = batch.readMesh();
    const read = () => new VertexBuffers(batch.readVertices(), batch.dynamic !== 0);
    this.#context = context;
    this.#info = info;
    this.#verticesId = batch.verticesId;
    this.#vertices = batch.dynamic ? read() : context.vertexBuffers.acquire(batch.verticesId, read);
    this.#liveVertices = batch.dynamic ? [this.#vertices] : null;
    const { hasTangents } = this.#vertices;
    this.#materialKey = [info.material.key, hasTangents].join();
    this.#material = context.materials.acquire(
      this.#materialKey,
      () => new FileMaterial(info.material, hasTangents, context.images),
    );
    const mask = info.dyeMask && context.images.get(info.dyeMask.image);
    this.#dyeMask = mask && mask.texture(info.dyeMask!, THREE.NoColorSpace);
    this.#images = mask ? [mask, ...this.#material.images] : this.#material.images;
    try {
      this.chooseMaterial();
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  chooseMaterial(): void {
    const { tables, variants, materialChoice } = this.#context;
    const { features, morphs } = this.#vertices;
    const base = this.#material.resolve(materialChoice);
    const key = [base.uuid, ...Object.values(features), morphs?.id, this.#dyeMask?.id].join();
    const uniforms = {
      musterPalettes: tables.palettes.uniform,
      musterInstances: tables.instances.uniform,
      musterMorphs: { value: morphs },
      musterDyeMask: { value: this.#dyeMask },
    };
    this.#variant = variants.acquire(key, () => new Variant(base, features, uniforms));
    if (this.#variantKey) variants.release(this.#variantKey);
    this.#variantKey = key;
    for (const draw of this.#draws) draw.setVariant(this.#variant);
  }

  #createDraw(batch: Batch): Draw {
    const number = this.#draws.length;
    const vertices = this.#liveVertices
      ? (this.#liveVertices[number] ??= new VertexBuffers(batch.readVertices(), true))
      : this.#vertices;
    const geometry = (this.#geometries[this.#liveVertices ? number : 0] ??= vertices.createGeometry(
      this.#info.indices,
    ));
    const draw = new Draw(this.#context, vertices, geometry, this.#variant);
    draw.name = this.#info.name;
    this.#draws.push(draw);
    this.#context.crowd.add(draw);
    return draw;
  }

  #drawFor(batch: Batch): Draw {
    if (batch.view !== this.#view) this.#cursor = 0;
    this.#view = batch.view;
    for (let i = this.#cursor; i < this.#used; i++) {
      if (this.#draws[i]!.dynamic !== batch.dynamic) continue;
      this.#cursor = i + 1;
      return this.#draws[i]!;
    }
    const draw = this.#draws[this.#used++] ?? this.#createDraw(batch);
    // In a later view, the live garments that follow may yet find their draws behind this one.
    if (!batch.dynamic || batch.view === 0) this.#cursor = this.#used;
    draw.begin(batch);
    return draw;
  }

  add(batch: Batch): void {
    this.#drawFor(batch).addBatch(batch);
  }

  /** False while an image is being decoded. */
  get ready(): boolean {
    for (let i = 0; i < this.#images.length; i++) if (!this.#images[i]!.ready) return false;
    return true;
  }

  beginFrame(): void {
    this.#used = this.#view = this.#cursor = 0;
  }

  /** Shows the draws that this frame has used, with the crowd's own settings. */
  show(): void {
    const { crowd } = this.#context;
    const shown = this.ready ? this.#used : 0;
    for (let i = 0; i < this.#draws.length; i++) {
      const draw = this.#draws[i]!;
      draw.visible = i < shown;
      draw.castShadow = crowd.castShadow;
      draw.receiveShadow = crowd.receiveShadow;
      draw.renderOrder = crowd.renderOrder;
      draw.layers = crowd.layers;
    }
  }

  dispose(): void {
    const { vertexBuffers, materials, variants } = this.#context;
    for (const draw of this.#draws) draw.removeFromParent();
    this.#geometries.forEach((geometry, i) =>
      (this.#liveVertices?.[i] ?? this.#vertices).disposeGeometry(geometry),
    );
    if (this.#liveVertices) for (const vertices of this.#liveVertices) vertices.dispose();
    else vertexBuffers.release(this.#verticesId);
    if (this.#variantKey) variants.release(this.#variantKey);
    materials.release(this.#materialKey);
  }
}
