import pMap from 'p-map';
import * as z from 'zod';
import { isHidden } from '../../shared/storage/object-store.ts';
import { store } from '../runtime/bucket.ts';
import { redacted } from '../runtime/redaction.ts';
import { count, logger } from '../runtime/telemetry.ts';
import { hasBook } from './book.ts';
import { launch } from './launch.ts';
import { latestKey } from './layout.ts';
import { reportMisplaced } from './misplaced.ts';
import { CHECK_PREFIX } from './names.ts';
import { nightlyId, PortfolioName } from './run-id.ts';

export const Night = z.object({
  /** The scheduled time, which a retry repeats. */
  time: z.iso.datetime({ offset: true }),
  /** For an operator who runs one portfolio again. */
  portfolio: PortfolioName.optional(),
});

async function configuredPortfolios(): Promise<string[]> {
  const portfolios: string[] = [];
  for await (const { key } of store.entries('config/', { shallow: true })) {
    if (!key.endsWith('.json') || isHidden(key)) continue;
    const portfolio = PortfolioName.safeParse(key.slice('config/'.length, -'.json'.length)).data;
    if (!portfolio) await reportMisplaced(key, '', 'config/<portfolio>.json');
    else if (!portfolio.startsWith(CHECK_PREFIX)) portfolios.push(portfolio);
  }
  return portfolios;
}

async function startPortfolio(portfolio: string, time: string): Promise<string[]> {
  // A portfolio that only takes drops has nothing to score. One whose book has vanished must fail aloud.
  if (!(await hasBook(portfolio)) && !(await store.head(latestKey(portfolio)))) return [];
  const id = nightlyId(portfolio, time);
  try {
    await launch({ id, portfolio, kind: 'nightly', requestedAt: new Date().toISOString() });
  } catch (error) {
    logger.error('The run did not start.', { run: id, error: redacted(error) });
    throw error;
  }
  return [id];
}

/** Starts one execution for each portfolio. Where one cannot start, the others still do before the error is thrown. */
export async function startNight({ time, portfolio }: z.infer<typeof Night>): Promise<{ runs: string[] }> {
  const portfolios = portfolio ? [portfolio] : await configuredPortfolios();
  const runs = await pMap(portfolios, (name) => startPortfolio(name, time), { concurrency: 4, stopOnError: false });
  if (!portfolio) count('Nights');
  return { runs: runs.flat() };
}
