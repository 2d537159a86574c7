import * as z from 'zod';
import { LEVEL_COUNT } from '../../config/levels.ts';
import { InputError } from '../../errors.ts';
import { claimCounts } from '../../evidence/claims.ts';
import { type Cells, joinCells, valuesOf } from '../../model/encoding/cells.ts';
import { allRows } from '../../numeric/row-lists.ts';
import { joinArrays, sum } from '../../numeric/vectors.ts';
import type { Book, Measure } from '../../pricing/book.ts';
import type { KeyedIds } from '../../pricing/id-join.ts';
import type { PriceOptions } from '../../pricing/options.ts';
import type { ObjectStore } from '../../storage/object-store.ts';
import { readBlocks } from '../../table/blocks.ts';
import { columnFinder } from '../../table/header.ts';
import { quoted } from '../../table/names.ts';
import { listColumns } from '../../table/shards.ts';
import type { Block, ColumnRequest, IdColumn, InputFile, OutputValues } from '../../table/types.ts';
import { keysOfColumn, keysOfIds } from '../../trips/id-keys.ts';
import { listed, whole } from '../../wording.ts';
import { groupRequest } from '../column-plan.ts';
import { noRows } from '../inputs.ts';
import { readOwnFiles, resultJson, type StoredResult } from './stored-result.ts';

const MOST_ROWS = 20_000_000;

/** The ids of a table that is held in blocks. */
export interface Ids extends KeyedIds {
  readonly name: string;
  /** Each block's, in the type that they came in. */
  readonly blocks: readonly { readonly rows: number; readonly values: () => OutputValues }[];
}

export interface Scores {
  readonly ids: Ids;
  /** 1 to 99, or 0 for none. */
  readonly values: Int32Array;
}

export interface Policies extends Omit<Book, 'scores' | 'drivers' | 'folds'> {
  readonly ids: Ids;
  readonly warnings: readonly string[];
}

const names = z.array(z.string()).optional();
const RememberedModel = z.object({
  checksum: z.string(),
  options: z.object({ groups: names, protected: names }),
});
export type RememberedModel = z.infer<typeof RememberedModel>;

export const readRememberedModel = (store: ObjectStore, { folder }: StoredResult): Promise<RememberedModel> =>
  resultJson(store, folder, 'model.json', RememberedModel);

function refuseTooMany(rows: number): void {
  if (rows > MOST_ROWS) throw new InputError(`price takes at most ${whole(MOST_ROWS)} rows. Price the book in parts.`);
}

/** The ids in the blocks' last column. */
function idsOf(name: string, blocks: readonly Block[]): Ids {
  const columns = blocks.map((block) => block.columns.at(-1) as IdColumn);
  return {
    name,
    keys: joinArrays(
      Uint32Array,
      blocks.map(({ rows }, k) => keysOfColumn(columns[k], rows)),
    ),
    blocks: blocks.map(({ rows }, k) => ({ rows, values: () => columns[k].take(allRows(rows)) })),
    textAt(row) {
      let [block, rest] = [0, row];
      while (rest >= blocks[block].rows) rest -= blocks[block++].rows;
      return columns[block].textAt(rest);
    },
  };
}

function rowNumbers(blocks: readonly Block[]): Ids {
  const numbers = allRows(sum(blocks.map(({ rows }) => rows))).map((row) => row + 1);
  return {
    name: 'row',
    keys: keysOfIds(Array.from(numbers, String)),
    blocks: [{ rows: numbers.length, values: () => numbers }],
    textAt: (row) => String(row + 1),
  };
}

export async function readScores(store: ObjectStore, result: StoredResult, measure: Measure): Promise<Scores> {
  const [id] = result.columns;
  const requests = [
    { name: measure, use: 'number' },
    { name: id, use: 'id' },
  ] as const;
  const blocks = await readOwnFiles(store, result.parts, requests, refuseTooMany);
  const values = joinArrays(
    Int32Array,
    blocks.map(({ columns }) => valuesOf(columns[0])),
  );
  if (values.some((score) => score < 0 || score > LEVEL_COUNT))
    throw new InputError(`${result.folder} has a ${measure} outside 1 to ${LEVEL_COUNT}. Restore it, or score again.`);
  if (!values.some((score) => score > 0)) throw new InputError(`No driver has a ${measure} in ${result.folder}.`);
  return { ids: idsOf(id, blocks), values };
}

