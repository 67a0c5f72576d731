// The core, under Node.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { TRANSFORM_FLOATS, World, type Character, type LoadOptions } from 'muster';
import { SITE, serve } from '../../integrations/web/demo/server.js';
import { playScene, type NativeScene } from './page/scene.js';

const fixture = (name: string) => pathToFileURL(join(SITE, 'fixtures', name));
const native = JSON.parse(readFileSync(fixture('native.json'), 'utf8')) as NativeScene;

async function open(name: string, options?: LoadOptions) {
  const world = await World.create();
  return { world, kind: await world.load(fixture(name), options) };
}

function assertNear(actual: Iterable<number>, expected: readonly number[], tolerance = 1e-5): void {
  const errors = [...actual].map((value, i) => Math.abs(value - expected[i]!));
  assert.equal(errors.length, expected.length);
  assert.ok(Math.max(...errors) <= tolerance, `off by ${Math.max(...errors)}`);
}

const poses = (characters: Character[]) => characters.flatMap((character) => [...character.getPose('world')]);
const placeOf = (character: Character) => Object.values(character.getTransform().position);

test('controllers, IK, root motion and events agree with the native runtime', async () => {
  const { world, kind } = await open('player.muster');
  const { characters, events } = playScene(world, kind);
  assert.equal(world.kernel, 'simd128');
  assert.ok(events.length > 20);
  assert.deepEqual(events, native.events);
  assertNear(poses(characters), native.joints, 1e-4);
});

test('a snapshot of the native runtime restores', async () => {
  const { world } = await open('player.muster');
  world.restore(readFileSync(fixture('native.snapshot')));
  world.update(0);
  assertNear(poses(world.characters()), native.joints, 1e-4);
});

test('a restored world replays, with the same objects', async () => {
  const { world, kind } = await open('player.muster');
  const { characters } = playScene(world, kind);
  const snapshot = world.save();
  const saved = characters[3]!.save();
  world.update(0.3);
  const later = poses(characters);
  characters[0]!.despawn();
  world.spawn(kind); // which takes his index
  world.restore(snapshot);
  world.update(0.3);
  assert.ok(world.characters().every((character, i) => character === characters[i]));
  assert.deepEqual(poses(characters), later);
  characters[0]!.restore(saved);
  assert.equal(characters[0]!.getParameter('forward'), 1.75);
  assert.throws(() => world.restore(snapshot.subarray(0, 100)), { name: 'MusterError', code: 'data' });
});

test('a listener may despawn characters or change their kind', async () => {
  const { world, kind } = await open('player.muster');
  const other = await world.load(fixture('body.muster'));
  const [first, doomed, changed] = [0, 1, 2].map((userId) => world.spawn(kind, { userId }));
  for (const character of world.characters()) character.play('Run', { loop: false });
  const heard: string[] = [];
  world.onEvent(({ type, name, character, userId }) => {
    if (type !== 'finished') return;
    heard.push(`${userId} ${name}`);
    if (character !== first) return;
    doomed!.despawn();
    changed!.setKind(other);
  });
  world.update(2 * kind.duration('Run'));
  assert.deepEqual(heard, ['0 Run', '2 Run']);
});

test('fractions and aborted loads are refused', async () => {
  const { world, kind } = await open('body.muster');
  const hero = world.spawn(kind);
  assert.throws(() => hero.setLevel(NaN), /a level is a whole number/);
  assert.throws(() => hero.setInterval(1.5), /an interval is a whole number/);
  await assert.rejects(world.load(fixture('body.muster'), { signal: AbortSignal.abort() }), {
    name: 'AbortError',
  });
});

test('playback can be steered and read', async () => {
  const { world, kind } = await open('player.muster');
  const hero = world.spawn(kind);
  const heard: string[] = [];
  world.onEvent(({ type, name, character }) => character === hero && heard.push(`${type} ${name}`));
  hero.play('Walk', { secondClip: 'Run', blend: 0.25, loop: false });
  world.update(0.1);
  const playing = hero.getPlayingClips().map(({ clip, weight }) => [clip, weight]);
  assert.deepEqual(Object.fromEntries(playing), { Walk: 0.75, Run: 0.25 });
  assert.equal(hero.getLayerState().state, null);
  world.update(kind.duration('Walk'));
  assert.ok(heard.includes('finished Walk'));
  hero.resume(0);
  hero.enterState('flinch', 0, 0.5);
  world.update(0);
  assert.equal(hero.getLayerState('hits').state, 'flinch');
  assertNear([hero.getLayerState('hits').phase], [0.5]);
});

test('a joint is overridden between evaluate and commit, and events come once', async () => {
  const { world, kind } = await open('body.muster');
  const hero = world.spawn(kind);
  let loops = 0;
  world.onEvent(({ type }) => (loops += Number(type === 'looped')));
  world.evaluate(1.5);
  hero.setJoint('upper', 'world', { position: [3, 4, 5] });
  world.commit();
  assert.equal(loops, 1);
  assertNear(hero.getSocket('side').slice(12), [3.7, 4, 5, 1]);
});

