import { surveyOf } from '../../numeric/column-sweeps.ts';
import { type Counts, mergeCounts } from '../../numeric/counts.ts';
import { LIMITS } from '../limits.ts';
import { tidy } from '../names.ts';
import {
  type DecimalConvention,
  type DeclaredType,
  ID_TYPES,
  type IdType,
  type RawBlock,
  type RawCells,
  rawText,
  Shape,
  shapeIn,
} from '../raw-block.ts';
import { countTimes } from '../times/time-format.ts';
import type { ColumnRequest } from '../types.ts';
import { writtenValue } from './durations.ts';
import { isFailedNumber, isMissingLabel, isMissingNumber, labelKey, writtenNumber } from './spellings.ts';

/** What some rows show about one column. It merges to the same whole however the rows are ordered or split. */
export interface ColumnProfile {
  idType: IdType;
  declared: readonly DeclaredType[];
  /** How many numbers have each `Shape`; under `Shape.Text`, how many cells are words. */
  shapes: number[];
  /** How many texts carry each percent or currency sign, or are durations. */
  units: [unit: string, count: number][];
  /** Zeros without a sign, which are the same in every unit. */
  bareZeros: number;
  /** Of the numbers without a unit, or 0. */
  largest: number;
  /** How many cells are whole numbers with a leading zero, such as `07`. */
  padded: number;
  /** Each key with the spelling that sorts first. The list stops just past the limit on categories. */
  labels: [key: string, spelling: string][];
  /** In a column of times. */
  times?: Counts;
}

export interface BlockProfile {
  readonly conventions: readonly DecimalConvention[];
  readonly files: readonly number[];
  readonly columns: readonly ColumnProfile[];
}

const emptyProfile = (): ColumnProfile => ({
  idType: 'int32',
  shapes: Object.values(Shape).map(() => 0),
  units: [],
  bareZeros: 0,
  largest: 0,
  padded: 0,
  declared: [],
  labels: [],
});

function addCount(counts: Map<string, number>, key: string, count: number): void {
  counts.set(key, (counts.get(key) ?? 0) + count);
}

function addLabel(labels: Map<string, string>, key: string, spelling: string): void {
  const known = labels.get(key);
  if (known === undefined ? labels.size <= LIMITS.categories : spelling < known) labels.set(key, spelling);
}

/** Counts the cells held as numbers into `profile`, and returns how often each text occurs. */
function countCells({ values, shapes, texts }: RawCells, profile: ColumnProfile): Int32Array {
  const byShape = new Int32Array(profile.shapes.length);
  const byText = new Int32Array(texts.length);
  const shaped = shapes.length > 0 ? countShapes(values, shapes, byShape, byText) : 0;
  const { extremes, zeros, blanks } = surveyOf(values);
  profile.largest = shapes.length > 0 ? largestBare(values, shapes) : Math.max(extremes.max, 0);
  // The value of a text is its index, so the first text reads as 0.
  profile.bareZeros = zeros - (byText[0] ?? 0);
  byShape[Shape.Plain] = values.length - shaped - blanks;
  profile.shapes = [...byShape];
  return byText;
}

/** Counts the cells that are not plain, and returns their number. */
function countShapes(values: Float64Array, shapes: Uint8Array, byShape: Int32Array, byText: Int32Array): number {
  let count = 0;
  for (let row = 0; row < shapes.length; row++) {
    if (shapes[row] === Shape.Plain) continue;
    if (shapes[row] === Shape.Text) byText[values[row]]++;
    else byShape[shapeIn(shapes[row])]++;
    count++;
  }
  return count;
}

function largestBare(values: Float64Array, shapes: Uint8Array): number {
  let largest = 0;
  for (let row = 0; row < shapes.length; row++)
    if (values[row] > largest && shapeIn(shapes[row]) < Shape.Text) largest = values[row];
  return largest;
}

