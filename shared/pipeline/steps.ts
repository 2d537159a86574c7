import type { ObjectStore } from '../storage/object-store.ts';
import { agree } from './agree.ts';
import { fit } from './fit.ts';
import { plan } from './plan.ts';
import { publish } from './publish.ts';
import { reduce } from './reduce.ts';
import { score } from './score.ts';
import { screen } from './screen.ts';
import { settle } from './settle.ts';
import { survey } from './survey.ts';

const STEPS = { plan, survey, agree, screen, settle, fit, reduce, score, publish };

export type StepName = keyof typeof STEPS;
export type StepInput<Name extends StepName> = Parameters<(typeof STEPS)[Name]>[1];
export type StepOutput<Name extends StepName> = Awaited<ReturnType<(typeof STEPS)[Name]>>;

/** Runs a step somewhere: on this thread, or on another. */
export type StepRunner = <Name extends StepName>(name: Name, input: StepInput<Name>) => Promise<StepOutput<Name>>;

export function stepRunner(store: ObjectStore): StepRunner {
  return (name, input) => (STEPS[name] as (store: ObjectStore, input: unknown) => Promise<never>)(store, input);
}
