import type { ObjectStore } from '../storage/object-store.ts';
import type { OnShare, RunInput } from './contract.ts';
import { chooseAnchors } from './steps/choose-anchors.ts';
import { combine } from './steps/combine.ts';
import { countIds } from './steps/count-ids.ts';
import { filterRows } from './steps/filter-rows.ts';
import { fit } from './steps/fit.ts';
import { inferSchema } from './steps/infer-schema.ts';
import { parse } from './steps/parse.ts';
import { plan } from './steps/plan.ts';
import { planRound } from './steps/plan-round.ts';
import { planSurvey } from './steps/plan-survey.ts';
import { reduce } from './steps/reduce.ts';
import { sampleDrivers } from './steps/sample-drivers.ts';
import { scan } from './steps/scan.ts';
import { score } from './steps/score.ts';
import { sortTrips } from './steps/sort-trips.ts';
import { summarise } from './steps/summarise.ts';
import { surveyRows } from './steps/survey-rows.ts';
import { totalTrips } from './steps/total-trips.ts';

const STEPS = {
  plan,
  parse,
  inferSchema,
  sortTrips,
  totalTrips,
  filterRows,
  planSurvey,
  surveyRows,
  chooseAnchors,
  planRound,
  scan,
  fit,
  reduce,
  sampleDrivers,
  combine,
  score,
  countIds,
  summarise,
};

export type StepName = keyof typeof STEPS;

type Step = (store: ObjectStore, input: never, onShare?: OnShare) => Promise<unknown>;

/** `input` must have the fields that the step's stage gives it. */
export const runStep = (store: ObjectStore, step: StepName, input: RunInput, onShare?: OnShare): Promise<unknown> =>
  (STEPS[step] as Step)(store, input as never, onShare);
