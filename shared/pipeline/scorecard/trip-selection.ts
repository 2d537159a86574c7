import type { Options } from '../../config/options.ts';
import { windowLength } from '../../config/scorecard-options.ts';
import { sum } from '../../numeric/vectors.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { listPieces, type Shard, shardsOf } from '../../table/shards.ts';
import type { ByteRange, Piece } from '../../table/source.ts';
import { folderColumns } from '../../table/tables.ts';
import { dayOfIso } from '../../table/times/days.ts';
import { folderDays } from '../../table/times/folder-days.ts';
import type { ColumnRequest, InputFile } from '../../table/types.ts';
import { bulkEnd, windowsEnding } from '../../trips/windows.ts';
import { MAX_SHARDS } from '../contract.ts';

/** Folders and statistics may go by another time zone than the windows do. */
const MARGIN_DAYS = 1;

/** What is left unread because it lies outside both windows. */
export interface Unread {
  readonly files: number;
  /** For each file that is read in part, by its place among the inputs: the runs of rows that are passed over. */
  readonly gaps: Readonly<Record<number, readonly ByteRange[]>>;
  /** Where the window's last day is left to the data, it is taken to be no earlier than this. */
  readonly earliestEnd?: number;
}

type Dated = Pick<Piece, 'days' | 'rows'>;

/** Keeps the items that may hold a trip of either window, and at least one. */
function select<Item extends Dated>(
  items: readonly Item[],
  { asOf, trips }: Options,
): { kept: Item[]; earliestEnd?: number } {
  if (!trips) return { kept: [...items] };
  const starts = items.map(({ days, rows }) => [days ? days[0] - MARGIN_DAYS : 0, rows] as const);
  const end = asOf ? dayOfIso(asOf) : bulkEnd(starts.sort(([a], [b]) => a - b));
  if (!end) return { kept: [...items] };
  const [first, last] = [windowsEnding(end, windowLength(trips)).previous[0], asOf ? end : Infinity];
  const kept = items.filter(({ days }) => !days || (days[1] + MARGIN_DAYS >= first && days[0] - MARGIN_DAYS <= last));
  if (kept.length === items.length) return { kept };
  return { kept: kept.length > 0 ? kept : items.slice(0, 1), earliestEnd: asOf ? undefined : end };
}

export interface SelectedFiles {
  readonly files: readonly InputFile[];
  readonly unread: Unread;
}

/** Leaves out the files whose Hive folders lie outside both windows. */
export function selectFiles(all: readonly InputFile[], options: Options): SelectedFiles {
  const time = options.trips?.time;
  const dated = all.map((file) => ({
    file,
    rows: file.size,
    days: time ? folderDays(folderColumns(file), time) : undefined,
  }));
  const { kept, earliestEnd } = select(dated, options);
  return { files: kept.map(({ file }) => file), unread: { files: all.length - kept.length, gaps: {}, earliestEnd } };
}

/** Cuts the files into shards, without the Parquet row groups that lie outside both windows. */
export async function selectShards(
  store: ObjectStore,
  { files, unread }: SelectedFiles,
  requests: readonly ColumnRequest[],
  options: Options,
): Promise<{ shards: Shard[]; unread: Unread }> {
  const pieces = await listPieces(store, files, requests, options, MAX_SHARDS);
  const { kept, earliestEnd } = select(pieces, options);
  const isKept = new Set(kept);
  const gaps: Record<number, [number, number][]> = {};
  for (const { index, span } of pieces.filter((piece) => !isKept.has(piece))) {
    gaps[index] ??= [];
    const last = gaps[index].at(-1);
    if (last && last[1] === span?.[0]) last[1] = span[1];
    else if (span) gaps[index].push([...span]);
  }
  return {
    shards: shardsOf(kept, MAX_SHARDS),
    unread: { ...unread, gaps, earliestEnd: Math.max(earliestEnd ?? 0, unread.earliestEnd ?? 0) },
  };
}

export const unreadRows = ({ gaps }: Unread): number =>
  sum(
    Object.values(gaps)
      .flat()
      .map(([start, end]) => end - start),
  );
