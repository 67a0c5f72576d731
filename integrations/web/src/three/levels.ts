import * as THREE from 'three';
import type { GLTF, GLTFLoaderPlugin, GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { MusterError } from '../error.js';
import { LevelSwitch, tagOf, type LevelTag } from './level-switch.js';

interface NodeJson {
  name?: string;
  mesh?: number;
  children?: number[];
  extensions?: { MSFT_lod?: { ids?: unknown } };
  extras?: { MSFT_screencoverage?: unknown; muster_levels?: unknown };
}

interface SceneJson {
  nodes?: number[];
}

const LATEST_VERSION = 2;

function refuse(node: NodeJson, index: number, fault: string): never {
  throw new MusterError(
    'data',
    `the levels of node ${node.name ? JSON.stringify(node.name) : index} ${fault}`,
  );
}

/** The rest pose's bounds of what is on show, in the scene's own space. */
function measure(scene: THREE.Object3D): THREE.Box3 {
  const bounds = new THREE.Box3();
  const vertex = new THREE.Vector3();
  scene.updateMatrixWorld(true);
  scene.traverse((object) => {
    const mesh = object as THREE.Mesh;
    if (!mesh.isMesh || tagOf(mesh)?.level) return;
    for (let i = 0; i < mesh.geometry.attributes.position!.count; i++) {
      bounds.expandByPoint(mesh.getVertexPosition(i, vertex).applyMatrix4(mesh.matrixWorld));
    }
  });
  return bounds;
}

/**
 * Makes the GLB of `muster lod` switch its levels. It needs no WebAssembly.
 *
 *     loader.register((parser) => new MusterLevels(parser));
 */
export class MusterLevels implements GLTFLoaderPlugin {
  readonly name = 'MSFT_lod';

  readonly #parser: GLTFParser;
  // The level of each node that is in a chain.
  readonly #levels = new Map<number, number>();
  #screenHeights: number[] = [];

  constructor(parser: GLTFParser) {
    this.#parser = parser;
  }

  get #nodes(): NodeJson[] {
    return (this.#parser.json as { nodes?: NodeJson[] }).nodes ?? [];
  }

  /** Puts each chain's other nodes beside its head, so that the loader skins and animates them as any others. */
  beforeRoot(): null {
    const scenes = (this.#parser.json as { scenes?: SceneJson[] }).scenes ?? [];
    const siblingLists = [...scenes.map((scene) => scene.nodes), ...this.#nodes.map((node) => node.children)];
    const listed = new Set(siblingLists.flat());
    for (const siblings of siblingLists) {
      for (const head of siblings?.slice() ?? []) {
        const ids = this.#readChain(head, (id) => !listed.has(id) || siblings!.includes(id));
        siblings!.push(...ids.filter((id) => !siblings!.includes(id)));
      }
    }
    return null;
  }

  #readChain(head: number, isFree: (id: number) => boolean): number[] {
    const node = this.#nodes[head];
    const ids = node?.extensions?.MSFT_lod?.ids;
    if (!node || ids === undefined) return [];
    if (Number(node.extras?.muster_levels) > LATEST_VERSION) {
      refuse(node, head, 'are from a later Muster; update this package');
    }
    const isLevel = (id: number) => Number.isInteger(id) && id !== head && this.#nodes[id] && isFree(id);
    if (!Array.isArray(ids) || !ids.every(isLevel)) refuse(node, head, 'name a node that cannot be one');
    const heights = node.extras?.MSFT_screencoverage;
    // Another tool's chain may give no heights. It shows its first level, as it does without this plug-in.
    if (heights === undefined && !node.extras?.muster_levels) return [];
    if (!Array.isArray(heights) || heights.length !== ids.length + 1 || !heights.every(Number.isFinite)) {
      refuse(node, head, 'have no MSFT_screencoverage to switch by; run the file through muster lod');
    }
    if (this.#levels.size > 0 && heights.join() !== this.#screenHeights.join()) {
      refuse(node, head, 'switch at other heights than the rest; run the file through muster lod');
    }
    this.#screenHeights = heights as number[];
    [head, ...(ids as number[])].forEach((id, level) => this.#levels.set(id, level));
    return ids as number[];
  }

  async #tag(index: number, level: number): Promise<void> {
    const node = (await this.#parser.getDependency('node', index)) as THREE.Object3D;
    node.traverse((object) => {
      if ('geometry' in object) object.userData.musterLevel = { level } satisfies LevelTag;
    });
  }

  async afterRoot({ scenes }: GLTF): Promise<void> {
    await Promise.all([...this.#levels].map(([index, level]) => this.#tag(index, level)));
    for (const scene of this.#levels.size > 0 ? scenes : []) {
      const bounds = measure(scene);
      const levels = new LevelSwitch();
      levels.screenHeights = [...this.#screenHeights];
      levels.size = Math.max(...bounds.getSize(new THREE.Vector3()));
      bounds.getCenter(levels.centre);
      // The renderer must meet it before the meshes.
      scene.add(levels);
      scene.children.unshift(scene.children.pop()!);
      levels.level = 0;
    }
  }
}
