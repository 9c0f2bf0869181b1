// What the tests take from the rest of the repository, and from the data folder.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

export const web = fileURLToPath(new URL('../..', import.meta.url));
export const root = join(web, '..');

const data = process.env.BLENDLANE_DATA;
/** The options of a test that reads real models. */
export const needsData = { skip: !data && 'BLENDLANE_DATA names no data folder' };
export const MODELS = Object.fromEntries(
  Object.entries({ Knight: 'game/Knight.glb', Fox: 'gltf/Fox.glb', snake: 'game/snake.glb', bird: 'game/bird.glb' }).map(([name, path]) => [
    name,
    join(data ?? '', 'data', path),
  ]),
);

/**
 * A GLB file without its pictures, which Node cannot decode.
 * @param {string} path
 */
export function loadModel(path) {
  Object.assign(globalThis, { self: globalThis });
  const loader = new GLTFLoader().register(() => ({ name: 'no pictures', loadTexture: () => /** @type {never} */ (Promise.resolve(null)) }));
  return loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, '');
}

/**
 * Builds and runs one of the workspace's programs, and gives what it prints.
 * @param {string} program
 * @param {string[]} args
 */
export function native(program, ...args) {
  // With these targets, Cargo reuses what `cargo test --workspace` has built.
  execFileSync('cargo', ['build', '--quiet', '--workspace', '--examples', '--bins'], { cwd: root });
  return execFileSync(join(root, 'target/debug', program), args, { encoding: 'utf8', stdio: 'pipe' });
}
