import fs from 'node:fs';
import type { Current } from '../../functions/models/promotion.ts';
import type { Version } from '../../functions/models/versions.ts';
import { PortfolioName, RunId } from '../../functions/runs/run-id.ts';
import type { Run } from '../../functions/runs/run-record.ts';
import { InputError } from '../../shared/errors.ts';
import { counted, whole } from '../../shared/wording.ts';
import { aligned, print, printJson, withProgress } from '../terminal.ts';
import { ApiError, callApi, listFrom } from './api-client.ts';
import type { Deployment } from './deployment.ts';
import { download, latestRun } from './download.ts';
import { endOf, linesOf, readRun, startNight, startRefit } from './runs.ts';

// One function for each command: it takes the deployment, the command's arguments, and then its flags.

export { check } from './check.ts';

const [FAILED, NEEDS_A_PERSON] = [2, 3];

interface Flags {
  readonly json?: boolean;
  readonly wait?: boolean;
  readonly limit: number;
  readonly key?: string;
  readonly reason?: string;
  readonly pin?: boolean;
  readonly out: string;
}

function show({ json }: Flags, value: unknown, lines: () => string[]): void {
  if (json) printJson(value);
  else print(lines());
}

/** True for a run's id, and false for a portfolio's name. */
function isRunId(name: string): boolean {
  if (RunId.safeParse(name).success) return true;
  if (PortfolioName.safeParse(name).success) return false;
  throw new InputError(`"${name}" is neither a portfolio's name nor a run's id.`);
}

function checkedRunId(id: string): string {
  if (isRunId(id)) return id;
  throw new InputError(`Give a run's id. For those of ${id}: tauscore cloud runs ${id}`);
}

/** Shows a run that has just been started or resumed: as it is now, or with --wait as it ends. */
async function follow(deployment: Deployment, id: string, flags: Flags): Promise<void> {
  const run = await withProgress((onProgress) => {
    onProgress?.(`Waiting for ${id}`);
    return (flags.wait ? endOf : readRun)(deployment, id);
  });
  show(flags, run, () => linesOf(run));
  if (run.state === 'failed') process.exitCode = FAILED;
  else if (run.state === 'held' || run.refit?.outcome === 'waiting') process.exitCode = NEEDS_A_PERSON;
}

export async function runs(deployment: Deployment, [name]: string[], flags: Flags): Promise<void> {
  if (isRunId(name)) {
    const run = await readRun(deployment, name);
    return show(flags, run, () => linesOf(run));
  }
  const list = await listFrom<Run>(deployment, 'GET /portfolios/{name}/runs', { name, field: 'runs', ...flags });
  const rowOf = ({ id, requestedAt, state, rows }: Run): string[] => [
    id,
    requestedAt,
    state,
    rows ? whole(rows.read) : '',
  ];
  const table = (): string[] => aligned([['Run', 'Requested', 'State', 'Rows'], ...list.map(rowOf)]);
  show(flags, list, () => (list.length > 0 ? table() : [`${name} has no runs.`]));
}

export async function refit(deployment: Deployment, [name]: string[], flags: Flags): Promise<void> {
  await follow(deployment, await startRefit(deployment, name, flags.key), flags);
}

export async function night(deployment: Deployment, [name]: string[], flags: Flags): Promise<void> {
  if (isRunId(name)) throw new InputError("Give a portfolio's name, and not a run's id.");
  await follow(deployment, await startNight(deployment, name), flags);
}

export async function release(deployment: Deployment, [id]: string[], flags: Flags): Promise<void> {
  await callApi(deployment, 'POST /runs/{id}/release', { path: { id: checkedRunId(id) } });
  await follow(deployment, id, flags);
}

export async function redrive(deployment: Deployment, [id]: string[], flags: Flags): Promise<void> {
  await callApi(deployment, 'POST /runs/{id}/redrive', { path: { id: checkedRunId(id) } });
  await follow(deployment, id, flags);
}

export async function get({ bucket }: Deployment, [name]: string[], { out }: Flags): Promise<void> {
  const run = isRunId(name) ? name : await latestRun(bucket, name);
  const { files, heldFor } = await download(bucket, run, out);
  print([`Wrote ${counted(files.length + 1, 'file')} of ${run} to ${out}.`]);
  if (!heldFor) return;
  print(['THIS RUN IS HELD, and has not been published:', ...heldFor.map((reason) => `  - ${reason}`)]);
  process.exitCode = NEEDS_A_PERSON;
}

const readCurrent = (deployment: Deployment, name: string): Promise<Current> =>
  callApi(deployment, 'GET /portfolios/{name}/models/current', { path: { name } });

export async function models(deployment: Deployment, [name]: string[], flags: Flags): Promise<void> {
  const versions = await listFrom<Version>(deployment, 'GET /portfolios/{name}/models', {
    name,
    field: 'versions',
    ...flags,
  });
  const current = await readCurrent(deployment, name).catch((error) => {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  });
  const standing = current?.pinned ? 'current, pinned' : 'current';
  const rowOf = ({ version, rows, gate }: Version): string[] => [
    version,
    whole(rows.read),
    gate.passed ? 'passed' : 'failed',
    version === current?.version ? standing : '',
  ];
  const table = (): string[] => aligned([['Version', 'Rows', 'Gate', ''], ...versions.map(rowOf)]);
  show(flags, { current, versions }, () => (versions.length > 0 ? table() : [`${name} has no models.`]));
}

function showCurrent(name: string, current: Current, flags: Flags): void {
  const pin = current.pinned
    ? `It is pinned: refits wait until you run tauscore cloud unpin ${name}`
    : 'A refit may replace it.';
  show(flags, current, () => [`The current model of ${name} is ${current.version}.`, pin]);
}

export async function promote(
  deployment: Deployment,
  [name, version, replaces]: string[],
  flags: Flags,
): Promise<void> {
  const call = { path: { name }, body: { version, replaces, pinned: flags.pin, reason: flags.reason } };
  showCurrent(name, await callApi(deployment, 'PUT /portfolios/{name}/models/current', call), flags);
}

/** Goes back to the older version that was current most recently. */
export async function rollback(deployment: Deployment, [name]: string[], flags: Flags): Promise<void> {
  const { version, history } = await readCurrent(deployment, name);
  const earlier = history.find((change) => change.version < version);
  if (!earlier)
    throw new InputError(`No older version of ${name} has been current. Name one to tauscore cloud promote.`);
  await promote(deployment, [name, earlier.version, version], flags);
}

export async function unpin(deployment: Deployment, [name]: string[], flags: Flags): Promise<void> {
  showCurrent(
    name,
    await callApi(deployment, 'DELETE /portfolios/{name}/models/current/pin', { path: { name } }),
    flags,
  );
}

export async function score(deployment: Deployment, [name, file]: string[]): Promise<void> {
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder().decode(fs.readFileSync(file === '-' ? 0 : file)));
  } catch (error) {
    throw error instanceof SyntaxError ? new InputError(`${file} is not valid JSON: ${error.message}`) : error;
  }
  const answer = await callApi(deployment, 'POST /portfolios/{name}/scores', { path: { name }, body });
  printJson(answer);
}
