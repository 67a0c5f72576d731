import type { Character, Colour, LookParameter, Outfit } from 'muster';
import { Color } from 'three';
import { button, checkbox, colour, element, heading, menu, slider, steps } from './controls.js';

const spaced = (name: string) => name.replaceAll('_', ' ');

function parameterControl(outfit: Outfit, { name, type, min, max, choices }: LookParameter): HTMLElement {
  const value = outfit.get(name);
  const label = spaced(name);
  if (type === 'float')
    return slider(label, steps(min, max, 10), value as number, (to) => outfit.set(name, to));
  if (type === 'option') {
    const chosen = Math.max(choices.indexOf(value as string), 0);
    return menu(label, choices.map(spaced), chosen, (i) => outfit.set(name, i === 0 ? null : choices[i]!));
  }
  if (type !== 'colour') return checkbox(label, value as boolean, (on) => outfit.set(name, on));
  const { r, g, b } = (value as Colour | null) ?? new Color();
  return colour(label, `#${new Color(r, g, b).getHexString()}`, (to) => outfit.set(name, to));
}

/** A menu for each slot in which something shows, and a control for each parameter. */
export function outfitControls({ outfit, kind }: Character): HTMLElement {
  const { slots, parameters } = kind.wardrobe!;
  const panel = element('div');
  let seed = 100;

  const slotMenu = ({ container, slot }: (typeof slots)[number]) => {
    const items = [null, ...outfit.itemsFor(container, slot)];
    const names = items.map((item) => spaced(item ?? 'none'));
    const place = (i: number) => {
      outfit.place(container, slot, items[i] ?? null);
      refresh(); // an item may fill other slots, and set parameters
    };
    const chosen = items.indexOf(outfit.placed(container, slot));
    return items.length > 1 ? [menu(spaced(`${container} ${slot}`), names, chosen, place)] : [];
  };

  function refresh(): void {
    const focused = document.activeElement?.ariaLabel;
    panel.replaceChildren(
      heading('Equipment'),
      ...slots.flatMap(slotMenu),
      button('random look', () => {
        outfit.randomise(seed++);
        refresh();
      }),
      heading('Look'),
      ...parameters
        .filter(({ type }) => type !== 'tag')
        .map((parameter) => parameterControl(outfit, parameter)),
    );
    [...panel.querySelectorAll('select')].find((select) => select.ariaLabel === focused)?.focus();
  }

  refresh();
  return panel;
}
