import { beforeAll, describe, expect, it } from 'vitest';
import { driftOf, tallyDrift } from '../../shared/evidence/monitoring/drift.ts';
import { gapBetween } from '../../shared/evidence/monitoring/gap.ts';
import { countRanks, sharesOf } from '../../shared/evidence/monitoring/score-drift.ts';
import { requestsOf } from '../../shared/model/encoding/encoding.ts';
import { byRole, observationsOf } from '../../shared/model/encoding/observations.ts';
import { parseModel } from '../../shared/model/model.ts';
import { BatchScorer } from '../../shared/model/scoring/batch-scorer.ts';
import { SIMULATED_FORMULA } from '../../shared/simulation/simulated-drivers.ts';
import { readJson, scratch, tauscore, writeCsv } from '../helpers.ts';
import { badlyJoined, book, changed, counts, everyTwelfth, inFractions, inMiles, MILE, mostlyZero } from './books.ts';

function fitted(drivers, formula = SIMULATED_FORMULA) {
  const out = scratch();
  tauscore('fit', writeCsv(drivers), '--formula', formula, '--evidence', 'off', '--out', out);
  return parseModel(readJson(out, 'model.json'));
}

/** What `score` finds, without the files. */
function drift(model, drivers) {
  const cells = requestsOf(model.encoding).map(({ name }) => ({
    kind: 'number',
    values: new Float64Array(drivers.map((driver) => driver[name])),
  }));
  const rows = observationsOf(byRole(cells));
  const { standings } = new BatchScorer(model).score(rows, []);
  return driftOf(model, tallyDrift(model, rows, standings, drivers.length), model.options.hold.drift);
}

const converted = ({ columns }) => columns.filter(({ kind }) => kind === 'units').map(({ column }) => column);

it('measures gaps as the manual says', () => {
  const gapOf = (share, known, rows = 1e9) => gapBetween({ rows, shares: [share] }, { rows: 1e4, shares: [known] });
  expect(gapOf(0.55, 0.5).distance).toBeCloseTo(5, 1);
  expect(gapOf(0.0224, 0.01).distance).toBeCloseTo(5, 1);
  expect([14, 50, 200, 1000, 10_000].map((rows) => Math.round(5 + gapOf(0.5, 0.5, rows).chance))).toEqual([
    45, 26, 16, 10, 7,
  ]);
});

it('spreads a tied driver evenly over the tie', () => {
  // Two drivers in five are at zero, and the others tie above it.
  const standings = { below: [0, 0, 40, 40, 40], upTo: [39, 39, 99, 99, 99] };
  const { shares } = sharesOf(countRanks(standings, Int32Array.of(0, 1, 2, 3, 4)));
  expect(shares.map((share) => Math.round(1e6 * share) / 1e4)).toEqual([1, 2, 5, 10, 25, 50, 75, 90, 95, 98, 99]);
});

/** From 50 to 50,000, evenly on a log scale. */
const SIZES = Array.from({ length: 100 }, (_, k) => Math.round(50 * 1000 ** (k / 99)));

describe.each([
  ['a smooth response', book],
  ['counts', counts],
])('with %s', (_, draw) => {
  let models;
  beforeAll(() => {
    models = [fitted(draw(1000, 1)), fitted(draw(100_000, 1))];
  });

  it('holds at most one of 100 fresh batches of 50 to 50,000 rows, after training on 1,000 rows or 100,000', () => {
    const alarms = [0, 0];
    for (const [k, size] of SIZES.entries()) {
      const batch = draw(size, 1000 + k);
      for (const [m, model] of models.entries()) alarms[m] += drift(model, batch).alarm;
    }
    expect(Math.max(...alarms)).toBeLessThanOrEqual(1);
  });

  it.each([
    ['dead sensors', (drivers) => changed(drivers, everyTwelfth(0)), 'lowest'],
    ['responses of 9999999', (drivers) => changed(drivers, everyTwelfth(9_999_999)), 'highest 1%'],
    ['a bad join', badlyJoined, 'rank in the'],
    ['distance in miles', (drivers) => changed(drivers, inMiles), 'rank in the'],
    ['a share in fractions', (drivers) => changed(drivers, inFractions), 'rank in the'],
  ])('raises the alarm for %s', (_, spoil, words) => {
    const { alarm, scores } = drift(models[1], spoil(draw(10_000, 2)));
    expect({ alarm, scores }).toMatchObject({ alarm: true, scores: { message: expect.stringContaining(words) } });
  });

  it.each([
    ['young drivers', ({ Age }) => Age < 22, 'Age'],
    ['town drivers', ({ P_urban }) => P_urban > 40, 'P_urban'],
    ['drivers of short distances', ({ lnKm }) => lnKm < 9, 'lnKm'],
    ['men', ({ Male }) => Male === 1, 'Male'],
  ])('only notes a batch of %s', (_, isKept, column) => {
    const drivers = draw(20_000, 3).filter(isKept);
    for (const model of models) {
      for (const size of [14, 200]) expect(drift(model, drivers.slice(0, size)).alarm).toBe(false);
      expect(drift(model, drivers)).toMatchObject({
        alarm: false,
        columns: expect.arrayContaining([expect.objectContaining({ column, kind: 'mix' })]),
      });
    }
  });
});

