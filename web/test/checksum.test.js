import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Accumulator } from 'blendlane';
import { Crowd, Rig, init } from 'blendlane/three';
import { Bone, Group, LoopOnce, Skeleton, SkinnedMesh } from 'three';
import { native, root } from './support/checkout.js';

const fold = (sum, numbers) => new Uint32Array(Float32Array.from(numbers, (own) => own + 0).buffer).reduce((sum, bits) => Math.imul(sum ^ bits, 16_777_619) >>> 0, sum);
const series = (item) => Array.from({ length: 150 }, (_, at) => item(at));

function channelSum() {
  const [accumulator, out] = [new Accumulator(100), new Float32Array(100).fill(0.5)];
  const shares = (of) => series((at) => (at % of) / of);
  ['absolute', 'relative', 'additive', 'override'].forEach((mode, batch) => {
    accumulator.add(mode, series((at) => (at * (2 * batch + 1)) % 100), shares(14 + batch), shares(7));
  });
  accumulator.combine(out, out);
  return fold(0, out);
}

function playerSum(pack) {
  const [rig, model, mesh, bones] = [Rig.fromPack(readFileSync(pack), { gaits: { move: ['walk', 'run'] } }), new Group(), new SkinnedMesh(), []];
  for (const { name, parent, transform } of rig.joints) {
    bones.push(Object.assign(new Bone(), { name }));
    ['position', 'quaternion', 'scale'].forEach((part, at) => bones.at(-1)[part].fromArray(transform, [0, 3, 7][at]));
    (bones[parent] ?? model).add(bones.at(-1));
  }
  model.add(mesh);
  mesh.bind(new Skeleton(bones));
  const crowd = new Crowd(rig);
  const character = crowd.attach(model).play('move');
  let sum = 0;
  for (let frame = 0; frame < 240; frame++) {
    character.steer([0, 0, 100 + frame], { fade: 0.1 });
    if (frame === 100) character.play('run', { loop: LoopOnce, fade: 0.2 });
    crowd.update(1 / 60);
    sum = fold(sum, bones.flatMap((bone) => bone.matrixWorld.elements));
  }
  return sum;
}

test('the package gives the same bits as native code', async () => {
  await init();
  const pack = join(root, 'tests/pack/builtin-1.blendlane');
  assert.equal(`${channelSum()}\n${playerSum(pack)}\n`, native('examples/web-checksum', pack));
});
