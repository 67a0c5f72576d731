// The benchmark's crowds. In each, every character is posed at full detail in every frame, in a clip and at a
// phase of its own.
import { World, type Kind } from 'muster';
import { MusterCrowd } from 'muster/three';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

const STEP = 1 / 60;
const renderer = new THREE.WebGLRenderer();
renderer.setSize(16, 16);

type Step = () => void;

function populate(world: World, kind: Kind, count: number): void {
  const clips = kind.names('clip').length;
  if (clips === 0) throw new Error('the benchmark needs a character with a clip');
  for (let i = 0; i < count; i++) {
    world.spawn(kind).play(Math.floor(Math.random() * clips), { phase: Math.random() });
  }
}

// Only one triangle of each mesh is drawn, since a software GPU would take the processor from the page.
function skipTriangles(scene: THREE.Object3D): void {
  scene.traverse((object) => {
    object.frustumCulled = false;
    (object as Partial<THREE.Mesh>).geometry?.setDrawRange(0, 3);
  });
}

async function musterPosing(count: number): Promise<Step> {
  const world = await World.create();
  populate(world, await world.load('bench/web/model.muster'), count);
  return () => world.update(STEP);
}

async function musterDrawn(count: number): Promise<Step> {
  const crowd = await MusterCrowd.load('bench/web/model.muster');
  const scene = new THREE.Scene().add(crowd, new THREE.DirectionalLight());
  const { world, kind } = crowd;
  const camera = new THREE.PerspectiveCamera(50, 1, kind.size / 100, kind.size * 100);
  camera.position.copy(kind.centre).z += 1.2 * kind.size;
  world.sharePoses(0);
  populate(world, kind, count);
  crowd.update(STEP, camera);
  if (world.frame.posedCount !== count) throw new Error('not every character was posed');
  skipTriangles(scene);
  return () => {
    crowd.update(STEP, camera);
    renderer.render(scene, camera);
  };
}

async function createThreeScene(count: number) {
  const { scene: model, animations } = await new GLTFLoader().loadAsync('bench/web/model.glb');
  const scene = new THREE.Scene().add(new THREE.DirectionalLight());
  const skeletons = new Set<THREE.Skeleton>();
  const mixers = Array.from({ length: count }, () => {
    const copy = clone(model);
    const mixer = new THREE.AnimationMixer(copy);
    const clip = animations[Math.floor(Math.random() * animations.length)]!;
    mixer.clipAction(clip).play().time = Math.random() * clip.duration;
    scene.add(copy);
    return mixer;
  });
  scene.traverse((object) => object instanceof THREE.SkinnedMesh && skeletons.add(object.skeleton));
  skipTriangles(scene);
  return { scene, skeletons, animate: () => mixers.forEach((mixer) => mixer.update(STEP)) };
}

let sharedThreeScene: ReturnType<typeof createThreeScene> | undefined;
const threeScene = (count: number) => (sharedThreeScene ??= createThreeScene(count));

async function threePosing(count: number): Promise<Step> {
  const { scene, skeletons, animate } = await threeScene(count);
  return () => {
    animate();
    scene.updateMatrixWorld();
    for (const skeleton of skeletons) skeleton.update();
  };
}

async function threeDrawn(count: number): Promise<Step> {
  const camera = new THREE.PerspectiveCamera();
  const { scene, animate } = await threeScene(count);
  return () => {
    animate();
    renderer.render(scene, camera);
  };
}

const CROWDS = { musterPosing, musterDrawn, threePosing, threeDrawn };
export type CrowdName = keyof typeof CROWDS;

const steps = new Map<CrowdName, Step>();

export async function create(name: CrowdName, count: number): Promise<void> {
  steps.set(name, await CROWDS[name](count));
}

/** The GPU catches up between frames. */
export function run(name: CrowdName, frames: number): void {
  const gl = renderer.getContext();
  const pixel = new Uint8Array(4);
  for (let i = 0; i < frames; i++) {
    steps.get(name)!();
    if (name.endsWith('Drawn')) gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
  }
}
