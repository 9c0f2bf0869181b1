// Where a rig's curves go in a model: to morph targets, and to any other property that a clip sets.

import { PropertyBinding, Quaternion, type Mesh, type Object3D } from 'three';
import { isMesh, labelsOf } from './nodes.js';

/** What a track's name points at, and the curves that hold its numbers. */
export interface Property {
  path: string;
  first: number;
  width: number;
  isBoolean: boolean;
}

/** What three.js's types leave out. */
interface Bound {
  getValue(buffer: unknown[], offset: number): void;
  setValue(buffer: ArrayLike<unknown>, offset: number): void;
}

export function bindProperty(model: Object3D, path: string): Bound {
  return new PropertyBinding(model, path) as unknown as Bound;
}

/** The name of a morph target's curve, which is the same in a pack. */
export function morphCurve(node: string, target: number): string {
  return `${node}.morph${target}`;
}

/** The curve of each of a mesh's morph targets, or -1. */
export function morphCurvesOf(mesh: Mesh, curves: ReadonlyMap<string, number>): number[] {
  const names = new Map(Object.entries(mesh.morphTargetDictionary ?? {}).map(([name, at]) => [at, name]));
  // A glTF node with several primitives becomes a group of meshes.
  const labels = [mesh, mesh.parent ?? mesh].flatMap(labelsOf);
  return (mesh.morphTargetInfluences ?? []).map((_, at) => {
    const candidates = labels.flatMap((label) => [morphCurve(label, at), `${label}.${names.get(at) ?? ''}`]);
    return candidates.map((name) => curves.get(name)).find((curve) => curve !== undefined) ?? -1;
  });
}

const [TRUE, FALSE] = [[true], [false]];
const [rotation, parts] = [new Quaternion(), [0, 0, 0, 1]];

/** Writes one character's curves to its model. */
export class CurveWriter {
  readonly #morphs: { mesh: Mesh; curves: number[] }[] = [];
  readonly #properties: { property: Property; bound: Bound; isRotation: boolean }[];
  /** A value is written only when it changes, so one that the user sets stays until a clip moves it. */
  readonly #written: Float32Array;

  constructor(model: Object3D, curves: ReadonlyMap<string, number>, rest: Float32Array, properties: readonly Property[]) {
    model.traverse((mesh) => {
      if (isMesh(mesh) && mesh.morphTargetInfluences) this.#morphs.push({ mesh, curves: morphCurvesOf(mesh, curves) });
    });
    this.#properties = properties.map((property) => ({
      property,
      bound: bindProperty(model, property.path),
      isRotation: property.path.endsWith('.quaternion'),
    }));
    this.#written = rest.slice();
  }

  /** Has these curves written next time, whatever their values. */
  forget(curves: readonly number[]): void {
    for (let at = 0; at < curves.length; at++) this.#written[curves[at]] = NaN;
  }

  /** The character's curves are in `values`, from `start` on. */
  write(values: Float32Array, start: number): void {
    const written = this.#written;
    for (let at = 0; at < this.#morphs.length; at++) {
      const { mesh, curves } = this.#morphs[at];
      for (let target = 0; target < curves.length; target++) {
        const curve = curves[target];
        if (curve >= 0 && values[start + curve] !== written[curve] && mesh.morphTargetInfluences) {
          mesh.morphTargetInfluences[target] = values[start + curve];
        }
      }
    }
    for (let at = 0; at < this.#properties.length; at++) {
      const { property, bound, isRotation } = this.#properties[at];
      const { first } = property;
      const end = first + property.width;
      let changed = first;
      while (changed < end && values[start + changed] === written[changed]) changed++;
      if (changed === end) continue;
      if (property.isBoolean) bound.setValue(values[start + first] < 0.5 ? FALSE : TRUE, 0);
      else if (isRotation) bound.setValue(rotation.fromArray(values, start + first).normalize().toArray(parts), 0);
      else bound.setValue(values, start + first);
    }
    for (let curve = 0; curve < written.length; curve++) written[curve] = values[start + curve];
  }
}
