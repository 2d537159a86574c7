import { ShardInput } from '../shared/pipeline/contract.ts';
import { survey } from '../shared/pipeline/survey.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ShardInput, (input) => survey(store, input));
