import * as THREE from 'three';
import type { MaterialInfo, TextureInfo } from '../index.js';
import { checkMaterial, definesFor, patchShader, type Features } from './shader.js';
import type { Image, Images } from './textures.js';

/**
 * One material for every mesh; or a function that gets each of the file's materials, and returns that one or
 * another; or null for the file's own.
 */
export type MaterialChoice = THREE.Material | ((own: THREE.MeshStandardMaterial) => THREE.Material) | null;

type Shader = THREE.WebGLProgramParametersWithUniforms;
type Uniforms = Record<string, THREE.IUniform>;

/** One of a file's materials, as GLTFLoader would make it, and what the user chose in its place. */
export class FileMaterial {
  /** Nothing is drawn with it until all of them are ready. */
  readonly images: Image[] = [];

  readonly #own: THREE.MeshStandardMaterial;
  #choice: MaterialChoice = null;
  #chosen: THREE.Material;

  constructor(info: MaterialInfo, hasTangents: boolean, images: Images) {
    const map = (texture: TextureInfo | null, colorSpace: THREE.ColorSpace = THREE.NoColorSpace) => {
      if (!texture) return null;
      const image = images.get(texture.image);
      this.images.push(image);
      return image.texture(texture, colorSpace);
    };
    const finish = map(info.metallicRoughnessTexture);
    this.#chosen = this.#own = new THREE.MeshStandardMaterial({
      name: info.name,
      color: new THREE.Color().fromArray(info.baseColour),
      opacity: info.baseColour[3]!,
      emissive: new THREE.Color().fromArray(info.emissive),
      metalness: info.metallic,
      roughness: info.roughness,
      side: info.doubleSided ? THREE.DoubleSide : THREE.FrontSide,
      transparent: info.alphaMode === 'blend',
      depthWrite: info.alphaMode !== 'blend',
      alphaTest: info.alphaMode === 'mask' ? info.alphaCutoff : 0,
      map: map(info.baseColourTexture, THREE.SRGBColorSpace),
      metalnessMap: finish,
      roughnessMap: finish,
      normalMap: map(info.normalTexture),
      // Tangents that three.js works out itself have glTF's green the other way up.
      normalScale: new THREE.Vector2(1, hasTangents ? 1 : -1),
      aoMap: map(info.occlusionTexture),
      emissiveMap: map(info.emissiveTexture, THREE.SRGBColorSpace),
    });
  }

  /** A function is asked once, however many meshes have the material. */
  resolve(choice: MaterialChoice): THREE.Material {
    if (choice !== this.#choice) {
      const chosen = typeof choice === 'function' ? choice(this.#own) : (choice ?? this.#own);
      checkMaterial(chosen);
      this.#choice = choice;
      this.#chosen = chosen;
    }
    return this.#chosen;
  }

  dispose(): void {
    this.#own.dispose();
  }
}

let derivedCount = 0;

// The uniforms that each material's own onBeforeCompile last added.
const addedUniforms = new WeakMap<THREE.Material, Uniforms>();

/**
 * Runs the material's own hook. That runs once for each variant, while a user commonly keeps the last shader alone
 * and animates its uniforms, so every variant reads the latest ones.
 */
function runOwnHook(base: THREE.Material, shader: Shader, renderer: THREE.WebGLRenderer): void {
  const before = { ...shader.uniforms };
  const latest = addedUniforms.get(base) ?? {};
  addedUniforms.set(base, latest);
  base.onBeforeCompile(shader, renderer);
  shader.uniforms = { ...shader.uniforms }; // a ShaderMaterial's are its own
  for (const [name, uniform] of Object.entries(shader.uniforms)) {
    if (uniform === before[name]) continue;
    latest[name] = uniform;
    Object.defineProperty(shader.uniforms, name, { get: () => latest[name] });
  }
}

/**
 * A material that inherits from `base`, so that it follows every change to it, and adds the skinning. `base`
 * itself is not patched, and can go on serving other objects.
 */
function derive(base: THREE.Material, defines: string, uniforms: Uniforms): THREE.Material {
  const own = (value: unknown) => ({ value, writable: true });
  // The renderer itself sets these, to draw a transparent material one side at a time.
  const forwarded = (key: 'side' | 'version') => ({
    get: () => base[key],
    set: (value: number) => Reflect.set(base, key, value),
  });
  return Object.create(base, {
    // Negative, and so never one of three.js's own.
    id: own(-2 - derivedCount++),
    uuid: own(THREE.MathUtils.generateUUID()),
    _listeners: own(undefined),
    vertexColors: own(false),
    side: forwarded('side'),
    version: forwarded('version'),
    customProgramCacheKey: own(() => base.customProgramCacheKey() + defines),
    onBeforeCompile: own((shader: Shader, renderer: THREE.WebGLRenderer) => {
      runOwnHook(base, shader, renderer);
      Object.assign(shader.uniforms, uniforms);
      patchShader(shader, defines);
    }),
  }) as THREE.Material;
}

/** A material as it draws meshes with certain features, with its two kinds of shadow. */
export class Variant {
  readonly surface: THREE.Material;
  readonly depth: THREE.Material;
  readonly distance: THREE.Material;

  constructor(base: THREE.Material, features: Features, uniforms: Uniforms) {
    const defines = definesFor(features);
    this.surface = derive(base, defines, uniforms);
    this.depth = derive(new THREE.MeshDepthMaterial(), defines, uniforms);
    this.distance = derive(new THREE.MeshDistanceMaterial(), defines, uniforms);
  }

  dispose(): void {
    this.surface.dispose();
    this.depth.dispose();
    this.distance.dispose();
  }
}
