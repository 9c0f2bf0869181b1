import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { build, preview } from 'vite';
import { launch, watchedPage } from './support/browser.js';
import { MODELS, needsData, web } from './support/checkout.js';

const settings = { root: join(web, 'demo'), logLevel: 'warn' };
await build(settings);
const [server, browser] = [await preview({ ...settings, preview: { port: 0 } }), await launch()];
after(() => Promise.all([browser.close(), server.close()]));

/** The built page at a phone's width, with its smallest crowd. */
async function open(t) {
  const { page, complaints } = await watchedPage(browser, { viewport: { width: 360, height: 640 } });
  t.after(() => page.close());
  await page.goto(server.resolvedUrls.local[0]);
  await page.locator('#size').fill('0');
  await page.locator('#clips button').first().waitFor();
  const choose = (name, buffer) => page.setInputFiles('#file', { name, mimeType: 'model/gltf-binary', buffer });
  return { page, complaints, choose };
}

test('the demo times every engine, plays a clip on request, and fits a phone', async (t) => {
  const { page, complaints } = await open(t);
  await page.waitForFunction(() => [...document.querySelectorAll('#engines b')].every((time) => time.textContent.endsWith(' ms')));
  await page.locator('#clips button').last().click();
  await page.locator('#clips button[aria-pressed=true]').waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  assert.deepEqual(complaints, []);
});

test('the demo says what is wrong with a file, as text', async (t) => {
  const { page, choose } = await open(t);
  const gltf = (json) => Buffer.from(JSON.stringify({ asset: { version: '2.0' }, ...json }));
  for (const [bytes, reason] of [
    [Buffer.from('hello'), 'not a glTF file'],
    [Buffer.from('glTF\x02\0\0\0'), 'damaged'],
    [gltf({ scenes: [{ nodes: [0] }], nodes: [{}] }), 'no skin'],
  ]) {
    await choose('<img src=x>.glb', bytes);
    assert.match(await page.getByRole('alert').filter({ hasText: reason }).textContent(), /^<img src=x>\.glb cannot be played/);
  }
  assert.equal(await page.locator('img').count(), 0);
});

test("the demo plays a visitor's file, whose names stay text", needsData, async (t) => {
  const { page, complaints, choose } = await open(t);
  await choose('fox.glb', Buffer.from(readFileSync(MODELS.Fox, 'latin1').replace('"Survey"', '"<br/>x"'), 'latin1'));
  await page.getByRole('button', { name: 'Walk', exact: true }).waitFor();
  await page.getByRole('button', { name: '<br/>x' }).click();
  assert.deepEqual(await page.locator('#clips button').allTextContents(), ['<br/>x', 'Walk', 'Run']);
  assert.deepEqual(complaints, []);
});
