import { register } from './models/registration.ts';
import { PassInput } from './runs/pass.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(PassInput, register);
