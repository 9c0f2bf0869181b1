import { Matrix4, Vector3, type AnimationClip, type Object3D } from 'three';
import { Handle, f32, ok, putNames, putText, take, takeNames, u8, wasm, within } from '../wasm.js';
import { bake } from './bake.js';
import { checkObject, checkedName, shown } from './checks.js';
import type { Property } from './curves.js';
import type { Joint } from './nodes.js';
import type { BakeOptions, LayerOptions, RigOptions } from './options.js';

/** A clip, or a blend of clips. @internal */
export interface Motion {
  id: number;
  name: string;
  /** The slot that it plays in unless it is given one. */
  slot: number;
  /** The curves that its clips drive. */
  curves: readonly number[];
  duration?: number;
  /** The clip that it was made from. */
  source?: AnimationClip;
  /** For gaits, the direction of the fastest. */
  forward?: Vector3;
}

/** What all characters of one kind share: a skeleton, its compressed clips, and its layers and blends. */
export class Rig {
  /** The names of its clips. */
  readonly clips: readonly string[];
  /** The names of its layers, from `body` up. */
  readonly layers: readonly string[];

  /** A troupe with nobody in it. @internal */
  readonly handle: Handle;
  /** @internal */
  readonly joints: readonly Joint[];
  /** @internal */
  readonly curves: ReadonlyMap<string, number>;
  /** @internal */
  readonly curveRest: Float32Array;
  /** The events that were not in its pack. @internal */
  readonly events = new Set(['finished']);
  /** @internal */
  readonly motions: Motion[] = [];
  /** @internal */
  readonly up: Vector3;
  /** Whether the travel has been taken out of its clips. @internal */
  readonly rootMotion: boolean;
  readonly #byKey = new Map<string | AnimationClip, Motion>();

  /**
   * Makes a rig from a model and its clips, such as a glTF file's `scene` and `animations`. The
   * model must be in its rest pose, and is left as it is.
   */
  static fromThree(model: Object3D, clips: readonly AnimationClip[], options: BakeOptions = {}): Rig {
    if (!(clips instanceof Array)) throw new Error("the clips are not an array; for a glTF file, pass its `animations`");
    const { setup, names, properties } = bake(model, clips, options);
    const rig = new Rig(setup, options, properties);
    for (const [source, name] of names) rig.#byKey.set(source, Object.assign(rig.motion(name), { source }));
    return rig;
  }

