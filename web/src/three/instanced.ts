import { AttachedBindMode, Group, Matrix4, type Mesh, type Object3D } from 'three';
import { f32, ok, putMatrix, wasm, type Handle } from '../wasm.js';
import { Character } from './character.js';
import { CrowdMesh } from './crowd-mesh.js';
import { morphCurvesOf } from './curves.js';
import { Binding, isMesh, isSkinned, relative } from './nodes.js';
import { Palette } from './palette.js';
import { MOST_MATRICES, PoseTexture } from './pose-texture.js';
import type { Rig } from './rig.js';
import type { Shading } from './shading.js';
import { Troupe, type Fired } from './troupe.js';

export interface InstancedOptions {
  /** The most characters that it will hold at once. */
  capacity: number;
  /** The renderer that will draw it. A `WebGLRenderer` may be left out. */
  renderer?: object;
}

/** Morph weights are in a texture with a row for each instance, and this is WebGL 2's usual height. */
const MOST_WITH_MORPHS = 4096;
const placed = new Matrix4();

/** A character that is drawn with the rest of its `InstancedCrowd`, and has no nodes of its own. */
export class Instance extends Character {
  readonly #group: InstancedCrowd;

  /** @internal */
  constructor(troupe: Troupe, group: InstancedCrowd) {
    super(troupe);
    this.#group = group;
  }

