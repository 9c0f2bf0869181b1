// The browser's half of the race.

import { PerspectiveCamera, WebGLRenderer } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { contestants } from './contestants.js';

const [renderer, camera] = [new WebGLRenderer(), new PerspectiveCamera(50, 1, 1, 2000).translateZ(400)];
renderer.setSize(64, 64);
/** @type {Awaited<ReturnType<typeof contestants>>} */
let entered;

/** @param {string} workload */
export async function prepare(workload) {
  const fox = await new GLTFLoader().loadAsync('/models/Fox');
  // A GPU in software would take most of the machine to draw whole Foxes. The calls stay the same.
  /** @type {import('three').Mesh} */ (fox.scene.getObjectByProperty('isMesh', true)).geometry.setDrawRange(0, 3);
  entered = await contestants(fox, workload);
}

/**
 * Draws some frames, and gives the draw calls of the last.
 * @param {string} name
 * @param {number} frames
 */
export function draw(name, frames) {
  for (let frame = 0; frame < frames; frame++) {
    entered[name].update();
    renderer.render(entered[name].scene, camera);
  }
  return renderer.info.render.calls;
}

/** Waits until the GPU has caught up. */
export function drain() {
  const gl = renderer.getContext();
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}
