import type { Camera, Object3D, Raycaster } from 'three';

/** The height in metres that every file is shown at. */
export const HEIGHT = 1.8;

/** One file's characters: a hero at the origin, and the rest around it. */
export interface Cast {
  readonly object: Object3D;
  readonly maxCount: number;
  setCount(count: number): void;
  /** `lodBias` makes up for a screen that is not the 1080 pixels that levels are built for. */
  update(seconds: number, camera: Camera, lodBias: number): void;
  click(raycaster: Raycaster): void;
  controls(): HTMLElement[];
  dispose(): void;
}

export interface Place {
  ring: number;
  radius: number;
  angle: number;
}

const INNER_RADIUS = 7;
const RING_GAP = 1.5;
const SPACING = 1.9;

/** The same number from 0 to 1 for a seed, each time. */
export function scatter(seed: number): number {
  return Math.abs(Math.sin(seed * 12.9898) * 43758.5453) % 1;
}

/** Places in rings around the hero, from the innermost. */
export function layOut(count: number): Place[] {
  const places: Place[] = [];
  for (let ring = 0; places.length < count; ring++) {
    const radius = INNER_RADIUS + ring * RING_GAP;
    const seats = Math.floor((2 * Math.PI * radius) / SPACING);
    for (let seat = 0; seat < seats && places.length < count; seat++) {
      const jitter = 0.4 * scatter(places.length);
      places.push({ ring, radius: radius + jitter, angle: Math.PI * (1 + (2 * (seat + jitter)) / seats) });
    }
  }
  return places;
}
