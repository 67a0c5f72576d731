// From three.js's cameras and shadow-casting lights to the runtime's views.
import * as THREE from 'three';
import { MAX_VIEWS, MusterError, type View, type World } from '../index.js';

type ShadowLight = THREE.DirectionalLight | THREE.SpotLight | THREE.PointLight;
type LensCamera = THREE.Camera & { near?: number; far?: number };

class CameraView implements Required<View> {
  position = new THREE.Vector3();
  quaternion = new THREE.Quaternion();
  verticalFov = 0.5;
  halfHeight = 0.5;
  aspect = 0.5;
  near = 0.5;
  far = 0.5;
  lodBias = 0.5;
  culls = true;
  choosesLod = true;
  shadowResolution = 0;
}

const WIDEST_FOV = 3.1; // radians; the runtime's must be under pi

const eye = new THREE.Vector3();
const back = new THREE.Vector3();
const right = new THREE.Vector3();
const toCrowd = new THREE.Matrix4();
// A metre of the scene, in the crowd's space. As an argument it would be boxed, and so be garbage.
const lengths = { unit: 0.5 };
const matrix = new THREE.Matrix4();
const vector = new THREE.Vector3();

/** From the projection matrix, so that zoom, view offsets and a headset's frustum all count. */
function readCamera(view: CameraView, camera: LensCamera, toWorld: THREE.Matrix4): void {
  const m = camera.projectionMatrix.elements;
  const perspective = m[15] === 0;
  // The runtime's frusta are symmetric, so an off-centre one is widened.
  const widened = perspective ? 1 + Math.abs(m[9]) : 1;
  const halfWidth = (perspective ? 1 + Math.abs(m[8]) : 1) / Math.abs(m[0]);
  const halfHeight = widened / Math.abs(m[5]);
  matrix.multiplyMatrices(toCrowd, toWorld).decompose(view.position, view.quaternion, vector);
  view.quaternion.normalize();
  if (!perspective) view.position.set(-m[12] / m[0], -m[13] / m[5], 0).applyMatrix4(matrix);
  view.verticalFov = perspective ? 2 * Math.atan(halfHeight) : 0;
  view.halfHeight = halfHeight * lengths.unit;
  view.aspect = halfWidth / halfHeight;
  view.near = (camera.near ?? 0) * lengths.unit;
  view.far = (camera.far ?? Infinity) * lengths.unit;
  view.lodBias = widened;
}

/** A point light's six faces share one view: the cube around its range. */
function readPointLight(view: CameraView, light: THREE.PointLight): void {
  const range = (light.distance || light.shadow.camera.far) * lengths.unit;
  view.position.setFromMatrixPosition(light.matrixWorld).applyMatrix4(toCrowd);
  view.position.z += range;
  view.quaternion.identity();
  view.verticalFov = view.near = 0;
  view.aspect = view.lodBias = 1;
  view.halfHeight = range;
  view.far = 2 * range;
}

/** Leaves in `matrix` what Matrix4.lookAt() would, which makes garbage. */
function placeShadowCamera(light: THREE.DirectionalLight | THREE.SpotLight): void {
  const { up } = light.shadow.camera;
  light.target.updateWorldMatrix(true, false);
  eye.setFromMatrixPosition(light.matrixWorld);
  back.subVectors(eye, vector.setFromMatrixPosition(light.target.matrixWorld)).normalize();
  matrix.identity();
  eye.toArray(matrix.elements, 12);
  if (right.crossVectors(up, back).lengthSq() === 0) {
    matrix.lookAt(eye, vector, up); // three.js has its own way to turn a light that points straight down
    return;
  }
  right.normalize().toArray(matrix.elements, 0);
  vector.crossVectors(back, right).toArray(matrix.elements, 4);
  back.toArray(matrix.elements, 8);
}

function readLight(view: CameraView, light: ShadowLight): void {
  light.updateWorldMatrix(true, false);
  if ('isPointLight' in light) {
    readPointLight(view, light);
    return;
  }
  // The shadow's own camera is still where the last render left it.
  const { camera, mapSize } = light.shadow;
  if (!light.shadow.map) camera.updateProjectionMatrix(); // three.js does so only as it makes the map
  placeShadowCamera(light);
  readCamera(view, camera, matrix);
  if ('isSpotLight' in light) {
    view.verticalFov = Math.min(2 * light.angle * light.shadow.focus, WIDEST_FOV);
    view.aspect = (mapSize.x / mapSize.y) * light.shadow.aspect;
    view.far = (light.distance || camera.far) * lengths.unit;
  }
  view.shadowResolution = mapSize.y;
}

