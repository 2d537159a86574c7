import { type BlockEvidence, mergeEvidence, numberCount } from './evidence.ts';
import { idColumn } from './id-column.ts';
import { labelColumn } from './label-column.ts';
import { agreeLabelFormat, type LabelFormat } from './label-format.ts';
import { quoted } from './names.ts';
import { numberColumn } from './number-column.ts';
import { agreeNumberFormat, type NumberFormat } from './number-format.ts';
import { type IdType, type RawBlock, type RawCells, type RawIds, Shape } from './raw-block.ts';
import type { ReadOptions } from './read-options.ts';
import type { Block, ColumnRequest, InputFile } from './types.ts';

export { type BlockEvidence, surveyBlock } from './evidence.ts';

export type ColumnFormat = NumberFormat | LabelFormat | { readonly kind: 'id'; readonly type: IdType };

function inputName(evidence: readonly BlockEvidence[], files: readonly InputFile[]): string {
  const [first, ...others] = [...new Set(evidence.flatMap((block) => block.files))].sort((a, b) => a - b);
  const name = files[first]?.name ?? 'the input';
  return others.length > 0 ? `${name} and the other files` : name;
}

/** Decides each column's type and format, once for the whole input. */
export function agreeFormats(
  evidence: readonly BlockEvidence[],
  requests: readonly ColumnRequest[],
  options: ReadOptions,
  files: readonly InputFile[],
): ColumnFormat[] {
  const columns = requests.map((_, j) => mergeEvidence(evidence.map((block) => block.columns[j])));
  const kinds = requests.map(({ use }, j) => {
    if (use !== 'either') return use;
    const { shapes, labels } = columns[j];
    const hasWords = shapes[Shape.Text] > 0 && labels.length > 0;
    return hasWords && numberCount(columns[j]) <= shapes[Shape.Text] ? 'label' : 'number';
  });
  const numericColumns = columns.filter((_, j) => kinds[j] === 'number');
  const customs = new Set(evidence.flatMap((block) => block.customs));
  const input = inputName(evidence, files);
  return requests.map((request, j) => {
    const surroundings = { subject: `Column ${quoted(request.name)} of ${input}`, numericColumns, customs, options };
    if (kinds[j] === 'id') return { kind: 'id', type: evidence.length > 0 ? columns[j].idType : 'text' };
    if (kinds[j] === 'number') return agreeNumberFormat(columns[j], request, surroundings);
    return agreeLabelFormat(columns[j], request, surroundings);
  });
}

/** The block's arrays may be views of those of `raw`. */
export function typeBlock(raw: RawBlock, formats: readonly ColumnFormat[]): Block {
  const columns = formats.map((format, j) => {
    if (format.kind === 'id') return idColumn(raw.columns[j] as RawIds, format.type);
    const cells = raw.columns[j] as RawCells;
    return format.kind === 'number' ? numberColumn(cells, format) : labelColumn(cells, format);
  });
  return { rows: raw.rows, columns, malformed: new Map(raw.malformed) };
}
