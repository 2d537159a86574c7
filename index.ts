export { type Job, runJob } from './cli/jobs.ts';
export { InputError, isInputError } from './shared/errors.ts';
export type { Metrics } from './shared/model/metrics.ts';
export { type Model, parseModel } from './shared/model/model.ts';
export * from './shared/model/scorer.ts';
export { fitQuantiles, type QuantileFit } from './shared/quantile/fit-quantiles.ts';
export type { Design } from './shared/quantile/whitening.ts';
