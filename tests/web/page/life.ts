// Each export is a test of a MusterCrowd over time.
import type { CrowdIntersection } from 'muster/three';
import * as THREE from 'three';
import {
  Studio,
  check,
  checkEqual,
  checkThrows,
  createRenderer,
  differingPixels,
  loadCrowd,
  posedModel,
} from './studio.js';

const event = (target: EventTarget, type: string) =>
  new Promise((done) => target.addEventListener(type, done));
const nextTask = () => new Promise((done) => setTimeout(done));

/** Counts the buffers, textures and vertex arrays that a renderer has made and not deleted. */
function countObjects(renderer: THREE.WebGLRenderer): () => number {
  const gl = renderer.getContext() as unknown as Record<string, (object?: object) => object>;
  const live = new Set<object>();
  for (const type of ['Buffer', 'Texture', 'VertexArray']) {
    const [create, remove] = [gl[`create${type}`]!.bind(gl), gl[`delete${type}`]!.bind(gl)];
    gl[`create${type}`] = () => [...live.add(create())].at(-1)!;
    gl[`delete${type}`] = (object) => (live.delete(object!), remove(object));
  }
  return () => live.size;
}

export async function aLostContextComesBack() {
  const studio = new Studio(createRenderer());
  const { renderer } = studio;
  const crowd = await loadCrowd('figure.muster');
  crowd.spawn({ phase: 0.3 });
  const before = studio.picture(crowd);
  renderer.forceContextLoss();
  await event(renderer.domElement, 'webglcontextlost').then(nextTask);
  renderer.forceContextRestore();
  await event(renderer.domElement, 'webglcontextrestored');
  studio.scene.add(crowd); // with no new frame, as in a paused game
  check(differingPixels(studio.picture(), before, 0) === 0, 'the picture has changed');
  check(differingPixels(studio.picture(crowd), before, 0) === 0, 'the next frame differs');
  check(differingPixels(studio.picture(), before) > 500, 'the crowd was never drawn');
}

export async function partialUploadsGiveThePictureOfAWholeOne() {
  const crowd = await loadCrowd('figure.muster');
  const studio = new Studio();
  crowd.castShadow = false;
  crowd.material = new THREE.MeshNormalMaterial();
  crowd.world.sharePoses(0);
  for (let frame = 0; frame < 24; frame++) {
    // The tables and the memory grow on the way, and most frames are never rendered.
    for (let i = 0; i < (frame < 12 ? 60 : 0); i++) {
      const character = crowd.spawn({
        position: [i / 15 - 2, frame / 5, 0],
        scale: 0.1,
        phase: Math.random(),
      });
      character.setInterval(i < 20 ? 1 : 7);
      character.setSpeed(frame % 3);
    }
    if (frame === 6) await crowd.load('fixtures/player.muster');
    crowd.update(0.1, studio.camera);
    if (frame % 5 === 0) studio.picture(crowd);
  }
  const partial = studio.picture(crowd);
  check(differingPixels(partial, studio.picture()) > 2000, 'the crowd was never drawn');
  checkEqual(differingPixels(partial, new Studio(createRenderer()).picture(crowd), 0), 0);
}

export async function sharedPosesKeepThePicture() {
  const crowd = await loadCrowd('figure_rgba.muster');
  const studio = new Studio();
  crowd.world.sharePoses(0.02);
  crowd.spawn({ phase: 0.2 });
  for (let i = 0; i < 30; i++) crowd.update(0.02, studio.camera);
  checkEqual(crowd.world.frame.sharedCount, 1);
  studio.checkAlike(crowd, await posedModel('sources/figure.glb', 1), 0.1, 24);
}

