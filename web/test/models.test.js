import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { Crowd, Rig, init } from 'blendlane/three';
import { AnimationMixer, Vector3 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { MODELS, loadModel, native, needsData } from './support/checkout.js';
import { farthest, sizeOf } from './support/vertices.js';

await init();

/** The worst vertex of any clip, as a share of the model's size. */
function worstError(rig, { scene, animations }) {
  const [crowd, size, worst] = [new Crowd(rig), sizeOf(scene), { share: 0 }];
  for (const clip of animations) {
    const [character, mixer] = [crowd.attach(clone(scene)), new AnimationMixer(clone(scene))];
    mixer.clipAction(clip).play();
    const errorAt = (time, step) => {
      character.play(clip, { time });
      crowd.update(0);
      return farthest(character.model, mixer.setTime(time).getRoot(), step) / size;
    };
    // A few vertices find the clip's worst moment. These times lie between its frames.
    const times = Array.from({ length: Math.max(Math.floor(clip.duration * 60), 1) }, (_, frame) => (frame + 0.3) / 60);
    const [time] = times.map((own) => [own, errorAt(own, 61)]).reduce((a, b) => (b[1] > a[1] ? b : a));
    const share = errorAt(time, 1);
    if (!(share <= worst.share)) Object.assign(worst, { share, clip: clip.name, time });
    assert.equal(character.realBones, false);
    character.dispose();
  }
  return worst;
}

for (const [name, path] of Object.entries(MODELS)) {
  test(`every clip of the ${name} puts each vertex within 0.2% of where three.js does`, needsData, async (t) => {
    const gltf = await loadModel(path);
    const worst = worstError(Rig.fromThree(gltf.scene, gltf.animations), gltf);
    t.diagnostic(JSON.stringify(worst));
    assert.ok(worst.share > 0 && worst.share < 0.002, JSON.stringify(worst));
  });

  test(`a pack of the ${name} drives its model`, needsData, async (t) => {
    const [gltf, folder] = [await loadModel(path), mkdtempSync(join(tmpdir(), 'blendlane-'))];
    t.after(() => rmSync(folder, { recursive: true }));
    native('blendlane', 'pack', path, '-o', join(folder, 'model.blendlane'));
    const rig = Rig.fromPack(readFileSync(join(folder, 'model.blendlane')));
    assert.deepEqual(rig.clips, gltf.animations.map((clip) => clip.name));
    // A pack closes loops and takes travel out, so only a clip that stays put is the same as in the file.
    const still = gltf.animations.find((clip) => /^(idle|survey)/i.test(clip.name)) ?? gltf.animations[0];
    // It also starts at the first key, which in the snake's file is a frame late.
    const [fromFirstKey, first] = [still.clone(), Math.min(...still.tracks.map((track) => track.times[0]))];
    for (const track of fromFirstKey.tracks) track.shift(-first);
    const worst = worstError(rig, { scene: gltf.scene, animations: [fromFirstKey.resetDuration()] });
    assert.ok(worst.share < 0.002, JSON.stringify(worst));
    if (name !== 'Knight') return;
    // The pack holds this clip's turn as root motion, which is off.
    const spin = worstError(rig, { scene: gltf.scene, animations: gltf.animations.filter((clip) => clip.name.endsWith('Spinning')) });
    assert.ok(spin.share > 0 && spin.share < 0.01, JSON.stringify(spin));
  });
}

test('the Fox, whose gaits play in place, moves at the speed that it is steered to', needsData, async () => {
  const { scene, animations } = await loadModel(MODELS.Fox);
  const crowd = new Crowd(Rig.fromThree(scene, animations, { gaits: { move: ['Survey', 'Walk', 'Run'] }, rootMotion: true }));
  const fox = crowd.attach(clone(scene)).play('move').steer(120);
  for (let frame = 0; frame < 600; frame++) crowd.update(1 / 60);
  assert.ok(fox.model.position.distanceTo(new Vector3(0, 0, 1200)) < 60, String(fox.model.position.toArray()));
});