  /** Loads a file of `blendlane pack`. Unless `rootMotion` is on, its loops play on the spot. */
  static fromPack(bytes: ArrayBuffer | ArrayBufferView, options: RigOptions = {}): Rig {
    if (typeof (bytes as ArrayBuffer | undefined)?.byteLength !== 'number') throw new Error(`the pack is ${shown(bytes)}, and must be the file's bytes`);
    u8.put(0, ArrayBuffer.isView(bytes) ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength) : new Uint8Array(bytes));
    return new Rig(new Handle(wasm().setup_from_pack(Number(options.rootMotion === true)), 'setup_free', 'rig'), options, []);
  }

  private constructor(
    setup: Handle,
    options: RigOptions,
    /** @internal */
    readonly properties: readonly Property[],
  ) {
    try {
      const { address } = setup;
      this.up = new Vector3().setComponent(ok(wasm().setup_describe(address)), 1);
      const [names, links, rest, facts] = [takeNames(0), take(1, Int32Array), take(2, Float32Array), take(3, Float64Array)];
      ok(wasm().setup_rest(address));
      const transforms = take(0, Float32Array);
      this.curveRest = take(1, Float32Array);
      this.joints = names.splice(0, links.length / 2).map((name, at) => ({
        name,
        parent: links[2 * at],
        moving: links[2 * at + 1],
        transform: transforms.subarray(10 * at, 10 * at + 10),
        rest: new Matrix4().fromArray(rest, 16 * at),
      }));
      this.clips = names.splice(names.length - facts.length / 2);
      this.curves = new Map(names.map((name, at) => [name, at]));
      this.rootMotion = options.rootMotion === true;

      const layers = ['body'];
      const addLayer = (name: string, layer: LayerOptions): number => {
        layers.push(name);
        return addSlot(address, layer, this.joints.length);
      };
      each('layer', options.layers, (name, layer) => {
        checkObject(layer, "{ bone: 'chest' }");
        if (layers.includes(name)) throw new Error('every rig has that one already');
        addLayer(name, layer);
      });
      const isAdditive = (clip: string): boolean => facts[2 * this.clips.indexOf(clip) + 1] === 1;
      const slotFor = (name: string, clips: readonly string[]): number =>
        !clips.some(isAdditive) ? 0 : layers.includes(name) ? layers.indexOf(name) : addLayer(name, { additive: true });
      this.clips.forEach((name, at) => {
        ok(wasm().setup_clip_curves(address, at));
        const curves = [...take(0, Uint32Array)];
        this.#add({ id: ok(wasm().setup_add_clip(address, at)), name, slot: slotFor(name, [name]), curves, duration: facts[2 * at] });
      });
      const curvesOf = (clips: readonly string[]): number[] => [...new Set(clips.flatMap((clip) => this.motion(clip).curves))];
      each('velocity of', options.velocities, (clip, { x, y, z }) => velocity(address, clip, [x, y, z]));
      each('gaits', options.gaits, (name, clips) => {
        putNames(0, clips.map(checkedName));
        const id = ok(wasm().setup_add_gaits(address));
        const velocities = clips.map((clip) => velocity(address, clip, []).projectOnPlane(this.up));
        const forward = velocities.reduce((a, b) => (b.lengthSq() > a.lengthSq() ? b : a)).normalize();
        this.#add({ id, name, slot: slotFor(name, clips), curves: curvesOf(clips), forward });
      });
      each('blend', options.blends, (name, places) => {
        const id = addSpace(address, places);
        this.#add({ id, name, slot: slotFor(name, Object.keys(places)), curves: curvesOf(Object.keys(places)) });
      });
      for (const { clip, name, time, end = time } of options.events ?? []) {
        each('event', { [name]: clip }, () => {
          if (name === 'finished') throw new Error('that name is for the end of a clip');
          putText(0, checkedName(clip));
          putText(1, checkedName(name));
          ok(wasm().setup_add_event(address, time, end));
          this.events.add(name);
        });
      }
      this.layers = layers;
      this.handle = new Handle(wasm().setup_finish(setup.release()), 'troupe_free', 'rig');
    } finally {
      setup.dispose();
      wasm().slots_release();
    }
  }

  /** A clip's length in seconds. */
  duration(clip: string | AnimationClip): number {
    const { name, duration } = this.motion(clip);
    if (duration === undefined) throw new Error(`${JSON.stringify(name)} is a blend, which has no duration`);
    return duration;
  }

  /** Frees its memory, as soon as its crowds are disposed too. They play on until then. */
  dispose(): void {
    this.handle.dispose();
  }

  /** @internal */
  motion(clip: string | AnimationClip, troupe: Handle = this.handle): Motion {
    const name = typeof clip === 'string' ? clip : (clip as AnimationClip | null | undefined)?.name;
    if (name === undefined) throw new Error(`the clip is ${shown(clip)}, and must be a name or an AnimationClip`);
    const motion = this.#byKey.get(clip) ?? this.#byKey.get(name);
    // A copy of one of the rig's clips will do, but not a part of one that has kept its name.
    const source = motion?.source;
    if (source && typeof clip !== 'string' && (clip.duration !== source.duration || clip.tracks.length !== source.tracks.length)) {
      throw new Error(`this ${shown(name)} is not the rig's clip of that name; a rig plays only the clips that it was made with`);
    }
    if (motion) return motion;
    putText(0, name);
    ok(wasm().troupe_check_clip(troupe.address));
    throw new Error('the rig has that clip under another name');
  }

  /** @internal */
  slot(layer: string): number {
    const slot = this.layers.indexOf(layer);
    if (slot < 0) throw new Error(`there is no layer ${JSON.stringify(layer)}; the layers are ${JSON.stringify(this.layers)}`);
    return slot;
  }

  #add(motion: Motion): void {
    if (this.#byKey.has(motion.name)) throw new Error('a clip or a blend has that name already');
    this.#byKey.set(motion.name, motion);
    this.motions.push(motion);
  }
}

/** Does `work` for each entry of an option, and names the entry in any error. */
function each<T>(what: string, entries: Record<string, T> = {}, work: (name: string, value: T) => unknown): void {
  for (const [name, value] of Object.entries(entries)) {
    try {
      work(name, value);
    } catch (cause) {
      throw within(`${what} ${JSON.stringify(name)}`, cause);
    }
  }
}

function addSlot(setup: number, { bone, mask, additive = false }: LayerOptions, jointCount: number): number {
  if (bone !== undefined && mask) throw new Error('it has both a bone and a mask');
  const weights = new Float32Array(jointCount).fill(mask ? 0 : 1);
  for (const [name, weight] of Object.entries(mask ?? {})) {
    putText(0, name);
    weights[ok(wasm().setup_joint(setup))] = weight;
  }
  putText(0, bone ?? '');
  f32.put(1, weights);
  return ok(wasm().setup_add_slot(setup, Number(additive), Number(bone === undefined)));
}

/** A clip's velocity, after it is set to any that is `given`. */
function velocity(setup: number, clip: string, given: readonly number[]): Vector3 {
  putText(0, clip);
  f32.put(1, given);
  const at = ok(wasm().setup_velocity(setup)) / 4;
  return new Vector3().fromArray(f32.view, at);
}

function addSpace(setup: number, places: Record<string, number | readonly number[]>): number {
  const positions = Object.values(places).map((place) => [place].flat());
  const dimensions = positions.at(0)?.length ?? 1;
  if (positions.some(({ length }) => length !== dimensions)) throw new Error('its positions have different lengths');
  putNames(0, Object.keys(places));
  f32.put(1, positions.flat());
  return ok(wasm().setup_add_space(setup, dimensions));
}
