import * as c from './abi.js';
import { MusterError, choose } from './error.js';
import type { World } from './world.js';

/** A level's number, where 0 is the finest; or drawn at none; or chosen by the world. */
export type Level = number | 'hidden' | 'auto';

const LEVELS = { hidden: c.MUSTER_HIDDEN, auto: c.MUSTER_AUTOMATIC };

/** @internal WebAssembly would round a fraction, and take NaN for zero. */
export function wholeNumber(value: number, what: string): number {
  if (!Number.isInteger(value)) throw new MusterError('argument', `${what} is a whole number, not ${value}`);
  return value;
}

/** @internal */
export function levelNumber(level: Level): number {
  return typeof level === 'number' ? wholeNumber(level, 'a level') : choose(LEVELS, level, 'level');
}

/** @internal Four bytes, with red the lowest, from 0xrrggbb and an alpha. */
export function packTint(rgb: number, alpha: number): number {
  if (!(rgb >= 0 && rgb <= 0xffffff && alpha >= 0 && alpha <= 1) || typeof rgb !== 'number') {
    throw new MusterError('argument', 'a tint is a number such as 0xff8800, and its alpha is 0 to 1');
  }
  return (rgb >> 16) | (rgb & 0xff00) | ((rgb & 0xff) << 16) | (Math.round(alpha * 255) << 24);
}

/** Something in a world. Once it is gone, its methods throw. */
export abstract class Handle {
  /** @internal */
  readonly index: number;
  /** @internal */
  readonly generation: number;
  readonly world: World;

  /** @internal From the handle at an address. Every type of handle has the layout of a character's. */
  constructor(world: World, at: number) {
    this.world = world;
    this.index = world.heap.int(at + c.muster_character.index);
    this.generation = world.heap.int(at + c.muster_character.generation);
  }

  /** @internal Writes the handle as an argument of a call on `world`, and gives its address. */
  argument(world = this.world, at = world.heap.first): number {
    if (world !== this.world) throw new MusterError('argument', 'the two belong to different worlds');
    world.heap.setInt(at + c.muster_character.index, this.index);
    world.heap.setInt(at + c.muster_character.generation, this.generation);
    return at;
  }

  /** @internal The same, as the second handle of a call. */
  secondArgument(world: World): number {
    return this.argument(world, world.heap.second);
  }
}

/** @internal The objects of one type of handle, so that a handle from the runtime leads to the same object. */
export class HandleTable<Entry extends Handle> {
  readonly #entries: (Entry | undefined)[] = [];
  // Those whose index has been used again, which a restore may bring back. By generation and index.
  readonly #displaced = new Map<string, WeakRef<Entry>>();
  readonly #collected = new FinalizationRegistry<string>((key) => {
    if (!this.#displaced.get(key)?.deref()) this.#displaced.delete(key);
  });

  constructor(
    private readonly world: World,
    private readonly create: (at: number) => Entry,
  ) {}

  /** The object that was made for the handle at an address, even if it has since gone; or null. */
  find(at: number): Entry | null {
    const { heap } = this.world;
    const entry = this.#entries[heap.int(at + c.muster_character.index)];
    return entry?.generation === heap.int(at + c.muster_character.generation) ? entry : null;
  }

  /** A new object for a handle that a call has returned. Throws the world's error for a zero handle. */
  add(at: number): Entry {
    this.world.check(this.world.heap.int(at + c.muster_character.generation));
    return this.#put(this.create(at));
  }

  #put(entry: Entry): Entry {
    const old = this.#entries[entry.index];
    if (old) {
      const key = `${old.generation} ${old.index}`;
      this.#displaced.set(key, new WeakRef(old));
      this.#collected.register(old, key);
    }
    return (this.#entries[entry.index] = entry);
  }

  #revive(at: number): Entry {
    const { heap } = this.world;
    const fields = c.muster_character;
    const key = `${heap.int(at + fields.generation)} ${heap.int(at + fields.index)}`;
    return this.#put(this.#displaced.get(key)?.deref() ?? this.create(at));
  }

  /** All that one of the runtime's listing functions gives. */
  list(listing: (world: number, handles: number, capacity: number) => number): Entry[] {
    const { heap, address } = this.world;
    const count = listing(address, 0, 0);
    const first = heap.scratch(count * c.muster_character.sizeof);
    listing(address, first, count);
    return Array.from({ length: count }, (_, i) => {
      const at = first + i * c.muster_character.sizeof;
      return this.find(at) ?? this.#revive(at);
    });
  }
}
