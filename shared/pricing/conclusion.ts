import type { Tone } from '../evidence/quality/finding.ts';
import { formatCount, formatFixed, formatPercent } from '../evidence/report/numbers.ts';
import { counted } from '../wording.ts';
import { EXCEPTIONS, type Exception } from './exceptions.ts';
import { MODERATE_LIFT } from './lift.ts';
import type { PriceMetrics } from './price-metrics.ts';
import type { ClaimEvidence } from './pricing.ts';

/** What the closing summary and the exhibit both lead with. */
export interface Conclusion {
  readonly tone: Tone;
  readonly headline: string;
  readonly reasons: readonly string[];
}

/** A relativity of 0.85 is −15.0%. */
export function formatChange(relativity: number): string {
  const text = `${formatFixed(100 * (relativity - 1), 1)}%`;
  return relativity >= 1.0005 ? `+${text}` : text;
}

function liftReasons({ lift, fit }: Pick<ClaimEvidence, 'lift' | 'fit'>): string[] {
  const [gain, lower, upper] = [lift.gain, lift.lower, lift.upper].map((value) => formatFixed(value, 1));
  const [slope, least, most] = [fit.slope, fit.lower, fit.upper].map((value) => formatChange(Math.exp(value)));
  const wanted = `About ${formatCount(lift.claimsToDetect)} claims would show a rise of ${formatPercent(MODERATE_LIFT - 1, 0)} from a score of 50 to one of 84, four times in five.`;
  if (lift.claims < lift.claimsNeeded)
    return [
      `The scored drivers have ${counted(lift.claims, 'claim')}, and at least ${formatCount(lift.claimsNeeded)} are needed.`,
      wanted,
    ];
  return [
    `On held-out drivers, the gain in Poisson deviance is ${gain} (90% interval ${lower} to ${upper}), from ${counted(lift.claims, 'claim')} of ${counted(fit.drivers, 'driver')}.`,
    Number.isFinite(fit.standardError)
      ? `Claims change by ${slope} (${least} to ${most}) from a score of 50 to one of 84, which is one standard deviation.`
      : 'Every driver has the same score.',
    ...(fit.upper < 0 ? ['Higher scores claim less often, which no table may reward.'] : []),
    ...(!lift.shown && lift.claims < lift.claimsToDetect ? [wanted] : []),
  ];
}

export function conclusionOf({ lift, fit, baseline, bands, balance, held }: PriceMetrics): Conclusion {
  const [first, last] = [bands[0], bands[bands.length - 1]].map(({ relativity }) => formatChange(relativity));
  const total = `${baseline === 'tariff' ? "the tariff's total" : 'the average relativity'}`;
  const moves = `Premiums change by ${first} to ${last}, and ${total} by ${formatChange(balance)}.`;
  const conclude = (tone: Tone, headline: string, reasons: readonly string[]): Conclusion =>
    held
      ? {
          tone: 'bad',
          headline: 'The scores were HELD. Check their input before using these prices.',
          reasons: [headline, ...reasons],
        }
      : { tone, headline, reasons };
  if (!lift || !fit) return conclude('good', 'The approved table is applied as it stands.', [moves]);

  const reasons = liftReasons({ lift, fit });
  const untested = 'this was not tested against a tariff, which may already charge for the same risk';
  if (lift.shown) {
    return baseline === 'tariff'
      ? conclude('good', 'The score predicts claims beyond the tariff.', [...reasons, moves])
      : conclude('caution', `The score predicts claims, but ${untested}.`, [...reasons, moves]);
  }
  const finding =
    lift.claims < lift.claimsNeeded
      ? 'There are too few claims to show lift'
      : `No lift is shown${baseline === 'tariff' ? ' beyond the tariff' : ''}`;
  const caveat = baseline === 'tariff' ? [] : ['The score was not tested against a tariff.'];
  return conclude('caution', `${finding}, so every relativity is 1.`, [...reasons, ...caveat]);
}

export const exceptionLines = ({ exceptions }: PriceMetrics): string[] =>
  Object.entries(exceptions).map(([kind, rows]) => `${formatCount(rows)} ${kind}: ${EXCEPTIONS[kind as Exception]}.`);
