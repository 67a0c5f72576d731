// Each export is a test of MusterLevels.
import { LevelSwitch, MusterLevels } from 'muster/three';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { Studio, check, checkEqual, checkThrows, loadCrowd, loadModel, pose, posedModel } from './studio.js';

function trianglesDrawn(studio: Studio, ...models: THREE.Object3D[]): number {
  studio.renderer.render(new THREE.Scene().add(...models), studio.camera);
  return studio.renderer.info.render.triangles;
}

/** Puts the camera where a model at the origin has that share of the screen's height. */
function frame(
  studio: Studio,
  { size, centre }: { size: number; centre: THREE.Vector3Like },
  height: number,
): void {
  studio.camera.position.copy(centre).z += size / (2 * height * Math.tan(Math.PI / 8));
  studio.camera.quaternion.identity();
}

export async function itNeedsNoWebAssembly() {
  await loadModel('figure.glb', true);
  check(
    !performance.getEntriesByType('resource').some(({ name }) => name.endsWith('.wasm')),
    'it was fetched',
  );
}

export async function levelsSwitchWhereTheRuntimesDo() {
  const { scene } = await loadModel('figure.glb', true);
  const { kind } = await loadCrowd('figure.muster');
  const studio = new Studio();
  checkEqual(kind.levels.length, 3);
  for (const [level, { screenHeight, triangles }] of kind.levels.entries()) {
    frame(studio, kind, 1.01 * screenHeight);
    checkEqual(trianglesDrawn(studio, scene), triangles);
    frame(studio, kind, 0.99 * screenHeight);
    checkEqual(trianglesDrawn(studio, scene), kind.levels[level + 1]?.triangles ?? 0);
  }
}

export async function aCloneOfEachLevelIsPosedAndMorphedAsTheRuntimeDoesIt() {
  const { scene, animations } = await loadModel('figure.glb', true);
  const crowd = await loadCrowd('figure.muster');
  const hero = crowd.spawn({ phase: 0.4 });
  const copy = pose(clone(scene), animations[0]!, 0.8);
  const levels = LevelSwitch.of(copy)!;
  const studio = new Studio();
  studio.sun.castShadow = levels.autoUpdate = false;
  for (let level = 0; level < 3; level++) {
    hero.setLevel((levels.level = level));
    studio.checkAlike(crowd, copy, 0.03, 24);
  }
  checkEqual(LevelSwitch.of(clone(copy))!.level, 2);
  const skeletons = (model: THREE.Object3D) =>
    new Set(
      model.getObjectsByProperty('isSkinnedMesh', true).map((mesh) => (mesh as THREE.SkinnedMesh).skeleton),
    );
  checkEqual(skeletons(copy).size, skeletons(scene).size);
}

export async function clonesAndCarriedModelsSwitchByThemselves() {
  const { scene } = await loadModel('figure.glb', true);
  const studio = new Studio();
  frame(studio, LevelSwitch.of(scene)!, 0.2);
  trianglesDrawn(studio, scene); // a clone must not inherit what is hidden
  const [near, carried] = [clone(scene), clone(scene)];
  const switches = [scene, near, carried].map((model) => LevelSwitch.of(model)!);
  near.scale.setScalar(3);
  carried.scale.setScalar(0.1);
  near.getObjectByName('bone3')!.add(carried);
  const { kind } = await loadCrowd('figure.muster');
  checkEqual(
    trianglesDrawn(studio, scene, near),
    kind.levels.reduce((sum, level) => sum + level.triangles, 0),
  );
  checkEqual(
    switches.map(({ level }) => level),
    [1, 0, 2],
  );
  const hits = new THREE.Raycaster(
    new THREE.Vector3(0.02, 1.2, 5),
    new THREE.Vector3(0, 0, -1),
  ).intersectObject(scene);
  checkEqual([...new Set(hits.map(({ object }) => object.name.slice(-4)))], ['LOD1']);
}

export async function aFileThatKeepsTheFirstLevelOnItsNodeSwitches() {
  const { scene, animations } = await loadModel('on_node/figure.glb', true);
  const figures = (await (await fetch('fixtures/on_node/figure.lod.json')).json()) as {
    levels: { triangles: number }[];
  };
  const copy = pose(clone(scene), animations[0]!, 0.8);
  const levels = LevelSwitch.of(copy)!;
  const studio = new Studio();
  levels.autoUpdate = false;
  for (const [level, { triangles }] of figures.levels.entries()) {
    levels.level = level;
    checkEqual(trianglesDrawn(studio, copy), triangles);
    studio.checkAlike(copy, await posedModel('sources/figure.glb', 0.8), 0.15, 40);
  }
}

export async function hysteresisHoldsALevel() {
  const { scene } = await loadModel('figure.glb', true);
  const levels = LevelSwitch.of(scene)!;
  const studio = new Studio();
  levels.hysteresis = 0.1;
  const shown = [0.95, 0.85, 1.05, 1.15].map((factor) => {
    frame(studio, levels, factor * levels.screenHeights[0]!);
    trianglesDrawn(studio, scene);
    return levels.level;
  });
  checkEqual(shown, [0, 1, 1, 0]);
}

export async function aFileOfTheFirstReleaseSwitches() {
  const { scene } = await loadModel('version_1.gltf', true);
  const studio = new Studio();
  const shown = [0.6, 0.3, 0.05].map((height) => {
    frame(studio, LevelSwitch.of(scene)!, height);
    trianglesDrawn(studio, scene);
    return ['Body', 'Body_LOD1', 'Fan'].filter((name) => scene.getObjectByName(name)!.visible);
  });
  checkEqual(shown, [['Body', 'Fan'], ['Body_LOD1', 'Fan'], ['Fan']]);
}

export async function aPlainFileIsLeftAloneAndABrokenChainIsNamed() {
  checkEqual(LevelSwitch.of((await loadModel('sources/body.glb', true)).scene), null);
  const text = JSON.stringify(await (await fetch('fixtures/version_1.gltf')).json());
  const loader = new GLTFLoader().register((parser) => new MusterLevels(parser));
  const load = (from: string, to: string) => () => loader.parseAsync(text.replace(from, to), '');
  await checkThrows(load('"ids":[5]', '"ids":[50]'), /"Body" name a node/);
  await checkThrows(load('"ids":[5]', '"ids":[0]'), /"Body" name a node/);
  await checkThrows(load('[0.5,0.1]', '[]'), /MSFT_screencoverage/);
  await checkThrows(load('"muster_levels":1', '"muster_levels":9'), /later Muster/);
}
