import { InputError } from '../../errors.ts';
import { whole } from '../../wording.ts';
import { LIMITS } from '../limits.ts';
import { quoted } from '../names.ts';
import type { ColumnRequest } from '../types.ts';
import type { ColumnProfile } from './cell-profile.ts';
import type { Surroundings } from './number-format.ts';
import { preferredKeys } from './synonyms.ts';

export interface LabelFormat {
  readonly kind: 'label';
  readonly naIsLabel: boolean;
  /** The keys that any other is matched to, if it means the same. */
  readonly known?: readonly string[];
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

/** Past this many, values that differ only in their digits are taken for dates or measurements. */
const MOST_NUMBERED = 1000;
/** A column is taken for an id where this share of its rows, and this many, have a value of their own. */
const ID_LIKE = { share: 0.9, rows: 50 };

const exampleOf = (labels: LabelFormat['spellings']): string => labels[labels.length >> 1][1];
const withoutDigits = (text: string): string => text.replace(/[\d.,]+/g, '0');

/** Whether most labels are like `2026-01-02` or `1250 km`: a number first, and the same text around the digits. */
function areNumbered(labels: LabelFormat['spellings']): boolean {
  const pattern = withoutDigits(exampleOf(labels));
  const alike = labels.filter(([, spelling]) => withoutDigits(spelling) === pattern);
  return pattern.startsWith('0') && 2 * alike.length > labels.length;
}

function checkLevels({ labels }: ColumnProfile, { use }: ColumnRequest, subject: string): void {
  const hasOver = (limit: number): string =>
    `${subject} has more than ${whole(limit)} different values, such as ${quoted(exampleOf(labels))}`;
  if (use === 'either' && labels.length > MOST_NUMBERED && areNumbered(labels)) {
    throw new InputError(
      `${hasOver(MOST_NUMBERED)}. Turn dates into a number, such as an age, or into a few periods, and remove the ` +
        'text around numbers. If they are categories, write the column in factor().',
    );
  }
  if (labels.length > LIMITS.categories) {
    throw new InputError(
      `${hasOver(LIMITS.categories)}, which is past the limit on categories. ` +
        'If it is an id, pass it as --id and take it out of the formula; otherwise group its values.',
    );
  }
}

/** A covariate with a category for nearly every row gives nobody a peer. */
export function refuseIdAsCovariate(name: string, { spellings }: LabelFormat, rows: number): void {
  if (spellings.length < Math.max(ID_LIKE.share * rows, ID_LIKE.rows)) return;
  throw new InputError(
    `Column ${quoted(name)} has ${whole(spellings.length)} different values in ${whole(rows)} rows, such as ` +
      `${quoted(exampleOf(spellings))}. If it is an id, pass it as --id and take it out of the formula; otherwise group its values.`,
  );
}

export function inferLabelFormat(column: ColumnProfile, request: ColumnRequest, around: Surroundings): LabelFormat {
  const { keys, isFreeText } = request;
  if (!keys && !isFreeText) checkLevels(column, request, around.subject);
  return {
    kind: 'label',
    naIsLabel: keys ? keys.includes('na') : naIsLabel(column, around),
    known: keys ?? preferredKeys(column),
    spellings: column.labels,
  };
}
