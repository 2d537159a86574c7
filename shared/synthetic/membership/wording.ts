import { formatPercent } from '../../evidence/report/numbers.ts';

export const privacyHeadline = (shareable: boolean): string =>
  shareable
    ? 'No attack told who was in the source better than chance'
    : 'Not for sharing: each SMOTE row lies close to a real one, and shows who was in the source';

export const chanceRange = (tolerance: number): string =>
  `${formatPercent(0.5 - tolerance)} to ${formatPercent(0.5 + tolerance)}`;
