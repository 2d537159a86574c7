import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { driverStatement, explainDriver, runPriceJob } from '../../dist/index.js';
import { readJson, readScores, scratch, tauscore } from '../helpers.ts';
import { openInBrowser, shownSoundly, WIDTHS } from '../report/browser.ts';

const [fleet, result] = [scratch(), scratch()];
const [trips, policies, config] = ['trips.parquet', 'policies.parquet', 'scorecard.json'].map((name) =>
  path.join(fleet, `simulated-${name}`),
);
let scores;

beforeAll(async () => {
  tauscore('sample', '--trips', '--rows', '1000', '--out', fleet);
  expect(tauscore('run', trips, '--drivers', policies, '--config', config, '--out', result).status).toBe(0);
  scores = await readScores(result);
});

test("a scorecard's habit is priced, and too little driving leaves a price alone", async () => {
  const options = { claims: 'claims', tariff: 'expected_claims' };
  const metrics = await runPriceJob({ result, inputs: [policies], out: scratch(), options });
  expect(metrics).toMatchObject({
    measure: 'habit',
    lift: { shown: true },
    provenance: { modelHash: readJson(result, 'model.json').checksum },
  });
  expect(metrics.exceptions).toEqual({});
  expect(metrics.impact).toMatchObject({
    drivers: 1000,
    scored: scores.filter(({ status }) => status === 'scored').length,
  });
});

test("a scorecard's driver is told what they did, their score, its reasons, its change and what would lower it", () => {
  const row = scores.find(
    ({ reason_1, reason_2, change, score }) =>
      reason_1 === 'harsh_brakes' && reason_2 && change === 'steady' && score > 80,
  );
  const { stdout } = tauscore('explain', result, '--driver', row.driver);
  const parts = [
    `^${row.harsh_brakes_observed} harsh brakes in [\\d,]+ km; similar drivers had about ${row.harsh_brakes_peer_median}\\.`,
    `scores ${row.score} of 99 for 2 April 2026 to 30 June 2026`,
    `What raises it most: harsh brakes, then ${row.reason_2.replace('_', ' ')}`,
    `score was (${row.previous_score}|the same)`,
    `best estimate is ${row.habit}, .* from ${row.habit_low} to ${row.habit_high}`,
    `Having under ${row.harsh_brakes_peer_median} harsh brakes would`,
  ];
  expect(stdout).toMatch(new RegExp(parts.join('[^]*')));
  const afresh = tauscore('explain', trips, '--drivers', policies, '--model', result, '--driver', row.driver).stdout;
  expect(afresh.split('\n')[0]).toBe(stdout.split('\n')[0]);
  const idle = scores.find(({ status }) => status !== 'scored').driver;
  expect(tauscore('explain', result, '--driver', idle).stdout).toMatch(
    /too little driving to judge: [\d.]+ km\. A score needs 100 km/,
  );
});

test("a scorecard's statement and report fit a phone and a desktop", async () => {
  const { driver } = scores.find(({ score }) => score > 80);
  const statement = driverStatement(await explainDriver({ result, driver }));
  expect(new Set(statement.match(/SIM\d+/g))).toEqual(new Set([driver]));
  await openInBrowser(async (show) => {
    for (const width of WIDTHS) {
      expect(await (await shownSoundly(show, statement, width)).locator('.scale').count()).toBe(5);
      const report = await shownSoundly(show, fs.readFileSync(path.join(result, 'report.html'), 'utf8'), width);
      expect(await report.locator('section').first().innerText()).toMatch(
        /^The book\s+Driving from 2 April 2026.*Too little driving/s,
      );
    }
  });
});
