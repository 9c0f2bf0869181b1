// A small model with one of everything, for Node and for the browser.

import * as THREE from 'three';

const turn = (x, y, z) => new THREE.Quaternion().setFromEuler(new THREE.Euler(x, y, z)).toArray();
const turns = (bone, seconds, ...angles) =>
  new THREE.QuaternionKeyframeTrack(`${bone}.quaternion`, angles.map((_, at) => (seconds * at) / (angles.length - 1)), angles.flatMap((own) => turn(...own)));
const stride = (name, seconds, way, swing) =>
  new THREE.AnimationClip(name, seconds, [
    new THREE.VectorKeyframeTrack('root.position', [0, seconds], [0, 0, 0, 0, 0, way]),
    turns('middle', seconds, [0, 0, 0], [swing, 0, 0], [0, 0, 0], [-swing, 0, 0], [0, 0, 0]),
  ]);

/** A column along `bones`, each of which is a unit long. */
function column(name, bones, radius, x) {
  const geometry = new THREE.CylinderGeometry(radius, radius, bones.length, 10, 4 * bones.length).translate(x, bones.length / 2, 0);
  const places = geometry.getAttribute('position');
  const heights = Array.from({ length: places.count }, (_, at) => THREE.MathUtils.clamp(places.getY(at) - 0.5, 0, bones.length - 1.001));
  geometry.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(heights.flatMap((y) => [y | 0, (y | 0) + 1, 0, 0]), 4));
  geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(heights.flatMap((y) => [1 - (y % 1), y % 1, 0, 0]), 4));
  geometry.morphTargetsRelative = true;
  geometry.morphAttributes.position = [new THREE.Float32BufferAttribute(heights.flatMap((_, at) => [places.getX(at) - x, 0, places.getZ(at)]), 3)];
  const mesh = new THREE.SkinnedMesh(geometry, new THREE.MeshStandardMaterial({ color: x ? 'teal' : 'orange' }));
  mesh.name = name;
  return mesh;
}

export function figure() {
  const [scene, armature] = [new THREE.Group(), new THREE.Group()];
  const bones = ['root', 'middle', 'top'].map((name) => Object.assign(new THREE.Bone(), { name }));
  armature.name = 'armature';
  armature.add(bones[0].add(bones[1].translateY(1).add(bones[2].translateY(1))));
  const hat = new THREE.Mesh(new THREE.ConeGeometry(0.5, 0.5), new THREE.MeshStandardMaterial({ color: 'crimson' }));
  hat.name = 'hat';
  bones[2].add(hat.translateY(1.2));
  const skins = [bones, bones.slice(0, 2)].map((own, at) => [column(['body', 'fin'][at], own, 0.25 - 0.1 * at, 0.6 * at), own]);
  scene.add(armature, ...skins.map(([mesh]) => mesh)).updateMatrixWorld();
  for (const [mesh, own] of skins) mesh.bind(new THREE.Skeleton(own));

  const nod = new THREE.AnimationClip('nod', 1, [
    turns('top', 1, [0, 0, 0], [0.6, 0, 0], [0, 0, 0]),
    new THREE.VectorKeyframeTrack('top.scale', [0, 0.5, 1], [1, 1, 1, 1.5, 1, 1, 1, 1, 1]),
  ]);
  const animations = [
    new THREE.AnimationClip('sway', 2, [turns('middle', 2, [0, 0, 0], [0, 0.3, 0.9], [0, 0, 0]), turns('top', 2, [0, 0, 0], [0.5, 0, 0.5], [0, 0, 0])]),
    new THREE.AnimationClip('bow', 1, [turns('middle', 1, [0, 0, 0], [1.2, 0, 0]), turns('top', 1, [0, 0, 0], [0, 0, -0.8])]),
    new THREE.AnimationClip('swell', 1, [
      turns('middle', 1, [0, 0, -0.5], [0, 0, -0.7]),
      new THREE.NumberKeyframeTrack('body.morphTargetInfluences', [0, 1], [0, 2]),
    ]),
    new THREE.AnimationClip('fade', 1, [
      new THREE.NumberKeyframeTrack('hat.material.opacity', [0, 1], [1, 0]),
      new THREE.BooleanKeyframeTrack('hat.visible', [0, 0.5], [true, false]),
    ]),
    stride('walk', 1, 1, 0.3),
    stride('run', 0.5, 2, 0.6),
    THREE.AnimationUtils.makeClipAdditive(nod),
  ];
  return { scene, animations };
}
