import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { TRUE_TERMS, trueDrivers } from '../../bench/true-books.ts';
import { CountDistribution } from '../../shared/model/first-stage/count-distribution.ts';
import { createScorer } from '../../shared/scorecard/scorer.ts';
import { run } from './run.ts';

const toneOf = ({ findings }, topic) => findings.find((finding) => finding.topic === topic)?.tone;

describe.each(['territory counts', 'amounts with zeros', 'capped amounts', 'territories'])('a model of %s', (name) => {
  const drivers = trueDrivers(name, 2500, 9);
  const some = drivers.slice(0, 200);
  let result;
  beforeAll(async () => {
    result = await run(drivers, { evidence: 'on' });
  });

  it('scores in the library as in the batch, together and one by one', () => {
    const scorer = createScorer(result.text);
    const results = scorer.score(some);
    expect(results).toMatchObject(
      result.rows.slice(0, 200).map((row) => ({
        score: row.score,
        scoreLow: row.score_low,
        peerMedian: row.peer_median,
        peerP90: row.peer_p90,
      })),
    );
    expect(some.flatMap((driver) => scorer.score([driver]))).toEqual(results);
  });

  it('gives targets that reach their scores', () => {
    const scorer = createScorer(result.text);
    const targets = scorer
      .score(some)
      .flatMap(({ explanation }, i) => explanation.targets.map((target) => ({ ...target, i })));
    expect(targets.length).toBeGreaterThan(100);
    for (const { score, value, i } of targets)
      expect(scorer.score([{ ...some[i], y: value }])[0].score).toBeLessThanOrEqual(score);
    const values = [...targets.map(({ value }) => value), ...result.rows.map((row) => row.peer_p90)];
    expect(values.every(Number.isInteger)).toBe(name.includes('counts'));
  });

  it('passes its checks and its gate, and says what it did', () => {
    expect(result.metrics.findings.filter(({ tone }) => tone === 'bad')).toEqual([]);
    expect(toneOf(result.metrics, 'Covariates')).toBe('good');
    expect(result.metrics.gate.passed).toBe(true);
    const report = fs.readFileSync(path.join(result.out, 'report.html'), 'utf8');
    expect(report).toContain(result.model.method.adjustments[0].slice(0, 30));
    expect(report.includes('Rate ratio')).toBe(name.includes('counts'));
  });
});

it("explains a count by its peers' mean, whose rate ratios hold the truth", async () => {
  const drivers = trueDrivers('counts', 3000, 10);
  const { text, model } = await run(drivers);
  const { mean, standardErrors } = model.encoding.stage;
  for (const [column, truth] of [
    [1, 0.95],
    [2, 0.008],
  ]) {
    expect(Math.abs(mean.coefficients[column] - truth)).toBeLessThan(3 * standardErrors[column]);
    expect(standardErrors[column]).toBeLessThan(truth / 10);
  }
  const means = createScorer(text)
    .score(drivers)
    .map(({ explanation }) =>
      Math.exp(explanation.contributions.reduce((total, { value }) => total + value, explanation.average)),
    );
  expect(drivers.reduce((total, { y }, i) => total + y / means[i], 0) / drivers.length).toBeCloseTo(1, 1);
});

it('fails the verdict on counts that a plain fit scores far off at low mileage', async () => {
  const { metrics, model } = await run(trueDrivers('counts', 5000, 11), {
    formula: `y ~ ${TRUE_TERMS}`,
    method: 'plain',
    evidence: 'on',
  });
  expect(toneOf(metrics, 'Shape')).toBe('bad');
  const { groups } = model.validation.covariates.find(({ column }) => column === 'km');
  expect(groups[0].rows / model.validation.rows).toBeCloseTo(0.03, 2);
  expect(groups[0].tied.rows).toBeGreaterThan(groups[0].rows / 2);
});

it('points codes that were read as numbers to factor()', async () => {
  const drivers = trueDrivers('smooth', 2000, 12).map((driver, i) => ({
    ...driver,
    use: i % 3,
    y: driver.y * (i % 3 === 1 ? 3 : 1),
  }));
  const { metrics } = await run(drivers, { formula: `log(y) ~ ${TRUE_TERMS} + use`, evidence: 'on' });
  expect(metrics.warnings.join()).toContain('write factor(use)');
});

it.each([0.01, 5, 390, 420, 3900, 4200, 1e5])('has the same quantiles by sum and by search at a mean of %d', (mean) => {
  const distribution = new CountDistribution({ size: { intercept: 0, slope: 0 } }).at(Math.log(mean));
  // With a size of 1 the law is geometric.
  for (const share of [0.013, 0.5, 0.9, 0.9999])
    expect(distribution.quantile(share)).toBe(Math.ceil(Math.log1p(-share) / -Math.log1p(1 / mean)) - 1);
});
