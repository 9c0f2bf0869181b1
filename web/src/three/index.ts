// Plays three.js's skinned models, in place of an `AnimationMixer` for each.

export { init } from '../wasm.js';
export type { AttachedCharacter, AttachOptions } from './attached.js';
export type { Character, CharacterEvent, LayerChoice, PlayOptions } from './character.js';
export { Crowd } from './crowd.js';
export type { Instance, InstancedCrowd, InstancedOptions } from './instanced.js';
export type { BakeOptions, EventOptions, LayerOptions, RigOptions } from './options.js';
export { Rig } from './rig.js';
