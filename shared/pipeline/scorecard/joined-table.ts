import { windowLength } from '../../config/scorecard-options.ts';
import { InputError } from '../../errors.ts';
import type { Counts } from '../../numeric/counts.ts';
import { packBlock, type RawIds, unpackBlock } from '../../table/raw-block.ts';
import type { ColumnFormat } from '../../table/schema/formats.ts';
import { dayOfIso, isoDay } from '../../table/times/days.ts';
import { textReader, utf8Texts } from '../../table/utf8-texts.ts';
import { Roster } from '../../trips/roster.ts';
import type { Summary } from '../../trips/totals.ts';
import { lastDayIn, PART, partsByDay, type Windows, windowsEnding } from '../../trips/windows.ts';
import { whole } from '../../wording.ts';
import { MAX_JOINED_SHARDS } from '../contract.ts';
import { dealt, type ParsedTable, parsedTable } from '../parsed-table.ts';
import { readAhead } from '../workspace/blocks.ts';
import type { BlockEntry, Inputs, Plan, TripSchema } from '../workspace/records.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { DRIVER_BLOCK_ROWS, type JoinPlan } from './join-plan.ts';
import { readDriverIds, writeRoster } from './roster-files.ts';

/** Every task that sorts trips holds the table of all the drivers' ids: at this many, 400 MB. */
const MAX_DRIVERS = 10_000_000;
/** A task that sorts trips first loads that table, so it is given several blocks. */
const BLOCKS_PER_SHARD = 8;

/**
 * Settles the windows and the list of drivers, and describes the table that totalling will make: a row for each
 * driver, in the blocks of the driver table.
 */
export async function planJoinedTable(
  space: Workspace,
  { options }: Plan,
  join: JoinPlan,
  inputs: Inputs,
): Promise<{ table: ParsedTable; trips: TripSchema }> {
  const trips = await parsedTable(space, inputs, join.tripRequests, options);
  const drivers = inputs.drivers
    ? await parsedTable(space, inputs.drivers, join.driverRequests, options)
    : await driversOfTrips(space, trips, join);
  if (drivers.rows > MAX_DRIVERS)
    throw new InputError(
      `There are over ${whole(MAX_DRIVERS)} drivers, which is the limit for joining. Split the fleet.`,
    );
  const refusedRows = await listDrivers(space, drivers);

  const times = join.time === undefined ? undefined : trips.formats[join.time];
  const days = times?.kind === 'time' ? times.days : [];
  const windows = options.trips && windowsOf(days, { ...options, trips: options.trips }, inputs.unread?.earliestEnd);
  const summaries = join.isTotal.map(
    (isTotal, place): Summary => (isTotal ? 'sum' : trips.formats[place].kind === 'label' ? 'latest' : 'mean'),
  );
  const schema: TripSchema = {
    requests: join.tripRequests,
    formats: trips.formats,
    summaries,
    time: join.time,
    tripId: join.tripId,
    driver: join.driver,
    windows,
    partOfDay: windows ? partsByDay(windows, days) : [PART.firstHalf],
    shards: dealt(trips.blocks, Math.min(Math.ceil(trips.blocks.length / BLOCKS_PER_SHARD), MAX_JOINED_SHARDS)),
    rows: trips.rows,
    drivers: drivers.rows,
    driverBlocks: drivers.blocks.map(({ name }, k) => ({ name, refusedRows: refusedRows[k] })),
  };
  const formats = join.sources.map(({ from, place }) =>
    from === 'drivers' ? drivers.formats[place] : totalsFormat(trips.formats[place]),
  );
  const blocks = drivers.blocks.map((block) => ({ ...block, name: `joined-${block.index}` }));
  return { table: { formats, blocks, rows: drivers.rows }, trips: schema };
}

/** Totals are plain numbers, whatever signs the trips' had. */
const totalsFormat = (format: ColumnFormat): ColumnFormat =>
  format.kind === 'number' ? { ...format, strayUnits: [] } : format;

function windowsOf(
  days: Counts,
  { asOf, trips }: Pick<Plan['options'], 'asOf'> & Required<Pick<Plan['options'], 'trips'>>,
  earliestEnd = 0,
): Windows {
  if (days.length === 0) {
    throw new InputError(
      `No cell of "${trips.time}" is a time from 1980 to 2099. Write times as in 2026-06-29T14:05:00Z, or as epoch seconds.`,
    );
  }
  const windows = windowsEnding(asOf ? dayOfIso(asOf) : Math.max(lastDayIn(days), earliestEnd), windowLength(trips));
  const [first, last] = windows.current;
  if (days.some(([day]) => day >= first && day <= last)) return windows;
  throw new InputError(
    `No trip lies in the window from ${isoDay(first)} to ${isoDay(last)}. Those that were read run from ` +
      `${isoDay(days[0][0])} to ${isoDay(days[days.length - 1][0])}. Check the input, and --as-of.`,
  );
}

/** Stands in for a driver table: the ids that the trips name. */
async function driversOfTrips(
  space: Workspace,
  trips: ParsedTable,
  { driver, tripRequests }: JoinPlan,
): Promise<ParsedTable> {
  const ids = await readDriverIds(space, trips.blocks);
  if (ids.length === 0)
    throw new InputError(`No trip has a driver: the column "${tripRequests[driver].name}" is empty.`);
  const blocks: BlockEntry[] = [];
  for (let rowsBefore = 0; rowsBefore < ids.length; rowsBefore += DRIVER_BLOCK_ROWS) {
    const own = ids.slice(rowsBefore, rowsBefore + DRIVER_BLOCK_ROWS);
    const [index, rows, name] = [blocks.length, own.length, `drivers-${blocks.length}`];
    const columns = [{ ...utf8Texts(own), type: 'text' as const }];
    await space.write('raw', name, packBlock({ rows, origins: [], conventions: [], malformed: [], columns }));
    blocks.push({ index, name, rows, rowsBefore, origins: [] });
  }
  return { formats: [trips.formats[driver]], blocks, rows: ids.length };
}

/** Stores the roster. Returns each block's rows whose id is missing, or is that of an earlier row. */
async function listDrivers(space: Workspace, { blocks, rows }: ParsedTable): Promise<number[][]> {
  const roster = Roster.withRoomFor(rows);
  const refused: number[][] = [];
  for await (const packed of readAhead(blocks, ({ name }) => space.read('raw', name))) {
    const { rows, rowsBefore } = blocks[refused.length];
    const textAt = textReader(unpackBlock(packed).columns.at(-1) as RawIds);
    refused.push(
      roster.add(
        Array.from({ length: rows }, (_, row) => textAt(row)),
        rowsBefore,
      ),
    );
  }
  await writeRoster(space, roster);
  return refused;
}
