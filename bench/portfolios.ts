import fs from 'node:fs';
import path from 'node:path';
import { SIMULATED_FORMULA } from '../shared/simulation/simulated-drivers.ts';
import type { OutputColumn, OutputFormat } from '../shared/table/types.ts';
import { encodeTable } from '../shared/table/write.ts';
import { designOf } from './designs.ts';
import { tauscore, timedProcess } from './processes.ts';
import type { Setting } from './setting.ts';
import { TRUE_TERMS, trueDrivers } from './true-books.ts';

export interface Portfolio {
  readonly file: string;
  readonly formula: string;
}

/** What `tauscore sample` simulates, with the first paper's model. */
export function simulated({ folder, seed }: Setting, rows: number, format: OutputFormat = 'parquet'): Portfolio {
  const file = path.join(folder, `drivers-${rows}.${format}`);
  if (!fs.existsSync(file)) tauscore('sample', '--rows', `${rows}`, '--seed', `${seed}`, '--out', file);
  return { file, formula: SIMULATED_FORMULA };
}

/** The same file as pyarrow writes it: compressed, with dictionaries, in row groups of a million. */
export function fromPyarrow(setting: Setting, { file, formula }: Portfolio, codec: 'snappy' | 'zstd'): Portfolio {
  const copy = file.replace(/\.parquet$/, `-${codec}.parquet`);
  const script =
    'import sys, pyarrow.parquet as pq; pq.write_table(pq.read_table(sys.argv[1]), sys.argv[2], compression=sys.argv[3])';
  timedProcess(setting.python(), ['-c', script, file, copy, codec]);
  return { file: copy, formula };
}

/** One of the solver's kinds of data as a file. The indicator columns of `categories` become one column of labels. */
export function ofKind({ folder, seed }: Setting, kind: string, rows: number, columns: number): Portfolio {
  const { x, y } = designOf(kind, rows, columns, seed);
  const numeric = kind === 'categories' ? 3 : columns;
  const covariates: OutputColumn[] = [];
  for (let j = 1; j < numeric; j++) covariates.push({ name: `x${j}`, values: y.map((_, i) => x[i * columns + j]) });
  if (numeric < columns) {
    const regionOf = (i: number): number => x.subarray(i * columns + numeric, (i + 1) * columns).indexOf(1) + 1;
    covariates.push({ name: 'region', values: Array.from(y, (_, i) => `region ${regionOf(i)}`) });
  }
  const file = path.join(folder, 'kind.parquet');
  const ids = { name: 'id', values: Int32Array.from(y, (_, i) => i) };
  fs.writeFileSync(file, encodeTable([ids, { name: 'y', values: y }, ...covariates], 'parquet'));
  return { file, formula: `y ~ ${covariates.map(({ name }) => name).join(' + ')}` };
}

export const runArguments = ({ folder }: Setting, { file, formula }: Portfolio): string[] => [
  file,
  ...['--formula', formula, '--id', 'id', '--out', path.join(folder, 'result')],
];

/** Harsh brakes over very unequal mileages. */
export function countBook({ folder, seed }: Setting, rows: number): Portfolio {
  const drivers = trueDrivers('counts', rows, seed);
  const file = path.join(folder, 'counts.parquet');
  const texts = (['id', 'region'] as const).map((name) => ({ name, values: drivers.map((driver) => driver[name]) }));
  const numbers = (['km', 'urban', 'y'] as const).map((name) => ({
    name,
    values: Float64Array.from(drivers, (driver) => driver[name]),
  }));
  fs.writeFileSync(file, encodeTable([...texts, ...numbers], 'parquet'));
  return { file, formula: `y ~ ${TRUE_TERMS}` };
}
