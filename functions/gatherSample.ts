import { ShardInput } from '../shared/pipeline/contract.ts';
import { gatherSample } from '../shared/pipeline/steps/gather-sample.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ShardInput, (input) => gatherSample(store, input));
