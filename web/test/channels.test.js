import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Accumulator, Plan, init } from 'blendlane';

await init();
const BATCHES = [
  { mode: 'absolute', channels: [0, 1, 1] },
  { mode: 'additive', channels: [1] },
];
const VALUES = [100, 200, 400, 50];

test('an accumulator blends its batches, and is then empty', () => {
  const [accumulator, out] = [new Accumulator(3), new Float32Array(3)];
  accumulator.add('absolute', [0, 1, 1], [100, 200, 400], [0.5, 1, 1]);
  accumulator.add('additive', Uint16Array.of(1), Float32Array.of(50));
  accumulator.combine([10, 20, 30], out);
  assert.deepEqual([...out], [55, 350, 30]);
  accumulator.combine(out, out);
  assert.deepEqual([...out], [55, 350, 30]);
});

test('a plan takes each form of weights', () => {
  const [plan, out] = [new Plan(3, BATCHES), new Float32Array(3)];
  for (const [weights, expected] of [
    [1, [100, 350, 30]],
    [{ perBatch: [1, 0.5] }, [100, 325, 30]],
    [[0.5, 1, 0, 2], [55, 300, 30]],
  ]) {
    plan.run(VALUES, weights, [10, 20, 30], out);
    assert.deepEqual([...out], expected);
  }
});

test('a packed plan gives the same results in its own order', () => {
  const [{ plan, inputs, channels }, out] = [new Plan(3, BATCHES).packed(), new Float32Array(3)];
  const inOrder = (order, items) => [...order].map((at) => items[at]);
  plan.run(inOrder(inputs, VALUES), 1, inOrder(channels, [10, 20, 30]), out);
  assert.deepEqual([...out], inOrder(channels, [100, 350, 30]));
});

test('bad input is named, and changes nothing', () => {
  const [accumulator, out] = [new Accumulator(2), new Float32Array(2)];
  accumulator.add('absolute', [0], [7]);
  assert.throws(() => accumulator.add('absolute', [0, 2], [1, 1]), /`channels\[1\]` is 2/);
  assert.throws(() => accumulator.add('absolute', [65_536], [1]), /channels\[0\] is 65536/);
  assert.throws(() => accumulator.add('absolute', [0, 1], [1]), /values/);
  assert.throws(() => accumulator.add('average', [0], [1]), /no mode "average"/);
  assert.throws(() => accumulator.combine([0], out), /initial has 1 values/);
  assert.throws(() => new Accumulator(70_000), /65,?535/);
  assert.throws(() => new Plan(-1, []), /not a count/);
  accumulator.combine([0, 3], out);
  assert.deepEqual([...out], [7, 3]);
  accumulator.dispose();
  assert.throws(() => accumulator.combine([0, 3], out), /accumulator has been disposed/);
});
