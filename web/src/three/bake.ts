// Hands a model's nodes and its clips' keys to the module, which makes a pack of them.

import {
  AdditiveAnimationBlendMode,
  InterpolateDiscrete,
  InterpolateLinear,
  PropertyBinding,
  type AnimationClip,
  type Interpolant,
  type KeyframeTrack,
  type Object3D,
  type SkinnedMesh,
} from 'three';
import { Handle, f32, f64, ok, putNames, putText, u32, wasm, within } from '../wasm.js';
import { bindProperty, morphCurve, type Property } from './curves.js';
import { PARTS, isMesh, skinsOf } from './nodes.js';
import type { BakeOptions } from './options.js';

const CURVES = PARTS.length;
const [STEP, LINEAR, CUBIC] = [0, 1, 2];
const [ADDITIVE, GAIT, ROOT_MOTION] = [1, 2, 4];
/** Keys a second, for a track whose interpolation only three.js knows. */
const BAKED_RATE = 120;
const MOST_BAKED_KEYS = 1e6;

/** A part of a joint, or the first of some curves. */
type Target = { node: Object3D; part: number } | { curve: number };

/** What three.js's types leave out. */
interface Track extends KeyframeTrack {
  createInterpolant: (() => Interpolant) & { isInterpolantFactoryMethodGLTFCubicSpline?: boolean };
}

export interface Baked {
  setup: Handle;
  /** Each clip's name in the pack, which differs from its own only if that is taken. */
  names: Map<AnimationClip, string>;
  properties: Property[];
}

export function bake(model: Object3D, clips: readonly AnimationClip[], options: BakeOptions): Baked {
  const needed = new Set<Object3D>(skinsOf(model).flatMap((mesh) => mesh.skeleton.bones));
  const [curves, targets] = [new Curves(model), new Map<string, Target | undefined>()];
  for (const clip of clips) {
    for (const { name } of clip.tracks.filter((track) => !targets.has(track.name))) {
      const target = inTrack(clip, name, () => findTarget(model, name, curves));
      targets.set(name, target);
      if (target && 'node' in target) needed.add(target.node);
    }
  }
  const lost = [...targets.keys()].filter((name) => !targets.get(name));
  if (lost.length > 0) {
    const message = `the model has nothing for ${lost.length} of the clips' tracks, such as ${JSON.stringify(lost[0])}`;
    if (lost.length === targets.size) throw new Error(message);
    console.warn(`blendlane: ${message}`);
  }

  const joints = jointsOf(model, needed);
  const draft = newDraft(joints, curves, options.tolerance);
  try {
    const [gaits, names] = [Object.values(options.gaits ?? {}).flat(), uniqueNames(clips)];
    for (const [clip, name] of names) {
      for (const track of clip.tracks) {
        const target = targets.get(track.name);
        if (!target) continue;
        const [part, index] = 'node' in target ? [target.part, joints.get(target.node) ?? 0] : [CURVES, target.curve];
        inTrack(clip, track.name, () => ok(wasm().draft_add_track(draft.address, part, index, putKeys(track as Track))));
      }
      const uses =
        (clip.blendMode === AdditiveAnimationBlendMode ? ADDITIVE : 0) |
        (gaits.includes(name) ? GAIT : 0) |
        (options.rootMotion ? ROOT_MOTION : 0);
      putText(0, name);
      inTrack(clip, undefined, () => ok(wasm().draft_add_clip(draft.address, clip.duration, uses)));
    }
    const setup = new Handle(wasm().draft_finish(draft.release()), 'setup_free', 'rig');
    return { setup, names, properties: curves.properties };
  } finally {
    draft.dispose();
  }
}

function inTrack<T>(clip: AnimationClip, track: string | undefined, work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw within(`clip ${JSON.stringify(clip.name)}${track ? `, track ${JSON.stringify(track)}` : ''}`, cause);
  }
}

function uniqueNames(clips: readonly AnimationClip[]): Map<AnimationClip, string> {
  const [names, taken] = [new Map<AnimationClip, string>(), new Set<string>()];
  for (const clip of new Set(clips)) {
    const own = clip.name.replaceAll('\0', '').toWellFormed();
    let name = own;
    for (let count = 2; taken.has(name); count++) name = `${own}#${count}`;
    names.set(clip, name);
    taken.add(name);
  }
  return names;
}

/** Whatever clips animate that is no joint: morph targets, and any other property of numbers. */
class Curves {
  readonly names: string[] = [];
  readonly rest: number[] = [];
  readonly properties: Property[] = [];
  readonly #firsts = new Map<Object3D, number>();

  constructor(readonly model: Object3D) {}

