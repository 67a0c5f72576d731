import * as c from './abi.js';
import type { Character } from './character.js';
import { MusterError } from './error.js';
import type { Name } from './kind.js';
import { TRANSFORM_FLOATS } from './math.js';
import type { World } from './world.js';

/**
 * A fixed list of characters, for calls that serve them all from one typed array. Each call skips what the
 * single call would refuse, such as a despawned character, and returns how many it served.
 */
export class Group {
  readonly characters: readonly Character[];
  readonly #world: World;
  readonly #handles: Int32Array;

  /** @internal */
  constructor(world: World, characters: Iterable<Character>) {
    const { heap } = world;
    this.#world = world;
    this.characters = [...characters];
    const size = this.characters.length * c.muster_character.sizeof;
    const first = heap.scratch(size);
    this.characters.forEach((each, i) => each.argument(world, first + i * c.muster_character.sizeof));
    this.#handles = new Int32Array(heap.copy(first, size));
  }

  // The handles go in the scratch memory, with room for the values after them.
  #handlesArgument(values: Float32Array, each: number): number {
    const { heap } = this.#world;
    const needed = each * this.characters.length;
    if (values.length !== needed) {
      const message = `${this.characters.length} characters need ${needed} numbers, not ${values.length}`;
      throw new MusterError('argument', message);
    }
    const at = heap.scratch(this.#handles.byteLength + 4 * needed);
    heap.ints.set(this.#handles, at >> 2);
    return at;
  }

  /** Sets every transform, from `TRANSFORM_FLOATS` numbers for each. */
  move(transforms: Float32Array): number {
    const { heap, address } = this.#world;
    const handles = this.#handlesArgument(transforms, TRANSFORM_FLOATS);
    const at = handles + this.#handles.byteLength;
    heap.floats.set(transforms, at >> 2);
    return heap.api.muster_move_many(address, handles, at, this.characters.length);
  }

  /** Writes every transform. A character that is gone gets the identity. */
  getTransforms(target: Float32Array): number {
    const { heap, address } = this.#world;
    const handles = this.#handlesArgument(target, TRANSFORM_FLOATS);
    const at = handles + this.#handles.byteLength;
    const served = heap.api.muster_get_transforms(address, handles, at, this.characters.length);
    heap.copyFloats(at, target);
    return served;
  }

  /** Sets a parameter of any type, to a value for each character. Anything but zero sets a bool or a trigger. */
  setParameter(parameter: Name, values: Float32Array): number {
    const { heap, address } = this.#world;
    const handles = this.#handlesArgument(values, 1);
    const at = handles + this.#handles.byteLength;
    const { characters } = this;
    heap.floats.set(values, at >> 2);
    let served = 0;
    // Kinds may number a parameter differently, so each run of one kind is a call.
    for (let first = 0, end = 0; first < characters.length; first = end) {
      const { kind } = characters[first]!;
      while (characters[end]?.kind === kind) end++;
      const run = handles + first * c.muster_character.sizeof;
      const index = kind.find('parameter', parameter);
      served += heap.api.muster_set_parameters(address, run, index, at + 4 * first, end - first);
    }
    return served;
  }
}
