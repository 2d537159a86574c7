import type { Refit } from '../runs/run-record.ts';

// The rules for which model is current. Versions sort by the time their refit chose its inputs.

export interface Change {
  readonly action: 'refit' | 'promote' | 'rollback' | 'pin' | 'unpin';
  readonly version: string;
  /** A run's id for `refit`, and otherwise the caller's ARN. */
  readonly by: string;
  readonly at: string;
  readonly reason?: string;
}

/** The content of current.json. The history is in it so that a change and its record are one write. */
export interface Current {
  readonly version: string;
  readonly pinned: boolean;
  /** Newest first. Older changes remain in the object's earlier versions. */
  readonly history: readonly Change[];
}

export interface Candidate {
  readonly version: string;
  readonly run: string;
  readonly startedAt: string;
  readonly gate: { readonly passed: boolean; readonly reasons: readonly string[] };
  /** It was fitted only because there was no model, so it displaces none. */
  readonly firstModel: boolean;
}

export interface Choice {
  readonly version: string;
  readonly pinned?: boolean;
  readonly by: string;
  readonly at: string;
  readonly reason?: string;
}

const HISTORY_LENGTH = 100;

function changed(current: Current | undefined, change: Change, pinned: boolean): Current {
  return { version: change.version, pinned, history: [change, ...(current?.history ?? [])].slice(0, HISTORY_LENGTH) };
}

/** Why a finished refit may not become current by itself, if it may not. */
export function obstacleTo(candidate: Candidate, current: Current | undefined): Refit | undefined {
  const { version, gate } = candidate;
  const waiting = (...reasons: string[]): Refit => ({ outcome: 'waiting', version, reasons });
  if (!gate.passed) return waiting(...gate.reasons);
  if (!current) return undefined;
  if (candidate.firstModel || current.version > version) {
    return { outcome: 'superseded', version, reasons: [`Version ${current.version} became current meanwhile.`] };
  }
  if (current.pinned) return waiting(`Version ${current.version} is pinned.`);
  // The gate compared the candidate with a model that someone has since replaced on purpose.
  const chosen = current.history.find(({ action }) => action === 'promote' || action === 'rollback');
  if (chosen && chosen.at > candidate.startedAt)
    return waiting(`Version ${chosen.version} was chosen during the refit.`);
  return undefined;
}

export const wasCurrent = (version: string, current: Current | undefined): boolean =>
  current?.history.some((change) => change.version === version) ?? false;

/** The current model once a refit has finished. */
export function afterRefit(current: Current | undefined, candidate: Candidate, at: string): Current | undefined {
  if (wasCurrent(candidate.version, current) || obstacleTo(candidate, current)) return current;
  return changed(current, { action: 'refit', version: candidate.version, by: candidate.run, at }, false);
}

/** The current model once a person has chosen one. Going back pins it, unless they say otherwise. */
export function afterChoice(current: Current | undefined, { pinned, ...choice }: Choice): Current {
  if (current?.version === choice.version) {
    if (pinned === undefined || pinned === current.pinned) return current;
    return changed(current, { action: pinned ? 'pin' : 'unpin', ...choice }, pinned);
  }
  const isRollback = current?.history.some(({ version }) => version > choice.version) ?? false;
  return changed(current, { action: isRollback ? 'rollback' : 'promote', ...choice }, pinned ?? isRollback);
}
