import { ShardInput } from '../shared/pipeline/contract.ts';
import { countIds } from '../shared/pipeline/steps/count-ids.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ShardInput, (input) => countIds(store, input));
