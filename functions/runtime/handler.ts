import { inspect } from 'node:util';
import middy, { type MiddyfiedHandler } from '@middy/core';
import * as z from 'zod';
import { isInputError } from '../../shared/errors.ts';
import { writeJson } from '../../shared/storage/object-store.ts';
import { faultKey, refusalKey } from '../runs/layout.ts';
import { RunId } from '../runs/run-id.ts';
import { store } from './bucket.ts';
import { redacted } from './redaction.ts';
import { reasonOf } from './safe-reasons.ts';
import { logger } from './telemetry.ts';

/** A Lambda handler that checks its event, and lets no error's message reach the logs or an execution's history. */
export function eventHandler<Event, Result>(
  schema: z.ZodType<Event>,
  handle: (event: Event) => Promise<Result>,
): MiddyfiedHandler<unknown, Result> {
  // An early time-out would leave the work running in a sandbox that goes on to serve the retry.
  return middy<unknown, Result>({ timeoutEarlyInMillis: 0 })
    .before(({ context }) => logger.addContext(context))
    .onError((request) => {
      request.error = redacted(request.error);
    })
    .handler((event) => handle(schema.parse(event)));
}

export const StepInput = z.object({ run: RunId });

/** The message goes to the bucket, which is as private as the data it may quote. */
async function keepMessage(run: string, error: unknown): Promise<void> {
  if (isInputError(error)) return writeJson(store, refusalKey(run), reasonOf(error));
  await store.write(faultKey(run), inspect(error)).catch(() => logger.warn('Could not save the fault.', { run }));
}

/** The handler of one of the state machine's tasks. */
export function stepHandler<Input, Result>(
  schema: z.ZodType<Input>,
  step: (input: Input) => Promise<Result>,
): MiddyfiedHandler<unknown, Result> {
  return eventHandler(StepInput.loose(), async (event) => {
    logger.info('Step started.', { run: event.run });
    try {
      return await step(schema.parse(event));
    } catch (error) {
      await keepMessage(event.run, error);
      throw error;
    }
  });
}
