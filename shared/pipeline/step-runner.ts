import type { ObjectStore } from '../storage/object-store.ts';
import type { OnShare, RunInput } from './contract.ts';
import { chooseAnchors } from './steps/choose-anchors.ts';
import { combine } from './steps/combine.ts';
import { drawSample } from './steps/draw-sample.ts';
import { filterRows } from './steps/filter-rows.ts';
import { fit } from './steps/fit.ts';
import { gatherSample } from './steps/gather-sample.ts';
import { inferSchema } from './steps/infer-schema.ts';
import { parse } from './steps/parse.ts';
import { plan } from './steps/plan.ts';
import { planRound } from './steps/plan-round.ts';
import { reduce } from './steps/reduce.ts';
import { scan } from './steps/scan.ts';
import { score } from './steps/score.ts';
import { sortTrips } from './steps/sort-trips.ts';
import { summarise } from './steps/summarise.ts';
import { totalTrips } from './steps/total-trips.ts';

const STEPS = {
  plan,
  parse,
  inferSchema,
  sortTrips,
  totalTrips,
  filterRows,
  drawSample,
  gatherSample,
  chooseAnchors,
  planRound,
  scan,
  fit,
  reduce,
  combine,
  score,
  summarise,
};

export type StepName = keyof typeof STEPS;

type Step = (store: ObjectStore, input: never, onShare?: OnShare) => Promise<unknown>;

/** `input` must have the fields that the step's stage gives it. */
export const runStep = (store: ObjectStore, step: StepName, input: RunInput, onShare?: OnShare): Promise<unknown> =>
  (STEPS[step] as Step)(store, input as never, onShare);
