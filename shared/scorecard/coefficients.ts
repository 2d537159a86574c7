import { LEVEL_COUNT } from '../config/levels.ts';
import { coefficientTable, keptTerms } from '../model/coefficient-table.ts';
import type { OutputColumn } from '../table/types.ts';
import type { Scorecard } from './scorecard.ts';

/** The content of a scorecard's coefficients.csv, a batch for each behaviour. */
export const cardCoefficients = ({ behaviours }: Scorecard): OutputColumn[][] =>
  behaviours.map(({ column, model }) => [
    { name: 'behaviour', values: Array<string>(LEVEL_COUNT * keptTerms(model).length).fill(column) },
    ...coefficientTable(model),
  ]);
