import { InputError } from '../../errors.ts';
import { whole } from '../../wording.ts';
import { LIMITS } from '../limits.ts';
import { quoted } from '../names.ts';
import type { ColumnRequest } from '../types.ts';
import type { ColumnProfile } from './cell-profile.ts';
import type { Surroundings } from './number-format.ts';

export interface LabelFormat {
  readonly kind: 'label';
  readonly naIsLabel: boolean;
  readonly spellings: readonly (readonly [key: string, spelling: string])[];
}

const WORLD_REGIONS = new Set(['eu', 'emea', 'apac', 'latam']);
const hasNa = (column: ColumnProfile): boolean => column.labels.some(([key]) => key === 'na');

/** NA is R's word for missing, and also North America, Namibia and Naples. */
function naIsLabel(column: ColumnProfile, { subject, numericColumns, options }: Surroundings): boolean {
  if (options.na) return options.na === 'label';
  if (!hasNa(column)) return false;
  const others = column.labels.filter(([key]) => key !== 'na');
  if (others.some(([key]) => WORLD_REGIONS.has(key))) return true;
  const amongCodes = others.length > 0 && others.every(([, spelling]) => /^[A-Z]{2}$/.test(spelling));
  if (!amongCodes || numericColumns.some(hasNa)) return false;
  throw new InputError(
    `${subject} has NA among codes such as ${others[0][1]}. ` +
      'Pass --na label if it is one of them, or --na missing to reject those rows.',
  );
}

function tooManyCategories({ labels }: ColumnProfile, subject: string): InputError {
  const example = labels[labels.length >> 1][1];
  const advice = /^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}/.test(example)
    ? 'Turn dates into a number, such as an age, or into a few periods.'
    : 'If it is an id, pass it as --id and take it out of the formula; if it holds numbers, remove the text ' +
      'around them; otherwise group its values.';
  return new InputError(
    `${subject} has more than ${whole(LIMITS.categories)} different values, such as ${quoted(example)}, ` +
      `which is past the limit on categories. ${advice}`,
  );
}

export function inferLabelFormat(column: ColumnProfile, { keys }: ColumnRequest, around: Surroundings): LabelFormat {
  if (!keys && column.labels.length > LIMITS.categories) throw tooManyCategories(column, around.subject);
  return { kind: 'label', naIsLabel: keys ? keys.includes('na') : naIsLabel(column, around), spellings: column.labels };
}
