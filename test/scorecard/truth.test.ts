import path from 'node:path';
import cdf from '@stdlib/stats-base-dists-normal-cdf';
import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../shared/numeric/random.ts';
import { credibilityAt, fitCredibility } from '../../shared/scorecard/credibility.ts';
import { simulatedFleet } from '../../shared/simulation/simulated-fleet.ts';
import { readJson, readScores, scratch, tauscore, writeCsv } from '../helpers.ts';
import { configFile } from './runs.ts';

const mean = (values) => values.reduce((a, b) => a + b, 0) / values.length;
const rmse = (errors) => Math.sqrt(mean(errors.map((error) => error ** 2)));

describe('the simulated fleet, scored by the command that sample prints', async () => {
  const DRIVERS = 3000;
  const [folder, out] = [scratch(), scratch()];
  const { stdout } = tauscore('sample', '--trips', '--rows', `${DRIVERS}`, '--seed', '7', '--out', folder);
  const run = tauscore(...stdout.trim().split('tauscore ')[1].split(' ').with(-1, out));
  const truths = simulatedFleet(DRIVERS, 7);
  const rows = (await readScores(out))
    .map((row, k) => ({ ...row, truth: 100 * cdf(truths[k].overall, 0, 1), real: truths[k].change }))
    .filter(({ status }) => status === 'scored');
  const bands = [
    [100, 350],
    [350, 900],
    [900, Infinity],
  ].map(([from, to]) => rows.filter(({ distance }) => distance >= from && distance < to));

  it('has a score that is a percentile at any mileage', () => {
    expect(run).toMatchObject({ status: 0, stderr: '' });
    for (const band of bands) {
      expect(Math.abs(mean(band.map(({ score }) => score)) - 50)).toBeLessThan(3);
      expect(Math.abs(mean(band.map(({ score }) => score > 90)) - 0.095)).toBeLessThan(0.03);
    }
  });

  it('has a habit that is nearer the truth than the score is, in an interval that holds it', () => {
    const errorOf = (column) => rmse(bands[0].map((row) => row[column] - row.truth));
    expect(errorOf('habit')).toBeLessThan(0.97 * errorOf('score'));
    for (const band of bands) {
      const coverage = mean(band.map((row) => row.truth >= row.habit_low - 0.5 && row.truth <= row.habit_high + 0.5));
      expect(Math.abs(coverage - 0.9)).toBeLessThan(0.045);
    }
  });

  it('calls a change only beyond chance', () => {
    const compared = rows.filter(({ change }) => change !== 'new');
    expect(mean(compared.filter(({ real }) => real === 0).map(({ change }) => change !== 'steady'))).toBeLessThan(0.06);
    const changed = compared.filter(({ real, distance }) => real !== 0 && distance > 600);
    expect(mean(changed.map(({ change, real }) => change === (real > 0 ? 'worse' : 'better')))).toBeGreaterThan(0.65);
  });

  it('has a reason for every score over 50, and holds nothing done against nobody', () => {
    for (const row of rows) {
      expect(row.score <= 50 || row[`${row.reason_1}_score`] > 50).toBe(true);
      expect(row.phone_minutes_observed > 0 || row.phone_minutes_score <= 50).toBe(true);
    }
  });

  it('finds the behaviours correlated, and says what distance a reliable score needs', () => {
    const { correlations, credibility } = readJson(out, 'model.json');
    expect(correlations[0][1]).toBeGreaterThan(correlations[2][3] + 0.1);
    for (const { credibility: level, distance } of readJson(path.join(out, 'metrics.json')).scorecard.distanceNeeded)
      expect(credibilityAt(credibility, distance)).toBeCloseTo(level, 1);
  });
});

it('gives one middling score to all who did nothing, where that is most drivers', async () => {
  const random = seededRandom(3);
  const drivers = Array.from({ length: 3000 }, () => {
    const km = Math.round(300 * Math.exp(0.3 * random.normal()));
    return { km, brakes: Number(random.uniform() < km / 2000), turns: Number(random.uniform() < km / 3000) };
  });
  const out = scratch();
  tauscore(
    'run',
    writeCsv(drivers),
    '--config',
    configFile({ behaviours: ['brakes', 'turns'], distance: 'km', evidence: 'off' }),
    '--out',
    out,
  );
  const rows = await readScores(out);
  expect(Object.keys(rows[0])).not.toContain('habit');
  const spotless = rows.filter((row) => row.brakes_observed + row.turns_observed === 0);
  const errors = spotless.map(({ score, distance }) => score - 50 * (1 - distance / 2000) * (1 - distance / 3000));
  expect(Math.max(...errors.map(Math.abs))).toBeLessThan(4);
  expect(Math.abs(mean(rows.map(({ score }) => score)) - 50)).toBeLessThan(1);
});

it('keeps credibility within bounds where the halves have nothing in common, or everything', () => {
  const random = seededRandom(1);
  const fitted = (shared) => {
    const habits = Float64Array.from({ length: 2000 }, () => random.normal());
    const distances = habits.map(() => 200 * Math.exp(random.normal()));
    const halves = [0, 1].map(() => ({ z: shared ? habits : habits.map(() => random.normal()), distances }));
    return credibilityAt(fitCredibility(halves), 400);
  };
  expect(fitted(false)).toBeLessThan(0.1);
  expect(fitted(true)).toBeGreaterThan(0.99);
});
