import * as c from './abi.js';
import type { DownloadOptions } from './download.js';
import { MusterError, choose, unknownName } from './error.js';
import { Handle } from './handle.js';
import { newVec3, type Vec3, type Vec3Like } from './math.js';
import { readImage, type ImageInfo } from './mesh.js';
import { readWardrobe, type Wardrobe } from './wardrobe.js';
import type { World } from './world.js';

const NAME_TYPES = {
  joint: c.MUSTER_NAME_JOINT,
  clip: c.MUSTER_NAME_CLIP,
  morph: c.MUSTER_NAME_MORPH,
  socket: c.MUSTER_NAME_SOCKET,
  parameter: c.MUSTER_NAME_PARAMETER,
  state: c.MUSTER_NAME_STATE,
  event: c.MUSTER_NAME_EVENT,
  layer: c.MUSTER_NAME_LAYER,
  chain: c.MUSTER_NAME_IK_CHAIN,
};

export type NameType = keyof typeof NAME_TYPES;

/** A name, or its index among `kind.names()`. */
export type Name = string | number;

/** How often a character is evaluated, by its distance from the nearest view. */
export interface AnimationLod {
  /** Frames between evaluations in each band, from the nearest. */
  intervals: readonly number[];
  /** Where each band but the last ends, in metres. */
  distances: readonly number[];
  /** Metres past a band's edge before a character leaves it. */
  hysteresis?: number;
  /** Where distance is measured from, in the character's space. */
  point?: Vec3Like;
  /** The interval outside every view. */
  unseenInterval?: number;
  /** Events and root motion come every frame, and only poses wait. */
  promptEvents?: boolean;
}

export interface LoadOptions extends DownloadOptions {
  /** In place of the one that was baked. */
  animationLod?: AnimationLod;
  /** For a body that was baked with `--clip-set`: the kind that has the clips. */
  clipSet?: Kind;
}

export interface LevelInfo {
  triangles: number;
  vertices: number;
  draws: number;
  /** The share of the screen's height below which the next level shows, or nothing. */
  screenHeight: number;
}

/** @internal A file in the runtime's memory. */
export interface LoadedAsset {
  name: string;
  file: number;
  asset: number;
}

function animationLodArgument({ heap }: World, lod: AnimationLod | undefined, at: number): number {
  if (!lod) return 0;
  const { intervals, distances } = lod;
  if (intervals.length !== distances.length + 1 || intervals.length > c.MUSTER_MAX_BANDS) {
    const message = `animationLod needs 1 to ${c.MUSTER_MAX_BANDS} intervals, and one distance fewer`;
    throw new MusterError('argument', message);
  }
  const fields = c.muster_animation_lod;
  heap.api.muster_animation_lod_init(at, fields.sizeof);
  heap.setInt(at + fields.band_count, intervals.length);
  heap.ints.set(intervals, (at + fields.intervals) >> 2);
  heap.floats.set(distances, (at + fields.distances) >> 2);
  heap.setFloat(at + fields.hysteresis, lod.hysteresis);
  heap.setVec3(at + fields.point, lod.point);
  heap.setInt(at + fields.unseen_interval, lod.unseenInterval);
  heap.setBool(at + fields.prompt_events, lod.promptEvents);
  return at;
}

/** @internal Checks a file and prepares it. A failure leaves nothing behind. */
export function prepareKind(world: World, bytes: Uint8Array, name: string, options: LoadOptions): Kind {
  const { heap, address } = world;
  const error = heap.struct;
  const lod = animationLodArgument(world, options.animationLod, error + c.muster_error.sizeof);
  const clips = options.clipSet?.assetIn(world);
  const file = heap.allocate(bytes.length);
  heap.bytes.set(bytes, file);
  const asset = clips
    ? heap.api.muster_asset_load_body(file, bytes.length, clips, 0, error)
    : heap.api.muster_asset_load(file, bytes.length, 0, error);
  if (asset) heap.api.muster_prepare(heap.returned, address, asset, lod, error);
  if (asset && heap.api.muster_kind_is_valid(address, heap.returned)) {
    return new Kind(world, { name, file, asset });
  }
  const needsClips =
    asset && heap.bool(heap.api.muster_asset_get_info(asset) + c.muster_asset_info.needs_clip_set);
  heap.api.muster_asset_destroy(asset);
  heap.api.free(file);
  if (needsClips)
    throw new MusterError('argument', `${name} has no clips of its own; load it with "clipSet"`);
  throw heap.error(error, name);
}

