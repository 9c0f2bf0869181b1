// Builds the WebAssembly module into an empty `dist`. `tsc` then adds the scripts.

import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const TARGET = 'wasm32-unknown-unknown';
const web = fileURLToPath(new URL('..', import.meta.url));
const [root, dist] = [join(web, '..'), join(web, 'dist')];

/**
 * Whether the `rustc` on this search path has the target's standard library.
 * @param {string} path
 */
function hasTarget(path) {
  const { stdout } = spawnSync('rustc', ['--print', 'target-libdir', '--target', TARGET], { env: { ...process.env, PATH: path } });
  return existsSync(String(stdout).trim());
}

const usual = process.env.PATH ?? '';
const path = [usual, join(homedir(), '.cache/blendlane/oldest-rust/bin') + delimiter + usual].find(hasTarget);
if (!path) {
  console.error(`The build needs Rust with its ${TARGET} target. Get Rust from https://rustup.rs, and run:

    rustup target add ${TARGET}

Without rustup, .ci/setup in the repository's root installs a Rust that has it.`);
  process.exit(1);
}

const flags = [
  '-Ctarget-feature=+simd128',
  '--cfg=blendlane_web',
  // The kernels come in vectors already, so these passes would only enlarge the code that runs once.
  '-Cno-vectorize-loops',
  '-Cllvm-args=-unroll-runtime=false -unroll-allow-partial=false',
  // Panic messages would otherwise carry the builder's folders.
  `--remap-path-prefix=${homedir()}=`,
];
const targets = join(root, 'target/npm');
execFileSync('cargo', ['build', '--locked', '-p', 'blendlane-web', '--profile', 'web', '--target', TARGET, '--target-dir', targets], {
  cwd: root,
  stdio: 'inherit',
  env: { ...process.env, PATH: path, CARGO_ENCODED_RUSTFLAGS: flags.join('\x1f') },
});

rmSync(dist, { recursive: true, force: true });
mkdirSync(dist);
const [optimiser, built] = [join(web, 'node_modules/binaryen/bin/wasm-opt'), join(targets, TARGET, 'web/blendlane_web.wasm')];
execFileSync(process.execPath, [optimiser, '-Os', '--strip-producers', built, '-o', join(dist, 'blendlane.wasm')], { stdio: 'inherit' });
for (const licence of ['LICENSE-APACHE', 'LICENSE-MIT']) copyFileSync(join(root, licence), join(dist, licence));
