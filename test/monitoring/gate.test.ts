import fs from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import { createScorer } from '../../shared/scorecard/scorer.ts';
import { SIMULATED_FORMULA } from '../../shared/simulation/simulated-drivers.ts';
import { readJson, scratch, tauscore, writeCsv } from '../helpers.ts';
import { badlyJoined, book, changed, everyTwelfth, fit, inFractions, inMiles, mostlyZero } from './books.ts';

describe.each([
  ['a book of 200', (seed) => book(200, seed)],
  ['a mostly-zero response', (seed) => mostlyZero(1000, seed)],
])('on %s', (_, draw) => {
  it('passes a first fit, and each ordinary refit on new drivers', async () => {
    let incumbent;
    for (let seed = 1; seed <= 4; seed++) {
      const { file, metrics } = await fit(draw(seed), {}, { incumbent });
      expect(metrics.gate).toEqual({ passed: true, reasons: [] });
      incumbent = file;
    }
  });

  it('stops a refit on a response ten times too large', async () => {
    const corrupted = changed(draw(2), ({ Speed_km }) => ({ Speed_km: 10 * Speed_km }));
    const { metrics } = await fit(corrupted, {}, { incumbent: (await fit(draw(1))).file });
    expect(metrics.gate).toMatchObject({ passed: false, reasons: { 0: expect.stringContaining('"Speed_km"') } });
  });
});

it('stops a bad join of a mostly-zero response, though it hardly moves a score', async () => {
  const incumbent = (await fit(mostlyZero(5000, 1))).file;
  const { metrics } = await fit(badlyJoined(mostlyZero(5000, 2)), {}, { incumbent });
  expect(metrics.gate.reasons).toContainEqual(expect.stringContaining('The covariates remove'));
});

it('expects as much movement as thin postcodes bring to an ordinary refit', async () => {
  const placed = (seed) =>
    changed(book(3000, seed), ({ Speed_km, P_night }, i) => {
      const postcode = Math.round(100 * P_night + i) % 900;
      return { postcode: `P${postcode}`, Speed_km: Speed_km * Math.exp(Math.sin(postcode)) };
    });
  const options = { formula: `${SIMULATED_FORMULA} + postcode` };
  const { gate, comparison } = (await fit(placed(2), options, { incumbent: (await fit(placed(1), options)).file }))
    .metrics;
  expect(gate).toEqual({ passed: true, reasons: [] });
  expect(comparison.meanAbsoluteChange).toBeGreaterThan(7);
  expect(comparison.meanAbsoluteChange / comparison.expectedChange).toBeCloseTo(1, 0);
});

describe('against a current model', () => {
  const NEXT = book(1000, 2);
  let current;
  beforeAll(async () => {
    current = await fit(book(1000, 1));
  });

  it.each([
    ['a feed in miles', changed(NEXT, inMiles), '"lnKm" may have changed units'],
    ['a feed in fractions', changed(NEXT, inFractions), '"P_urban" may have changed units'],
    ['a bad join', badlyJoined(NEXT), 'The covariates remove'],
    ['an offset', changed(NEXT, ({ Speed_km }) => ({ Speed_km: Speed_km + 900 })), "The same drivers' scores move"],
    ['blank cells', changed(NEXT, (_, i) => (i < 150 ? { Age: '' } : {})), '15.0% of the rows were rejected'],
    ['a truncated file', NEXT.slice(0, 400), '60.0% fewer than'],
    ['dead sensors', changed(NEXT, everyTwelfth(0)), 'rank in the lowest 1%'],
    ['a part that is there twice', [...NEXT, ...NEXT.slice(0, 200)], '16.7% of the rows repeat an id'],
    ['a book twice the size', book(2000, 2), '100.0% more than'],
  ])('stops a refit on %s', async (_, drivers, reason) => {
    const { metrics } = await fit(drivers, {}, { incumbent: current.file });
    expect(metrics.gate).toEqual({ passed: false, reasons: expect.arrayContaining([expect.stringContaining(reason)]) });
  });

  it('stops a model that is miscalibrated or not validated, unless the config allows it', async () => {
    const gateOf = async (options) => (await fit(NEXT, options)).metrics.gate;
    const crude = { anchors: 2, interpolation: 'linear' };
    expect((await gateOf(crude)).reasons).toEqual([expect.stringContaining('Held-out coverage misses')]);
    expect((await gateOf({ ...crude, gate: { miscalibration: 50 } })).passed).toBe(true);
    expect((await gateOf({ evidence: 'off' })).reasons).toEqual([expect.stringContaining('not validated')]);
  });

  it("compares two models as counting the drivers' two scores does", async () => {
    const other = await fit(NEXT, { formula: 'log(Speed_km) ~ P_urban' });
    const drivers = changed(book(800, 3), (_, i) => (i < 7 ? { Age: '' } : {}));
    const [before, after] = [current, other].map(({ file }) => createScorer(readJson(file)).score(drivers.slice(7)));
    const migration = Array.from({ length: 10 }, () => Array(10).fill(0));
    const moves = before.map(({ score }, i) => {
      migration[Math.floor((score - 1) / 10)][Math.floor((after[i].score - 1) / 10)]++;
      return Math.abs(after[i].score - score);
    });

    const args = ['compare', writeCsv(drivers), '--model', current.file, '--model', other.file];
    expect(JSON.parse(tauscore(...args, '--json').stdout)).toMatchObject({
      rows: 793,
      onlyBefore: 0,
      onlyAfter: 7,
      meanAbsoluteChange: expect.closeTo(moves.reduce((a, b) => a + b) / 793, 9),
      maxChange: Math.max(...moves),
      movedOver10: moves.filter((move) => move > 10).length / 793,
      migration,
      gate: { passed: false },
    });
    const { status, stdout } = tauscore(...args);
    expect(status).toBe(0);
    expect(stdout).toMatch(new RegExp(`91-99 +${migration[9].join(' +')}\n\nThe second model does not pass`));
  });

  it("takes compare's limit on drift from the config", () => {
    const args = [
      'compare',
      writeCsv(changed(NEXT, inMiles)),
      '--model',
      current.file,
      '--model',
      current.file,
      '--json',
    ];
    const config = scratch('config.json');
    fs.writeFileSync(config, JSON.stringify({ hold: { drift: 100 } }));
    const [strict, lax] = [args, [...args, '--config', config]].map((own) => JSON.parse(tauscore(...own).stdout));
    expect(strict).toMatchObject({ drift: { alarm: true }, gate: { passed: false } });
    expect(lax).toMatchObject({ drift: { alarm: false }, gate: { passed: true } });
  });

  it("says in a refit's summary how far scores move, and why it would wait", () => {
    const flags = ['--formula', current.model.options.formula, '--incumbent', current.file, '--out', scratch()];
    const { status, stdout } = tauscore('fit', writeCsv(changed(NEXT, inMiles)), ...flags);
    expect(status).toBe(0);
    expect(stdout).toMatch(/scores move by \d.*would not replace the earlier one by itself:\n.*changed units/s);
  });
});
