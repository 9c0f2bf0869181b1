import { Matrix4, Vector3, type Object3D } from 'three';
import { f32, f64, ok, wasm } from '../wasm.js';
import { Character } from './character.js';
import { CurveWriter } from './curves.js';
import { LazyBones } from './lazy-bones.js';
import { Binding, restsAs } from './nodes.js';
import type { Palettes } from './palette.js';
import type { Rig } from './rig.js';
import type { Troupe } from './troupe.js';

export interface AttachOptions {
  /**
   * Writes the bones' positions, quaternions and scales in every `update`, as a mixer does, so that
   * your own code can change them afterwards. It is several times slower. Without it, a character
   * changes to real bones when anything first reads or sets one of those, or gives a bone another parent.
   */
  realBones?: boolean;
}

/** The nodes that some character drives. */
const driven = new WeakSet<Object3D>();
const [toModel, way] = [new Matrix4(), new Vector3()];

/** A character that animates a model of its own. */
export class AttachedCharacter extends Character {
  readonly #rig: Rig;
  readonly #binding: Binding;
  /** The nodes that clips move, and their joints. */
  readonly #moved: Object3D[] = [];
  readonly #movedJoints: number[] = [];
  #lazyBones: LazyBones | undefined;
  readonly #curves: CurveWriter | undefined;

  /** @internal */
  constructor(
    troupe: Troupe,
    palettes: Palettes,
    /** The model that it was given. */
    readonly model: Object3D,
    { realBones = false }: AttachOptions,
  ) {
    const { rig } = troupe;
    const binding = new Binding(model, rig.joints);
    if ([...binding.joints.keys()].some((node) => driven.has(node))) {
      throw new Error('the model is attached already; give each character a copy from SkeletonUtils.clone');
    }
    const curves = rig.curves.size > 0 ? new CurveWriter(model, rig.curves, rig.curveRest, rig.properties) : undefined;
    super(troupe);
    [this.#rig, this.#binding, this.#curves] = [rig, binding, curves];
    for (const [node, joint] of binding.joints) {
      driven.add(node);
      if (rig.joints[joint].moving === 0) continue;
      this.#moved.push(node);
      this.#movedJoints.push(joint);
    }
    // The module knows only the rig's own proportions.
    if (!realBones && [...binding.joints].every(([node, joint]) => restsAs(node, rig.joints[joint]))) {
      this.#lazyBones = new LazyBones(this, model, binding, palettes, () => this.#useRealBones());
    }
  }

  /** Whether its bones are written in every `update`. */
  get realBones(): boolean {
    return !this.#lazyBones;
  }

  /** Gives the model back to three.js, in the pose that it has. Its meshes and materials stay yours. */
  override dispose(): void {
    if (this.index < 0) return;
    this.#useRealBones();
    for (const node of this.#binding.joints.keys()) driven.delete(node);
    super.dispose();
  }

  /** Shows the last step. `curves` is where the troupe's are in the module's floats. @internal */
  show(curves: number): void {
    if (this.#lazyBones) this.#lazyBones.invalidate();
    else this.#writeBones();
    this.#curves?.write(f32.view, curves + this.index * this.#rig.curves.size);
    if (this.rootMotion) this.#travel();
  }

  /** @internal */
  protected override drive(curves: readonly number[]): void {
    this.#curves?.forget(curves);
  }

  #useRealBones(): void {
    if (!this.#lazyBones) return;
    this.#lazyBones.dispose();
    this.#lazyBones = undefined;
    this.#writeBones();
    for (const node of this.#moved) node.updateMatrix();
  }

  #writeBones(): void {
    const first = ok(wasm().player_local_pose(this.address, this.index)) / 4;
    const floats = f32.view;
    for (let at = 0; at < this.#moved.length; at++) {
      const node = this.#moved[at];
      const own = first + 10 * this.#movedJoints[at];
      const { moving } = this.#rig.joints[this.#movedJoints[at]];
      if (moving & 1) node.position.fromArray(floats, own);
      if (moving & 2) node.quaternion.fromArray(floats, own + 3);
      if (moving & 4) node.scale.fromArray(floats, own + 7);
      if (!node.matrixAutoUpdate) node.updateMatrix();
      node.matrixWorldNeedsUpdate = true;
    }
  }

  #travel(): void {
    const first = ok(wasm().player_take_travel(this.address, this.index)) / 8;
    const step = f64.view;
    const { model } = this;
    if (!model.matrixAutoUpdate) model.matrix.decompose(model.position, model.quaternion, model.scale);
    this.#binding.toModel(model, toModel).setPosition(0, 0, 0);
    model.position.add(way.fromArray(step, first).applyMatrix4(toModel).multiply(model.scale).applyQuaternion(model.quaternion));
    if (step[first + 3] !== 0) model.rotateOnAxis(way.copy(this.#rig.up).transformDirection(toModel), step[first + 3]);
    if (!model.matrixAutoUpdate) model.updateMatrix();
  }
}
