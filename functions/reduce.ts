import { ModelInput } from '../shared/pipeline/contract.ts';
import { reduce } from '../shared/pipeline/steps/reduce.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ModelInput, (input) => reduce(store, input));
