import { InputError } from '../errors.ts';
import { formatCount } from '../evidence/report/numbers.ts';
import { rowsWhere } from '../numeric/row-lists.ts';
import { joinArrays } from '../numeric/vectors.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import { readBlocks } from '../table/blocks.ts';
import { columnFinder, noSuchColumn } from '../table/header.ts';
import { quoted } from '../table/names.ts';
import { listColumns } from '../table/shards.ts';
import type { Block, InputFile, LabelColumn, NumberColumn } from '../table/types.ts';
import { withDatesAsNumbers } from './dates.ts';
import type { SynthOptions } from './options.ts';
import { takeRows } from './sampling.ts';
import type { SourceColumn } from './table.ts';

const MOST_COLUMNS = 250;
const MOST_CELLS = 100_000_000;

/** The options that name columns, with each name as the source spells it. */
export type Roles = Partial<Record<'id' | 'claimCount' | 'claimAmount' | 'exposure' | 'response', string>> &
  Record<'categories' | 'drop' | 'keep', readonly string[]>;

export interface SourceTable {
  /** Every column, in order. */
  readonly header: readonly string[];
  /** All but the id and the dropped columns. */
  readonly variables: readonly SourceColumn[];
  /** A number for each row's id, where one was named. */
  readonly ids?: Float64Array;
  readonly roles: Roles;
  readonly warnings: readonly string[];
}

const namesIn = ({ id, claimCount, claimAmount, exposure, categories, drop }: Roles): string[] =>
  [id, claimCount, claimAmount, exposure, ...categories, ...drop].filter((name) => name !== undefined);

function resolveRoles(options: SynthOptions, header: readonly string[], owner: string): Roles {
  const find = columnFinder(header, owner);
  function resolve(name: string): string {
    if (find(name) < 0) throw noSuchColumn(name, header, owner);
    return header[find(name)];
  }
  const { id, claimCount, claimAmount, exposure, response, categories, drop, keep } = options;
  const single = Object.entries({ id, claimCount, claimAmount, exposure, response });
  const roles = {
    ...Object.fromEntries(single.map(([role, name]) => [role, name && resolve(name)])),
    categories: categories.map(resolve),
    drop: drop.map(resolve),
    keep: keep.map(resolve),
  };
  const repeated = namesIn(roles).find((name, i, names) => names.indexOf(name) < i);
  if (repeated) throw new InputError(`Column ${quoted(repeated)} is named twice in the options. Give it one role.`);
  return roles;
}

const wellFormed = ({ rows, malformed }: Block): Int32Array => rowsWhere(rows, (row) => !malformed.has(row));

function labelVariable(name: string, parts: readonly LabelColumn[], rows: readonly Int32Array[]): SourceColumn {
  const spellings = new Map(parts.flatMap(({ keys, labels }) => keys.map((key, code) => [key, labels[code]])));
  const sorted = [...spellings].sort(([a], [b]) => (a < b ? -1 : 1));
  const codeOf = new Map(sorted.map(([key], code) => [key, code]));
  const pieces = parts.map(({ keys, codes }, b) => {
    const recoded = keys.map((key) => codeOf.get(key));
    return Float64Array.from(rows[b], (row) => recoded[codes[row]] ?? Number.NaN);
  });
  return withDatesAsNumbers({
    name,
    type: 'label',
    labels: sorted.map(([, label]) => label),
    values: joinArrays(Float64Array, pieces),
  });
}

function numberVariable(name: string, parts: readonly NumberColumn[], rows: readonly Int32Array[]): SourceColumn {
  const values = joinArrays(
    Float64Array,
    parts.map((part, b) => takeRows(part.values, 1, rows[b])),
  );
  const isWhole = values.every((value) => Number.isSafeInteger(value) || Number.isNaN(value));
  return { name, type: isWhole ? 'integer' : 'real', labels: [], values };
}

function unreadableWarning(name: string, parts: readonly NumberColumn[]): string[] {
  const isUnreadable = (part: NumberColumn, row: number): boolean =>
    Number.isNaN(part.values[row]) && part.faultAt(row).reason !== 'missing';
  const count = parts.flatMap((part) => [...rowsWhere(part.values.length, (row) => isUnreadable(part, row))]).length;
  return count > 0 ? [`Cells of ${quoted(name)} that are not numbers count as missing: ${formatCount(count)}.`] : [];
}

export async function readSource(
  store: ObjectStore,
  files: readonly InputFile[],
  options: SynthOptions,
): Promise<SourceTable> {
  const header = await listColumns(store, files, options, namesIn(options));
  const roles = resolveRoles(options, header, files[0].name);
  const names = header.filter((name) => name !== roles.id && !roles.drop.includes(name));
  if (names.length === 0 || names.length > MOST_COLUMNS) {
    throw new InputError(
      `${files[0].name} has ${names.length} columns to synthesize, and there must be 1 to ${MOST_COLUMNS}. ` +
        '--drop leaves columns out.',
    );
  }
  const isLabel = (name: string): boolean => name === roles.id || roles.categories.includes(name);
  const requests = [...names, ...(roles.id ? [roles.id] : [])].map(
    (name) => ({ name, use: isLabel(name) ? 'label' : 'either' }) as const,
  );
  function onRows(rows: number): void {
    if (rows * names.length > MOST_CELLS)
      throw new InputError(`The source has over ${formatCount(MOST_CELLS)} cells. Give a random sample of its rows.`);
  }
  const { blocks } = await readBlocks(store, files, requests, options, { onRows, hasFreeText: true });
  const rows = blocks.map(wellFormed);
  const malformed = blocks.reduce((total, block) => total + block.malformed.size, 0);
  const warnings = malformed > 0 ? [`Rows that do not fit the header were left out: ${formatCount(malformed)}.`] : [];
  const variables = requests.map(({ name }, j) => {
    const parts = blocks.map(({ columns }) => columns[j]);
    if (parts.every((part) => part.kind === 'label')) return labelVariable(name, parts, rows);
    warnings.push(...unreadableWarning(name, parts as NumberColumn[]));
    return numberVariable(name, parts as NumberColumn[], rows);
  });
  const ids = roles.id ? variables.pop()?.values : undefined;
  return { header, variables, ids, roles, warnings };
}
