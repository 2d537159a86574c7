import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { createScorer, driverStatement, explainDriver } from '../../dist/index.js';
import { accountOf } from '../../shared/evidence/account/account.ts';
import { drivers, FORMULA, readCsv, scratch, tauscore } from '../helpers.ts';
import { HOSTILE, openInBrowser, shownSoundly, WIDTHS } from '../report/browser.ts';
import { run } from './run.ts';

const RELEASED = path.resolve(import.meta.dirname, '../released/0.1.0');
const IDS = ['=1+1', HOSTILE, 'twice', 'twice', 'broken'];
const DRIVERS = drivers(1500).map((row, i) => ({
  ...row,
  driver: IDS[i] ?? `policy-${i}`,
  km: IDS[i] === 'broken' ? -5 : row.km,
  speeding: Math.floor(row.speeding / 150),
}));

describe.each(['parquet', 'csv'])('a %s result, with its input gone', (format) => {
  let result;
  beforeAll(async () => {
    result = await run(DRIVERS, { formula: FORMULA, format });
    fs.rmSync(result.input);
  });
  const rowsOf = async (driver, more = {}) => (await explainDriver({ result: result.out, driver, ...more })).rows;

  test('leads with what the driver did, and then gives the score and its caveat', () => {
    const { driver, score, observed } = result.scores.findLast((row) => row.score > 92 && row.peer_median > 2);
    const { stdout } = tauscore('explain', result.out, '--driver', driver, '--label', 'speeding=fast stretches');
    expect(stdout).toMatch(
      new RegExp(`^${observed} fast stretches in [\\d,]+ km; similar drivers had about [\\d.]+\\.\n\n`),
    );
    expect(stdout).toContain(`scores ${score} of 99. That is riskier than about ${score} in 100 drivers`);
    expect(stdout).toMatch(/Having under [\d.]+ fast stretches would bring the score to 50 or less/);
    expect(stdout).toContain("no range for the driver's long-run percentile");
  });

  test("gives the scorer's own figures", async () => {
    const [{ explanation, ...scored }] = createScorer(result.model).score([DRIVERS[0]]);
    const [stored] = JSON.parse(tauscore('explain', result.out, '--driver', '=1+1', '--json').stdout);
    expect(stored).toMatchObject({
      ...scored,
      peerMedian: expect.closeTo(scored.peerMedian, 8),
      peerP90: expect.closeTo(scored.peerP90, 8),
    });
  });

  test('finds repeated and rejected drivers, and refuses unknown ones', async () => {
    expect(await rowsOf('twice')).toHaveLength(2);
    expect(await rowsOf('broken')).toMatchObject([{ rejected: { column: 'km', value: '-5' } }]);
    await expect(rowsOf('policy')).rejects.toThrow('has the driver "policy"');
    expect(tauscore('explain', result.out, '--driver', 'twice', '--html', scratch('x.html')).stderr).toContain(
      "another driver's",
    );
  });

  test('says what the score was in an earlier result', async () => {
    const earlier = await run(
      DRIVERS.slice(1).map((row) => ({ ...row, speeding: row.speeding + 3 })),
      { formula: 'speeding ~ 1', evidence: 'off' },
    );
    const { driver, score } = earlier.scores.at(-1);
    expect(await rowsOf(driver, { previous: earlier.out })).toMatchObject([{ previousScore: score }]);
    expect(await rowsOf('=1+1', { previous: earlier.out })).toMatchObject([{ change: 'new' }]);
  });
});

test.each([
  ['amounts', (speeding) => speeding],
  ['counts', (speeding) => Math.floor(speeding / 300)],
  ['amounts with a cap', (speeding) => Math.min(speeding, 600)],
])('following the advice reaches the score that it promises, for %s', async (_, change) => {
  const book = drivers(1500).map((row) => ({ ...row, speeding: change(row.speeding) }));
  const { scores, model } = await run(book, { formula: FORMULA });
  const scorer = createScorer(model);
  const outcomes = scores.flatMap(({ score, observed, peer_median: peerMedian, peer_p90: peerP90 }, i) =>
    accountOf({ score, observed, peerMedian, peerP90 }, { behaviours: ['x'] }).advice.map((sentence) => {
      const [, amount = '0', target] = /^Having (?:no|under (\S+)) x would bring the score to (\d+) or less/.exec(
        sentence,
      );
      const limit = Number(amount.replaceAll(',', ''));
      const speeding = book.every((row) => Number.isInteger(row.speeding))
        ? Math.max(Math.ceil(limit) - 1, 0)
        : 0.9999 * limit;
      return { isLower: speeding < observed, excess: scorer.score([{ ...book[i], speeding }])[0].score - target };
    }),
  );
  expect(outcomes.length).toBeGreaterThan(500);
  expect(outcomes.filter(({ isLower, excess }) => !isLower || excess > 0)).toEqual([]);
});

test.each([
  [
    { observed: 52, peerMedian: 10.04, distance: 1900.2 },
    'km',
    '52 harsh brakes in 1,900 km; similar drivers had about 10.',
  ],
  [
    { observed: 1, peerMedian: 0, distance: 1 },
    'Total_Miles',
    '1 harsh brake in 1 Mile; most similar drivers had none.',
  ],
  [
    { observed: 5001.254, peerMedian: 5000.5, distance: 20 },
    'mileage',
    '5,001.254 harsh brakes in a mileage of 20; similar drivers had about 5,000.5.',
  ],
])('the leading sentence reads well: %#', (figures, distance, sentence) => {
  const account = accountOf({ score: 60, ...figures }, { behaviours: ['harsh_brakes'], distance });
  expect(account.behaviours[0].sentence).toBe(sentence);
});

test('a result of 0.1.0 is explained', async () => {
  const { id, score } = readCsv(`${RELEASED}/smooth/scores/part-00000.csv`)[7];
  expect(tauscore('explain', `${RELEASED}/smooth`, '--driver', id).stdout).toContain(`${id} scores ${score} of 99`);
});

test('the statement shows one driver, in plain words, with hostile text as text', async () => {
  const { out, input } = await run(DRIVERS, { formula: FORMULA });
  const file = scratch('statement.html');
  const write = (...source) =>
    tauscore('explain', ...source, '--driver', HOSTILE, '--label', `speeding=${HOSTILE}`, '--html', file);
  expect([write(input, '--model', out).status, write(out).status]).toEqual([0, 0]);
  const markup = fs.readFileSync(file, 'utf8');
  const rejected = driverStatement(await explainDriver({ result: out, driver: 'broken' }));
  await openInBrowser(async (show) => {
    for (const width of WIDTHS) {
      const text = await (await shownSoundly(show, markup, width)).locator('body').innerText();
      expect(text).toContain(`Driver ${HOSTILE}`);
      expect(text.split(HOSTILE).length).toBeGreaterThan(2);
      expect(text).not.toMatch(/anchor|level|quantile|model|twice/i);
    }
    const unscored = await (await shownSoundly(show, rejected)).locator('main').innerText();
    expect(unscored).toMatch(/^No score this time\s+The record could not be used\. km: /);
    expect(unscored).not.toContain('-5');
  });
  const report = path.join(out, 'report.html');
  expect(tauscore('explain', out, '--driver', HOSTILE, '--html', report).stderr).toContain('will not be replaced');
  expect(tauscore('explain', out, '--driver', HOSTILE, '--label', 'speding=x').stderr).toContain(
    'Did you mean "speeding"',
  );
  expect(tauscore('explain', input, '--driver', HOSTILE).stderr).toContain('give --model');
});
