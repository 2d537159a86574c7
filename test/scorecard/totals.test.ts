import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { idColumn } from '../../shared/table/schema/id-column.ts';
import { dayOfIso, isoDay } from '../../shared/table/times/days.ts';
import { utf8Texts } from '../../shared/table/utf8-texts.ts';
import { markRepeats } from '../../shared/trips/repeats.ts';
import { NO_DRIVER, NO_SUCH_DRIVER, plainHashes, plainId, Roster } from '../../shared/trips/roster.ts';
import { sortByDriver, tripsIn } from '../../shared/trips/sorted-trips.ts';
import { Totals } from '../../shared/trips/totals.ts';
import { lastDayIn, PART, partsByDay, windowsEnding } from '../../shared/trips/windows.ts';

/** Of three drivers' trips, cut into blocks. */
function totalsOf(blocks) {
  const batches = blocks.map((trips) => {
    const columns = {
      drivers: Int32Array.from(trips, ({ driver }) => driver),
      days: new Uint16Array(trips.length),
      values: [Float64Array.from(trips, ({ km }) => km)],
      keys: plainHashes(utf8Texts(trips.map(({ id }) => id))),
    };
    const { bytes, layout } = sortByDriver(columns, 0);
    return { trips: tripsIn(bytes, layout), offsets: layout.offsets, marks: new Uint8Array(trips.length) };
  });
  markRepeats(batches);
  const totals = new Totals(['sum'], 0, 3);
  for (const { trips, marks } of batches) totals.add(trips, marks, Uint8Array.of(PART.firstHalf));
  return [...totals.column(0, 'current')];
}

describe('totals', () => {
  it('are the same to the last bit however the trips are ordered and cut, with each trip id once', () => {
    const trip = fc.record({
      driver: fc.nat(2),
      id: fc.constantFrom('', '', '', 'NA', '1', '1.0', ' 1', '2', 'T-9'),
      km: fc.double({ min: 0, max: 1e7, noNaN: true }),
    });
    const property = fc.property(fc.array(trip, { maxLength: 60 }), fc.nat(60), (trips, cut) => {
      const totals = totalsOf([trips]);
      const reversed = trips.toReversed();
      expect(totalsOf([reversed.slice(0, cut), reversed.slice(cut)])).toEqual(totals);
      for (const [driver, total] of totals.entries()) {
        const longest = new Map();
        for (const [k, { id, km }] of trips.filter((one) => one.driver === driver).entries()) {
          const key = id === '' || id === 'NA' ? `own ${k}` : Number(id) || id;
          longest.set(key, Math.max(km, longest.get(key) ?? 0));
        }
        expect(total).toBeCloseTo(
          [...longest.values()].reduce((a, b) => a + b, 0),
          5,
        );
      }
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('add decimals as people do', () => {
    expect(totalsOf([[0.1, 0.2].map((km) => ({ driver: 1, id: '', km }))])).toEqual([0, 0.3, 0]);
  });
});

it('matches ids as people expect, and guesses only where one driver fits', () => {
  const roster = Roster.withRoomFor(9);
  expect(roster.add(['17', '0042', 'D7', 'ab', 'AB', '17.0', '', '5', '05'], 0)).toEqual([5, 6]);
  const asked = [' 17 ', '17.0', '017', '42', 'd7', 'AB', 'Ab', '05', '005', '170', '', 'NULL'];
  const found = [0, 0, 0, 1, 2, 4, NO_SUCH_DRIVER, 8, NO_SUCH_DRIVER, NO_SUCH_DRIVER, NO_DRIVER, NO_DRIVER];
  // The second time, the answers are remembered ones.
  for (const _ of [1, 2]) expect([...roster.driversOf(idColumn(utf8Texts(asked), 'text'))]).toEqual(found);
});

it('hashes an id as its plain form, however it was saved', () => {
  const saved = fc.array(fc.constantFrom(...'-17.00 a'), { maxLength: 7 }).map((letters) => letters.join(''));
  fc.assert(
    fc.property(fc.array(saved), (ids) => {
      expect(plainHashes(utf8Texts(ids))).toEqual(plainHashes(utf8Texts(ids.map(plainId))));
    }),
    { seed: 1, examples: [[['17.00', '17.0', '1700', '17']]] },
  );
});

describe('windows', () => {
  const shown = (last, length) =>
    Object.values(windowsEnding(dayOfIso(last), length))
      .flat()
      .map(isoDay);
  const counted = (days, trips = 100) => days.map((day) => [dayOfIso(day), trips] as const);

  it('end with their last day, and the one before meets them', () => {
    expect(shown('2026-06-29', '90d')).toEqual(['2026-04-01', '2026-06-29', '2026-01-01', '2026-03-31']);
    expect(shown('2026-06-28', '1w')).toEqual(['2026-06-22', '2026-06-28', '2026-06-15', '2026-06-21']);
    expect(shown('2026-03-31', '1m')).toEqual(['2026-03-01', '2026-03-31', '2026-02-01', '2026-02-28']);
    expect(shown('2026-03-30', '1m').slice(0, 2)).toEqual(['2026-03-01', '2026-03-30']);
  });

  it('end on the last day in the data, but not on that of a stray clock', () => {
    const days = [
      ...counted(['2026-06-01', '2026-06-02']),
      ...counted(['2026-06-20'], 0.5),
      ...counted(['2036-02-07'], 1),
    ];
    expect(isoDay(lastDayIn(days))).toBe('2026-06-20');
  });

  it('have two halves even where the rows are months', () => {
    const months = counted(['2026-01-01', '2026-02-01', '2026-03-01']);
    const windows = windowsEnding(dayOfIso('2026-03-31'), '3m');
    const parts = partsByDay(windows, months);
    expect(months.map(([day]) => parts[day - windows.previous[0]])).toEqual([
      PART.firstHalf,
      PART.secondHalf,
      PART.firstHalf,
    ]);
  });
});
