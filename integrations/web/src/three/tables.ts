import type { WebGLRenderer } from 'three';
import { INSTANCE, MATRIX_FLOATS, MusterError, type Frame } from '../index.js';
import { Table } from './table.js';
import type { Images } from './textures.js';

const MATRIX_TEXELS = MATRIX_FLOATS / 4;

/** A frame's palettes and instances on the GPU. */
export class Tables {
  readonly palettes = new Table('float');
  readonly instances = new Table('integer');

  readonly #frame: Frame;
  readonly #images: Images;
  // A renderer makes its `properties` anew with each context, so this also tells of one that was restored.
  #current: WebGLRenderer['properties'] | null = null;

  constructor(frame: Frame, images: Images) {
    this.#frame = frame;
    this.#images = images;
  }

  receive(): void {
    const { changed, changedCount, paletteCount, instanceCount } = this.#frame;
    this.palettes.begin(paletteCount * MATRIX_TEXELS);
    for (let i = 0; i < changedCount; i++) {
      this.palettes.markChanged(changed[2 * i]! * MATRIX_TEXELS, changed[2 * i + 1]! * MATRIX_TEXELS);
    }
    const instanceTexels = (instanceCount * INSTANCE.stride) / 4;
    this.instances.begin(instanceTexels);
    this.instances.markChanged(0, instanceTexels);
    this.#current = null;
  }

  /** Every draw asks, and the first after a new frame does the work. */
  upload(renderer: WebGLRenderer): void {
    if (renderer.properties === this.#current) return;
    if (!('isWebGLRenderer' in renderer)) throw new MusterError('unsupported', 'a crowd needs WebGLRenderer');
    this.#images.checkSupport(renderer);
    this.palettes.upload(renderer, this.#frame.palettes);
    this.instances.upload(renderer, this.#frame.instances);
    this.#current = renderer.properties;
  }

  dispose(): void {
    this.palettes.dispose();
    this.instances.dispose();
  }
}
