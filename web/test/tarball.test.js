// Uses the packed package from an empty project outside the checkout.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { build, createServer, preview } from 'vite';
import { launch, watchedPage } from './support/browser.js';
import { MODELS, needsData, web } from './support/checkout.js';

const project = mkdtempSync(join(tmpdir(), 'blendlane-'));
after(() => rmSync(project, { recursive: true }));
const run = (program, ...args) => execFileSync(program, args, { cwd: project, encoding: 'utf8', stdio: 'pipe' });
const write = (name, text) => writeFileSync(join(project, name), text);
const install = (...packages) => run('npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...packages);

write('package.json', '{ "type": "module" }');
install(`./${run('npm', 'pack', '--ignore-scripts', '--silent', web).trim()}`);

test('the root works in Node without three.js', () => {
  write('channels.js', `
    import { Plan, init } from 'blendlane';
    await init();
    const out = new Float32Array(1);
    new Plan(1, [{ mode: 'absolute', channels: [0, 0] }]).run([1, 4], 1, [0], out);
    console.log(out[0]);`);
  assert.equal(run(process.execPath, 'channels.js'), '2.5\n');
});

test("under Vite's server and in its build, models play as under a mixer", async (t) => {
  const { devDependencies } = JSON.parse(readFileSync(join(web, 'package.json')));
  install(`three@${devDependencies.three}`, `@types/three@${devDependencies['@types/three']}`);
  const names = needsData.skip ? [] : ['Knight', 'Fox', 'snake'];
  mkdirSync(join(project, 'public'));
  for (const name of names) copyFileSync(MODELS[name], join(project, 'public', `${name}.glb`));
  for (const name of ['figure.js', 'vertices.js']) copyFileSync(join(web, 'test/support', name), join(project, name));
  write('index.html', '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>');
  write('main.js', `
    import { Crowd, Rig, init } from 'blendlane/three';
    import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
    import { clone } from 'three/addons/utils/SkeletonUtils.js';
    import { figure } from './figure.js';
    import { farthest, sizeOf, underMixer } from './vertices.js';
    await init();
    const files = await Promise.all(${JSON.stringify(names)}.map((name) => new GLTFLoader().loadAsync(name + '.glb')));
    window.shares = [figure(), ...files].map(({ scene, animations }) => {
      const crowd = new Crowd(Rig.fromThree(scene, animations));
      const { model } = crowd.attach(clone(scene)).play(animations[0].name);
      crowd.update(0.4);
      return [underMixer(scene, animations[0], 0.4), scene].map((other) => farthest(model, other) / sizeOf(scene));
    });`);

  const [settings, browser] = [{ root: project, logLevel: 'error', server: { port: 0 }, preview: { port: 0 } }, await launch()];
  await build(settings);
  const servers = [await (await createServer(settings)).listen(), await preview(settings)];
  t.after(() => Promise.all([browser, ...servers].map((own) => own.close())));
  for (const server of servers) {
    const { page, complaints } = await watchedPage(browser);
    await page.goto(server.resolvedUrls.local[0]);
    const failure = page.waitForEvent('pageerror').then((error) => assert.fail(error), () => undefined);
    const shares = await (await Promise.race([page.waitForFunction(() => window.shares), failure])).jsonValue();
    assert.deepEqual(complaints, []);
    assert.equal(shares.length, 1 + names.length);
    for (const [fromMixer, fromRest] of shares) assert.ok(fromMixer < 0.002 && fromRest > 0.01, JSON.stringify(shares));
  }
});

test('its declarations check a strict program', () => {
  write('typed.ts', `
    import { Crowd, Rig, type CharacterEvent } from 'blendlane/three';
    import { Group } from 'three';
    const hero = new Crowd(Rig.fromThree(new Group(), [])).attach(new Group()).play('Run', { fade: 0.2 });
    hero.addEventListener('finished', (event: CharacterEvent) => event.target.stop());
    // @ts-expect-error A fade is a number.
    hero.play('Run', { fade: 'slow' });`);
  const tsc = join(web, 'node_modules/typescript/bin/tsc');
  assert.equal(run(process.execPath, tsc, '--strict', '--noEmit', '--module', 'nodenext', 'typed.ts'), '');
});
