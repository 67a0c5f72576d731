// The runtime's memory, and how values cross into it and back.
import * as c from './abi.js';
import { MusterError, codeOf } from './error.js';
import type { Bounds, QuatLike, Transform, TransformLike, Vec3, Vec3Like } from './math.js';
import type { Exports } from './module.js';

const ARGUMENT_BYTES = 4096;
const ZERO = [0, 0, 0];
const decoder = new TextDecoder();
const encoder = new TextEncoder();

function refuseDisposed(): never {
  throw new MusterError('argument', 'the world has been disposed');
}

/**
 * @internal
 * Growing the memory detaches every view of it, which leaves the view empty. Any call may grow it, so take a
 * view after the call, and keep none.
 */
export class Heap {
  /** Addresses for one call's arguments: two handles, a returned handle, and a struct of any type. */
  readonly first: number;
  readonly second: number;
  readonly returned: number;
  readonly struct: number;

  #bytes = new Uint8Array();
  #ints = new Int32Array();
  #floats = new Float32Array();
  #scratch = 0;
  #scratchSize = 0;

  constructor(public api: Exports) {
    this.first = this.allocate(ARGUMENT_BYTES);
    this.second = this.first + 16;
    this.returned = this.first + 32;
    this.struct = this.first + 48;
  }

  get bytes(): Uint8Array<ArrayBuffer> {
    return this.#bytes.length > 0 ? this.#bytes : (this.#bytes = new Uint8Array(this.api.memory.buffer));
  }

  get ints(): Int32Array<ArrayBuffer> {
    return this.#ints.length > 0 ? this.#ints : (this.#ints = new Int32Array(this.api.memory.buffer));
  }

  get floats(): Float32Array<ArrayBuffer> {
    return this.#floats.length > 0 ? this.#floats : (this.#floats = new Float32Array(this.api.memory.buffer));
  }

  /** Lets go of the instance, and so of all its memory. Any later use throws. */
  dispose(): void {
    this.api = new Proxy({} as Exports, { get: refuseDisposed });
    this.#bytes = new Uint8Array();
    this.#ints = new Int32Array();
    this.#floats = new Float32Array();
  }

  allocate(size: number): number {
    const address = size < 2 ** 31 ? this.api.malloc(Math.max(size, 1)) : 0;
    if (address === 0) throw new MusterError('memory', `out of memory, with ${size} bytes to allocate`);
    return address;
  }

