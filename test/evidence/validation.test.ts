import fs from 'node:fs';
import normalQuantile from '@stdlib/stats-base-dists-normal-quantile';
import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../shared/numeric/random.ts';
import { book } from './book.ts';
import { mean, run } from './run.ts';

const DRIVERS = book(4000);
const warned = ({ metrics }) => metrics.warnings.join('\n');

describe('held-out validation', () => {
  it('passes the true formula, at about the loss that theory gives', async () => {
    const result = await run(DRIVERS, { formula: 'log(speeding) ~ log(km) + urban + region' });
    const { rows, levels, skill, miscalibration, groups, covariates } = result.metrics.validation;
    expect([rows, miscalibration, result.model.training.rows]).toEqual([4000, 0, 4000]);
    expect([...groups, ...covariates].flatMap((own) => own.groups).every(({ calibrated }) => calibrated)).toBe(true);
    const spread = mean(DRIVERS.map(({ urban, region }) => 0.6 + 0.004 * urban + 0.2 * Number(region === 'south')));
    const sorted = DRIVERS.map(({ speeding }) => Math.log(speeding)).sort((a, b) => a - b);
    for (const { tau, pinballLoss, baselineLoss } of [levels[24], levels[49], levels[89]]) {
      const density = Math.exp(-0.5 * normalQuantile(tau, 0, 1) ** 2) / Math.sqrt(2 * Math.PI);
      expect(pinballLoss / (spread * density)).toBeCloseTo(1, 1);
      const constant = sorted[4000 * tau];
      expect(baselineLoss / mean(sorted.map((y) => (y - constant) * (tau - Number(y < constant))))).toBeCloseTo(1, 2);
    }
    expect(skill).toBeGreaterThan(0.15);
    expect(warned(result)).not.toContain('held-out');
  });

  it('sees the overfitting that the training rows hide', async () => {
    const random = seededRandom(3);
    const noise = () => Object.fromEntries(Array.from({ length: 30 }, (_, j) => [`x${j}`, random.normal()]));
    const drivers = DRIVERS.slice(0, 200).map(({ driver, speeding }) => ({ driver, speeding, ...noise() }));
    const result = await run(drivers, { formula: 'log(speeding) ~ .' });
    expect(Math.min(...result.metrics.pseudoR1.map(({ value }) => value))).toBeGreaterThan(0.03);
    expect(result.metrics.validation.skill).toBeLessThan(-0.05);
    expect(result.metrics.validation.crossingRate).toBeGreaterThan(0.9);
    expect(warned(result)).toContain('does worse than one with no covariates');
  });

  it('finds no skill and no crossing without covariates', async () => {
    const { metrics } = await run(DRIVERS, { formula: 'log(speeding) ~ 1', anchors: 'all' });
    expect(metrics.validation.skill).toBeCloseTo(0, 3);
    expect(metrics.validation.crossingRate).toBe(0);
    for (const { value } of metrics.pseudoR1) expect(value).toBeCloseTo(0, 9);
  });

  it('finds a bend that the formula lacks, until a spline takes it', async () => {
    const bent = DRIVERS.map((row) => ({ ...row, speeding: row.speeding * Math.exp(((row.urban - 50) / 40) ** 2) }));
    expect(warned(await run(bent))).toContain('over part of the range of urban');
    const formula = 'log(speeding) ~ log(km) + ns(urban, 4) + region';
    expect(warned(await run(bent, { formula }))).not.toContain('part of the range');
  });

  it('finds the miscalibration of too few anchors', async () => {
    const result = await run(DRIVERS, { anchors: '2', interpolation: 'linear' });
    expect(result.metrics.validation.miscalibration).toBeGreaterThan(5);
    expect(warned(result)).toMatch(/points RMSE from the exact ones[\s\S]*coverage misses its level/);
  });

  it('is left out where there are too few rows to hold any out', async () => {
    expect((await run(DRIVERS.slice(0, 5), { formula: 'speeding ~ km' })).metrics.validation).toBeUndefined();
  });
});

describe('a mass point', () => {
  it('has no standard errors, is calibrated between its two coverages, and is warned of', async () => {
    const drivers = DRIVERS.map((driver, i) => ({ ...driver, speeding: i % 5 < 3 ? 0 : driver.speeding }));
    const result = await run(drivers, { method: 'plain', anchors: 'all' });
    const cellsAt = (level) =>
      result.coefficients
        .filter(({ tau }) => +tau === level)
        .flatMap((row) => [row.std_error, row.lower, row.upper, row.p_value]);
    for (const level of [0.01, 0.25, 0.5]) expect(cellsAt(level)).toEqual(Array(20).fill(''));
    for (const level of [0.75, 0.9]) expect(cellsAt(level)).not.toContain('');
    const { levels } = result.metrics.validation;
    expect(levels[24]).toMatchObject({ strictCoverage: 0, coverage: expect.closeTo(0.6, 2), calibrated: true });
    expect(levels.every(({ calibrated }) => calibrated)).toBe(true);
    expect(warned(result)).toContain('mass point: up to 60% of drivers');
  });
});

describe('coefficients.csv', () => {
  it('has inference at the anchors only, and intervals that agree with the p-values', async () => {
    const { coefficients } = await run(DRIVERS, { formula: 'log(speeding) ~ log(km) + urban + age' });
    expect(Object.keys(coefficients[0]).join()).toBe('tau,term,estimate,fitted,std_error,lower,upper,p_value');
    for (const { fitted, std_error, lower, upper, p_value } of coefficients) {
      expect(std_error !== '').toBe(fitted === 'true');
      if (fitted === 'true') expect(p_value < 0.1).toBe(lower * upper > 0);
    }
  });
});

it('warns of too few rows only where every score has under 20 for each coefficient beyond it', async () => {
  const runOn = (rows) => run(DRIVERS.slice(0, rows), { formula: 'log(speeding) ~ log(km)' });
  expect(warned(await runOn(79))).toContain('Use fewer terms, or at least 80 rows');
  expect(warned(await runOn(80))).not.toContain('Too few rows');
  const { out, metrics } = await runOn(400);
  expect(metrics.warnings).toEqual([]);
  expect(fs.readFileSync(`${out}/report.html`, 'utf8')).toContain('Scores up to 9 and from 91 on are less certain');
});
