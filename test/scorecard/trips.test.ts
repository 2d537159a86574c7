import fs from 'node:fs';
import path from 'node:path';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, it } from 'vitest';
import { createScorer } from '../../shared/scorecard/scorer.ts';
import { readCsv, readScores, scratch, shuffled, tauscore, writeCsv } from '../helpers.ts';
import { fleetOf, SMALL_CARD } from './fleets.ts';
import { configFile } from './runs.ts';

const fleet = fleetOf(200);
const trips = [...new Map(fleet.trips.map((trip) => [trip.trip, trip])).values()];
const policies = writeCsv(fleet.policies);
const CARD = { ...SMALL_CARD, evidence: 'off', trips: { ...SMALL_CARD.trips, window: '60d' } };

async function invoke(command, input, ...flags) {
  const out = scratch();
  const { status, stdout, stderr } = tauscore(
    command,
    Array.isArray(input) ? writeCsv(input) : input,
    ...flags,
    '--json',
    '--out',
    out,
  );
  if (status === 2) return { status, stderr };
  expect(stderr).toBe('');
  const rows = command === 'fit' ? [] : await readScores(out);
  return { status, out, rows, metrics: JSON.parse(stdout), rejected: readCsv(path.join(out, 'rejected.csv')) };
}

const run = (input, config = {}, drivers = policies) =>
  invoke('run', input, '--config', configFile({ ...CARD, ...config }), ...(drivers ? ['--drivers', drivers] : []));
const tripsFile = writeCsv(trips);
const clean = await run(tripsFile);
const score = (input, ...flags) =>
  invoke('score', input, '--model', clean.out, '--drivers', policies, '--evidence', 'off', ...flags);

function parquetOf(rows, file = scratch('trips.parquet')) {
  const columnData = Object.keys(rows[0]).map((name) => ({
    name,
    data: rows.map((row) => (name === 'started_at' ? new Date(row[name]) : row[name])),
    type:
      { started_at: 'TIMESTAMP', driver: typeof rows[0].driver === 'string' ? 'STRING' : 'INT32' }[name] ?? 'DOUBLE',
  }));
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 1000 })));
  return file;
}

describe('trips', () => {
  it("are totalled over the window, in the driver table's order", () => {
    const inWindow = trips.filter((trip) => trip.started_at >= '2026-05-02');
    expect(clean.metrics.scorecard.window).toMatchObject({
      from: '2026-05-02',
      to: '2026-06-30',
      previousFrom: '2026-03-03',
    });
    expect(clean.rows.map(({ driver }) => driver)).toEqual(fleet.policies.map(({ driver }) => driver));
    for (const row of clean.rows) {
      const km = inWindow.reduce((total, trip) => total + (trip.driver === row.driver ? trip.km : 0), 0);
      expect(row.distance).toBeCloseTo(km, 8);
      expect([row.status, row.score === null]).toEqual(km < 100 ? ['too_little_driving', true] : ['scored', false]);
    }
  });

  it('are each used, outside the windows, or listed with a reason, and the bad ones change nothing', async () => {
    const last = trips.at(-1);
    const faults = [
      [{ driver: '' }, 'no driver'],
      [{ driver: 'nobody' }, 'no such driver'],
      [{ started_at: '2026-06-31' }, 'a bad time'],
      [{ harsh_brakes: -1 }, 'a negative value'],
      [{ speeding_km: '' }, 'missing'],
      [{ km: 9999 }, 'an absurd distance'],
      [{ trip: last.trip }, 'sent twice, and counted once'],
    ];
    const extra = faults.map(([fault], k) => ({ ...last, trip: `X${k}`, ...fault }));
    const stray = { ...last, trip: 'Y', started_at: '2036-02-07T06:28:16Z' };
    const table = writeCsv([
      ...fleet.policies,
      { ...fleet.policies[0], age: 99 },
      { ...fleet.policies[0], driver: 'idle' },
    ]);
    const { rows, rejected, metrics } = await run([...shuffled(trips), ...extra, stray], {}, table);

    expect(rows.slice(0, -1)).toEqual(clean.rows);
    expect(rows.at(-1)).toMatchObject({ driver: 'idle', status: 'too_little_driving', distance: 0, score: null });
    expect(rejected.map(({ row, reason }) => [Number(row), reason])).toEqual([
      [201, 'the driver has an earlier row'],
      ...faults.map(([, reason], k) => [trips.length + k + 1, reason]),
    ]);
    const { used, outside } = clean.metrics.scorecard.trips;
    expect(metrics.scorecard.trips).toMatchObject({ read: trips.length + 8, used, outside: outside + 1, rejected: 7 });
    expect(metrics.warnings.join()).toContain('before 1 trip dated over a month after');
  });

  it('match numeric ids in Parquet to padded ones in CSV, whatever row groups are passed over', async () => {
    const numberOf = ({ driver }) => Number(driver.slice(3));
    const numbered = trips.map((trip) => ({ ...trip, driver: numberOf(trip) }));
    const table = writeCsv(fleet.policies.map((row) => ({ ...row, driver: row.driver.slice(3) })));
    const { rows, metrics, rejected } = await score(
      parquetOf([...numbered, { ...numbered.at(-1), km: -1 }]),
      '--drivers',
      table,
    );
    expect(rows.map(({ driver, ...row }) => row)).toEqual(clean.rows.map(({ driver, ...row }) => row));
    const { read, unread } = metrics.scorecard.trips;
    expect(unread.rows).toBeGreaterThan(trips.length / 5);
    expect(read + unread.rows).toBe(trips.length + 1);
    expect(rejected).toMatchObject([{ row: String(trips.length + 1) }]);
  });

  it('are not read in Hive folders outside both windows', async () => {
    const folder = scratch();
    for (const [month, own] of Map.groupBy(trips, (trip) => trip.started_at.slice(5, 7)))
      parquetOf(own, path.join(folder, 'year=2026', `month=${month}`, 'part.parquet'));
    fs.mkdirSync(path.join(folder, 'year=2025/month=06'), { recursive: true });
    fs.writeFileSync(path.join(folder, 'year=2025/month=06/part.parquet'), 'PAR1\0 cut short');
    for (const flags of [[], ['--as-of', '2026-06-30']]) {
      const { rows, metrics } = await score(folder, ...flags);
      expect(rows).toEqual(clean.rows);
      expect(metrics.scorecard.trips.unread.files).toBeGreaterThanOrEqual(1);
    }
  });

  it('need no driver table where they carry the peers themselves', async () => {
    const peersOf = new Map(fleet.policies.map(({ driver, age, area }) => [driver, { age, area }]));
    const long = trips.map((trip) => ({ ...trip, ...peersOf.get(trip.driver) }));
    const { rows } = await run([...long, { ...long[0], driver: 'gone' }], {}, null);
    expect(rows).toEqual(
      clean.rows.filter(({ driver }) =>
        trips.some((trip) => trip.driver === driver && trip.started_at >= '2026-03-03'),
      ),
    );
  });

  it('hold a run when a part of the feed has stopped, or has lost its drivers', async () => {
    const isLost = ({ driver }) => Number(driver.slice(3)) % 6 === 0;
    const stopped = await score(trips.filter((trip) => !isLost(trip)));
    expect([stopped.status, stopped.metrics.hold.reasons.join()]).toEqual([
      3,
      expect.stringContaining('drove too little'),
    ]);
    const renamed = await score(trips.map((trip, k) => (k % 3 === 0 ? { ...trip, driver: `x${trip.driver}` } : trip)));
    expect([renamed.status, renamed.metrics.hold.reasons.join()]).toEqual([
      3,
      expect.stringContaining('no such driver'),
    ]);
  });
});

