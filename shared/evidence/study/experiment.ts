import { evenAnchors } from '../../config/anchor-choice.ts';
import { LEVEL_COUNT, PERCENTILES } from '../../config/levels.ts';
import type { Audit, Interpolation } from '../../model/anchors/audit.ts';
import { ecdfAnchors } from '../../model/anchors/ecdf-anchors.ts';
import type { Model } from '../../model/model.ts';
import type { InterpolationError } from '../../model/stored-evidence.ts';
import { fitQuantiles } from '../../quantile/fit-quantiles.ts';
import type { RejectionCount } from '../rejection-counts.ts';

// The experiment of the paper on interpolating quantile regressions: see docs/study.md.

/** As `--anchors even:m`, `ecdf:m` and `m` choose. */
const PLACEMENTS = ['even', 'ecdf', 'placed'] as const;
export type Placement = (typeof PLACEMENTS)[number];

const INTERPOLATIONS: readonly Interpolation[] = ['linear', 'shaped'];

export interface Method {
  readonly placement: Placement;
  readonly interpolation: Interpolation;
}

export const METHODS: readonly Method[] = PLACEMENTS.flatMap((placement) =>
  INTERPOLATIONS.map((interpolation) => ({ placement, interpolation })),
);

/** The paper's own. */
export const PAPER_METHOD: Method = { placement: 'even', interpolation: 'linear' };

export const COUNTS: readonly number[] = PERCENTILES.slice(1, 21);
/** Those of the paper's Table 3. Only these are timed, as timing means fitting again. */
const TIMED_COUNTS: readonly number[] = [2, 6, 9, 11, 13, 15, 18, 21];
/** Those of its Figure 2, and of its Figures 4 and 5. */
const SCATTER_COUNTS = [6, 11, 21];
export const PATH_COUNT = 13;

/** Errors are against the scores of 99 exact fits, in percentile points. */
export interface Trial extends Pick<InterpolationError, 'mse' | 'rmse' | 'mae' | 'maxError'> {
  readonly anchors: readonly number[];
  /** To fit the anchors and score the rows, on one thread. Choosing the anchors is not included. */
  readonly seconds?: number;
}

export interface MethodTrials extends Method {
  /** One for each of `COUNTS`. */
  readonly trials: readonly Trial[];
}

/** The exact scores of the drivers who got one interpolated score. */
export interface ScoreSpread {
  readonly score: number;
  readonly mean: number;
  readonly least: number;
  readonly most: number;
}

/** For each kept term, its coefficient at the 99 levels. */
export type Paths = readonly (readonly number[])[];

/** The content of study.json. */
export interface Study {
  readonly formatVersion: 1;
  readonly formula: string;
  /** The model whose anchors were studied, and what they are quantiles of. */
  readonly method: Model['method'];
  readonly response: string;
  readonly scoreRule: string;
  /** `studied` are all the usable rows, or the audit's sample of them. */
  readonly rows: {
    readonly read: number;
    readonly rejected: number;
    readonly usable: number;
    readonly studied: number;
  };
  readonly rejections: readonly RejectionCount[];
  readonly exact: Trial;
  /** What `tauscore run` does by default. */
  readonly auto: Trial;
  readonly methods: readonly MethodTrials[];
  /** On the model's scale, at the 99 levels. */
  readonly responseQuantiles: readonly number[];
  readonly spreads: readonly { readonly count: number; readonly scores: readonly ScoreSpread[] }[];
  readonly terms: readonly string[];
  /** The last two are interpolated linearly from 13 anchors. */
  readonly paths: Readonly<Record<'exact' | 'even' | 'ecdf', Paths>>;
}

export function trialOf({ methods }: Pick<Study, 'methods'>, method: Method, count: number): Trial {
  const place = METHODS.findIndex(
    ({ placement, interpolation }) => placement === method.placement && interpolation === method.interpolation,
  );
  return methods[place].trials[COUNTS.indexOf(count)];
}

/** A quick job is timed a few times and the best kept, as one run of it is mostly noise. */
const [MOST_RUNS, ENOUGH_MS] = [3, 100];

