// Stands in for a model's bones without updating them.
//
// The bones stay in the scene, but three.js's pass over world matrices skips them, and a skeleton
// gets its matrices straight from the module. Each bone's `matrixWorld` is worked out only when
// something reads it. So props, raycasts, bounds and helpers see the pose, and nothing else pays.
// Code that touches a bone's own transform, or its parent, ends all this for that one character.

import { Matrix4, type Object3D, type Skeleton } from 'three';
import { f32, ok, putMatrix, wasm } from '../wasm.js';
import type { Character } from './character.js';
import { PARTS, isBone, skinsOf, type Binding } from './nodes.js';
import type { Palette, Palettes } from './palette.js';

const WATCHED = [...PARTS, 'rotation', 'matrix'] as const;
const [toWorld, inModel] = [new Matrix4(), new Matrix4()];

/** A joint's `matrixWorld`. Whatever would set it only marks it as out of date. */
class JointMatrix {
  readonly #own: Matrix4;
  readonly #bones: LazyBones;
  readonly #joint: number;
  #version = -1;

  constructor(own: Matrix4, bones: LazyBones, joint: number) {
    this.#own = own;
    this.#bones = bones;
    this.#joint = joint;
  }

  get elements(): number[] {
    if (this.#version !== this.#bones.version && this.#bones.read(this.#joint, this.#own)) {
      this.#version = this.#bones.version;
    }
    return this.#own.elements;
  }

  multiplyMatrices(): this {
    this.#bones.invalidate();
    return this;
  }

  clone(): Matrix4 {
    return new Matrix4().fromArray(this.elements);
  }

  /** The matrix that it replaced, brought up to date. */
  settled(): Matrix4 {
    return this.#own.fromArray(this.elements);
  }
}
// Matrix4's constructor would give each an `elements` of its own, which would hide the getter.
Object.setPrototypeOf(JointMatrix.prototype, Object.assign(Object.create(Matrix4.prototype) as object, { isMatrix4: true }));

export class LazyBones {
  /** Changes whenever the pose or the model's place may have. */
  version = 0;
  readonly #character: Character;
  readonly #binding: Binding;
  /** The binding's, one step nearer, and with nothing for the identity. A crowd is bound by cache misses. */
  readonly #base: Object3D;
  readonly #toBase: Matrix4 | undefined;
  readonly #palettes: Palettes;
  readonly #skeletons = new Map<Skeleton, Palette>();
  /** The nodes below the top bones that three.js must still update, or nothing after a change. */
  #props: Object3D[] | undefined;

  /** The values of each node's watched properties. */
  readonly #watched = new Map<Object3D, object[]>();
  readonly #onTouch: () => void;

  /** @param onTouch Must dispose this and write the real bones. It may be called again afterwards. */
  constructor(character: Character, model: Object3D, binding: Binding, palettes: Palettes, onTouch: () => void) {
    this.#onTouch = onTouch;
    this.#character = character;
    this.#binding = binding;
    this.#base = binding.base;
    this.#toBase = binding.toBase.equals(inModel.identity()) ? undefined : binding.toBase;
    this.#palettes = palettes;
    const watcher: ProxyHandler<object> = {
      get: (target, key): unknown => (onTouch(), Reflect.get(target, key)),
      set: (target, key, value) => (onTouch(), Reflect.set(target, key, value)),
    };
    for (const [node, joint] of binding.joints) {
      this.#watched.set(node, WATCHED.map((name) => node[name]));
      for (const name of WATCHED) Object.defineProperty(node, name, { value: new Proxy(node[name], watcher) });
      node.updateMatrix = skip;
      node.addEventListener('removed', onTouch);
      node.matrixWorld = new JointMatrix(node.matrixWorld, this, joint) as unknown as Matrix4;
      node.addEventListener('childadded', this.#forgetProps);
      node.addEventListener('childremoved', this.#forgetProps);
    }
    // The props of all top bones are in one list, which the first of them goes through.
    this.#tops().forEach((top, at) => (top.updateMatrixWorld = at === 0 ? this.#updateProps : skip));
    for (const skeleton of new Set(skinsOf(model).map((mesh) => mesh.skeleton))) {
      const joints = skeleton.bones.map((bone) => binding.joints.get(bone) ?? -1);
      // With a bone that the rig lacks, the skeleton's own update reads each bone's matrix.
      if (joints.includes(-1)) continue;
      const palette = palettes.acquire(joints, skeleton.boneInverses);
      this.#skeletons.set(skeleton, palette);
      skeleton.update = () => this.#skin(skeleton, palette);
    }
  }

  invalidate(): void {
    this.version = (this.version + 1) & 0x3fffffff;
  }

  /** Gives a joint's world matrix, if the character is still there. */
  read(joint: number, target: Matrix4): boolean {
    const { index } = this.#character;
    if (index < 0) return false;
    const first = ok(wasm().player_model_matrices(this.#character.address, index)) / 4;
    target.multiplyMatrices(this.#toWorld(), inModel.fromArray(f32.view, first + 16 * joint));
    return true;
  }

  dispose(): void {
    for (const [skeleton, palette] of this.#skeletons) {
      Reflect.deleteProperty(skeleton, 'update');
      this.#palettes.release(palette);
    }
    for (const [node, values] of this.#watched) {
      node.matrixWorld = (node.matrixWorld as unknown as JointMatrix).settled();
      WATCHED.forEach((name, at) => Object.defineProperty(node, name, { value: values[at] }));
      Reflect.deleteProperty(node, 'updateMatrixWorld');
      Reflect.deleteProperty(node, 'updateMatrix');
      node.removeEventListener('removed', this.#onTouch);
      node.removeEventListener('childadded', this.#forgetProps);
      node.removeEventListener('childremoved', this.#forgetProps);
    }
  }

  #toWorld(): Matrix4 {
    return this.#toBase ? toWorld.multiplyMatrices(this.#base.matrixWorld, this.#toBase) : this.#base.matrixWorld;
  }

  #skin(skeleton: Skeleton, palette: Palette): void {
    putMatrix(this.#toWorld());
    const matrices = ok(wasm().player_skin(this.#character.address, this.#character.index, palette.handle.address));
    skeleton.boneMatrices?.set(palette.floats.at(matrices, 16 * palette.length));
    if (skeleton.boneTexture) skeleton.boneTexture.needsUpdate = true;
  }

  /** Whether a node is a joint with nothing of its own to update, unlike a mesh or a camera. */
  #isPlain(node: Object3D | null): boolean {
    return node !== null && this.#binding.joints.has(node) && (isBone(node) || ['Object3D', 'Group'].includes(node.type));
  }

  #tops(): Object3D[] {
    return [...this.#binding.joints.keys()].filter((node) => this.#isPlain(node) && node.parent === this.#binding.base);
  }

  #propsBelow(node: Object3D): Object3D[] {
    return this.#isPlain(node) ? node.children.flatMap((child) => this.#propsBelow(child)) : [node];
  }

  readonly #forgetProps = (): void => {
    this.#props = undefined;
  };

  readonly #updateProps = (): void => {
    this.invalidate();
    const props = (this.#props ??= this.#tops().flatMap((top) => this.#propsBelow(top)));
    for (let at = 0; at < props.length; at++) props[at].updateMatrixWorld(true);
  };
}

function skip(): void {
  // The module, or the first top bone, does this work.
}
