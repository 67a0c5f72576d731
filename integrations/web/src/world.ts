import * as c from './abi.js';
import { Character, type SpawnOptions } from './character.js';
import { download, nameOf, type Source } from './download.js';
import { Item } from './equipment.js';
import { MusterError, choose } from './error.js';
import { readEvent, type WorldEvent } from './events.js';
import { Frame, type Renderer } from './frame.js';
import { Group } from './group.js';
import { HandleTable } from './handle.js';
import { Heap } from './heap.js';
import { prepareKind, type Kind, type LoadedAsset, type LoadOptions } from './kind.js';
import { newBounds, newVec3, type Bounds, type Vec3, type Vec3Like } from './math.js';
import { instantiate } from './module.js';
import { writeView, type View } from './view.js';

export interface WorldOptions {
  /** Where muster.wasm is, if not beside the package's code. */
  wasm?: Source;
  /** False for a server: frames have events alone, and joints can still be read. */
  posing?: boolean;
}

export interface PickOptions {
  maxDistance?: number;
  /** Such as the shooter. */
  ignore?: Character;
}

export interface Hit {
  character: Character;
  /** Null for a mesh that follows no joint. */
  joint: string | null;
  distance: number;
  position: Vec3;
}

/** Seconds that the latest frame spent in each phase, as finely as the browser's clock tells. */
export interface Timings {
  visibility: number;
  layout: number;
  posing: number;
  garments: number;
}

/** What is left out has no limit. */
export interface Budget {
  /** Over all views, shadows included. */
  triangles?: number;
  /** For the update and the drawing together. See `reportDrawTime()`. */
  milliseconds?: number;
}

const OUTFIT_MODES = { merged: c.MUSTER_OUTFITS_MERGED, instanced: c.MUSTER_OUTFITS_INSTANCED };

function limitArgument(limit: number): bigint {
  if (!(limit >= 0)) throw new MusterError('argument', `a limit is zero or more, not ${limit}`);
  return BigInt(Math.floor(Math.min(limit, Number.MAX_SAFE_INTEGER)));
}

/** Characters and their equipment, in a WebAssembly instance of their own. It knows no renderer. */
export class World {
  /** @internal */
  readonly heap: Heap;
  /** @internal */
  readonly address: number;
  /** @internal By the index of their handles. */
  readonly kinds = new Map<number, Kind>();
  /** @internal Released, but still in use. */
  readonly releasing: LoadedAsset[] = [];
  /** @internal */
  readonly characterTable = new HandleTable(this, (at) => new Character(this, at));
  /** @internal Of characters that have changed kind since the frame was made, and so since its events. */
  readonly formerKinds = new Map<Character, Kind>();

  readonly frame: Frame = new Frame(this);
  renderer: Renderer | null = null;

  readonly #itemTable = new HandleTable(this, (at) => new Item(this, at));
  readonly #event = {} as WorldEvent;
  #listeners: ((event: WorldEvent) => void)[] = [];
  #eventsRetired = 0;
  #eventsSent = 0;
  #disposed = false;

  static async create(options: WorldOptions = {}): Promise<World> {
    return new World(new Heap(await instantiate(options.wasm)), options);
  }

  private constructor(heap: Heap, options: WorldOptions) {
    const error = heap.struct + c.muster_world_options.sizeof;
    heap.api.muster_world_options_init(heap.struct, c.muster_world_options.sizeof);
    heap.setBool(heap.struct + c.muster_world_options.no_posing, options.posing === false);
    this.heap = heap;
    this.address = heap.api.muster_world_create(heap.struct, error);
    if (!this.address) throw heap.error(error);
  }

  /** Frees the world and all that is in it. Any later call throws. */
  dispose(): void {
    this.#disposed = true;
    this.#listeners = [];
    this.renderer = null;
    this.frame.dispose();
    this.heap.dispose();
  }

  /** @internal Throws the world's error if a call failed. */
  check(result: number): void {
    if (!result) throw this.heap.error(this.heap.api.muster_world_error(this.address));
  }

  /** The instruction set that it poses with. */
  get kernel(): string {
    return this.heap.string(this.heap.api.muster_world_kernel(this.address));
  }

  /** The size of its WebAssembly memory, which grows and never shrinks. */
  get memoryBytes(): number {
    return this.heap.bytes.length;
  }

  /** Loads a `.muster` file, which may be gzipped. */
  async load(source: Source, options: LoadOptions = {}): Promise<Kind> {
    const kind = prepareKind(this, await download(source, options), nameOf(source), options);
    this.kinds.set(kind.index, kind);
    return kind;
  }

