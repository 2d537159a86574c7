import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { launch } from '../runs/launch.ts';
import { configKey } from '../runs/layout.ts';
import { RunId, refitId } from '../runs/run-id.ts';
import { executionOf, findRun, isUnfinished, type Run, updateRun } from '../runs/run-record.ts';
import { listRuns, statusOf } from '../runs/status.ts';
import { store } from '../runtime/bucket.ts';
import { findExecution, redriveExecution, startExecution } from '../runtime/executions.ts';
import { DAY, WORK_DAYS } from '../runtime/settings.ts';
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

function checkNotExpired({ requestedAt }: Run): void {
  if (Date.now() - Date.parse(requestedAt) <= WORK_DAYS * DAY) return;
  throw new HttpError(410, `A run's work is kept for ${WORK_DAYS} days, and this run is older. Run it again.`);
}

function released(run: Run, by: string): Run {
  if (run.release && run.state !== 'failed') return run;
  if (run.state !== 'held') throw new HttpError(409, `Only a held run can be released, and this one is ${run.state}.`);
  checkNotExpired(run);
  const release = { by, at: new Date().toISOString() };
  return { ...run, state: 'running', reasons: undefined, finishedAt: undefined, release };
}

export async function postRelease(request: Request): Promise<Reply> {
  const { id } = await runIn(request);
  const run = await updateRun(id, (stored) => released(stored, callerOf(request)));
  if (run.state === 'running') await startExecution(executionOf(run), { run: id, work: run.work, release: true });
  return accepted(request, run);
}

/** Resumes a run, or a release, that a fault ended. Asking again while it is under way changes nothing. */
export async function postRedrive(request: Request): Promise<Reply> {
  const stored = await runIn(request);
  const run = await statusOf(stored);
  if (isUnfinished(run)) return accepted(request, run);
  if (run.state !== 'failed')
    throw new HttpError(409, `Only a failed run can be redriven, and this one is ${run.state}.`);
  checkNotExpired(run);
  const execution = await findExecution(executionOf(run));
  if (execution?.error === 'InputError') {
    throw new HttpError(409, 'Its input or config was refused, and would be again. Mend that, and start a new run.');
  }
  const isResumed = execution?.status === 'RUNNING';
  if (!isResumed && execution?.redriveStatus !== 'REDRIVABLE') {
    throw new HttpError(409, `Step Functions cannot redrive it. ${execution?.redriveStatusReason ?? ''}`);
  }
  const at = isResumed ? execution.redriveDate : await redriveExecution(executionOf(run));
  const redrive = { by: callerOf(request), at: (at ?? new Date()).toISOString() };
  const resumed = { state: 'running', reasons: undefined, finishedAt: undefined, redrive } as const;
  // It may have ended again already.
  const change = (now: Run): Run => (now.finishedAt === stored.finishedAt ? { ...now, ...resumed } : now);
  return accepted(request, await updateRun(run.id, change));
}
