// One crowd under each way of playing it. This runs in Node and in the browser.

import { Crowd, Rig, init } from 'blendlane/three';
import { AnimationMixer, Scene } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { skeletonOf, typedArrayCrowd } from './typed-arrays.js';

export const COUNT = 1000;
const SECONDS = 1 / 60;

/** @typedef {{ weights: number[], position?: number[], period: number, phase: number }} Part One character's clips, which keep in step. */
/**
 * @typedef {object} Contestant
 * @property {Scene} scene
 * @property {() => void} update Moves the clips on by a frame.
 * @property {() => ArrayLike<number>} finish Does the rest of the way to every bone matrix, and gives the last character's.
 */

/** @type {Record<string, (character: number) => { weights: number[], position?: number[] }>} */
export const WORKLOADS = {
  'three clips each'(character) {
    const [walk, run] = [Math.SQRT2, Math.PI].map((stride) => 0.1 + 0.3 * ((character * stride) % 1));
    // The weights that the blend's gradient bands give at this position.
    const bands = [1 - Math.max(walk, run), walk, run];
    return { weights: bands.map((band) => band / (1 + Math.min(walk, run))), position: [walk, run] };
  },
  'one clip each': (character) => ({ weights: [0, 1, 2].map((clip) => Number(character % 3 === clip)) }),
};

/**
 * @param {{ scene: import('three').Object3D, animations: import('three').AnimationClip[] }} gltf
 * @param {string} workload
 * @returns {Promise<Record<string, Contestant>>}
 */
export async function contestants({ scene: model, animations: clips }, workload) {
  await init();
  const parts = Array.from({ length: COUNT }, (_, at) => {
    const { weights, position } = WORKLOADS[workload](at);
    return { weights, position, period: clips.reduce((sum, clip, own) => sum + weights[own] * clip.duration, 0), phase: (at * Math.E) % 1 };
  });
  const rig = Rig.fromThree(model, clips, { blends: { all: { [clips[0].name]: [0, 0], [clips[1].name]: [1, 0], [clips[2].name]: [0, 1] } } });
  const length = 16 * skeletonOf(model).bones.length;
  /** @type {(character: import('blendlane/three').Character, part: Part) => unknown} */
  const start = (character, { weights, position, period, phase }) =>
    position
      ? character.play('all', { time: phase * clips[0].duration }).steer(position)
      : character.play(clips[weights.indexOf(1)], { time: phase * period });

  const mixed = copies(model);
  const mixers = mixed.models.map((copy, at) => {
    const [mixer, { weights, period, phase }] = [new AnimationMixer(copy), parts[at]];
    clips.forEach((clip, own) => {
      if (weights[own] > 0) mixer.clipAction(clip).setEffectiveWeight(weights[own]).setDuration(period).play().time = phase * clip.duration;
    });
    return mixer;
  });

  const [attached, ofModels] = [copies(model), new Crowd(rig)];
  attached.models.forEach((copy, at) => start(ofModels.attach(copy), parts[at]));

  const ofInstances = new Crowd(rig);
  const group = await ofInstances.instanced(model, { capacity: COUNT });
  for (const part of parts) start(group.spawn(), part);
  const { skeleton } = /** @type {import('three').SkinnedMesh} */ (group.children[0]);
  const poses = /** @type {import('three').DataTexture} */ (skeleton.boneTexture).image;

  const rival = typedArrayCrowd(model, clips, parts);
  return {
    'three.js mixers': { ...mixed, update: () => mixers.forEach((mixer) => mixer.update(SECONDS)) },
    attached: { ...attached, update: () => ofModels.update(SECONDS) },
    instanced: {
      scene: new Scene().add(group),
      update: () => ofInstances.update(SECONDS),
      // Each instance's placement comes before its bones.
      finish: () => /** @type {Float32Array} */ (poses.data).subarray(0, COUNT * (16 + length)).subarray(-length),
    },
    'typed arrays': { scene: new Scene(), update: () => rival.update(SECONDS), finish: () => rival.matrices.subarray(-length) },
  };
}

/** @param {import('three').Object3D} model */
function copies(model) {
  const models = Array.from({ length: COUNT }, () => clone(model));
  const [scene, skeletons] = [new Scene().add(...models), models.map(skeletonOf)];
  const finish = () => {
    scene.updateMatrixWorld();
    for (const skeleton of skeletons) skeleton.update();
    return skeletons[COUNT - 1].boneMatrices ?? [];
  };
  return { scene, models, finish };
}
