import type { Model } from '../model/model.ts';
import type { Flag } from '../model/scoring/batch-scorer.ts';
import type { Grouping, InterpolationError, LevelCalibration, Validation } from '../model/stored-evidence.ts';
import type { Lift } from './lift.ts';
import type { Comparison } from './monitoring/comparison.ts';
import type { Drift } from './monitoring/drift.ts';
import type { Provenance } from './provenance.ts';
import type { Hold } from './quality/feed-checks.ts';
import type { Finding, Gate } from './quality/finding.ts';
import type { RejectedBy } from './rejected-drivers.ts';
import type { RejectionCount } from './rejection-counts.ts';
import type { CardEvidence } from './scorecard/card-evidence.ts';

/** `read` is `scored` plus `rejected`. A fit alone counts the rows that it could use as scored. */
export interface RowCounts {
  readonly read: number;
  readonly scored: number;
  readonly rejected: number;
  /** Under a scorecard, whose rows are drivers. These are read too, but neither scored nor rejected. */
  readonly tooLittleDriving?: number;
  /** After a fit alone, those of the scored that have a weight of 0, and so were not fitted on. */
  readonly weightless?: number;
}

/** The content of metrics.json. */
export interface Metrics {
  readonly formatVersion: 1;
  readonly task: 'run' | 'fit' | 'score';
  readonly rows: RowCounts;
  /** The outcome of each check. The summary, the gate and the report all show these. */
  readonly findings: readonly Finding[];
  readonly warnings: readonly string[];
  /** Commonest first. */
  readonly rejections: readonly RejectionCount[];
  // A scorecard has these two for the whole, and not for each behaviour. A fit alone has only the second.
  readonly rejectedBy?: readonly RejectedBy[];
  readonly provenance?: Provenance;

  // From the model's training.
  readonly method: Model['method'];
  readonly anchors: readonly number[];
  readonly interpolation: InterpolationError;
  readonly pseudoR1?: readonly { readonly tau: number; readonly value: number }[];
  readonly validation?: Validation;

  // On the rows just scored. The lists are empty after a fit alone.
  readonly calibration: readonly LevelCalibration[];
  /** Rows at each score from 1 to 99. */
  readonly scoreCounts: readonly number[];
  readonly flags: Readonly<Record<Flag, number>>;
  readonly groups: readonly Grouping[];
  readonly claims?: Lift;

  // After a fit. The comparison is with the model that it would replace, if one was given.
  readonly gate?: Gate;
  readonly comparison?: Comparison;

  // After scoring with a stored model.
  readonly drift?: Drift;
  readonly hold?: Hold;

  /** Under a scorecard. The keys above are then of its overall score. */
  readonly scorecard?: CardEvidence & {
    readonly behaviours: readonly { readonly column: string; readonly weight: number; readonly metrics: Metrics }[];
  };

  /** In seconds of wall time. */
  readonly timings: { readonly read: number; readonly fit: number; readonly score: number; readonly total: number };
}
