import * as c from './abi.js';
import type { Heap } from './heap.js';

export interface LookParameter {
  name: string;
  type: 'option' | 'bool' | 'float' | 'colour' | 'tag';
  /** Of a float. */
  min: number;
  max: number;
  /** Of an option; the first is "none". */
  choices: readonly string[];
}

/** What a wardrobe declares, for building menus. */
export interface Wardrobe {
  slots: readonly { container: string; slot: string }[];
  items: readonly string[];
  parameters: readonly LookParameter[];
}

const LOOK_TYPES: Record<number, LookParameter['type']> = {
  [c.MUSTER_LOOK_OPTION]: 'option',
  [c.MUSTER_LOOK_BOOL]: 'bool',
  [c.MUSTER_LOOK_FLOAT]: 'float',
  [c.MUSTER_LOOK_COLOUR]: 'colour',
  [c.MUSTER_LOOK_TAG]: 'tag',
};

function readParameter(heap: Heap, at: number): LookParameter {
  const fields = c.muster_look_parameter;
  return {
    name: heap.string(heap.int(at + fields.name)),
    type: LOOK_TYPES[heap.int(at + fields.type)]!,
    min: heap.float(at + fields.min),
    max: heap.float(at + fields.max),
    choices: heap.strings(heap.int(at + fields.choices), heap.int(at + fields.choice_count)),
  };
}

/** @internal */
export function readWardrobe(heap: Heap, at: number): Wardrobe | null {
  if (!at) return null;
  const fields = c.muster_wardrobe;
  return {
    slots: Array.from({ length: heap.int(at + fields.slot_count) }, (_, i) => {
      const slot = heap.int(at + fields.slots) + i * c.muster_wardrobe_slot.sizeof;
      return {
        container: heap.string(heap.int(slot + c.muster_wardrobe_slot.container)),
        slot: heap.string(heap.int(slot + c.muster_wardrobe_slot.name)),
      };
    }),
    items: heap.strings(heap.int(at + fields.items), heap.int(at + fields.item_count)),
    parameters: Array.from({ length: heap.int(at + fields.parameter_count) }, (_, i) =>
      readParameter(heap, heap.int(at + fields.parameters) + i * c.muster_look_parameter.sizeof),
    ),
  };
}
