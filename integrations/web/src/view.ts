import * as c from './abi.js';
import type { Heap } from './heap.js';
import type { QuatLike, Vec3Like } from './math.js';

export const MAX_VIEWS = c.MUSTER_MAX_VIEWS;

/** A camera or a light. It looks along its own -Z with +Y up. */
export interface View {
  position?: Vec3Like;
  quaternion?: QuatLike;
  /** Radians; 45 degrees by default, and 0 for an orthographic view. */
  verticalFov?: number;
  /** Of an orthographic view. */
  halfHeight?: number;
  /** Width over height; 16:9 by default. */
  aspect?: number;
  near?: number;
  far?: number;
  /** Multiplies screen heights. */
  lodBias?: number;
  /** False: characters outside the frustum are drawn too. */
  culls?: boolean;
  /** False, for a shadow: it draws the levels that other views choose. */
  choosesLod?: boolean;
  /** The height in texels of a shadow map, which then draws coarser levels where they are all that it can show. */
  shadowResolution?: number;
}

/** @internal */
export function writeView(heap: Heap, at: number, view: View): void {
  const fields = c.muster_view;
  heap.api.muster_view_init(at, fields.sizeof);
  heap.setVec3(at + fields.position, view.position);
  heap.setQuat(at + fields.rotation, view.quaternion);
  heap.setFloat(at + fields.vertical_fov, view.verticalFov);
  heap.setFloat(at + fields.half_height, view.halfHeight);
  heap.setFloat(at + fields.aspect, view.aspect);
  heap.setFloat(at + fields.near_distance, view.near);
  heap.setFloat(at + fields.far_distance, view.far);
  heap.setFloat(at + fields.lod_bias, view.lodBias);
  heap.setBool(at + fields.culls, view.culls);
  heap.setBool(at + fields.chooses_lod, view.choosesLod);
  heap.setInt(at + fields.shadow_resolution, view.shadowResolution);
}
