import { countRejections, type RejectionCount } from '../../evidence/rejection-counts.ts';
import type { Rejection } from '../../model/encoding/acceptance.ts';
import { mergeCounts } from '../../numeric/counts.ts';
import { sum } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { packBlock, type RawBlock, type RawCells, type RawIds, Shape, unpackBlock } from '../../table/raw-block.ts';
import type { ColumnFormat } from '../../table/schema/formats.ts';
import type { Fault } from '../../table/types.ts';
import { textAt } from '../../table/utf8-texts.ts';
import { distanceLimit } from '../../trips/distance-limit.ts';
import { type MarkedTrips, markRepeats, REPEAT_REASONS } from '../../trips/repeats.ts';
import { isMissingId, plainId } from '../../trips/roster.ts';
import {
  bytesOfRanges,
  discardTrips,
  MARK,
  markTrips,
  type RecordLayout,
  rangeShift,
  type SortedTrips,
  tripsIn,
} from '../../trips/sorted-trips.ts';
import { Totals } from '../../trips/totals.ts';
import { PART } from '../../trips/windows.ts';
import type { ShardInput } from '../contract.ts';
import { rejectedLines } from '../rejections.ts';
import type { JoinPlan } from '../scorecard/join-plan.ts';
import { readAhead } from '../workspace/blocks.ts';
import type { BlockEntry, TotalledShard, TripSchema } from '../workspace/records.ts';
import { Workspace } from '../workspace/workspace.ts';

/** Repeats are looked for among about so many trips at a time, all those of some drivers. */
const TRIPS_AT_ONCE = 1_000_000;
/** The totals of so many drivers stay in the processor's cache from one block of trips to the next. */
const DRIVERS_AT_ONCE = 6144;

/** Totals the trips of one shard's drivers, and joins the totals to their rows of the driver table. */
export async function totalTrips(store: ObjectStore, { work, shard }: ShardInput): Promise<void> {
  const space = new Workspace(store, work);
  const [{ join, options }, schema, trips] = await Promise.all([
    space.get('plan'),
    space.get('schema'),
    space.get('trips'),
  ]);
  if (!join) throw new Error('The run has no trips to total.');
  const sorted = await space.getEach('sorted', trips.shards.keys());
  const longest =
    options.trips &&
    (options.trips.maximumDistance ?? distanceLimit(mergeCounts(sorted.flatMap(({ distances }) => distances))));
  const totaller = new Totaller(
    space,
    trips,
    sorted.flatMap(({ layouts }) => layouts),
    longest,
  );

  const byPart: Float64Array[] = [];
  for (const entry of schema.shards[shard]) {
    const { name, refusedRows } = trips.driverBlocks[entry.index];
    const drivers = unpackBlock(await space.read('raw', name));
    const totals = new Totals(trips.summaries, entry.rowsBefore, entry.rows);
    await space.write(
      'rejected',
      `totals-${entry.index}`,
      totaller.fill(totals, entry, drivers.columns.at(-1) as RawIds),
    );
    await space.write('raw', entry.name, packBlock(joined(drivers, refusedRows, totals, join, trips)));
    byPart.push(totals.tripsByPart);
  }
  const countOf = (part: number): number => sum(byPart.map((counts) => counts[part]));
  const record: TotalledShard = {
    current: countOf(PART.firstHalf) + countOf(PART.secondHalf),
    previous: countOf(PART.previous),
    rejections: totaller.rejections,
    maximumDistance: longest,
    totalledAt: Date.now(),
  };
  await space.put('totalled', record, shard);
}

interface Batch extends MarkedTrips {
  readonly trips: SortedTrips;
  readonly entry: BlockEntry;
}

const countIn = ({ offsets }: RecordLayout, from: number, to: number): number => offsets[to] - offsets[from];

function rejectedPlaces(marks: Uint8Array): number[] {
  const places: number[] = [];
  for (let i = 0; i < marks.length; i++) if (marks[i] === MARK.absurd || marks[i] === MARK.repeated) places.push(i);
  return places;
}

/** Reads the sorted trips of some drivers from every block. */
class Totaller {
  rejections: RejectionCount[] = [];
  private readonly space: Workspace;
  private readonly trips: TripSchema;
  /** One for each block of trips. */
  private readonly layouts: readonly RecordLayout[];
  private readonly longest?: number;

  constructor(space: Workspace, trips: TripSchema, layouts: readonly RecordLayout[], longest?: number) {
    this.space = space;
    this.trips = trips;
    this.layouts = layouts;
    this.longest = longest;
  }

