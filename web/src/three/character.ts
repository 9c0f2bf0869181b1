import { LoopOnce, LoopPingPong, LoopRepeat, type AnimationActionLoopStyles, type AnimationClip, type Vector3Like } from 'three';
import { ok, wasm } from '../wasm.js';
import { checkObject } from './checks.js';
import type { Motion } from './rig.js';
import type { Troupe } from './troupe.js';

const [LOOP, ONCE, HOLD, PING_PONG] = [0, 1, 2, 3];
/** Stands in for options that are left out, which would otherwise be garbage on every call. */
const DEFAULTS = {};

export interface LayerChoice {
  /** One of the rig's layers. The default is `body`. */
  layer?: string;
  /** The seconds over which the pose glides to the new one. The default is 0. */
  fade?: number;
}

export interface PlayOptions extends LayerChoice {
  /** `LoopRepeat` by default. After `LoopOnce`, the layer goes back to what it played before. */
  loop?: AnimationActionLoopStyles;
  /** With `LoopOnce`, holds the clip's end instead. */
  clampWhenFinished?: boolean;
  /** How many times as fast to play. Below zero it plays backward. */
  timeScale?: number;
  /** The seconds into the clip at which it starts, even if it is playing already. */
  time?: number;
  /** Sets the layer's weight too. */
  weight?: number;
}

export interface CharacterEvent {
  /** `finished`, when a clip that does not loop ends, or the name of one of the rig's events. */
  type: string;
  target: Character;
  layer: string;
  phase: 'instant' | 'start' | 'end';
  /** For `finished`, the clip's name. */
  clip: string | undefined;
}

type Listener = (event: CharacterEvent) => void;

/** One character of a crowd. Its commands take effect at the crowd's next `update`. */
export abstract class Character {
  /** Its player's index in the troupe, or -1 once it is disposed. @internal */
  index: number;
  readonly #troupe: Troupe;
  #listeners: Map<string, Set<Listener>> | undefined;
  /** The gaits that each layer played last, which say which way a speed goes. */
  readonly #gaits: (Motion | undefined)[] = [];
  #rootMotion = false;

  /** @internal */
  constructor(troupe: Troupe) {
    this.#troupe = troupe;
    this.index = troupe.add(this);
    this.rootMotion = troupe.rig.rootMotion;
  }

  /**
   * Plays a clip, or one of the rig's gaits or blends, in place of what its layer has. If that is
   * playing already, it goes on from where it is, with these options. Only a clip that plays once
   * and hands back starts anew.
   */
  play(clip: string | AnimationClip, options: PlayOptions = DEFAULTS): this {
    const { fade = 0, loop = LoopRepeat, clampWhenFinished = false, timeScale = 1, time, weight } = options;
    const { address } = this;
    const motion = this.#troupe.rig.motion(clip, this.#troupe.handle);
    const slot = this.#slot(options, motion.slot);
    if (weight !== undefined && !Number.isFinite(Math.fround(weight))) throw new Error(`weight is ${weight}, which is not finite`);
    const playback = playbackOf(loop, clampWhenFinished);
    ok(wasm().player_play(address, this.index, slot, motion.id, playback, fade, timeScale, Number(time !== undefined), time ?? 0));
    if (weight !== undefined) ok(wasm().player_set_weight(address, this.index, slot, weight, fade));
    if (motion.duration === undefined) this.#gaits[slot] = motion;
    this.drive?.(motion.curves);
    return this;
  }

