import { Box2, DataTexture, FloatType, RGBAFormat, RGBAIntegerFormat, UnsignedIntType } from 'three';
import type { WebGLRenderer } from 'three';
import { MusterError } from '../index.js';

// Narrow rows waste little around a changed range. They widen to keep the height within any GPU's limit.
const NARROWEST_SHIFT = 8;
const MOST_ROWS = 4096;

// Copying this many unchanged texels costs about as much as another call does.
const BRIDGED_TEXELS = 1024;

const region = new Box2();

/** An array in the runtime's memory, as a texture of four words a texel. Only the rows that changed go up. */
export class Table {
  readonly uniform: { value: DataTexture };
  /** The width is 2 to this power. */
  shift = NARROWEST_SHIFT;

  // Never uploaded: it only describes the memory to copyTextureToTexture().
  readonly #source = new DataTexture();
  readonly #integer: boolean;
  #length = 0;
  #version = 1;
  // The version in which each row last changed, and the version that each renderer has.
  #rows = new Uint32Array(1);
  #uploaded = new WeakMap<WebGLRenderer, number>();
  #blank = true;

  constructor(type: 'float' | 'integer') {
    this.#integer = type === 'integer';
    this.uniform = { value: this.#createTexture() };
  }

  #createTexture(): DataTexture {
    const texture = new DataTexture(null, 1 << this.shift, this.#rows.length);
    texture.format = this.#integer ? RGBAIntegerFormat : RGBAFormat;
    texture.type = this.#integer ? UnsignedIntType : FloatType;
    texture.source.dataReady = false;
    texture.needsUpdate = true;
    // three.js calls this whenever it makes the storage, as after a lost context.
    texture.onUpdate = () => {
      this.#blank = true;
    };
    return texture;
  }

  /** Starts a new version, of so many texels. */
  begin(length: number): void {
    const capacity = this.#rows.length << this.shift;
    this.#version++;
    this.#length = length;
    if (length <= capacity && (capacity <= 8 * length || this.#rows.length <= 64)) return;
    const wanted = length + (length >> 1) + 1;
    this.shift = Math.max(NARROWEST_SHIFT, Math.ceil(Math.log2(wanted / MOST_ROWS)));
    this.#rows = new Uint32Array(Math.ceil(wanted / (1 << this.shift)));
    this.#uploaded = new WeakMap();
    this.uniform.value.dispose();
    this.uniform.value = this.#createTexture();
  }

  markChanged(first: number, count: number): void {
    const last = (first + count - 1) >> this.shift;
    for (let row = first >> this.shift; row <= last; row++) this.#rows[row] = this.#version;
  }

  /** Brings a renderer's copy up to date, however many versions it has missed. */
  upload(renderer: WebGLRenderer, words: Float32Array | Uint32Array): void {
    const texture = this.uniform.value;
    if (Math.max(texture.image.width, texture.image.height) > renderer.capabilities.maxTextureSize) {
      throw new MusterError(
        'limit',
        'the frame needs a larger texture than this GPU has; draw fewer characters',
      );
    }
    this.#blank = false;
    renderer.initTexture(texture);
    const since = this.#blank ? -1 : (this.#uploaded.get(renderer) ?? -1);
    this.#uploaded.set(renderer, this.#version);
    const { image } = this.#source;
    image.data = words;
    image.width = texture.image.width;
    image.height = texture.image.height;
    this.#uploadRowsSince(renderer, since);
    image.data = null;
  }

  #uploadRowsSince(renderer: WebGLRenderer, since: number): void {
    const rows = this.#rows;
    const used = (this.#length + (1 << this.shift) - 1) >> this.shift;
    const bridged = BRIDGED_TEXELS >> this.shift;
    for (let first = 0; first < used; first++) {
      if (rows[first]! <= since) continue;
      let last = first;
      for (let row = first + 1; row < used && row <= last + bridged + 1; row++) {
        if (rows[row]! > since) last = row;
      }
      this.#uploadRows(renderer, first, last + 1);
      first = last;
    }
  }

  // A last row that is not full goes by itself, since the memory may end with it.
  #uploadRows(renderer: WebGLRenderer, first: number, end: number): void {
    const fullEnd = Math.min(end, this.#length >> this.shift);
    if (fullEnd > first) this.#copy(renderer, 1 << this.shift, first, fullEnd);
    if (fullEnd < end) this.#copy(renderer, this.#length - (fullEnd << this.shift), fullEnd, end);
  }

  #copy(renderer: WebGLRenderer, width: number, first: number, end: number): void {
    region.min.set(0, first);
    region.max.set(width, end);
    renderer.copyTextureToTexture(this.#source, this.uniform.value, region, region.min);
  }

  dispose(): void {
    this.uniform.value.dispose();
  }
}
