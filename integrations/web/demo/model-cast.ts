import { LevelSwitch, MusterLevels } from 'muster/three';
import * as THREE from 'three';
import { GLTFLoader, type GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { HEIGHT, layOut, scatter, type Cast } from './cast.js';
import { heading, menu } from './controls.js';

interface Actor {
  model: THREE.Object3D;
  mixer: THREE.AnimationMixer;
  levels: LevelSwitch | null;
}

function disposeOf(object: THREE.Object3D): void {
  const { geometry, material, skeleton } = object as Partial<THREE.SkinnedMesh>;
  geometry?.dispose();
  skeleton?.dispose();
  for (const each of [material ?? []].flat()) {
    for (const value of Object.values(each)) if (value instanceof THREE.Texture) value.dispose();
    each.dispose();
  }
}

/** A GLB, under three.js's own mixer and skeleton, with its levels if it has any. */
export class ModelCast implements Cast {
  readonly object = new THREE.Group();
  readonly maxCount = 500;

  readonly #gltf: GLTF;
  readonly #scale: number;
  readonly #actors: Actor[] = [];

  static async load(file: File): Promise<ModelCast> {
    const manager = new THREE.LoadingManager().setURLModifier((url) => {
      if (/^(blob|data):/.test(url)) return url;
      throw new Error(`it needs the file ${url}; make one GLB of it with muster convert`);
    });
    const loader = new GLTFLoader(manager).register((parser) => new MusterLevels(parser));
    const body = /\.gz$/i.test(file.name) ? file.stream().pipeThrough(new DecompressionStream('gzip')) : file;
    const gltf = await new Response(body)
      .arrayBuffer()
      .then((bytes) => loader.parseAsync(bytes, ''))
      .catch((cause: Error) => {
        throw new Error(`${file.name}: ${cause.message}`, { cause });
      });
    if (!gltf.scene?.getObjectByProperty('isMesh', true)) throw new Error(`${file.name} has no mesh`);
    return new ModelCast(gltf);
  }

  private constructor(gltf: GLTF) {
    const size = new THREE.Box3().setFromObject(gltf.scene, true).getSize(new THREE.Vector3());
    gltf.scene.traverse((object) => (object.castShadow = object.receiveShadow = true));
    this.#gltf = gltf;
    this.#scale = HEIGHT / (LevelSwitch.of(gltf.scene)?.size ?? Math.max(...size));
    this.#add();
  }

  #add(): THREE.Object3D {
    const { scene, animations } = this.#gltf;
    const number = this.#actors.length;
    const model = clone(scene);
    const mixer = new THREE.AnimationMixer(model);
    const clip = animations[number % animations.length];
    if (clip) mixer.clipAction(clip).play().time = scatter(number) * clip.duration;
    model.scale.setScalar(this.#scale);
    this.object.add(model);
    this.#actors.push({ model, mixer, levels: LevelSwitch.of(model) });
    return model;
  }

  setCount(count: number): void {
    for (const { model } of this.#actors.splice(count)) {
      model
        .removeFromParent()
        .traverse((object) => (object as Partial<THREE.SkinnedMesh>).skeleton?.dispose());
    }
    for (const { radius, angle } of layOut(count - 1).slice(this.#actors.length - 1)) {
      const model = this.#add();
      model.position.setFromCylindricalCoords(radius, angle, 0);
      model.rotation.y = angle + Math.PI;
    }
  }

  update(seconds: number, _camera: THREE.Camera, lodBias: number): void {
    for (const { mixer, levels } of this.#actors) {
      mixer.update(seconds);
      if (levels) levels.lodBias = lodBias;
    }
  }

  click(): void {}

  controls(): HTMLElement[] {
    const { animations } = this.#gltf;
    const { mixer } = this.#actors[0]!;
    const names = animations.map((clip) => clip.name);
    return [
      heading('Motion'),
      menu('Clip', names, 0, (i) => mixer.stopAllAction().clipAction(animations[i]!).play()),
    ];
  }

  dispose(): void {
    this.object.removeFromParent().traverse(disposeOf);
  }
}