  /** Puts it somewhere in its group, as the `matrix` of a copy of the model would. */
  setMatrix(matrix: Matrix4): this {
    const { address } = this;
    putMatrix(placed.multiplyMatrices(matrix, this.#group.toModel));
    ok(wasm().player_place(address, this.index));
    this.#group.invalidate();
    return this;
  }

  /** Where it is in its group, with any root motion since `setMatrix`. */
  getMatrix(target: Matrix4): Matrix4 {
    const first = ok(wasm().player_placement(this.address, this.index)) / 4;
    return target.fromArray(f32.view, first).multiply(this.#group.fromModel);
  }

  override dispose(): void {
    if (this.index < 0) return;
    super.dispose();
    this.#group.invalidate();
  }
}

/** Characters that share one model. Its children are the model's meshes, each drawn once for all of them. */
export class InstancedCrowd extends Group {
  readonly capacity: number;
  /** From the rig's model space to the model's, and back. @internal */
  readonly toModel = new Matrix4();
  /** @internal */
  readonly fromModel = new Matrix4();
  readonly #troupe: Troupe<Instance>;
  readonly #meshes: CrowdMesh[] = [];
  readonly #poses: PoseTexture;
  readonly #start: Matrix4;
  #onDispose: (() => void) | undefined;

  /** @internal */
  constructor(rig: Rig, like: Handle, model: Object3D, options: InstancedOptions, shading: Shading, onDispose: () => void) {
    super();
    const binding = new Binding(model, rig.joints);
    this.fromModel.copy(binding.toModel(model, this.toModel)).invert();
    const { joints, inverseBinds, entries } = paletteOf(model, binding, this.fromModel);
    const hasMorphs = [...entries.keys()].some((mesh) => mesh.morphTargetInfluences);
    const most = Math.min(Math.floor(MOST_MATRICES / (joints.length + 1)), hasMorphs ? MOST_WITH_MORPHS : Infinity);
    this.capacity = (options as Partial<InstancedOptions> | undefined)?.capacity ?? NaN;
    if (!Number.isInteger(this.capacity) || this.capacity < 1 || this.capacity > most) {
      throw new Error(`capacity is ${this.capacity}, and must be from 1 to ${most} for this model`);
    }
    this.#troupe = new Troupe(rig, like, 'instanced crowd');
    this.#poses = new PoseTexture(this.#troupe.handle, new Palette(joints, inverseBinds));
    this.#start = new Matrix4().compose(model.position, model.quaternion, model.scale);
    this.#onDispose = onDispose;
    const shown = new Set<Object3D>();
    model.traverseVisible((node) => shown.add(node));
    for (const [source, own] of entries) {
      const mesh = new CrowdMesh(source, own, morphCurvesOf(source, rig.curves), this.#poses, this.capacity, shading);
      mesh.visible = shown.has(source) || !model.visible && source.visible;
      this.#meshes.push(mesh);
      this.add(mesh);
    }
  }

  /** Its characters. A raycast's `instanceId` is an index into these, and disposing one reorders them. */
  get characters(): readonly Instance[] {
    return this.#troupe.members;
  }

  /** Adds a character, where the model stood. */
  spawn(): Instance {
    if (this.characters.length >= this.capacity) throw new Error(`the instanced crowd is full: its capacity is ${this.capacity}`);
    return new Instance(this.#troupe, this).setMatrix(this.#start);
  }

  /** Disposes its characters, and frees its geometries and textures, which leaves it empty. The materials are the model's. */
  override dispose(): void {
    if (!this.#onDispose) return;
    this.#onDispose();
    this.#onDispose = undefined;
    this.#troupe.dispose();
    this.#poses.dispose();
    for (const mesh of this.#meshes) {
      mesh.removeFromParent().dispose();
      mesh.geometry.dispose();
    }
    super.dispose();
  }

  override clone(): never {
    throw new Error('an instanced crowd cannot be cloned; make another with `crowd.instanced`');
  }

  /** @internal */
  invalidate(): void {
    const { length } = this.characters;
    this.#poses.invalidate(length);
    for (let at = 0; at < this.#meshes.length; at++) {
      this.#meshes[at].count = length;
      this.#meshes[at].boundingBox = null;
    }
  }

  /** @internal */
  step(seconds: number, timeScale: number, fired: Fired[]): void {
    const troupe = this.#troupe;
    troupe.step(seconds, timeScale, fired);
    this.invalidate();
    const { size } = troupe.rig.curves;
    const first = size > 0 ? ok(wasm().troupe_curves(troupe.handle.address)) / 4 : 0;
    for (let at = 0; at < this.#meshes.length; at++) this.#meshes[at].setMorphs(f32.view, first, size);
  }
}

/** One palette for all of a model's meshes, and each mesh's entries in it. A rigid mesh follows the joint above it. */
function paletteOf(
  model: Object3D,
  binding: Binding,
  fromModel: Matrix4,
): { joints: number[]; inverseBinds: Matrix4[]; entries: Map<Mesh, number[]> } {
  const [joints, inverseBinds, known] = [[] as number[], [] as Matrix4[], new Map<string, number>()];
  const entryOf = (node: Object3D, toNode: Matrix4): number => {
    let above = node;
    while (above !== model && above.parent && !binding.joints.has(above)) above = above.parent;
    const [joint = -1, matrix] = [binding.joints.get(above), relative(node, above, new Matrix4()).multiply(toNode)];
    if (joint < 0) matrix.premultiply(fromModel);
    const key = [joint, matrix.elements].join();
    if (!known.has(key)) {
      known.set(key, joints.push(joint) - 1);
      inverseBinds.push(matrix);
    }
    return known.get(key) ?? 0;
  };
  const entries = new Map<Mesh, number[]>();
  model.traverse((mesh) => {
    if (!isMesh(mesh)) return;
    if (!isSkinned(mesh)) {
      entries.set(mesh, [entryOf(mesh, new Matrix4())]);
    } else if (mesh.bindMode === AttachedBindMode) {
      const { bones, boneInverses } = mesh.skeleton;
      entries.set(mesh, bones.map((bone, at) => entryOf(bone, boneInverses[at].clone().multiply(mesh.bindMatrix))));
    } else {
      throw new Error(`${JSON.stringify(mesh.name)} has a detached bind mode, which cannot be instanced`);
    }
  });
  return { joints, inverseBinds, entries };
}
