import { InputError } from '../../errors.ts';
import { provenanceOf } from '../../evidence/provenance.ts';
import { onlyIf } from '../../evidence/quality/finding.ts';
import { bandColumns, readBandFile } from '../../pricing/band-file.ts';
import type { Book } from '../../pricing/book.ts';
import { type ExceptionRows, exceptionRows } from '../../pricing/exceptions.ts';
import { exhibit } from '../../pricing/exhibit.ts';
import { type Join, joinIds, scoresOfPolicies } from '../../pricing/id-join.ts';
import { DEFAULT_LIMITS, type PriceOptions } from '../../pricing/options.ts';
import type { PriceMetrics } from '../../pricing/price-metrics.ts';
import { applyTable, deriveTable } from '../../pricing/pricing.ts';
import { bandsByScore, type RatedRange } from '../../pricing/relativities.ts';
import { type ObjectStore, writeJson } from '../../storage/object-store.ts';
import { nameKey, quoted } from '../../table/names.ts';
import type { OutputColumn } from '../../table/types.ts';
import { tablePieces } from '../../table/write.ts';
import { counted, whole } from '../../wording.ts';
import { type InputLocation, MANIFEST, outputPrefix } from '../contract.ts';
import { listInputs } from '../inputs.ts';
import {
  type Ids,
  type Policies,
  policiesOf,
  readPolicies,
  readRememberedModel,
  readScores,
  type Scores,
} from './price-inputs.ts';
import { openResult, resultFile } from './stored-result.ts';

export const PRICE_FILES = ['bands.csv', 'exceptions.csv', 'metrics.json', 'report.html'];

export interface PriceInput {
  readonly work: string;
  /** The folder of a result, ending with `/`. */
  readonly result: string;
  /** The policy table. With an approved table there need be none. */
  readonly inputs: readonly InputLocation[];
  readonly table?: InputLocation;
  readonly options: PriceOptions;
  readonly onProgress?: (text: string) => void;
}

/** Leaves a table of relativities, each policy's price and the exhibit under `outputPrefix(work)`. */
export async function price(store: ObjectStore, input: PriceInput): Promise<PriceMetrics> {
  const { work, options, onProgress } = input;
  const startedAt = Date.now();
  onProgress?.('Reading');
  const result = await openResult(store, input.result);
  const model = await readRememberedModel(store, result);
  const files = await listInputs(store, input.inputs);
  const tableFiles = await listInputs(store, input.table ? [input.table] : []);
  const approved = input.table && (await readBandFile(store, tableFiles, options));
  const measure = approved?.measure ?? (result.columns.indexOf('habit') > 0 ? 'habit' : 'score');
  if (result.columns.indexOf(measure) < 1)
    throw new InputError(`The table was made for ${measure}, which the scores in ${result.folder} do not have.`);
  const read = files.length > 0 ? await readPolicies(store, { files, options, result, model }) : undefined;
  const scores = await readScores(store, result, measure);
  const policies = read ?? policiesOf(scores);

  onProgress?.('Pricing');
  const join = joinIds(scores.ids, policies.ids);
  const book = bookOf(scores, policies, join);
  const { bands = DEFAULT_LIMITS.bands, min = DEFAULT_LIMITS.min, max = DEFAULT_LIMITS.max } = options;
  const table = book.claims
    ? deriveTable(book, book.claims, { bands, min, max })
    : applyTable(book, approved?.ranges ?? []);
  const exceptions = exceptionRows(join, book);
  const counts = Object.values(exceptions)
    .flat()
    .flatMap(([kind, rows]) => (rows.length > 0 ? [[kind, rows.length]] : []));
  const inputs = [await resultFile(store, result.folder, MANIFEST), ...files, ...tableFiles];
  const { claims, tariff, exposure, claimAmount, premium } = options;
  const { drivers, scored } = table.impact;
  const metrics: PriceMetrics = {
    formatVersion: 1,
    task: 'price',
    measure,
    baseline: tariff ? 'tariff' : exposure ? 'exposure' : 'policies',
    held: result.manifest.hold?.held ?? false,
    warnings: [
      ...onlyIf(
        scored < drivers / 2,
        `Only ${whole(scored)} of ${counted(drivers, 'policy', 'policies')} have a score. Check the ids in exceptions.csv.`,
      ),
      ...onlyIf(
        !!table.impact.claims && table.bands.length < bands,
        `There is room for only ${counted(table.bands.length, 'band')}, as drivers with one score stay together.`,
      ),
      ...policies.warnings,
    ],
    exceptions: Object.fromEntries(counts),
    columns: { claims, tariff, exposure, claimAmount, premium },
    provenance: provenanceOf(startedAt, inputs, model.checksum),
    ...table,
  };

  onProgress?.('Writing');
  const keyOf = (name: string): string => outputPrefix(work) + name;
  const parts: string[] = [];
  for (const columns of priceParts(policies.ids, book, table.bands)) {
    const name = `prices/part-${String(parts.length).padStart(5, '0')}.${options.format}`;
    await store.write(keyOf(name), tablePieces(columns, options.format));
    parts.push(name);
  }
  await store.write(keyOf('bands.csv'), tablePieces(bandColumns(measure, table.bands), 'csv'));
  await store.write(
    keyOf('exceptions.csv'),
    tablePieces(exceptionColumns(exceptions, policies.ids, scores.ids), 'csv'),
  );
  await writeJson(store, keyOf('metrics.json'), metrics);
  await store.write(keyOf('report.html'), exhibit(metrics));
  await writeJson(store, keyOf(MANIFEST), {
    formatVersion: 1,
    task: 'price',
    files: [...parts, ...PRICE_FILES],
    inputs: inputs.map(({ key, version, size }) => ({ key, version, size })),
  });
  return metrics;
}