  /** Empties a layer. */
  stop(options: LayerChoice = DEFAULTS): this {
    ok(wasm().player_stop(this.address, this.index, this.#slot(options), options.fade ?? 0));
    return this;
  }

  /** Cuts short a clip that plays once, so that the layer goes back to what it played before. */
  handBack(options: LayerChoice = DEFAULTS): this {
    ok(wasm().player_hand_back(this.address, this.index, this.#slot(options), options.fade ?? 0));
    return this;
  }

  /** Sets a layer's weight, which starts at 1. */
  setWeight(weight: number, options: LayerChoice = DEFAULTS): this {
    ok(wasm().player_set_weight(this.address, this.index, this.#slot(options), weight, options.fade ?? 0));
    return this;
  }

  /** Sets how many times as fast a layer plays. At 0 it is paused. */
  setTimeScale(timeScale: number, options: Pick<LayerChoice, 'layer'> = DEFAULTS): this {
    ok(wasm().player_set_speed(this.address, this.index, this.#slot(options), timeScale));
    return this;
  }

  /**
   * Steers the gaits or the blend that a layer plays. Gaits take a speed, or a velocity in the model's
   * own space. A blend takes a position like those that its clips were given.
   */
  steer(to: number | readonly number[] | Vector3Like, options: LayerChoice = DEFAULTS): this {
    const slot = this.#slot(options);
    let x, y, z;
    if (typeof to === 'number') {
      const motion = this.#gaits[slot];
      if (!motion) throw new Error('there is nothing to steer: play gaits or a blend first');
      x = to * (motion.forward?.x ?? 1);
      y = to * (motion.forward?.y ?? 0);
      z = to * (motion.forward?.z ?? 0);
    } else if ('x' in to) {
      ({ x, y, z } = to);
    } else {
      x = to[0];
      y = to.length > 1 ? to[1] : 0;
      z = to.length > 2 ? to[2] : 0;
    }
    ok(wasm().player_steer(this.address, this.index, slot, x, y, z, options.fade ?? 0));
    return this;
  }

  /** Whether a clip or a blend is what its layer plays, or holds the end of. */
  isPlaying(clip: string | AnimationClip, options: Pick<LayerChoice, 'layer'> = DEFAULTS): boolean {
    const { address } = this;
    const motion = this.#troupe.rig.motion(clip, this.#troupe.handle);
    return wasm().player_is_playing(address, this.index, this.#slot(options, motion.slot), motion.id) !== 0;
  }

  /** The seconds into a layer's clip, unless it is empty. A ping-pong's go on to twice its duration. */
  getTime(options: Pick<LayerChoice, 'layer'> = DEFAULTS): number | undefined {
    const time = wasm().player_time(this.address, this.index, this.#slot(options));
    return Number.isNaN(time) ? undefined : time;
  }

  /** Whether the travel in its clips moves it. It starts as the rig's option of that name. */
  get rootMotion(): boolean {
    return this.#rootMotion;
  }

  set rootMotion(isOn: boolean) {
    const { address } = this;
    if (isOn && !this.#troupe.rig.rootMotion) throw new Error('root motion needs a rig that was made with `rootMotion: true`');
    wasm().player_set_root_motion(address, this.index, Number(isOn));
    this.#rootMotion = isOn;
  }

  /** Listeners run at the end of the crowd's `update`, and may give any command. */
  addEventListener(type: string, listener: Listener): void {
    this.#checkLive();
    this.#troupe.listen(type);
    this.#listeners ??= new Map();
    this.#listeners.set(type, (this.#listeners.get(type) ?? new Set()).add(listener));
  }

  removeEventListener(type: string, listener: Listener): void {
    this.#listeners?.get(type)?.delete(listener);
  }

  /** Takes it out of its crowd, and frees its memory. */
  dispose(): void {
    if (this.index < 0) return;
    this.#troupe.remove(this.index);
    this.index = -1;
    this.#listeners = undefined;
  }

  /** Its troupe's address. @internal */
  get address(): number {
    this.#checkLive();
    return this.#troupe.handle.address;
  }

  /** @internal */
  listensFor(type: string): boolean {
    return (this.#listeners?.get(type)?.size ?? 0) > 0;
  }

  /** @internal */
  dispatch(event: Omit<CharacterEvent, 'target'>): void {
    for (const listener of [...(this.#listeners?.get(event.type) ?? [])]) listener({ ...event, target: this });
  }

  /** Hears which curves a clip that has just started drives. @internal */
  protected drive?(curves: readonly number[]): void;

  #checkLive(): void {
    if (this.index < 0) throw new Error('this character has been disposed');
  }

  #slot(options: LayerChoice, usual = 0): number {
    checkObject(options, "{ layer: 'body', fade: 0.2 }");
    return options.layer === undefined ? usual : this.#troupe.rig.slot(options.layer);
  }
}

function playbackOf(loop: number, clampWhenFinished: boolean): number {
  if (loop === LoopRepeat) return LOOP;
  if (loop === LoopOnce) return clampWhenFinished ? HOLD : ONCE;
  if (loop === LoopPingPong) return PING_PONG;
  throw new Error(`loop is ${loop}, and must be three.js's LoopRepeat, LoopOnce or LoopPingPong`);
}
