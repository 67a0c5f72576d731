// Runs the tests of page/ in Chromium. Anything that a page logs as a warning or an error fails its test.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launch } from './browser.js';

type Tests = Record<string, () => Promise<void>>;

interface Allocations {
  callFrame: { functionName: string; url: string };
  selfSize: number;
  children: Allocations[];
}

const browser = await launch();
after(() => browser.close());

const inWords = (name: string) => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

for (const file of ['levels', 'pictures', 'life']) {
  test(file, async (context) => {
    const { page, complaints } = await browser.visitBlank();
    const url = `/tests/web/page/${file}.js`;
    // A module lists its exports by name, and the first test of one needs a fresh page.
    const names = await page.evaluate(async (path) => Object.keys((await import(path)) as Tests), url);
    for (const name of names.toSorted(
      (a, b) => Number(/WebAssembly/.test(b)) - Number(/WebAssembly/.test(a)),
    )) {
      await context.test(inWords(name), async () => {
        await page.evaluate(async ([path, key]) => ((await import(path)) as Tests)[key]!(), [
          url,
          name,
        ] as const);
        assert.deepEqual(complaints.splice(0), []);
      });
    }
    await page.close();
  });
}

/** Bytes by function. What a built-in allocates is charged to its caller. */
function charge(node: Allocations, caller: Allocations['callFrame'], totals: Map<string, number>): void {
  const owner = node.callFrame.url ? node.callFrame : caller;
  const name = `${owner.url} ${owner.functionName}`;
  if (owner.url) totals.set(name, (totals.get(name) ?? 0) + node.selfSize);
  for (const child of node.children) charge(child, owner, totals);
}

test('a steady frame makes no garbage', async () => {
  const { page } = await browser.visitBlank();
  const devtools = await page.context().newCDPSession(page);
  const play = await page.evaluateHandle(
    async (path) => ((await import(path)) as typeof import('./page/garbage.js')).createSteadyCrowd(),
    '/tests/web/page/garbage.js',
  );

  async function findMakers(frames: number, renders: boolean): Promise<string[]> {
    await devtools.send('HeapProfiler.startSampling', {
      samplingInterval: renders ? 8 : 256,
      includeObjectsCollectedByMinorGC: true,
      includeObjectsCollectedByMajorGC: true,
    });
    assert.ok((await play.evaluate((run, given) => run(...given), [frames, renders] as const)) > frames);
    const { head } = (await devtools.send('HeapProfiler.stopSampling')).profile;
    const totals = new Map<string, number>();
    charge(head, head.callFrame, totals);
    // An object takes at least 16 bytes. Whether a number is boxed, in 12, depends on what the engine inlines.
    return [...totals]
      .filter(([, bytes]) => bytes > 14 * frames)
      .map(([name, bytes]) => `${name}: ${bytes / frames}`);
  }

  // Until the engine has optimised a function, it boxes the fractions that the function computes.
  async function settle(rounds: number, find: () => Promise<string[]>): Promise<string[]> {
    const makers = await find();
    return makers.length === 0 || rounds === 1 ? makers : settle(rounds - 1, find);
  }

  assert.deepEqual(await settle(40, () => findMakers(2000, false)), []);
  // three.js's own rendering does make some, which shows that the profile would find ours.
  const whileRendering = async () => {
    const makers = await findMakers(30, true);
    assert.ok(makers.length > 0);
    return makers.filter((maker) => /muster\/dist\/three\/(draw|tables?|textures|geometry)\.js/.test(maker));
  };
  assert.deepEqual(await settle(8, whileRendering), []);
});
