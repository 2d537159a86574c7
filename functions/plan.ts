import { RunInput } from '../shared/pipeline/contract.ts';
import { plan } from '../shared/pipeline/steps/plan.ts';
import { listingOnce } from './runs/listing.ts';
import { readPass } from './runs/pass.ts';
import { stepHandler } from './runtime/handler.ts';

export const handler = stepHandler(RunInput, async ({ work }) => {
  const pass = await readPass(work);
  return plan(listingOnce(pass), pass.plan);
});
