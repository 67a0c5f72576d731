export { MusterCrowd, type CrowdIntersection, type CrowdOptions, type CrowdStats } from './crowd.js';
export { LevelSwitch } from './level-switch.js';
export { MusterLevels } from './levels.js';
export type { MaterialChoice } from './materials.js';
