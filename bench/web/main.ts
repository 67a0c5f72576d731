// `./dev web-bench [FILE]`: one character in Chromium, under Muster and under three.js's own animation, and in
// native code. The crowds take turns, so that a busy machine slows them alike.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { ROOT, SITE, launch } from '../../tests/web/browser.js';
import type { CrowdName } from './page.js';

type PageModule = typeof import('./page.js');

const PAGE = '/bench/web/page.js';
const ROUNDS = 5;
const COUNT = 2000;
// In each round.
const FRAMES: Record<CrowdName, number> = {
  musterPosing: 40,
  musterDrawn: 40,
  threePosing: 2,
  threeDrawn: 2,
};
const NAMES = Object.keys(FRAMES) as CrowdName[];

const muster = (...options: string[]) =>
  execFileSync(join(ROOT, 'build/bin/muster'), options, { encoding: 'utf8' });
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

const model = process.argv[2]!;
const asset = join(SITE, 'bench/web/model.muster');
muster('convert', model, '-o', join(SITE, 'bench/web/model.glb'));
muster('bake', model, '--textures', 'encoded', '-o', asset);

const browser = await launch();
const { page, complaints } = await browser.visitBlank();
const devtools = await page.context().newCDPSession(page);
await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });

async function threadSeconds(): Promise<number> {
  const { metrics } = await devtools.send('Performance.getMetrics');
  return metrics.find(({ name }) => name === 'ThreadTime')!.value;
}

/** Microseconds of the page's CPU time for each character. */
async function time(name: CrowdName, frames: number) {
  const start = await threadSeconds();
  await page.evaluate(async ([path, ...given]) => ((await import(path)) as PageModule).run(...given), [
    PAGE,
    name,
    frames,
  ] as const);
  return { name, cpu: (1e6 * ((await threadSeconds()) - start)) / frames / COUNT };
}

function timeNative(): { kernel: string; ns_per_character: { all_clips: number } } {
  const options = [
    '--count',
    String(COUNT),
    '--frames',
    String(FRAMES.musterPosing),
    '--threads',
    '1',
    '--json',
  ];
  return JSON.parse(muster('bench', asset, ...options));
}

for (const name of NAMES) {
  await page.evaluate(async ([path, ...given]) => ((await import(path)) as PageModule).create(...given), [
    PAGE,
    name,
    COUNT,
  ] as const);
  await time(name, 3 * FRAMES[name]); // until the compilers have finished
}
const samples: Awaited<ReturnType<typeof time>>[] = [];
const natives = [];
for (let round = 0; round < ROUNDS; round++) {
  for (const name of NAMES) samples.push(await time(name, FRAMES[name]));
  natives.push(timeNative());
}
await browser.close();
if (complaints.length > 0) throw new Error(complaints.join('\n'));

const result = (name: CrowdName) =>
  median(samples.filter((sample) => sample.name === name).map((sample) => sample.cpu));
const native = median(natives.map((each) => each.ns_per_character.all_clips)) / 1e3;
const wasm = gzipSync(readFileSync(join(SITE, 'node_modules/muster/dist/muster.wasm')));

function row(label: string, ours: number, theirs: number): string {
  const cells = [ours, theirs, theirs / ours].map((number) => number.toFixed(2));
  return label.padEnd(40) + cells.map((cell) => cell.padStart(10)).join('');
}

console.log(
  `Microseconds for each character${'Muster'.padStart(19)}${'Other'.padStart(10)}${'Speed-up'.padStart(10)}`,
);
console.log(row('Posed, uploaded and drawn: three.js', result('musterDrawn'), result('threeDrawn')));
console.log(row('Posed: three.js', result('musterPosing'), result('threePosing')));
console.log(row(`Posed: native ${natives[0]!.kernel}`, result('musterPosing'), native));
console.log(`muster.wasm is ${(wasm.length / 1000).toFixed(1)} kB gzipped`);
