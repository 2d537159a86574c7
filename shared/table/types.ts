import type { StoredObject } from '../storage/object-store.ts';
import type { TimeOptions } from './times/day-reader.ts';

export interface InputFile extends StoredObject {
  /** What messages and rejected.csv call it. */
  readonly name: string;
  /** Its path below the folder that was given as input, where `key=value` folders are columns. */
  readonly relativePath: string;
}

/** How a column's numbers were written. A model keeps it, so that later batches are read in the same unit. */
export interface Units {
  /** What a percent sign meant, where the column had any. */
  readonly percent?: 'fraction' | 'points';
  /** It held durations or times of day, which were read as seconds. */
  readonly duration?: true;
}

/**
 * A column to read, with its units in training if a model is fitted. With `either`, it is numeric when most of its
 * non-missing cells are numbers, unless its file says that they are codes.
 */
export interface ColumnRequest extends Units {
  readonly name: string;
  readonly use: 'id' | 'number' | 'label' | 'either' | 'time';
  /** How to read a `time`, whose values are then local days. */
  readonly time?: TimeOptions;
  /** The label keys that a fitted model knows. They settle whether `NA` is a label, and lift the limit on categories. */
  readonly keys?: readonly string[];
  /** For a caller that deals with dates, times and free text itself: they stay text, with no limit on categories. */
  readonly isFreeText?: boolean;
  /** A fitted model has fixed this column's unit, so percent signs or durations that it never saw are not guessed at. */
  readonly fitted?: boolean;
  /** The largest value in training. */
  readonly max?: number;
}

/** Why a cell or a row cannot be used. `reason` never quotes data, so that rejections group by it. */
export interface Fault {
  readonly value: string;
  readonly reason: string;
}

export interface NumberColumn {
  readonly kind: 'number';
  /** Finite, or NaN where the cell is unusable. */
  readonly values: Float64Array;
  faultAt(row: number): Fault;
}

export interface LabelColumn {
  readonly kind: 'label';
  /** An index into `keys` and `labels`, or -1 where the cell is unusable. */
  readonly codes: Int32Array;
  /** Distinct, and the same for every spelling of a label and in every file format. */
  readonly keys: readonly string[];
  /** For each key, a spelling to show. */
  readonly labels: readonly string[];
  faultAt(row: number): Fault;
}

export interface IdColumn {
  readonly kind: 'id';
  /** Exactly as given; empty where missing. */
  textAt(row: number): string;
  /** Two words per row, a function of the id's text alone, so the same in every file format. */
  hashes(): Uint32Array;
  /** The ids of some rows, in the type that they came in. */
  take(rows: Int32Array): OutputValues;
}

export type Column = NumberColumn | LabelColumn | IdColumn;

/** Consecutive non-empty data rows, with one column for each request. */
export interface Block {
  readonly rows: number;
  readonly columns: readonly Column[];
  /** Rows that do not fit the header, by their index in the block. */
  readonly malformed: ReadonlyMap<number, Fault>;
}

/** A run of a block's rows that came from one file, by its index among the inputs. */
export interface Origin {
  readonly file: number;
  readonly rows: number;
}

/** Texts as UTF-8, end to end. Text i lies between `offsets[i]` and `offsets[i + 1]`; an empty one is missing. */
export interface Utf8Texts {
  readonly bytes: Uint8Array;
  readonly offsets: Uint32Array;
}

export interface CodedTexts {
  /** An index into `labels`, or -1 for missing. */
  readonly codes: Int32Array;
  readonly labels: readonly string[];
}

export interface IntegersWithGaps {
  readonly integers: Int32Array | BigInt64Array;
  /** 1 for each row that has a value. */
  readonly defined: Uint8Array;
}

/** Written as DOUBLE (NaN is missing), INT32, INT64 and, the last three, as text. */
export type OutputValues =
  Float64Array | Int32Array | BigInt64Array | IntegersWithGaps | readonly (string | null)[] | CodedTexts | Utf8Texts;

export interface OutputColumn {
  readonly name: string;
  readonly values: OutputValues;
}

export type OutputFormat = 'parquet' | 'csv';
