// The WebAssembly module: loading it, and passing it arrays, text and objects.

/** An address in the module's memory. A call that fails answers -1, whatever else it would. */
type Address = number;

/** The exports of `wasm/src`. A boolean crosses as 0 or 1. */
interface Exports {
  readonly memory: WebAssembly.Memory;
  slot_resize(slot: number, bytes: number): Address;
  slot_address(slot: number): Address;
  slot_bytes(slot: number): number;
  slots_release(): void;

  accumulator_new(channels: number, threshold: number): Address;
  accumulator_free(accumulator: Address): void;
  accumulator_add(accumulator: Address, mode: number, form: number): number;
  accumulator_combine(accumulator: Address): Address;
  accumulator_clear(accumulator: Address): void;
  plan_new(channels: number, threshold: number): Address;
  plan_packed(plan: Address): Address;
  plan_free(plan: Address): void;
  plan_run(plan: Address, form: number): Address;

  draft_new(tolerance: number): Address;
  draft_free(draft: Address): void;
  draft_add_track(draft: Address, part: number, index: number, shape: number): number;
  draft_add_clip(draft: Address, duration: number, uses: number): number;
  draft_finish(draft: Address): Address;

  setup_from_pack(hasRootMotion: number): Address;
  setup_free(setup: Address): void;
  setup_describe(setup: Address): number;
  setup_rest(setup: Address): number;
  setup_clip_curves(setup: Address, clip: number): number;
  setup_add_clip(setup: Address, clip: number): number;
  setup_add_slot(setup: Address, isAdditive: number, isMasked: number): number;
  setup_joint(setup: Address): number;
  setup_velocity(setup: Address): Address;
  setup_add_gaits(setup: Address): number;
  setup_add_space(setup: Address, dimensions: number): number;
  setup_add_event(setup: Address, start: number, end: number): number;
  setup_finish(setup: Address): Address;

  palette_new(): Address;
  palette_free(palette: Address): void;

  troupe_new(of: Address): Address;
  troupe_free(troupe: Address): void;
  troupe_check_clip(troupe: Address): number;
  troupe_spawn(troupe: Address): void;
  troupe_remove(troupe: Address, at: number): void;
  troupe_listen(troupe: Address, isKnown: number): number;
  troupe_step(troupe: Address, seconds: number, scale: number): number;
  troupe_curves(troupe: Address): Address;
  troupe_texture(troupe: Address, palette: Address, least: number): Address;

  player_play(
    troupe: Address,
    at: number,
    slot: number,
    motion: number,
    playback: number,
    fade: number,
    speed: number,
    hasStart: number,
    start: number,
  ): number;
  player_stop(troupe: Address, at: number, slot: number, fade: number): number;
  player_hand_back(troupe: Address, at: number, slot: number, fade: number): number;
  player_set_weight(troupe: Address, at: number, slot: number, weight: number, fade: number): number;
  player_set_speed(troupe: Address, at: number, slot: number, speed: number): number;
  player_steer(troupe: Address, at: number, slot: number, x: number, y: number, z: number, seconds: number): number;
  player_is_playing(troupe: Address, at: number, slot: number, motion: number): number;
  player_time(troupe: Address, at: number, slot: number): number;
  player_set_root_motion(troupe: Address, at: number, isOn: number): void;
  player_model_matrices(troupe: Address, at: number): Address;
  player_skin(troupe: Address, at: number, palette: Address): Address;
  player_local_pose(troupe: Address, at: number): Address;
  player_take_travel(troupe: Address, at: number): Address;
  player_placement(troupe: Address, at: number): Address;
  player_place(troupe: Address, at: number): number;
}

/** A module whose one function returns a vector, so only an engine with SIMD finds it valid. */
const SIMD_PROBE = [0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 17, 11];

let exports: Exports | undefined;
let loading: Promise<void> | undefined;

/**
 * Loads the WebAssembly module. Await it before anything else; later calls do nothing.
 *
 * @param source The module's address or bytes, if it is not served beside this script.
 */