  /** Room for one call's arrays or strings, until the next asks for it. */
  scratch(size: number): number {
    if (size > this.#scratchSize) {
      const larger = this.allocate(size + (size >> 1));
      this.api.free(this.#scratch);
      this.#scratch = larger;
      this.#scratchSize = size + (size >> 1);
    }
    return this.#scratch;
  }

  bool(at: number): boolean {
    return this.bytes[at] !== 0;
  }

  /** Any 32-bit field. MUSTER_NONE reads as -1. */
  int(at: number): number {
    return this.ints[at >> 2]!;
  }

  uint64(at: number): number {
    return (this.int(at) >>> 0) + this.int(at + 4) * 2 ** 32;
  }

  float(at: number): number {
    return this.floats[at >> 2]!;
  }

  // Undefined leaves a field at the default that its _init function gave.

  setBool(at: number, value: boolean | undefined): void {
    if (value !== undefined) this.bytes[at] = value ? 1 : 0;
  }

  setInt(at: number, value: number | undefined): void {
    if (value !== undefined) this.ints[at >> 2] = value;
  }

  setFloat(at: number, value: number | undefined): void {
    if (value !== undefined) this.floats[at >> 2] = value;
  }

  setVec3(at: number, value: Vec3Like | undefined): void {
    if (value === undefined) return;
    const { floats } = this;
    const listed = !('x' in value);
    floats[at >> 2] = listed ? value[0]! : value.x;
    floats[(at >> 2) + 1] = listed ? value[1]! : value.y;
    floats[(at >> 2) + 2] = listed ? value[2]! : value.z;
  }

  setQuat(at: number, value: QuatLike | undefined): void {
    if (value === undefined) return;
    this.setVec3(at, value);
    this.floats[(at + c.muster_quat.w) >> 2] = 'w' in value ? value.w : value[3]!;
  }

  /** Writes a transform as the struct argument, and gives its address; or 0 for none. */
  transformArgument(transform: TransformLike | undefined, at = this.struct): number {
    if (transform === undefined) return 0;
    const { position = ZERO, quaternion, heading = 0, scale = 1 } = transform;
    const rotation = at + c.muster_transform.rotation;
    this.setVec3(at + c.muster_transform.translation, position);
    if (quaternion === undefined) {
      if ('rotation' in transform)
        throw new MusterError('argument', 'a transform turns by "quaternion" or "heading", not "rotation"');
      this.setVec3(rotation, ZERO);
      this.floats[(rotation + c.muster_quat.y) >> 2] = Math.sin(heading / 2);
      this.floats[(rotation + c.muster_quat.w) >> 2] = Math.cos(heading / 2);
    }
    this.setQuat(rotation, quaternion);
    const first = (at + c.muster_transform.scale) >> 2;
    if (typeof scale === 'number') this.floats.fill(scale, first, first + 3);
    else this.setVec3(at + c.muster_transform.scale, scale);
    return at;
  }

  vec3<Target extends Vec3>(at: number, target: Target): Target {
    target.x = this.float(at + c.muster_vec3.x);
    target.y = this.float(at + c.muster_vec3.y);
    target.z = this.float(at + c.muster_vec3.z);
    return target;
  }

  transform(at: number, target: Transform): Transform {
    const rotation = at + c.muster_transform.rotation;
    this.vec3(at + c.muster_transform.translation, target.position);
    this.vec3(rotation, target.quaternion).w = this.float(rotation + c.muster_quat.w);
    this.vec3(at + c.muster_transform.scale, target.scale);
    return target;
  }

  bounds(at: number, target: Bounds): Bounds {
    this.vec3(at + c.muster_bounds.min, target.min);
    this.vec3(at + c.muster_bounds.max, target.max);
    return target;
  }

  /** A muster_matrix as sixteen numbers, column by column. */
  matrix(at: number, target: number[]): number[] {
    for (let column = 0; column < 4; column++) {
      for (let row = 0; row < 3; row++) target[4 * column + row] = this.float(at + 16 * row + 4 * column);
      target[4 * column + 3] = column === 3 ? 1 : 0;
    }
    return target;
  }

  /** Fills `target`. A loop, since a subarray to copy from would be garbage. */
  copyFloats(at: number, target: Float32Array): Float32Array {
    const { floats } = this;
    for (let i = 0; i < target.length; i++) target[i] = floats[(at >> 2) + i]!;
    return target;
  }

  /** A copy that outlives the memory. */
  copy(at: number, size: number): ArrayBuffer {
    return this.bytes.buffer.slice(at, at + size);
  }

  string(at: number): string {
    return decoder.decode(this.bytes.subarray(at, this.bytes.indexOf(0, at)));
  }

  /** The strings of an array of pointers. */
  strings(at: number, count: number): string[] {
    return Array.from({ length: count }, (_, i) => this.string(this.int(at + 4 * i)));
  }

  /** Writes strings to the scratch memory, and gives their addresses. Null stays null. */
  stringArguments<Texts extends (string | null)[]>(...texts: Texts): { [Key in keyof Texts]: number } {
    // A NUL would end a name early, and so make it another name.
    const encoded = texts.map((text) => encoder.encode(`${String(text).replaceAll('\0', '\uFFFD')}\0`));
    let next = this.scratch(encoded.reduce((sum, bytes) => sum + bytes.length, 0));
    return encoded.map((bytes, i) => {
      this.bytes.set(bytes, next);
      next += bytes.length;
      return texts[i] === null ? 0 : next - bytes.length;
    }) as { [Key in keyof Texts]: number };
  }

  error(at: number, subject?: string): MusterError {
    const message = this.string(at + c.muster_error.message);
    const code = codeOf(this.int(at + c.muster_error.status));
    return new MusterError(code, subject === undefined ? message : `${subject}: ${message}`);
  }
}
