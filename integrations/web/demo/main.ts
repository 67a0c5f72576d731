// The demo page. `?count=N` sets how many characters it starts with.
import * as THREE from 'three';
import type { Cast } from './cast.js';
import { checkbox, element, slider } from './controls.js';
import { CrowdCast } from './crowd-cast.js';
import { ModelCast } from './model-cast.js';
import { Stage } from './stage.js';

const COUNTS = [1, 10, 30, 100, 300, 500, 1000, 2000, 5000, 10000, 20000, 50000];
const FIGURES_EVERY = 500; // milliseconds
const LONGEST_STEP = 0.1; // seconds
const DRAG = 5; // pixels

const byId = (id: string) => document.getElementById(id)!;
const canvas = document.querySelector('canvas')!;
const progress = document.querySelector('progress')!;

function showError(error: unknown): void {
  byId('error').textContent = error instanceof Error ? error.message : String(error);
  byId('error').hidden = false;
  byId('loading').hidden = true;
}

addEventListener('error', (event) => showError(event.error ?? event.message));

const stage = new Stage(canvas);
let cast: Cast | null = null;
let count =
  Math.max(Math.floor(Number(new URLSearchParams(location.search).get('count'))), 0) ||
  (stage.isSlow ? 10 : 2000);
let latestLoad = 0;

function present(name: string, next: Cast): void {
  const setCount = (to: number) => next.setCount((count = to));
  const counts = COUNTS.filter((each) => each <= next.maxCount);
  setCount(count <= next.maxCount ? count : 100);
  byId('hero').replaceChildren(...next.controls());
  byId('name').textContent = name;
  byId('crowd').replaceChildren(
    slider('Count', counts, count, setCount),
    checkbox('Shadows', stage.sun.castShadow, (on) => (stage.sun.castShadow = on)),
  );
  cast?.dispose();
  cast = next;
  stage.scene.add(next.object);
}

/** What is on show stays if the file fails, or if a later one has been chosen in the meantime. */
async function open(name: string, load: () => Promise<Cast>): Promise<void> {
  const number = ++latestLoad;
  progress.removeAttribute('value');
  byId('loading').hidden = false;
  byId('error').hidden = true;
  let next: Cast | undefined;
  try {
    next = await load();
    if (number !== latestLoad) return next.dispose();
    present(name, next);
    byId('loading').hidden = true;
  } catch (error) {
    next?.dispose();
    if (number === latestLoad) showError(error);
  }
}

function openFile(file: File | undefined): void {
  if (!file) return;
  void open(file.name, () =>
    /\.(glb|gltf|vrm)(\.gz)?$/i.test(file.name) ? ModelCast.load(file) : CrowdCast.load(file, {}),
  );
}

const sums = { since: 0, frames: 0, update: 0, render: 0 };

function showFigures(now: number): void {
  const { calls, triangles } = stage.renderer.info.render;
  const milliseconds = (sum: number) => `${(sum / sums.frames).toFixed(1)} ms`;
  const figures = {
    Characters: count.toLocaleString('en'),
    Triangles: triangles.toLocaleString('en'),
    'Draw calls': String(calls),
    Animation: milliseconds(sums.update),
    'Render, CPU': milliseconds(sums.render),
    Frame: milliseconds(now - sums.since),
  };
  const rows = Object.entries(figures).flatMap(([name, value]) => [
    element('dt', {}, name),
    element('dd', {}, value),
  ]);
  byId('figures').replaceChildren(...rows);
  Object.assign(sums, { since: now, frames: 0, update: 0, render: 0 });
}

let lastTime = 0;

function frame(time: number): void {
  const seconds = THREE.MathUtils.clamp((time - lastTime) / 1000, 0, LONGEST_STEP);
  lastTime = time;
  stage.fit();
  const start = performance.now();
  cast?.update(seconds, stage.camera, canvas.height / 1080);
  const updated = performance.now();
  stage.renderer.render(stage.scene, stage.camera);
  const end = performance.now();
  sums.frames++;
  sums.update += updated - start;
  sums.render += end - updated;
  if (cast && end - sums.since > FIGURES_EVERY) showFigures(end);
}

const pressed = new THREE.Vector2();
canvas.addEventListener('pointerdown', (event) => pressed.set(event.offsetX, event.offsetY));
canvas.addEventListener('click', ({ offsetX: x, offsetY: y }) => {
  if (pressed.distanceTo({ x, y }) > DRAG) return;
  const raycaster = new THREE.Raycaster();
  const point = new THREE.Vector2((2 * x) / canvas.clientWidth - 1, 1 - (2 * y) / canvas.clientHeight);
  raycaster.setFromCamera(point, stage.camera);
  cast?.click(raycaster);
});

for (const type of ['dragover', 'dragleave', 'drop'] as const) {
  document.addEventListener(type, (event) => {
    event.preventDefault();
    document.body.classList.toggle('dragging', type === 'dragover');
    if (type === 'drop') openFile(event.dataTransfer?.files[0]);
  });
}

const chooser = byId('file') as HTMLInputElement;
chooser.addEventListener('change', () => {
  openFile(chooser.files?.[0]);
  chooser.value = '';
});

function onProgress(loaded: number, total: number): void {
  if (total > 0) progress.value = loaded / total;
}

stage.renderer.setAnimationLoop(frame);
void open('guard', () => CrowdCast.load('guard.muster.gz', { onProgress }));
