import { bookPrefix, driversPrefix, firstFitKey } from '../runs/layout.ts';
import { digest } from '../runs/run-id.ts';
import type { Refit } from '../runs/run-record.ts';
import { readTurns } from '../runs/turns.ts';
import { records, store } from '../runtime/bucket.ts';

/** The last fit that a drop made for want of a model. Other drops take its outcome, and do not each fit again. */
export interface FirstFit {
  /** What `basisOf` gave. */
  readonly basis: string;
  readonly refit: Refit;
  readonly passedGate: boolean;
  readonly finishedAt: string;
}

/** Changes when the config, the book or its driver table does. */
export async function basisOf(portfolio: string, options: unknown): Promise<string> {
  const parts = [JSON.stringify(options)];
  for (const folder of [bookPrefix(portfolio), driversPrefix(portfolio)])
    for await (const { key, etag } of store.entries(folder)) parts.push(`${key} ${etag}`);
  return digest(parts, 16);
}

export async function saveFirstFit(portfolio: string, fit: FirstFit): Promise<void> {
  await records.update(firstFitKey(portfolio), () => fit);
}

/** A fit on the book stands until the book changes. One on a dropped file stands for the drops in line behind it. */
export async function standingFit(portfolio: string, basis: string): Promise<FirstFit | undefined> {
  const fit = await records.get<FirstFit>(firstFitKey(portfolio));
  if (fit?.basis !== basis) return undefined;
  if (fit.refit.outcome !== 'one-off') return fit;
  const turns = await readTurns(portfolio);
  return turns && turns.busySince <= fit.finishedAt ? fit : undefined;
}
