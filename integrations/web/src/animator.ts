import * as c from './abi.js';
import { MusterError } from './error.js';
import { Handle } from './handle.js';
import type { Kind, Name } from './kind.js';
import type { World } from './world.js';

export interface PlayOptions {
  /** Seconds to cross-fade from what is playing. */
  fade?: number;
  /** Where to start, from 0 to 1. */
  phase?: number;
  /** 1 by default; below zero it plays backwards. */
  speed?: number;
  /** True by default. */
  loop?: boolean;
  /** Blended in step with the first, by `blend`. */
  secondClip?: Name;
  blend?: number;
  /** A clip that does not loop fades back into the controller as it ends, over `resumeFade` seconds. */
  resume?: boolean;
  resumeFade?: number;
  /** Plays on this layer of the controller alone, through its mask. */
  layer?: Name;
}

export interface LayerState {
  /** Null while a clip plays in place of the controller. */
  state: string | null;
  phase: number;
  /** Seconds of one pass, at a speed of one. */
  duration: number;
  speed: number;
  weight: number;
  /** The state that is fading out, and what is left of it. */
  previousState: string | null;
  previousWeight: number;
}

export interface PlayingClip {
  clip: string;
  layer: number;
  time: number;
  weight: number;
}

/** The half of a character that plays clips and runs its controller. */
export abstract class Animator extends Handle {
  #kind!: Kind;

  /** @internal */
  constructor(world: World, at: number) {
    super(world, at);
    this.readKind();
  }

  get kind(): Kind {
    return this.#kind;
  }

  /** @internal */
  readKind(): void {
    const { heap, address, kinds } = this.world;
    heap.api.muster_get_kind(heap.second, address, this.argument());
    this.#kind = kinds.get(heap.int(heap.second + c.muster_kind.index))!;
  }

  /** False once it has been despawned. */
  get valid(): boolean {
    return this.world.heap.api.muster_character_is_valid(this.world.address, this.argument()) !== 0;
  }

  /** @internal A query sets no error in the world. Its names have been checked, so the handle is at fault. */
  checkQuery(done: number | boolean): void {
    if (!done) throw new MusterError('argument', 'the character has been despawned');
  }

