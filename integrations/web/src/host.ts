// What muster.wasm imports. ../host.c has the other side.

const LARGEST_UNBOXED = 2 ** 30 - 1;
const CONVERSION = /%(?:\.(\d+))?(ll|l|z)?([%dfgsu])/g;

/** C's formatting, as far as the runtime's messages use it. `next` is a va_list: the address of its values. */
function format(memory: ArrayBuffer, pattern: number, next: number): string {
  const values = new DataView(memory);
  const bytes = new Uint8Array(memory);
  const string = (at: number, most = Infinity) => {
    const room = bytes.subarray(at, at + most);
    return new TextDecoder().decode(room.includes(0) ? room.subarray(0, room.indexOf(0)) : room);
  };
  // Each value is aligned to its own size.
  const take = (size: number) => (next = Math.ceil(next / size) * size + size) - size;
  return string(pattern).replace(CONVERSION, (_, precision?: string, length?: string, type?: string) => {
    if (type === '%') return '%';
    if (type === 's') return string(values.getUint32(take(4), true), Number(precision ?? Infinity));
    if (type === 'f' || type === 'g') return String(Number(values.getFloat64(take(8), true).toPrecision(6)));
    if (length === 'll') return String(values[type === 'd' ? 'getBigInt64' : 'getBigUint64'](take(8), true));
    return String(values[type === 'd' ? 'getInt32' : 'getUint32'](take(4), true));
  });
}

/** @internal */
export function hostImports(memory: () => ArrayBuffer): WebAssembly.ModuleImports {
  const last = new Float64Array(1);
  return {
    microseconds(): number {
      const now = Math.floor(1000 * performance.now());
      const passed = Math.min(now - last[0]!, LARGEST_UNBOXED);
      last[0] = now;
      return passed | 0;
    },
    /** vsnprintf() */
    format(text: number, size: number, pattern: number, values: number): number {
      const encoded = new TextEncoder().encode(format(memory(), pattern, values));
      if (size > 0) new Uint8Array(memory(), text, size).set([...encoded.subarray(0, size - 1), 0]);
      return encoded.length;
    },
  };
}
