// The scene of native_scene.c.
import type { Character, Kind, World } from 'muster';

export interface NativeScene {
  events: string[];
  joints: number[];
  transform: number[];
  positions: number[];
  normals: number[];
  indices: number[];
}

export function playScene(world: World, kind: Kind): { characters: Character[]; events: string[] } {
  const characters = Array.from({ length: 11 }, (_, i) => {
    const character = world.spawn(kind, {
      position: [2 * i, 0, 0],
      quaternion: [0, 0.6, 0, 0.8],
      phase: i / 16,
      userId: i,
    });
    character.setRootMotion('apply');
    character.setParameter('forward', 1 + i / 4);
    character.setParameter('aiming', i % 2 === 1);
    character.setIk('gaze', { position: { x: 5, y: 3, z: 4 } });
    character.setMorph('Stout', 0.75);
    return character;
  });
  const events: string[] = [];
  let frame = 0;
  const stop = world.onEvent(
    ({ type, userId, name }) => type === 'clip' && events.push(`${frame} ${userId} ${name}`),
  );
  for (; frame < 90; frame++) {
    characters[frame / 8]?.trigger('hit');
    world.update(1 / 64);
  }
  stop();
  return { characters, events };
}
