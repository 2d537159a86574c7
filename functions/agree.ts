import { agree } from '../shared/pipeline/agree.ts';
import { RunInput } from '../shared/pipeline/contract.ts';
import { shardIndices } from './runs/batches.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(RunInput, async (input) => shardIndices(await agree(store, input)));
