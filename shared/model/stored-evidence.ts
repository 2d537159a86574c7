import * as z from 'zod';

// What model.json records of how well its model fits. evidence/ computes these.

/** Interpolated against exact scores, in percentile points. */
export const InterpolationError = z.object({
  mse: z.number(),
  rmse: z.number(),
  mae: z.number(),
  maxError: z.number(),
  rows: z.int(),
  /** By the decile of the interpolated score. */
  mseByDecile: z.array(z.number()).length(10),
});
export type InterpolationError = z.infer<typeof InterpolationError>;

export const LevelCalibration = z.object({
  tau: z.number(),
  /** P(y <= q), which should be at least tau. */
  coverage: z.number(),
  /** P(y < q), which should be at most tau. The two differ where responses tie with the quantile. */
  strictCoverage: z.number(),
  /** The mean, on the model's scale. A model with a first stage has it only from validation, on the square root. */
  pinballLoss: z.number().optional(),
});
export type LevelCalibration = z.infer<typeof LevelCalibration>;

export const Grouping = z.object({
  column: z.string(),
  /** A numeric covariate with so few whole values that each is a group. */
  isDiscrete: z.boolean().optional(),
  groups: z.array(
    z.object({
      label: z.string(),
      rows: z.number(),
      meanScore: z.number(),
      /** Its standard error. */
      meanScoreError: z.number(),
      /** The share scoring over 90. */
      highShare: z.number(),
      levels: z.array(z.object({ tau: z.number(), coverage: z.number(), strictCoverage: z.number() })),
      /** The drivers at the value where many tie, such as 0. */
      tied: z.object({ rows: z.number(), meanScore: z.number() }).optional(),
      /** By how many points the mean score or a level is off, beyond sampling error. */
      miss: z.number().optional(),
      /** Whether that is tolerable. */
      calibrated: z.boolean(),
    }),
  ),
});
export type Grouping = z.infer<typeof Grouping>;
export type Group = Grouping['groups'][number];

/** How the method does on rows that the fit did not see. */
export const Validation = z.object({
  rows: z.int(),
  folds: z.int(),
  levels: z.array(
    LevelCalibration.extend({
      pinballLoss: z.number(),
      baselineLoss: z.number(),
      samplingError: z.number(),
      calibrated: z.boolean(),
    }),
  ),
  /** The share of the no-covariate baseline's pinball loss that the model removes, over all levels. */
  skill: z.number(),
  /** The share of rows whose planes cross, before sorting. */
  crossingRate: z.number(),
  /** The largest miss beyond sampling error, in percentage points. */
  miscalibration: z.number(),
  groups: z.array(Grouping),
  /** The same over the range of each numeric covariate, which shows a shape that the formula lacks. */
  covariates: z.array(Grouping),
  /** The response at which their `tied` drivers are. */
  tie: z.number().optional(),
});
export type Validation = z.infer<typeof Validation>;

const NumberReference = z.object({
  /** The 5th, 25th, 50th, 75th and 95th percentiles, to three digits of their spread. */
  percentiles: z.array(z.number()).length(5),
  zeroShare: z.number(),
  /** No one value is in as many as 1% of the rows. */
  isContinuous: z.boolean().optional(),
  /** Points between neighbouring non-zero values, and the share of such values under each. Zeros have no units. */
  edges: z.array(z.number()),
  shares: z.array(z.number()),
});
export type NumberReference = z.infer<typeof NumberReference>;

/** The drivers in one category of a variable, by its `key`, or in one range of its values. */
const DriverGroup = z.object({
  variable: z.int().nonnegative(),
  label: z.string(),
  key: z.string().optional(),
  from: z.number().optional(),
  under: z.number().optional(),
});
export type DriverGroup = z.infer<typeof DriverGroup>;

/** The share of some rows that ranks under each of the percentiles that drift looks at. */
const rankShares = z.array(z.number());

/** What training looked like, for a later batch to be compared with. */
export const Reference = z.object({
  rows: z.int(),
  /** The response, then each variable; null for a category, whose counts are in the encoding. */
  columns: z.array(NumberReference.nullable()),
  /** The training rows' own, at each level. */
  coverage: z.array(z.number()).length(99),
  strictCoverage: z.array(z.number()).length(99),
  /** Of all the rows, and of some groups. A model of release 0.1.0 has none. */
  scores: z
    .object({ shares: rankShares, groups: z.array(DriverGroup.extend({ rows: z.int(), shares: rankShares })) })
    .optional(),
});
export type Reference = z.infer<typeof Reference>;

/** At an anchor or a quartile. Terms follow the design's columns; on a mass point they have only an estimate. */
export const LevelInference = z.object({
  percentile: z.int(),
  pseudoR1: z.number(),
  massPoint: z.boolean(),
  terms: z.array(
    z.object({
      estimate: z.number(),
      standardError: z.number().optional(),
      lower: z.number().optional(),
      upper: z.number().optional(),
      pValue: z.number().optional(),
    }),
  ),
});
export type LevelInference = z.infer<typeof LevelInference>;

/** A matrix that takes a centred row to a vector whose squared length is the row's leverage. */
export const Leverage = z.object({ mixtures: z.array(z.array(z.number())) });
export type Leverage = z.infer<typeof Leverage>;
