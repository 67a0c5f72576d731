// Rigid items on sockets, and garments that follow a body.
import * as c from './abi.js';
import type { Character } from './character.js';
import { MusterError, choose } from './error.js';
import { Handle, levelNumber, packTint, type Level } from './handle.js';
import type { Kind, Name } from './kind.js';
import type { TransformLike } from './math.js';
import type { World } from './world.js';

/** A rigid thing. It is hidden until it is attached or dropped. */
export class Item extends Handle {
  #state(): number {
    const { heap, address } = this.world;
    if (!heap.api.muster_get_item_state(address, this.argument(), heap.struct, c.muster_item_state.sizeof)) {
      throw new MusterError('argument', 'the item has been despawned');
    }
    return heap.struct;
  }

  /** False once it has been despawned. */
  get valid(): boolean {
    return this.world.heap.api.muster_item_is_valid(this.world.address, this.argument()) !== 0;
  }

  get kind(): Kind {
    const { heap, kinds } = this.world;
    return kinds.get(heap.int(this.#state() + c.muster_item_state.kind + c.muster_kind.index))!;
  }

  /** The character that carries it, directly or through items; or null. */
  get carrier(): Character | null {
    return this.world.characterTable.find(this.#state() + c.muster_item_state.body);
  }

  /** Its matrix in the world, column by column. */
  getMatrix(target: number[] = []): number[] {
    return this.world.heap.matrix(this.#state() + c.muster_item_state.transform, target);
  }

  /** Moves it to a socket of a character or of another item. `offset` is relative to the socket. */
  attach(carrier: Character | Item, socket: Name, offset?: TransformLike): void {
    const { world } = this;
    const { heap } = world;
    const index = carrier.kind.find('socket', socket);
    const attach = carrier instanceof Item ? heap.api.muster_attach_to_item : heap.api.muster_attach;
    const at = heap.transformArgument(offset);
    world.check(attach(world.address, this.argument(), carrier.secondArgument(world), index, at));
  }

  detach(): void {
    this.world.check(this.world.heap.api.muster_detach(this.world.address, this.argument()));
  }

  /** Leaves it in the world: at a transform, or else where it is. */
  drop(transform?: TransformLike): void {
    const { heap, address } = this.world;
    this.world.check(heap.api.muster_drop(address, this.argument(), heap.transformArgument(transform)));
  }

  setLevel(level: Level): void {
    const { world } = this;
    world.check(world.heap.api.muster_set_item_level(world.address, this.argument(), levelNumber(level)));
  }

  /** Multiplies its colour by an sRGB 0xrrggbb. */
  setTint(rgb: number, alpha = 1): void {
    const { world } = this;
    world.check(world.heap.api.muster_set_item_tint(world.address, this.argument(), packTint(rgb, alpha)));
  }

  /** A number that comes back in its instances. */
  setUserId(userId: number): void {
    this.world.check(
      this.world.heap.api.muster_set_item_user_id(this.world.address, this.argument(), userId),
    );
  }

  /** The items on it are detached. */
  despawn(): void {
    this.world.check(this.world.heap.api.muster_despawn_item(this.world.address, this.argument()));
  }
}

const FORMS = { fitted: c.MUSTER_GARMENT_FITTED, live: c.MUSTER_GARMENT_LIVE };

/** `fitted` is skinned and instanced. `live` follows the body's surface, and is a draw call of its own. */
export type GarmentForm = keyof typeof FORMS;

/** @internal */
export function formNumber(form: GarmentForm): number {
  return choose(FORMS, form, 'garment form');
}

/** A garment that a character is wearing. */
export class Garment extends Handle {
  readonly kind: Kind;

  /** @internal From the handle that a call has just returned. */
  constructor(world: World, kind: Kind) {
    super(world, world.heap.returned);
    world.check(this.generation);
    this.kind = kind;
  }

  /** Puts on a garment that was bound to this one. */
  wearOver(kind: Kind, form: GarmentForm = 'fitted'): Garment {
    const { world } = this;
    const { api, returned } = world.heap;
    api.muster_wear_over(
      returned,
      world.address,
      this.argument(),
      kind.secondArgument(world),
      formNumber(form),
    );
    return new Garment(world, kind);
  }

  setForm(form: GarmentForm): void {
    const { world } = this;
    world.check(world.heap.api.muster_set_garment_form(world.address, this.argument(), formNumber(form)));
  }

  /** One of the garment's own morphs. Only the live form shows them. */
  setMorph(morph: Name, weight: number): void {
    const { world } = this;
    const index = this.kind.find('morph', morph);
    world.check(world.heap.api.muster_set_garment_morph(world.address, this.argument(), index, weight));
  }

  /** Those that are worn over it come off too. */
  takeOff(): void {
    this.world.check(this.world.heap.api.muster_take_off(this.world.address, this.argument()));
  }
}
