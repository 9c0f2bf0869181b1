// Runs in the browser. Draws the same scene with mixers and with blendlane, and counts what differs.

import { Crowd, Rig, init } from 'blendlane/three';
import { Accumulator } from '../../dist/index.js';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { figure } from './figure.js';

const [WIDTH, HEIGHT] = [360, 200];
/** Of 255. A wrong normal or a missing shadow differs by far more. */
const SAME_COLOUR = 12;

async function newRenderer(kind) {
  const Renderer = kind === 'WebGL' ? THREE.WebGLRenderer : (await import('three/webgpu')).WebGPURenderer;
  const renderer = new Renderer();
  await renderer.init?.();
  if (kind === 'WebGPU' && !renderer.backend.isWebGPUBackend) throw new Error('the renderer fell back to WebGL');
  renderer.setSize(WIDTH, HEIGHT);
  renderer.shadowMap.enabled = true;
  return renderer;
}

function newScene() {
  const [scene, sun] = [new THREE.Scene(), new THREE.DirectionalLight('white', 3)];
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(20, 20).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial({ color: 'gray' }));
  sun.position.set(3, 4, 2);
  sun.shadow.normalBias = 0.05;
  sun.castShadow = ground.receiveShadow = true;
  scene.background = new THREE.Color('white');
  return scene.add(sun, ground, new THREE.AmbientLight('white', 0.5));
}

/** How many pixels differ, for each pair of pictures that matters. */
export async function compare(kind, name, clipNames) {
  await init();
  const { scene: model, animations } = name === 'figure' ? figure() : await new GLTFLoader().loadAsync(`/models/${name}`);
  const [renderer, camera] = [await newRenderer(kind), new THREE.PerspectiveCamera(35, WIDTH / HEIGHT)];
  camera.position.set(0, 2.5, 5.5);
  camera.lookAt(0, 0.6, 0);
  const context = Object.assign(document.createElement('canvas'), { width: WIDTH, height: HEIGHT }).getContext('2d', { willReadFrequently: true });
  const pictures = {};
  const draw = async (label, ...objects) => {
    const scene = newScene();
    for (const object of objects) scene.add(object);
    // WebGPU's renderer updates skeletons and shadows once for each of the browser's frames.
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    renderer.render(scene, camera);
    context.drawImage(renderer.domElement, 0, 0);
    pictures[label] = context.canvas.toDataURL();
    return context.getImageData(0, 0, WIDTH, HEIGHT).data;
  };

  model.updateMatrixWorld();
  const scale = 1.6 / Math.max(...new THREE.Box3().setFromObject(model, true).getSize(new THREE.Vector3()));
  model.traverse((node) => (node.castShadow = node.receiveShadow = true));
  const clips = clipNames.map((clip) => THREE.AnimationClip.findByName(animations, clip));
  const copies = () =>
    clips.map((_, at) => {
      const copy = clone(model);
      copy.position.x = 1.9 * (at - 1);
      copy.rotation.y = 0.4 + at;
      copy.scale.setScalar(scale);
      copy.updateMatrix();
      return copy;
    });
  const seconds = 0.37;

  const [empty, rest, mixed] = [await draw('empty'), await draw('rest', ...copies()), copies()];
  mixed.forEach((copy, at) => new THREE.AnimationMixer(copy).clipAction(clips[at]).play().getMixer().update(seconds));
  const expected = await draw('mixer', ...mixed);

  const crowd = new Crowd(Rig.fromThree(model, clips));
  const attached = copies().map((copy, at) => crowd.attach(copy).play(clips[at]).model);
  const group = await crowd.instanced(model, { capacity: 50, renderer });
  copies().forEach((copy, at) => group.spawn().setMatrix(copy.matrix).play(clips[at]));
  await draw('first frame', group, ...attached);
  crowd.update(seconds);
  // These make the module's memory grow between the update and the drawing.
  const ballast = Array.from({ length: 20 }, () => new Accumulator(65_535));
  const drawn = { empty, rest, attached: await draw('attached', ...attached), instanced: await draw('instanced', group) };
  const { calls, drawCalls = calls } = renderer.info.render;
  // The instanced crowd has changed the materials, which the mixers' models share.
  drawn.mixerAgain = await draw('mixer again', ...mixed);
  for (const owner of [crowd, renderer, ...ballast]) owner.dispose();

  const differing = (pixels) => {
    let count = 0;
    for (let at = 0; at < pixels.length; at += 4) count += [0, 1, 2].some((part) => Math.abs(pixels[at + part] - expected[at + part]) > SAME_COLOUR);
    return count;
  };
  const counts = Object.fromEntries(Object.entries(drawn).map(([label, pixels]) => [label, differing(pixels)]));
  return { ...counts, drawCalls, meshes: model.getObjectsByProperty('isMesh', true).length, pictures };
}
