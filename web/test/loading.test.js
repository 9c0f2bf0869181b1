import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Accumulator, init } from 'blendlane';

test('each way in which loading fails is named, and it can be tried again', async (t) => {
  assert.throws(() => new Accumulator(1), /await init\(\)/);
  const validate = t.mock.method(WebAssembly, 'validate', () => false);
  await assert.rejects(init(), /needs WebAssembly with SIMD/);
  validate.mock.restore();
  await assert.rejects(init(new URL('missing.wasm', import.meta.url)), /cannot load its module from .*missing\.wasm/);
  await assert.rejects(init(new Uint8Array(8)), /cannot load its module from these bytes/);
  await init();
  assert.equal(new Accumulator(1).channelCount, 1);
});
