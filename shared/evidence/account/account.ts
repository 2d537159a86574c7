import { periodText } from '../../wording.ts';
import { amountOf, distanceOf, figure, type Labels, namer } from './amounts.ts';
import type { CardDriver, Conduct, ExplainedDriver, FormulaDriver, Subject } from './explained.ts';

const MEDIAN = 50;

/** A driver's score in words that are fit for the driver. The terminal and the statement both show these. */
export interface Account {
  readonly period?: string;
  /** The reasons for the score come first. */
  readonly behaviours: readonly { readonly name: string; readonly sentence: string; readonly conduct: Conduct }[];
  readonly score?: number;
  /** What the score means, or why there is none. */
  readonly meaning: string;
  /** Its reasons, its change and the long run. */
  readonly remarks: readonly string[];
  /** What would lower it. */
  readonly advice: readonly string[];
}

const CHANGES = {
  better: 'It has fallen by more than luck usually explains',
  worse: 'It has risen by more than luck usually explains',
  steady: 'The difference is no more than luck could make',
};

function meaningOf(score: number): string {
  const comparison =
    score === MEDIAN
      ? 'in the middle of'
      : score > MEDIAN
        ? `riskier than about ${score} in 100`
        : `safer than about ${100 - score} in 100`;
  return `That is ${comparison} drivers in the same circumstances.`;
}

function changeOf({ previousScore, change, score }: Partial<CardDriver>): string[] {
  if (previousScore === undefined) return change === 'new' ? ['There is no earlier score to compare with.'] : [];
  if (previousScore === score) return ['The score was the same last time.'];
  const judged = change && change !== 'new' ? CHANGES[change] : 'Scores also move by luck';
  return [`Last time the score was ${previousScore}. ${judged}.`];
}

const habitOf = ({ habit, habitLow, habitHigh }: Partial<CardDriver>): string[] =>
  habit === undefined
    ? []
    : [
        `One period is partly luck. Over the long run the best estimate is ${habit}, and nine times in ten it would lie from ${habitLow} to ${habitHigh}.`,
      ];

interface Target {
  readonly score: number;
  readonly value: number;
  /** The value itself reaches the score, and not only those under it. */
  readonly isReached: boolean;
}

/** A scorer's are exact. Otherwise: whatever is under one of the peers' quantiles scores no more than its level. */
function targetsOf({ explanation, observed, score, peerMedian, peerP90 }: Conduct): Target[] {
  if (explanation)
    return explanation.targets.flatMap(({ score, value }) => (value === null ? [] : { score, value, isReached: true }));
  const quantiles = [...(peerP90 === undefined ? [] : [[90, peerP90]]), [MEDIAN, peerMedian]];
  return quantiles
    .filter(([level, value]) => level < score && value <= observed && observed !== 0)
    .map(([level, value]) => {
      const isNone = value === 0 || (value === 1 && Number.isInteger(observed));
      return { score: level, value: isNone ? 0 : value, isReached: isNone };
    });
}

const gapOf = ({ observed, peerMedian, peerP90 = observed }: Conduct): number => peerP90 - peerMedian;

function adviceOf(conduct: Conduct, words: string, scoreName: string): string[] {
  const targets = targetsOf(conduct).filter(({ value }, k, all) => value !== all[k + 1]?.value);
  return targets.map(({ score, value, isReached }) => {
    const amount = amountOf(figure(value, gapOf(conduct), Math.floor), words);
    const aim = !isReached ? `under ${amount}` : value === 0 ? `no ${words}` : `at most ${amount}`;
    return `Having ${aim} would bring ${scoreName} to ${score} or less.`;
  });
}

function conductsOf(driver: FormulaDriver | CardDriver, subject: Subject): [string, Conduct][] {
  if (!('behaviours' in driver)) return [[subject.behaviours[0], driver]];
  const rankOf = (column: string): number => [...driver.reasons, column].indexOf(column);
  return Object.entries(driver.behaviours).sort(([a, x], [b, y]) => rankOf(a) - rankOf(b) || y.score - x.score);
}

export function accountOf(driver: ExplainedDriver, subject: Subject, labels: Labels = {}): Account {
  const unscored = { period: subject.period && periodText(subject.period), behaviours: [], remarks: [], advice: [] };
  if ('rejected' in driver) {
    // The value is left out: that of a broken row can run on into other drivers' rows.
    const { column, reason } = driver.rejected;
    return {
      ...unscored,
      meaning: `The record could not be used. ${column || 'row'}: ${reason}.`,
    };
  }
  const { distance = 'distance', minimumDistance } = subject;
  const nameOf = namer(labels, [...subject.behaviours, distance]);
  if (!('score' in driver)) {
    const needed = minimumDistance ? ` A score needs ${distanceOf(minimumDistance, nameOf(distance), Math.ceil)}.` : '';
    const driven = distanceOf(driver.distance, nameOf(distance), Math.floor);
    return { ...unscored, meaning: `There was too little driving to judge: ${driven}.${needed}` };
  }

  const driven = driver.distance === undefined ? '' : ` in ${distanceOf(driver.distance, nameOf(distance))}`;
  const behaviours = conductsOf(driver, subject).map(([column, conduct]) => {
    const [own, peers] = [figure(conduct.observed, gapOf(conduct)), figure(conduct.peerMedian, 10 * gapOf(conduct))];
    const typical = peers === '0' ? 'most similar drivers had none' : `similar drivers had about ${peers}`;
    return { name: nameOf(column), conduct, sentence: `${amountOf(own, nameOf(column))}${driven}; ${typical}.` };
  });
  const reasons = 'reasons' in driver && driver.score > MEDIAN ? driver.reasons.map(nameOf) : [];
  const isUnusual = behaviours.some(({ conduct }) => conduct.flags?.some((flag) => flag !== 'floored'));
  return {
    ...unscored,
    behaviours,
    score: driver.score,
    meaning: meaningOf(driver.score),
    remarks: [
      ...(reasons.length > 0 ? [`What raises it most: ${reasons.join(', then ')}.`] : []),
      ...changeOf(driver),
      ...habitOf(driver),
      ...(isUnusual ? ['Few drivers are in these circumstances, so the comparison is less certain than usual.'] : []),
    ],
    advice: behaviours.flatMap(({ name, conduct }) =>
      adviceOf(conduct, name, behaviours.length > 1 ? `that behaviour's score from ${conduct.score}` : 'the score'),
    ),
  };
}