function profileCells(cells: RawCells, request: ColumnRequest): ColumnProfile {
  if (request.use === 'time') return { ...emptyProfile(), times: countTimes(cells) };
  const { declared } = cells;
  const use = request.use === 'either' && declared.includes('category') ? 'label' : request.use;
  const numberIn = request.isFreeText ? writtenNumber : writtenValue;
  const profile = emptyProfile();
  const units = new Map<string, number>();
  const labels = new Map<string, string>();
  for (const [index, count] of countCells(cells, profile).entries()) {
    const text = cells.texts[index];
    const number = use === 'label' ? undefined : numberIn(text);
    if (number) {
      profile.shapes[number.shape] += count;
      if (number.unit) addCount(units, number.unit, count);
      else if (number.value === 0) profile.bareZeros += count;
      if (!/^0\d+$/.test(text)) continue;
      profile.padded += count;
      if (use === 'either') addLabel(labels, labelKey(text), text);
      continue;
    }
    const key = labelKey(text);
    if (!isMissingNumber(key) && !isFailedNumber(key)) profile.shapes[Shape.Text] += count;
    // Labels that are written out again keep the padding of a fixed-width source, so that they still match it.
    const padding = request.isFreeText ? text.slice(text.trimEnd().length) : '';
    if (!isMissingLabel(key) && (use !== 'number' || key === 'na')) addLabel(labels, key, tidy(text) + padding);
  }
  if (use === 'label') {
    const seen = new Set([Number.NaN]);
    for (const [row, value] of cells.values.entries()) {
      if (cells.shapes[row] === Shape.Text || seen.has(value)) continue;
      seen.add(value);
      addLabel(labels, labelKey(rawText(cells, row)), rawText(cells, row));
    }
  }
  return { ...profile, declared, units: [...units], labels: [...labels] };
}

export function profileBlock(raw: RawBlock, requests: readonly ColumnRequest[]): BlockProfile {
  return {
    conventions: raw.conventions,
    files: raw.origins.map((origin) => origin.file),
    columns: raw.columns.map((column, j) =>
      'type' in column ? { ...emptyProfile(), idType: column.type } : profileCells(column, requests[j]),
    ),
  };
}

/** The profile of several blocks as one, which is no larger than the largest that a block can have. */
export function joinProfiles(parts: readonly BlockProfile[]): BlockProfile {
  const filled = parts.filter(({ columns }) => columns.length > 0);
  return {
    conventions: [...new Set(parts.flatMap(({ conventions }) => conventions))],
    files: [...new Set(parts.flatMap(({ files }) => files))],
    columns: (filled[0]?.columns ?? []).map((_, j) => mergeProfiles(filled.map(({ columns }) => columns[j]))),
  };
}

export function mergeProfiles(parts: readonly ColumnProfile[]): ColumnProfile {
  const whole = emptyProfile();
  const units = new Map<string, number>();
  const labels = new Map<string, string>();
  for (const part of parts) {
    if (ID_TYPES.indexOf(part.idType) > ID_TYPES.indexOf(whole.idType)) whole.idType = part.idType;
    whole.shapes = whole.shapes.map((count, shape) => count + part.shapes[shape]);
    if (part.times) whole.times = mergeCounts([...(whole.times ?? []), ...part.times]);
    whole.bareZeros += part.bareZeros;
    whole.padded += part.padded;
    whole.largest = Math.max(whole.largest, part.largest);
    whole.declared = [...new Set([...whole.declared, ...part.declared])].sort();
    for (const [unit, count] of part.units) addCount(units, unit, count);
    for (const [key, spelling] of part.labels) addLabel(labels, key, spelling);
  }
  const byKey = ([a]: [string, unknown], [b]: [string, unknown]): number => (a < b ? -1 : 1);
  return { ...whole, units: [...units].sort(byKey), labels: [...labels].sort(byKey) };
}

export function numberCount({ shapes }: ColumnProfile): number {
  return shapes.reduce((total, count) => total + count) - shapes[Shape.Text];
}

/** A few cells unlike the rest are slips, which cost their rows. More are a second format, which needs a decision. */
export const areSlips = (count: number, among: number): boolean =>
  count <= Math.max(1, among / 20) && 2 * count < among;