/** A `.muster` file in a world: a character, a wardrobe, an item or a garment. */
export class Kind extends Handle {
  /** The file's address or name. */
  readonly name: string;
  /** The longest side of its bounds at rest, which screen heights measure. */
  readonly size: number;
  /** The centre of those bounds. */
  readonly centre: Vec3;
  /** As baked, from the finest. */
  readonly levels: readonly LevelInfo[];
  /** What a wardrobe declares, or null for any other file. */
  readonly wardrobe: Wardrobe | null;

  readonly #loaded: LoadedAsset;
  readonly #names = new Map<NameType, string[]>();
  readonly #indices = new Map<NameType, Map<string, number>>();

  /** @internal */
  constructor(world: World, loaded: LoadedAsset) {
    super(world, world.heap.returned);
    const { heap } = world;
    const info = heap.api.muster_asset_get_info(loaded.asset);
    this.#loaded = loaded;
    this.name = loaded.name;
    this.size = heap.float(info + c.muster_asset_info.reference_size);
    this.centre = heap.vec3(info + c.muster_asset_info.reference_point, newVec3());
    this.levels = Array.from({ length: heap.int(info + c.muster_asset_info.level_count) }, (_, i) => {
      const level = heap.api.muster_asset_level(loaded.asset, i);
      return {
        triangles: heap.int(level + c.muster_level.triangle_count),
        vertices: heap.int(level + c.muster_level.vertex_count),
        draws: heap.int(level + c.muster_level.mesh_count),
        screenHeight: heap.float(level + c.muster_level.screen_height),
      };
    });
    this.wardrobe = readWardrobe(heap, heap.api.muster_get_wardrobe(world.address, this.argument()));
    for (const type of Object.keys(NAME_TYPES) as NameType[]) this.#readNames(type);
  }

  #readNames(type: NameType): void {
    const { heap } = this.world;
    const names: string[] = [];
    for (;;) {
      const name = heap.api.muster_asset_name(this.#loaded.asset, NAME_TYPES[type], names.length);
      if (!name) break;
      names.push(heap.string(name));
    }
    this.#names.set(type, names);
    // Backwards, so that the first of two with one name wins.
    this.#indices.set(type, new Map(names.map((name, i) => [name, i] as const).toReversed()));
  }

  /** @internal The asset's address, while it is certain to be there. */
  assetIn(world: World): number {
    const asset = world.heap.api.muster_get_asset(world.address, this.argument(world));
    if (!asset) throw new MusterError('argument', `${this.name} has been released`);
    return asset;
  }

  /** Every name of a type, in order of index. */
  names(type: NameType): readonly string[] {
    choose(NAME_TYPES, type, 'type of name');
    return this.#names.get(type)!;
  }

  /** The index of a name. A wrong one throws, with those that there are. */
  find(type: NameType, name: Name): number {
    const names = this.names(type);
    const index = typeof name === 'number' ? name : this.#indices.get(type)!.get(name);
    if (index === undefined || names[index] === undefined) throw unknownName(this.name, type, name, names);
    return index;
  }

  /** A clip's length in seconds. */
  duration(clip: Name): number {
    const { heap } = this.world;
    const found = heap.api.muster_asset_clip(this.assetIn(this.world), this.find('clip', clip));
    return heap.float(found + c.muster_clip.duration);
  }

  /** The images of its own materials, for a renderer to decode ahead of time. */
  images(): ImageInfo[] {
    const { heap } = this.world;
    const asset = this.assetIn(this.world);
    const length = heap.int(heap.api.muster_asset_get_info(asset) + c.muster_asset_info.image_count);
    return Array.from({ length }, (_, i) => readImage(this.world, heap.api.muster_asset_image(asset, i)));
  }

  /** Replaces the baked screen heights: one for each level, descending. */
  setThresholds(screenHeights: readonly number[]): void {
    const { heap, address } = this.world;
    const at = heap.scratch(4 * screenHeights.length);
    heap.floats.set(screenHeights, at >> 2);
    this.world.check(heap.api.muster_set_thresholds(address, this.argument(), at, screenHeights.length));
  }

  /** Nothing more can spawn from it. Its memory goes in a later frame, once nothing uses it. */
  release(): void {
    const { world } = this;
    world.check(world.heap.api.muster_release(world.address, this.argument()));
    world.releasing.push(this.#loaded);
  }
}
