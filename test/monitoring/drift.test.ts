import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { calibrationOf } from '../../shared/evidence/calibration.ts';
import { scoresOrZero } from '../../shared/evidence/monitoring/comparison.ts';
import { driftOf } from '../../shared/evidence/monitoring/drift.ts';
import { requestsOf } from '../../shared/model/encoding/encoding.ts';
import { byRole, observationsOf } from '../../shared/model/encoding/observations.ts';
import { parseModel } from '../../shared/model/model.ts';
import { SIMULATED_FORMULA } from '../../shared/simulation/simulated-drivers.ts';
import { scratch, tauscore } from '../helpers.ts';
import { book, changed, fit, inFractions, inMiles, MILE, mostlyZero } from './books.ts';

/** What `score` finds, without the files. */
function drift(model, drivers) {
  const cells = requestsOf(model.encoding).map(({ name }) => ({
    kind: 'number',
    values: new Float64Array(drivers.map((driver) => driver[name])),
  }));
  const { scores, drift: tally } = scoresOrZero(model, observationsOf(byRole(cells))).tallies();
  return driftOf(model, tally, calibrationOf(scores), drivers.length, model.options.hold.drift);
}

const converted = ({ columns }) => columns.filter(({ kind }) => kind === 'units').map(({ column }) => column);

/** From 50 to 50,000, evenly on a log scale. */
const SIZES = Array.from({ length: 100 }, (_, k) => Math.round(50 * 1000 ** (k / 99)));

describe.each([1000, 100_000])('after training on %i rows', (rows) => {
  let model;
  beforeAll(() => {
    const [file, out] = [scratch('book.parquet'), scratch()];
    tauscore('sample', '--rows', String(rows), '--out', file);
    tauscore('fit', file, '--formula', SIMULATED_FORMULA, '--evidence', 'off', '--out', out);
    model = parseModel(fs.readFileSync(path.join(out, 'model.json'), 'utf8'));
  });

  it('raises at most one alarm in 100 fresh batches of 50 to 50,000 rows', () => {
    const alarms = SIZES.filter((size, k) => drift(model, book(size, 1000 + k)).alarm);
    expect(alarms.length).toBeLessThanOrEqual(1);
  });

  it.each([
    ['a feed in miles', inMiles, ['Speed_km', 'lnKm'], 'from kilometres to miles'],
    ['distance alone in miles', ({ lnKm }) => ({ lnKm: lnKm - Math.log(MILE) }), ['lnKm'], 'to miles'],
    ['speeding alone in miles', ({ Speed_km }) => ({ Speed_km: Speed_km / MILE }), ['Speed_km'], 'to miles'],
    ['a share in fractions', inFractions, ['P_urban'], 'from percent to fractions'],
    ['a share that hardly moves scores, in fractions', (d) => ({ P_night: d.P_night / 100 }), ['P_night'], 'fractions'],
  ])('names the columns of %s', (_, change, columns, meaning) => {
    for (const size of [500, 2000, 20_000]) {
      const found = drift(model, changed(book(size, size), change));
      expect(found.alarm).toBe(true);
      expect(converted(found)).toEqual(columns);
      expect(found.columns[0].message).toContain(meaning);
    }
  });

  it('catches fractions in a batch of 50, and miles in most batches of 200', () => {
    const caught = (size, change) =>
      [...Array(20).keys()].filter(
        (seed) => converted(drift(model, changed(book(size, 2000 + seed), change))).length > 0,
      );
    expect(caught(50, inFractions)).toHaveLength(20);
    expect(caught(200, inMiles).length).toBeGreaterThanOrEqual(18);
  });

  it.each([
    ['young drivers', ({ Age }) => Age < 22, 'Age'],
    ['town drivers', ({ P_urban }) => P_urban > 40, 'P_urban'],
    ['drivers of short distances', ({ lnKm }) => lnKm < 9, 'lnKm'],
    ['men', ({ Male }) => Male === 1, 'Male'],
  ])('only notes a batch of %s', (_, isKept, column) => {
    for (const size of [500, 5000, 50_000]) {
      const found = drift(model, book(size, size).filter(isKept));
      expect(found.alarm).toBe(false);
      expect(found.columns).toContainEqual(expect.objectContaining({ column, kind: 'mix' }));
    }
  });
});

describe('with a mostly-zero response', () => {
  let model;
  beforeAll(async () => {
    ({ model } = await fit(mostlyZero(5000, 1), { evidence: 'off' }));
  });

  it('stays quiet on fresh batches', () => {
    const sizes = SIZES.filter((size) => size < 10_000);
    const alarms = sizes.filter((size, k) => drift(model, mostlyZero(size, 1000 + k)).alarm);
    expect(alarms.length).toBeLessThanOrEqual(1);
  });

  it('notices a feed in miles, and one that has gone silent', () => {
    const batch = mostlyZero(3000, 2);
    expect(converted(drift(model, changed(batch, inMiles)))).toEqual(['Speed_km', 'lnKm']);
    const silent = changed(batch, () => ({ Speed_km: 0 }));
    expect(drift(model, silent)).toMatchObject({
      alarm: true,
      columns: [{ message: expect.stringContaining('"Speed_km" is 0 in 100.0%') }],
    });
  });
});
