import type { Flag } from './assessor.ts';
import type { InterpolationError } from './audit.ts';
import type { LevelCalibration } from './evidence/calibration.ts';
import type { Grouping } from './evidence/groups.ts';
import type { Lift } from './evidence/lift.ts';
import type { Validation } from './evidence/validation.ts';
import type { Comparison } from './monitoring/comparison.ts';
import type { Drift } from './monitoring/drift.ts';
import type { Gate, Hold } from './monitoring/verdicts.ts';

/** `read` is always `scored` plus `rejected`. A fit alone counts the rows that it could use as scored. */
export interface RowCounts {
  readonly read: number;
  readonly scored: number;
  readonly rejected: number;
}

export interface RejectionCount {
  readonly column: string;
  readonly reason: string;
  readonly rows: number;
}

/** The content of metrics.json. */
export interface Metrics {
  readonly formatVersion: 1;
  readonly task: 'run' | 'fit' | 'score';
  readonly rows: RowCounts;
  readonly warnings: readonly string[];
  /** Commonest first. */
  readonly rejections: readonly RejectionCount[];

  // From the model's training.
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

  /** In seconds of wall time. */
  readonly timings: { readonly read: number; readonly fit: number; readonly score: number; readonly total: number };
}
