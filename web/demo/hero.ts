// The character that the visitor steers.

import { Crowd, type AttachedCharacter } from 'blendlane/three';
import { LoopOnce, MathUtils, type Object3D, type Vector2 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { GAITS, type Cast } from './cast.js';
import { discard } from './engines.js';

const FADE = 0.2;
/** Metres a second at the stick's rim. */
const TOP_SPEED = 3.7;
const RANGE = 70;

export class Hero {
  readonly model: Object3D;
  readonly #cast: Cast;
  readonly #crowd: Crowd;
  readonly #character: AttachedCharacter;
  #speed = 0;

  constructor(cast: Cast) {
    [this.#cast, this.#crowd, this.model] = [cast, new Crowd(cast.rig), clone(cast.model)];
    this.#character = this.#crowd.attach(this.model).play(cast.base);
  }

  /** Plays a clip once, after which the hero goes back to its gaits. */
  perform(clip: string): void {
    this.#character.play(clip, { loop: LoopOnce, fade: FADE });
  }

  isPerforming(clip: string): boolean {
    return this.#character.isPlaying(clip);
  }

  /** @param stick Rightward and toward the camera, with a length of up to 1. */
  update(seconds: number, stick: Vector2): void {
    const [model, character, wanted] = [this.model, this.#character, TOP_SPEED * stick.length()];
    if (wanted > 0) {
      const turn = MathUtils.euclideanModulo(Math.atan2(stick.x, stick.y) - model.rotation.y + Math.PI, 2 * Math.PI) - Math.PI;
      model.rotation.y += turn * (1 - Math.exp(-12 * seconds));
    }
    if (wanted > 0 && this.#speed < 0.1) character.handBack({ fade: FADE });
    this.#speed = MathUtils.damp(this.#speed, character.isPlaying(this.#cast.base) ? wanted : 0, 8, seconds);
    if (this.#cast.base === GAITS) character.steer(this.#speed / model.scale.z);
    model.translateZ(this.#speed * seconds).position.clampLength(0, RANGE);
    this.#crowd.update(seconds);
  }

  dispose(): void {
    this.#crowd.dispose();
    discard(this.model);
  }
}
