import { ShardInput } from '../shared/pipeline/contract.ts';
import { filterRows } from '../shared/pipeline/steps/filter-rows.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ShardInput, (input) => filterRows(store, input));
