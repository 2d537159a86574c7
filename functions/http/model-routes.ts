import * as z from 'zod';
import { readCurrent, updateCurrent } from '../models/current.ts';
import { afterChoice, type Current } from '../models/promotion.ts';
import { findVersion, listVersions, type Version, VersionName } from '../models/versions.ts';
import { modelKey } from '../runs/layout.ts';
import type { Reply } from './http-handler.ts';
import { bodyOf, callerOf, checked, HttpError, pageOf, portfolioIn, type Request } from './request.ts';

const Selection = z.strictObject({
  version: VersionName,
  /** The version that the caller believes to be current, or null for none. */
  replaces: VersionName.nullable().optional(),
  pinned: z.boolean().optional(),
  reason: z.string().max(500).optional(),
});

function existing(portfolio: string, current: Current | undefined): Current {
  if (!current) throw new HttpError(404, `${portfolio} has no current model.`);
  return current;
}

async function readVersion(portfolio: string, name: string): Promise<Version> {
  const version = await findVersion(portfolio, name);
  if (!version) throw new HttpError(404, `${portfolio} has no version ${name}.`);
  return version;
}

export async function getVersions(request: Request): Promise<Reply> {
  const portfolio = portfolioIn(request);
  const { limit, after } = pageOf(request);
  const [current, page] = await Promise.all([readCurrent(portfolio), listVersions(portfolio, limit, after)]);
  return { body: { current: current?.version, ...page } };
}

export async function getVersion(request: Request): Promise<Reply> {
  const portfolio = portfolioIn(request);
  const name = checked(VersionName, request.pathParameters.version, 'The version');
  return { body: { ...(await readVersion(portfolio, name)), model: modelKey(portfolio, name) } };
}

export async function getCurrent(request: Request): Promise<Reply> {
  const portfolio = portfolioIn(request);
  return { body: existing(portfolio, await readCurrent(portfolio)) };
}

export async function putCurrent(request: Request): Promise<Reply> {
  const portfolio = portfolioIn(request);
  const { replaces, ...selection } = bodyOf(request, Selection);
  await readVersion(portfolio, selection.version);
  const body = await updateCurrent(portfolio, (current) => {
    const version = current?.version ?? null;
    if (replaces !== undefined && version !== replaces && version !== selection.version) {
      throw new HttpError(409, `The current version is ${version ?? 'none'}, not ${replaces ?? 'none'}.`);
    }
    return afterChoice(current, { ...selection, by: callerOf(request), at: new Date().toISOString() });
  });
  return { body };
}

export async function deletePin(request: Request): Promise<Reply> {
  const portfolio = portfolioIn(request);
  const body = await updateCurrent(portfolio, (current) => {
    const { version } = existing(portfolio, current);
    return afterChoice(current, { version, pinned: false, by: callerOf(request), at: new Date().toISOString() });
  });
  return { body };
}
