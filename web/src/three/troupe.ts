// Characters whose players the module steps together.

import { Handle, ok, putText, u32, wasm } from '../wasm.js';
import type { Character, CharacterEvent } from './character.js';
import { checkedName } from './checks.js';
import type { Rig } from './rig.js';

const PHASES = ['instant', 'start', 'end', 'instant'] as const;
const FINISHED = 3;

export type Fired = [Character, Omit<CharacterEvent, 'target'>];

export class Troupe<T extends Character = Character> {
  readonly handle: Handle;
  /** In the order of their players. */
  readonly members: T[] = [];
  /** The events that any member listens for. */
  readonly #wanted: string[] = [];

  /** @param like Any troupe of the rig. */
  constructor(
    readonly rig: Rig,
    like: Handle,
    what: string,
  ) {
    this.handle = new Handle(wasm().troupe_new(like.address), 'troupe_free', what);
  }

  /** Gives the member's index. */
  add(member: T): number {
    wasm().troupe_spawn(this.handle.address);
    return this.members.push(member) - 1;
  }

  remove(index: number): void {
    wasm().troupe_remove(this.handle.address, index);
    const last = this.members.pop();
    if (last && index < this.members.length) {
      this.members[index] = last;
      last.index = index;
    }
  }

  listen(type: string): void {
    if (this.#wanted.includes(type)) return;
    putText(0, checkedName(type));
    ok(wasm().troupe_listen(this.handle.address, Number(this.rig.events.has(type))));
    this.#wanted.push(type);
  }

  /** Moves every clock on, and adds to `fired` the events that have a listener. */
  step(seconds: number, timeScale: number, fired: Fired[]): void {
    const count = ok(wasm().troupe_step(this.handle.address, seconds, timeScale));
    if (count === 0) return;
    const [first, events] = [(wasm().slot_address(0) >>> 0) / 4, u32.view];
    for (let at = first; at < first + 4 * count; at += 4) {
      const [member, phase, name] = [this.members[events[at]], events[at + 2], events[at + 3]];
      const type = phase === FINISHED ? 'finished' : this.#wanted[name];
      if (!member.listensFor(type)) continue;
      const clip = phase === FINISHED ? this.rig.motions[name].name : undefined;
      fired.push([member, { type, layer: this.rig.layers[events[at + 1]], phase: PHASES[phase], clip }]);
    }
  }

  dispose(): void {
    for (const member of this.members.toReversed()) member.dispose();
    this.handle.dispose();
  }
}
