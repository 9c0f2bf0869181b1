import type { Vector3Like } from 'three';

/** What a rig has besides its clips. Bones, clips and distances are those of the model itself. */
export interface RigOptions {
  /** Layers that play on top of the body, in this order. An additive clip needs none: it has its own. */
  layers?: Record<string, LayerOptions>;
  /**
   * Blends of looping clips that are steered by velocity, and kept in step. Each clip's own
   * velocity is measured, unless `velocities` has it.
   */
  gaits?: Record<string, readonly string[]>;
  /** The velocity of a gait's clip, in units a second. */
  velocities?: Record<string, Vector3Like>;
  /** Blends of looping clips that are steered by one to three numbers, with where each clip plays alone. */
  blends?: Record<string, Record<string, number | readonly number[]>>;
  events?: readonly EventOptions[];
  /** Whether the travel in clips moves their characters. By default it does not, as under a mixer. */
  rootMotion?: boolean;
}

export interface BakeOptions extends RigOptions {
  /** How far compression may move a joint. The default is 1/10,000 of the skeleton's size, and 0 is exact. */
  tolerance?: number;
}

export interface LayerOptions {
  /** The layer moves only this bone and those below it. The bone faces as in its clip, however the body rocks. */
  bone?: string;
  /** Or it moves only these bones, each by its weight. An empty mask leaves just the morph targets. */
  mask?: Record<string, number>;
  /** Whether it plays additive clips. By default it overrides what lies below. */
  additive?: boolean;
}

export interface EventOptions {
  clip: string;
  /** The type to listen for. */
  name: string;
  /** Seconds into the clip. */
  time: number;
  /** With an end, the event fires twice, with the phases `start` and `end`. */
  end?: number;
}
