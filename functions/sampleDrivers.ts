import { ShardInput } from '../shared/pipeline/contract.ts';
import { sampleDrivers } from '../shared/pipeline/steps/sample-drivers.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ShardInput, (input) => sampleDrivers(store, input));
