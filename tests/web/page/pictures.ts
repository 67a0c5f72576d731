// Each export is a test of what MusterCrowd draws, against the native runtime or three.js's own skinning.
import * as THREE from 'three';
import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';
import { playScene, type NativeScene } from './scene.js';
import {
  Studio,
  castShadows,
  check,
  checkEqual,
  checkThrows,
  differingPixels,
  loadCrowd,
  posedModel,
} from './studio.js';

async function figure(name = 'figure.muster') {
  const crowd = await loadCrowd(name);
  const hero = crowd.spawn({ phase: 0.4 });
  hero.setLevel(0);
  crowd.kind.setThresholds(crowd.kind.levels.map((_, level) => 1e-4 / (level + 1)));
  return { crowd, hero, model: await posedModel('sources/figure.glb', 0.8) };
}

function paint(model: THREE.Object3D, material: THREE.Material): THREE.Object3D {
  model.traverse((object) => object instanceof THREE.Mesh && (object.material = material));
  return model;
}

export async function pixelsAgreeWithTheNativeRuntime() {
  const native = (await (await fetch('fixtures/native.json')).json()) as NativeScene;
  const material = new THREE.MeshNormalMaterial();
  const geometry = new THREE.BufferGeometry().setIndex(native.indices);
  geometry.setAttribute('position', new THREE.Float32BufferAttribute(native.positions, 3));
  geometry.setAttribute('normal', new THREE.Float32BufferAttribute(native.normals, 3));
  const expected = castShadows(new THREE.Mesh(geometry, material));
  expected.applyMatrix4(new THREE.Matrix4().fromArray([...native.transform, 0, 0, 0, 1]).transpose());
  const crowd = await loadCrowd('player.muster', { material });
  for (const other of playScene(crowd.world, crowd.kind).characters.slice(1)) other.despawn();
  const studio = new Studio();
  studio.camera.position.add(expected.position).z -= 1.5;
  studio.checkAlike(crowd, expected, 0.01);
}

export async function mapsMorphsShadowsAndFogAgreeWithThree() {
  for (const name of ['figure.muster', 'figure_rgba.muster']) {
    const { crowd, model } = await figure(name);
    new Studio().checkAlike(crowd, model);
  }
}

export async function blockCompressedTexturesAreDrawnOrRefused() {
  const studio = new Studio();
  const { crowd, model } = await figure('figure_bc.muster');
  studio.checkAlike(crowd, model, 0.04, 24);
  const lacking = new Studio(new THREE.WebGLRenderer());
  lacking.renderer.extensions.has = () => false;
  await checkThrows(
    () => lacking.picture(crowd),
    /lacks WEBGL_compressed|lacks EXT_texture.*--textures encoded/,
  );
  crowd.world.characters()[0]!.despawn();
  crowd.kind.release();
  crowd.spawn({ kind: await crowd.load('fixtures/figure.muster') });
  const again = new Studio(lacking.renderer);
  check(differingPixels(again.picture(crowd), again.picture()) > 500, 'the encoded bake is not drawn');
}

export async function spotAndPointLightsCastShadows() {
  const { crowd, model } = await figure('figure_rgba.muster');
  for (const light of [new THREE.SpotLight(0xffffff, 60), new THREE.PointLight(0xffffff, 60, 20)]) {
    const studio = new Studio();
    light.position.set(-2, 3, 1);
    light.shadow.mapSize.setScalar(128);
    light.shadow.normalBias = 0.1;
    studio.sun.visible = false;
    studio.scene.add(castShadows(light));
    studio.checkAlike(crowd, model, 0.02, 24);
  }
}

export async function aCharacterOutOfViewStillCastsItsShadow() {
  const { crowd, hero, model } = await figure();
  const studio = new Studio();
  studio.sun.position.set(6, 1.6, 0);
  studio.sun.intensity = 10;
  studio.camera.position.set(-5, 3, 0.1);
  studio.camera.lookAt(-5, 0, 0);
  studio.checkAlike(crowd, model);
  checkEqual([crowd.stats.instances, hero.getState().views], [0, 2]);
}

