import { quoted } from '../names.ts';
import { type IdType, type RawBlock, type RawCells, type RawIds, Shape } from '../raw-block.ts';
import type { ReadOptions } from '../read-options.ts';
import { inferTimeFormat, type TimeFormat, timeColumn } from '../times/time-format.ts';
import type { Block, ColumnRequest, InputFile } from '../types.ts';
import { areSlips, type BlockProfile, type ColumnProfile, mergeProfiles, numberCount } from './cell-profile.ts';
import { idColumn } from './id-column.ts';
import { labelColumn } from './label-column.ts';
import { inferLabelFormat, type LabelFormat } from './label-format.ts';
import { numberColumn } from './number-column.ts';
import { inferNumberFormat, type NumberFormat } from './number-format.ts';

export { type BlockProfile, joinProfiles, profileBlock } from './cell-profile.ts';

export type ColumnFormat = NumberFormat | LabelFormat | TimeFormat | { readonly kind: 'id'; readonly type: IdType };

function inputName(profile: readonly BlockProfile[], files: readonly InputFile[]): string {
  const [first, ...others] = [...new Set(profile.flatMap((block) => block.files))].sort((a, b) => a - b);
  const name = files[first]?.name ?? 'the input';
  return others.length > 0 ? `${name} and the other files` : name;
}

function kindOf(column: ColumnProfile): 'label' | 'number' {
  const { shapes, labels, declared, padded } = column;
  const numbers = numberCount(column);
  // In a CSV file, which has no types, leading zeros may be no more than a fixed width.
  const areCodes = declared.includes('text') && padded > 0 && !areSlips(padded, numbers);
  const areWords = shapes[Shape.Text] > 0 && labels.length > 0 && numbers <= shapes[Shape.Text];
  return declared.includes('category') || areCodes || areWords ? 'label' : 'number';
}

/** Decides each column's type and format, once for the whole input. */
export function inferFormats(
  profile: readonly BlockProfile[],
  requests: readonly ColumnRequest[],
  options: ReadOptions,
  files: readonly InputFile[],
): ColumnFormat[] {
  const columns = requests.map((_, j) => mergeProfiles(profile.map((block) => block.columns[j])));
  const kinds = requests.map(({ use }, j) => (use === 'either' ? kindOf(columns[j]) : use));
  const numericColumns = columns.filter((_, j) => kinds[j] === 'number');
  const conventions = new Set(profile.flatMap((block) => block.conventions));
  const input = inputName(profile, files);
  return requests.map((request, j) => {
    const surroundings = {
      subject: `Column ${quoted(request.name)} of ${input}`,
      numericColumns,
      conventions,
      options,
    };
    if (kinds[j] === 'id') return { kind: 'id', type: profile.length > 0 ? columns[j].idType : 'text' };
    if (kinds[j] === 'time') return inferTimeFormat(columns[j].times ?? [], surroundings.subject);
    if (kinds[j] === 'number') return inferNumberFormat(columns[j], request, surroundings);
    return inferLabelFormat(columns[j], request, surroundings);
  });
}

/** The block's arrays may be views of those of `raw`. */
export function typeBlock(raw: RawBlock, formats: readonly ColumnFormat[]): Block {
  const columns = formats.map((format, j) => {
    if (format.kind === 'id') return idColumn(raw.columns[j] as RawIds, format.type);
    const cells = raw.columns[j] as RawCells;
    if (format.kind === 'time') return timeColumn(cells, format);
    return format.kind === 'number' ? numberColumn(cells, format) : labelColumn(cells, format);
  });
  return { rows: raw.rows, columns, malformed: new Map(raw.malformed) };
}
