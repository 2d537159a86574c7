import { TARGET_RMSE } from '../../model/anchors/audit.ts';
import type { Model } from '../../model/model.ts';
import type { Grouping } from '../../model/stored-evidence.ts';
import { counted } from '../../wording.ts';
import { missOf } from '../calibration.ts';
import { isUneven } from '../groups.ts';
import { formatFixed, formatPercent } from '../report/numbers.ts';
import { TOLERATED_LOSS, TOLERATED_MISS } from '../tolerances.ts';
import { columnsOf, type Finding, findingsOf, goodIf, onlyIf } from './finding.ts';

type Limits = Model['options']['gate'];
type Check = (model: Model, limits: Limits) => Omit<Finding, 'topic'> | undefined;

const calibration: Check = ({ validation, options }, limits) => {
  if (!validation) {
    const cause =
      options.evidence === 'off' ? 'it was fitted with evidence off' : 'it has too few rows to hold any out';
    return {
      tone: 'caution',
      text: `The model was not validated, as ${cause}.`,
      obstacles: ['The model was not validated: there are too few rows, or evidence is off.'],
    };
  }
  const { levels, miscalibration, rows } = validation;
  const [isOff, fails] = [miscalibration > TOLERATED_MISS, miscalibration > limits.miscalibration];
  const miss = `${miscalibration.toFixed(1)} points beyond sampling error`;
  return {
    tone: fails ? 'bad' : goodIf(!isOff),
    text:
      `${levels.filter(({ calibrated }) => calibrated).length} of 99 levels are within sampling error on ` +
      `${counted(rows, 'held-out row')}. The largest miss is ${formatFixed(100 * Math.max(...levels.map(missOf)), 1)} points.`,
    warnings: onlyIf(isOff, `On held-out rows, coverage misses its level by up to ${miss}.`),
    obstacles: onlyIf(fails, `Held-out coverage misses its level by ${miss}; the limit is ${limits.miscalibration}.`),
  };
};

const skill: Check = ({ validation, encoding }) => {
  if (!validation || encoding.terms.length === 0) return undefined;
  const { skill } = validation;
  const meaning = skill > TOLERATED_LOSS ? '' : ', so they do not help to find a driver’s peers';
  return {
    tone: goodIf(skill > TOLERATED_LOSS),
    text: `The covariates ${skill < 0 ? 'raise' : 'cut'} held-out pinball loss by ${formatPercent(Math.abs(skill))}${meaning}.`,
    warnings: onlyIf(
      skill < -TOLERATED_LOSS,
      'On held-out rows the model does worse than one with no covariates. Try fewer terms.',
    ),
  };
};

/** A tie this large leaves the score little to say of most drivers. */
const LARGE_TIE = 0.25;

const ties: Check = ({ reference: { coverage, strictCoverage } }) => {
  const tied = Math.max(...coverage.map((share, k) => share - strictCoverage[k]));
  if (tied < LARGE_TIE) return undefined;
  return {
    tone: 'caution',
    text: `${formatPercent(tied, 0)} of drivers tie with their peers, as at zero, so the score cannot tell them apart.`,
  };
};

/** Scores that are off by this many points over part of a covariate's range, beyond sampling error, are wrong. */
const FAR_OFF = 10;

function shapeAdvice({ column, isDiscrete, groups }: Grouping): string | undefined {
  if (!isDiscrete || groups.length < 3) return undefined;
  return `${column} has only ${groups.length} whole values. If they are codes or classes, write factor(${column}).`;
}

const shape: Check = ({ validation, method }) => {
  const covariates = validation?.covariates ?? [];
  if (covariates.length === 0) return undefined;
  const uneven = covariates.filter(isUneven);
  if (uneven.length === 0)
    return { tone: 'good', text: `No miss beyond sampling error over the range of ${columnsOf(covariates)}.` };
  const [worst] = uneven
    .flatMap(({ column, groups }) =>
      groups.map(({ label, meanScore, miss = 0 }) => ({ column, label, meanScore, miss })),
    )
    .sort((a, b) => b.miss - a.miss);
  const isFarOff = worst.miss > FAR_OFF;
  const example = ` Where ${worst.column} is ${worst.label} they are off by at least ${worst.miss.toFixed(0)} points, and average ${worst.meanScore.toFixed(0)}.`;
  const problem = `high or low over part of the range of ${columnsOf(uneven)}.${isFarOff ? example : ''}`;
  const isTied = method.name === 'plain' && validation?.tie !== undefined;
  const cure = isTied
    ? 'Many responses tie, which --method auto allows for.'
    : 'A spline, ns(x, 4), a log or an interaction may fit better.';
  return {
    tone: isFarOff ? 'bad' : 'caution',
    text: `Scores run ${problem}`,
    warnings: [`On held-out rows, scores run ${problem} ${cure}`, ...uneven.flatMap((own) => shapeAdvice(own) ?? [])],
  };
};

const interpolation: Check = ({ anchors, interpolation }) => ({
  tone: goodIf(interpolation.rmse <= TARGET_RMSE),
  text:
    anchors.length === 99
      ? 'All 99 levels are fitted exactly.'
      : `Scores from ${anchors.length} anchors are ${formatFixed(interpolation.rmse, 2)} points RMSE from those of 99 exact fits.`,
  warnings: onlyIf(
    interpolation.rmse > TARGET_RMSE,
    `With these anchors, scores are ${interpolation.rmse.toFixed(1)} points RMSE from the exact ones. --anchors auto keeps that under ${TARGET_RMSE}.`,
  ),
});

const CHECKS: Readonly<Record<string, Check>> = {
  Interpolation: interpolation,
  Calibration: calibration,
  Covariates: skill,
  Ties: ties,
  Shape: shape,
};

/** What a model's own training shows of it. */
export function modelFindings(model: Model, limits: Limits = model.options.gate): Finding[] {
  return findingsOf(CHECKS, (check) => check(model, limits));
}