function secondsOf(job: () => unknown): number {
  let [best, spent] = [Infinity, 0];
  for (let run = 0; run < MOST_RUNS && spent < ENOUGH_MS; run++) {
    const start = performance.now();
    job();
    const taken = performance.now() - start;
    [best, spent] = [Math.min(best, taken), spent + taken];
  }
  return best / 1000;
}

/** Tries ways of choosing anchors and interpolating against an audit's exact fits. */
export class Experiment {
  private readonly audit: Audit;
  /** By the anchors, which several methods share. */
  private readonly fitSeconds = new Map<string, number>();
  /** Scoring uses 99 planes however they were made, so it is timed once. */
  private readonly scoreSeconds: number;

  constructor(audit: Audit) {
    this.audit = audit;
    // The first fits would otherwise be charged for compiling the code.
    secondsOf(() => fitQuantiles(audit.design, [0.01, 0.5, 0.99]));
    this.scoreSeconds = secondsOf(() => audit.scoresWith(evenAnchors(PATH_COUNT), 'linear'));
  }

  exact(): Trial {
    return this.trial(PERCENTILES, 'linear', true);
  }

  auto(): Trial {
    return this.trial(this.audit.choose({ kind: 'auto' }, 'shaped').anchors, 'shaped', true);
  }

  trialsOf(method: Method): MethodTrials {
    const anchorsFor = this.chooser(method);
    const trials = COUNTS.map((count) =>
      this.trial(anchorsFor(count), method.interpolation, TIMED_COUNTS.includes(count)),
    );
    return { ...method, trials };
  }

  spreads(): Study['spreads'] {
    return SCATTER_COUNTS.map((count) => ({
      count,
      scores: this.spreadOf(this.audit.scoresWith(evenAnchors(count), 'linear')),
    }));
  }

  /** `columns` are the design's that were kept. */
  paths(columns: readonly number[]): Study['paths'] {
    const pathsOf = (planes: readonly Float64Array[]): Paths => columns.map((j) => planes.map((plane) => plane[j]));
    const from = (placement: Placement): Paths =>
      pathsOf(this.audit.planesWith(this.chooser({ placement, interpolation: 'linear' })(PATH_COUNT), 'linear'));
    return { exact: pathsOf(this.audit.planes), even: from('even'), ecdf: from('ecdf') };
  }

  private chooser({ placement, interpolation }: Method): (count: number) => number[] {
    if (placement === 'placed') return this.audit.placer(interpolation, COUNTS[0]);
    return placement === 'even' ? evenAnchors : (count) => ecdfAnchors(this.audit.responseQuantiles, count);
  }

  private trial(anchors: readonly number[], interpolation: Interpolation, isTimed: boolean): Trial {
    const { mse, rmse, mae, maxError } = this.audit.errorOf(this.audit.scoresWith(anchors, interpolation));
    return { anchors, mse, rmse, mae, maxError, seconds: isTimed ? this.secondsWith(anchors) : undefined };
  }

  private secondsWith(anchors: readonly number[]): number {
    const levels = anchors.map((anchor) => anchor / 100);
    const fitting = this.fitSeconds.get(anchors.join()) ?? secondsOf(() => fitQuantiles(this.audit.design, levels));
    this.fitSeconds.set(anchors.join(), fitting);
    return fitting + this.scoreSeconds;
  }

  private spreadOf(scores: Int32Array): ScoreSpread[] {
    const { exactScores, design } = this.audit;
    const sums = PERCENTILES.map((score) => ({ score, weight: 0, total: 0, least: LEVEL_COUNT, most: 1 }));
    scores.forEach((score, i) => {
      const [own, exact, weight] = [sums[score - 1], exactScores[i], design.weights?.[i] ?? 1];
      own.weight += weight;
      own.total += weight * exact;
      own.least = Math.min(own.least, exact);
      own.most = Math.max(own.most, exact);
    });
    return sums.flatMap(({ weight, total, ...rest }) => (weight > 0 ? [{ ...rest, mean: total / weight }] : []));
  }
}
