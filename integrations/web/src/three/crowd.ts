import * as THREE from 'three';
import { MusterError, World } from '../index.js';
import type { Character, Kind, LoadOptions, Source, SpawnOptions, WorldOptions } from '../index.js';
import { Batches, type CrowdStats } from './batches.js';
import type { MaterialChoice } from './materials.js';

export type { CrowdStats };

export interface CrowdOptions extends Pick<WorldOptions, 'wasm'> {
  material?: MaterialChoice;
}

/** What a Raycaster gives for a crowd. */
export interface CrowdIntersection extends THREE.Intersection<MusterCrowd> {
  character: Character;
  /** The bone that was hit. */
  joint: string | null;
}

// Of the screen's height: a pixel of a common screen.
const SHARED_POSE_ERROR = 1 / 1080;

const toCrowd = new THREE.Matrix4();
const ray = new THREE.Ray();

/** Draws a world as instanced meshes. Its characters live in this object's own space. */
export class MusterCrowd extends THREE.Object3D {
  readonly isMusterCrowd = true;
  readonly world: World;
  /** Multiplies screen heights, so that above 1 the finer levels show for longer. */
  lodBias = 1;

  readonly #batches: Batches;
  #kind: Kind | null = null;

  /** An empty crowd. */
  static async create(options: CrowdOptions = {}): Promise<MusterCrowd> {
    const crowd = new MusterCrowd(await World.create(options));
    crowd.material = options.material ?? null;
    return crowd;
  }

  /** A crowd with one `.muster` file loaded, which `spawn()` then spawns from. */
  static async load(source: Source, options: CrowdOptions & LoadOptions = {}): Promise<MusterCrowd> {
    const crowd = await MusterCrowd.create(options);
    await crowd.load(source, options);
    return crowd;
  }

  /** Takes over a world that has made no frame yet. */
  constructor(world: World) {
    super();
    if (!(world instanceof World) || world.renderer) {
      throw new MusterError(
        'argument',
        'a crowd needs a world of its own: use MusterCrowd.load() or create()',
      );
    }
    this.world = world;
    world.sharePoses(SHARED_POSE_ERROR);
    world.renderer = this.#batches = new Batches(this, world);
  }

  /** The first file that it loaded. */
  get kind(): Kind {
    if (!this.#kind) throw new MusterError('argument', 'the crowd has loaded no file yet');
    return this.#kind;
  }

  /** As of the latest frame. */
  get stats(): Readonly<CrowdStats> {
    return this.#batches.stats;
  }

  /** What to draw with. The crowd follows later changes to a material, and never disposes of it. */
  get material(): MaterialChoice {
    return this.#batches.materialChoice;
  }

  set material(choice: MaterialChoice) {
    this.#batches.chooseMaterial(choice);
  }

  /** `world.load()`, which also waits for the file's images to be decoded. */
  async load(source: Source, options: LoadOptions = {}): Promise<Kind> {
    const kind = await this.world.load(source, options);
    const { images } = this.#batches;
    const own = kind.images();
    try {
      await Promise.all(own.map((image) => images.get(image).decoded));
    } catch (cause) {
      kind.release();
      for (const image of own) images.retire(image.id, 1);
      throw new MusterError('data', `${kind.name}: ${(cause as Error).message}`, { cause });
    }
    this.#kind ??= kind;
    return kind;
  }

  /**
   * For a still picture: resolves once all of the latest frame can be drawn. A wardrobe's prop has its images
   * decoded when it first shows, and waits for them.
   */
  async ready(): Promise<void> {
    await this.#batches.images.decoded();
    this.#batches.show();
  }

  /** `world.spawn()`, from the first file unless `kind` names another. */
  spawn(options: SpawnOptions & { kind?: Kind } = {}): Character {
    return this.world.spawn(options.kind ?? this.kind, options);
  }

  /** Culls and chooses levels for these cameras, and for the lights that cast the crowd's shadows. */
  setCameras(cameras: THREE.Camera | readonly THREE.Camera[]): void {
    this.#batches.views.apply(this.world, cameras, this.lodBias);
  }

  /** Call it before rendering, once the camera has moved: `setCameras()`, and then `world.update()`. */
  update(seconds: number, cameras: THREE.Camera | readonly THREE.Camera[]): void {
    this.setCameras(cameras);
    this.world.update(seconds);
  }

  /** Gives the nearest character on the ray, as a `CrowdIntersection`. */
  override raycast(raycaster: THREE.Raycaster, intersections: THREE.Intersection[]): void {
    if (!this.world.renderer) return;
    ray.copy(raycaster.ray).recast(raycaster.near).applyMatrix4(toCrowd.copy(this.matrixWorld).invert());
    const hit = this.world.pick(ray.origin, ray.direction);
    if (!hit) return;
    const point = new THREE.Vector3().copy(hit.position).applyMatrix4(this.matrixWorld);
    const distance = point.distanceTo(raycaster.ray.origin);
    const found: CrowdIntersection = {
      distance,
      point,
      object: this,
      character: hit.character,
      joint: hit.joint,
    };
    if (distance <= raycaster.far) intersections.push(found);
  }

  override clone(): never {
    throw new MusterError('unsupported', 'a crowd cannot be cloned; spawn more characters in it');
  }

  /** Frees the world, and every buffer, texture and shader that the crowd made. */
  override dispose(): void {
    this.removeFromParent();
    this.#batches.dispose();
    this.world.dispose();
    super.dispose();
  }
}
