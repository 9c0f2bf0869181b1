// The flat channel API: many weighted inputs blend into few outputs.

import { Floats, Handle, f32, ok, take, u16, u32, wasm } from './wasm.js';

export { init } from './wasm.js';

const MODES = ['absolute', 'relative', 'additive', 'override'] as const;

/** How an input acts on its channel. */
export type Mode = (typeof MODES)[number];

/** One weight for all of the inputs, or one for each. */
export type Weights = number | ArrayLike<number>;

/** Inputs of one mode, and the channel that each feeds. */
export interface Batch {
  mode: Mode;
  channels: ArrayLike<number>;
}

export interface Options {
  /** The total weight below which a channel's initial value fills in. The default is 1. */
  threshold?: number;
}

const [VALUES, WEIGHTS, CHANNELS, IN_OUT] = [0, 1, 2, 3];
const [UNIFORM, PER_BATCH, PER_INPUT] = [0, 1, 2];

/** Blends inputs whose wiring may change on every frame: add batches, then combine. */
export class Accumulator {
  readonly #handle: Handle;
  readonly #results = new Floats();

  constructor(
    readonly channelCount: number,
    { threshold = 1 }: Options = {},
  ) {
    const answer = wasm().accumulator_new(checkedCount(channelCount), threshold);
    this.#handle = new Handle(answer, 'accumulator_free', 'accumulator');
  }

  /** Adds a batch: `values[i]` feeds `channels[i]`. A channel may appear any number of times. */
  add(mode: Mode, channels: ArrayLike<number>, values: ArrayLike<number>, weights: Weights = 1): void {
    u16.put(CHANNELS, checkedChannels(channels));
    f32.put(VALUES, values);
    ok(wasm().accumulator_add(this.#handle.address, modeId(mode), putWeights(weights)));
  }

  /** Writes every channel's result to `out`, which may be `initial`, and is then ready for the next frame. */
  combine(initial: ArrayLike<number>, out: Float32Array): void {
    putInitial(initial, out, this.channelCount);
    out.set(this.#results.at(ok(wasm().accumulator_combine(this.#handle.address)), out.length));
  }

  /** Abandons the frame's inputs. */
  clear(): void {
    wasm().accumulator_clear(this.#handle.address);
  }

  dispose(): void {
    this.#handle.dispose();
  }
}

/** Blends inputs whose wiring is fixed, with the same bits as an `Accumulator`. */
export class Plan {
  #handle: Handle;
  readonly #results = new Floats();

  constructor(
    readonly channelCount: number,
    batches: readonly Batch[],
    { threshold = 1 }: Options = {},
  ) {
    u32.put(VALUES, batches.flatMap(({ mode, channels }) => [modeId(mode), channels.length]));
    let at = u16.room(CHANNELS, batches.reduce((count, { channels }) => count + channels.length, 0));
    for (const { channels } of batches) {
      u16.view.set(checkedChannels(channels), at);
      at += channels.length;
    }
    this.#handle = new Handle(wasm().plan_new(checkedCount(channelCount), threshold), 'plan_free', 'plan');
  }

  /** Blends one frame. `values`, and weights for each input, hold the batches end to end. */
  run(
    values: ArrayLike<number>,
    weights: Weights | { perBatch: ArrayLike<number> },
    initial: ArrayLike<number>,
    out: Float32Array,
  ): void {
    putInitial(initial, out, this.channelCount);
    f32.put(VALUES, values);
    out.set(this.#results.at(ok(wasm().plan_run(this.#handle.address, putWeights(weights))), out.length));
  }

  /**
   * A faster plan, for data that you store in its order. Its input `i` is this plan's `inputs[i]`,
   * and its channel `c` is this plan's `channels[c]`.
   */
  packed(): { plan: Plan; inputs: Uint32Array; channels: Uint16Array } {
    const plan = new Plan(this.channelCount, []);
    plan.dispose();
    plan.#handle = new Handle(wasm().plan_packed(this.#handle.address), 'plan_free', 'plan');
    return { plan, inputs: take(VALUES, Uint32Array), channels: take(CHANNELS, Uint16Array) };
  }

  dispose(): void {
    this.#handle.dispose();
  }
}

function modeId(mode: Mode): number {
  const id = MODES.indexOf(mode);
  if (id < 0) throw new Error(`there is no mode ${JSON.stringify(mode)}; the modes are ${MODES.join(', ')}`);
  return id;
}

function checkedCount(count: number): number {
  if (count !== count >>> 0) throw new Error(`channelCount is ${count}, which is not a count`);
  return count;
}

/** Copying would wrap a wrong channel round to one that exists. */
function checkedChannels(channels: ArrayLike<number>): ArrayLike<number> {
  if (channels instanceof Uint16Array) return channels;
  for (let at = 0; at < channels.length; at++) {
    const channel = channels[at];
    if (channel !== (channel & 0xffff)) throw new Error(`channels[${at}] is ${channel}, which is no channel`);
  }
  return channels;
}

function putWeights(weights: Weights | { perBatch: ArrayLike<number> }): number {
  if (typeof weights === 'number') {
    const at = f32.room(WEIGHTS, 1);
    f32.view[at] = weights;
    return UNIFORM;
  }
  f32.put(WEIGHTS, 'perBatch' in weights ? weights.perBatch : weights);
  return 'perBatch' in weights ? PER_BATCH : PER_INPUT;
}

function putInitial(initial: ArrayLike<number>, out: Float32Array, count: number): void {
  if (initial.length !== count || out.length !== count) {
    throw new Error(`initial has ${initial.length} values and out has ${out.length}, but there are ${count} channels`);
  }
  f32.put(IN_OUT, initial);
}
