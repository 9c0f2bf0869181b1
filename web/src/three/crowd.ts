import type { Object3D } from 'three';
import { ok, wasm } from '../wasm.js';
import { AttachedCharacter, type AttachOptions } from './attached.js';
import { shown } from './checks.js';
import { InstancedCrowd, type InstancedOptions } from './instanced.js';
import { Palettes } from './palette.js';
import { Rig } from './rig.js';
import { shadingFor } from './shading.js';
import { Troupe, type Fired } from './troupe.js';

/** Any number of characters of one rig, with one `update` a frame. */
export class Crowd {
  /** Scales the time of every `update`. */
  timeScale = 1;
  readonly #attached: Troupe<AttachedCharacter>;
  readonly #palettes = new Palettes();
  readonly #instanced: InstancedCrowd[] = [];
  readonly #fired: Fired[] = [];

  constructor(readonly rig: Rig) {
    if (!(rig instanceof Rig)) throw new Error(`the rig is ${shown(rig)}; make one with Rig.fromThree or Rig.fromPack`);
    this.#attached = new Troupe(rig, rig.handle, 'crowd');
  }

  /** Makes a character of a model with the rig's bones, such as a `SkeletonUtils.clone` of the rig's own. */
  attach(model: Object3D, options: AttachOptions = {}): AttachedCharacter {
    return new AttachedCharacter(this.#attached, this.#palettes, model, options);
  }

  /**
   * Makes a group that draws many characters with one call for each of the model's meshes. Add it to
   * the scene, and `spawn` them. The model itself is left as it is.
   */
  async instanced(model: Object3D, options: InstancedOptions): Promise<InstancedCrowd> {
    const shading = await shadingFor((options as Partial<InstancedOptions> | undefined)?.renderer);
    const group = new InstancedCrowd(this.rig, this.#attached.handle, model, options, shading, () => {
      this.#instanced.splice(this.#instanced.indexOf(group), 1);
    });
    this.#instanced.push(group);
    return group;
  }

  /** Moves every character on by `seconds`. A negative time, such as a timer's first can be, counts as none. */
  update(seconds: number): void {
    const attached = this.#attached;
    const instanced = this.#instanced;
    const fired = this.#fired;
    attached.step(seconds, this.timeScale, fired);
    const curves = this.rig.curves.size > 0 ? ok(wasm().troupe_curves(attached.handle.address)) / 4 : 0;
    for (let at = 0; at < attached.members.length; at++) attached.members[at].show(curves);
    for (let at = 0; at < instanced.length; at++) instanced[at].step(seconds, this.timeScale, fired);
    // A listener that throws leaves the other events for the next update.
    for (let next = fired.shift(); next; next = fired.shift()) next[0].dispatch(next[1]);
  }

  /** Disposes all of its characters and instanced groups. The rig can serve another crowd. */
  dispose(): void {
    for (const group of [...this.#instanced]) group.dispose();
    this.#attached.dispose();
    wasm().slots_release();
  }
}
