import { requestsOf } from '../model/encoding/encoding.ts';
import { byRole } from '../model/encoding/observations.ts';
import { type RejectedDriver, type ScoredDriver, scoredDriver } from '../model/scoring/drivers.ts';
import { looseKey } from '../table/names.ts';
import { recordReader } from '../table/records.ts';
import { CardScorer, type ScoredCard } from './card-scorer.ts';
import { CHANGES, type Change } from './credibility.ts';
import type { Scorecard } from './scorecard.ts';
import { type CardRows, distancesIn } from './screening.ts';

/** What a scorecard says of one driver as a whole. Without credibility there is no habit, and no change. */
interface Verdict {
  readonly score: number;
  /** The expected long-run percentile, and a 90% interval for it. */
  readonly habit?: number;
  readonly habitLow?: number;
  readonly habitHigh?: number;
  readonly credibility?: number;
  /** The behaviours that raise the score most, of those scored over 50. */
  readonly reasons: readonly string[];
  readonly previousScore?: number;
  readonly change?: Change;
}

export interface ScorecardDriver extends Verdict {
  readonly id?: string;
  readonly status: 'scored';
  readonly distance: number;
  /** By each behaviour's column. */
  readonly behaviours: Readonly<Record<string, Omit<ScoredDriver, 'id'>>>;
}

export interface UnscoredDriver {
  readonly id?: string;
  readonly status: 'too_little_driving';
  readonly distance: number;
}

export type ScorecardResult = ScorecardDriver | UnscoredDriver | RejectedDriver;

export interface CardDrivers {
  readonly current: CardRows;
  readonly previous?: CardRows;
  idAt(row: number): string | undefined;
}

function verdictAt(card: Scorecard, scored: ScoredCard, k: number): Verdict {
  const { standings, habits = {}, previousScores, changes, reasons } = scored;
  return {
    score: standings.score[k],
    ...Object.fromEntries(Object.entries<ArrayLike<number>>(habits).map(([name, values]) => [name, values[k]])),
    previousScore: previousScores[k] < 0 ? undefined : previousScores[k],
    change: CHANGES[changes[k]],
    reasons: reasons.flatMap((places) => card.behaviours[places[k]]?.column ?? []),
  };
}

/** One result for each row. */
export function cardResults(
  scorer: CardScorer,
  { current, previous, idAt }: CardDrivers,
  explains: boolean,
): ScorecardResult[] {
  const scoredCard = scorer.score(current, previous);
  const { accepted, tooLittle, rejections, behaviours } = scoredCard;
  const distances = distancesIn(current);
  const parts = behaviours.map(({ rows, batch }, b) => {
    const batchScorer = scorer.behaviours.scorers[b];
    const design = explains ? batchScorer.encoder.design(rows) : undefined;
    return {
      column: scorer.card.behaviours[b].column,
      scored: { batchScorer, batch, observed: rows.response },
      design,
    };
  });
  const results = new Array<ScorecardResult>(current.rows);
  for (const { row, ...rejected } of rejections) results[row] = { id: idAt(row), rejected };
  for (const row of tooLittle) results[row] = { id: idAt(row), status: 'too_little_driving', distance: distances[row] };
  for (const [k, row] of accepted.entries()) {
    const own = parts.map(({ column, scored, design }) => [column, scoredDriver(scored, k, undefined, design)]);
    results[row] = {
      id: idAt(row),
      status: 'scored',
      distance: distances[row],
      ...verdictAt(scorer.card, scoredCard, k),
      behaviours: Object.fromEntries(own),
    };
  }
  return results;
}

type Driver = Readonly<Record<string, unknown>>;

const hasPrevious = (driver: Driver): driver is Driver & { previous: Driver } =>
  typeof driver.previous === 'object' && driver.previous !== null;

/** Scores drivers given as objects: their totals and peers, and under `previous` their totals of the window before. */
export function cardScorer(card: Scorecard): (drivers: readonly Driver[], explains: boolean) => ScorecardResult[] {
  const scorer = new CardScorer(card);
  const { id, distance } = card.options;
  const readers = card.behaviours.map(({ model }) => recordReader(requestsOf(model.encoding)));
  const readIds = recordReader(id ? [{ name: id, use: 'id' }] : []);
  const rowsOf = (drivers: readonly Driver[]): CardRows => ({
    rows: drivers.length,
    malformed: new Map(),
    cells: readers.map((read) => byRole(read(drivers).columns.filter((column) => column.kind !== 'id'))),
  });
  // Peers carry over to the window before, but a total must not.
  const totals = new Set([distance, ...card.behaviours.map(({ column }) => column)].map(looseKey));
  function before(driver: Driver): Driver {
    if (!hasPrevious(driver)) return {};
    const own = new Set(Object.keys(driver.previous).map(looseKey));
    const peers = Object.entries(driver).filter(([key]) => !totals.has(looseKey(key)) && !own.has(looseKey(key)));
    return { ...Object.fromEntries(peers), ...driver.previous };
  }
  return (drivers, explains) => {
    const [ids] = readIds(drivers).columns;
    const idAt = (row: number): string | undefined => (ids?.kind === 'id' && ids.textAt(row)) || undefined;
    return cardResults(scorer, { current: rowsOf(drivers), previous: rowsOf(drivers.map(before)), idAt }, explains);
  };
}