  /** Adds a character, which starts its controller or else loops its first clip. */
  spawn(kind: Kind, options: SpawnOptions = {}): Character {
    const { heap } = this;
    const fields = c.muster_spawn_options;
    const transform = heap.transformArgument(options, heap.struct + fields.sizeof);
    heap.api.muster_spawn_options_init(heap.struct, fields.sizeof);
    heap.setFloat(heap.struct + fields.phase, options.phase);
    heap.setInt(heap.struct + fields.user_id, options.userId);
    heap.api.muster_spawn_with(heap.returned, this.address, kind.argument(this), transform, heap.struct);
    return this.characterTable.add(heap.returned);
  }

  /** Adds a rigid item, attached to nothing. */
  spawnItem(kind: Kind): Item {
    this.heap.api.muster_spawn_item(this.heap.returned, this.address, kind.argument(this));
    return this.#itemTable.add(this.heap.returned);
  }

  characters(): Character[] {
    return this.characterTable.list(this.heap.api.muster_list_characters);
  }

  /** Those of outfits are left out. */
  items(): Item[] {
    return this.#itemTable.list(this.heap.api.muster_list_items);
  }

  /** For bulk calls. Make it once, and again when its characters change. */
  group(characters: Iterable<Character>): Group {
    return new Group(this, characters);
  }

  /** With no views, which is how a world starts, every character is drawn at full detail. */
  setViews(views: readonly View[], count = views.length): void {
    const { heap } = this;
    const first = heap.scratch(count * c.muster_view.sizeof);
    for (let i = 0; i < count; i++) writeView(heap, first + i * c.muster_view.sizeof, views[i]!);
    this.check(heap.api.muster_set_views(this.address, first, count));
  }

  /** How far past a threshold the screen height must go before a level changes: 0 to 0.5 of it. */
  setLevelHysteresis(fraction: number): void {
    this.check(this.heap.api.muster_set_level_hysteresis(this.address, fraction));
  }

  /** While it is off, every character is evaluated every frame. */
  enableAnimationLod(enabled: boolean): void {
    this.heap.api.muster_enable_animation_lod(this.address, Number(enabled));
  }

  /**
   * Lets far characters draw from tables of poses, which are uploaded once, while that takes them no further off
   * than `maxError`, a share of the screen's height. Zero turns it off.
   */
  sharePoses(maxError: number, maxBytes = 16 << 20): void {
    this.check(this.heap.api.muster_share_poses(this.address, maxError, limitArgument(maxBytes)));
  }

  /** Coarsens the smallest characters, and at last hides them, to keep each frame within a budget. */
  setBudget({ triangles = 0, milliseconds = 0 }: Budget): void {
    this.check(this.heap.api.muster_set_budget(this.address, limitArgument(triangles), milliseconds));
  }

  /** For a budget in milliseconds: how long a recent frame took to draw. */
  reportDrawTime(milliseconds: number): void {
    this.check(this.heap.api.muster_report_draw_time(this.address, milliseconds));
  }

  /** Subtracts `origin` from every position in the world. */
  shiftOrigin(origin: Vec3Like): void {
    this.heap.setVec3(this.heap.struct, origin);
    this.check(this.heap.api.muster_shift_origin(this.address, this.heap.struct));
  }

  /** Calls the listener with each event of a frame, once the frame is made. Returns a function that stops it. */
  onEvent(listener: (event: WorldEvent) => void): () => void {
    this.#listeners = [...this.#listeners, listener];
    return () => {
      this.#listeners = this.#listeners.filter((each) => each !== listener);
    };
  }

  /** Makes a frame: `evaluate()` and `commit()` at once, which is faster. Zero seconds is a pause. */
  update(seconds: number): void {
    this.#startFrame(this.heap.api.muster_update(this.address, seconds));
    this.#endFrame();
  }

  /** Moves time on. Until `commit()`, joints can be read and overridden. */
  evaluate(seconds: number): void {
    this.#startFrame(this.heap.api.muster_evaluate(this.address, seconds));
    this.#retire();
    this.#sendEvents();
  }

  commit(): void {
    this.check(this.heap.api.muster_commit(this.address));
    this.#endFrame();
  }

