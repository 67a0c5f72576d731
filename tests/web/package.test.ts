// The tarball as a user gets it, with the guide's own example.
import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { build, createServer } from 'vite';
import { ROOT, SITE, launch } from './browser.js';

const browser = await launch();
after(() => browser.close());

const guide = readFileSync(join(ROOT, 'docs/web.md'), 'utf8');
const example = /```js\n([^]*?)```/.exec(guide)![1]!;
const importMap = /<script type="importmap">[^]*?<\/script>/.exec(guide)![0];

// The "existing scene" that the example goes into.
const program = `
import * as THREE from 'three';
const scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(20);
const renderer = new THREE.WebGLRenderer();
renderer.setSize(16, 16);
camera.position.set(0, 1, 5);
camera.far = 12;
camera.updateProjectionMatrix();
scene.onAfterRender = () => (document.title = renderer.info.render.triangles > 0 ? 'drawn' : '');
${example}`;

function createProject(name: string, head = ''): string {
  const root = join(SITE, 'tests', name);
  rmSync(root, { recursive: true, force: true });
  mkdirSync(join(root, 'public'), { recursive: true });
  for (const folder of ['public', '.'])
    cpSync(join(SITE, 'fixtures/figure.muster.gz'), join(root, folder, 'guard.muster.gz'));
  writeFileSync(join(root, 'main.js'), program);
  writeFileSync(
    join(root, 'index.html'),
    `<link rel="icon" href="data:,">${head}<script type="module" src="./main.js"></script>`,
  );
  return root;
}

async function assertDraws(url: string): Promise<void> {
  const { page, complaints } = await browser.visit(url);
  await Promise.race([
    page.waitForFunction(() => document.title === 'drawn'),
    page.waitForEvent('pageerror'),
  ]);
  assert.deepEqual(complaints, []);
  await page.close();
}

test('the example is under 15 lines, and the WebAssembly at most 150 kB gzipped', () => {
  assert.ok(example.trim().split('\n').length < 15);
  const size = gzipSync(readFileSync(join(SITE, 'node_modules/muster/dist/muster.wasm'))).length;
  assert.ok(size <= 150_000, `${size} bytes`);
});

test('the example runs from an import map', async () => {
  createProject('import-map', importMap.replaceAll('./node_modules', '/node_modules'));
  await assertDraws('tests/import-map/');
});

test('the example runs under the development server of Vite', async (context) => {
  const root = createProject('vite-dev');
  const cacheDir = join(root, 'node_modules/.vite');
  const server = await createServer({
    root,
    cacheDir,
    logLevel: 'error',
    server: { host: '127.0.0.1', port: 0 },
  });
  context.after(() => server.close());
  await server.listen();
  await assertDraws(server.resolvedUrls!.local[0]!);
});

test('the example runs from a build of Vite', async () => {
  await build({ root: createProject('vite-build'), base: './', logLevel: 'error' });
  await assertDraws('tests/vite-build/dist/');
});
