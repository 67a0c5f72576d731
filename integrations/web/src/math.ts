// Plain shapes for points and transforms. three.js's Vector3, Quaternion, Box3 and Object3D fit them.

export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

export interface Quat extends Vec3 {
  w: number;
}

export type Vec3Like = Readonly<Vec3> | readonly number[];
export type QuatLike = Readonly<Quat> | readonly number[];

/** Scales, then rotates, then translates. */
export interface Transform {
  position: Vec3;
  quaternion: Quat;
  scale: Vec3;
}

/** What is left out is the identity's. */
export interface TransformLike {
  position?: Vec3Like;
  quaternion?: QuatLike;
  /** Radians about +Y, where there is no `quaternion`. */
  heading?: number;
  scale?: Vec3Like | number;
}

export interface Bounds {
  min: Vec3;
  max: Vec3;
}

/** In an array of transforms, each is a position, a quaternion and a scale. */
export const TRANSFORM_FLOATS = 10;

/** @internal */
export const newVec3 = (): Vec3 => ({ x: 0, y: 0, z: 0 });

/** @internal */
export const newBounds = (): Bounds => ({ min: newVec3(), max: newVec3() });

/** @internal */
export const newTransform = (): Transform => ({
  position: newVec3(),
  quaternion: { x: 0, y: 0, z: 0, w: 1 },
  scale: { x: 1, y: 1, z: 1 },
});
