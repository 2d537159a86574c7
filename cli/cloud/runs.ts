import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { bookPrefix } from '../../functions/runs/layout.ts';
import type { Run } from '../../functions/runs/run-record.ts';
import { InputError } from '../../shared/errors.ts';
import { counted, whole } from '../../shared/wording.ts';
import { ApiError, callApi } from './api-client.ts';
import { type Deployment, invoke } from './deployment.ts';

export const readRun = (deployment: Deployment, id: string): Promise<Run> =>
  callApi(deployment, 'GET /runs/{id}', { path: { id } });

/** Gives the run's id. */
export async function startRefit(deployment: Deployment, name: string, key: string = randomUUID()): Promise<string> {
  const call = { path: { name }, headers: { 'idempotency-key': key } };
  return (await callApi<Run>(deployment, 'POST /portfolios/{name}/refits', call)).id;
}

/** Does for one portfolio what the schedule does, and gives the run's id. */
export async function startNight(deployment: Deployment, portfolio: string): Promise<string> {
  const night = { time: new Date().toISOString(), portfolio };
  const { runs } = await invoke<{ runs: string[] }>(deployment, deployment.outputs.NightlyFunction, night);
  if (runs.length === 0) throw new InputError(`There are no files under ${bookPrefix(portfolio)}, so no night to run.`);
  return runs[0];
}

/** The run once it has ended. A drop's has no record until the stack has heard of its file, so a 404 is waited out. */
export async function endOf(deployment: Deployment, id: string, seconds = Infinity): Promise<Run> {
  const deadline = Date.now() + 1000 * seconds;
  for (let pause = 100; ; pause = Math.min(1.4 * pause, 5000)) {
    const run = await readRun(deployment, id).catch((error) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
    if (run && run.state !== 'queued' && run.state !== 'running') return run;
    if (Date.now() > deadline) {
      throw new InputError(
        `After ${counted(seconds, 'second')}, ${id} ${run ? `is still ${run.state}` : 'has no record'}.`,
      );
    }
    await sleep(pause);
  }
}

/** A stored reason may have several lines, which can no longer be told from line breaks in the data that it quotes. */
export const oneLine = (reason: string): string => reason.replaceAll('\n', ' ');

/** What a person is told of one run. */
export function linesOf({
  id,
  state,
  reasons = [],
  file,
  rows,
  modelVersion,
  data,
  refit,
  release,
  result,
}: Run): string[] {
  return [
    `${id}: ${state}`,
    ...reasons.map((reason) => `  ${oneLine(reason)}`),
    file && `  Input: ${file.key}`,
    rows && `  Rows: ${whole(rows.read)} read, ${whole(rows.rejected)} rejected`,
    data && `  Data: last changed ${data.changedAt}, ${counted(data.ageDays, 'day')} before the run`,
    refit && `  Refit: ${[refit.outcome, refit.version].filter(Boolean).join(', version ')}`,
    ...(refit?.reasons ?? []).map((reason) => `    ${reason}`),
    !refit && modelVersion && `  Model: ${modelVersion}`,
    release && `  Released by ${release.by} at ${release.at}`,
    (result || state === 'held') && `  For its files: tauscore cloud get ${id} --out FOLDER`,
    state === 'held' && `  To publish it as it is: tauscore cloud release ${id}`,
  ].filter((line) => typeof line === 'string');
}
