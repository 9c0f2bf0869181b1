// One mesh of a model, drawn for every instance.

import {
  Bone,
  Box3,
  BufferAttribute,
  InstancedBufferAttribute,
  InstancedMesh,
  Matrix4,
  Skeleton,
  SkinnedMesh,
  Sphere,
  type BufferGeometry,
  type Intersection,
  type Material,
  type Mesh,
  type Raycaster,
} from 'three';
import { isSkinned } from './nodes.js';
import type { PoseTexture } from './pose-texture.js';
import { isWebGPU, type Shading } from './shading.js';

const [matrix, placement] = [new Matrix4(), new Matrix4()];
const [sphere, part, box] = [new Sphere(), new Sphere(), new Box3()];

export class CrowdMesh extends InstancedMesh {
  readonly #shading: Shading;
  /** The palette's entries that it uses, and the curve of each of its morph targets. */
  readonly #entries: readonly number[];
  readonly #curves: readonly number[];
  /** The weights of morph targets that no clip moves. */
  readonly #rest: readonly number[];
  /** An ordinary skinned mesh that takes one instance's pose at a time, for rays to hit. */
  #standIn: SkinnedMesh | undefined;

  /** @param entries The palette's entry for each of the source's bones, or for the source if it is rigid. */
  constructor(
    source: Mesh,
    entries: readonly number[],
    curves: readonly number[],
    readonly poses: PoseTexture,
    capacity: number,
    shading: Shading,
  ) {
    super(skinnedGeometry(source, entries), source.material, capacity);
    [this.#shading, this.#entries, this.#curves] = [shading, entries, curves];
    this.#rest = [...(source.morphTargetInfluences ?? [])];
    const { name, castShadow, receiveShadow, renderOrder, customDepthMaterial, customDistanceMaterial } = source;
    Object.assign(this, { name, castShadow, receiveShadow, renderOrder, customDepthMaterial, customDistanceMaterial });
    this.layers.mask = source.layers.mask;
    // Bounds would have to follow every instance. The renderers still sort by this sphere's centre.
    this.frustumCulled = false;
    this.boundingSphere = new Sphere(undefined, Infinity);
    for (let instance = 0; instance < capacity && curves.length > 0; instance++) this.setMorphAt(instance, source);
    this.count = 0;
    if (!shading.isWebGPU) this.#skinInWebGL(capacity);
    for (const material of [this.material].flat()) shading.adopt(material);
  }

  /** Writes each instance's morph weights, from curves that come `stride` to an instance. */
  setMorphs(values: Float32Array, first: number, stride: number): void {
    const curves = this.#curves;
    const weights = this.morphTexture?.image.data;
    if (!weights || !this.morphTexture) return;
    for (let instance = 0; instance < this.count; instance++) {
      const row = instance * (curves.length + 1);
      let sum = 0;
      for (let target = 0; target < curves.length; target++) {
        sum += weights[row + 1 + target] = curves[target] < 0 ? this.#rest[target] : values[first + instance * stride + curves[target]];
      }
      weights[row] = this.geometry.morphTargetsRelative ? 1 : 1 - sum;
    }
    this.morphTexture.needsUpdate = true;
  }

  override onBeforeRender(renderer: object, _scene: unknown, _camera: unknown, _geometry: unknown, material: Material): void {
    if (isWebGPU(renderer) !== this.#shading.isWebGPU) {
      throw new Error('this instanced crowd was made for another kind of renderer: pass `renderer` to `instanced`');
    }
    this.#shading.adopt(material);
  }

  override onBeforeShadow(_r: unknown, _o: unknown, _c: unknown, _s: unknown, _g: unknown, depthMaterial: Material): void {
    if (!this.#shading.isWebGPU) this.#shading.adopt(depthMaterial);
  }

  override raycast(raycaster: Raycaster, hits: Intersection[]): void {
    for (let instanceId = 0; instanceId < this.count; instanceId++) {
      const bounds = this.#boundsOf(instanceId);
      if (!raycaster.ray.intersectsSphere(part.copy(bounds).applyMatrix4(placement).applyMatrix4(this.matrixWorld))) continue;
      const standIn = (this.#standIn ??= this.#newStandIn());
      standIn.material = this.material;
      standIn.boundingSphere = bounds;
      standIn.matrixWorld.multiplyMatrices(this.matrixWorld, placement);
      for (const entry of this.#entries) this.poses.read(instanceId, entry, standIn.skeleton.bones[entry].matrixWorld);
      if (this.morphTexture) this.getMorphAt(instanceId, standIn);
      const own: Intersection[] = [];
      standIn.raycast(raycaster, own);
      for (const hit of own) hits.push({ ...hit, object: this, instanceId });
    }
  }

  override computeBoundingBox(): void {
    this.boundingBox = (this.boundingBox ?? new Box3()).makeEmpty();
    for (let instance = 0; instance < this.count; instance++) {
      this.boundingBox.union(this.#boundsOf(instance).applyMatrix4(placement).getBoundingBox(box));
    }
  }

  /** A sphere round an instance in its own space. It leaves the instance's placement in `placement`. */
  #boundsOf(instance: number): Sphere {
    if (!this.geometry.boundingSphere) this.geometry.computeBoundingSphere();
    // A vertex lies between the places that its joints would each take it to.
    sphere.makeEmpty();
    for (const entry of this.#entries) {
      sphere.union(part.copy(this.geometry.boundingSphere ?? part).applyMatrix4(this.poses.read(instance, entry, matrix)));
    }
    this.poses.read(instance, -1, placement);
    return sphere;
  }

  #newStandIn(): SkinnedMesh {
    const bones = Array.from({ length: this.poses.stride - 1 }, () => new Bone());
    const standIn = new SkinnedMesh(this.geometry, this.material);
    standIn.bind(new Skeleton(bones), new Matrix4());
    return standIn;
  }

  /** `WebGLRenderer` turns on its own skinning for whatever looks like a skinned mesh. */
  #skinInWebGL(capacity: number): void {
    const { poses } = this;
    const offsets = Float32Array.from({ length: capacity }, (_, instance) => instance * poses.stride + 1);
    this.geometry.setAttribute('blendlaneOffset', new InstancedBufferAttribute(offsets, 1));
    const skeleton = Object.defineProperty(new Skeleton(), 'boneTexture', { get: () => poses.texture, set: () => undefined });
    skeleton.update = () => undefined;
    Object.assign(this, { isSkinnedMesh: true, skeleton, bindMatrix: new Matrix4(), bindMatrixInverse: new Matrix4() });
  }
}

/** A copy of the source's geometry whose skin indices are the palette's. A rigid mesh has one for all vertices. */
function skinnedGeometry(source: Mesh, entries: readonly number[]): BufferGeometry {
  const geometry = source.geometry.clone();
  const { count } = geometry.getAttribute('position');
  const indices = new BufferAttribute(new Uint16Array(4 * count).fill(entries[0]), 4);
  if (isSkinned(source)) {
    const own = geometry.getAttribute('skinIndex');
    for (let at = 0; at < 4 * count; at++) indices.array[at] = entries[own.getComponent(at >> 2, at & 3)] ?? entries[0];
  } else {
    geometry.setAttribute('skinWeight', new BufferAttribute(new Float32Array(4 * count).map((_, at) => Number(at % 4 === 0)), 4));
  }
  return geometry.setAttribute('skinIndex', indices);
}
