import { RunInput } from '../shared/pipeline/contract.ts';
import { summarise } from '../shared/pipeline/steps/summarise.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(RunInput, async (input) => (await summarise(store, input)).rows);
