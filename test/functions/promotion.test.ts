import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { afterChoice, afterRefit, obstacleTo } from '../../functions/models/promotion.ts';

// Single letters stand for versions and times, as both only have to sort.
const candidate = (version, changes = {}) => ({
  version,
  run: `run ${version}`,
  startedAt: version,
  gate: { passed: true, reasons: [] },
  firstModel: false,
  ...changes,
});
const refitted = (...candidates) => candidates.reduce((current, next) => afterRefit(current, next, 'z'), undefined);
const choice = (version, at, more = {}) => ({ version, by: 'someone', at, ...more });

test('whatever order refits finish in, and however often, the newest that passed is current', async () => {
  const finishes = fc.array(fc.constantFrom(...'abcdef'), { minLength: 1, maxLength: 12 });
  await fc.assert(
    fc.property(finishes, fc.subarray([...'abcdef']), (order, failing) => {
      const gateOf = (version) => ({ passed: !failing.includes(version), reasons: [] });
      const current = refitted(...order.map((version) => candidate(version, { gate: gateOf(version) })));
      const passed = order.filter((version) => !failing.includes(version));
      expect(current?.version).toBe(passed.sort().at(-1));
      const promoted = current?.history.map(({ version }) => version) ?? [];
      expect(promoted).toEqual([...new Set(promoted)]);
    }),
    { seed: 1 },
  );
});

test('a model fitted only for want of one displaces none', () => {
  expect(refitted(candidate('a'), candidate('b', { firstModel: true })).version).toBe('a');
});

test('a retried refit does not undo a rollback, even one that is not pinned', () => {
  const rolledBack = afterChoice(refitted(candidate('a'), candidate('b')), choice('a', 'c', { pinned: false }));
  expect(afterRefit(rolledBack, candidate('b'), 'd')).toBe(rolledBack);
});

test('a refit waits where someone chose a model after it began', () => {
  const chosen = afterChoice(refitted(candidate('a')), choice('b', 'd'));
  expect(obstacleTo(candidate('c'), chosen)).toMatchObject({ outcome: 'waiting' });
  expect(obstacleTo(candidate('e'), chosen)).toBeUndefined();
});

test('a pin outlasts a repeated request and a step part of the way forward, and ends with a newer model', () => {
  const pinned = afterChoice(refitted(candidate('a'), candidate('b'), candidate('c')), choice('a', 'd'));
  expect(pinned.pinned).toBe(true);
  expect(afterChoice(pinned, choice('a', 'e'))).toBe(pinned);
  expect(afterChoice(pinned, choice('b', 'e')).pinned).toBe(true);
  expect(afterChoice(pinned, choice('f', 'g')).pinned).toBe(false);
});