/** With no policy table, each of the result's drivers is a policy. */
export const policiesOf = ({ ids, values }: Scores): Policies => ({
  ids,
  tariff: new Float64Array(values.length).fill(1),
  groups: [],
  warnings: [],
});

/** A result without ids numbers its input's rows, so only that same input can be matched to it. */
function refuseOtherRows({ folder, manifest }: StoredResult, files: readonly InputFile[]): void {
  const sizesOf = (inputs: readonly { size: number }[]): string => inputs.map(({ size }) => size).join();
  if (sizesOf(manifest.inputs) === sizesOf(files)) return;
  throw new InputError(
    `${folder} was scored without --id, so it can be matched only to its own input. Score again with --id.`,
  );
}

export interface PolicySource {
  readonly files: readonly InputFile[];
  readonly options: PriceOptions;
  readonly result: StoredResult;
  readonly model: RememberedModel;
}

export async function readPolicies(store: ObjectStore, source: PolicySource): Promise<Policies> {
  const { files, options, result, model } = source;
  const id = options.id ?? result.columns[0];
  const baseline = options.tariff ?? options.exposure;
  const known = [id, options.claims, baseline].filter((name) => name !== undefined);
  const find = columnFinder(await listColumns(store, files, options, known), files[0].name);
  const isNumbered = !options.id && id === 'row' && find(id) < 0;
  if (isNumbered) refuseOtherRows(result, files);

  const missing: string[] = [];
  function asked(key: 'groups' | 'protected'): string[] {
    const remembered = options[key] ? [] : (model.options[key] ?? []);
    missing.push(...remembered.filter((text) => find(groupRequest(text).name) < 0));
    return options[key] ?? remembered.filter((text) => !missing.includes(text));
  }
  const guarded = asked('protected');
  const grouped = [...new Set([...guarded, ...asked('groups')])];

  const requests: ColumnRequest[] = [];
  const add = (request: ColumnRequest): number => requests.push(request) - 1;
  const optional = (name: string | undefined, use: 'number' | 'either'): number | undefined =>
    name === undefined ? undefined : add({ name, use });
  const claims = optional(options.claims, 'either');
  const [tariff, amounts, premiums] = [baseline, options.claimAmount, options.premium].map((name) =>
    optional(name, 'number'),
  );
  const groups = grouped.map((text) => ({ place: add(groupRequest(text)), isProtected: guarded.includes(text) }));
  if (!isNumbered) add({ name: id, use: 'id' });

  const { blocks } = await readBlocks(store, files, requests, options, { onRows: refuseTooMany });
  if (blocks.length === 0) throw noRows(files);
  const cellsAt = (place: number): Cells => joinCells(blocks.map(({ columns }) => columns[place] as Cells));
  const malformed = malformedRows(blocks);
  /** The cells of a row that does not fit the header may have slipped into the wrong columns. */
  function numbersAt(place: number | undefined): Float64Array | undefined {
    if (place === undefined) return undefined;
    const { name } = requests[place];
    const values = place === claims ? claimCounts(name, cellsAt(place)) : valuesOf(cellsAt(place));
    for (const row of malformed) values[row] = Number.NaN;
    if (values.every(Number.isNaN))
      throw new InputError(`Column ${quoted(name)} of ${files[0].name} holds no numbers.`);
    return values;
  }
  const ids = isNumbered ? rowNumbers(blocks) : idsOf(id, blocks);
  return {
    ids,
    tariff: numbersAt(tariff) ?? new Float64Array(ids.keys.length / 2).fill(1),
    claims: numbersAt(claims),
    amounts: numbersAt(amounts),
    premiums: numbersAt(premiums),
    groups: groups.map(({ place, isProtected }) => ({
      column: requests[place].name,
      isProtected,
      cells: cellsAt(place),
    })),
    warnings: missing.length > 0 ? [`Not reported on, as the policy table lacks them: ${listed(missing)}.`] : [],
  };
}

function malformedRows(blocks: readonly Block[]): number[] {
  let before = 0;
  return blocks.flatMap(({ rows, malformed }) => {
    before += rows;
    return [...malformed.keys()].map((row) => before - rows + row);
  });
}
