import { InputError } from '../errors.ts';
import { formatPercent } from '../evidence/report/numbers.ts';
import type { Random } from '../numeric/random.ts';
import { withCommonCodes } from './codes.ts';
import { type MembershipTest, testMembership } from './membership/membership-test.ts';
import { chanceRange } from './membership/wording.ts';
import type { SynthOptions } from './options.ts';
import type { Relations } from './relations.ts';
import { Smote } from './smote.ts';
import { LEAST_GROUP, type Table, tableOf, variablesOf } from './table.ts';
import { SMOOTHING_LEVELS, smoothingAt } from './trees/smoothing.ts';
import { TreeSampler } from './trees/tree-sampler.ts';

/** Makes features like those of the table that it learnt from. */
export interface Sampler {
  readonly relations: Relations;
  readonly warnings: readonly string[];
  draw(rows: number): Table;
}

export interface Privacy extends MembershipTest {
  /** Never true of SMOTE, whatever the attacks found. */
  readonly shareable: boolean;
  /** How many times the trees had to be smoothed further. */
  readonly smoothing: number;
}

/** A sampler for `rows` rows. Trees are smoothed until they pass the membership test, and refused if they never do. */
export function testedSampler(
  source: Table,
  method: SynthOptions['method'],
  rows: number,
  random: Random,
): { sampler: Sampler; privacy: Privacy } {
  for (let smoothing = 0; ; smoothing++) {
    const learn = (table: Table): Sampler =>
      method === 'smote'
        ? new Smote(table, random)
        : new TreeSampler(table, smoothingAt(smoothing, table.rows), random);
    const rehearse = (members: Table, count: number): Table => {
      // The source has lost its rare codes, and which those are tells something too. So half of it loses its own.
      const { variables } = withCommonCodes(variablesOf(members), members.people, LEAST_GROUP / 2, random);
      return learn({ ...tableOf(variables), people: members.people }).draw(count);
    };
    const test = testMembership(source, rehearse, rows / source.rows, random);
    const failed = test.attacks.find(({ met }) => !met);
    if (method === 'smote' || !failed) {
      return { sampler: learn(source), privacy: { shareable: method !== 'smote', smoothing, ...test } };
    }
    if (smoothing + 1 < SMOOTHING_LEVELS) continue;
    throw new InputError(
      'No portfolio was written: even at the most smoothing, it would show who was in the source. ' +
        `${failed.name}: ${formatPercent(failed.value)}, where chance gives ` +
        `${chanceRange(test.tolerance)}. Give more rows, or leave out with --drop the columns that tell people apart, ` +
        'such as a code with many rare values.',
    );
  }
}
