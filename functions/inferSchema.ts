import { RunInput } from '../shared/pipeline/contract.ts';
import { inferSchema } from '../shared/pipeline/steps/infer-schema.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(RunInput, (input) => inferSchema(store, input));