  /** Adds the trips of a block's drivers to `totals`, and yields the lines of rejected.csv for those that do not count. */
  async *fill(totals: Totals, drivers: BlockEntry, ids: RawIds): AsyncGenerator<Uint8Array> {
    const partOfDay = Uint8Array.from(this.trips.partOfDay);
    for await (const batch of this.batches(drivers)) {
      totals.add(batch.trips, batch.marks, partOfDay);
      const rejected = this.rejectedIn(batch);
      discardTrips(batch.trips);
      if (rejected.length === 0) continue;
      this.rejections = countRejections([...this.rejections, ...rejected]);
      const idOf = new Map(rejected.map(({ row, driver }) => [row, textAt(ids, driver - drivers.rowsBefore)]));
      yield new TextEncoder().encode(
        rejectedLines({ entry: batch.entry, ids: { textAt: (row) => idOf.get(row) ?? '' } }, rejected),
      );
    }
  }

  private async *batches({ rowsBefore, rows }: BlockEntry): AsyncGenerator<Batch> {
    const { tripId, shards } = this.trips;
    const shift = rangeShift(this.trips.drivers);
    const wanted = { first: rowsBefore, end: rowsBefore + rows, longest: this.longest ?? Infinity };
    for (const [from, to] of this.groups(rowsBefore >> shift, ((wanted.end - 1) >> shift) + 1)) {
      const filled = shards.flat().filter(({ index }) => countIn(this.layouts[index], from, to) > 0);
      const loaded = readAhead(filled, async (entry): Promise<Batch> => {
        const layout = this.layouts[entry.index];
        const trips = tripsIn(await this.space.read('sorted', entry.index, bytesOfRanges(layout, from, to)), layout);
        const offsets = layout.offsets.slice(from, to + 1).map((offset) => offset - layout.offsets[from]);
        return { entry, trips, offsets, marks: markTrips(trips, wanted) };
      });
      if (tripId === undefined) {
        yield* loaded;
        continue;
      }
      const all = await Array.fromAsync(loaded);
      markRepeats(all);
      yield* all;
    }
  }

  /** Cuts some ranges of drivers into groups that are read together. Only with trip ids are a group's trips held. */
  private *groups(first: number, end: number): Generator<[from: number, to: number]> {
    const most = this.trips.tripId === undefined ? Infinity : TRIPS_AT_ONCE;
    const ranges = DRIVERS_AT_ONCE >> rangeShift(this.trips.drivers);
    const allIn = (from: number, to: number): number => sum(this.layouts.map((own) => countIn(own, from, to)));
    for (let from = first, to = first + 1; from < end; from = to++) {
      while (to < end && to - from < ranges && allIn(from, to + 1) <= most) to++;
      yield [from, to];
    }
  }

  private rejectedIn({ trips, marks }: Batch): (Rejection & { readonly driver: number })[] {
    const { requests, tripId = 0, windows } = this.trips;
    const rejected = [];
    for (const i of rejectedPlaces(marks)) {
      const fault =
        marks[i] === MARK.absurd
          ? { column: requests[0].name, value: String(trips.values[0][i]), reason: 'an absurd distance' }
          : {
              column: requests[tripId].name,
              value: '',
              reason: windows ? REPEAT_REASONS.trip : REPEAT_REASONS.driver,
            };
      rejected.push({ ...fault, row: trips.rows[i], driver: trips.drivers[i] });
    }
    return rejected.sort((a, b) => a.row - b.row);
  }
}

function joined(
  drivers: RawBlock,
  refusedRows: readonly number[],
  totals: Totals,
  { sources }: JoinPlan,
  { formats }: TripSchema,
): RawBlock {
  const refused = refusedRows.map((row): [number, Fault] => {
    const value = textAt(drivers.columns.at(-1) as RawIds, row);
    return [row, { value, reason: isMissingId(plainId(value)) ? 'no id' : 'the driver has an earlier row' }];
  });
  const columns = sources.map((source) =>
    source.from === 'drivers'
      ? drivers.columns[source.place]
      : asCells(totals.column(source.place, source.period), formats[source.place]),
  );
  return { ...drivers, columns, malformed: [...refused, ...drivers.malformed] };
}

/** The totals of a category are its codes. */
function asCells(values: Float64Array, format: ColumnFormat): RawCells {
  if (format.kind !== 'label') return { values, shapes: new Uint8Array(), texts: [], declared: [] };
  const shapes = Uint8Array.from(values, (code) => (Number.isNaN(code) ? Shape.Plain : Shape.Text));
  return { values, shapes, texts: format.spellings.map(([, spelling]) => spelling), declared: [] };
}