describe('after training on 10,000 drivers', () => {
  const BATCH = book(5000, 2);
  let model;
  beforeAll(() => {
    model = fitted(book(10_000, 1));
  });

  it.each([
    ['distance in miles', inMiles, 'lnKm', 'to miles', true],
    ['speeding in miles', ({ Speed_km }) => ({ Speed_km: Speed_km / MILE }), 'Speed_km', 'to miles', true],
    ['a share in fractions', inFractions, 'P_urban', 'from percent to fractions', true],
    [
      'a share that hardly moves scores, in fractions',
      (d) => ({ P_night: d.P_night / 100 }),
      'P_night',
      'fractions',
      false,
    ],
  ])('names the column of %s, and leaves the alarm to the scores', (_, change, column, meaning, alarm) => {
    for (const size of [500, 5000]) {
      const found = drift(model, changed(BATCH.slice(0, size), change));
      expect(found).toMatchObject({
        alarm,
        columns: [{ column, kind: 'units', message: expect.stringContaining(meaning) }],
      });
    }
  });

  it("guesses at units whatever a column's name", () => {
    const renamed = (drivers) => changed(drivers, ({ lnKm, P_urban }) => ({ x: lnKm, log_urban: P_urban }));
    const other = fitted(renamed(book(2000, 1)), 'log(Speed_km) ~ x + log_urban');
    expect(converted(drift(other, renamed(changed(changed(BATCH, inMiles), inFractions))))).toEqual(['x', 'log_urban']);
  });

  it('raises the alarm for a measure that is lost to its average, though the scores stay evenly spread', () => {
    expect(
      drift(
        model,
        changed(BATCH, () => ({ P_urban: 26 })),
      ),
    ).toMatchObject({
      alarm: true,
      columns: [{ column: 'P_urban', kind: 'lost' }],
      scores: { drifted: false },
    });
  });

  it('passes a book that drove 35% less, and sped less to match', () => {
    const less = ({ lnKm, Speed_km }) => ({ lnKm: lnKm + Math.log(0.65), Speed_km: Speed_km * 0.65 ** 1.2 });
    expect(drift(model, changed(BATCH, less))).toMatchObject({ alarm: false, columns: { length: 2 } });
  });

  it.each([
    ['swapped codes', changed(BATCH, ({ Male }) => ({ Male: 1 - Male })), 'Where "Male" is'],
    ['a covariate joined to the wrong drivers', badlyJoined(BATCH, 'P_urban'), 'Where "P_urban" is'],
    [
      'a fault among the young',
      changed(BATCH, (d) => d.Age < 22 && { Speed_km: 0.65 * d.Speed_km }),
      'Where "Age" is under',
    ],
  ])('finds %s, which the whole batch hides, in a group', (_, drivers, words) => {
    const { scores } = drift(model, drivers);
    expect(scores).toMatchObject({ drifted: true, message: expect.stringContaining(words) });
    expect(scores.distance).toBeLessThan(7);
  });
});

describe.each([
  ['a mostly-zero amount', mostlyZero],
  ['events that one driver in fifty has', (rows, seed) => counts(rows, seed, 0.016)],
])('with %s', (_, draw) => {
  let model;
  beforeAll(() => {
    model = fitted(draw(10_000, 1));
  });

  it('stays quiet on fresh batches, and on short distances with no event', () => {
    const alarms = SIZES.filter((size, k) => size < 5000 && drift(model, draw(size, 1000 + k)).alarm);
    expect(alarms).toEqual([]);
    const short = draw(5000, 3).filter(({ lnKm }) => lnKm < 7.5);
    expect(
      drift(
        model,
        changed(short, () => ({ Speed_km: 0 })),
      ).alarm,
    ).toBe(false);
  });

  it('notices a feed that has gone silent', () => {
    expect(
      drift(
        model,
        changed(draw(5000, 2), () => ({ Speed_km: 0 })),
      ),
    ).toMatchObject({
      alarm: true,
      columns: [{ column: 'Speed_km', kind: 'lost' }],
    });
  });
});
