import { RunInput } from '../shared/pipeline/contract.ts';
import { publish } from '../shared/pipeline/publish.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(RunInput, async (input) => (await publish(store, input)).rows);