function bookOf(scored: Scores, { ids, ...columns }: Policies, join: Join): Book {
  if (['band', 'relativity'].includes(nameKey(ids.name)))
    throw new InputError(
      `The id column cannot be called "${ids.name}", as the prices have a column of that name. Rename it.`,
    );
  const { scores, folds } = scoresOfPolicies(join, scored.ids, scored.values);
  if (scores.some((score) => score > 0)) return { ...columns, scores, folds, drivers: join.policyDrivers };
  throw new InputError(
    `No policy has a score. The policies' ids look like ${quoted(ids.textAt(0))}, and those of the scores like ` +
      `${quoted(scored.ids.textAt(0))}. --id names the policy table's id column.`,
  );
}

function* priceParts(ids: Ids, { scores }: Book, ranges: readonly RatedRange[]): Generator<OutputColumn[]> {
  const bandAt = [0, ...bandsByScore(ranges).map((place) => place + 1)];
  const relativityAt = [1, ...ranges.map(({ relativity }) => relativity)];
  let first = 0;
  for (const { rows, values } of ids.blocks) {
    const [integers, defined, relativities] = [new Int32Array(rows), new Uint8Array(rows), new Float64Array(rows)];
    for (let row = 0; row < rows; row++) {
      integers[row] = bandAt[scores[first + row]];
      defined[row] = +(integers[row] > 0);
      relativities[row] = relativityAt[integers[row]];
    }
    first += rows;
    yield [
      { name: ids.name, values: values() },
      { name: 'band', values: { integers, defined } },
      { name: 'relativity', values: relativities },
    ];
  }
}

function exceptionColumns(exceptions: ExceptionRows, policies: Ids, scores: Ids): OutputColumn[] {
  const lines = Object.entries({ policies, scores }).flatMap(([table, ids]) =>
    exceptions[table as keyof ExceptionRows].flatMap(([kind, rows]) => rows.map((row) => ({ table, ids, kind, row }))),
  );
  return [
    { name: 'table', values: lines.map(({ table }) => table) },
    { name: 'row', values: Int32Array.from(lines, ({ row }) => row + 1) },
    { name: 'id', values: lines.map(({ ids, row }) => ids.textAt(row)) },
    { name: 'exception', values: lines.map(({ kind }) => kind) },
  ];
}
