import { type Cells, joinCells, takeCells } from '../../model/encoding/cells.ts';
import {
  type ByRole,
  byRole,
  cellsOf,
  inOrder,
  mapRoles,
  type Observations,
  observationsOf,
} from '../../model/encoding/observations.ts';
import { pack, unpack } from '../../table/packed.ts';
import { readAhead } from './blocks.ts';
import { packCells, unpackCells } from './packed-cells.ts';
import type { BlockEntry, Draws } from './records.ts';
import type { ModelSpace } from './workspace.ts';

// A block's training rows are stored in two objects, so that a fit reads only the columns that it needs.

/** One model's rows, with the columns that are only reported on. */
export interface DriverRows extends Observations {
  /** By their places in the column plan. */
  readonly extraColumns: Readonly<Record<number, Cells>>;
}

/** A block's index, or the audit sample. */
type Part = number | 'sample';

export interface TrainingBlock {
  readonly rows: DriverRows;
  /** Two words a row: a hash of its id or, without one, of its values. */
  readonly keys: Int32Array;
  /** Two words a row: a hash of its values. */
  readonly hashes: Int32Array;
}

export const observationsAt = (
  cells: readonly Cells[] | DriverRows['extraColumns'],
  places: ByRole<number>,
): Observations => observationsOf(mapRoles(places, (place) => cells[place]));

/** One model's view of a block's cells. */
export function driverRowsAt(cells: readonly Cells[], places: ByRole<number>, extras: readonly number[]): DriverRows {
  return {
    ...observationsAt(cells, places),
    extraColumns: Object.fromEntries(extras.map((place) => [place, cells[place]])),
  };
}

/** `map` is given each column of all the parts in turn, and makes one of them. */
function combined(parts: readonly DriverRows[], map: (columns: Cells[]) => Cells): DriverRows {
  const lists = parts.map((part) => inOrder(cellsOf(part)));
  const places = Object.keys(parts[0].extraColumns).map(Number);
  return {
    ...named(
      lists[0].map((_, k) => map(lists.map((list) => list[k]))),
      parts[0].covariates.length,
    ),
    extraColumns: Object.fromEntries(
      places.map((place) => [place, map(parts.map((part) => part.extraColumns[place]))]),
    ),
  };
}

function named(columns: readonly Cells[], covariateCount: number): Observations {
  const { response, covariates } = byRole(columns);
  return observationsOf({
    response,
    covariates: covariates.slice(0, covariateCount),
    weights: covariates[covariateCount],
  });
}

export const joinDriverRows = (parts: readonly DriverRows[]): DriverRows => combined(parts, joinCells);

export const takeDriverRows = (rows: DriverRows, taken: ArrayLike<number>): DriverRows =>
  combined([rows], ([cells]) => takeCells(cells, taken));

export async function writeTraining(
  space: ModelSpace,
  part: Part,
  { rows, keys, hashes }: TrainingBlock,
): Promise<void> {
  const extras = Buffer.concat(packCells(Object.values(rows.extraColumns), Object.keys(rows.extraColumns)));
  await Promise.all([
    space.write('training', part, packCells(inOrder(cellsOf(rows)), rows.covariates.length)),
    space.write('extras', part, pack(null, [extras, keys, hashes])),
  ]);
}

export async function readObservations(space: ModelSpace, part: Part, draws?: Draws): Promise<Observations> {
  const [bytes, drawn] = await Promise.all([space.read('training', part), draws && space.read(draws, part)]);
  const { columns, note } = unpackCells<number>(bytes);
  return { ...named(columns, note), draws: drawn && (unpack(drawn).arrays[0] as Uint16Array) };
}

export async function readTraining(space: ModelSpace, part: Part): Promise<TrainingBlock> {
  const [observations, bytes] = await Promise.all([readObservations(space, part), space.read('extras', part)]);
  const [extras, keys, hashes] = unpack(bytes).arrays as [Uint8Array, Int32Array, Int32Array];
  const { columns, note: places } = unpackCells<string[]>(extras);
  const extraColumns = Object.fromEntries(places.map((place, k) => [place, columns[k]]));
  return { rows: { ...observations, extraColumns }, keys, hashes };
}

export const writeDraws = (space: ModelSpace, name: Draws, part: Part, draws: Uint16Array): Promise<void> =>
  space.write(name, part, pack(null, [draws]));

export const writeStaged = (space: ModelSpace, part: Part, staged: Float64Array): Promise<void> =>
  space.write('staged', part, pack(null, [staged]));

export const readStaged = async (space: ModelSpace, part: Part): Promise<Float64Array> =>
  unpack(await space.read('staged', part)).arrays[0] as Float64Array;

export const fittedBlocks = (space: ModelSpace, blocks: readonly BlockEntry[]): AsyncIterable<Observations> =>
  readAhead(blocks, ({ index }) => readObservations(space, index));

export const trainingBlocks = (space: ModelSpace, blocks: readonly BlockEntry[]): AsyncIterable<TrainingBlock> =>
  readAhead(blocks, ({ index }) => readTraining(space, index));
