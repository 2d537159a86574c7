import type { Options } from '../../config/options.ts';
import { credibilityAt, distanceFor, FEWEST_PAIRS } from '../../scorecard/credibility.ts';
import type { Scorecard } from '../../scorecard/scorecard.ts';
import { isRepeat } from '../../trips/repeats.ts';
import { counted, listed, significant } from '../../wording.ts';
import type { RowCounts } from '../metrics.ts';
import { isFarAbove } from '../quality/feed-checks.ts';
import { type Finding, findingsOf, goodIf, onlyIf, type Tone } from '../quality/finding.ts';
import { formatFixed, formatPercent } from '../report/numbers.ts';
import { lossesOf, RELIABLE, type TripCounts } from './card-evidence.ts';
import type { DistanceBand } from './card-tally.ts';

type Outcome = Omit<Finding, 'topic'> | undefined;

/** A larger share of lost trips is worth a warning. */
const FEW_LOST = 0.01;
/** A band's mean score may be this many points from 50, beyond three standard errors. */
const MEAN_TOLERANCE = 3;
const SCORE_SPREAD = 100 / Math.sqrt(12);

function lostTrips(trips: TripCounts, limit: number, allowed: string): Outcome {
  const { read, lost } = lossesOf(trips);
  const [commonest] = trips.rejections.filter(({ reason }) => !isRepeat(reason));
  if (!commonest) return { tone: 'good', text: 'Every trip of the two windows counts.' };
  const text = `${formatPercent(lost / read)} of the trips were rejected, most often for ${commonest.column || 'the row'}: ${commonest.reason}.`;
  if (100 * lost > limit * read)
    return {
      tone: 'bad',
      text: `${text} ${allowed}`,
      warnings: [`${text} ${allowed}`],
      obstacles: [`${text} ${allowed}`],
    };
  return { tone: goodIf(lost <= FEW_LOST * read), text, warnings: onlyIf(lost > FEW_LOST * read, text) };
}

function credibility({ credibility: curve, options, bands }: Scorecard): Outcome {
  if (!options.trips) return undefined;
  if (!curve) {
    const text = `There is no habit or change, as under ${FEWEST_PAIRS} drivers drove enough in both halves of the window. Lengthen it, or lower minimumDistance.`;
    return { tone: 'caution', text, warnings: [text] };
  }
  // The middle band starts near the median distance.
  const typical = credibilityAt(curve, bands[bands.length >> 1]);
  const needed = distanceFor(curve, RELIABLE);
  const text = `A score is ${formatPercent(RELIABLE, 0)} habit, and ${formatPercent(1 - RELIABLE, 0)} chance, at ${significant(Number(needed.toPrecision(2)))} of "${options.distance}".`;
  const doubt = `${text} A typical driver's is more chance than habit: go by the habit column, or lengthen the window.`;
  return typical >= 0.5 ? { tone: 'good', text } : { tone: 'caution', text: doubt, warnings: [doubt] };
}

/** Of a scorecard that has just been fitted. */
export function fittedFindings(card: Scorecard, { rejected }: Options['gate'], trips?: TripCounts): Finding[] {
  const outcomes = {
    Trips: trips && lostTrips(trips, rejected, `The limit is ${rejected}%.`),
    Credibility: credibility(card),
  };
  return findingsOf(outcomes, (outcome) => outcome);
}

/** A feed that has stopped in part leaves scores that are right, but for far fewer drivers. */
function unscored(
  { training }: Scorecard,
  { extraUnscored }: Options['hold'],
  { read, tooLittleDriving = 0 }: RowCounts,
): Outcome {
  const before = training.read - training.rows - training.rejected;
  const text = `${formatPercent(tooLittleDriving / read)} of ${counted(read, 'driver')} drove too little to be scored, against ${formatPercent(before / training.read)} in training.`;
  const isHeld = isFarAbove([tooLittleDriving, read], [before, training.read], extraUnscored);
  return isHeld ? { tone: 'bad', text, obstacles: [text] } : { tone: 'good', text };
}

/** Of a batch that a stored scorecard has scored. Their obstacles hold it. */
export function batchFindings(
  card: Scorecard,
  limits: Options['hold'],
  rows: RowCounts,
  trips?: TripCounts,
): Finding[] {
  const before = card.trips?.read ? card.trips.lost / card.trips.read : 0;
  const outcomes = {
    Trips:
      trips && lostTrips(trips, 100 * before + limits.extraRejected, `In training it was ${formatPercent(before)}.`),
    Driving: unscored(card, limits, rows),
    Credibility: credibility(card),
  };
  return findingsOf(outcomes, (outcome) => outcome);
}

export function overallFindings(bands: readonly DistanceBand[]): Finding[] {
  if (bands.length === 0) return [];
  const means = bands.map(({ meanScore }) => meanScore);
  const isFlat = bands.every(
    ({ meanScore, drivers }) => Math.abs(meanScore - 50) <= MEAN_TOLERANCE + (3 * SCORE_SPREAD) / Math.sqrt(drivers),
  );
  const range = `The mean score is ${formatFixed(Math.min(...means), 1)} to ${formatFixed(Math.max(...means), 1)} by band of distance`;
  const text = isFlat ? `${range}, so it favours no mileage.` : `${range}, where a percentile has 50.`;
  return [{ topic: 'Overall score', tone: goodIf(isFlat), text, warnings: onlyIf(!isFlat, text) }];
}

/** Each text once, after the behaviours that it is true of, unless it is true of them all. */
export function byBehaviour(columns: readonly string[], texts: readonly (readonly string[])[]): string[] {
  return [...new Set(texts.flat())].map((text) => {
    const own = columns.filter((_, k) => texts[k].includes(text));
    return own.length === columns.length ? text : `${listed(own)}: ${text}`;
  });
}

const TONES: readonly Tone[] = ['bad', 'caution', 'good'];

/** One behaviour's checks, as one line among the scorecard's. */
export function behaviourFinding(column: string, findings: readonly Finding[]): Finding {
  const doubts = findings.filter(({ tone }) => tone !== 'good');
  return {
    topic: column,
    tone: TONES.find((tone) => findings.some((finding) => finding.tone === tone)) ?? 'good',
    text:
      doubts.length > 0
        ? `${column}: ${doubts.map(({ text }) => text).join(' ')}`
        : `It passes its ${counted(findings.length, 'check')}.`,
  };
}
