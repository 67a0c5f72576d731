import * as c from './abi.js';
import type { Character } from './character.js';
import { MusterError, unknownName } from './error.js';
import { newVec3 } from './math.js';
import type { LookParameter, Wardrobe } from './wardrobe.js';

/** Linear RGB, as in three.js's Color. */
export interface Colour {
  r: number;
  g: number;
  b: number;
}

/** An option's choice, a bool, a float or a colour. Null is no choice, or undyed. */
export type LookValue = string | boolean | number | Colour | null;

const UNDYED = [-1, -1, -1];

const EXPECTED: Record<LookParameter['type'], string> = {
  option: 'the name of a choice, or null',
  bool: 'true or false',
  tag: 'true or false',
  float: 'a number',
  colour: '"#rrggbb", a linear { r, g, b }, or null',
};

function toLinear(byte: number): number {
  const value = byte / 255;
  return value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4;
}

function linearColour(value: LookValue): number[] | undefined {
  if (value === null) return UNDYED;
  if (typeof value === 'object') return [value.r, value.g, value.b];
  if (typeof value !== 'string' || !/^#[\da-f]{6}$/i.test(value)) return undefined;
  return [1, 3, 5].map((at) => toLinear(Number.parseInt(value.slice(at, at + 2), 16)));
}

/** What a character of a wardrobe wears. Props change at once, and a new mesh comes with a `look` event. */
export class Outfit {
  readonly #character: Character;

  /** @internal */
  constructor(character: Character) {
    this.#character = character;
  }

  get #wardrobe(): Wardrobe {
    const { kind } = this.#character;
    if (!kind.wardrobe) throw new MusterError('argument', `${kind.name} is not a baked wardrobe`);
    return kind.wardrobe;
  }

  #parameter(name: string): LookParameter {
    const { parameters } = this.#wardrobe;
    const found = parameters.find((parameter) => parameter.name === name);
    if (found) return found;
    const names = parameters.map((parameter) => parameter.name);
    throw unknownName(this.#character.kind.name, 'look parameter', name, names);
  }

  #checkSlot(container: string, slot: string): void {
    const { slots } = this.#wardrobe;
    if (slots.some((each) => each.container === container && each.slot === slot)) return;
    const names = slots.map((each) => `${each.container}/${each.slot}`);
    throw unknownName(this.#character.kind.name, 'slot', `${container}/${slot}`, names);
  }

  /** Puts an item in a slot, in place of what was there. Null empties it. */
  place(container: string, slot: string, item: string | null): void {
    const { world } = this.#character;
    const names = world.heap.stringArguments(container, slot, item);
    world.check(world.heap.api.muster_place_item(world.address, this.#character.argument(), ...names));
  }

  /** The item in a slot, or null. */
  placed(container: string, slot: string): string | null {
    const { heap, address } = this.#character.world;
    this.#checkSlot(container, slot);
    this.#character.checkQuery(this.#character.valid);
    const names = heap.stringArguments(container, slot);
    const item = heap.api.muster_get_placed_item(address, this.#character.argument(), ...names);
    return item ? heap.string(item) : null;
  }

  /** The items that show, or change the look, in a slot. */
  itemsFor(container: string, slot: string): string[] {
    const { world, kind } = this.#character;
    const { heap } = world;
    return this.#wardrobe.items.filter((item) => {
      const names = heap.stringArguments(container, slot, item);
      world.check(heap.api.muster_get_item_effects(world.address, kind.argument(), ...names, heap.struct));
      return heap.int(heap.struct) !== 0;
    });
  }

  /** Sets the character's own value for a parameter. A worn item still overrides it. */
  set(parameter: string, value: LookValue): void {
    const { world } = this.#character;
    const { heap, address } = world;
    const { type } = this.#parameter(parameter);
    const [name, choice] = heap.stringArguments(parameter, typeof value === 'string' ? value : null);
    const character = this.#character.argument();
    const colour = type === 'colour' ? linearColour(value) : undefined;
    if (colour) {
      heap.setVec3(heap.struct, colour);
      world.check(heap.api.muster_set_look_colour(address, character, name, heap.struct));
    } else if (type === 'option' && (typeof value === 'string' || value === null)) {
      world.check(heap.api.muster_set_look_option(address, character, name, choice));
    } else if (type === 'float' && typeof value === 'number') {
      world.check(heap.api.muster_set_look_float(address, character, name, value));
    } else if ((type === 'bool' || type === 'tag') && typeof value === 'boolean') {
      world.check(heap.api.muster_set_look_bool(address, character, name, Number(value)));
    } else {
      throw new MusterError('argument', `the ${type} ${JSON.stringify(parameter)} takes ${EXPECTED[type]}`);
    }
  }

  /** A parameter's value, after the character's items. */
  get(parameter: string): LookValue {
    const { world } = this.#character;
    const { heap } = world;
    const { type, choices } = this.#parameter(parameter);
    const [name] = heap.stringArguments(parameter);
    world.check(heap.api.muster_get_look_value(world.address, this.#character.argument(), name, heap.struct));
    const { x, y, z } = heap.vec3(heap.struct, newVec3());
    if (type === 'colour') return x < 0 ? null : { r: x, g: y, b: z };
    if (type === 'option') return x === 0 ? null : choices[x]!;
    return type === 'float' ? x : x !== 0;
  }

  /** A valid look, the same for a seed on every platform. Each is a draw call, so a crowd should share a few. */
  randomise(seed: number | bigint): void {
    const { world } = this.#character;
    if (typeof seed !== 'bigint' && !Number.isInteger(seed)) {
      throw new MusterError('argument', `a look's seed is a whole number, not ${seed}`);
    }
    world.check(
      world.heap.api.muster_set_random_look(world.address, this.#character.argument(), BigInt(seed)),
    );
  }

  /** Applies its items and values again: after `setKind()`, or to retry a failed rebuild. */
  refresh(): void {
    const { world } = this.#character;
    world.check(world.heap.api.muster_refresh_outfit(world.address, this.#character.argument()));
  }

  #state(): number {
    const { world } = this.#character;
    const { api, struct } = world.heap;
    const character = this.#character.argument();
    world.check(api.muster_get_outfit_state(world.address, character, struct, c.muster_outfit_state.sizeof));
    return struct;
  }

  /** A change is waiting for its mesh. */
  get pending(): boolean {
    return this.#character.world.heap.bool(this.#state() + c.muster_outfit_state.pending);
  }

  /** Why the latest rebuild failed, or null. */
  get failure(): MusterError | null {
    const { heap } = this.#character.world;
    const error = heap.int(this.#state() + c.muster_outfit_state.failure);
    return error ? heap.error(error) : null;
  }
}
