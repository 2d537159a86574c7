import { createScorer } from '../../shared/scorecard/scorer.ts';
import { readJson } from '../../shared/storage/object-store.ts';
import { modelKey } from '../runs/layout.ts';
import { store } from '../runtime/bucket.ts';
import { readCurrent } from './current.ts';

interface CachedScorer {
  readonly version: string;
  readonly scorer: ReturnType<typeof createScorer>;
  readonly checkedAt: number;
}

const FRESH_MS = 30_000;
const cache = new Map<string, CachedScorer>();

/** The current model's scorer. A version never changes, so only the pointer to it is read again. */
export async function currentScorer(portfolio: string): Promise<CachedScorer | undefined> {
  // The wall clock, as it alone is sure to move while Lambda has the sandbox frozen.
  const checkedAt = Date.now();
  const cached = cache.get(portfolio);
  if (cached && checkedAt - cached.checkedAt < FRESH_MS) return cached;
  const version = (await readCurrent(portfolio))?.version;
  if (!version) return undefined;
  const scorer =
    cached?.version === version ? cached.scorer : createScorer(await readJson(store, modelKey(portfolio, version)));
  cache.set(portfolio, { version, scorer, checkedAt });
  return cache.get(portfolio);
}
