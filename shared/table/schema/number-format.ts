import { InputError } from '../../errors.ts';
import { whole } from '../../wording.ts';
import { type DecimalConvention, Shape } from '../raw-block.ts';
import type { ReadOptions } from '../read-options.ts';
import type { ColumnRequest } from '../types.ts';
import { areSlips, type ColumnProfile, numberCount } from './cell-profile.ts';
import { inferUnits, type UnitFormat } from './units.ts';

type Mark = 'point' | 'comma';

export interface NumberFormat extends UnitFormat {
  readonly kind: 'number';
  /** Without one, a point is a decimal mark and a comma is refused. */
  readonly decimal?: Mark;
}

/** What a column's format is judged beside. */
export interface Surroundings {
  /** The column and its input, as a message names them. */
  readonly subject: string;
  readonly numericColumns: readonly ColumnProfile[];
  readonly conventions: ReadonlySet<DecimalConvention>;
  readonly options: ReadOptions;
}

/** The mark that the cells with only one reading vouch for. */
function vote(columns: readonly ColumnProfile[]): { mark: Mark; pro: number; contra: number } {
  const [point, comma] = [Shape.Point, Shape.Comma].map((shape) =>
    columns.reduce((total, column) => total + column.shapes[shape], 0),
  );
  return comma > point ? { mark: 'comma', pro: comma, contra: point } : { mark: 'point', pro: point, contra: comma };
}

/** The mark for a column with cells like 1,234: by its other cells, else by the other columns, else by convention. */
function markOfUnsure(column: ColumnProfile, { numericColumns, conventions }: Surroundings): Mark | undefined {
  const [points, commas] = [column.shapes[Shape.UnsurePoint], column.shapes[Shape.UnsureComma]];
  // One slip must not move the decimal mark of a thousand cells.
  const enough = (points + commas) / 50;
  const own = vote([column]);
  if (own.pro > enough) return own.mark;
  if (points > 0 && commas > 0) return undefined;
  const all = vote(numericColumns);
  if (all.pro > Math.min(enough, 2)) return areSlips(all.contra, all.pro + all.contra) ? all.mark : undefined;
  if (conventions.has('either')) return undefined;
  // 950 beside 1,234 is what thousands look like; three fixed decimals would have made it 950,000.
  return commas === 0 || column.shapes[Shape.Plain] > column.bareZeros ? 'point' : undefined;
}

function agreeMark(column: ColumnProfile, surroundings: Surroundings): Mark {
  const { subject, conventions } = surroundings;
  const { mark, pro, contra } = vote([column]);
  if (contra > 0 && (pro === contra || !areSlips(contra, numberCount(column)))) {
    throw new InputError(
      `${subject} mixes decimal points (${whole(column.shapes[Shape.Point])} cells) and decimal commas ` +
        `(${whole(column.shapes[Shape.Comma])}). Save it in one format, or pass --decimal point or ` +
        '--decimal comma to reject the rows in the other.',
    );
  }
  const [points, commas] = [column.shapes[Shape.UnsurePoint], column.shapes[Shape.UnsureComma]];
  if (points + commas === 0) return mark;
  const chosen = markOfUnsure(column, surroundings);
  // Where the files' convention is against reading the mark as a thousands separator, that takes the user's word.
  const againstCustom =
    chosen === 'comma' ? points > 0 && conventions.has('point') : commas > 0 && conventions.size > 1;
  if (chosen && !againstCustom) return chosen;
  const [example, asPoint, asComma] = commas > 0 ? ['1,234', '1234', '1.234'] : ['1.234', '1.234', '1234'];
  throw new InputError(
    `${subject} has numbers written like ${example}, and nothing settles what they mean. ` +
      `Pass --decimal point to read that as ${asPoint}, or --decimal comma to read it as ${asComma}.`,
  );
}

export function inferNumberFormat(column: ColumnProfile, request: ColumnRequest, around: Surroundings): NumberFormat {
  const { subject, options } = around;
  const units = inferUnits(column, request, subject, options);
  return { kind: 'number', decimal: options.decimal ?? agreeMark(column, around), ...units };
}
