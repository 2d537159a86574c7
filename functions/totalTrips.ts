import { ShardInput } from '../shared/pipeline/contract.ts';
import { totalTrips } from '../shared/pipeline/steps/total-trips.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ShardInput, (input) => totalTrips(store, input));
