import { LEVEL_COUNT } from '../config/levels.ts';
import { InputError } from '../errors.ts';
import { joinCells, labelsOf, valuesOf } from '../model/encoding/cells.ts';
import type { ObjectStore } from '../storage/object-store.ts';
import { readBlocks } from '../table/blocks.ts';
import { columnFinder } from '../table/header.ts';
import type { ReadOptions } from '../table/read-options.ts';
import { listColumns } from '../table/shards.ts';
import type { ColumnRequest, InputFile, OutputColumn } from '../table/types.ts';
import type { Band } from './bands.ts';
import type { Measure } from './book.ts';
import type { RatedRange } from './relativities.ts';

const COLUMNS: Readonly<Record<string, keyof Band>> = {
  score_from: 'from',
  score_to: 'to',
  drivers: 'drivers',
  claims: 'claims',
  expected_claims: 'expected',
  ratio: 'ratio',
  ratio_low: 'ratioLow',
  ratio_high: 'ratioHigh',
  credibility: 'credibility',
  indicated: 'indicated',
  relativity: 'relativity',
  claim_amount: 'claimAmount',
  loss_ratio: 'lossRatio',
  loss_ratio_after: 'lossRatioAfter',
};

/** The content of bands.csv. */
export function bandColumns(measure: Measure, bands: readonly Band[]): OutputColumn[] {
  const figures = Object.entries(COLUMNS)
    .filter(([, key]) => key in bands[0])
    .map(([name, key]) => ({ name, values: Float64Array.from(bands, (band) => band[key] ?? Number.NaN) }));
  return [
    { name: 'band', values: Int32Array.from(bands, (_, k) => k + 1) },
    { name: 'measure', values: bands.map(() => measure) },
    ...figures,
  ];
}

export interface ApprovedTable {
  /** Absent from a table that was typed without it. */
  readonly measure?: Measure;
  readonly ranges: readonly RatedRange[];
}

const NEEDED = ['score_from', 'score_to', 'relativity'];

/** Reads a bands.csv, which may have been edited, and checks that it gives each score one price. */
export async function readBandFile(
  store: ObjectStore,
  files: readonly InputFile[],
  { decimal }: ReadOptions,
): Promise<ApprovedTable> {
  const refuse = (problem: string): never => {
    throw new InputError(`${files[0].name} cannot be applied: ${problem}.`);
  };
  const requests = NEEDED.map((name): ColumnRequest => ({ name, use: 'number' }));
  const header = await listColumns(store, files, {}, NEEDED);
  if (columnFinder(header, files[0].name)('measure') >= 0) requests.push({ name: 'measure', use: 'label' });
  const onRows = (rows: number): void => void (rows > LEVEL_COUNT && refuse(`it has over ${LEVEL_COUNT} bands`));
  const { blocks } = await readBlocks(store, files, requests, { decimal }, { onRows });
  if (blocks.length === 0) refuse('it has no bands');
  const [from, to, relativity, measures] = requests.map((_, j) =>
    joinCells(blocks.map(({ columns }) => columns[j]).filter((column) => column.kind !== 'id')),
  );
  const ranges = Array.from(valuesOf(from), (first, k) => ({
    from: first,
    to: valuesOf(to)[k],
    relativity: valuesOf(relativity)[k],
  })).sort((a, b) => a.from - b.from);

  if (!ranges.every((range) => Number.isInteger(range.from) && Number.isInteger(range.to) && range.from <= range.to))
    refuse('score_from and score_to must be whole numbers in every row, the first no more than the second');
  ranges.forEach((range, k) => {
    const [before, name] = [ranges[k - 1] ?? { to: 0, relativity: 0 }, `the band from ${range.from} to ${range.to}`];
    if (range.from !== before.to + 1)
      refuse(`${name} should start at ${before.to + 1}, so that each score has one band`);
    if (!(range.relativity > 0)) refuse(`${name} needs a relativity over 0`);
    if (range.relativity < before.relativity)
      refuse(`${name} has a lower relativity than the band before it, but higher scores are riskier`);
  });
  if (ranges[ranges.length - 1].to !== LEVEL_COUNT) refuse(`its last band must end at ${LEVEL_COUNT}`);
  if (ranges[0].relativity > 10) refuse('a relativity multiplies the premium, so write 0.85 for a discount of 15%');
  const [measure, ...others] = measures ? labelsOf(measures).keys : [];
  if (measure === undefined || (others.length === 0 && (measure === 'habit' || measure === 'score')))
    return { measure, ranges };
  return refuse('its measure must be "habit" in every row, or "score" in every row');
}
