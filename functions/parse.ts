import { ShardInput } from '../shared/pipeline/contract.ts';
import { parse } from '../shared/pipeline/steps/parse.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ShardInput, (input) => parse(store, input));
