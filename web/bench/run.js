// Races blendlane against three.js's mixer on 1,000 Foxes. Name `node` or `chromium` to run one half.
// With `--check`, it only checks that every contestant gives the same matrices.

import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { emptyPage, launch } from '../test/support/browser.js';
import { MODELS, loadModel, needsData, web } from '../test/support/checkout.js';
import { COUNT, WORKLOADS, contestants } from './contestants.js';

const [WARM_UP, PASSES, FRAMES] = [4, 15, 10];
const wanted = process.argv.slice(2);
if (needsData.skip) {
  console.error(`The benchmark reads the Fox, but ${needsData.skip}. See docs/development.md.`);
  process.exit(1);
}

/**
 * Prints each contestant's median time. They take turns, so that all meet the same noise.
 * @param {string} title
 * @param {string[]} names
 * @param {(name: string) => number | Promise<number>} time The milliseconds that `FRAMES` frames take.
 */
async function race(title, names, time) {
  const times = names.map(() => /** @type {number[]} */ ([]));
  for (let pass = 0; pass < WARM_UP + PASSES; pass++) {
    for (const [at, name] of names.entries()) times[at].push((await time(name)) / FRAMES);
  }
  const medians = times.map((own) => own.slice(WARM_UP).sort((a, b) => a - b)[PASSES >> 1]);
  console.log(`\n${title}`);
  medians.forEach((own, at) => console.log(`  ${names[at].padEnd(16)} ${own.toFixed(2).padStart(7)} ms ${(medians[0] / own).toFixed(1).padStart(6)}x`));
}

/** @param {Awaited<ReturnType<typeof contestants>>} entered */
function checkAnswers(entered) {
  const answers = Object.values(entered).map(({ update, finish }) => {
    for (let frame = 0; frame < 50; frame++) update();
    return Array.from(finish());
  });
  // The mixer blends along arcs, one clip after another. The Fox is 155 units long.
  const isNear = (/** @type {number[]} */ own) => answers[0].every((number, at) => Math.abs(number - own[at]) < (at % 16 < 12 ? 0.05 : 1.5));
  Object.keys(entered).forEach((name, at) => assert.ok(isNear(answers[at]), `${name} gives other matrices`));
}

/** @param {string} workload */
async function inNode(workload) {
  const entered = await contestants(await loadModel(MODELS.Fox), workload);
  checkAnswers(entered);
  if (wanted.includes('--check')) return;
  await race(`Node, to the bone matrices, ${workload}`, Object.keys(entered), (name) => {
    const start = performance.now();
    for (let frame = 0; frame < FRAMES; frame++) {
      entered[name].update();
      entered[name].finish();
    }
    return performance.now() - start;
  });
}

/** @param {string} workload */
async function inChromium(workload) {
  const browser = await launch();
  try {
    const { page, complaints } = await emptyPage(browser);
    const session = await page.context().newCDPSession(page);
    await session.send('Performance.enable');
    const threadTime = async () => (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'ThreadTime')?.value ?? NaN;
    const script = await page.evaluateHandle((path) => import(path), '/bench/page.js');
    await script.evaluate((own, workload) => own.prepare(workload), workload);
    await race(`Chromium, the main thread's time with render, ${workload}`, ['three.js mixers', 'attached', 'instanced'], async (name) => {
      const start = await threadTime();
      const calls = await script.evaluate((own, args) => own.draw(...args), [name, FRAMES]);
      const spent = (await threadTime()) - start;
      assert.equal(calls, name === 'instanced' ? 1 : COUNT);
      await script.evaluate((own) => own.drain());
      return 1000 * spent;
    });
    assert.deepEqual(complaints, []);
  } finally {
    await browser.close();
  }
}

for (const workload of Object.keys(WORKLOADS)) {
  if (!wanted.includes('chromium')) await inNode(workload);
  if (wanted.length === 0 || wanted.includes('chromium')) await inChromium(workload);
}

const files = readdirSync(join(web, 'dist'), { recursive: true, encoding: 'utf8' });
const sizes = ['.wasm', '.js'].map((ending) => {
  const bytes = Buffer.concat(files.filter((name) => name.endsWith(ending)).map((name) => readFileSync(join(web, 'dist', name))));
  return `${ending} ${Math.round(gzipSync(bytes, { level: 9 }).length / 1000)} KB`;
});
console.log(`\nGzipped: ${sizes.join(', ')}`);
