import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { launch } from '../runs/launch.ts';
import { configKey } from '../runs/layout.ts';
import { RunId, refitId } from '../runs/run-id.ts';
import { executionOf, findRun, type Run, updateRun } from '../runs/run-record.ts';
import { listRuns, statusOf } from '../runs/status.ts';
import { store } from '../runtime/bucket.ts';
import { startExecution } from '../runtime/executions.ts';
import { WORK_DAYS } from '../runtime/settings.ts';
import type { Reply } from './http-handler.ts';
import { bodyOf, callerOf, checked, HttpError, pageOf, portfolioIn, type Request } from './request.ts';

const IdempotencyKey = z.string().min(1).max(255).default(randomUUID);

// Options sent here would be ignored, and the caller would believe in a model that was never fitted.
const NoOptions = z.strictObject({}, "A refit takes its options from the portfolio's config, so send no body.");

function accepted(request: Request, { id, state }: Run): Reply {
  const statusUrl = `https://${request.requestContext.domainName}/runs/${id}`;
  return { status: 202, headers: { location: statusUrl }, body: { id, state, statusUrl } };
}

async function runIn(request: Request): Promise<Run> {
  const id = checked(RunId, request.pathParameters.id, 'The id');
  const run = await findRun(id);
  if (!run) throw new HttpError(404, `There is no run ${id}.`);
  return run;
}

export async function postRefit(request: Request): Promise<Reply> {
  const portfolio = portfolioIn(request);
  const id = refitId(portfolio, checked(IdempotencyKey, request.headers['idempotency-key'], 'The Idempotency-Key'));
  if (request.body) bodyOf(request, NoOptions);
  const config = configKey(portfolio);
  if (!(await store.head(config))) throw new HttpError(404, `There is no portfolio ${portfolio}. Upload ${config}.`);
  const origin = { requestedAt: new Date().toISOString(), requestedBy: callerOf(request) };
  return accepted(request, await launch({ id, portfolio, kind: 'refit', ...origin }));
}

export async function getRun(request: Request): Promise<Reply> {
  return { body: await statusOf(await runIn(request)) };
}

export async function getRuns(request: Request): Promise<Reply> {
  const { limit, after } = pageOf(request);
  return { body: await listRuns(portfolioIn(request), limit, after) };
}

function released(run: Run, by: string): Run {
  if (run.release) return run;
  if (run.state !== 'held') throw new HttpError(409, `Only a held run can be released, and this one is ${run.state}.`);
  if (Date.now() - Date.parse(run.requestedAt) > WORK_DAYS * 86_400_000) {
    throw new HttpError(410, `A held result is kept for ${WORK_DAYS} days, and this one is older. Run it again.`);
  }
  const release = { by, at: new Date().toISOString() };
  return { ...run, state: 'running', reasons: undefined, finishedAt: undefined, release };
}

export async function postRelease(request: Request): Promise<Reply> {
  const { id } = await runIn(request);
  const run = await updateRun(id, (stored) => released(stored, callerOf(request)));
  if (run.state === 'running') await startExecution(executionOf(run), { run: id, work: run.work, release: true });
  return accepted(request, run);
}
