import type { RejectionCount } from '../rejection-counts.ts';
import type { DistanceBand, Movement } from './card-tally.ts';

/** `read` is always `used` plus `outside` plus `rejected`. */
export interface TripCounts {
  readonly read: number;
  /** In either window, and how many of those in the current one. */
  readonly used: number;
  readonly inWindow: number;
  readonly outside: number;
  readonly rejected: number;
  /** Of those rejected: the copies of a trip that counts. */
  readonly repeated: number;
  /** Commonest first. */
  readonly rejections: readonly RejectionCount[];
  /** Not read at all, as their folders or row groups lie outside both windows. */
  readonly unread: { readonly files: number; readonly rows: number };
  /** A trip that is longer is rejected. */
  readonly maximumDistance?: number;
}

/** Days, as in 2026-06-29, both ends included. */
export interface WindowDays {
  readonly from: string;
  readonly to: string;
  readonly previousFrom: string;
  readonly previousTo: string;
  readonly timeZone: string;
}

/** What metrics.json has of a scorecard as a whole. */
export interface CardEvidence {
  readonly window?: WindowDays;
  /** Also without times, where the input's rows are joined to a driver table. */
  readonly trips?: TripCounts;
  /** Empty after a fit alone. */
  readonly bands: readonly DistanceBand[];
  readonly movement?: Movement;
  /** The distance at which credibility reaches each of a few levels. */
  readonly distanceNeeded?: readonly { readonly credibility: number; readonly distance: number }[];
}

/** The credibility from which a score is called reliable: a fifth of its variance is then chance. */
export const RELIABLE = 0.8;
export const CREDIBILITY_LEVELS = [0.5, 0.7, RELIABLE, 0.9];

/** The trips that might have counted, and those of them that were lost. */
export const lossesOf = ({ read, outside, rejected, repeated }: TripCounts): { read: number; lost: number } => ({
  read: read - outside - repeated,
  lost: rejected - repeated,
});
