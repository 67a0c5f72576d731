import * as THREE from 'three';
import {
  MusterError,
  type ImageEncoding,
  type ImageInfo,
  type TextureInfo,
  type WrapMode,
} from '../index.js';

const WRAPS: Record<WrapMode, THREE.Wrapping> = {
  repeat: THREE.RepeatWrapping,
  clamp: THREE.ClampToEdgeWrapping,
  mirror: THREE.MirroredRepeatWrapping,
};

interface BlockFormat {
  format: THREE.CompressedPixelFormat;
  blockBytes: number;
  extensions: string[];
}

const S3TC = ['WEBGL_compressed_texture_s3tc', 'WEBGL_compressed_texture_s3tc_srgb'];
const RGTC = ['EXT_texture_compression_rgtc'];

const BLOCK_FORMATS: Partial<Record<ImageEncoding, BlockFormat>> = {
  bc1: { format: THREE.RGB_S3TC_DXT1_Format, blockBytes: 8, extensions: S3TC },
  bc3: { format: THREE.RGBA_S3TC_DXT5_Format, blockBytes: 16, extensions: S3TC },
  bc4: { format: THREE.RED_RGTC1_Format, blockBytes: 8, extensions: RGTC },
  bc5: { format: THREE.RED_GREEN_RGTC2_Format, blockBytes: 16, extensions: RGTC },
};

function fromBlocks(image: ImageInfo, { format, blockBytes }: BlockFormat): THREE.Texture {
  const bytes = image.read();
  const mipmaps = [];
  for (let at = 0, level = 0; at < bytes.length; level++) {
    const width = Math.max(image.width >> level, 1);
    const height = Math.max(image.height >> level, 1);
    const size = Math.ceil(width / 4) * Math.ceil(height / 4) * blockBytes;
    mipmaps.push({ width, height, data: bytes.subarray(at, at + size) });
    at += size;
  }
  return new THREE.CompressedTexture(mipmaps, image.width, image.height, format);
}

function fromPixels(image: ImageInfo): THREE.Texture {
  const texture = new THREE.DataTexture(image.read(), image.width, image.height);
  texture.generateMipmaps = true;
  return texture;
}

/** One image, and a texture over it for each way in which it is sampled. */
export class Image {
  /** False while the browser decodes it. */
  ready = true;
  /** Settles once it is decoded. */
  readonly decoded: Promise<void> = Promise.resolve();
  /** What the GPU needs for it. */
  readonly extensions: readonly string[];

  readonly #template: THREE.Texture;
  readonly #textures = new Map<string, THREE.Texture>();
  #bitmap: ImageBitmap | undefined;
  #disposed = false;

  constructor(image: ImageInfo) {
    const blocks = BLOCK_FORMATS[image.encoding];
    this.extensions = blocks?.extensions ?? [];
    if (blocks || image.encoding === 'rgba') {
      this.#template = blocks ? fromBlocks(image, blocks) : fromPixels(image);
    } else {
      this.#template = new THREE.Texture();
      this.ready = false;
      this.decoded = this.#decode(image);
    }
    this.#template.name = image.name;
    this.#template.flipY = false;
  }

  async #decode(image: ImageInfo): Promise<void> {
    const file = new Blob([image.read()], { type: `image/${image.encoding}` });
    try {
      this.#bitmap = await createImageBitmap(file, {
        premultiplyAlpha: 'none',
        colorSpaceConversion: 'none',
      });
    } catch (cause) {
      throw new MusterError('data', `the image ${JSON.stringify(image.name)} is damaged`, { cause });
    }
    if (this.#disposed) this.#bitmap.close();
    this.#template.image = this.#bitmap;
    for (const texture of this.#textures.values()) texture.needsUpdate = true;
    this.ready = true;
  }

  texture({ wrapS, wrapT, nearest }: TextureInfo, colorSpace: THREE.ColorSpace): THREE.Texture {
    const key = [wrapS, wrapT, nearest, colorSpace].join();
    let texture = this.#textures.get(key);
    if (!texture) {
      texture = this.#template.clone();
      texture.wrapS = WRAPS[wrapS];
      texture.wrapT = WRAPS[wrapT];
      texture.magFilter = nearest ? THREE.NearestFilter : THREE.LinearFilter;
      texture.minFilter = THREE.LinearMipmapLinearFilter;
      texture.colorSpace = colorSpace;
      this.#textures.set(key, texture);
    }
    return texture;
  }

  dispose(): void {
    this.#disposed = true;
    for (const texture of this.#textures.values()) texture.dispose();
    this.#bitmap?.close();
  }
}

/** A world's images, by their ids. */
export class Images {
  readonly #images = new Map<number, Image>();
  #checked = new WeakSet<THREE.WebGLRenderer>();

  get(info: ImageInfo): Image {
    let image = this.#images.get(info.id);
    if (!image) {
      image = new Image(info);
      this.#images.set(info.id, image);
      this.#checked = new WeakSet();
    }
    return image;
  }

  /** Resolves once no image is being decoded, and rejects if one is damaged. */
  async decoded(): Promise<void> {
    await Promise.all([...this.#images.values()].map((image) => image.decoded));
  }

  /** three.js would only warn, and draw black. */
  checkSupport(renderer: THREE.WebGLRenderer): void {
    if (!this.#checked.has(renderer)) this.#checkExtensions(renderer);
  }

  #checkExtensions(renderer: THREE.WebGLRenderer): void {
    const needed = [...this.#images.values()].flatMap((image) => image.extensions);
    const missing = needed.find((extension) => !renderer.extensions.has(extension));
    if (missing) {
      const message = `this GPU lacks ${missing}, which BC textures need; bake with --textures encoded`;
      throw new MusterError('unsupported', message);
    }
    this.#checked.add(renderer);
  }

  retire(firstId: number, count: number): void {
    for (const [id, image] of this.#images) {
      if (id < firstId || id >= firstId + count) continue;
      image.dispose();
      this.#images.delete(id);
    }
  }
}
