import { deserialize, serialize } from 'node:v8';
import pMap from 'p-map';
import { countRejections, type RejectionCount } from '../../evidence/rejection-counts.ts';
import { type Cells, joinCells, takeCells, valuesOf } from '../../model/encoding/cells.ts';
import { unitHash } from '../../numeric/hash.ts';
import { orderOf } from '../../numeric/row-lists.ts';
import { sum } from '../../numeric/vectors.ts';
import type { CardSample } from '../../scorecard/fit-card.ts';
import type { Means } from '../../scorecard/overall.ts';
import { byScan } from '../scan-tasks.ts';
import type { TypedBlock } from '../workspace/blocks.ts';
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
  /** A hash of each, from 0 to 1. The lowest are drawn. */
  readonly lots: Float64Array;
  readonly measured: CardSample;
  /** The columns of the drivers' table. */
  readonly cells: readonly Cells[];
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

/** Makes each column of a sample from the same column of several. */
function combined(parts: readonly DriverSample[], join: (columns: Cells[]) => Cells): DriverSample {
  const numbers = (pick: (part: DriverSample) => Float64Array): Float64Array =>
    valuesOf(join(parts.map((part) => ({ kind: 'number', values: pick(part) }))));
  const means = (pick: (measured: CardSample) => Means): Means => ({
    distances: numbers(({ measured }) => pick(measured).distances),
    means: numbers(({ measured }) => pick(measured).means),
    isSpotless: numbers(({ measured }) => pick(measured).isSpotless),
  });
  const [{ measured, cells }] = parts;
  return {
    lots: numbers(({ lots }) => lots),
    measured: {
      current: means(({ current }) => current),
      behaviours: measured.behaviours.map((_, k) => numbers((part) => part.measured.behaviours[k])),
      halves: measured.halves.map((_, k) => means(({ halves }) => halves[k])),
    },
    cells: cells.map((_, place) => join(parts.map((part) => part.cells[place]))),
    read: sum(parts.map(({ read }) => read)),
    accepted: sum(parts.map(({ accepted }) => accepted)),
    rejections: countRejections(parts.flatMap(({ rejections }) => rejections)),
  };
}

export const writeDriverSample = (space: Workspace, part: number, blocks: readonly DriverSample[]): Promise<void> =>
  space.write('driverSample', part, [serialize(combined(blocks, joinCells))]);

/** The whole sample, in an order that the drivers' hashes alone decide. */
export async function readDriverSample(space: Workspace, { shards }: InputSchema): Promise<DriverSample> {
  const read = async (part: number): Promise<DriverSample> => deserialize(await space.read('driverSample', part));
  const joined = combined(await pMap(byScan(shards).keys(), read, { concurrency: CONCURRENT_READS }), joinCells);
  const order = orderOf(joined.lots);
  return combined([joined], ([column]) => takeCells(column, order));
}

export const sampledBlock = ({
  cells,
  lots,
}: Pick<DriverSample, 'cells' | 'lots'>): Pick<TypedBlock, 'block' | 'cells'> => ({
  cells,
  block: { rows: lots.length, columns: [], malformed: new Map() },
});
