import { TRANSFORM_FLOATS } from 'muster';
import { MeshBasicMaterial } from 'three';
import { Studio, loadCrowd } from './studio.js';

/** Returns a function that plays frames of a crowd with events, bulk calls, a shadow and a live garment. */
export async function createSteadyCrowd(): Promise<(frames: number, renders: boolean) => number> {
  const crowd = await loadCrowd('body.muster');
  const { scene, camera, renderer } = new Studio();
  const characters = Array.from({ length: 16 }, (_, i) => crowd.spawn({ phase: i / 16 }));
  const group = crowd.world.group(characters);
  const transforms = new Float32Array(TRANSFORM_FLOATS * characters.length);
  const hero = characters[0]!;
  const transform = hero.getTransform();
  const player = crowd.spawn({ kind: await crowd.load('fixtures/player.muster'), position: [0, 0, 50] });
  crowd.spawn({ kind: await crowd.load('fixtures/wardrobe.muster') }).outfit.place('worn', 'top', 'shirt');
  crowd.material = new MeshBasicMaterial();
  renderer.setSize(8, 8);
  let events = 0;
  hero.wear(await crowd.load('fixtures/cloak.muster'), 'live');
  crowd.world.onEvent(() => void events++);
  scene.add(crowd);
  return (frames, renders) => {
    for (let i = 0; i < frames; i++) {
      group.getTransforms(transforms);
      group.move(transforms);
      hero.move(hero.getTransform(transform));
      player.setParameter('forward', i & 1);
      crowd.update(0.125, camera);
      if (renders) renderer.render(scene, camera);
    }
    return events;
  };
}
