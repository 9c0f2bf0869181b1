// What worked under a mixer still works.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Crowd, Rig, init } from 'blendlane/three';
import { AnimationMixer, Box3, Object3D, Raycaster, Vector3 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { figure } from './support/figure.js';
import { farthest, underMixer } from './support/vertices.js';

await init();
const { scene, animations } = figure();
const [sway, bow] = animations;
const rig = Rig.fromThree(scene, animations);
const assertNear = (actual, expected) => assert.ok(actual.distanceTo(expected) < 0.005, `${actual.toArray()} is not ${expected.toArray()}`);

/** A character and its twin under a mixer, both bowing away from the origin. */
function pair(options) {
  const crowd = new Crowd(rig);
  const [character, twin] = [crowd.attach(clone(scene), options).play(bow), underMixer(scene, bow, 0.9)];
  crowd.update(0.9);
  for (const model of [character.model, twin]) model.translateX(5).rotateY(1).updateMatrixWorld();
  return { crowd, character, model: character.model, twin };
}

for (const realBones of [false, true]) {
  test(`with realBones ${realBones}, props, bones, skins, bounds and rays see the pose`, () => {
    const { character, model, twin } = pair({ realBones });
    const same = (read) => assertNear(read(model), read(twin));
    same((own) => own.getObjectByName('top').getWorldPosition(new Vector3()));
    same((own) => new Vector3().setFromMatrixPosition(own.getObjectByName('hat').matrixWorld));
    same((own) => {
      const prop = new Object3D().translateZ(1);
      own.getObjectByName('middle').add(prop);
      own.translateY(1).updateMatrixWorld();
      return new Vector3().setFromMatrixPosition(prop.matrixWorld);
    });
    same((own) => new Box3().setFromObject(own, true).max);
    same((own) => {
      own.getObjectByName('body').computeBoundingSphere();
      return own.getObjectByName('body').boundingSphere.center;
    });
    const target = twin.getObjectByName('top').getWorldPosition(new Vector3());
    same((own) => new Raycaster(target.clone().setY(9), new Vector3(0, -1, 0)).intersectObject(own)[0].point);
    for (const name of ['body', 'fin']) {
      const [own, expected] = [model, twin].map((root) => root.getObjectByName(name).skeleton);
      for (const skeleton of [own, expected]) skeleton.update();
      assert.ok(own.boneMatrices.every((number, at) => Math.abs(number - expected.boneMatrices[at]) < 0.005));
    }
    assert.equal(character.realBones, realBones);
  });
}

const bone = (model, name) => model.getObjectByName(name);
for (const [what, change] of Object.entries({
  'turning a bone': (own) => bone(own, 'top').rotateZ(1),
  'setting an angle': (own) => (bone(own, 'top').rotation.x += 1),
  'giving a bone another parent': (own) => bone(own, 'root').add(bone(own, 'top')),
  'dropping a bone where it is': (own) => own.attach(bone(own, 'top')),
})) {
  test(`${what} after an update works as under a mixer`, () => {
    for (const realBones of [false, true]) {
      const { character, model, twin } = pair({ realBones });
      [model, twin].forEach(change);
      assert.ok(farthest(model, twin) < 0.005 && character.realBones);
    }
  });
}

test('a part of a bone that no clip moves stays as it is set, before attaching or after', () => {
  const [crowd, before, after, twin] = [new Crowd(rig), clone(scene), clone(scene), underMixer(scene, bow, 0.9)];
  crowd.attach(after).play(bow);
  for (const own of [before, after, twin]) bone(own, 'middle').scale.setScalar(2);
  crowd.attach(before).play(bow);
  crowd.update(0.9);
  for (const own of [before, after]) assert.ok(farthest(own, twin) < 0.005);
});

test('a morph weight or a property stays as it is set, until a clip that drives it plays', () => {
  const [crowd, model] = [new Crowd(rig), clone(scene)];
  const [hat, weights] = [bone(model, 'hat'), bone(model, 'body').morphTargetInfluences];
  [hat.visible, weights[0]] = [false, 0.3];
  const character = crowd.attach(model).play(bow);
  crowd.update(0.1);
  assert.deepEqual([hat.visible, weights[0]], [false, 0.3]);
  character.play('fade', { time: 0 });
  crowd.update(0);
  assert.deepEqual([hat.visible, weights[0]], [true, 0.3]);
});

test('a disposed character keeps its pose, and its model can go back to a mixer', () => {
  const { character, model, twin } = pair();
  character.dispose();
  assert.ok(farthest(model, twin) < 0.005);
  for (const own of [model, twin]) new AnimationMixer(own).clipAction(sway).play().getMixer().update(0.5);
  assert.ok(farthest(model, twin) < 0.005);
});

test('a copy of an attached model has its pose, and is a model of its own', () => {
  const { crowd, model, twin } = pair();
  assert.ok(farthest(clone(model), twin) < 0.005);
  const copy = crowd.attach(clone(model)).play(sway).model;
  copy.position.set(0, 0, 0);
  copy.quaternion.identity();
  crowd.update(0.5);
  assert.ok(farthest(copy, underMixer(scene, sway, 0.5)) < 0.005);
});

test('a ray hits an instance where it hits the same model under a mixer', async () => {
  const { crowd, twin } = pair();
  const group = await crowd.instanced(scene, { capacity: 2 });
  group.spawn();
  group.spawn().setMatrix(twin.matrix).play(bow);
  crowd.update(0.9);
  const ray = new Raycaster(twin.getObjectByName('top').getWorldPosition(new Vector3()).setY(9), new Vector3(0, -1, 0));
  const [hit] = ray.intersectObject(group);
  assert.equal(hit.instanceId, 1);
  assertNear(hit.point, ray.intersectObject(twin)[0].point);
});
