// The rival: blendlane's algorithm in plain JavaScript on typed arrays, with none of three.js's objects.
//
// Clips are resampled to even frames. A joint is one weighted sum of its keys in every clip, whose
// rotation is then normalised.

import { AnimationMixer } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

/** A translation, a rotation and a scale. */
const WIDTH = 10;
/** The Fox's own keys are this close. */
const RATE = 24;

/** @typedef {import('three').Object3D} Object3D */
/** @typedef {import('three').AnimationClip} AnimationClip */

/** @param {Object3D} model */
export function skeletonOf(model) {
  return /** @type {import('three').SkinnedMesh} */ (model.getObjectByProperty('isSkinnedMesh', true)).skeleton;
}

/**
 * Each frame of a clip, with every rotation on the same side as at rest.
 * @param {Object3D} model
 * @param {AnimationClip} clip
 */
function resampled(model, clip) {
  const [copy, steps, rest] = [clone(model), Math.round(clip.duration * RATE), skeletonOf(model).bones];
  const [mixer, { bones }] = [new AnimationMixer(copy), skeletonOf(copy)];
  mixer.clipAction(clip).play();
  const frames = Array.from({ length: steps + 1 }, (_, step) => {
    mixer.setTime((clip.duration * Math.min(step, steps - 1e-4)) / steps);
    return bones.flatMap(({ position, quaternion, scale }, joint) => {
      const sign = quaternion.dot(rest[joint].quaternion) < 0 ? -1 : 1;
      return [...position, ...[...quaternion].map((part) => sign * part), ...scale];
    });
  });
  return { keys: frames.flat(), steps };
}

/**
 * @param {Object3D} model
 * @param {AnimationClip[]} clips
 * @param {import('./contestants.js').Part[]} parts
 */
export function typedArrayCrowd(model, clips, parts) {
  const { bones, boneInverses } = skeletonOf(model);
  const [joints, baked] = [bones.length, clips.map((clip) => resampled(model, clip))];
  const keys = Float32Array.from(baked.flatMap((own) => own.keys));
  const starts = Int32Array.from(baked, (_, at) => baked.slice(0, at).reduce((sum, own) => sum + own.keys.length, 0));
  const steps = Int32Array.from(baked, (own) => own.steps);
  // The model's own space comes before the joints in `world`, whose matrices leave out their last rows.
  const parents = Int32Array.from(bones, (bone) => 12 * (bones.findIndex((own) => own === bone.parent) + 1));
  const inverses = Float32Array.from(boneInverses.flatMap((matrix) => matrix.elements));
  const world = new Float64Array(12 * (joints + 1));
  world[0] = world[4] = world[8] = 1;
  const weights = Float64Array.from(parts.flatMap((part) => part.weights));
  const [phases, rates] = [Float64Array.from(parts, (part) => part.phase), Float64Array.from(parts, (part) => 1 / part.period)];
  const matrices = Float32Array.from({ length: 16 * joints * parts.length }, (_, at) => Number(at % 16 === 15));
  const [frames, shares] = [new Int32Array(2 * clips.length), new Float64Array(2 * clips.length)];

  /**
   * Moves a character's clock on, and gives how many frames it blends.
   * @param {number} character
   * @param {number} seconds
   */
  function locate(character, seconds) {
    const cycles = phases[character] + seconds * rates[character];
    const phase = (phases[character] = cycles - Math.floor(cycles));
    let count = 0;
    for (let clip = 0, at = character * steps.length; clip < steps.length; clip++, at++) {
      if (weights[at] === 0) continue;
      const place = phase * steps[clip];
      const frame = place | 0;
      frames[count] = starts[clip] + frame * joints * WIDTH;
      frames[count + 1] = frames[count] + joints * WIDTH;
      shares[count + 1] = weights[at] * (place - frame);
      shares[count] = weights[at] - shares[count + 1];
      count += 2;
    }
    return count;
  }

  /**
   * @param {number} count
   * @param {number} out
   */
  function pose(count, out) {
    for (let joint = 0; joint < joints; joint++) {
      let tx = 0, ty = 0, tz = 0, x = 0, y = 0, z = 0, w = 0, sx = 0, sy = 0, sz = 0;
      for (let frame = 0; frame < count; frame++) {
        const at = frames[frame] + joint * WIDTH, share = shares[frame];
        tx += share * keys[at]; ty += share * keys[at + 1]; tz += share * keys[at + 2];
        x += share * keys[at + 3]; y += share * keys[at + 4]; z += share * keys[at + 5]; w += share * keys[at + 6];
        sx += share * keys[at + 7]; sy += share * keys[at + 8]; sz += share * keys[at + 9];
      }
      // Dividing by the squared length here normalises the rotation with no square root.
      const twice = 2 / (x * x + y * y + z * z + w * w);
      const x2 = x * twice, y2 = y * twice, z2 = z * twice;
      const xx = x * x2, xy = x * y2, xz = x * z2, yy = y * y2, yz = y * z2, zz = z * z2, wx = w * x2, wy = w * y2, wz = w * z2;
      const l0 = (1 - yy - zz) * sx, l1 = (xy + wz) * sx, l2 = (xz - wy) * sx;
      const l3 = (xy - wz) * sy, l4 = (1 - xx - zz) * sy, l5 = (yz + wx) * sy;
      const l6 = (xz + wy) * sz, l7 = (yz - wx) * sz, l8 = (1 - xx - yy) * sz;
      const parent = parents[joint], own = 12 * (joint + 1), bind = 16 * joint;
      for (let row = 0; row < 3; row++) {
        const p0 = world[parent + row], p1 = world[parent + 3 + row], p2 = world[parent + 6 + row];
        const m0 = (world[own + row] = p0 * l0 + p1 * l1 + p2 * l2);
        const m1 = (world[own + 3 + row] = p0 * l3 + p1 * l4 + p2 * l5);
        const m2 = (world[own + 6 + row] = p0 * l6 + p1 * l7 + p2 * l8);
        const m3 = (world[own + 9 + row] = p0 * tx + p1 * ty + p2 * tz + world[parent + 9 + row]);
        const at = out + bind + row;
        matrices[at] = m0 * inverses[bind] + m1 * inverses[bind + 1] + m2 * inverses[bind + 2];
        matrices[at + 4] = m0 * inverses[bind + 4] + m1 * inverses[bind + 5] + m2 * inverses[bind + 6];
        matrices[at + 8] = m0 * inverses[bind + 8] + m1 * inverses[bind + 9] + m2 * inverses[bind + 10];
        matrices[at + 12] = m0 * inverses[bind + 12] + m1 * inverses[bind + 13] + m2 * inverses[bind + 14] + m3;
      }
    }
  }

  return {
    matrices,
    /** @param {number} seconds */
    update(seconds) {
      for (let character = 0; character < parts.length; character++) pose(locate(character, seconds), 16 * joints * character);
    },
  };
}
