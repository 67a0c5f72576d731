import * as c from './abi.js';
import { Animator } from './animator.js';
import { Garment, formNumber, type GarmentForm } from './equipment.js';
import { MusterError, choose } from './error.js';
import { levelNumber, packTint, wholeNumber, type Level } from './handle.js';
import type { Kind, Name } from './kind.js';
import { TRANSFORM_FLOATS, newBounds, newTransform } from './math.js';
import type { Bounds, QuatLike, Transform, TransformLike, Vec3Like } from './math.js';
import { Outfit } from './outfit.js';

const SPACES = { local: c.MUSTER_SPACE_LOCAL, model: c.MUSTER_SPACE_MODEL, world: c.MUSTER_SPACE_WORLD };

const ROOT_MOTION_MODES = {
  ignore: c.MUSTER_ROOT_MOTION_IGNORE,
  apply: c.MUSTER_ROOT_MOTION_APPLY,
  keep: c.MUSTER_ROOT_MOTION_KEEP,
};

/** The parent joint's, the character's or the world's. */
export type Space = keyof typeof SPACES;

/** `apply` moves the character, and `keep` adds the motion up until `takeRootMotion()`. */
export type RootMotionMode = keyof typeof ROOT_MOTION_MODES;

export interface SpawnOptions extends TransformLike {
  /** How far through its first clip it starts, from 0 to 1. */
  phase?: number;
  /** Comes back in its state, its instances and its events. */
  userId?: number;
}

/** As of the latest frame. */
export interface CharacterState {
  userId: number;
  /** The last one while it is hidden. */
  level: number;
  /** Smaller on screen than the last threshold. */
  hidden: boolean;
  /** Its time moved on in that frame. */
  evaluated: boolean;
  interval: number;
  /** A bit for each view whose frustum it is in. */
  views: number;
}

export interface IkTarget {
  /** To look at or to reach; with `normal`, any point of the ground. */
  position: Vec3Like;
  /** `world` by default. `local` is the space of the chain's socket. */
  space?: Space;
  weight?: number;
  /** The point that a knee or an elbow turns towards. Its weight is 1 unless given. */
  pole?: Vec3Like;
  poleWeight?: number;
  /** For the hand or the foot. Its weight is 1 unless given. */
  rotation?: QuatLike;
  rotationWeight?: number;
  /** The normal of the ground, to plant a foot on. */
  normal?: Vec3Like;
}

/** A getter that takes a `target` writes into it, and so makes no garbage. */
export class Character extends Animator {
  #outfit: Outfit | undefined;

