import { ShardInput } from '../shared/pipeline/contract.ts';
import { screen } from '../shared/pipeline/screen.ts';
import { store } from './runtime/bucket.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(ShardInput, (input) => screen(store, input));
