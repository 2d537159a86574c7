import type { Grouping } from '../../model/stored-evidence.ts';
import { listed } from '../../wording.ts';

export type Tone = 'good' | 'caution' | 'bad';

/** The outcome of one check. Its texts name columns and totals, never a driver's data, so they may go to an alarm. */
export interface Finding {
  readonly topic: string;
  readonly tone: Tone;
  /** What the report says. */
  readonly text: string;
  /** What the closing summary says, where there is something to act on. */
  readonly warnings?: readonly string[];
  /** Why a refit may not become current by itself, or why a scoring run is held. */
  readonly obstacles?: readonly string[];
}

export const goodIf = (passes: boolean): Tone => (passes ? 'good' : 'caution');

/** The finding of a check that holds a run or stops a refit. */
export const obstructed = (topic: string, ...obstacles: string[]): Finding[] => [
  { topic, tone: 'bad', text: obstacles.join(' '), obstacles },
];

/** A list of one text, or of none. */
export const onlyIf = (applies: boolean, text: string): string[] => (applies ? [text] : []);

export const warningsIn = (findings: readonly Finding[]): string[] => findings.flatMap(({ warnings = [] }) => warnings);

export const columnsOf = (groupings: readonly Grouping[]): string => listed(groupings.map(({ column }) => column));

/** Whether a refit may become current by itself. */
export interface Gate {
  readonly passed: boolean;
  readonly reasons: readonly string[];
}

export function gateOf(findings: readonly Finding[]): Gate {
  const reasons = findings.flatMap(({ obstacles = [] }) => obstacles);
  return { passed: reasons.length === 0, reasons };
}

/** Runs some checks, which are listed by topic. One that does not apply returns nothing. */
export function findingsOf<Check>(
  checks: Readonly<Record<string, Check>>,
  run: (check: Check) => Omit<Finding, 'topic'> | undefined,
): Finding[] {
  return Object.entries(checks).flatMap(([topic, check]) => {
    const finding = run(check);
    return finding ? [{ topic, ...finding }] : [];
  });
}
