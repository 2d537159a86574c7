import type { Random } from '../numeric/random.ts';
import { rowsWhere } from '../numeric/row-lists.ts';
import { quoted } from '../table/names.ts';
import { type ColumnValues, columnValues, rareRows } from './column-values.ts';
import { FeatureSpace } from './feature-space.ts';
import { gridOf } from './grid.ts';
import { NeighbourIndex } from './neighbours/neighbour-index.ts';
import { groupRows } from './ordering.ts';
import { takeRows } from './sampling.ts';
import { isPlainCurve } from './summaries.ts';
import { type Field, LEAST_GROUP, type SourceColumn, tableOf } from './table.ts';

type Column = SourceColumn & ColumnValues;

export interface Recoded {
  readonly variables: SourceColumn[];
  readonly changes: { readonly name: string; readonly rows: number }[];
}

/** A code may leave this share of the disagreements that unrelated rows would have, as books hold errors. */
const ERROR_SHARE = 0.02;
/** Agreement proves nothing unless unrelated rows would have disagreed this often. */
const LEAST_EVIDENCE = 20;

/** Each code's columns, the code itself first. */
export function codeGroups(fields: readonly Field[]): number[][] {
  const all = [...fields.keys()];
  return all
    .filter((key) => fields[key].code === fields[key].name)
    .map((key) => [key, ...all.filter((j) => j !== key && fields[j].code === fields[key].name)]);
}

/** The other columns on which different people agree whenever they agree on `key`. */
function determinedBy(key: Column, others: readonly Column[], people?: Int32Array): Column[] {
  const { rows } = groupRows(key.places, key.counts.length);
  const isPair = (a: number, b: number): boolean =>
    key.places[a] === key.places[b] && (!people || people[a] !== people[b]);
  const pairs = rowsWhere(rows.length - 1, (i) => isPair(rows[i], rows[i + 1]));
  if (pairs.length < LEAST_EVIDENCE) return [];
  return others.filter(({ places, counts }) => {
    const byChance = pairs.length * counts.reduce((rest, count) => rest - (count / places.length) ** 2, 1);
    let allowed = ERROR_SHARE * byChance;
    for (let k = 0; k < pairs.length && allowed >= 0; k++) {
      if (places[rows[pairs[k]]] !== places[rows[pairs[k] + 1]]) allowed--;
    }
    return byChance >= LEAST_EVIDENCE && allowed >= 0;
  });
}

/** For each place of `key`, the value that most of its rows have, by Boyer and Moore's vote. */
function valuesByCode(key: ColumnValues, { values }: SourceColumn): Float64Array {
  const [leaders, leads] = [new Float64Array(key.counts.length).fill(Number.NaN), new Int32Array(key.counts.length)];
  key.places.forEach((place, row) => {
    if (leads[place] === 0) leaders[place] = values[row];
    leads[place] += Object.is(leaders[place], values[row]) ? 1 : -1;
  });
  return leaders;
}

/** The commonest value is left aside, since a measurement too can be 0 in most rows. */
function isMostlyRare(column: ColumnValues): boolean {
  const known = column.counts.subarray(0, -1);
  const others = known.reduce((a, b) => a + b, 0) - known.reduce((a, b) => Math.max(a, b), 0);
  return rareRows(column, LEAST_GROUP) > others / 2;
}

/** Whole numbers with holes between well-filled values, which a measurement would not leave, and with no thin tail. */
function looksLikeList({ type, distinct, counts, holders, places }: Column): boolean {
  if (type !== 'integer') return false;
  const shared = rowsWhere(distinct.length, (place) => holders[place] >= LEAST_GROUP);
  const beside = shared.filter((place, i) => shared[i + 1] === place + 1);
  const { step } = gridOf(distinct);
  const holes = beside.filter((place) => distinct[place + 1] - distinct[place] > 1.5 * step);
  const isInTail = (place: number): boolean => place < shared[0] || place > shared[shared.length - 1];
  const tails = distinct.reduce((total, _, place) => total + (isInTail(place) ? counts[place] : 0), 0);
  return holes.length > 0.1 * beside.length && tails <= 0.01 * places.length;
}

const hasFixedWidth = ({ type, distinct }: Column): boolean =>
  type === 'integer' && distinct[0] >= 100 && distinct[distinct.length - 1] < 100 * distinct[0];

/**
 * Marks the codes, and the columns that each determines. Every label is a code. So is a number that reads as a list,
 * or that determines another column other than by its size, as a postcode does its coordinates. A code whose values
 * are mostly rare can be neither passed on nor invented, so it is left out.
 */
