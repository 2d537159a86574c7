import type { AnchorChoice } from '../../config/anchor-choice.ts';
import { LEVEL_COUNT, LEVELS, PERCENTILES, QUARTILES } from '../../config/levels.ts';
import type { Options } from '../../config/options.ts';
import { Ranked } from '../../numeric/order-statistics.ts';
import { coefficientsOf, type Frame, rowsIn, tiltOf } from '../../quantile/frame.ts';
import type { Solution } from '../../quantile/solution.ts';
import { Sweep } from '../../quantile/sweep.ts';
import type { Design } from '../../quantile/whitening.ts';
import { QuantileRanker, type ScoreRule } from '../scoring/quantile-ranker.ts';
import { Standings } from '../scoring/standings.ts';
import type { InterpolationError } from '../stored-evidence.ts';
import { ecdfAnchors } from './ecdf-anchors.ts';
import { interpolate, LINEAR, type Scale, shapedScale } from './interpolation.ts';
import { interpolationError } from './interpolation-error.ts';
import { anchorPlacer } from './placement.ts';
import { tieEdges } from './tie-edges.ts';
import { tieTolerance } from './tie-tolerance.ts';

export type Interpolation = Options['interpolation'];

const FEWEST_AUTO = 13;
export const TARGET_RMSE = 1;
/** Where the audit is itself a sample, this many of its rows place the anchors as well as all would. */
const PLACEMENT_ROWS = 5000;

/** The exact fit at all 99 levels on a sample, against which anchors are chosen and interpolation is measured. */
export class Audit {
  readonly design: Design;
  readonly rule: ScoreRule;
  readonly tilt: Float64Array;
  readonly solutions: readonly Solution[];
  readonly planes: readonly Float64Array[];
  readonly scales: Readonly<Record<Interpolation, Scale>>;
  readonly exactScores: Int32Array;
  /** The best fit at each level without covariates. */
  readonly responseQuantiles: readonly number[];
  /** Anchors that `auto` takes whatever the sample says of them. */
  private readonly required: readonly number[];
  private readonly stride: number;

  constructor(
    design: Design,
    frame: Frame,
    rule: Omit<ScoreRule, 'tolerance'>,
    isWhole: boolean,
    onShare?: (share: number) => void,
  ) {
    const rows = rowsIn(frame, design);
    const response = new Ranked(design.y, design.weights);
    this.design = design;
    this.tilt = tiltOf(rows);
    this.solutions = new Sweep(rows, this.tilt).solveAll(LEVELS, onShare);
    this.scales = { linear: LINEAR, shaped: shapedScale(rows, design.weights) };
    rows.arena.release();
    this.planes = this.solutions.map(({ vertex }) => coefficientsOf(frame, vertex));
    this.rule = { ...rule, tolerance: tieTolerance(design, this.planes, frame.responseScale) };
    const exact = this.standingsUnder(this.planes);
    this.exactScores = exact.score;
    // On a large book each fit counts, so the quartiles, which are fitted in any case, serve as anchors.
    const required = isWhole ? [] : [...QUARTILES, ...tieEdges(exact, design.weights, rows.columns / rows.count)];
    this.required = PERCENTILES.filter((percentile) => required.includes(percentile));
    this.responseQuantiles = LEVELS.map((level) => response.minimiser(level));
    this.stride = isWhole ? 1 : Math.ceil(design.y.length / PLACEMENT_ROWS);
  }

  /** The best anchors for any count from `fewest` up. */
  placer(interpolation: Interpolation, fewest: number, required: readonly number[] = []): (count: number) => number[] {
    const { design, planes, rule } = this;
    return anchorPlacer(
      { design, planes, scale: this.scales[interpolation], tolerance: rule.tolerance, required },
      fewest,
      this.stride,
    );
  }

  choose(
    choice: AnchorChoice,
    interpolation: Interpolation,
  ): { anchors: readonly number[]; error: InterpolationError } {
    const measured = (anchors: readonly number[]) => ({
      anchors,
      error: this.errorOf(this.scoresWith(anchors, interpolation)),
    });
    if (choice.kind === 'list') return measured(choice.percentiles);
    if (choice.kind === 'ecdf') return measured(ecdfAnchors(this.responseQuantiles, choice.count));
    if (choice.kind !== 'auto') return measured(this.placer(interpolation, choice.count)(choice.count));
    const fewest = Math.max(FEWEST_AUTO, new Set([1, ...this.required, LEVEL_COUNT]).size);
    const place = this.placer(interpolation, fewest, this.required);
    for (let count = fewest; count < LEVEL_COUNT; count++) {
      const result = measured(place(count));
      if (result.error.rmse <= TARGET_RMSE) return result;
    }
    return measured(PERCENTILES);
  }

  planesWith(anchors: readonly number[], interpolation: Interpolation): Float64Array[] {
    return interpolate(anchors, (percentile) => this.planes[percentile - 1], this.scales[interpolation]);
  }

  scoresWith(anchors: readonly number[], interpolation: Interpolation): Int32Array {
    if (anchors.length === LEVEL_COUNT) return this.exactScores;
    return this.standingsUnder(this.planesWith(anchors, interpolation)).score;
  }

  private standingsUnder(planes: readonly Float64Array[]): Standings {
    return new QuantileRanker(planes, this.rule).rank(this.design, new Standings(this.design.y.length, [], false));
  }

  errorOf(scores: Int32Array): InterpolationError {
    return interpolationError(scores, this.exactScores, this.design.weights);
  }
}
