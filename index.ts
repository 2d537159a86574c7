import type { ExplainJob } from './local/explain-job.ts';
import type { PriceJob } from './local/price-job.ts';
import type { StudyJob } from './local/study-job.ts';
import type { SynthJob } from './local/synth-job.ts';
import type { DriverExplanation } from './shared/evidence/account/explained.ts';
import type { Study } from './shared/evidence/study/experiment.ts';
import type { PriceMetrics } from './shared/pricing/price-metrics.ts';
import type { Synthesis } from './shared/synthetic/comparison/synthesis.ts';

export { type Job, runJob } from './local/jobs.ts';
export { InputError, isInputError } from './shared/errors.ts';
export { driverStatement } from './shared/evidence/account/statement.ts';
export type { Metrics } from './shared/evidence/metrics.ts';
export { type Model, parseModel } from './shared/model/model.ts';
export { fitQuantiles, type QuantileFit } from './shared/quantile/fit-quantiles.ts';
export type { Design } from './shared/quantile/whitening.ts';
export { isScorecard, parseStoredModel, type Scorecard, type StoredModel } from './shared/scorecard/scorecard.ts';
export * from './shared/scorecard/scorer.ts';

export type { DriverExplanation, ExplainJob, PriceJob, PriceMetrics, Study, StudyJob, Synthesis, SynthJob };

/** Does what `tauscore explain RESULT` does. Its code is loaded on first use. */
export async function explainDriver(job: ExplainJob): Promise<DriverExplanation> {
  return (await import('./local/explain-job.ts')).explainDriver(job);
}

/** Does what `tauscore price` does, and returns the content of metrics.json. Its code is loaded on first use. */
export async function runPriceJob(job: PriceJob): Promise<PriceMetrics> {
  return (await import('./local/price-job.ts')).runPriceJob(job);
}

/** Does what `tauscore synth` does, and returns the content of synthesis.json. Its code is loaded on first use. */
export async function runSynthJob(job: SynthJob): Promise<Synthesis> {
  return (await import('./local/synth-job.ts')).runSynthJob(job);
}

/** Does what `tauscore study` does, and returns the content of study.json. Its code is loaded on first use. */
export async function runStudyJob(job: StudyJob): Promise<Study> {
  return (await import('./local/study-job.ts')).runStudyJob(job);
}
