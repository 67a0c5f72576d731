import { TRANSFORM_FLOATS } from 'muster';
import { Studio, loadCrowd } from './studio.js';

/** Returns a function that plays frames of a crowd with events, bulk calls, a shadow and a live garment. */
export async function createSteadyCrowd(): Promise<(frames: number) => number> {
  const crowd = await loadCrowd('body.muster');
  const { scene, camera } = new Studio();
  const characters = Array.from({ length: 40 }, (_, i) => crowd.spawn({ phase: i / 40 }));
  const group = crowd.world.group(characters);
  const transforms = new Float32Array(TRANSFORM_FLOATS * characters.length);
  const hero = characters[0]!;
  const transform = hero.getTransform();
  let events = 0;
  hero.wear(await crowd.load('fixtures/cloak.muster'), 'live');
  crowd.world.onEvent(() => void events++);
  scene.add(crowd);
  return (frames) => {
    for (let i = 0; i < frames; i++) {
      group.getTransforms(transforms);
      group.move(transforms);
      hero.move(hero.getTransform(transform));
      crowd.update(0.125, camera);
    }
    return events;
  };
}
