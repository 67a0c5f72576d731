import * as c from './abi.js';
import type { Character } from './character.js';
import type { NameType } from './kind.js';
import type { World } from './world.js';

/**
 * - `clip`: an event that the controller's file put in a clip, by `name`
 * - `looped`, `finished`: the clip `name` reached its end
 * - `state`: the state `name` was entered
 * - `level`: a watched character is now at `level`
 * - `look`, `lookFailed`: a rebuilt outfit shows from this frame, or could not be built
 */
export type EventType = 'clip' | 'looped' | 'finished' | 'state' | 'level' | 'look' | 'lookFailed';

/** One object serves every event, so copy what you keep. */
export interface WorldEvent {
  type: EventType;
  character: Character;
  userId: number;
  name: string | null;
  /** Of a `level` event. */
  level: number | 'hidden' | null;
  /** The controller's layer. */
  layer: number;
  /** The clip that gave it, and that clip's weight at that moment. */
  clip: string | null;
  weight: number;
}

const TYPES: Record<number, { type: EventType; names?: NameType }> = {
  [c.MUSTER_EVENT_CLIP]: { type: 'clip', names: 'event' },
  [c.MUSTER_EVENT_LOOPED]: { type: 'looped', names: 'clip' },
  [c.MUSTER_EVENT_FINISHED]: { type: 'finished', names: 'clip' },
  [c.MUSTER_EVENT_STATE]: { type: 'state', names: 'state' },
  [c.MUSTER_EVENT_LEVEL]: { type: 'level' },
  [c.MUSTER_EVENT_LOOK_CHANGED]: { type: 'look' },
  [c.MUSTER_EVENT_LOOK_FAILED]: { type: 'lookFailed' },
};

/** @internal False for an event that is not about a character that the world knows. */
export function readEvent(world: World, at: number, target: WorldEvent): boolean {
  const { heap } = world;
  const fields = c.muster_event;
  const meaning = TYPES[heap.int(at + fields.type)];
  const character = world.characterTable.find(at + fields.character);
  if (!meaning || !character) return false;
  const kind = world.formerKinds.get(character) ?? character.kind;
  const value = heap.int(at + fields.value);
  const clip = heap.int(at + fields.clip);
  target.type = meaning.type;
  target.character = character;
  target.userId = heap.int(at + fields.user_id) >>> 0;
  target.name = meaning.names ? (kind.names(meaning.names)[value] ?? null) : null;
  target.level = meaning.type !== 'level' ? null : value === c.MUSTER_HIDDEN ? 'hidden' : value;
  target.layer = heap.int(at + fields.layer);
  target.clip = clip === c.MUSTER_NONE ? null : (kind.names('clip')[clip] ?? null);
  target.weight = heap.float(at + fields.weight);
  return true;
}