test('items and riders follow sockets', async () => {
  const { world, kind } = await open('body.muster');
  const hero = world.spawn(kind, { position: [1, 0, 0], heading: Math.PI / 2 });
  const rider = world.spawn(kind);
  const rod = world.spawnItem(await world.load(fixture('rod.muster')));
  hero.play(null);
  rod.attach(hero, 'side', { position: [0, 2, 0] });
  rider.mount(hero, 'side');
  world.update(0);
  assertNear(rod.getMatrix().slice(12), [1, 3, -0.7, 1]);
  assertNear(placeOf(rider), [1, 1, -0.7]);
  assert.ok(rod.carrier === hero && rider.carrier === hero && world.items()[0] === rod);
  rod.drop({ position: [7, 8, 9] });
  world.update(0);
  assertNear(rod.getMatrix().slice(12), [7, 8, 9, 1]);
  assert.equal(rod.carrier, null);
});

test('views choose levels by the rule, and animation LOD skips frames', async () => {
  const animationLod = { distances: [10], intervals: [1, 4] };
  const { world, kind } = await open('figure.muster.gz', { animationLod });
  const hero = world.spawn(kind);
  const heard: unknown[] = [];
  hero.watchLevel();
  world.onEvent(({ type, level }) => type === 'level' && heard.push(level));
  for (const { screenHeight } of kind.levels) {
    for (const factor of [1.02, 0.98]) {
      const distance = kind.size / (2 * screenHeight * factor * Math.tan(0.5));
      world.setViews([{ position: { ...kind.centre, z: kind.centre.z + distance }, verticalFov: 1 }]);
      world.update(0.01);
    }
  }
  assert.deepEqual(heard, [0, 1, 2, 'hidden']);
  assert.equal(hero.getState().interval, 4);
});

test('a budget coarsens a crowd, and far characters share poses', async () => {
  const { world, kind } = await open('figure.muster');
  for (let i = 0; i < 100; i++) world.spawn(kind, { position: [0, 0, -5 - i], phase: i / 100 });
  world.setViews([{}]);
  world.update(0.01);
  const triangles = world.frame.triangleCount >> 1;
  world.setBudget({ triangles });
  world.sharePoses(0.01);
  for (let i = 0; i < 30; i++) world.update(0.01);
  assert.ok(world.frame.triangleCount > 0 && world.frame.triangleCount <= triangles);
  assert.ok(world.frame.sharedCount > 0);
});

test('bulk calls serve a group, over several kinds, and skip what is gone', async () => {
  const { world, kind } = await open('player.muster');
  const other = await world.load(fixture('player.muster'));
  const characters = [kind, kind, other].map((each) => world.spawn(each));
  const group = world.group(characters);
  const transforms = Float32Array.from(characters.flatMap((_, i) => [i, 2, 3, 0, 0, 0, 1, 1, 1, 1]));
  const read = new Float32Array(3 * TRANSFORM_FLOATS);
  assert.equal(group.move(transforms), 3);
  assert.equal(group.getTransforms(read), 3);
  assert.deepEqual(read, transforms);
  characters[0]!.despawn();
  assert.equal(group.setParameter('health', Float32Array.of(5, 6, 7)), 2);
  assert.deepEqual([characters[1]!.getParameter('health'), characters[2]!.getParameter('health')], [6, 7]);
  assert.throws(() => group.move(new Float32Array(10)), /3 characters need 30 numbers, not 10/);
});

test('an outfit is set and read by name', async () => {
  const { world, kind } = await open('wardrobe.muster');
  const { outfit } = world.spawn(kind);
  assert.deepEqual(outfit.itemsFor('worn', 'feet'), ['boots']);
  outfit.set('polish', '#ff8000');
  outfit.set('wide', 0.25);
  assertNear(Object.values(outfit.get('polish')!), [1, 0.21586, 0]);
  assert.deepEqual(
    ['top', 'shod', 'wide', 'trim'].map((name) => outfit.get(name)),
    [null, false, 0.25, null],
  );
  outfit.place('worn', 'top', 'shirt');
  assert.deepEqual(
    [outfit.placed('worn', 'top'), outfit.get('top'), outfit.get('wide')],
    ['shirt', 'shirt', 0.5],
  );
  assert.ok(outfit.pending);
  world.finishOutfits();
  world.update(0);
  assert.deepEqual([outfit.pending, outfit.failure], [false, null]);
  assert.throws(() => outfit.set('wide', 'very'), /the float "wide" takes a number/);
  assert.throws(() => outfit.place('worn', 'top', 'cape'), /cape/);
  assert.throws(() => outfit.placed('worn', 'head'), /no slot "worn\/head"/);
});

