import type { Options } from '../../config/options.ts';
import type { Model } from '../../model/model.ts';
import { sum } from '../../numeric/vectors.ts';
import { counted, listed, whole } from '../../wording.ts';
import type { Drift } from '../monitoring/drift.ts';
import { beyondChance, gapBetween } from '../monitoring/gap.ts';
import { formatPercent } from '../report/numbers.ts';
import { type Finding, gateOf, goodIf, obstructed, onlyIf } from './finding.ts';

/** Some rows that have come after a model's training: a batch to score, or the book for a refit. */
export interface Feed {
  readonly read: number;
  readonly rejected: number;
  /** Usable rows whose id an earlier row has too. */
  readonly repeated?: number;
  /** Rows scored in a category that training did not have. */
  readonly newCategories?: number;
  readonly previousRows?: number;
  readonly drift?: Drift;
}

/** Whether a scoring run's results should wait for a person. */
export interface Hold {
  readonly held: boolean;
  readonly reasons: readonly string[];
}

export const TRIPS_ADVICE = 'If the rows are trips, a config with "behaviours" and "trips" totals them by driver.';
const IDS_ADVICE = `Look for a file that is there twice, or for blank ids. ${TRIPS_ADVICE}`;

type Limits = Pick<Options['hold'], 'extraRejected' | 'extraRepeated' | 'shrinkage' | 'growth'>;
type Count = readonly [count: number, ofRows: number];

/** How a feed compares with the model's training. The hold and the gate both go by these. */
export function feedFindings({ encoding, training }: Model, limits: Limits, feed: Feed): Finding[] {
  const { read, rejected, repeated = 0, newCategories = 0, previousRows, drift } = feed;
  const { extraRejected, extraRepeated } = limits;
  function excess(topic: string, what: string, now: Count, before: Count, limit: number, advice = ''): Finding[] {
    const [own, known] = [now, before].map(([count, rows]) => formatPercent(count / rows));
    const reason = `${own} of the rows ${what}, against ${known} in the stored model's training. ${advice}`;
    return isFarAbove(now, before, limit) ? obstructed(topic, reason.trim()) : [];
  }
  // Thin categories always bring new ones, but no faster than they did over training, where each was new once.
  const categories = sum(encoding.variables.map((own) => (own.kind === 'category' ? own.categories.length : 0)));
  const [usable, fitted] = [read - rejected, training.rows];
  return [
    ...(drift ? driftFindings(drift) : []),
    ...excess('Rows lost', 'were rejected', [rejected, read], [training.rejected, training.read], extraRejected),
    ...excess('Categories', 'are in a new category', [newCategories, usable], [categories, fitted], extraRejected),
    ...excess('Ids', 'repeat an id', [repeated, usable], [training.repeated ?? 0, fitted], extraRepeated, IDS_ADVICE),
    ...sizeFindings(limits, read, previousRows),
  ];
}

/** Whether the first share is `limit` points above the second, and either all the rows or more than chance explains. */
export function isFarAbove([count, rows]: Count, [earlier, earlierRows]: Count, limit: number): boolean {
  const share = earlier / earlierRows;
  if (count === 0 || limit === 100 || 100 * (count - rows * share) < limit * rows) return false;
  const gap = gapBetween({ rows, shares: [count / rows] }, { rows: earlierRows, shares: [share] });
  return count === rows || beyondChance(gap) > 0;
}

/** A book that shrinks sharply has lost a part, and one that grows sharply may hold two copies of itself. */
export function sizeFindings({ shrinkage, growth }: Limits, rows: number, before = 0): Finding[] {
  const [change, limit, way] = rows < before ? [before - rows, shrinkage, 'fewer'] : [rows - before, growth, 'more'];
  if (before === 0 || change === 0 || 100 * change < limit * before) return [];
  const gap = `${formatPercent(change / before)} ${way} than the ${whole(before)} before`;
  return obstructed('Size', `The book has ${counted(rows, 'row')}, ${gap}.`);
}

function driftFindings({ alarm, scores, columns }: Drift): Finding[] {
  const moved = listed(columns.map(({ column }) => `"${column}"`));
  const text = `${scores.message} ${moved ? `Columns that have moved: ${moved}.` : 'No column has moved.'}`;
  const hints = columns.filter(({ kind }) => kind !== 'mix').map(({ message }) => message);
  if (alarm) return obstructed('Drift', ...onlyIf(scores.drifted, text), ...hints);
  return [{ topic: 'Drift', tone: goodIf(!moved), text, warnings: hints }];
}

export function holdOf(findings: readonly Finding[]): Hold {
  const { passed, reasons } = gateOf(findings);
  return { held: !passed, reasons };
}
