import { TRANSFORM_FLOATS, type Character, type Group, type LoadOptions, type Source } from 'muster';
import { MusterCrowd, type CrowdIntersection } from 'muster/three';
import type { Camera, Raycaster } from 'three';
import { HEIGHT, layOut, scatter, type Cast, type Place } from './cast.js';
import { button, heading, menu, slider, steps } from './controls.js';
import { outfitControls } from './outfit-controls.js';

const LOOKS = 12;
const WALK = 1.2;
const RUN = 3.5;
const TRIANGLE_BUDGET = 4e6;

const speedOf = ({ ring }: Place) => (ring % 5 === 3 ? RUN : WALK);

/** A `.muster` file. Characters march in their rings if their controller has a `speed`, and otherwise stand. */
export class CrowdCast implements Cast {
  readonly maxCount = 50000;

  readonly #hero: Character;
  readonly #scale: number;
  readonly #marches: boolean;
  readonly #others: Character[] = [];
  #places: Place[] = [];
  #group: Group;
  #transforms = new Float32Array();

  static async load(source: Source, options: LoadOptions): Promise<CrowdCast> {
    const animationLod = { distances: [15, 40], intervals: [1, 2, 4], unseenInterval: 32 };
    return new CrowdCast(await MusterCrowd.load(source, { ...options, animationLod }));
  }

  private constructor(readonly object: MusterCrowd) {
    const { kind, world } = object;
    object.castShadow = object.receiveShadow = true;
    world.setLevelHysteresis(0.1);
    world.setBudget({ triangles: TRIANGLE_BUDGET });
    this.#scale = HEIGHT / kind.size;
    this.#marches = kind.names('parameter').includes('speed');
    this.#hero = object.spawn({ scale: this.#scale });
    this.#group = world.group([]);
  }

  #spawn(number: number, place: Place): Character {
    const { kind } = this.object;
    const character = this.object.spawn({ phase: scatter(number + 0.5) });
    const clips = kind.names('clip').length;
    if (kind.wardrobe) character.outfit.randomise(1 + Math.floor(scatter(number + 0.25) * LOOKS));
    if (this.#marches) character.setParameter('speed', speedOf(place));
    else if (clips > 0) character.play(number % clips, { phase: scatter(number + 0.5) });
    return character;
  }

  setCount(count: number): void {
    const others = this.#others;
    this.#places = layOut(count - 1);
    for (const character of others.splice(count - 1)) character.despawn();
    for (const place of this.#places.slice(others.length)) others.push(this.#spawn(others.length, place));
    this.#group = this.object.world.group(others);
    this.#transforms = new Float32Array(TRANSFORM_FLOATS * others.length);
    for (let i = 0; i < others.length; i++) {
      this.#transforms.fill(this.#scale, TRANSFORM_FLOATS * i + 7, TRANSFORM_FLOATS * (i + 1));
    }
    this.#place(0);
  }

  // One bulk call moves them all.
  #place(seconds: number): void {
    const transforms = this.#transforms;
    for (let i = 0; i < this.#places.length; i++) {
      const place = this.#places[i]!;
      const way = place.ring % 2 === 0 ? 1 : -1;
      place.angle += (way * speedOf(place) * seconds) / place.radius;
      const turn = place.angle + (this.#marches ? (way * Math.PI) / 2 : Math.PI);
      const at = TRANSFORM_FLOATS * i;
      transforms[at] = place.radius * Math.sin(place.angle);
      transforms[at + 2] = place.radius * Math.cos(place.angle);
      transforms[at + 4] = Math.sin(turn / 2);
      transforms[at + 6] = Math.cos(turn / 2);
    }
    this.#group.move(transforms);
  }

  update(seconds: number, camera: Camera, lodBias: number): void {
    if (this.#marches) this.#place(seconds);
    this.object.lodBias = lodBias;
    this.object.update(seconds, camera);
  }

  click(raycaster: Raycaster): void {
    const [hit] = raycaster.intersectObject(this.object) as CrowdIntersection[];
    if (hit?.character.kind.names('parameter').includes('attack')) hit.character.trigger('attack');
  }

  #motionControls(): HTMLElement[] {
    const hero = this.#hero;
    const { kind } = hero;
    if (!this.#marches) {
      return [menu('Clip', kind.names('clip'), 0, (clip) => hero.play(clip, { fade: 0.2 }))];
    }
    const actions = ['attack', 'shoot'].filter((name) => kind.names('parameter').includes(name));
    return [
      slider('Speed', steps(0, RUN, 35), 0, (speed) => hero.setParameter('speed', speed)),
      ...actions.map((name) => button(name, () => hero.trigger(name))),
    ];
  }

  controls(): HTMLElement[] {
    const outfit = this.#hero.kind.wardrobe ? [outfitControls(this.#hero)] : [];
    return [heading('Motion'), ...this.#motionControls(), ...outfit];
  }

  dispose(): void {
    this.object.dispose();
  }
}
