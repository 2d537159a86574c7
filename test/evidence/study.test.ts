import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { runStudyJob } from '../../dist/index.js';
import { readCsv, readJson, scratch, tauscore, writeCsv } from '../helpers.ts';
import { book, FORMULA } from './book.ts';
import { mean, run } from './run.ts';

const DRIVERS = book(800);

describe('a study', () => {
  const out = scratch();
  let printed: ReturnType<typeof tauscore>;
  const errorsAt = (placement, interpolation) =>
    readCsv(path.join(out, 'errors.csv')).filter(
      (row) => row.placement === placement && row.interpolation === interpolation,
    );
  beforeAll(() => {
    const input = writeCsv([...DRIVERS, { ...DRIVERS[0], driver: 'X', km: 'unknown' }]);
    printed = tauscore('study', input, '--formula', FORMULA, '--id', 'driver', '--out', out);
  });

  it('prints the errors, and leaves only its own files', () => {
    expect(printed.stdout).toContain('Studied 800 of 801 rows, and rejected 1.');
    expect(printed.stdout).toMatch(
      new RegExp(`even, linear +${Number(errorsAt('even', 'linear')[0].mse).toFixed(2)} `),
    );
    expect(fs.readdirSync(out).sort()).toEqual(['errors.csv', 'manifest.json', 'report.html', 'study.json']);
  });

  it('tries 2 to 21 anchors, and times the counts of the paper', () => {
    const rows = errorsAt('even', 'linear');
    expect(rows.map(({ m }) => Number(m))).toEqual(Array.from({ length: 20 }, (_, k) => k + 2));
    expect(rows.filter(({ seconds }) => seconds > 0).map(({ m }) => Number(m))).toEqual([2, 6, 9, 11, 13, 15, 18, 21]);
    expect(rows[4].anchors).toBe('1 20 40 60 80 99');
  });

  it.each([
    ['even', 'linear', 'even:6'],
    ['even', 'shaped', 'even:6'],
    ['ecdf', 'linear', 'ecdf:6'],
    ['placed', 'shaped', '6'],
  ])(
    'states the error that a run has with %s anchors and %s interpolation',
    async (placement, interpolation, anchors) => {
      const exact = await run(DRIVERS, { anchors: 'all', evidence: 'off' });
      const { scores, model } = await run(DRIVERS, { anchors, interpolation, evidence: 'off' });
      const errors = scores.map(({ score }, i) => Math.abs(score - exact.scores[i].score));
      const stated = errorsAt(placement, interpolation)[4];
      expect(stated.anchors).toBe(model.anchors.join(' '));
      expect(Number(stated.mse)).toBeCloseTo(mean(errors.map((error) => error ** 2)), 9);
      expect(Number(stated.mae)).toBeCloseTo(mean(errors), 9);
      expect(Number(stated.max_error)).toBe(Math.max(...errors));
    },
  );

  it("draws its figures from the response, the exact fits and the paper's interpolation", async () => {
    const { responseQuantiles, terms, paths, spreads } = readJson(out, 'study.json');
    const sorted = DRIVERS.map(({ speeding }) => Math.log(speeding)).sort((a, b) => a - b);
    expect(responseQuantiles[24]).toBeGreaterThanOrEqual(sorted[199]);
    expect(responseQuantiles[24]).toBeLessThanOrEqual(sorted[200]);

    const exact = await run(DRIVERS, { anchors: 'all', evidence: 'off' });
    const urban = terms.indexOf('urban');
    expect(paths.exact[urban][2]).toBeCloseTo(exact.model.coefficients[2][urban], 9);
    // The first two of 13 even anchors are percentiles 1 and 8.
    expect(paths.even[urban][2]).toBeCloseTo((5 * paths.exact[urban][0] + 2 * paths.exact[urban][7]) / 7, 12);

    const { scores } = await run(DRIVERS, { anchors: 'even:6', interpolation: 'linear', evidence: 'off' });
    const theirs = exact.scores.filter((_, i) => scores[i].score === 10).map(({ score }) => score);
    expect(spreads[0].scores.find(({ score }) => score === 10)).toEqual({
      score: 10,
      mean: mean(theirs),
      least: Math.min(...theirs),
      most: Math.max(...theirs),
    });
  });
});

it('studies a sample of a large book', async () => {
  const options = { formula: 'log(speeding) ~ urban', id: 'driver' };
  const { rows } = await runStudyJob({ inputs: [writeCsv(book(52_000))], out: scratch(), options });
  expect(rows).toEqual({ read: 52_000, rejected: 0, usable: 52_000, studied: 50_000 });
});

it('copes with a response that is mostly zero', async () => {
  const out = scratch();
  const drivers = DRIVERS.map((driver, i) => ({ ...driver, speeding: i % 8 === 0 ? driver.speeding : 0 }));
  const { auto } = await runStudyJob({ inputs: [writeCsv(drivers)], out, options: { formula: FORMULA } });
  expect(auto.rmse).toBeLessThanOrEqual(1);
  expect(fs.readFileSync(path.join(out, 'report.html'), 'utf8')).not.toMatch(/NaN|Infinity|undefined/);
});

it('refuses a study without a formula, and leaves nothing behind', () => {
  const out = scratch();
  const { status, stderr } = tauscore('study', writeCsv(DRIVERS), '--out', out);
  expect([status, fs.existsSync(out)]).toEqual([2, false]);
  expect(stderr).toContain('A formula is needed');
});
