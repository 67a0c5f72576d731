// A small lit scene, and ways to compare its pictures.
import { MusterCrowd, MusterLevels, type CrowdOptions } from 'muster/three';
import * as THREE from 'three';
import { GLTFLoader, type GLTF } from 'three/addons/loaders/GLTFLoader.js';

const SIDE = 128;
const CHANNEL_TOLERANCE = 10;

export function check(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(message);
}

export function checkEqual(actual: unknown, expected: unknown): void {
  check(
    JSON.stringify(actual) === JSON.stringify(expected),
    `${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`,
  );
}

export async function checkThrows(action: () => unknown, pattern: RegExp): Promise<void> {
  const thrown = await Promise.resolve()
    .then(action)
    .then(() => 'nothing was thrown', String);
  check(pattern.test(thrown), thrown);
}

export function differingPixels(a: Uint8Array, b: Uint8Array, tolerance = CHANNEL_TOLERANCE): number {
  let count = 0;
  for (let at = 0; at < a.length; at += 4) {
    count += Number([at, at + 1, at + 2].some((i) => Math.abs(a[i]! - b[i]!) > tolerance));
  }
  return count;
}

export function castShadows<Model extends THREE.Object3D>(model: Model): Model {
  model.traverse((object) => (object.castShadow = object.receiveShadow = true));
  return model;
}

export async function loadCrowd(name: string, options?: CrowdOptions): Promise<MusterCrowd> {
  return castShadows(await MusterCrowd.load(`fixtures/${name}`, options));
}

export function loadModel(name: string, withLevels = false): Promise<GLTF> {
  const loader = new GLTFLoader();
  if (withLevels) loader.register((parser) => new MusterLevels(parser));
  return loader.loadAsync(`fixtures/${name}`);
}

/** By three.js's own mixer and skeleton. */
export function pose(model: THREE.Object3D, clip: THREE.AnimationClip, seconds: number): THREE.Object3D {
  const mixer = new THREE.AnimationMixer(model);
  mixer.clipAction(clip).play();
  mixer.update(seconds);
  model.traverse((object) => (object.frustumCulled = false));
  return castShadows(model);
}

export async function posedModel(name: string, seconds: number): Promise<THREE.Object3D> {
  const { scene, animations } = await loadModel(name);
  return pose(scene, animations[0]!, seconds);
}

export function createRenderer(): THREE.WebGLRenderer {
  const renderer = new THREE.WebGLRenderer();
  renderer.setSize(SIDE, SIDE);
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  return renderer;
}

// Shared, so that its shaders are compiled once.
let usualRenderer: THREE.WebGLRenderer | undefined;

export class Studio {
  readonly scene = new THREE.Scene();
  readonly sun = new THREE.DirectionalLight(0xffffff, 3);
  camera: THREE.PerspectiveCamera | THREE.OrthographicCamera = new THREE.PerspectiveCamera(45, 1, 0.1, 5000);

  constructor(public renderer = (usualRenderer ??= createRenderer())) {
    const ground = new THREE.Mesh(
      new THREE.PlaneGeometry(20, 20).rotateX(-Math.PI / 2),
      new THREE.MeshLambertMaterial(),
    );
    ground.receiveShadow = true;
    this.sun.position.set(3, 4, 2);
    this.sun.castShadow = true;
    this.sun.shadow.normalBias = 0.05;
    this.scene.fog = new THREE.Fog(0x4060a0, 2, 14);
    this.scene.add(this.sun, new THREE.HemisphereLight(0xffffff, 0x404040, 1), ground);
    this.camera.position.set(0, 2, 4);
    this.camera.lookAt(0, 1, 0);
  }

  /** With these objects in the scene for this picture alone. A crowd is updated first, by no time. */
  picture(...objects: THREE.Object3D[]): Uint8Array {
    const gl = this.renderer.getContext();
    const pixels = new Uint8Array(4 * SIDE * SIDE);
    for (const object of objects) {
      this.scene.add(object);
      if (object instanceof MusterCrowd) object.update(0, this.camera);
    }
    this.renderer.render(this.scene, this.camera);
    gl.readPixels(0, 0, SIDE, SIDE, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    for (const object of objects) object.removeFromParent();
    return pixels;
  }

  /** The two differ in at most a share of the pixels that `expected` changes in the empty scene. */
  checkAlike(
    actual: THREE.Object3D,
    expected: THREE.Object3D,
    share = 0.02,
    tolerance = CHANNEL_TOLERANCE,
  ): void {
    const wanted = this.picture(expected);
    const covered = differingPixels(wanted, this.picture());
    const wrong = differingPixels(this.picture(actual), wanted, tolerance);
    check(covered > 100 && wrong <= share * covered, `${wrong} of ${covered} pixels differ`);
  }
}
