import { InputError } from '../../errors.ts';
import { Shape } from '../raw-block.ts';
import type { ReadOptions } from '../read-options.ts';
import type { ColumnRequest, Units } from '../types.ts';
import { areSlips, type ColumnProfile, numberCount } from './cell-profile.ts';
import { DURATION, SHORT_DURATION } from './durations.ts';

export interface UnitFormat extends Units {
  /** Units that are out of place in this column; the empty one stands for a bare number. */
  readonly strayUnits: readonly string[];
}

const PERCENT_ADVICE = 'Pass --percent fraction to read 45% as 0.45, or --percent points to read it as 45.';

/** A column that goes past 10, or 1,000%, is taken not to hold fractions. */
export const couldBeFractions = (largest = 0): boolean => largest <= 10;

/** How many cells have each unit, the commonest first. */
function unitCounts({ units, shapes, largest }: ColumnProfile, { max }: ColumnRequest): [string, number][] {
  const counts = new Map(units);
  const add = (unit: string, count: number): void => void counts.set(unit, (counts.get(unit) ?? 0) + count);
  add(DURATION, shapes[Shape.Duration]);
  // A workbook's percent cell holds a fraction, so among other fractions its sign raises no doubt.
  if (counts.has('%') || !couldBeFractions(largest) || !couldBeFractions(max)) add('%', shapes[Shape.Percent]);
  return [...counts].filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1]);
}

/** The unit that the column is in, if any, and those that cost their rows. */
function agreeUnit(
  column: ColumnProfile,
  request: ColumnRequest,
  subject: string,
  options: ReadOptions,
): { unit?: string; strays: string[] } {
  const numbers = numberCount(column) - column.bareZeros;
  const counts = unitCounts(column, request);
  if (counts.length === 0) return { strays: [] };
  const bare = counts.reduce((rest, [, count]) => rest - count, numbers);
  const [[unit, count], ...others] = counts;
  if (others.some(([, each]) => !areSlips(each, numbers))) {
    const names = counts.map(([name]) => name).sort();
    throw new InputError(`${subject} mixes numbers in ${names.join(' and ')}. Convert them to one unit.`);
  }
  const strays = others.map(([name]) => name);
  const isCurrency = ![DURATION, SHORT_DURATION, '%'].includes(unit);
  if (bare === 0 || isCurrency || (unit === '%' && (options.percent || request.percent === 'points')))
    return { unit, strays };
  const isKnown = unit === '%' ? request.percent : unit === DURATION && request.duration;
  if (areSlips(bare, numbers)) return { unit, strays: [...strays, ''] };
  if (isKnown) return { unit, strays };
  if (areSlips(count, numbers)) return { strays: [...strays, unit] };
  throw new InputError(
    unit === '%'
      ? `${subject} has numbers with and without a percent sign. ${PERCENT_ADVICE}`
      : `${subject} mixes durations and plain numbers. Write it in one way throughout; durations are read as seconds.`,
  );
}

export function inferUnits(
  column: ColumnProfile,
  request: ColumnRequest,
  subject: string,
  options: ReadOptions,
): UnitFormat {
  const { unit, strays } = agreeUnit(column, request, subject, options);
  const percent = request.percent ?? options.percent;
  if (unit === SHORT_DURATION) {
    throw new InputError(
      `${subject} has durations such as 10:30, which could be hours and minutes or minutes and seconds. ` +
        'Write them as 10:30:00 or as numbers, or put the column in factor() if they are categories.',
    );
  }
  if (request.fitted && unit === '%' && !percent)
    throw new InputError(`${subject} has percent signs, and the model's training data had none. ${PERCENT_ADVICE}`);
  if (request.fitted && unit === DURATION && !request.duration) {
    throw new InputError(
      `${subject} has durations, and the model's training data had plain numbers. ` +
        'Give numbers in the same unit, or refit: durations are read as seconds.',
    );
  }
  const hasPercents = unit === '%' || (column.shapes[Shape.Percent] > 0 && !strays.includes('%'));
  return {
    percent: hasPercents ? (percent ?? 'fraction') : undefined,
    duration: unit === DURATION || undefined,
    strayUnits: strays,
  };
}

/** For a value that is read alone, so that only the model and the options can say what its unit means. */
export function loneUnits({ fitted, percent, duration }: ColumnRequest, options: ReadOptions): UnitFormat {
  const stated = percent ?? options.percent;
  const unknown = [...(stated ? [] : ['%']), ...(duration ? [] : [DURATION])];
  return { percent: stated ?? 'fraction', strayUnits: fitted ? unknown : [] };
}