  /** The curve of a mesh's first morph target. */
  ofMorphs(mesh: Object3D, influences: readonly number[]): number {
    const first = this.#firsts.get(mesh) ?? this.#add(influences, (target) => morphCurve(mesh.name, target));
    this.#firsts.set(mesh, first);
    return first;
  }

  ofProperty(path: string): number | undefined {
    const values: unknown[] = [];
    bindProperty(this.model, path).getValue(values, 0);
    if (values.length === 0) return undefined;
    if (values.some((value) => typeof value !== 'number' && typeof value !== 'boolean')) {
      throw new Error('only numbers and booleans can be animated');
    }
    const first = this.#add(values.map(Number), (at) => `${path}#${at}`);
    this.properties.push({ path, first, width: values.length, isBoolean: typeof values[0] === 'boolean' });
    return first;
  }

  #add(rest: readonly number[], name: (at: number) => string): number {
    rest.forEach((value, at) => {
      this.names.push(name(at));
      this.rest.push(value);
    });
    return this.names.length - rest.length;
  }
}

function findTarget(model: Object3D, path: string, curves: Curves): Target | undefined {
  const parsed: Partial<ReturnType<typeof PropertyBinding.parseTrackName>> = PropertyBinding.parseTrackName(path);
  const { nodeName = '', objectName, objectIndex = '', propertyName = '', propertyIndex } = parsed;
  let node = PropertyBinding.findNode(model, nodeName) as Object3D | null | undefined;
  if (objectName === 'bones') {
    const { skeleton } = (node ?? {}) as Partial<SkinnedMesh>;
    node = skeleton?.getBoneByName(objectIndex) ?? skeleton?.bones[Number(objectIndex)];
  }
  if (!node) return undefined;
  const isOwn = objectName === undefined || objectName === 'bones';
  if (isOwn && propertyName === 'morphTargetInfluences') {
    if (!isMesh(node) || !node.morphTargetInfluences) return undefined;
    const at = propertyIndex === undefined ? 0 : (node.morphTargetDictionary?.[propertyIndex] ?? Number(propertyIndex));
    return at in node.morphTargetInfluences ? { curve: curves.ofMorphs(node, node.morphTargetInfluences) + at } : undefined;
  }
  // The model's own transform is outside the skeleton, and is a property like any other.
  if (isOwn && node !== model && [...PARTS, 'rotation'].includes(propertyName)) {
    const part = PARTS.findIndex((own) => own === propertyName);
    if (propertyIndex === undefined && part >= 0) return { node, part };
    throw new Error("a node's keys must set its whole position, quaternion or scale");
  }
  const curve = curves.ofProperty(path);
  return curve === undefined ? undefined : { curve };
}

/** The index of each needed node, and of those between it and the model. Parents come first. */
function jointsOf(model: Object3D, needed: Set<Object3D>): Map<Object3D, number> {
  for (const node of needed) if (node.parent && node !== model) needed.add(node.parent);
  const joints = new Map<Object3D, number>();
  model.traverse((node) => {
    if (node !== model && needed.has(node)) joints.set(node, joints.size);
  });
  return joints;
}

function newDraft(joints: Map<Object3D, number>, curves: Curves, tolerance = NaN): Handle {
  const nodes = [...joints.keys()];
  putNames(0, [...nodes.map((node) => node.name), ...curves.names]);
  u32.put(1, nodes.map(({ parent }) => (parent && joints.get(parent)) ?? -1));
  f32.put(2, nodes.flatMap((node) => [...node.position, ...node.quaternion, ...node.scale]));
  f32.put(3, curves.rest);
  return new Handle(wasm().draft_new(tolerance), 'draft_free', 'rig');
}

/** Puts a track's times and values in their slots, and gives their interpolation. */
function putKeys(track: Track): number {
  const [isCubic, interpolation] = [track.createInterpolant.isInterpolantFactoryMethodGLTFCubicSpline, track.getInterpolation()];
  if (isCubic === true || interpolation === InterpolateLinear || interpolation === InterpolateDiscrete) {
    f64.put(0, track.times);
    f32.put(1, track.values);
    return isCubic ? CUBIC : interpolation === InterpolateLinear ? LINEAR : STEP;
  }
  const [interpolant, end] = [track.createInterpolant(), track.times[track.times.length - 1]];
  const steps = Math.max(Math.ceil(end * BAKED_RATE), 1);
  if (!(steps <= MOST_BAKED_KEYS)) throw new Error(`its last key, at ${end} s, is too late`);
  const times = Array.from({ length: steps + 1 }, (_, step) => (end * step) / steps);
  f64.put(0, times);
  f32.put(1, times.flatMap((time) => [...interpolant.evaluate(time)]));
  return LINEAR;
}
