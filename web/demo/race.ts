// Plays the crowd with the chosen engine, and keeps each engine's frame time.

import type { Cast } from './cast.js';
import { ENGINES, type Engine } from './engines.js';
import type { World } from './world.js';

/** The first frames of an engine compile its shaders and its script. */
const [WARM_UP, ENOUGH, KEPT] = [5, 9, 45];

export class Race {
  /** Each engine's last frames in milliseconds, at the crowd's present size. */
  readonly #times = new Map<string, number[]>();
  readonly #world: World;
  readonly #cast: Cast;
  #running: { name: string; engine: Engine; removers: (() => void)[]; frames: number } | undefined;
  #isSwitching = false;
  #isDisposed = false;
  #size = 0;

  constructor(world: World, cast: Cast) {
    [this.#world, this.#cast] = [world, cast];
  }

  /** The median of an engine's last frames, once it has enough. */
  milliseconds(name: string): number | undefined {
    const times = this.#times.get(name) ?? [];
    return times.length < ENOUGH ? undefined : times.toSorted((a, b) => a - b)[times.length >> 1];
  }

  /** Draws a frame. Once the size is settled, each engine that has no time yet takes a short turn. */
  async frame(seconds: number, chosen: string, size: number, isSettled: boolean): Promise<void> {
    if (this.#isSwitching) return;
    if (size !== this.#size) this.#times.clear();
    this.#size = size;
    const untimed = [this.#running?.name ?? chosen, ...Object.keys(ENGINES)].find((name) => !this.milliseconds(name));
    const name = (isSettled ? untimed : undefined) ?? chosen;
    if (name !== this.#running?.name) await this.#switchTo(name);
    if (!this.#running) return;

    const { engine, removers } = this.#running;
    if (removers.length !== size) this.#running.frames = 0;
    while (removers.length < size) removers.push(engine.add(removers.length));
    while (removers.length > size) removers.pop()?.();
    const start = performance.now();
    engine.update(seconds);
    this.#world.render();
    // Some browsers round their clocks to a millisecond, and a time of 0 would count as none.
    const spent = Math.max(performance.now() - start, 0.05);
    if (++this.#running.frames > WARM_UP) this.#times.set(name, [...(this.#times.get(name) ?? []).slice(1 - KEPT), spent]);
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#stop();
  }

  async #switchTo(name: string): Promise<void> {
    this.#isSwitching = true;
    // If this fails, the race stays stopped.
    const engine = await ENGINES[name](this.#cast);
    this.#stop();
    this.#running = { name, engine, removers: [], frames: 0 };
    this.#world.scene.add(engine.root);
    this.#isSwitching = false;
    if (this.#isDisposed) this.#stop();
  }

  #stop(): void {
    this.#running?.removers.reverse().forEach((remove) => remove());
    this.#running?.engine.dispose();
    this.#running?.engine.root.removeFromParent();
    this.#running = undefined;
  }
}
