import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Crowd, Rig, init } from 'blendlane/three';
import { AnimationClip, AnimationUtils, Group, Matrix4, VectorKeyframeTrack } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { root } from './support/checkout.js';
import { figure } from './support/figure.js';
import { farthest, underMixer } from './support/vertices.js';

await init();
const { scene, animations } = figure();
const rigWith = (options) => Rig.fromThree(scene, animations, options);
const moving = (path, times, values) => [new AnimationClip('odd', -1, [new VectorKeyframeTrack(path, times, values)])];

test('each mistake is named, and a character that is playing goes on', async () => {
  const crowd = new Crowd(rigWith());
  const [gone, fox] = [crowd.attach(clone(scene)), crowd.attach(clone(scene)).play('sway')];
  const group = await crowd.instanced(scene, { capacity: 1 });
  const stranger = clone(scene);
  for (const [name, other] of [['middle', 'waist'], ['top', 'tip']]) stranger.getObjectByName(name).name = other;
  group.spawn();
  gone.dispose();
  crowd.update(0.3);
  for (const [mistake, message] of [
    [() => fox.play('swey'), /"swey".*"sway"/],
    [() => fox.play(undefined), /clip is undefined/],
    [() => fox.play('bow', { layer: 'arms' }), /no layer "arms"/],
    [() => fox.play('bow', { fade: NaN }), /fade.*NaN/],
    [() => fox.play('bow', { weight: Infinity }), /weight is Infinity/],
    [() => fox.play('bow', { loop: true }), /LoopRepeat/],
    [() => fox.play('bow', 0.3), /options are 0.3/],
    [() => fox.stop('nod'), /options are "nod"/],
    [() => fox.play(AnimationUtils.subclip(animations[1], 'bow', 0, 5)), /not the rig's clip/],
    [() => fox.addEventListener('loop', () => {}), /no clip has an event "loop"/],
    [() => group.characters[0].setMatrix(new Matrix4().makeScale(NaN, 1, 1)), /finite/],
    [() => group.clone(), /cannot be cloned/],
    [() => new Crowd({ scene }), /Rig\.fromThree/],
    [() => crowd.attach(stranger), /not of this rig.*"tip".*"top"/],
    [() => Rig.fromPack('fox.blendlane'), /file's bytes/],
    [() => rigWith({ layers: { head: 'top' } }), /layer "head".*bone:/],
    [() => rigWith({ gaits: { move: [animations[0]] } }), /gaits "move".*AnimationClip/],
    [() => fox.steer(1), /nothing to steer/],
    [() => gone.play('bow'), /character has been disposed/],
    [() => crowd.update(), /seconds is NaN/],
    [() => crowd.attach(fox.model), /attached already/],
    [() => crowd.attach(scene.clone()), /SkeletonUtils\.clone/],
    [() => group.spawn(), /full/],
    [() => Rig.fromThree(new Group(), animations), /no skin/],
    [() => Rig.fromThree({ scene }, animations), /pass its `scene`/],
    [() => Rig.fromThree(scene, moving('tail.position', [0], [0, 0, 0])), /"tail\.position"/],
    [() => Rig.fromThree(scene, moving('top.position', [0, 1], [0, 0, 0, NaN, 0, 0])), /clip "odd", track "top\.position"/],
    [() => Rig.fromThree(scene, moving('top.position', [0, 1e9], [0, 0, 0, 1, 0, 0])), /clip "odd"/],
    [() => rigWith({ layers: { head: { bone: 'tap' } } }), /layer "head".*"tap"/],
    [() => rigWith({ gaits: { move: ['walk', 'ran'] } }), /gaits "move".*"ran"/],
    [() => rigWith({ tolerance: -1 }), /tolerance/],
  ]) {
    assert.throws(mistake, (error) => !(error instanceof WebAssembly.RuntimeError) && message.test(error.message), String(mistake));
  }
  await assert.rejects(crowd.instanced(scene, { capacity: 1e9 }), /capacity is 1000000000/);
  crowd.update(0.3);
  assert.ok(farthest(fox.model, underMixer(scene, animations[0], 0.6)) < 0.005);
});

test('a pack that is cut short or has a changed byte is refused', () => {
  const bytes = readFileSync(join(root, 'tests/pack/builtin-1.blendlane'));
  assert.deepEqual(Rig.fromPack(bytes).clips.slice(0, 2), ['walk', 'run']);
  for (let at = 0; at < bytes.length; at += 1 + (at >> 3)) {
    for (const damaged of [bytes.subarray(0, at), bytes.with(at, bytes[at] ^ 4)]) assert.throws(() => Rig.fromPack(damaged), { name: 'Error', message: /pack/ });
  }
});

test('nothing works after dispose, except the crowds of a disposed rig', () => {
  const rig = rigWith();
  const crowd = new Crowd(rig);
  rig.dispose();
  assert.throws(() => new Crowd(rig), /rig has been disposed/);
  const character = crowd.attach(clone(scene)).play('sway');
  crowd.update(0.1);
  crowd.dispose();
  crowd.dispose();
  assert.throws(() => crowd.update(0.1), /crowd has been disposed/);
  assert.throws(() => crowd.attach(clone(scene)), /crowd has been disposed/);
  assert.throws(() => character.stop(), /character has been disposed/);
});
