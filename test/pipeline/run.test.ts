import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { runJob } from '../../index.ts';
import { drivers, FORMULA, readCsv, readJson, readScores, scratch, shuffled, tauscore, writeCsv } from '../helpers.ts';

const BOOK = drivers(600);

async function run(inputs, options = {}, job = {}) {
  const out = scratch();
  const files = inputs.map((input) => (typeof input === 'string' ? input : writeCsv(input)));
  const metrics = await runJob({
    task: 'run',
    inputs: files,
    out,
    ...job,
    options: { formula: FORMULA, id: 'driver', format: 'csv', evidence: 'off', ...options },
  });
  const rows = job.task === 'fit' ? [] : await readScores(out);
  return { out, metrics, rows, scores: new Map(rows.map((row) => [row.driver, Number(row.score)])) };
}

/** A driver's 99 quantiles, unsorted, from coefficients.csv alone. */
function predictor(out) {
  const table = readCsv(path.join(out, 'coefficients.csv'));
  return ({ km, urban, region }) => {
    const values = new Map([
      ['(Intercept)', 1],
      ['log(km)', Math.log(km)],
      ['urban', urban],
      [`region[${region}]`, 1],
    ]);
    const quantiles = Array(99).fill(0);
    for (const { tau, term, estimate } of table)
      quantiles[Math.round(100 * tau) - 1] += estimate * (values.get(term) ?? 0);
    return quantiles;
  };
}

function inFiles(parts) {
  const folder = scratch('book');
  for (const [k, part] of parts.entries()) writeCsv(part, path.join(folder, `part-${k}.csv`));
  return folder;
}

describe('options', () => {
  it('fits the listed anchors exactly, and states the error against all 99', async () => {
    const [exact, listed] = [
      await run([BOOK], { anchors: 'all' }),
      await run([BOOK], { anchors: '0.99,0.01,0.3,0.7' }),
    ];
    const fittedRows = ({ out }) =>
      readCsv(path.join(out, 'coefficients.csv')).filter(({ fitted }) => fitted === 'true');
    const expected = fittedRows(exact).filter(({ tau }) => ['0.01', '0.3', '0.7', '0.99'].includes(tau));
    expect(fittedRows(listed).map(({ estimate }) => Number(estimate))).toEqual(
      expected.map(({ estimate }) => expect.closeTo(Number(estimate), 10)),
    );
    const errors = BOOK.map(({ driver }) => Math.abs(listed.scores.get(driver) - exact.scores.get(driver)));
    expect(listed.metrics.interpolation).toMatchObject({
      mse: expect.closeTo(errors.reduce((total, error) => total + error ** 2, 0) / 600, 9),
      mae: expect.closeTo(errors.reduce((total, error) => total + error, 0) / 600, 9),
      maxError: Math.max(...errors),
      rows: 600,
    });
  });

  it("puts ecdf anchors in a skewed response's long tail", async () => {
    const { metrics } = await run([BOOK], { formula: 'speeding ~ km', anchors: 'ecdf:9' });
    expect(metrics.anchors).toHaveLength(9);
    expect(metrics.anchors.filter((anchor) => anchor > 70).length).toBeGreaterThanOrEqual(6);
  });

  it("scores by the paper's equation 5 when asked, then and with the stored model", async () => {
    const { out, scores } = await run([BOOK], { scoreRule: 'paper', anchors: 'even:11', interpolation: 'linear' });
    const predict = predictor(out);
    for (const driver of BOOK) {
      const distances = predict(driver).map((quantile) => Math.abs(Math.log(driver.speeding) - quantile));
      expect(distances[scores.get(driver.driver) - 1]).toBeLessThan(Math.min(...distances) + 1e-12);
    }
    expect((await run([BOOK], {}, { task: 'score', model: out })).scores).toEqual(scores);
  });

  it('gives the same scores by fit then score as by run', async () => {
    const fitted = await run([BOOK], { evidence: 'on' }, { task: 'fit' });
    expect(fs.existsSync(path.join(fitted.out, 'scores'))).toBe(false);
    const scored = await run([BOOK], { id: undefined }, { task: 'score', model: fitted.out });
    expect(scored.rows).toEqual((await run([BOOK], { evidence: 'on' })).rows);
  });

  it('writes the same values to Parquet as to CSV', async () => {
    const [csv, parquet] = [await run([BOOK]), await run([BOOK], { format: undefined })];
    expect(fs.readdirSync(path.join(parquet.out, 'scores'))).toEqual(['part-00000.parquet']);
    expect(Object.keys(parquet.rows[0])).toEqual([
      'driver',
      'score',
      'observed',
      'peer_median',
      'peer_p90',
      'flags',
      'distance',
    ]);
    expect(parquet.rows.map((row) => Object.values(row).map((value) => String(value ?? '')))).toEqual(
      csv.rows.map(Object.values),
    );
  });
});