export async function whatIsRetiredOrDisposedOfLeavesTheGpu() {
  const studio = new Studio(createRenderer());
  const count = countObjects(studio.renderer);
  const model = await posedModel('sources/body.glb', 0);
  studio.picture(model); // three.js's own tables
  const [objects, programs] = [count(), studio.renderer.info.programs!.length];
  const crowd = await loadCrowd('wardrobe.muster');
  const { outfit } = crowd.spawn();
  crowd.world.setOutfitCacheLimit(0);
  const counts = [];
  for (let i = 1; i < 9; i++) {
    outfit.set('wide', i / 10);
    crowd.world.finishOutfits();
    studio.picture(crowd);
    studio.picture(crowd);
    counts.push(count());
  }
  checkEqual(counts[7], counts[2]);

  const kinds = await Promise.all(
    ['figure', 'body', 'cloak'].map((name) => crowd.load(`fixtures/${name}.muster`)),
  );
  const visitor = crowd.spawn({ kind: kinds[0]! });
  studio.picture(crowd);
  check(count() > counts[7]! + 10, 'the visitor was never drawn');
  visitor.despawn();
  kinds[0]!.release();
  studio.picture(crowd);
  checkEqual(count(), counts[7]);

  crowd.spawn({ kind: kinds[1]! }).wear(kinds[2]!, 'live');
  studio.picture(crowd);
  crowd.dispose();
  checkEqual([count(), studio.renderer.info.programs!.length, crowd.children.length], [objects, programs, 0]);
  await checkThrows(() => crowd.spawn(), /disposed/);
}

export async function raysPickTheNearestCharacter() {
  const crowd = await loadCrowd('body.muster');
  const [front, back] = [1, -1].map((z) => crowd.spawn({ position: [0, 0, z] }));
  crowd.position.x = 5;
  crowd.scale.setScalar(2);
  new Studio().picture(crowd);
  const cast = (x: number, near = 0, far = Infinity) => {
    const raycaster = new THREE.Raycaster(
      new THREE.Vector3(x, 3, 10),
      new THREE.Vector3(0, 0, -1),
      near,
      far,
    );
    return raycaster.intersectObject(crowd) as CrowdIntersection[];
  };
  const [hit] = cast(5);
  check(hit && hit.character === front && hit.joint === 'upper' && hit.object === crowd, 'the wrong hit');
  check(Math.abs(hit.distance - 7.6) < 0.1 && Math.abs(hit.point.z - 2.4) < 0.1, `hit at ${hit.distance}`);
  check(cast(5, 10)[0]?.character === back, 'near is ignored');
  checkEqual([cast(7).length, cast(5, 0, 7).length], [0, 0]);
  check(new THREE.Box3().setFromObject(crowd).containsPoint(hit.point), 'the bounds miss the hit');
}

export async function aDamagedImageIsNamed() {
  const crowd = await loadCrowd('body.muster');
  const bytes = new Uint8Array(await (await fetch('fixtures/rod.muster')).arrayBuffer());
  const header = bytes.findIndex((_, at) => String.fromCharCode(...bytes.subarray(at, at + 4)) === 'IDAT');
  bytes.fill(0xee, header - 4, header + 12);
  await checkThrows(() => crowd.load(new File([bytes], 'rod.muster')), /rod.muster: .*(damaged|image)/);
}

export async function aCanvasOfNoSizeIsNoError() {
  const crowd = await loadCrowd('body.muster');
  const { scene, camera } = new Studio();
  const light = new THREE.SpotLight(0xffffff, 1, 0.1, 0);
  light.castShadow = true;
  scene.add(crowd, light);
  crowd.spawn();
  for (const aspect of [1, NaN, 0, Infinity, 1]) {
    Object.assign(camera, { aspect }).updateProjectionMatrix();
    crowd.update(0.1, camera);
    checkEqual(crowd.stats.instances, 1);
    light.angle += 0.1;
  }
  crowd.lodBias = 0;
  crowd.update(0.1, camera);
}

export async function aRestoredWorldShowsNothingUntilItsNextFrame() {
  const crowd = await loadCrowd('body.muster');
  const studio = new Studio();
  crowd.spawn({ phase: 0.7 });
  const [empty, before] = [studio.picture(), studio.picture(crowd)];
  const snapshot = crowd.world.save();
  crowd.update(0.5, studio.camera);
  crowd.world.restore(snapshot);
  studio.scene.add(crowd);
  checkEqual(differingPixels(studio.picture(), empty), 0);
  checkEqual(differingPixels(studio.picture(crowd), before), 0);
}