export async function transformsOfTheCrowdAndOfItsCharactersCompose() {
  const { crowd, hero, model } = await figure();
  const studio = new Studio();
  const parent = new THREE.Group().add(model);
  for (const outer of [crowd, parent]) {
    outer.position.set(0, 0, 30);
    outer.rotation.y = Math.PI;
    outer.scale.setScalar(0.5);
  }
  model.position.set(1, 0, 60);
  model.rotation.set(0.2, 1, 0);
  model.scale.set(1, 2, 3);
  hero.move(model);
  studio.checkAlike(crowd, parent);
  studio.camera = new THREE.OrthographicCamera(28.5, 31.5, 2.5, -0.5, 0.1, 50);
  studio.camera.position.set(-30, 0, 5);
  studio.checkAlike(crowd, parent);
}

export async function eightInfluencesAreSkinned() {
  const material = new THREE.MeshBasicMaterial({ color: 'red' });
  const crowd = await loadCrowd('eight.muster', { material });
  crowd.spawn({ phase: 0.5 });
  new Studio().checkAlike(
    crowd,
    castShadows(paint(await new OBJLoader().loadAsync('fixtures/eight.obj'), material)),
  );
}

export async function aUsersMaterialIsFollowedAndLeftAsItWas() {
  const { crowd, hero, model } = await figure('eight.muster');
  const expected = castShadows(await new OBJLoader().loadAsync('fixtures/eight.obj'));
  const studio = new Studio();
  const material = new THREE.MeshBasicMaterial({ color: 'red' });
  hero.restart(0.5);
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = shader.vertexShader.replace('#include <begin_vertex>', '$&\ntransformed.x += 0.5;');
  };
  crowd.material = material;
  studio.checkAlike(crowd, paint(expected, material));
  material.color.set('green');
  material.fog = false;
  material.needsUpdate = true;
  studio.checkAlike(crowd, expected);

  crowd.material = new THREE.ShaderMaterial({
    uniforms: { blue: { value: 0.7 } },
    vertexShader:
      'varying vec3 at; void main() { at = position; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }',
    fragmentShader:
      'varying vec3 at; uniform float blue; void main() { gl_FragColor = vec4(at.xy, blue, 1.0); }',
  });
  studio.checkAlike(crowd, paint(expected, crowd.material));
  await checkThrows(() => (crowd.material = new THREE.RawShaderMaterial()), /not a RawShaderMaterial/);
  check(differingPixels(studio.picture(crowd), studio.picture(model)) > 100, 'any two pictures would pass');
}

export async function aFunctionGetsEachMaterialOnce() {
  const names: string[] = [];
  const { crowd, model } = await figure('figure_rgba.muster');
  crowd.material = (own) => (names.push(own.name), own);
  new Studio().checkAlike(crowd, model);
  checkEqual(names.toSorted(), ['felt', 'lace', 'skin']);
}

export async function aTintMultipliesTheColour() {
  const { crowd, hero, model } = await figure();
  hero.setTint(0x40c080);
  const meshes = model.getObjectsByProperty('isMesh', true) as THREE.Mesh<
    never,
    THREE.MeshStandardMaterial
  >[];
  for (const { color } of new Set(meshes.map((mesh) => mesh.material)))
    color.multiply(new THREE.Color(0x40c080));
  new Studio().checkAlike(crowd, model);
}

async function checkOutfit(mode: 'merged' | 'instanced') {
  const crowd = await loadCrowd('wardrobe.muster');
  crowd.world.setOutfitMode(mode);
  const studio = new Studio();
  const { outfit } = crowd.spawn({ phase: 0.5 });
  studio.picture(crowd);
  outfit.place('worn', 'top', 'shirt');
  outfit.place('worn', 'feet', 'boots');
  outfit.place('held', 'right', '<b>rod</b>');
  crowd.world.finishOutfits();
  studio.picture(crowd);
  await crowd.ready();
  studio.checkAlike(crowd, await posedModel('dressed.glb', 0.5));
}

