import { type ColumnValues, columnValues } from '../column-values.ts';
import type { SourceColumn } from '../table.ts';

/** A column's places gathered into a few bins. Missing values have bin 0 to themselves. */
export interface Binning {
  readonly size: number;
  readonly isOrdered: boolean;
  readonly ofPlace: Uint8Array;
}

/** A column as the trees and the trends see it. */
export interface CodedColumn extends ColumnValues {
  readonly isLabel: boolean;
  /** As a predictor, and more coarsely as a response. */
  readonly bins: Binning;
  readonly classes: Binning;
  /** Each gives a number for every place: a number's normal score, or whether a label is one of the commonest. */
  readonly scores: readonly Float32Array[];
}

const [NUMBER_BINS, LABEL_BINS] = [48, 250];
const [MOST_NUMBER_CLASSES, LABEL_CLASSES] = [16, 32];
const ROWS_PER_CLASS = 250;
const MOST_INDICATORS = 8;

/** About `wanted` ranges of equally many rows, and at most twice that. A value as common as a range has its own. */
function ranges({ distinct, counts, places }: ColumnValues, wanted: number): Binning {
  const full = distinct.length <= 2 * wanted ? 1 : places.length / wanted;
  const ofPlace = new Uint8Array(counts.length);
  let [bin, rows] = [0, Infinity];
  for (let place = 0; place < distinct.length; place++) {
    if (rows >= full || counts[place] >= full) [bin, rows] = [bin + 1, 0];
    rows += counts[place];
    ofPlace[place] = bin;
  }
  return { size: bin + 1, isOrdered: true, ofPlace };
}

/** The commonest labels have a bin each, from bin 1 on, and the others share the last. */
function commonest({ distinct, counts }: ColumnValues, most: number): Binning {
  const ofPlace = new Uint8Array(counts.length);
  const byCount = [...distinct.keys()].sort((a, b) => counts[b] - counts[a]);
  for (const [rank, place] of byCount.entries()) ofPlace[place] = Math.min(rank + 1, most);
  return { size: Math.min(distinct.length, most) + 1, isOrdered: false, ofPlace };
}

/** Of each value's middle rank, by Tukey's approximation to the normal quantile. A missing value scores 0. */
function normalScores({ distinct, counts, places }: ColumnValues): Float32Array {
  const known = places.length - counts[distinct.length];
  const scores = new Float32Array(counts.length);
  for (let place = 0, below = 0; place < distinct.length; below += counts[place++]) {
    const level = (below + counts[place] / 2) / known;
    scores[place] = 4.91 * (level ** 0.14 - (1 - level) ** 0.14);
  }
  return scores;
}

export function codedColumn({ type, values }: SourceColumn, people?: Int32Array): CodedColumn {
  const column = columnValues(values, people);
  if (type !== 'label') {
    const classes = ranges(column, Math.min(MOST_NUMBER_CLASSES, Math.max(4, values.length / ROWS_PER_CLASS)));
    return { ...column, isLabel: false, bins: ranges(column, NUMBER_BINS), classes, scores: [normalScores(column)] };
  }
  const bins = commonest(column, LABEL_BINS);
  const scores = Array.from({ length: Math.min(bins.size - 1, MOST_INDICATORS) }, (_, k) =>
    Float32Array.from(bins.ofPlace, (bin) => Number(bin === k + 1)),
  );
  return { ...column, isLabel: true, bins, classes: commonest(column, LABEL_CLASSES), scores };
}

/** The bin of each of some places. */
export function binsOf({ ofPlace }: Binning, places: Int32Array): Uint8Array {
  const bins = new Uint8Array(places.length);
  for (let row = 0; row < places.length; row++) bins[row] = ofPlace[places[row]];
  return bins;
}
