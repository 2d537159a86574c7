import { WORK_DAYS } from '../functions/runtime/settings.ts';
import { settingsOf } from '../infra/props.ts';
import { sum } from '../shared/numeric/vectors.ts';
import { MAX_SHARDS } from '../shared/pipeline/contract.ts';
import { MOST_SCANS } from '../shared/pipeline/scan-tasks.ts';
import type { RunUsage, StepUsage } from './cloud-usage.ts';

// docs/cost.md explains the method, and repeats these assumptions.

/** Dollars in us-east-1. */
const PRICE = {
  gigabyteSecond: 0.0000133334,
  invocation: 0.2e-6,
  transition: 0.025e-3,
  write: 0.005e-3,
  read: 0.0004e-3,
  gigabyteDay: 0.023 / 30,
};
const MEGABYTES_PER_SECOND = 50;
const USUAL_ROUNDS = 2;
const { maxConcurrency } = settingsOf({});

type Usage = Omit<RunUsage, 'wallSeconds'>;
type Amount = Exclude<keyof StepUsage, 'name' | 'gigabytes'>;

const mostInvocations = ({ name }: StepUsage): number =>
  ({ surveyRows: MOST_SCANS, countIds: MOST_SCANS, scan: USUAL_ROUNDS * MOST_SCANS })[name] ?? MAX_SHARDS;

/** Follows the line through two measured runs. An amount that fell between them, by noise, is taken as level. */
export function projected(small: Usage, large: Usage, rows: number): Usage {
  const reach = (rows - large.rows) / (large.rows - small.rows);
  const steps = large.steps.map((step): StepUsage => {
    // A smaller book may skip a step.
    const before = small.steps.find(({ name }) => name === step.name);
    const at = (amount: Amount): number => step[amount] + reach * Math.max(step[amount] - (before?.[amount] ?? 0), 0);
    return {
      ...step,
      invocations: Math.min(Math.ceil(at('invocations')), mostInvocations(step)),
      seconds: at('seconds'),
      reads: at('reads'),
      writes: at('writes'),
      megabytesRead: at('megabytesRead'),
      megabytesWritten: at('megabytesWritten'),
    };
  });
  const added = sum(steps.map(({ invocations }, k) => invocations - large.steps[k].invocations));
  return { rows, transitions: large.transitions + added, steps };
}

export interface Cost {
  readonly lambdaSeconds: number;
  readonly elapsedSeconds: number;
  /** The step whose average invocation is nearest to Lambda's limit. */
  readonly slowest: { readonly name: string; readonly seconds: number };
  readonly dollars: { readonly lambda: number; readonly stepFunctions: number; readonly s3: number };
}

/** Loopback is faster than S3, so each byte adds time. */
const billedSeconds = (step: StepUsage): number =>
  step.seconds + (step.megabytesRead + step.megabytesWritten) / MEGABYTES_PER_SECOND;

export function costOf({ steps, transitions }: Usage): Cost {
  const total = (amount: (step: StepUsage) => number): number => sum(steps.map(amount));
  const each = (step: StepUsage): number => billedSeconds(step) / step.invocations;
  const slowest = steps.reduce((a, b) => (each(b) > each(a) ? b : a));
  const gigabyteSeconds = total((step) => step.gigabytes * billedSeconds(step));
  const gigabyteDays = (WORK_DAYS + 1) * total((step) => step.megabytesWritten / 1000);
  const requestDollars = total(({ reads, writes }) => reads * PRICE.read + writes * PRICE.write);
  return {
    lambdaSeconds: total(billedSeconds),
    elapsedSeconds: total((step) => each(step) * Math.ceil(step.invocations / maxConcurrency)),
    slowest: { name: slowest.name, seconds: each(slowest) },
    dollars: {
      lambda: gigabyteSeconds * PRICE.gigabyteSecond + total((step) => step.invocations) * PRICE.invocation,
      stepFunctions: transitions * PRICE.transition,
      s3: requestDollars + gigabyteDays * PRICE.gigabyteDay,
    },
  };
}
