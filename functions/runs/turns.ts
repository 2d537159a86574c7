import pMap from 'p-map';
import * as z from 'zod';
import { readCurrent } from '../models/current.ts';
import { records, store } from '../runtime/bucket.ts';
import { setting } from '../runtime/settings.ts';
import { ExecutionEnded, runIdIn } from './crash.ts';
import { startRun } from './launch.ts';
import { LINES, linePrefix, turnsKey } from './layout.ts';
import { portfolioOf } from './run-id.ts';
import { findRun, isUnfinished, type Run } from './run-record.ts';
import { crashOf } from './status.ts';

// A portfolio's drops stand in a line, oldest first, as empty objects. A drop that waits has no execution and costs
// nothing. It leaves the line once it has ended, so the line alone says which portfolios have work.

/** Whose turn it is. One conditional write decides it, however many functions ask at once. */
export interface Turns {
  readonly runs: readonly string[];
  /** The portfolio has had a drop under way ever since. */
  readonly busySince: string;
}

export const readTurns = (portfolio: string): Promise<Turns | undefined> => records.get(turnsKey(portfolio));

async function hasEnded(id: string): Promise<boolean> {
  const run = await findRun(id);
  return !run || !isUnfinished(run) || run.release !== undefined || (await crashOf(run)) !== undefined;
}

async function nextTurns(portfolio: string, before: Turns | undefined): Promise<Turns | undefined> {
  const earlier = before?.runs ?? [];
  const ended = await pMap(earlier, hasEnded);
  const runs = earlier.filter((_, k) => !ended[k]);
  // Until there is a model, each drop that ran would fit one.
  const room = (await readCurrent(portfolio)) ? Number(setting('CONCURRENT_DROPS')) : 1;
  for await (const { key } of runs.length < room ? store.entries(linePrefix(portfolio)) : []) {
    const id = key.slice(key.lastIndexOf('.') + 1);
    if (runs.includes(id)) continue;
    if (await hasEnded(id)) await store.remove(key);
    else if (runs.push(id) === room) break;
  }
  if (String(runs) === String(earlier)) return before;
  return { runs, busySince: before?.runs.length ? before.busySince : new Date().toISOString() };
}

/** Starts the drops whose turn has come. It does no harm to call it at any time. */
async function advance(portfolio: string): Promise<void> {
  const turns = await records.update<Turns | undefined>(turnsKey(portfolio), (before) => nextTurns(portfolio, before));
  for (const id of turns?.runs ?? []) {
    const run = await findRun(id);
    if (run?.state === 'queued') await startRun(run);
  }
}

export async function joinLine({ id, portfolio, uploadedAt, requestedAt }: Run): Promise<void> {
  await store.write(`${linePrefix(portfolio)}${Date.parse(uploadedAt ?? requestedAt)}.${id}`, '');
  await advance(portfolio);
}

/** An execution's end, or the timer that makes up for an end that was never reported. */
export const Prompt = z.union([ExecutionEnded, z.object({ 'detail-type': z.literal('Scheduled Event') })]);

export async function dispatch(prompt: z.infer<typeof Prompt>): Promise<void> {
  if ('detail' in prompt) {
    const id = runIdIn(prompt);
    if (id?.includes('--drop-')) await advance(portfolioOf(id));
    return;
  }
  const advanceLine = ({ key }: { key: string }): Promise<void> => advance(key.slice(LINES.length, -1));
  await pMap(store.entries(LINES, { shallow: true }), advanceLine, { concurrency: 4, stopOnError: false });
}
