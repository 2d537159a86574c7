import { TARGET_RMSE } from '../../model/audit.ts';
import { missOf } from '../../model/evidence/calibration.ts';
import { type Grouping, isUneven } from '../../model/evidence/groups.ts';
import { TOLERATED_LOSS, TOLERATED_MISS } from '../../model/evidence/tolerances.ts';
import type { Metrics } from '../../model/metrics.ts';
import type { Model } from '../../model/model.ts';
import { MANY_REJECTED } from '../../model/run-warnings.ts';
import { counted, listed } from '../../wording.ts';
import { formatCount, formatFixed, formatPercent } from '../numbers.ts';
import type { Tone } from '../parts.ts';

/** The outcome of one check. */
export interface Finding {
  readonly topic: string;
  readonly tone: Tone;
  readonly text: string;
}

type Check = (model: Model, metrics: Metrics) => Omit<Finding, 'topic'> | undefined;

const goodIf = (passes: boolean): Tone => (passes ? 'good' : 'caution');
const columnsOf = (groupings: readonly Grouping[]): string => listed(groupings.map(({ column }) => column));

export interface JudgedGrouping extends Grouping {
  readonly isHeldOut: boolean;
}

/** A fit matches its own categories by construction, so those are judged on held-out rows, and others on all. */
export function judgedGroups({ encoding }: Model, { task, groups, validation }: Metrics): JudgedGrouping[] {
  const scored = groups.map((grouping) => ({ ...grouping, isHeldOut: false }));
  if (task === 'score' || !validation) return scored;
  const fitted = new Set(encoding.variables.map(({ column }) => column));
  return validation.groups.map(
    (heldOut, k) => (!fitted.has(heldOut.column) && scored[k]) || { ...heldOut, isHeldOut: true },
  );
}

const drift: Check = (_, { drift, rows }) => {
  if (!drift || rows.scored === 0) return undefined;
  const scores = `The scores’ distribution is ${formatFixed(drift.scores.distance, 1)} points from training’s.`;
  const moved = drift.columns.map(({ column }) => column);
  return {
    tone: drift.alarm ? 'bad' : goodIf(moved.length === 0),
    text: `${scores} ${moved.length === 0 ? 'No column has moved.' : `Columns that have moved: ${listed(moved)}.`}`,
  };
};

const calibration: Check = ({ validation, options }) => {
  if (!validation) {
    const cause =
      options.evidence === 'off' ? 'it was fitted with evidence off' : 'it has too few rows to hold any out';
    return { tone: 'caution', text: `The model was not validated, as ${cause}.` };
  }
  const { levels, miscalibration, rows } = validation;
  return {
    tone: miscalibration > options.gate.miscalibration ? 'bad' : goodIf(miscalibration <= TOLERATED_MISS),
    text:
      `${levels.filter(({ calibrated }) => calibrated).length} of 99 levels are within sampling error on ` +
      `${counted(rows, 'held-out row')}. The largest miss is ${formatFixed(100 * Math.max(...levels.map(missOf)), 1)} points.`,
  };
};

/** Exact fits always pass on their own rows, so this fails only where interpolation has gone wrong. */
const ownRows: Check = ({ options, coefficients, training }, { task, calibration }) => {
  const miss = 100 * Math.max(0, ...calibration.map(missOf));
  const allowed = options.gate.miscalibration + (100 * coefficients[0].length) / training.rows;
  if (task !== 'run' || miss <= allowed) return undefined;
  return {
    tone: 'bad',
    text: `On the rows scored, coverage misses its level by ${formatFixed(miss, 1)} points. Use more anchors.`,
  };
};

const skill: Check = ({ validation, encoding }) => {
  if (!validation || encoding.terms.length === 0) return undefined;
  const { skill } = validation;
  const meaning = skill > TOLERATED_LOSS ? '' : ', so they do not help to find a driver’s peers';
  return {
    tone: goodIf(skill > TOLERATED_LOSS),
    text: `The covariates ${skill < 0 ? 'raise' : 'cut'} held-out pinball loss by ${formatPercent(Math.abs(skill))}${meaning}.`,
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

const shape: Check = ({ validation }) => {
  const covariates = validation?.covariates ?? [];
  if (covariates.length === 0) return undefined;
  const uneven = covariates.filter(isUneven);
  return uneven.length === 0
    ? { tone: 'good', text: `No miss beyond sampling error over the range of ${columnsOf(covariates)}.` }
    : { tone: 'caution', text: `Scores run high or low over part of the range of ${columnsOf(uneven)}.` };
};

const groups: Check = (model, metrics) => {
  const judged = judgedGroups(model, metrics);
  if (judged.length === 0 || metrics.rows.scored === 0) return undefined;
  const uneven = judged.filter(isUneven);
  return uneven.length === 0
    ? { tone: 'good', text: `No group of ${columnsOf(judged)} misses by more than sampling error.` }
    : { tone: 'caution', text: `Some groups of ${columnsOf(uneven)} score higher or lower than the rest.` };
};

const interpolation: Check = ({ anchors, interpolation }) => ({
  tone: goodIf(interpolation.rmse <= TARGET_RMSE),
  text:
    anchors.length === 99
      ? 'All 99 levels are fitted exactly.'
      : `Scores from ${anchors.length} anchors are ${formatFixed(interpolation.rmse, 2)} points RMSE from those of 99 exact fits.`,
});

export const claimsFinding: Check = (_, { claims }) => {
  if (!claims) return undefined;
  const { gini } = claims;
  if (!gini) return { tone: 'caution', text: 'There are no claims, so lift cannot be measured.' };
  const [value, lower, upper] = [gini.value, gini.lower, gini.upper].map((number) => formatFixed(number, 3));
  const figures = `the Gini is ${value} (90% interval ${lower} to ${upper}) on ${counted(claims.claims, 'claim')}.`;
  if (gini.lower > 0) return { tone: 'good', text: `Higher scores claim more often: ${figures}` };
  if (gini.upper < 0) return { tone: 'bad', text: `Higher scores claim less often: ${figures}` };
  return { tone: 'caution', text: `The score shows no link to claims: ${figures}` };
};

const movement: Check = ({ options }, { comparison }) => {
  if (!comparison || comparison.rows === 0) return undefined;
  const { meanAbsoluteChange, expectedChange } = comparison;
  return {
    tone: goodIf(meanAbsoluteChange <= options.gate.movement + expectedChange),
    text: `Against the earlier model, the same drivers’ scores move by ${formatFixed(meanAbsoluteChange, 1)} points on average.`,
  };
};

const rejections: Check = (_, { rows: { read, rejected } }) => ({
  tone: rejected > read / 2 ? 'bad' : goodIf(rejected < MANY_REJECTED * read),
  text:
    rejected === 0
      ? 'No row was rejected.'
      : `${formatCount(rejected)} of ${counted(read, 'row')} (${formatPercent(rejected / read)}) could not be used.`,
});

const CHECKS: readonly (readonly [topic: string, check: Check])[] = [
  ['Drift', drift],
  ['Calibration', calibration],
  ['Coverage', ownRows],
  ['Covariates', skill],
  ['Ties', ties],
  ['Shape', shape],
  ['Groups', groups],
  ['Interpolation', interpolation],
  ['Claims', claimsFinding],
  ['Stability', movement],
  ['Rejections', rejections],
];

/** Those of the checks that apply. */
export function findingsOf(model: Model, metrics: Metrics): Finding[] {
  return CHECKS.flatMap(([topic, check]) => {
    const finding = check(model, metrics);
    return finding ? [{ topic, ...finding }] : [];
  });
}
