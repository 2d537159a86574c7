import { ShardInput } from '../shared/pipeline/contract.ts';
import { sortTrips } from '../shared/pipeline/steps/sort-trips.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ShardInput, (input) => sortTrips(store, input));