  // A kind with no controller has layer 0, which has no name.
  #layer(layer: Name): number {
    return layer === 0 ? 0 : this.kind.find('layer', layer);
  }

  #playArgument(options: PlayOptions | undefined): number {
    if (!options) return 0;
    const { heap } = this.world;
    const at = heap.struct;
    const fields = c.muster_play_options;
    heap.api.muster_play_options_init(at, fields.sizeof);
    heap.setFloat(at + fields.fade, options.fade);
    heap.setFloat(at + fields.phase, options.phase);
    heap.setFloat(at + fields.speed, options.speed);
    heap.setBool(at + fields.loop, options.loop);
    heap.setFloat(at + fields.blend, options.blend);
    heap.setBool(at + fields.resume, options.resume);
    heap.setFloat(at + fields.resume_fade, options.resumeFade);
    if (options.secondClip !== undefined) {
      heap.setInt(at + fields.second_clip, this.kind.find('clip', options.secondClip));
    }
    return at;
  }

  /** Plays a clip in place of the controller, until `resume()`. Null is the rest pose. */
  play(clip: Name | null, options?: PlayOptions): void {
    const { world } = this;
    const { api } = world.heap;
    const index = clip === null ? c.MUSTER_REST_POSE : this.kind.find('clip', clip);
    const at = this.#playArgument(options);
    world.check(
      options?.layer === undefined
        ? api.muster_play(world.address, this.argument(), index, at)
        : api.muster_play_on_layer(world.address, this.argument(), this.#layer(options.layer), index, at),
    );
  }

  /** Fades from a played clip back to the controller, on one layer or on all. */
  resume(fade = 0.2, layer?: Name): void {
    const { world } = this;
    const index = layer === undefined ? c.MUSTER_ALL_LAYERS : this.#layer(layer);
    world.check(world.heap.api.muster_resume(world.address, this.argument(), index, fade));
  }

  /** Changes the weight of the second clip that `play()` was given. */
  setBlend(blend: number): void {
    this.world.check(this.world.heap.api.muster_set_blend(this.world.address, this.argument(), blend));
  }

  /** Scales time for all that it plays. */
  setSpeed(speed: number): void {
    this.world.check(this.world.heap.api.muster_set_speed(this.world.address, this.argument(), speed));
  }

  /** Starts again as after a spawn. */
  restart(phase = 0): void {
    this.world.check(this.world.heap.api.muster_restart(this.world.address, this.argument(), phase));
  }

  /** Sets a float, int or bool parameter of the controller. */
  setParameter(parameter: Name, value: number | boolean): void {
    const { world } = this;
    const { heap } = world;
    const index = this.kind.find('parameter', parameter);
    heap.setFloat(heap.struct, Number(value));
    world.check(heap.api.muster_set_parameters(world.address, this.argument(), index, heap.struct, 1));
  }

  /** A parameter of any type. A bool or a trigger is 0 or 1. */
  getParameter(parameter: Name): number {
    const { heap, address } = this.world;
    const index = this.kind.find('parameter', parameter);
    this.checkQuery(heap.api.muster_get_parameter(address, this.argument(), index, heap.struct));
    return heap.float(heap.struct);
  }

  /** Sets a trigger, which stays set until a transition takes it. */
  trigger(parameter: Name): void {
    const { world } = this;
    const index = this.kind.find('parameter', parameter);
    world.check(world.heap.api.muster_trigger(world.address, this.argument(), index));
  }

  clearTrigger(parameter: Name): void {
    const { world } = this;
    const index = this.kind.find('parameter', parameter);
    world.check(world.heap.api.muster_clear_trigger(world.address, this.argument(), index));
  }

  /** Interrupts the state's layer, and blends into the state over `fade` seconds. */
  enterState(state: Name, fade = 0.2, phase: number | 'keep' = 0): void {
    const { world } = this;
    const index = this.kind.find('state', state);
    const start = phase === 'keep' ? c.MUSTER_KEEP_PHASE : phase;
    world.check(world.heap.api.muster_enter_state(world.address, this.argument(), index, fade, start));
  }

  getLayerState(layer: Name = 0, target = {} as LayerState): LayerState {
    const { heap, address } = this.world;
    const at = heap.struct;
    const fields = c.muster_layer_state;
    const states = this.kind.names('state');
    const index = this.#layer(layer);
    this.checkQuery(heap.api.muster_get_layer_state(address, this.argument(), index, at, fields.sizeof));
    target.state = states[heap.int(at + fields.state)] ?? null;
    target.phase = heap.float(at + fields.phase);
    target.duration = heap.float(at + fields.duration);
    target.speed = heap.float(at + fields.speed);
    target.weight = heap.float(at + fields.weight);
    target.previousState = states[heap.int(at + fields.previous_state)] ?? null;
    target.previousWeight = heap.float(at + fields.previous_weight);
    return target;
  }

  /** The clips that have a weight, in order of layer. */
  getPlayingClips(): PlayingClip[] {
    const { heap, address } = this.world;
    const fields = c.muster_playing_clip;
    const first = heap.scratch(c.MUSTER_MAX_PLAYING_CLIPS * fields.sizeof);
    this.checkQuery(this.valid);
    const length = heap.api.muster_get_playing_clips(
      address,
      this.argument(),
      first,
      c.MUSTER_MAX_PLAYING_CLIPS,
    );
    return Array.from({ length }, (_, i) => first + i * fields.sizeof).map((at) => ({
      clip: this.kind.names('clip')[heap.int(at + fields.clip)]!,
      layer: heap.int(at + fields.layer),
      time: heap.float(at + fields.time),
      weight: heap.float(at + fields.weight),
    }));
  }
}
