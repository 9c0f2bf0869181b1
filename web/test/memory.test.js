import assert from 'node:assert/strict';
import { test } from 'node:test';
import { getHeapSpaceStatistics } from 'node:v8';
import { Accumulator } from 'blendlane';
import { Crowd, Rig, init } from 'blendlane/three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { wasm } from '../dist/wasm.js';
import { figure } from './support/figure.js';
import { farthest, underMixer } from './support/vertices.js';

await init();
const { scene, animations } = figure();
const memorySize = () => wasm().memory.buffer.byteLength;

async function populated(count) {
  const rig = Rig.fromThree(scene, animations, { gaits: { move: ['walk', 'run'] }, rootMotion: true });
  const crowd = new Crowd(rig);
  const group = await crowd.instanced(scene, { capacity: count });
  const models = Array.from({ length: count }, (_, at) => {
    group.spawn().play(at % 2 ? 'move' : 'swell');
    return crowd.attach(clone(scene)).play(at % 2 ? 'move' : 'swell').model;
  });
  const skeletons = models.map((model) => model.getObjectByName('body').skeleton);
  const frame = () => {
    crowd.update(1 / 64);
    for (let at = 0; at < count; at++) skeletons[at].update();
    return group.children[0].skeleton.boneTexture.image.data;
  };
  return { rig, crowd, frame };
}

test('dispose gives all of the memory back', async () => {
  const sizes = [];
  for (let round = 0; round < 40; round++) {
    const { rig, crowd, frame } = await populated(50);
    frame();
    crowd.dispose();
    rig.dispose();
    sizes.push(memorySize());
  }
  assert.equal(sizes.at(-1), sizes[4]);
});

test('a steady frame makes no garbage', async () => {
  const { frame } = await populated(100);
  const young = () => getHeapSpaceStatistics().find((space) => space.space_name === 'new_space').space_used_size;
  const bytesOf = (frames) => {
    globalThis.gc({ type: 'minor' });
    const before = young();
    for (let count = 0; count < frames; count++) frame();
    return young() - before;
  };
  // Until the engine has compiled a function, it boxes its numbers.
  for (let count = 0; count < 6000; count++) frame();
  // Reading the statistics makes some garbage of its own. So few frames cannot fill the young space.
  const each = Array.from({ length: 9 }, () => (bytesOf(50) - bytesOf(0)) / 50).sort((a, b) => a - b)[4];
  assert.ok(Math.abs(each) < 8, `${each} bytes a frame`);
});

test('growth of the memory leaves no stale view', () => {
  const crowd = new Crowd(Rig.fromThree(scene, animations));
  const { model } = crowd.attach(clone(scene)).play('sway');
  const [{ skeleton }, before, ballast] = [model.getObjectByName('body'), memorySize(), []];
  model.updateMatrixWorld();
  skeleton.update();
  crowd.update(0.7);
  while (memorySize() === before) ballast.push(new Accumulator(65_535));
  const twin = underMixer(scene, animations[0], 0.7);
  assert.ok(farthest(model, twin) < 0.005);
  const expected = twin.getObjectByName('body').skeleton;
  for (const own of [skeleton, expected]) own.update();
  assert.ok(skeleton.boneMatrices.every((number, at) => Math.abs(number - expected.boneMatrices[at]) < 0.005));
});
