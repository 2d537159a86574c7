import { preparePass } from './runs/preparation.ts';
import { StepInput, stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(StepInput, ({ run }) => preparePass(run));
