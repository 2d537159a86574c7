import { shiftedVariables } from '../../model/encoding/encoding.ts';
import type { Model } from '../../model/model.ts';
import type { Grouping } from '../../model/stored-evidence.ts';
import { counted, listed, whole } from '../../wording.ts';
import { missOf } from '../calibration.ts';
import { isUneven } from '../groups.ts';
import type { Metrics } from '../metrics.ts';
import { formatCount, formatFixed, formatPercent } from '../report/numbers.ts';
import { columnsOf, type Finding, findingsOf, goodIf, onlyIf } from './finding.ts';

/** Losing this share of the rows is said loudly. */
const MANY_REJECTED = 0.05;

/** The metrics that the checks look at. */
export type Measured = Omit<Metrics, 'findings' | 'warnings'>;
type Check = (model: Model, metrics: Measured) => Omit<Finding, 'topic'> | undefined;

export interface JudgedGrouping extends Grouping {
  readonly isHeldOut: boolean;
}

/** A fit matches its own categories by construction, so those are judged on held-out rows, and others on all. */
export function judgedGroups({ encoding }: Model, { task, groups, validation }: Measured): JudgedGrouping[] {
  const scored = groups.map((grouping) => ({ ...grouping, isHeldOut: false }));
  if (task === 'score' || !validation) return scored;
  const fitted = new Set(encoding.variables.map(({ column }) => column));
  return validation.groups.map(
    (heldOut, k) => (!fitted.has(heldOut.column) && scored[k]) || { ...heldOut, isHeldOut: true },
  );
}

/** Exact fits always pass on their own rows, so this fails only where interpolation has gone wrong. */
const ownRows: Check = ({ encoding, options, coefficients, training }, { task, calibration }) => {
  const miss = 100 * Math.max(0, ...calibration.map(missOf));
  const allowed = options.gate.miscalibration + (100 * coefficients[0].length) / training.rows;
  // With shifts, the training rows' own scores rightly lean towards 50.
  if (task !== 'run' || miss <= allowed || shiftedVariables(encoding).length > 0) return undefined;
  return {
    tone: 'bad',
    text: `On the rows scored, coverage misses its level by ${formatFixed(miss, 1)} points. Use more anchors.`,
  };
};

function unevenWarning({ column, groups, isHeldOut }: JudgedGrouping): string {
  const off = groups.filter(({ calibrated }) => !calibrated).map(({ label }) => label);
  return `${isHeldOut ? 'On held-out rows, scores' : 'Scores'} are not calibrated for some groups of ${column}: ${listed(off)}.`;
}

const groups: Check = (model, metrics) => {
  const judged = judgedGroups(model, metrics);
  if (judged.length === 0 || metrics.rows.scored === 0) return undefined;
  const uneven = judged.filter(isUneven);
  return uneven.length === 0
    ? { tone: 'good', text: `No group of ${columnsOf(judged)} misses by more than sampling error.` }
    : {
        tone: 'caution',
        text: `Some groups of ${columnsOf(uneven)} score higher or lower than the rest.`,
        warnings: uneven.map(unevenWarning),
      };
};

export const claimsFinding: Check = (_, { claims }) => {
  if (!claims) return undefined;
  const { gini } = claims;
  if (!gini) return { tone: 'caution', text: 'There are no claims, so lift cannot be measured.' };
  const [value, lower, upper] = [gini.value, gini.lower, gini.upper].map((number) => formatFixed(number, 3));
  const figures = `the Gini is ${value} (90% interval ${lower} to ${upper}) on ${counted(claims.claims, 'claim')}.`;
  const untested = 'but this was not tested against a tariff, as "tauscore price" would';
  if (gini.lower > 0) return { tone: 'good', text: `Higher scores claim more often, ${untested}: ${figures}` };
  if (gini.upper < 0)
    return { tone: 'bad', text: `Higher scores claim less often (not tested against a tariff): ${figures}` };
  return { tone: 'caution', text: `The score shows no link to claims (not tested against a tariff): ${figures}` };
};

const rejections: Check = (_, { rows: { read, rejected }, rejections: [commonest] }) => {
  if (rejected === 0) return { tone: 'good', text: 'No row was rejected.' };
  const isMany = rejected >= MANY_REJECTED * read;
  return {
    tone: rejected > read / 2 ? 'bad' : goodIf(!isMany),
    text: `${formatCount(rejected)} of ${counted(read, 'row')} (${formatPercent(rejected / read)}) could not be used.`,
    warnings: onlyIf(
      isMany,
      `MANY ROWS WERE REJECTED: ${whole(rejected)} of ${whole(read)} (${Math.round((100 * rejected) / read)}%) have no score. ` +
        `${whole(commonest.rows)} went for one reason: ${commonest.column || 'row'}: ${commonest.reason}. See rejected.csv.`,
    ),
  };
};

const CHECKS: Readonly<Record<string, Check>> = {
  Rejections: rejections,
  Coverage: ownRows,
  Groups: groups,
  Claims: claimsFinding,
};

/** What the rows just read show. */
export const runFindings = (model: Model, metrics: Measured): Finding[] =>
  findingsOf(CHECKS, (check) => check(model, metrics));