  /** Its clothes and props, if its kind is a wardrobe. */
  get outfit(): Outfit {
    return (this.#outfit ??= new Outfit(this));
  }

  /** Its items are detached, and its garments come off. */
  despawn(): void {
    this.world.check(this.world.heap.api.muster_despawn(this.world.address, this.argument()));
  }

  /** Swaps its asset. Parameters, states, clips and items carry over by name. */
  setKind(kind: Kind): void {
    const { world } = this;
    world.check(world.heap.api.muster_set_kind(world.address, this.argument(), kind.secondArgument(world)));
    if (!world.formerKinds.has(this)) world.formerKinds.set(this, this.kind);
    this.readKind();
  }

  /** Sets its whole transform. */
  move(transform: TransformLike): void {
    const { heap, address } = this.world;
    this.world.check(heap.api.muster_move(address, this.argument(), heap.transformArgument(transform)));
  }

  /** The same, with no motion vectors. */
  teleport(transform: TransformLike): void {
    const { heap, address } = this.world;
    this.world.check(heap.api.muster_teleport(address, this.argument(), heap.transformArgument(transform)));
  }

  getTransform(target = newTransform()): Transform {
    const { heap, address } = this.world;
    this.checkQuery(heap.api.muster_get_transform(address, this.argument(), heap.struct));
    return heap.transform(heap.struct, target);
  }

  /** A box that holds every pose, with all its items. */
  getBounds(target = newBounds()): Bounds {
    const { heap, address } = this.world;
    this.checkQuery(heap.api.muster_get_bounds(address, this.argument(), heap.struct));
    return heap.bounds(heap.struct, target);
  }

  getState(target = {} as CharacterState): CharacterState {
    const { heap, address } = this.world;
    const at = heap.struct;
    const fields = c.muster_character_state;
    this.checkQuery(heap.api.muster_get_state(address, this.argument(), at, fields.sizeof));
    target.userId = heap.int(at + fields.user_id) >>> 0;
    target.level = heap.int(at + fields.level);
    target.hidden = heap.bool(at + fields.hidden);
    target.evaluated = heap.bool(at + fields.evaluated);
    target.interval = heap.int(at + fields.interval);
    target.views = heap.int(at + fields.views);
    return target;
  }

  /** Multiplies its colour by an sRGB 0xrrggbb. */
  setTint(rgb: number, alpha = 1): void {
    const { world } = this;
    world.check(world.heap.api.muster_set_tint(world.address, this.argument(), packTint(rgb, alpha)));
  }

  setLevel(level: Level): void {
    const { world } = this;
    world.check(world.heap.api.muster_set_level(world.address, this.argument(), levelNumber(level)));
  }

  /** Evaluates it once in so many frames. Zero gives it its kind's interval again. */
  setInterval(frames: number): void {
    const { world } = this;
    world.check(
      world.heap.api.muster_set_interval(world.address, this.argument(), wholeNumber(frames, 'an interval')),
    );
  }

  /** Whether its events and root motion come on the frame that they fall due, at any interval. */
  setPromptEvents(prompt: boolean): void {
    const { world } = this;
    world.check(world.heap.api.muster_set_prompt_events(world.address, this.argument(), Number(prompt)));
  }

  /** Whether it gives a `level` event in the next frame, and then at each change. */
  watchLevel(watched = true): void {
    const { world } = this;
    world.check(world.heap.api.muster_watch(world.address, this.argument(), Number(watched)));
  }

  setRootMotion(mode: RootMotionMode): void {
    const { world } = this;
    const chosen = choose(ROOT_MOTION_MODES, mode, 'root motion mode');
    world.check(world.heap.api.muster_set_root_motion(world.address, this.argument(), chosen));
  }

  /** The motion since it was last taken, in the character's space. */
  takeRootMotion(target = newTransform()): Transform {
    const { heap, address } = this.world;
    this.world.check(heap.api.muster_take_root_motion(address, this.argument(), heap.struct));
    return heap.transform(heap.struct, target);
  }

  /** Any joint of the latest evaluation, whether or not the character is drawn. */
  getJoint(joint: Name, space: Space = 'world', target = newTransform()): Transform {
    const { heap, address } = this.world;
    const index = this.kind.find('joint', joint);
    const chosen = choose(SPACES, space, 'space');
    this.checkQuery(heap.api.muster_get_joint(address, this.argument(), index, chosen, heap.struct));
    return heap.transform(heap.struct, target);
  }

  /** Overrides a joint, between `evaluate()` and `commit()`. Set parents first. */
  setJoint(joint: Name, space: Space, transform: TransformLike): void {
    const { heap, address } = this.world;
    const index = this.kind.find('joint', joint);
    const at = heap.transformArgument(transform);
    this.world.check(
      heap.api.muster_set_joint(address, this.argument(), index, choose(SPACES, space, 'space'), at),
    );
  }

  #poseScratch(pose: Float32Array): number {
    const length = TRANSFORM_FLOATS * this.kind.names('joint').length;
    if (pose.length !== length) {
      throw new MusterError(
        'argument',
        `a pose of ${this.kind.name} has ${length} numbers, not ${pose.length}`,
      );
    }
    return this.world.heap.scratch(4 * length);
  }

  /** `getJoint()` for every joint, as an array of transforms. */
  getPose(space: Space, target?: Float32Array): Float32Array {
    const { heap, address } = this.world;
    const count = this.kind.names('joint').length;
    const pose = target ?? new Float32Array(TRANSFORM_FLOATS * count);
    const at = this.#poseScratch(pose);
    this.world.check(
      heap.api.muster_get_pose(address, this.argument(), choose(SPACES, space, 'space'), at, count),
    );
    return heap.copyFloats(at, pose);
  }

