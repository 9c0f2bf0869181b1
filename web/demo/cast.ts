// A model made ready for the demo: read from a file, sized like a person, and given a rig.

import { Rig } from 'blendlane/three';
import { Box3, LoadingManager, Vector3, type AnimationClip, type Group, type SkinnedMesh, type WebGLRenderer } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import type { Figure } from './figure.js';

const HEIGHT = 1.7;
const MOST_BYTES = 256 * 2 ** 20;
/** The name of the blend that the hero moves with. No clip's name is likely to be this. */
export const GAITS = 'demo: gaits';

export interface Cast {
  model: Group;
  clips: AnimationClip[];
  rig: Rig;
  /** What the hero plays when no button is pressed: `GAITS` if it has any, or else a clip. */
  base: string;
}

export async function readFigure(file: File, renderer: WebGLRenderer): Promise<Figure> {
  if (file.size > MOST_BYTES) throw new Error('it is larger than 256 MB');
  const bytes = await file.arrayBuffer();
  if (!/^(glTF|\s*\{)/.test(new TextDecoder().decode(bytes.slice(0, 64)))) throw new Error('it is not a glTF file');
  // A file must not make the page fetch anything.
  const outside: string[] = [];
  const manager = new LoadingManager().setURLModifier((url) => {
    if (/^(blob|data):/.test(url)) return url;
    outside.push(url);
    return 'data:,';
  });
  const [draco, ktx2] = [new DRACOLoader(), new KTX2Loader().detectSupport(renderer)];
  const loadKtx2 = ktx2.load.bind(ktx2);
  ktx2.load = (url, ...rest) => loadKtx2(manager.resolveURL(url), ...rest);
  const loader = new GLTFLoader(manager).setDRACOLoader(draco).setKTX2Loader(ktx2).setMeshoptDecoder(MeshoptDecoder);
  try {
    const gltf = await loader.parseAsync(bytes, '');
    if (gltf.scenes.length === 0) throw new Error('it has no scene');
    return gltf;
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new Error(outside.length > 0 ? `it needs another file, ${outside[0]}; export it as one GLB` : `it is damaged (${reason})`, { cause });
  } finally {
    draco.dispose();
    ktx2.dispose();
  }
}

export function castOf({ scene: model, animations: clips }: Figure): Cast {
  // This says if there is no skin, which matters more than that there are no clips.
  Rig.fromThree(model, []).dispose();
  if (clips.length === 0) throw new Error('it has a skin, but no animations');

  model.updateMatrixWorld(true);
  const size = new Box3().setFromObject(model, true).getSize(new Vector3());
  const extent = Math.max(size.y, 0.7 * size.x, 0.7 * size.z);
  model.traverse((node) => {
    node.castShadow = node.receiveShadow = true;
    // Each copy would otherwise skin all of its vertices once, to find its own bounds.
    const mesh = node as Partial<SkinnedMesh>;
    if (!mesh.isSkinnedMesh) return;
    mesh.computeBoundingSphere?.();
    if (mesh.boundingSphere) mesh.boundingSphere.radius = Math.max(mesh.boundingSphere.radius, extent / node.getWorldScale(size).x);
  });
  if (extent > 0) model.scale.multiplyScalar(HEIGHT / extent);

  const shortestMatch = (pattern: RegExp): string | undefined =>
    clips.map(({ name }) => name).filter((name) => pattern.test(name)).sort((a, b) => a.length - b.length).at(0);
  const idle = shortestMatch(/idle|survey|stand/i);
  const moving = [/walk/i, /run|jog/i].flatMap((pattern) => shortestMatch(pattern) ?? []);
  if (idle !== undefined && moving.length > 0) {
    try {
      return { model, clips, rig: Rig.fromThree(model, clips, { gaits: { [GAITS]: [idle, ...moving] } }), base: GAITS };
    } catch {
      // The names were only a guess. A fault of the file itself comes up again below.
    }
  }
  const rig = Rig.fromThree(model, clips);
  return { model, clips, rig, base: idle ?? rig.clips[0] };
}

export function disposeCast({ model, rig }: Cast): void {
  rig.dispose();
  model.traverse((node) => {
    const { geometry, material } = node as Partial<SkinnedMesh>;
    geometry?.dispose();
    for (const own of [material ?? []].flat()) {
      for (const value of Object.values(own) as { isTexture?: boolean; dispose(): void }[]) if (value?.isTexture) value.dispose();
      own.dispose();
    }
  });
}
