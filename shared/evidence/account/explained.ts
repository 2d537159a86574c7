import type { RejectedDriver, ScoredDriver } from '../../model/scoring/drivers.ts';

/** One behaviour of one driver. A result folder holds less of it than a scorer gives. */
export type Conduct = Pick<ScoredDriver, 'observed' | 'score' | 'peerMedian'> & Partial<ScoredDriver>;

/** Under a formula. */
export interface FormulaDriver extends Conduct {
  readonly distance?: number;
  readonly previousScore?: number;
  /** An earlier result was looked in, and has no score for the driver. */
  readonly change?: 'new';
}

/** Under a scorecard. The fields are its scores' columns. */
export interface CardDriver {
  readonly id?: string;
  readonly status: 'scored';
  readonly distance: number;
  readonly score: number;
  readonly habit?: number;
  readonly habitLow?: number;
  readonly habitHigh?: number;
  readonly credibility?: number;
  readonly previousScore?: number;
  readonly change?: 'better' | 'worse' | 'steady' | 'new';
  readonly reasons: readonly string[];
  readonly behaviours: Readonly<Record<string, Conduct>>;
}

export interface IdleDriver {
  readonly id?: string;
  readonly status: 'too_little_driving';
  readonly distance: number;
}

export type ExplainedDriver = FormulaDriver | CardDriver | IdleDriver | RejectedDriver;

/** What a driver's figures are of. */
export interface Subject {
  /** The columns of the behaviours, of which a formula has one, and of the distance. */
  readonly behaviours: readonly string[];
  readonly distance?: string;
  readonly minimumDistance?: number;
  /** Days, ends included. */
  readonly period?: { readonly from: string; readonly to: string };
  /** The scores failed their checks, and should not be passed on yet. */
  readonly held?: boolean;
}

/** A driver's rows, of which there is usually one. */
export interface DriverExplanation {
  readonly subject: Subject;
  readonly rows: readonly ExplainedDriver[];
}
