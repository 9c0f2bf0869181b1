// Compares a character with the same model under three.js's own mixer.

import { AnimationMixer, Box3, Vector3 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

/** Every `step`th vertex of every mesh, in the world. */
export function vertices(model, step = 1) {
  const places = [];
  model.updateMatrixWorld();
  model.traverse((mesh) => {
    for (let at = 0; mesh.isMesh && at < mesh.geometry.getAttribute('position').count; at += step) {
      places.push(mesh.getVertexPosition(at, new Vector3()).applyMatrix4(mesh.matrixWorld));
    }
  });
  return places;
}

/** The longest side of the model's box. */
export function sizeOf(model) {
  return Math.max(...new Box3().setFromPoints(vertices(model)).getSize(new Vector3()));
}

export function farthest(model, other, step = 1) {
  const expected = vertices(other, step);
  return vertices(model, step).reduce((most, place, at) => Math.max(most, place.distanceTo(expected[at])), 0);
}

/** A copy of the model, `seconds` into some clips. */
export function underMixer(model, clips, seconds) {
  const copy = clone(model);
  const mixer = new AnimationMixer(copy);
  for (const clip of [clips].flat()) mixer.clipAction(clip).play();
  mixer.update(seconds);
  return copy;
}