export function init(source?: string | URL | BufferSource): Promise<void> {
  loading ??= load(source ?? new URL('./blendlane.wasm', import.meta.url)).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

async function load(source: string | URL | BufferSource): Promise<void> {
  if (typeof WebAssembly === 'undefined' || !WebAssembly.validate(new Uint8Array(SIMD_PROBE))) {
    throw new Error('blendlane needs WebAssembly with SIMD, which this browser lacks');
  }
  const isAddress = typeof source === 'string' || source instanceof URL;
  try {
    const { instance } = await WebAssembly.instantiate(isAddress ? await read(source) : source);
    exports = instance.exports as unknown as Exports;
  } catch (cause) {
    throw within(`blendlane cannot load its module from ${isAddress ? String(source) : 'these bytes'}`, cause);
  }
}

async function read(address: string | URL): Promise<BufferSource> {
  // Node cannot fetch a file. An import of its module would make bundlers warn.
  const { process } = globalThis as {
    process?: { getBuiltinModule?(name: 'fs'): { readFileSync(path: URL): BufferSource } };
  };
  if (String(address).startsWith('file:') && process?.getBuiltinModule) {
    return process.getBuiltinModule('fs').readFileSync(new URL(address));
  }
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.arrayBuffer();
}

export function wasm(): Exports {
  if (!exports) throw new Error('blendlane is not loaded yet: `await init()` first');
  return exports;
}

/** An error that says where another one happened. */
export function within(place: string, cause: unknown): Error {
  return new Error(`${place}: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
}

/** The answer of a call that can fail. */
export function ok(answer: number): number {
  if (answer === -1) throw new Error(new TextDecoder().decode(take(0, Uint8Array)));
  return answer >>> 0;
}

type Numbers = Uint8Array | Uint16Array | Int32Array | Uint32Array | Float32Array | Float64Array;

interface NumbersType<T extends Numbers> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, offset?: number, length?: number): T;
}

/** The whole memory as one type of number. Growing it empties every view, which is then made anew. */
export class Heap<T extends Numbers> {
  #view: T | undefined;
  constructor(readonly type: NumbersType<T>) {}

  get view(): T {
    if (!this.#view?.length) this.#view = new this.type(wasm().memory.buffer);
    return this.#view;
  }

  /** Copies an argument into one of the module's slots. */
  put(slot: number, numbers: ArrayLike<number>): void {
    const at = this.room(slot, numbers.length);
    this.view.set(numbers, at);
  }

  /** Makes a slot hold `count` numbers, and gives the index of the first. */
  room(slot: number, count: number): number {
    const size = this.type.BYTES_PER_ELEMENT;
    return ok(wasm().slot_resize(slot, Math.min(count * size, 2 ** 32 - 1))) / size;
  }
}

export const u8 = new Heap(Uint8Array);
export const u16 = new Heap(Uint16Array);
export const u32 = new Heap(Uint32Array);
export const f32 = new Heap(Float32Array);
export const f64 = new Heap(Float64Array);

/** Some floats of the module's, which are read on every frame without making garbage. */
export class Floats {
  #view = new Float32Array();
  #address = 0;

  at(address: number, length: number): Float32Array {
    if (address !== this.#address || length !== this.#view.length) {
      this.#view = new Float32Array(wasm().memory.buffer, address, length);
      this.#address = address;
    }
    return this.#view;
  }
}

/** A copy of what a call has left in a slot. */
export function take<T extends Numbers>(slot: number, type: NumbersType<T>): T {
  const start = wasm().slot_address(slot) >>> 0;
  return new type(wasm().memory.buffer.slice(start, start + wasm().slot_bytes(slot)));
}

/** For so few numbers, a loop is faster than `set`. */
export function putMatrix({ elements }: { elements: readonly number[] }): void {
  const first = f32.room(0, 16);
  const floats = f32.view;
  for (let at = 0; at < 16; at++) floats[first + at] = elements[at];
}

export function putText(slot: number, text: string): void {
  u8.put(slot, new TextEncoder().encode(text));
}

/** A NUL ends each name, so none may hold one. */
export function putNames(slot: number, names: readonly string[]): void {
  putText(slot, names.map((name) => `${name.replaceAll('\0', '\x01')}\0`).join(''));
}

export function takeNames(slot: number): string[] {
  return new TextDecoder('utf-8', { ignoreBOM: true }).decode(take(slot, Uint8Array)).split('\0').slice(0, -1);
}

type Free = Extract<keyof Exports, `${string}_free`>;

const forgotten = new FinalizationRegistry<[Free, Address]>(([free, address]) => wasm()[free](address));

/** An object in the module. No export sees its address once it is freed. */
export class Handle {
  #address: number;

  /** @param what Names the object in the error for its use after `dispose`. */
  constructor(
    answer: number,
    readonly free: Free,
    readonly what: string,
  ) {
    this.#address = ok(answer);
    forgotten.register(this, [free, this.#address], this);
  }

  get address(): number {
    if (this.#address === 0) throw new Error(`this ${this.what} has been disposed`);
    return this.#address;
  }

  /** The address, for an export that takes the object over. */
  release(): number {
    const { address } = this;
    this.#address = 0;
    forgotten.unregister(this);
    return address;
  }

  dispose(): void {
    if (this.#address !== 0) wasm()[this.free](this.release());
  }
}
