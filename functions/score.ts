import { ShardInput } from '../shared/pipeline/contract.ts';
import { score } from '../shared/pipeline/steps/score.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ShardInput, (input) => score(store, input));
