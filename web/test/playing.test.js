import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Crowd, Rig, init } from 'blendlane/three';
import { AnimationClip, LoopOnce, LoopPingPong, Matrix4, Vector3 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { figure } from './support/figure.js';
import { farthest, underMixer } from './support/vertices.js';

await init();
const { scene, animations } = figure();
const clip = (name) => AnimationClip.findByName(animations, name);
const CLOSE = 0.005;

function hero(options) {
  const crowd = new Crowd(Rig.fromThree(scene, animations, options));
  const run = (seconds) => Array.from({ length: Math.round(seconds * 100) }, () => crowd.update(0.01));
  return { crowd, run, character: crowd.attach(clone(scene)) };
}

function assertPose(character, clips, seconds) {
  const error = farthest(character.model, underMixer(scene, clips, seconds));
  assert.ok(error < CLOSE, `a vertex is ${error} away`);
}

test('a clip loops unless it is told not to', () => {
  const { character, run } = hero();
  character.play('bow');
  run(2.3);
  assertPose(character, clip('bow'), 0.3);
  character.play('bow', { loop: LoopPingPong, time: 0 });
  run(1.25);
  assertPose(character, clip('bow'), 0.75);
  character.play(clip('sway'), { timeScale: -2, time: 1.5 });
  run(0.2);
  assertPose(character, clip('sway'), 1.1);
  assert.ok(Math.abs(character.getTime() - 1.1) < 1e-6);
});

test('a fade starts from the old pose, and ends in the new one', () => {
  const { character, crowd, run } = hero();
  character.play('bow');
  run(0.8);
  character.play('sway', { fade: 0.5 });
  crowd.update(0);
  assertPose(character, clip('bow'), 0.8);
  run(0.6);
  assertPose(character, clip('sway'), 0.6);
});

test('a clip that plays once says so once, and hands back or holds its end', () => {
  const [{ character, run }, heard] = [hero(), []];
  character.addEventListener('finished', (event) => heard.push([event.clip, event.layer, event.target === character]));
  character.play('sway').play('bow', { loop: LoopOnce });
  run(0.9);
  assert.deepEqual(heard, []);
  run(1);
  assert.deepEqual(heard, [['bow', 'body', true]]);
  assert.ok(character.isPlaying('sway'));
  character.play('bow', { loop: LoopOnce, clampWhenFinished: true });
  run(3);
  assert.equal(heard.length, 2);
  assertPose(character, clip('bow'), 0.999_999);
});

test('events fire at their times, and a listener may dispose its character', () => {
  const events = [
    { clip: 'bow', name: 'low', time: 0.505 },
    { clip: 'bow', name: 'hit', time: 0.205, end: 0.705 },
  ];
  const [{ character, run }, heard] = [hero({ events }), []];
  for (const { name } of events) character.addEventListener(name, ({ type, phase }) => heard.push(`${type} ${phase} ${character.getTime().toFixed(2)}`));
  character.addEventListener('hit', ({ phase }) => phase === 'end' && character.dispose());
  character.play('bow');
  run(2);
  assert.deepEqual(heard, ['hit start 0.21', 'low instant 0.51', 'hit end 0.71']);
});

test('a masked layer moves only its bones', () => {
  const { character, run } = hero({ layers: { head: { mask: { top: 1 } } } });
  character.play('sway').play('bow', { layer: 'head' });
  run(0.5);
  assertPose(character, new AnimationClip('both', 2, [clip('sway').tracks[0], clip('bow').tracks[1]]), 0.5);
  character.setWeight(0, { layer: 'head' });
  run(0.1);
  assertPose(character, clip('sway'), 0.6);
});

test('an additive clip adds to what plays, in its scale too', () => {
  const { character, run } = hero();
  character.play('sway').play('nod');
  run(0.4);
  assertPose(character, [clip('sway'), clip('nod')], 0.4);
});

test('clips drive morph targets and other properties', () => {
  const { character, run } = hero();
  character.play('swell');
  run(0.25);
  assertPose(character, clip('swell'), 0.25);
  assert.ok(Math.abs(character.model.getObjectByName('body').morphTargetInfluences[0] - 0.5) < CLOSE);
  const hat = character.model.getObjectByName('hat');
  character.play('fade');
  run(0.75);
  assert.ok(Math.abs(hat.material.opacity - 0.25) < CLOSE);
  assert.equal(hat.visible, false);
  hat.material.opacity = 1;
});

test('a blend at the place of one clip plays that clip', () => {
  const { character, run } = hero({ blends: { lean: { bow: 0, swell: 10 } } });
  character.play('lean').steer(10);
  run(0.5);
  assertPose(character, clip('swell'), 0.5);
});

test('without root motion, the travel stays in the clip', () => {
  const { character, run } = hero();
  character.play('walk');
  run(0.6);
  assertPose(character, clip('walk'), 0.6);
  assert.equal(character.model.position.length(), 0);
  assert.throws(() => (character.rootMotion = true), /rootMotion: true/);
});

test('gaits move a turned and scaled model, or an instance, at the steered speed', async () => {
  const { character, crowd, run } = hero({ gaits: { move: ['walk', 'run'] }, rootMotion: true });
  character.model.rotateY(Math.PI / 2).scale.setScalar(2);
  character.model.updateMatrix();
  character.model.matrixAutoUpdate = false;
  const instance = (await crowd.instanced(scene, { capacity: 1 })).spawn().setMatrix(character.model.matrix);
  for (const own of [character, instance]) own.play('move').steer(2.5);
  run(3);
  for (const place of [character.model.matrix, instance.getMatrix(new Matrix4())].map((own) => new Vector3().setFromMatrixPosition(own))) {
    assert.ok(place.distanceTo(new Vector3(15, 0, 0)) < 0.05, String(place.toArray()));
  }
});
