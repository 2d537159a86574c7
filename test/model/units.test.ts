import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createScorer } from '../../shared/scorecard/scorer.ts';
import { drivers, FORMULA, readJson, readScores, scratch, tauscore, writeCsv } from '../helpers.ts';

const BOOK = drivers(300).map((driver, i) => ({ ...driver, night: `${i % 30}%`, idle: `0:${10 + (i % 47)}:00` }));
const STRAY = { ...BOOK[7], urban: `${BOOK[7].urban}%` };
const PLAIN = { ...BOOK[7], night: 0.07, idle: 17 * 60 };

function fitted(book, formula, ...flags) {
  const out = scratch();
  const args = ['--formula', formula, '--evidence', 'off', '--out', out, ...flags];
  expect(tauscore('run', writeCsv(book), ...args).status).toBe(0);
  return { out, scorer: createScorer(readJson(out, 'model.json')) };
}

test("a model keeps each column's units, for batches and for single drivers", async () => {
  const { out, scorer } = fitted(BOOK, `${FORMULA} + night + idle`);
  const { peer_median: median } = (await readScores(out))[7];
  const [written, plain, stray] = scorer.score([BOOK[7], PLAIN, STRAY]);
  for (const { peerMedian } of [written, plain]) expect(peerMedian).toBeCloseTo(median, 8);
  expect(stray.rejected.column).toBe('urban');

  const again = scratch();
  const score = (...flags) => tauscore('score', writeCsv([STRAY]), '--model', out, '--out', again, ...flags);
  expect(score()).toMatchObject({ status: 2, stderr: expect.stringMatching(/"urban".*--percent/) });
  // The option settles the column that is in doubt, and leaves alone the one that is not.
  score('--percent', 'points');
  expect((await readScores(again))[0].peer_median).toBeCloseTo(median, 8);
});

test('where training has no sign, --percent holds for every column', () => {
  const [bare, signed] = fitted(BOOK, FORMULA, '--percent', 'points').scorer.score([BOOK[7], STRAY]);
  expect(signed).toEqual(bare);
});

test('a model of 0.1.0 keeps its meaning of the sign, but not for a column that held no fractions', () => {
  const scorer = createScorer(
    fs.readFileSync(path.join(import.meta.dirname, '../released/0.1.0/smooth/model.json'), 'utf8'),
  );
  const driver = { km: 1131.9, urban: 43, age: 42, region: 'north', y: 75, night: 0.14 };
  const [bare, signed, stray] = scorer.score([driver, { ...driver, night: '14%' }, { ...driver, urban: '43%' }]);
  expect([signed, stray.rejected.column]).toEqual([bare, 'urban']);
});
