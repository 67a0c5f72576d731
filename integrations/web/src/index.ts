// The core: everything but drawing. `muster/three` draws it.
export type { LayerState, PlayingClip, PlayOptions } from './animator.js';
export { Character } from './character.js';
export type { CharacterState, IkTarget, RootMotionMode, Space, SpawnOptions } from './character.js';
export type { DownloadOptions, Source } from './download.js';
export { Garment, Item, type GarmentForm } from './equipment.js';
export { MusterError, type ErrorCode } from './error.js';
export type { EventType, WorldEvent } from './events.js';
export { INSTANCE, MATRIX_FLOATS, type Batch, type Frame, type Renderer } from './frame.js';
export type { Group } from './group.js';
export type { Level } from './handle.js';
export {
  Kind,
  type AnimationLod,
  type LevelInfo,
  type LoadOptions,
  type Name,
  type NameType,
} from './kind.js';
export { TRANSFORM_FLOATS } from './math.js';
export type { Bounds, Quat, QuatLike, Transform, TransformLike, Vec3, Vec3Like } from './math.js';
export type { ImageEncoding, ImageInfo, MaterialInfo, MeshInfo } from './mesh.js';
export type { MorphTarget, TextureInfo, Vertices, WrapMode } from './mesh.js';
export type { Colour, LookValue, Outfit } from './outfit.js';
export { MAX_VIEWS, type View } from './view.js';
export type { LookParameter, Wardrobe } from './wardrobe.js';
export { World, type Budget, type Hit, type PickOptions, type Timings, type WorldOptions } from './world.js';
