// A small robot, with its clips, made from formulas.

import {
  AnimationClip,
  Bone,
  CapsuleGeometry,
  Color,
  Euler,
  Float32BufferAttribute,
  Group,
  MeshStandardMaterial,
  Quaternion,
  QuaternionKeyframeTrack,
  Skeleton,
  SkinnedMesh,
  SphereGeometry,
  Uint16BufferAttribute,
  Vector3,
  VectorKeyframeTrack,
  type BufferGeometry,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

export interface Figure {
  scene: Group;
  animations: AnimationClip[];
}

type Triple = [number, number, number];
type Side = 'L' | 'R';

const { PI, sin, cos, abs, max } = Math;
const [TURN, THIGH, SHIN, ANKLE] = [2 * PI, 0.33, 0.33, 0.07];
const STANDING = ANKLE + 0.97 * (THIGH + SHIN);
const SIDES: [Side, number][] = [['L', 1], ['R', -1]];
const [SHELL, TRIM, DARK, GLOW] = ['#f4f1ea', '#14a38b', '#273043', '#ffd166'];

export function robot(): Figure {
  const [scene, bones, parts] = [new Group(), [] as Bone[], [] as BufferGeometry[]];
  const bone = (name: string, parent: Group | Bone, ...place: Triple): Bone => {
    const own = new Bone();
    own.name = name;
    own.position.set(...place);
    parent.add(own);
    bones.push(own);
    return own;
  };
  const cover = (own: Bone, color: string, shape: BufferGeometry, ...place: Triple): void => {
    const { count } = shape.getAttribute('position');
    const each = (values: number[]): number[] => Array.from({ length: count }, () => values).flat();
    shape.translate(...own.localToWorld(new Vector3(...place)).toArray()).deleteAttribute('uv');
    shape.setAttribute('color', new Float32BufferAttribute(each(new Color(color).toArray()), 3));
    shape.setAttribute('skinIndex', new Uint16BufferAttribute(each([bones.indexOf(own), 0, 0, 0]), 4));
    shape.setAttribute('skinWeight', new Float32BufferAttribute(each([1, 0, 0, 0]), 4));
    parts.push(shape);
  };
  const limb = (radius: number, length: number): BufferGeometry => new CapsuleGeometry(radius, length, 2, 7);
  const ball = (radius: number, detail = 4): BufferGeometry => new SphereGeometry(radius, Math.round(1.5 * detail), detail);

  const hips = bone('hips', scene, 0, ANKLE + THIGH + SHIN, 0);
  const spine = bone('spine', hips, 0, 0.1, 0);
  const chest = bone('chest', spine, 0, 0.16, 0);
  const head = bone('head', chest, 0, 0.25, 0);
  const aerial = bone('aerial', head, 0, 0.36, 0);
  cover(hips, DARK, ball(0.15, 5).scale(1.1, 0.75, 0.85), 0, 0.03, 0);
  cover(spine, DARK, limb(0.09, 0.08), 0, 0.05, 0);
  cover(chest, TRIM, ball(0.22, 8).scale(1, 1, 0.8), 0, 0.04, 0);
  cover(head, SHELL, ball(0.22, 9).scale(1.1, 0.92, 1), 0, 0.18, 0);
  cover(head, DARK, ball(0.17, 7).scale(1.1, 0.6, 0.8), 0, 0.18, 0.105);
  cover(aerial, DARK, new CapsuleGeometry(0.012, 0.12, 1, 4), 0, 0.06, 0);
  cover(aerial, GLOW, ball(0.04), 0, 0.15, 0);
  for (const [side, x] of SIDES) {
    const arm = bone(`arm${side}`, chest, 0.25 * x, 0.13, 0);
    const forearm = bone(`forearm${side}`, arm, 0, -0.23, 0);
    const thigh = bone(`thigh${side}`, hips, 0.1 * x, 0, 0);
    const shin = bone(`shin${side}`, thigh, 0, -THIGH, 0);
    const foot = bone(`foot${side}`, shin, 0, -SHIN, 0);
    cover(head, GLOW, ball(0.033).scale(1, 1.3, 0.6), 0.07 * x, 0.185, 0.225);
    cover(arm, SHELL, limb(0.055, 0.18), 0, -0.1, 0);
    cover(forearm, SHELL, limb(0.05, 0.14), 0, -0.09, 0);
    cover(forearm, TRIM, ball(0.068), 0, -0.23, 0);
    cover(thigh, SHELL, limb(0.072, 0.24), 0, -0.17, 0);
    cover(shin, SHELL, limb(0.062, 0.24), 0, -0.15, 0);
    cover(foot, TRIM, limb(0.07, 0.12).rotateX(PI / 2), 0, 0, 0.04);
  }
  const mesh = new SkinnedMesh(mergeGeometries(parts), new MeshStandardMaterial({ vertexColors: true, roughness: 0.55 }));
  scene.add(mesh);
  mesh.bind(new Skeleton(bones));
  return { scene, animations: CLIPS.map(([name, seconds, pose]) => clipOf(name, seconds, bones, pose)) };
}

/** The hips' place, each ankle's height and reach forward, and the other bones' Euler angles. */
interface Pose {
  hips: Triple;
  feet?: Record<Side, [number, number]>;
  turns: Record<string, Triple>;
}

/** @param planted The share of the cycle for which a foot is down. */
function gait(stride: number, planted: number, lift: number, lean: number): (phase: number) => Pose {
  const foot = (phase: number): [number, number] => {
    const swing = ((phase % 1) - planted) / (1 - planted);
    return swing < 0 ? [0, stride * (0.5 - (phase % 1) / planted)] : [lift * sin(PI * swing), -0.5 * stride * cos(PI * swing)];
  };
  return (phase) => {
    const [swing, bob] = [cos(TURN * phase), cos(2 * TURN * (phase - planted / 2))];
    const arm = (sign: number): Triple => [sign * swing * (0.45 + 1.6 * lean), 0, sign * 0.14];
    return {
      hips: [0, STANDING - 0.045 - 0.12 * lean + bob * (planted > 0.5 ? 0.018 : -0.035), 0],
      feet: { L: foot(phase), R: foot(phase + 0.5) },
      turns: {
        spine: [lean, 0, 0],
        chest: [0, 0.16 * swing, 0],
        head: [-0.7 * lean, -0.14 * swing, 0],
        aerial: [-lean + 0.25 * sin(2 * TURN * phase), 0, 0],
        armL: arm(1),
        armR: arm(-1),
        forearmL: [-0.35 - 4 * lean, 0, 0],
        forearmR: [-0.35 - 4 * lean, 0, 0],
      },
    };
  };
}

/** Rises from 0 to 1 at the start of a clip, and falls again at its end. */
const held = (phase: number): number => sin(0.5 * PI * Math.min(5 * phase, 5 - 5 * phase, 1)) ** 2;
const standing = (turns: Pose['turns'], hips: Triple = [0, STANDING, 0]): Pose => ({
  hips,
  turns: { armL: [0, 0, 0.14], armR: [0, 0, -0.14], forearmL: [-0.25, 0, 0], forearmR: [-0.25, 0, 0], ...turns },
});

const CLIPS: [string, number, (phase: number) => Pose][] = [
  ['Idle', 3, (t) => standing({ head: [0, 0.35 * sin(TURN * t), 0], chest: [0.03 * sin(2 * TURN * t), 0, 0] }, [0, STANDING - 0.006 * (1 - cos(2 * TURN * t)), 0])],
  ['Walk', 0.9, gait(0.54, 0.58, 0.09, 0.04)],
  ['Run', 0.56, gait(0.62, 0.3, 0.26, 0.26)],
  ['Wave', 2, (t) => standing({
    armR: [0, 0, -0.14 - 2.1 * held(t)],
    forearmR: [-0.25, 0, held(t) * (-0.5 + 0.5 * sin(4 * TURN * t))],
    head: [0, 0, -0.18 * held(t)],
    chest: [0, 0, -0.08 * held(t)],
  })],
  ['Jump', 1.1, (t) => {
    const [air, crouch] = [max(1 - ((t - 0.5) / 0.25) ** 2, 0), abs(t - 0.5) > 0.25 ? sin(2 * TURN * t) ** 2 : 0];
    const arm = (sign: number): Triple => [0.7 * crouch, 0, sign * (0.14 + 2.3 * air)];
    const pose = standing({ spine: [0.5 * crouch, 0, 0], armL: arm(1), armR: arm(-1) }, [0, STANDING + 0.6 * air - 0.2 * crouch, 0]);
    return { ...pose, feet: { L: [0.75 * air, -0.08 * air], R: [0.75 * air, -0.08 * air] } };
  }],
  ['Dance', 1.6, (t) => {
    const [sway, beat] = [sin(TURN * t), sin(2 * TURN * t) ** 2];
    return standing({
      spine: [0, 0.4 * sway, 0.14 * sway],
      head: [0.25 * beat, 0, -0.2 * sway],
      aerial: [0.5 * beat, 0, 0],
      armL: [-0.4, 0, 1.3 + sway],
      armR: [-0.4, 0, -1.3 + sway],
      forearmL: [-1.2 + 0.7 * beat, 0, 0],
      forearmR: [-1.2 + 0.7 * beat, 0, 0],
    }, [0, STANDING - 0.1 * beat, 0]);
  }],
  ['Bow', 2.2, (t) => standing({
    spine: [0.6 * held(t), 0, 0],
    chest: [0.35 * held(t), 0, 0],
    armR: [-0.8 * held(t), 0.9 * held(t), -0.14],
    forearmR: [-0.25 - 1.2 * held(t), 0, 0],
    armL: [0.6 * held(t), 0, 0.14 + 0.5 * held(t)],
  }, [0, STANDING - 0.02 * held(t), -0.08 * held(t)])],
];

function clipOf(name: string, seconds: number, bones: Bone[], poseAt: (phase: number) => Pose): AnimationClip {
  const steps = Math.round(40 * seconds);
  const phases = Array.from({ length: steps + 1 }, (_, step) => step / steps);
  const [times, poses] = [phases.map((phase) => phase * seconds), phases.map(poseAt).map(withLegs)];
  const rotations = bones.map(({ name: bone }) => {
    const values = poses.flatMap(({ turns }) => new Quaternion().setFromEuler(new Euler(...(turns[bone] ?? [0, 0, 0]))).toArray());
    return new QuaternionKeyframeTrack(`${bone}.quaternion`, times, values);
  });
  return new AnimationClip(name, seconds, [new VectorKeyframeTrack('hips.position', times, poses.flatMap(({ hips }) => hips)), ...rotations]);
}

/** Bends each leg so that its foot is where the pose wants it, and flat. */
function withLegs({ hips, feet = { L: [0, 0], R: [0, 0] }, turns }: Pose): Pose {
  for (const [side] of SIDES) {
    const [down, forward] = [hips[1] - ANKLE - feet[side][0], feet[side][1] - hips[2]];
    const [aim, bend] = [-Math.atan2(forward, down), Math.acos(Math.min(Math.hypot(down, forward) / (THIGH + SHIN), 1))];
    turns[`thigh${side}`] = [aim - bend, 0, 0];
    turns[`shin${side}`] = [2 * bend, 0, 0];
    turns[`foot${side}`] = [-aim - bend, 0, 0];
  }
  return { hips, turns };
}