describe('outputs', () => {
  it("gives peers' quantiles in the response's units, and calibration on the rows scored", async () => {
    const { out, rows, metrics } = await run([BOOK]);
    const predict = predictor(out);
    const sorted = BOOK.map((driver) => predict(driver).sort((a, b) => a - b));
    expect(rows.map((row) => [row.observed, row.peer_median, row.peer_p90].map(Number))).toEqual(
      BOOK.map(({ speeding }, i) => [
        speeding,
        expect.closeTo(Math.exp(sorted[i][49]), 6),
        expect.closeTo(Math.exp(sorted[i][89]), 6),
      ]),
    );
    const residuals = BOOK.map(({ speeding }, i) => Math.log(speeding) - sorted[i][29]);
    expect(metrics.calibration[29]).toMatchObject({
      tau: 0.3,
      coverage: residuals.filter((residual) => residual < 1e-9).length / 600,
      pinballLoss: expect.closeTo(residuals.reduce((total, r) => total + r * (0.3 - Number(r < 0)), 0) / 600, 10),
    });
  });

  it('numbers rows on through the files, and each rejection within its own file', async () => {
    const spoilt = BOOK.map((driver, i) => ({
      ...driver,
      ...{ 4: { urban: '' }, 250: { km: 0 }, 251: { speeding: -3 }, 599: { urban: 'twelve' } }[i],
    }));
    const folder = inFiles([spoilt.slice(0, 250), spoilt.slice(250)]);
    const { out, rows, metrics } = await run([path.join(folder, 'part-1.csv'), path.join(folder, 'part-0.csv')], {
      id: undefined,
    });
    expect(rows.map(({ row }) => Number(row))).toEqual(
      BOOK.map((_, i) => i + 1).filter((row) => ![5, 251, 252, 600].includes(row)),
    );
    expect(
      readCsv(path.join(out, 'rejected.csv')).map(({ file, row, id, column, value }) => [
        path.basename(file),
        row,
        id,
        column,
        value,
      ]),
    ).toEqual([
      ['part-0.csv', '5', '', 'urban', ''],
      ['part-1.csv', '1', '', 'km', '0'],
      ['part-1.csv', '2', '', 'speeding', '-3'],
      ['part-1.csv', '350', '', 'urban', 'twelve'],
    ]);
    expect(metrics.rows).toEqual({ read: 600, scored: 596, rejected: 4 });
  });

  it('keeps zeros under log, at half the smallest positive response of the accepted rows', async () => {
    const book = BOOK.map((driver, i) => ({
      ...driver,
      ...[{ speeding: 0 }, { speeding: 0.5 }, { speeding: 0.001, km: '' }][i],
    }));
    const { out, rows } = await run([book]);
    expect(readJson(out, 'model.json').encoding.response.floor).toBe(0.25);
    expect(rows.slice(0, 2)).toMatchObject([{ score: '1', observed: '0', flags: 'floored' }, { flags: '' }]);
  });

  it('counts categories over accepted rows only, and rejects one that training did not see', async () => {
    const { out } = await run([[...BOOK, { ...BOOK[0], driver: 'X', region: 'west', km: '' }]]);
    const scored = await run(
      [[...BOOK.slice(0, 30), { ...BOOK[0], driver: 'X', region: 'west' }]],
      {},
      { task: 'score', model: out },
    );
    expect(readCsv(path.join(scored.out, 'rejected.csv'))).toMatchObject([
      { id: 'X', column: 'region', value: 'west', reason: 'category not seen in training' },
    ]);
  });

  it('drops a redundant or constant covariate by name, and changes no score', async () => {
    const { metrics, scores } = await run(
      [BOOK.map((driver) => ({ ...driver, rural: 100 - driver.urban, year: 2026 }))],
      { formula: `${FORMULA} + rural + year` },
    );
    expect(metrics.warnings.join('\n')).toMatch(
      /rural was dropped, as it follows from urban.*\nyear was dropped, as it is constant/,
    );
    expect(scores).toEqual((await run([BOOK])).scores);
  });

  it('does not read a later batch with percent signs in other units than the model has', async () => {
    const signed = BOOK.map((driver) => ({ ...driver, urban: `${driver.urban}%` }));
    const [plain, withSigns] = [await run([BOOK]), await run([signed])];
    await expect(run([signed], {}, { task: 'score', model: plain.out })).rejects.toThrow(/--percent/);
    expect((await run([signed], {}, { task: 'score', model: withSigns.out })).scores).toEqual(plain.scores);
  });

  it('refuses a model past the limit on coefficients, naming the widest term', async () => {
    const book = drivers(2000).map((driver, i) => ({ ...driver, garage: `G${i % 700}` }));
    await expect(run([book], { formula: `${FORMULA} + garage`, method: 'plain' })).rejects.toThrow(
      /limit is 500.*"garage" alone has 699.*--id/,
    );
  });

  it('reports a refusal on a worker thread as it does any other', () => {
    const file = writeCsv(BOOK.map((driver) => ({ ...driver, speeding: 7 })));
    const { status, stderr } = tauscore('run', file, '--formula', FORMULA, '--threads', '2', '--out', scratch());
    expect({ status, stderr }).toEqual({
      status: 2,
      stderr: expect.stringMatching(/^The response "speeding" is constant[^\n]*\n$/),
    });
  });
});

it('gives the same scores whatever the order, the split into files and the units, with ties or without', async () => {
  const cases = fc.record({
    seed: fc.nat(),
    rows: fc.integer({ min: 40, max: 900 }),
    files: fc.integer({ min: 1, max: 6 }),
    isTied: fc.boolean(),
  });
  const property = fc.asyncProperty(cases, async ({ seed, rows, files, isTied }) => {
    const coarse = (driver) => ({
      ...driver,
      km: 1e4 * Math.ceil(driver.km / 1e4),
      urban: Math.round(driver.urban / 40),
      speeding: Math.floor(driver.speeding / 600),
    });
    const book = drivers(rows, seed).map((driver) => (isTied ? coarse(driver) : driver));
    const converted = shuffled(book, seed).map((driver) => ({
      ...driver,
      km: driver.km / 1.609344,
      urban: driver.urban / 100,
      speeding: 1000 * driver.speeding,
    }));
    const folder = inFiles(Array.from({ length: files }, (_, k) => converted.filter((_, i) => i % files === k)));
    expect((await run([folder])).scores).toEqual((await run([book])).scores);
  });
  await fc.assert(property, { seed: 3, numRuns: 16 });
});