export async function outfitsDyesAndPropsAgreeWithDress() {
  await checkOutfit('merged');
  await checkOutfit('instanced');
}

export async function garmentsAreDrawnInBothFormsOnEachWearer() {
  const crowd = await loadCrowd('body.muster');
  const cloak = await crowd.load('fixtures/cloak.muster');
  const expected = new THREE.Group();
  const forms = ['live', 'fitted', 'live'] as const;
  for (const [i, form] of forms.entries()) {
    crowd.spawn({ position: [1.2 * i - 1, 0, 0], phase: 0.1 + 0.2 * i }).wear(cloak, form);
    for (const name of ['sources/body.glb', 'cloak.glb']) {
      expected.add((await posedModel(name, 0.3 + 0.2 * i)).translateX(1.2 * i - 1));
    }
  }
  const studio = new Studio();
  studio.picture(crowd);
  crowd.world.update(0.2);
  studio.checkAlike(crowd, expected, 0.05, 24);
}

export async function eachCameraGetsItsOwnView() {
  const { crowd, model } = await figure();
  const studio = new Studio();
  const away = new THREE.PerspectiveCamera();
  away.position.z = -10;
  crowd.setCameras = () => Object.getPrototypeOf(crowd).setCameras.call(crowd, [away, studio.camera]);
  studio.checkAlike(crowd, model);
  checkEqual(crowd.stats.instances, 0);
}

export async function theFirstShadowHasTheLightsWholeBox() {
  const { crowd, hero, model } = await figure('figure_rgba.muster');
  const studio = new Studio();
  Object.assign(studio.sun.shadow.camera, { left: -12, right: 12, top: 12, bottom: -12, near: -20 });
  hero.move(model.translateZ(-8));
  studio.camera.position.z -= 8;
  studio.picture(crowd);
  checkEqual(hero.getState().views, 3);
}

export async function aLightThatComesBackGetsItsViewAgain() {
  const { crowd, hero } = await figure('figure_rgba.muster');
  const studio = new Studio();
  for (const light of [studio.sun, studio.sun.clone(), studio.sun]) {
    studio.scene.remove(...studio.scene.getObjectsByProperty('isDirectionalLight', true)).add(light);
    studio.picture(crowd);
    studio.picture(crowd);
    checkEqual(hero.getState().views, 3);
  }
}

export async function unequalAndMirroringScalesOfTheCrowdLoseNobody() {
  const { crowd, hero, model } = await figure('figure_rgba.muster');
  const studio = new Studio();
  const parent = new THREE.Group().add(model);
  studio.sun.castShadow = false;
  for (const scale of [0.2, -1]) {
    crowd.scale.x = parent.scale.x = scale;
    model.position.x = (scale > 0 ? 1.4 : 30) / scale;
    hero.move(model);
    studio.checkAlike(crowd, parent, 0.03, 24);
    studio.camera = new THREE.OrthographicCamera(28.5, 31.5, 2.5, -0.5, -5, 50);
  }
}

export async function uniformsThatAHookMakesReachEveryVariant() {
  const { crowd, model } = await figure('figure_rgba.muster');
  const studio = new Studio();
  const material = new THREE.MeshBasicMaterial();
  let shift: THREE.IUniform = { value: 0 };
  material.onBeforeCompile = (shader) => {
    shift = shader.uniforms.shift = { value: 0 };
    shader.vertexShader = `uniform float shift;\n${shader.vertexShader}`.replace(
      '#include <begin_vertex>',
      '$&\ntransformed.y += shift;',
    );
  };
  crowd.material = material;
  studio.sun.castShadow = false;
  studio.picture(crowd);
  shift.value = 100;
  checkEqual(differingPixels(studio.picture(crowd), studio.picture()), 0);
  await checkThrows(() => (crowd.material = () => undefined as never), /no material/);
  crowd.material = null;
  studio.checkAlike(crowd, model, 0.02, 24);
}
