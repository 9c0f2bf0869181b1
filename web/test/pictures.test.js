import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { emptyPage, launch } from './support/browser.js';
import { needsData, root } from './support/checkout.js';

const CASTS = [
  ['figure', ['sway', 'bow', 'swell'], {}],
  ['Fox', ['Run', 'Walk', 'Survey'], needsData],
  ['Knight', ['Running_A', '1H_Melee_Attack_Chop', 'Cheer'], needsData],
];

const browser = await launch();
after(() => browser.close());
const folder = join(root, 'target/pictures');
mkdirSync(folder, { recursive: true });

for (const kind of ['WebGL', 'WebGPU']) {
  for (const [name, clips, options] of CASTS) {
    test(`${kind} draws the ${name} as under three.js's mixer, with its light and shadows`, options, async (t) => {
      const { page, complaints } = await emptyPage(browser);
      t.after(() => page.close());
      const { pictures, drawCalls, meshes, ...pixels } = await page.evaluate(
        async (args) => (await import('/test/support/studio.js')).compare(...args),
        [kind, name, clips],
      );
      for (const [label, url] of Object.entries(pictures)) writeFileSync(join(folder, `${kind} ${name} ${label}.png`), url.split(',')[1], 'base64');
      t.diagnostic(`pixels that differ from the mixer's: ${JSON.stringify(pixels)}`);
      assert.deepEqual(complaints, []);
      assert.ok(pixels.empty > 2000, 'the picture is blank');
      assert.ok(pixels.rest > 500, 'the picture shows no pose');
      for (const way of ['attached', 'instanced', 'mixerAgain']) assert.ok(pixels[way] <= pixels.empty / 200, `${way} differs`);
      // Each mesh and its shadow, the ground, and WebGPU's background and output passes.
      assert.ok(drawCalls <= 2 * meshes + 3, `${drawCalls} calls for ${meshes} meshes`);
    });
  }
}
