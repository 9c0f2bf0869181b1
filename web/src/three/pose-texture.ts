import { DataTexture, FloatType, RGBAFormat, type Matrix4 } from 'three';
import { Floats, ok, wasm, type Handle } from '../wasm.js';
import type { Palette } from './palette.js';

/** Every GPU that runs WebGL 2 takes a texture with this many texels each way. */
const SIDE = 2048;
const MATRICES_IN_A_ROW = SIDE / 4;
export const MOST_MATRICES = SIDE * MATRICES_IN_A_ROW;

/** The matrices of all instances, as a texture that is uploaded straight from the module's memory. */
export class PoseTexture {
  /** Matrices for each instance: its placement, and then the palette's. */
  readonly stride: number;
  texture: DataTexture;
  readonly #troupe: Handle;
  readonly #palette: Palette;
  readonly #floats = new Floats();
  #rows = 1;
  #address = 0;

  constructor(troupe: Handle, palette: Palette) {
    [this.#troupe, this.#palette, this.stride] = [troupe, palette, 1 + palette.length];
    this.texture = this.#newTexture();
  }

  /** Poses the instances if they have changed, and gives their matrices. */
  get floats(): Float32Array {
    const matrices = this.#rows * MATRICES_IN_A_ROW;
    this.#address ||= ok(wasm().troupe_texture(this.#troupe.address, this.#palette.handle.address, matrices));
    return this.#floats.at(this.#address, 16 * matrices);
  }

  /** Notes that the instances have changed, and are now `count`. */
  invalidate(count: number): void {
    const rows = Math.max(Math.ceil((count * this.stride) / MATRICES_IN_A_ROW), 1);
    // A texture's size is fixed, and all of it is uploaded. So it has a little room to grow, and no more.
    if (rows > this.#rows || 2 * rows < this.#rows) {
      this.#rows = Math.min(rows + (rows >> 3), SIDE);
      this.texture.dispose();
      this.texture = this.#newTexture();
    }
    this.#address = 0;
    this.texture.needsUpdate = true;
  }

  /** Reads an instance's placement, at `entry` -1, or one of its palette's matrices. */
  read(instance: number, entry: number, target: Matrix4): Matrix4 {
    return target.fromArray(this.floats, 16 * (instance * this.stride + 1 + entry));
  }

  dispose(): void {
    this.texture.dispose();
    this.#palette.handle.dispose();
    this.#address = 0;
  }

  #newTexture(): DataTexture {
    const texture = new DataTexture(null, SIDE, this.#rows, RGBAFormat, FloatType);
    // A renderer asks at the moment of its upload, so it never sees a view that growth has emptied.
    Object.defineProperty(texture.image, 'data', { get: () => this.floats });
    texture.needsUpdate = true;
    return texture;
  }
}
