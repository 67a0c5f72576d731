import * as THREE from 'three';

/** In the `userData` of every mesh of a level. Cloning copies it, which is how a clone finds its own meshes. */
export interface LevelTag {
  level: number;
  /** The mesh's layers, while it is hidden. */
  layers?: number;
}

export const tagOf = (object: THREE.Object3D) => object.userData.musterLevel as LevelTag | undefined;

const centre = new THREE.Vector3();
const eye = new THREE.Vector3();

// A hidden level leaves every layer too, since a Raycaster ignores `visible`. A mesh with children does only
// that, or they would be hidden with it.
function show(mesh: THREE.Object3D, shown: boolean): void {
  const tag = tagOf(mesh)!;
  if (mesh.layers.mask !== 0) tag.layers = mesh.layers.mask;
  mesh.layers.mask = shown ? (tag.layers ?? 0) : 0;
  if (shown || mesh.children.length === 0) mesh.visible = shown;
}

function sameSkin(a: THREE.Skeleton, b: THREE.Skeleton): boolean {
  return a.boneInverses === b.boneInverses && a.bones.every((bone, i) => bone === b.bones[i]);
}

/** SkeletonUtils.clone() gives each mesh a skeleton, and so a bone texture, of its own. */
function shareSkeletons(meshes: THREE.Object3D[]): void {
  const skeletons: THREE.Skeleton[] = [];
  for (const mesh of meshes as THREE.SkinnedMesh[]) {
    if (!mesh.isSkinnedMesh) continue;
    const same = skeletons.find((skeleton) => sameSkin(skeleton, mesh.skeleton));
    if (same) mesh.skeleton = same;
    else skeletons.push(mesh.skeleton);
  }
}

/** The first child of a scene that `MusterLevels` loaded. It shows one level of the meshes around it. */
export class LevelSwitch extends THREE.Object3D {
  /** As for three.js's own LOD, this makes the renderer call `update()` with each camera. */
  readonly isLOD = true;
  readonly isLevelSwitch = true;
  autoUpdate = true;

  /** For each level, the share of the screen's height below which the next shows, or nothing. */
  screenHeights: number[] = [];
  /** The longest side of the model's bounds at rest, and their centre. */
  size = 1;
  centre = new THREE.Vector3();
  /** Multiplies the screen height, so that above 1 the finer levels show for longer. */
  lodBias = 1;
  /** How far past a threshold the screen height must go before the level changes, as a share of it. */
  hysteresis = 0;

  #level = -1;
  #meshes: THREE.Object3D[] | null = null;

  /** The switch of a loaded scene, or of a clone of one. Null for a file with no levels. */
  static of(model: THREE.Object3D): LevelSwitch | null {
    return (model.getObjectByProperty('isLevelSwitch', true) as LevelSwitch | undefined) ?? null;
  }

  constructor() {
    super();
    this.name = 'MusterLevels';
    this.layers.enableAll();
  }

  /** The level on show. One past the last is none. To hold one, set it with `autoUpdate` off. */
  get level(): number {
    return Math.max(this.#level, 0);
  }

  set level(level: number) {
    if (level === this.#level && this.#meshes) return;
    this.#level = level;
    this.#meshes ??= this.#findMeshes();
    for (const mesh of this.#meshes) show(mesh, tagOf(mesh)!.level === level);
  }

  // Another model on one of the bones, such as a sword, has a switch of its own.
  #findMeshes(): THREE.Object3D[] {
    const meshes: THREE.Object3D[] = [];
    const visit = (object: THREE.Object3D) => {
      if (object.children.some((child) => child !== this && child instanceof LevelSwitch)) return;
      if (tagOf(object)) meshes.push(object);
      object.children.forEach(visit);
    };
    if (this.parent) visit(this.parent);
    shareSkeletons(meshes);
    return meshes;
  }

  /** The model's size as a share of the screen's height, by the rule of Muster's runtime. */
  screenHeight(camera: THREE.Camera): number {
    const projection = camera.projectionMatrix.elements;
    const height =
      (this.lodBias * this.size * this.matrixWorld.getMaxScaleOnAxis() * Math.abs(projection[5])) / 2;
    if (projection[15] !== 0) return height;
    centre.copy(this.centre).applyMatrix4(this.matrixWorld);
    return height / centre.distanceTo(eye.setFromMatrixPosition(camera.matrixWorld));
  }

  update(camera: THREE.Camera): void {
    const height = this.screenHeight(camera);
    let level = 0;
    for (; level < this.screenHeights.length; level++) {
      const margin = this.#level < 0 ? 0 : level < this.#level ? this.hysteresis : -this.hysteresis;
      if (!(height < this.screenHeights[level]! * (1 + margin))) break;
    }
    this.level = level;
  }

  override copy(source: this, recursive?: boolean): this {
    super.copy(source, recursive);
    this.#level = source.#level;
    this.autoUpdate = source.autoUpdate;
    this.screenHeights = [...source.screenHeights];
    this.size = source.size;
    this.centre.copy(source.centre);
    this.lodBias = source.lodBias;
    this.hysteresis = source.hysteresis;
    return this;
  }
}
