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

test('a steady frame makes no garbage', async () => {
  const frames = 2000;
  const { page } = await browser.visitBlank();
  const devtools = await page.context().newCDPSession(page);
  const play = await page.evaluateHandle(
    async (path) => ((await import(path)) as typeof import('./page/garbage.js')).createSteadyCrowd(),
    '/tests/web/page/garbage.js',
  );
  const flatten = (node: Allocations): Allocations[] => [node, ...node.children.flatMap(flatten)];
  let makers: Allocations[] = [];
  // Until the engine has optimised a function, it boxes the fractions that the function computes.
  for (let round = 0; round < 40; round++) {
    await devtools.send('HeapProfiler.startSampling', {
      samplingInterval: 256,
      includeObjectsCollectedByMinorGC: true,
      includeObjectsCollectedByMajorGC: true,
    });
    assert.ok((await play.evaluate((run, count) => run(count), frames)) > frames);
    const { head } = (await devtools.send('HeapProfiler.stopSampling')).profile;
    // The smallest object takes 12 bytes.
    makers = flatten(head).filter(({ callFrame, selfSize }) => callFrame.url !== '' && selfSize > 6 * frames);
    if (makers.length === 0) break;
  }
  assert.deepEqual(
    makers.map(({ callFrame, selfSize }) => `${callFrame.functionName}: ${selfSize / frames} bytes`),
    [],
  );
});
