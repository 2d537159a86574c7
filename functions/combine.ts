import { RunInput } from '../shared/pipeline/contract.ts';
import { combine } from '../shared/pipeline/steps/combine.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(RunInput, (input) => combine(store, input));
