import { DataTexture, FloatType, RGBAFormat, RGBAIntegerFormat, UnsignedIntType } from 'three';
import type { WebGLRenderer } from 'three';
import { MusterError } from '../index.js';

// Narrow rows waste little around a changed range. They widen to keep the height within any GPU's limit.
const NARROWEST_SHIFT = 8;
const MOST_ROWS = 4096;

// Copying this many unchanged texels costs about as much as another call does.
const BRIDGED_TEXELS = 1024;

/** Makes the texture the target of raw uploads, and keeps the renderer's record of the state true. */
function bindForUpload(renderer: WebGLRenderer, texture: DataTexture): WebGL2RenderingContext {
  const gl = renderer.getContext() as WebGL2RenderingContext;
  const { state } = renderer;
  state.activeTexture(gl.TEXTURE0);
  state.bindTexture(
    gl.TEXTURE_2D,
    (renderer.properties.get(texture) as { __webglTexture: WebGLTexture }).__webglTexture,
  );
  state.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, false);
  state.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, false);
  return gl;
}

type Words = Float32Array | Uint32Array;

/** An array in the runtime's memory, as a texture of four words a texel. Only the rows that changed go up. */
export class Table {
  readonly uniform: { value: DataTexture };
  /** The width is 2 to this power. */
  shift = NARROWEST_SHIFT;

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
  upload(renderer: WebGLRenderer, words: Words): void {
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
    this.#uploadRowsSince(bindForUpload(renderer, texture), words, since);
  }

  #uploadRowsSince(gl: WebGL2RenderingContext, words: Words, since: number): void {
    const rows = this.#rows;
    const used = (this.#length + (1 << this.shift) - 1) >> this.shift;
    const bridged = BRIDGED_TEXELS >> this.shift;
    for (let first = 0; first < used; first++) {
      if (rows[first]! <= since) continue;
      let last = first;
      for (let row = first + 1; row < used && row <= last + bridged + 1; row++) {
        if (rows[row]! > since) last = row;
      }
      this.#uploadRows(gl, words, first, last + 1);
      first = last;
    }
  }

  // A last row that is not full goes by itself, since the memory may end with it.
  #uploadRows(gl: WebGL2RenderingContext, words: Words, first: number, end: number): void {
    const fullEnd = Math.min(end, this.#length >> this.shift);
    if (fullEnd > first) this.#copy(gl, words, 1 << this.shift, first, fullEnd);
    if (fullEnd < end) this.#copy(gl, words, this.#length - (fullEnd << this.shift), fullEnd, end);
  }

  // Not by copyTextureToTexture(), which sets and restores a dozen things around each of a crowd's many ranges.
  #copy(gl: WebGL2RenderingContext, words: Words, width: number, first: number, end: number): void {
    const format = this.#integer ? gl.RGBA_INTEGER : gl.RGBA;
    const type = this.#integer ? gl.UNSIGNED_INT : gl.FLOAT;
    gl.texSubImage2D(
      gl.TEXTURE_2D,
      0,
      0,
      first,
      width,
      end - first,
      format,
      type,
      words,
      (4 * first) << this.shift,
    );
  }

  dispose(): void {
    this.uniform.value.dispose();
  }
}