describe('a stored scorecard', () => {
  it("gives one driver's totals the batch's answer", async () => {
    const before = await score(tripsFile, '--as-of', '2026-05-01');
    const totalsOf = (row) => ({
      km: row.distance,
      speeding_km: row.speeding_km_observed,
      harsh_brakes: row.harsh_brakes_observed,
    });
    const scorer = createScorer(fs.readFileSync(path.join(clean.out, 'model.json'), 'utf8'));
    for (const [k, row] of clean.rows.entries()) {
      const [result] = scorer.score([{ ...fleet.policies[k], ...totalsOf(row), previous: totalsOf(before.rows[k]) }]);
      const { id, status, score, habit, habitLow, habitHigh, credibility, previousScore, change, reasons, behaviours } =
        result;
      expect(
        [
          id,
          status,
          score,
          habit,
          habitLow,
          habitHigh,
          credibility,
          previousScore,
          change,
          reasons?.[0],
          behaviours?.harsh_brakes.score,
        ].map((value) => value ?? null),
      ).toEqual(
        [
          'driver',
          'status',
          'score',
          'habit',
          'habit_low',
          'habit_high',
          'credibility',
          'previous_score',
          'change',
          'reason_1',
          'harsh_brakes_score',
        ].map((name) => row[name]),
      );
      if (row.status === 'scored') expect(row.previous_score).toBe(before.rows[k].score);
    }
    expect(scorer.score([{ km: 500, age: 30, area: 'city', speeding_km: 1 }])).toMatchObject([
      { rejected: { column: 'harsh_brakes', reason: 'missing' } },
    ]);
  });

  it('explains a driver from their trips, and is compared with a refit', async () => {
    const reading = [tripsFile, '--drivers', policies, '--json'];
    const row = clean.rows.find(({ previous_score }) => previous_score);
    const explained = tauscore('explain', ...reading, '--model', clean.out, '--driver', row.driver);
    expect(JSON.parse(explained.stdout)).toMatchObject([
      { score: row.score, habit: row.habit, previousScore: row.previous_score },
    ]);

    const config = configFile({ ...CARD, behaviours: { speeding_km: 1, harsh_brakes: 9 } });
    const refit = await invoke('fit', tripsFile, '--drivers', policies, '--config', config, '--incumbent', clean.out);
    const compared = JSON.parse(tauscore('compare', ...reading, '--model', clean.out, '--model', refit.out).stdout);
    expect(compared.rows).toBe(clean.metrics.rows.scored);
    expect(compared.meanAbsoluteChange).toBeGreaterThan(8);
    expect(refit.metrics.comparison.meanAbsoluteChange).toBe(compared.meanAbsoluteChange);
    expect(refit.metrics.rows).toEqual(clean.metrics.rows);
  });
});

it.each([
  [{ formula: 'km ~ age' }, /not both/],
  [{ distance: undefined }, /needs "distance"/],
  [{ behaviours: { speeding_km: 0 } }, /weight/],
  [{ behaviours: ['harsh_brake'] }, /Did you mean "harsh_brakes"/],
  [{ peers: ['aeg'] }, /drivers.csv has no column "aeg"/],
  [{ protected: ['age'] }, /protected/],
  [{ trips: { time: 'started_at', timezone: 'UTC' } }, /Did you mean "timeZone"/],
  [{ trips: { time: 'km' } }, /"km" twice/],
  [{ trips: { time: 'sharp_turns' } }, /No cell of "sharp_turns" is a time/],
  [{ asOf: '2027-06-30' }, /No trip lies in the window from .* run from 2026-01-02 to 2026-06-30/],
  [{ minimumDistance: 1e6 }, /0 of 200 drivers can be scored/],
])('refuses %j', async (config, message) => {
  expect(await run(tripsFile, config)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});
