import * as z from 'zod';
import { isInputError } from '../../shared/errors.ts';
import { currentScorer } from '../models/scorer-cache.ts';
import type { Reply } from './http-handler.ts';
import { bodyOf, checked, HttpError, portfolioIn, type Request } from './request.ts';

const MAX_DRIVERS = 1000;

// z.record would copy each driver, and drop a column named __proto__.
const Driver = z.custom<Record<string, unknown>>(
  (driver) => typeof driver === 'object' && driver !== null && !Array.isArray(driver),
  'A driver is an object with a value for each column.',
);

const Body = z.strictObject({ drivers: z.array(z.unknown(), 'Send {"drivers": [...]}.') });

export async function postScores(request: Request): Promise<Reply> {
  const portfolio = portfolioIn(request);
  const body = bodyOf(request, Body);
  if (body.drivers.length > MAX_DRIVERS) {
    throw new HttpError(413, `Send at most 1,000 drivers at a time, or drop a file under incoming/${portfolio}/.`);
  }
  const { drivers } = checked(z.object({ drivers: z.array(Driver) }), body, 'The body');
  const model = await currentScorer(portfolio);
  if (!model) throw new HttpError(404, `${portfolio} has no current model.`);
  try {
    return { body: { modelVersion: model.version, results: model.scorer.score(drivers) } };
  } catch (error) {
    throw isInputError(error) ? new HttpError(400, error.message) : error;
  }
}