export function findCodes(
  variables: readonly SourceColumn[],
  vouchedFor: readonly string[],
  people: Int32Array | undefined,
  warnings: string[],
): SourceColumn[] {
  const columns = variables.map((variable) => ({ ...variable, ...columnValues(variable.values, people) }));
  const settled = new Map<Column, SourceColumn | undefined>();
  // A code has at least as many values as what it determines, but for a few mistyped decimals.
  const rank = ({ distinct, type }: Column): number => distinct.length * (type === 'real' ? 0.8 : 1);
  for (const key of columns.toSorted((a, b) => rank(b) - rank(a))) {
    if (settled.has(key)) continue;
    const isRare = key.type !== 'label' && isMostlyRare(key);
    if (isRare && (!hasFixedWidth(key) || vouchedFor.includes(key.name))) continue;
    const others = columns.filter((other) => other !== key && !settled.has(other));
    const determined = determinedBy(key, others, people).map((column) => ({ column, ys: valuesByCode(key, column) }));
    const isTelling = determined.some(({ column, ys }) => !isPlainCurve(ys.subarray(0, -1), column.type === 'label'));
    if (isRare && isTelling) {
      settled.set(key, undefined);
      warnings.push(`${quoted(key.name)} was left out: it looks like a code, and most of its values are rare.`);
    } else if (!isRare && (key.type === 'label' || isTelling || looksLikeList(key))) {
      for (const { column, ys } of [{ column: key, ys: valuesByCode(key, key) }, ...determined]) {
        const { name, type, labels } = column;
        settled.set(column, { name, type, labels, code: key.name, values: takeRows(ys, 1, key.places) });
      }
    }
  }
  return columns.flatMap((column, j) => (settled.has(column) ? (settled.get(column) ?? []) : variables[j]));
}

/** For each place, a row that has it. */
function examplesOf({ places, counts }: ColumnValues): Int32Array {
  const examples = new Int32Array(counts.length);
  for (let row = 0; row < places.length; row++) examples[places[row]] = row;
  return examples;
}

/** For each row, the row to take a code from: itself, or where its code is rare, one with the likest common code. */
function commonDonors(group: readonly SourceColumn[], key: ColumnValues, least: number, random: Random): Int32Array {
  const { places, holders, distinct } = key;
  // A missing code gives nothing away, unless other columns come with it.
  const isKept = (place: number): boolean =>
    holders[place] >= least || (place === distinct.length && group.length === 1);
  const common = rowsWhere(places.length, (row) => places[row] < distinct.length && isKept(places[row]));
  const traits = group.filter(({ type }, k) => k > 0 || type !== 'label');
  if (common.length === 0 || places.every(isKept)) return places.map((_, row) => row);
  if (traits.length === 0)
    return places.map((place, row) => (isKept(place) ? row : common[random.below(common.length)]));

  const examples = examplesOf(key);
  const codes = tableOf(traits.map((trait) => ({ ...trait, values: takeRows(trait.values, 1, examples) })));
  const space = new FeatureSpace(codes);
  const [points, kept] = [space.placeAll(codes), rowsWhere(distinct.length, isKept)];
  const likest = new NeighbourIndex(takeRows(points, space.width, kept), space.width).nearest(points, 1).rows;
  return places.map((place, row) => (isKept(place) ? row : examples[kept[likest[place]]]));
}

/** Has each row take every code, with the columns that it determines, from the row that `donorsFor` names. */
function recoded(
  variables: readonly SourceColumn[],
  people: Int32Array | undefined,
  donorsFor: (group: readonly SourceColumn[], key: ColumnValues) => Int32Array,
): Recoded {
  const result = [...variables];
  const changes = codeGroups(variables).flatMap((columns) => {
    const group = columns.map((j) => variables[j]);
    const key = columnValues(group[0].values, people);
    const donors = donorsFor(group, key);
    const rows = donors.filter((donor, row) => key.places[donor] !== key.places[row]).length;
    for (const j of columns) result[j] = { ...variables[j], values: takeRows(variables[j].values, 1, donors) };
    return rows > 0 ? { name: group[0].name, rows } : [];
  });
  return { variables: result, changes };
}

/** Replaces each code that fewer than `least` people have by a commoner one. */
export const withCommonCodes = (
  variables: readonly SourceColumn[],
  people: Int32Array | undefined,
  least: number,
  random: Random,
): Recoded => recoded(variables, people, (group, key) => commonDonors(group, key, least, random));

/** Shares out equally the rows of codes that fewer than `least` people have, since their counts show who was counted. */
export const withEvenCodes = (
  variables: readonly SourceColumn[],
  people: Int32Array | undefined,
  least: number,
  random: Random,
): Recoded =>
  recoded(variables, people, (_, key) => {
    const isSmall = (place: number): boolean => place < key.distinct.length && key.holders[place] < least;
    const small = examplesOf(key).filter((_, place) => isSmall(place));
    return key.places.map((place, row) => (isSmall(place) ? small[random.below(small.length)] : row));
  });