/** False where three.js would draw nothing, as for a canvas of no size or a spot light with no angle. */
function seesAnything({ verticalFov, halfHeight, aspect, lodBias, near, far }: CameraView): boolean {
  const extent = halfHeight * aspect * lodBias;
  return aspect > 0 && extent > 0 && extent < Infinity && verticalFov < Math.PI && near < far;
}

/** Whether `toCrowd` keeps angles, so that a frustum is the same shape on both sides of it. */
function isSimilarity(): boolean {
  return Math.abs(toCrowd.determinant()) > 0.999 * lengths.unit * lengths.unit * lengths.unit;
}

function rootOf(object: THREE.Object3D): THREE.Object3D {
  return object.parent ? rootOf(object.parent) : object;
}

function isShown(object: THREE.Object3D | null): boolean {
  return !object || (object.visible && isShown(object.parent));
}

export class Views {
  readonly #crowd: THREE.Object3D;
  readonly #views = Array.from({ length: MAX_VIEWS }, () => new CameraView());
  // The camera of each view, whether the user's or a light's.
  readonly #cameras: (THREE.Camera | null)[] = this.#views.map(() => null);
  #count = 0;
  #culls = true;

  // The scene is searched for lights only when it changes, or when a shadow is drawn that none of them casts.
  #lights: ShadowLight[] = [];
  #searched: THREE.Object3D | null = null;
  // The camera that caused the next search. It may be of no light that a search can find.
  #stranger: THREE.Camera | null = null;
  #shadowCameras = new WeakSet<THREE.Camera>();

  constructor(crowd: THREE.Object3D) {
    this.#crowd = crowd;
  }

  /** The view to draw for a camera. One that has none, such as a mirror's, gets the first camera's. */
  indexOf(camera: THREE.Camera): number {
    return Math.max(this.#cameras.indexOf(camera), 0);
  }

  noteShadow(camera: THREE.Camera): void {
    if (this.#shadowCameras.has(camera)) return;
    this.#stranger = camera;
    this.#searched = null;
  }

  #findLights(root: THREE.Object3D): void {
    this.#searched = root;
    this.#lights = [];
    root.traverse((object) => {
      if ('isDirectionalLight' in object || 'isSpotLight' in object || 'isPointLight' in object) {
        this.#lights.push(object as ShadowLight);
      }
    });
    this.#shadowCameras = new WeakSet(this.#lights.map((light) => light.shadow.camera));
    if (this.#stranger) this.#shadowCameras.add(this.#stranger);
    this.#stranger = null;
  }

  #next(choosesLod: boolean): CameraView {
    const view = this.#views[this.#count]!;
    view.choosesLod = choosesLod;
    view.culls = this.#culls;
    view.shadowResolution = 0;
    return view;
  }

  #keep(camera: THREE.Camera): void {
    if (seesAnything(this.#views[this.#count]!)) this.#cameras[this.#count++] = camera;
  }

  #addCamera(camera: THREE.Camera, lodBias: number): void {
    if (!camera?.isCamera || this.#count === MAX_VIEWS) {
      throw new MusterError('argument', `a crowd needs a camera, or an array of up to ${MAX_VIEWS}`);
    }
    camera.updateWorldMatrix(true, false);
    const view = this.#next(true);
    readCamera(view, camera, camera.matrixWorld);
    view.lodBias *= lodBias;
    this.#keep(camera);
  }

  #addLights(): void {
    const root = rootOf(this.#crowd);
    if (root !== this.#searched) this.#findLights(root);
    for (let i = 0; i < this.#lights.length && this.#count < MAX_VIEWS; i++) {
      const light = this.#lights[i]!;
      if (!light.castShadow || !isShown(light) || rootOf(light) !== root) continue;
      if ('isSpotLight' in light && !(light.angle > 0)) continue;
      readLight(this.#next(false), light);
      this.#keep(light.shadow.camera);
    }
  }

  apply(world: World, cameras: THREE.Camera | readonly THREE.Camera[], lodBias: number): void {
    this.#crowd.updateWorldMatrix(true, false);
    // A crowd that is scaled to nothing has no space to look into, and shows nothing anyway.
    if (this.#crowd.matrixWorld.determinant() === 0) return;
    toCrowd.copy(this.#crowd.matrixWorld).invert();
    lengths.unit = toCrowd.getMaxScaleOnAxis();
    this.#culls = isSimilarity();
    this.#count = 0;
    this.#cameras.fill(null);
    if (Array.isArray(cameras)) for (let i = 0; i < cameras.length; i++) this.#addCamera(cameras[i], lodBias);
    else this.#addCamera(cameras as THREE.Camera, lodBias);
    if (this.#count === 0) return; // the last views stay
    if (this.#crowd.castShadow) this.#addLights();
    world.setViews(this.#views, this.#count);
  }
}
