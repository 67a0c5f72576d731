import * as THREE from 'three';
import type { Frame, Renderer, World } from '../index.js';
import { DrawnMesh, type MeshContext } from './drawn-mesh.js';
import type { VertexBuffers } from './geometry.js';
import type { FileMaterial, MaterialChoice, Variant } from './materials.js';
import { checkMaterial } from './shader.js';
import { Shared } from './shared.js';
import { Tables } from './tables.js';
import { Images } from './textures.js';
import { Views } from './views.js';

export interface CrowdStats {
  /** For the first camera: its draw calls, their instances, and their triangles. */
  draws: number;
  instances: number;
  triangles: number;
}

/** Turns a world's frames into meshes under a crowd, and keeps their buffers, materials and textures. */
export class Batches implements Renderer, MeshContext {
  readonly crowd: THREE.Object3D;
  readonly images = new Images();
  readonly vertexBuffers = new Shared<number, VertexBuffers>();
  readonly materials = new Shared<string, FileMaterial>();
  readonly variants = new Shared<string, Variant>();
  readonly tables: Tables;
  readonly views: Views;
  readonly stats: CrowdStats = { draws: 0, instances: 0, triangles: 0 };
  materialChoice: MaterialChoice = null;

  readonly #world: World;
  readonly #bounds = new THREE.Box3();
  // By mesh id. The list is the same, for loops that make no garbage.
  readonly #byId = new Map<number, DrawnMesh>();
  #meshes: DrawnMesh[] = [];

  constructor(crowd: THREE.Object3D, world: World) {
    this.crowd = crowd;
    this.#world = world;
    this.tables = new Tables(world.frame, this.images);
    this.views = new Views(crowd);
  }

  bounds(): THREE.Box3 {
    return this.#world.getBounds(this.#bounds) ? this.#bounds : this.#bounds.makeEmpty();
  }

  chooseMaterial(choice: MaterialChoice): void {
    if (choice !== null && typeof choice !== 'function') checkMaterial(choice);
    const before = this.materialChoice;
    try {
      this.#applyChoice(choice);
    } catch (error) {
      this.#applyChoice(before);
      throw error;
    }
  }

  #applyChoice(choice: MaterialChoice): void {
    this.materialChoice = choice;
    for (const mesh of this.#meshes) mesh.chooseMaterial();
  }

  receive(frame: Frame): void {
    const { stats } = this;
    const { batchCount } = frame;
    this.tables.receive();
    stats.draws = stats.instances = stats.triangles = 0;
    for (let i = 0; i < this.#meshes.length; i++) this.#meshes[i]!.beginFrame();
    for (let i = 0; i < batchCount; i++) {
      const batch = frame.batch(i);
      let mesh = this.#byId.get(batch.meshId);
      if (!mesh) {
        mesh = new DrawnMesh(this, batch);
        this.#byId.set(batch.meshId, mesh);
        this.#meshes.push(mesh);
      }
      mesh.add(batch);
      if (batch.view > 0) continue;
      stats.draws++;
      stats.instances += batch.instanceCount;
      stats.triangles += batch.instanceCount * batch.triangles;
    }
    this.show();
  }

  show(): void {
    for (let i = 0; i < this.#meshes.length; i++) this.#meshes[i]!.show();
  }

  retireMeshes(firstId: number, count: number): void {
    for (const [id, mesh] of this.#byId) {
      if (id < firstId || id >= firstId + count) continue;
      mesh.dispose();
      this.#byId.delete(id);
    }
    this.#meshes = [...this.#byId.values()];
  }

  retireImages(firstId: number, count: number): void {
    this.images.retire(firstId, count);
  }

  dispose(): void {
    this.retireMeshes(0, Infinity);
    this.retireImages(0, Infinity);
    this.tables.dispose();
  }
}
