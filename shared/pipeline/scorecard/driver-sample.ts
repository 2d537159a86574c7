import pMap from 'p-map';
import { countRejections, type RejectionCount } from '../../evidence/rejection-counts.ts';
import { type Cells, joinCells, takeCells, valuesOf } from '../../model/encoding/cells.ts';
import { unitHash } from '../../numeric/hash.ts';
import { orderOf, takeValues } from '../../numeric/row-lists.ts';
import { joinArrays, sum } from '../../numeric/vectors.ts';
import { byScan } from '../scan-tasks.ts';
import { packCells, unpackCells } from '../workspace/packed-cells.ts';
import type { InputSchema } from '../workspace/records.ts';
import { CONCURRENT_READS, type Workspace } from '../workspace/workspace.ts';

/** So many drivers place an overall score to within about half a point. */
const SAMPLE_ROWS = 25_000;

/** What became of some drivers' rows. */
interface DriverCounts {
  readonly read: number;
  readonly accepted: number;
  readonly rejections: readonly RejectionCount[];
}

/** Of some drivers, those that a scorecard's overall score and credibility are fitted to. */
export interface DriverSample extends DriverCounts {
  readonly cells: readonly Cells[];
  /** A hash of each, from 0 to 1. The lowest are drawn. */
  readonly lots: Float64Array;
}

/** `keys` has two words for each row, and `fleet` is how many drivers there are in all. */
export function drawnDrivers(
  cells: readonly Cells[],
  keys: Uint32Array | Int32Array,
  accepted: Int32Array,
  fleet: number,
): Pick<DriverSample, 'cells' | 'lots'> {
  const drawn = accepted.filter((row) => unitHash(keys[2 * row] | 0) < SAMPLE_ROWS / fleet);
  return {
    cells: cells.map((column) => takeCells(column, drawn)),
    lots: Float64Array.from(drawn, (row) => unitHash(keys[2 * row] | 0) + unitHash(keys[2 * row + 1] | 0) / 2 ** 32),
  };
}

export const joinDriverSamples = (parts: readonly DriverSample[]): DriverSample => ({
  cells: parts[0].cells.map((_, place) => joinCells(parts.map(({ cells }) => cells[place]))),
  lots: joinArrays(
    Float64Array,
    parts.map(({ lots }) => lots),
  ),
  read: sum(parts.map(({ read }) => read)),
  accepted: sum(parts.map(({ accepted }) => accepted)),
  rejections: countRejections(parts.flatMap(({ rejections }) => rejections)),
});

export function writeDriverSample(
  space: Workspace,
  part: number,
  { cells, lots, ...counts }: DriverSample,
): Promise<void> {
  return space.write('driverSample', part, packCells([{ kind: 'number', values: lots }, ...cells], counts));
}

/** The whole sample, in an order that the drivers' hashes alone decide. */
export async function readDriverSample(space: Workspace, { shards }: InputSchema): Promise<DriverSample> {
  async function readPart(part: number): Promise<DriverSample> {
    const { columns, note } = unpackCells<DriverCounts>(await space.read('driverSample', part));
    return { ...note, lots: valuesOf(columns[0]), cells: columns.slice(1) };
  }
  const parts = await pMap(byScan(shards).keys(), readPart, { concurrency: CONCURRENT_READS });
  const { cells, lots, ...counts } = joinDriverSamples(parts);
  const order = orderOf(lots);
  return { ...counts, cells: cells.map((column) => takeCells(column, order)), lots: takeValues(lots, order) };
}
