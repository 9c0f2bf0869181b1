// Three ways to play the same crowd.

import { Crowd } from 'blendlane/three';
import { AnimationMixer, Group, Matrix4, Quaternion, Vector3, type AnimationClip, type Object3D, type SkinnedMesh } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import type { Cast } from './cast.js';

export const MOST_CHARACTERS = 4000;

export interface Engine {
  readonly root: Object3D;
  /** Adds the character with this index, and gives what removes it. */
  add(index: number): () => void;
  update(seconds: number): void;
  dispose(): void;
}

export const ENGINES: Record<string, (cast: Cast) => Engine | Promise<Engine>> = {
  'three.js mixers'(cast) {
    const [root, mixers] = [new Group(), [] as AnimationMixer[]];
    return {
      root,
      add(index) {
        const [model, { clip, time }] = [copy(cast, index, root), partOf(cast, index)];
        const mixer = new AnimationMixer(model);
        mixer.clipAction(clip).play().time = time;
        mixers.push(mixer);
        return () => {
          mixers.pop();
          discard(model);
        };
      },
      update: (seconds) => mixers.forEach((mixer) => mixer.update(seconds)),
      dispose: () => undefined,
    };
  },

  'blendlane, attached'(cast) {
    const [root, crowd] = [new Group(), new Crowd(cast.rig)];
    return {
      root,
      add(index) {
        const [model, { clip, time }] = [copy(cast, index, root), partOf(cast, index)];
        const character = crowd.attach(model).play(clip, { time });
        return () => {
          character.dispose();
          discard(model);
        };
      },
      update: (seconds) => crowd.update(seconds),
      dispose: () => crowd.dispose(),
    };
  },

  async 'blendlane, instanced'(cast) {
    const crowd = new Crowd(cast.rig);
    const root = await crowd.instanced(cast.model, { capacity: MOST_CHARACTERS });
    return {
      root,
      add(index) {
        const { clip, time, position, quaternion } = partOf(cast, index);
        const character = root.spawn().setMatrix(new Matrix4().compose(position, quaternion, cast.model.scale));
        character.play(clip, { time });
        return () => character.dispose();
      },
      update: (seconds) => crowd.update(seconds),
      dispose: () => crowd.dispose(),
    };
  },
};

/** Where a character stands in a sunflower's spiral, and what it plays. It is the same for every engine. */
function partOf({ clips }: Cast, index: number): { clip: AnimationClip; time: number; position: Vector3; quaternion: Quaternion } {
  // The spiral is squeezed into a fan, so that nobody stands between the camera and the hero.
  const [angle, radius] = [Math.PI + 3.8 * (((index * (Math.sqrt(5) - 1)) / 2) % 1) - 1.9, 1.3 * Math.sqrt(index + 10)];
  const moving = clips.filter(({ duration }) => duration > 0.3);
  const clip = moving.at(index % moving.length) ?? clips[0];
  return {
    clip,
    time: ((index * Math.SQRT2) % 1) * clip.duration,
    position: new Vector3(radius * Math.sin(angle), 0, radius * Math.cos(angle)),
    quaternion: new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), angle + Math.PI),
  };
}

function copy(cast: Cast, index: number, parent: Object3D): Object3D {
  const [model, { position, quaternion }] = [clone(cast.model), partOf(cast, index)];
  model.position.copy(position);
  model.quaternion.copy(quaternion);
  parent.add(model);
  return model;
}

export function discard(model: Object3D): void {
  model.removeFromParent().traverse((node) => (node as Partial<SkinnedMesh>).skeleton?.dispose());
}
