import type { Matrix4 } from 'three';
import { Floats, Handle, f32, u32, wasm } from '../wasm.js';

/** The joints and inverse bind matrices that a mesh is drawn with. Joint -1 is the model's own space. */
export class Palette {
  readonly handle: Handle;
  readonly length: number;
  readonly floats = new Floats();

  constructor(joints: readonly number[], inverseBinds: readonly Matrix4[]) {
    u32.put(0, joints);
    f32.put(1, inverseBinds.flatMap((matrix) => matrix.elements));
    this.handle = new Handle(wasm().palette_new(), 'palette_free', 'crowd');
    this.length = joints.length;
  }
}

/** The palettes of attached characters. Clones of a model share theirs, for as long as any is attached. */
export class Palettes {
  readonly #known = new Map<Palette, { inverseBinds: readonly Matrix4[]; joints: string; users: number }>();

  acquire(joints: readonly number[], inverseBinds: readonly Matrix4[]): Palette {
    const key = joints.join();
    for (const [palette, known] of this.#known) {
      if (known.inverseBinds !== inverseBinds || known.joints !== key) continue;
      known.users++;
      return palette;
    }
    const palette = new Palette(joints, inverseBinds);
    this.#known.set(palette, { inverseBinds, joints: key, users: 1 });
    return palette;
  }

  release(palette: Palette): void {
    const known = this.#known.get(palette);
    if (!known || --known.users > 0) return;
    this.#known.delete(palette);
    palette.handle.dispose();
  }
}
