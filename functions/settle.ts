import { RunInput } from '../shared/pipeline/contract.ts';
import { settle } from '../shared/pipeline/settle.ts';
import { fitBatches } from './runs/batches.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(RunInput, async (input) => fitBatches(await settle(store, input)));
