// The panel's controls. Names come from files, so they only ever become text nodes.

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function heading(text: string): HTMLElement {
  return element('h2', {}, text);
}

function row(label: string, control: HTMLElement, ...beside: Node[]): HTMLElement {
  control.ariaLabel = label;
  return element('label', { className: 'row' }, element('span', {}, label, ' ', ...beside), control);
}

export function button(label: string, press: () => void): HTMLElement {
  return element('button', { onclick: press }, label);
}

export function checkbox(label: string, checked: boolean, change: (checked: boolean) => void): HTMLElement {
  const input = element('input', { type: 'checkbox', checked, onchange: () => change(input.checked) });
  return row(label, input);
}

export function colour(label: string, value: string, change: (value: string) => void): HTMLElement {
  const input = element('input', { type: 'color', value, oninput: () => change(input.value) });
  return row(label, input);
}

export function menu(label: string, choices: readonly string[], chosen: number, change: (i: number) => void) {
  const select = element('select', {}, ...choices.map((choice) => element('option', {}, choice)));
  select.selectedIndex = chosen;
  select.addEventListener('change', () => change(select.selectedIndex));
  return Object.assign(row(label, select), { hidden: choices.length === 0 });
}

/** It starts at the value nearest to `initial`. */
export function slider(label: string, values: number[], initial: number, change: (value: number) => void) {
  const distances = values.map((value) => Math.abs(value - initial));
  const input = element('input', { type: 'range', max: String(values.length - 1) });
  const output = element('b');
  const show = () => (output.textContent = values[input.valueAsNumber]!.toLocaleString('en'));
  input.valueAsNumber = distances.indexOf(Math.min(...distances));
  input.addEventListener('input', () => {
    input.ariaValueText = show();
    change(values[input.valueAsNumber]!);
  });
  input.ariaValueText = show();
  return row(label, input, output);
}

export function steps(min: number, max: number, count: number): number[] {
  return Array.from({ length: count + 1 }, (_, i) => min + ((max - min) * i) / count);
}
