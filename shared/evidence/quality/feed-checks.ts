import type { Options } from '../../config/options.ts';
import type { Model } from '../../model/model.ts';
import { sum } from '../../numeric/vectors.ts';
import { counted, listed, whole } from '../../wording.ts';
import type { Drift } from '../monitoring/drift.ts';
import { beyondChance, gapBetween } from '../monitoring/gap.ts';
import { formatPercent } from '../report/numbers.ts';
import { type Finding, findingsOf, gateOf, goodIf, onlyIf } from './finding.ts';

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

type Limits = Pick<Options['hold'], 'extraRejected' | 'extraRepeated' | 'shrinkage' | 'growth'>;
type Outcome = Omit<Finding, 'topic'> | undefined;
type Check = (model: Model, limits: Limits, feed: Feed) => Outcome;

const stopped = (reason: string): Omit<Finding, 'topic'> => ({ tone: 'bad', text: reason, obstacles: [reason] });

interface Count {
  readonly count: number;
  readonly rows: number;
}

/** Whether the first share is `limit` points above the second, and further than chance explains. */
export function isFarAbove(now: Count, before: Count, limit: number): boolean {
  const [own, known] = [now, before].map(({ count, rows }) => ({ rows, shares: [count / rows] }));
  const isOverLimit = limit < 100 && 100 * (now.count - now.rows * known.shares[0]) >= limit * now.rows;
  return isOverLimit && (now.count === now.rows || beyondChance(gapBetween(own, known)) > 0);
}

function excess(what: string, now: Count, before: Count, limit: number, advice?: string): Outcome {
  if (!isFarAbove(now, before, limit)) return undefined;
  const [own, known] = [now, before].map(({ count, rows }) => formatPercent(count / rows));
  return stopped(
    `${own} of the rows ${what}, against ${known} in the stored model's training.${advice ? ` ${advice}` : ''}`,
  );
}

const lostRows: Check = ({ training }, limits, { read, rejected }) => {
  const before = { count: training.rejected, rows: training.read };
  return excess('were rejected', { count: rejected, rows: read }, before, limits.extraRejected);
};

/** Such a row is scored as if its category were an average one, so a recoded column would lose its whole effect. */
const unseenCategories: Check = ({ encoding, training }, limits, { read, rejected, newCategories }) => {
  if (!newCategories) return undefined;
  // Thin categories always bring new ones, but no faster than they did over training, where each was new once.
  const categories = sum(
    encoding.variables.map((variable) => ('categories' in variable ? variable.categories.length : 0)),
  );
  const before = { count: Math.min(categories, training.rows), rows: training.rows };
  const now = { count: newCategories, rows: read - rejected };
  return excess('are in a new category', now, before, limits.extraRejected);
};

const repeats: Check = ({ training }, limits, { read, rejected, repeated }) => {
  if (!repeated) return undefined;
  const before = { count: training.repeated ?? 0, rows: training.rows };
  const advice = `Look for a file that is there twice, or for blank ids. ${TRIPS_ADVICE}`;
  return excess('repeat an id', { count: repeated, rows: read - rejected }, before, limits.extraRepeated, advice);
};

/** A book that shrinks sharply has lost a part, and one that grows sharply may hold two copies of itself. */
export function sizeFindings({ shrinkage, growth }: Limits, rows: number, previousRows?: number): Finding[] {
  if (!previousRows || rows === previousRows) return [];
  const [limit, way] = rows < previousRows ? [shrinkage, 'fewer'] : [growth, 'more'];
  const change = Math.abs(rows - previousRows);
  if (100 * change < limit * previousRows) return [];
  const reason = `The book has ${counted(rows, 'row')}, ${formatPercent(change / previousRows)} ${way} than the ${whole(previousRows)} before.`;
  return [{ topic: 'Size', ...stopped(reason) }];
}

const drift: Check = (_, __, { drift }) => {
  if (!drift) return undefined;
  const { alarm, scores, columns } = drift;
  const moved = columns.map(({ column }) => `"${column}"`);
  const text = `${scores.message} ${moved.length === 0 ? 'No column has moved.' : `Columns that have moved: ${listed(moved)}.`}`;
  const hints = columns.filter(({ kind }) => kind !== 'mix').map(({ message }) => message);
  if (!alarm) return { tone: goodIf(moved.length === 0), text, warnings: hints };
  const obstacles = [...onlyIf(scores.drifted, text), ...hints];
  return { tone: 'bad', text: obstacles.join(' '), obstacles };
};

const CHECKS: Readonly<Record<string, Check>> = {
  Drift: drift,
  'Rows lost': lostRows,
  Categories: unseenCategories,
  Ids: repeats,
};

/** How a feed compares with the model's training. The hold and the gate both go by these. */
export const feedFindings = (model: Model, limits: Limits, feed: Feed): Finding[] => [
  ...findingsOf(CHECKS, (check) => check(model, limits, feed)),
  ...sizeFindings(limits, feed.read, feed.previousRows),
];

export function holdOf(findings: readonly Finding[]): Hold {
  const { passed, reasons } = gateOf(findings);
  return { held: !passed, reasons };
}