  /** `setJoint()` for every joint, as for a ragdoll. */
  setPose(space: Space, pose: Float32Array): void {
    const { heap, address } = this.world;
    const at = this.#poseScratch(pose);
    const count = pose.length / TRANSFORM_FLOATS;
    heap.floats.set(pose, at >> 2);
    this.world.check(
      heap.api.muster_set_pose(address, this.argument(), choose(SPACES, space, 'space'), at, count),
    );
  }

  /** A socket's matrix in the world, column by column, as in three.js's `Matrix4.elements`. */
  getSocket(socket: Name, target: number[] = []): number[] {
    const { heap, address } = this.world;
    const index = this.kind.find('socket', socket);
    this.checkQuery(heap.api.muster_get_socket(address, this.argument(), index, heap.struct));
    return heap.matrix(heap.struct, target);
  }

  /** Holds a morph at a weight, whatever the clips say. Null gives it back to them. */
  setMorph(morph: Name, weight: number | null): void {
    const { heap, address } = this.world;
    const index = this.kind.find('morph', morph);
    this.world.check(
      weight === null
        ? heap.api.muster_clear_morph(address, this.argument(), index)
        : heap.api.muster_set_morph(address, this.argument(), index, weight),
    );
  }

  #ikArgument(target: IkTarget): number {
    const { heap } = this.world;
    const at = heap.struct;
    const fields = c.muster_ik_target;
    heap.api.muster_ik_target_init(at, fields.sizeof);
    heap.setInt(at + fields.space, choose(SPACES, target.space ?? 'world', 'space'));
    heap.setFloat(at + fields.weight, target.weight);
    heap.setVec3(at + fields.position, target.position);
    heap.setVec3(at + fields.pole, target.pole);
    heap.setFloat(at + fields.pole_weight, target.poleWeight ?? (target.pole ? 1 : 0));
    heap.setQuat(at + fields.rotation, target.rotation);
    heap.setFloat(at + fields.rotation_weight, target.rotationWeight ?? (target.rotation ? 1 : 0));
    heap.setVec3(at + fields.normal, target.normal);
    return at;
  }

  /** Gives an IK chain of the controller its target, until the next call. Null takes it away. */
  setIk(chain: Name, target: IkTarget | null): void {
    const { heap, address } = this.world;
    const index = this.kind.find('chain', chain);
    this.world.check(
      heap.api.muster_set_ik(address, this.argument(), index, target ? this.#ikArgument(target) : 0),
    );
  }

  /** Puts it on another character's socket, where it goes on playing its own clips. */
  mount(carrier: Character, socket: Name, offset?: TransformLike): void {
    const { world } = this;
    const index = carrier.kind.find('socket', socket);
    const at = world.heap.transformArgument(offset);
    world.check(
      world.heap.api.muster_mount(world.address, this.argument(), carrier.secondArgument(world), index, at),
    );
  }

  dismount(): void {
    this.world.check(this.world.heap.api.muster_dismount(this.world.address, this.argument()));
  }

  /** The character that it rides, or null. */
  get carrier(): Character | null {
    const { heap, address, characterTable } = this.world;
    heap.api.muster_get_carrier(heap.returned, address, this.argument());
    return characterTable.find(heap.returned);
  }

  /** Puts on a garment that `muster wrap` made for this body. */
  wear(kind: Kind, form: GarmentForm = 'fitted'): Garment {
    const { world } = this;
    const { api, returned } = world.heap;
    api.muster_wear(returned, world.address, this.argument(), kind.secondArgument(world), formNumber(form));
    return new Garment(world, kind);
  }

  /** Its transform, playback, settings and outfit, as bytes. */
  save(): Uint8Array {
    const { heap, address } = this.world;
    return this.world.saveWith((at, size) =>
      heap.api.muster_save_character(address, this.argument(), at, size),
    );
  }

  /** Takes on what any character of the same asset saved. */
  restore(snapshot: Uint8Array): void {
    const { heap, address } = this.world;
    const at = this.world.snapshotArgument(snapshot);
    this.world.check(heap.api.muster_restore_character(address, this.argument(), at, snapshot.length));
  }
}