  #startFrame(result: number): void {
    this.check(result);
    this.#eventsRetired = this.#eventsSent = 0;
    if (this.formerKinds.size > 0) this.formerKinds.clear();
  }

  #endFrame(): void {
    this.#retire();
    this.#freeReleased();
    this.renderer?.receive(this.frame);
    this.#sendEvents();
  }

  #retire(): void {
    const { heap, frame, renderer } = this;
    const fields = c.muster_event;
    const count = frame.field(c.muster_frame.event_count);
    if (!renderer) return;
    for (; this.#eventsRetired < count; this.#eventsRetired++) {
      const at = frame.eventAddress(this.#eventsRetired);
      const type = heap.int(at + fields.type);
      if (type === c.MUSTER_EVENT_MESHES_RETIRED) {
        renderer.retireMeshes(heap.uint64(at + fields.mesh_id), heap.int(at + fields.value));
      } else if (type === c.MUSTER_EVENT_IMAGES_RETIRED) {
        renderer.retireImages(heap.uint64(at + fields.image_id), heap.int(at + fields.value));
      }
    }
  }

  // A listener may despawn characters, or restore or dispose the world, so nothing about the frame is kept across one.
  #sendEvents(): void {
    while (this.#listeners.length > 0 && this.#eventsSent < this.frame.field(c.muster_frame.event_count)) {
      if (!readEvent(this, this.frame.eventAddress(this.#eventsSent++), this.#event)) continue;
      const listeners = this.#listeners;
      const event = this.#event;
      for (let i = 0; i < listeners.length && !this.#disposed && event.character.valid; i++)
        listeners[i]!(event);
    }
  }

  #freeReleased(): void {
    const { api } = this.heap;
    for (let i = this.releasing.length - 1; i >= 0; i--) {
      const { asset, file } = this.releasing[i]!;
      if (api.muster_get_asset_state(this.address, asset) !== c.MUSTER_ASSET_RELEASED) continue;
      api.muster_asset_destroy(asset);
      api.free(file);
      this.releasing.splice(i, 1);
    }
  }

  /** Rebuilds every changed outfit now, in place of a few in each frame. The next frame shows them. */
  finishOutfits(): void {
    this.check(this.heap.api.muster_finish_outfits(this.address));
  }

  /** `merged`, the default, is a draw for each look. `instanced` is one for each piece, and suits many looks. */
  setOutfitMode(mode: keyof typeof OUTFIT_MODES): void {
    this.check(this.heap.api.muster_set_outfit_mode(this.address, choose(OUTFIT_MODES, mode, 'outfit mode')));
  }

  /** The bytes that outfits' meshes may take before unworn ones are freed; 64 MiB by default. */
  setOutfitCacheLimit(bytes: number): void {
    this.check(this.heap.api.muster_set_outfit_cache_limit(this.address, limitArgument(bytes)));
  }

  /** The box around all characters and dropped items, or null if there are none. */
  getBounds(target = newBounds()): Bounds | null {
    const { heap } = this;
    return heap.api.muster_get_world_bounds(this.address, heap.struct)
      ? heap.bounds(heap.struct, target)
      : null;
  }

  /** The nearest bone that a ray meets, drawn or not. A bone is a capsule that is fitted to its skin. */
  pick(origin: Vec3Like, direction: Vec3Like, options: PickOptions = {}): Hit | null {
    const { heap } = this;
    const ray = heap.struct;
    const hit = ray + c.muster_ray.sizeof;
    heap.bytes.fill(0, ray, hit);
    heap.setVec3(ray + c.muster_ray.origin, origin);
    heap.setVec3(ray + c.muster_ray.direction, direction);
    heap.setFloat(ray + c.muster_ray.max_distance, options.maxDistance ?? Infinity);
    options.ignore?.argument(this, ray + c.muster_ray.ignore);
    if (!heap.api.muster_pick(this.address, ray, hit, c.muster_hit.sizeof)) return null;
    const character = this.characterTable.find(hit + c.muster_hit.character)!;
    return {
      character,
      joint: character.kind.names('joint')[heap.int(hit + c.muster_hit.joint)] ?? null,
      distance: heap.float(hit + c.muster_hit.distance),
      position: heap.vec3(hit + c.muster_hit.position, newVec3()),
    };
  }

  getTimings(target = {} as Timings): Timings {
    const { heap } = this;
    const fields = c.muster_timings;
    heap.api.muster_get_timings(this.address, heap.struct, fields.sizeof);
    target.visibility = heap.float(heap.struct + fields.visibility);
    target.layout = heap.float(heap.struct + fields.layout);
    target.posing = heap.float(heap.struct + fields.posing);
    target.garments = heap.float(heap.struct + fields.garments);
    return target;
  }

  /** @internal Calls one of the runtime's saving functions, which gives the size that it needs. */
  saveWith(save: (at: number, capacity: number) => number): Uint8Array {
    const size = save(0, 0);
    this.check(size);
    const at = this.heap.scratch(size);
    this.check(save(at, size));
    return new Uint8Array(this.heap.copy(at, size));
  }

  /** @internal */
  snapshotArgument(snapshot: Uint8Array): number {
    if (!ArrayBuffer.isView(snapshot)) throw new MusterError('argument', 'a snapshot is a Uint8Array');
    const at = this.heap.scratch(snapshot.length);
    this.heap.bytes.set(snapshot, at);
    return at;
  }

  /** Every character, item and garment, as bytes. Kinds and views are not saved. */
  save(): Uint8Array {
    return this.saveWith((at, size) => this.heap.api.muster_save_world(this.address, at, size));
  }

  /** Replaces all that was saved. The world must have loaded their files. Nothing is drawn until the next frame. */
  restore(snapshot: Uint8Array): void {
    this.check(
      this.heap.api.muster_restore_world(this.address, this.snapshotArgument(snapshot), snapshot.length),
    );
    for (const character of this.characters()) character.readKind();
    this.renderer?.receive(this.frame);
  }
}
