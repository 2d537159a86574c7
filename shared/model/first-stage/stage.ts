import * as z from 'zod';

// What model.json holds of a first stage. docs/methods.md gives the mathematics.

const numbers = z.array(z.number());

/** A credibility-weighted effect for each category of one variable. A category not seen in training has 0. */
export const Shifts = z.object({
  variable: z.int().nonnegative(),
  values: numbers,
  /** A category of this many average rows has credibility one half. Absent where the categories do not differ. */
  priorRows: z.number().optional(),
});
export type Shifts = z.infer<typeof Shifts>;

/** A linear predictor on the terms' columns. */
export const Predictor = z.object({ coefficients: numbers, shifts: z.array(Shifts) });
export type Predictor = z.infer<typeof Predictor>;

/** Four knots on a predictor give the anchors two more columns, with which to bend. Or there are none. */
const bends = { knots: numbers };

/** `intercept + slope * log(mean)`. */
const Line = z.object({ intercept: z.number(), slope: z.number() });
export type Line = z.infer<typeof Line>;

export const CountStage = z.object({
  kind: z.literal('count'),
  /** A response is `least` plus a count of steps. Those at `cap` or over tie. */
  least: z.number(),
  step: z.number().positive(),
  cap: z.number().optional(),
  /** The log of the negative binomial's mean. */
  mean: Predictor,
  /** Of the mean's coefficients, by the sandwich; 0 for one that is not estimated. */
  standardErrors: numbers,
  /** The log of its size: the variance is `mean + mean^2 / size`. */
  size: Line,
  /** The log odds that a driver never does it, however far they drive. */
  never: Line.optional(),
  ...bends,
});
export type CountStage = z.infer<typeof CountStage>;

/** A value that many rows share, with the log odds of having it. */
const Mass = z.object({ value: z.number(), chance: Predictor, ...bends });
export type Mass = z.infer<typeof Mass>;

export const SCALE_NAMES = ['identity', 'sqrt', 'log', 'logit'] as const;

export const MassStage = z.object({
  kind: z.literal('masses'),
  floor: Mass.optional(),
  /** Its chance is among the drivers who are not at the floor. */
  cap: Mass.optional(),
  /** The anchors are fitted to the rows between the two, on this scale of their distance from `origin`. */
  scale: z.enum(SCALE_NAMES),
  origin: z.number(),
});
export type MassStage = z.infer<typeof MassStage>;

export const FirstStage = z.discriminatedUnion('kind', [CountStage, MassStage]);
export type FirstStage = z.infer<typeof FirstStage>;

/** The stage's predictors, each with what it predicts and the knots of its bends. */
export function predictorsOf(stage?: FirstStage): { name: string; predictor: Predictor; knots: readonly number[] }[] {
  if (stage?.kind === 'count') return [{ name: 'mean', predictor: stage.mean, knots: stage.knots }];
  return (['floor', 'cap'] as const).flatMap((name) => {
    const mass = stage?.[name];
    return mass ? [{ name, predictor: mass.chance, knots: mass.knots }] : [];
  });
}

export const BENDS = 2;

/** Whether the anchors are fitted to a row with this response. */
export const isFitted = (stage: FirstStage | undefined, response: number): boolean =>
  stage?.kind !== 'masses' ||
  (response > (stage.floor?.value ?? -Infinity) && response < (stage.cap?.value ?? Infinity));

/** The steps from the least value to a response: a whole number, if it is within rounding of one. */
export function countOf(
  { least, step, cap = Infinity }: Pick<CountStage, 'least' | 'step' | 'cap'>,
  response: number,
): number {
  const count = Math.max(Math.min(response, cap) - least, 0) / step;
  return Math.abs(count - Math.round(count)) < 1e-4 ? Math.round(count) : count;
}