test('rebuilds are spread over frames', async (context) => {
  const { world, kind } = await open('wardrobe.muster');
  // By this clock each rebuild overruns a frame's time for them.
  let now = 0;
  context.mock.method(performance, 'now', () => (now += 5));
  for (let i = 1; i <= 6; i++) world.spawn(kind).outfit.set('wide', i / 10);
  let looks = 0;
  world.onEvent(({ type }) => (looks += Number(type === 'look')));
  const counts = Array.from({ length: 8 }, () => (world.update(0), looks));
  assert.deepEqual(counts, [0, 1, 2, 3, 4, 5, 6, 6]);
});

test('it survives its memory growing', async () => {
  const { world, kind } = await open('body.muster');
  const hero = world.spawn(kind, { position: [1, 2, 3], phase: 0.5 });
  const group = world.group([hero]);
  world.update(0);
  const palette = () => [...world.frame.palettes.subarray(12 * world.frame.instances[24]!).subarray(0, 24)];
  const [before, bytes] = [palette(), world.memoryBytes];
  for (let i = 0; i < 50_000; i++) world.spawn(kind);
  world.update(0);
  const read = new Float32Array(TRANSFORM_FLOATS);
  group.getTransforms(read);
  assert.ok(world.memoryBytes > 4 * bytes);
  assert.deepEqual(palette(), before);
  assertNear(read.subarray(0, 3), [1, 2, 3]);
});

test('a released file gives its memory back, once nothing uses it', async () => {
  const world = await World.create();
  const sizes = [];
  for (let i = 0; i < 8; i++) {
    const kind = await world.load(fixture('player.muster'));
    const hero = world.spawn(kind);
    kind.release();
    world.update(0.1);
    assert.ok(hero.getJoint('head').position.y > 1);
    assert.throws(() => world.spawn(kind), { name: 'MusterError' });
    hero.despawn();
    world.update(0.1);
    sizes.push(world.memoryBytes);
  }
  assert.equal(sizes[7], sizes[1]);
});

test('a body plays the clips of its clip set', async () => {
  const { world, kind } = await open('body.muster');
  await assert.rejects(
    world.load(fixture('borrower.muster')),
    /borrower.muster has no clips of its own.*clipSet/,
  );
  const borrower = await world.load(fixture('borrower.muster'), { clipSet: kind });
  const characters = [kind, borrower].map((each) => world.spawn(each));
  world.update(0.5);
  assertNear(poses(characters.slice(1)), poses(characters.slice(0, 1)));
});

test('mistakes throw errors that name them', async () => {
  const { world, kind } = await open('player.muster');
  const hero = world.spawn(kind);
  const stranger = await open('rod.muster');
  assert.throws(() => hero.play('Wlak'), /player.muster has no clip "Wlak"; it has .*"Walk"/);
  assert.throws(() => hero.play('Walk', { secondClip: 'Rnu' }), /no clip "Rnu"/);
  assert.throws(() => hero.getJoint(999), /no joint 999/);
  assert.throws(() => hero.getJoint('head', 'global' as 'world'), /no space "global"/);
  assert.throws(() => hero.move({ position: [1, 2] }), /finite/);
  assert.throws(() => hero.move({ rotation: [0, 1, 0] } as never), /"quaternion" or "heading"/);
  assert.throws(() => hero.setTint('#fff' as never), /0xff8800/);
  assert.throws(() => hero.outfit.set('hat', true), /not a baked wardrobe/);
  assert.throws(() => world.spawnItem(stranger.kind), /different worlds/);
  assert.throws(() => world.update(-1), { name: 'MusterError', code: 'argument' });
  assert.throws(() => world.setViews([{}, { aspect: -1 }]), /view 1 /);
  hero.despawn();
  assert.equal(hero.valid, false);
  assert.throws(() => hero.getTransform(), /despawned/);
  world.dispose();
  assert.throws(() => world.update(0), /disposed/);
  assert.throws(() => hero.valid, /disposed/);
});

test('a failed download or a damaged file names its cause', async (context) => {
  const server = await serve();
  context.after(() => server.close());
  const world = await World.create();
  const bytes = readFileSync(fixture('body.muster'));
  const progress: number[] = [];
  await assert.rejects(world.load(`${server.url}gone.muster`), {
    code: 'download',
    message: /gone.muster.*404/,
  });
  await assert.rejects(world.load(server.url), /is a web page/);
  await assert.rejects(world.load(new File([bytes.subarray(0, 900)], 'cut.muster')), {
    code: 'data',
    message: /^cut.muster: /,
  });
  await assert.rejects(world.load(gzipSync(bytes).subarray(0, 200)), /gzip data is damaged/);
  await assert.rejects(world.load(fixture('figure.glb')), { code: 'data' });
  await assert.rejects(world.load(new Uint8Array()), { name: 'MusterError' });
  await assert.rejects(world.load(server.url, { signal: AbortSignal.abort() }), { name: 'AbortError' });
  await assert.rejects(World.create({ wasm: Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0) }), /another version/);
  await world.load(`${server.url}fixtures/body.muster`, {
    onProgress: (loaded, total) => progress.push(loaded / total),
  });
  assert.equal(progress.at(-1), 1);
});
