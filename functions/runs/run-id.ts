import { createHash } from 'node:crypto';
import * as z from 'zod';
import { isPortfolioName, NAME_PATTERN, NAME_RULE } from './names.ts';

// A run's id is `<portfolio>--<kind>-<what makes it unique>`. It names the execution too, where 80 characters fit.

export const PortfolioName = z.string().refine(isPortfolioName, NAME_RULE);

export const RunId = z
  .string()
  .max(72)
  .regex(new RegExp(`^${NAME_PATTERN}--(drop|nightly|refit)-[A-Za-z0-9-]+$`), "That is not a run's id.")
  .refine((id) => isPortfolioName(portfolioOf(id)), NAME_RULE);

export const portfolioOf = (runId: string): string => runId.slice(0, runId.indexOf('--'));

export const digest = (parts: readonly string[], length: number): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, length);

/** 2027-01-02T03:30:00.000Z as 20270102T033000000Z. */
export const compactTime = (time: string): string => new Date(time).toISOString().replace(/[-:.]/g, '');

/** The start of a file's name, by which its owner finds the run, and a hash that sets each upload apart. */
export function fileLabel(key: string, version: string, room: number): string {
  const hash = digest([key, version], 16);
  const name = key.slice(key.lastIndexOf('/') + 1).normalize('NFKD');
  const words = name.replace(/\p{Mark}/gu, '').match(/[A-Za-z0-9]+/g) ?? ['file'];
  const start = words.join('-').slice(0, room - hash.length - 1);
  return `${start.replace(/-$/, '')}-${hash}`;
}

export function dropId(portfolio: string, key: string, version: string): string {
  const start = `${portfolio}--drop-`;
  return start + fileLabel(key, version, 72 - start.length);
}

export const nightlyId = (portfolio: string, time: string): string =>
  `${portfolio}--nightly-${compactTime(time).slice(0, 15)}Z`;

/** The scheduled time in a night's id, in epoch milliseconds. */
export const timeOfNight = (id: string): number =>
  Date.parse(id.replace(/.*-(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\dZ)$/, '$1-$2-$3:$4:$5'));

export const refitId = (portfolio: string, idempotencyKey: string): string =>
  `${portfolio}--refit-${digest([idempotencyKey], 24)}`;
