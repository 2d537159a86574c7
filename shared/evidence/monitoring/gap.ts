/** Some rows, by the share of them that lies under each of some points. */
export interface Shares {
  readonly rows: number;
  readonly shares: readonly number[];
}

/** The widest gap between two sets of shares. */
export interface Gap {
  /** Which of the points it is at. */
  readonly at: number;
  /** In points on the arcsine scale, 100 at most. */
  readonly distance: number;
  /** How many of those points sampling error could explain. */
  readonly chance: number;
}

/**
 * On the arcsine scale every share has the same standard error, so that one limit serves the middle and the tails:
 * from 50% to 55% is 5 points, and so is from 1% to 2.2%. The fractions are Anscombe's correction for few rows.
 */
const arcsine = (share: number, rows: number): number =>
  100 * Math.asin(Math.sqrt((share * rows + 3 / 8) / (rows + 3 / 4)));

export function gapBetween(batch: Shares, known: Shares, standardErrors = 3): Gap {
  const gaps = batch.shares.map((share, k) =>
    Math.abs(arcsine(share, batch.rows) - arcsine(known.shares[k], known.rows)),
  );
  const widest = Math.max(0, ...gaps);
  return {
    at: gaps.indexOf(widest),
    distance: Math.min(widest, 100),
    chance: standardErrors * 50 * Math.sqrt(1 / batch.rows + 1 / known.rows),
  };
}

/** The one test of drift: it fails where this is above the limit. */
export const beyondChance = ({ distance, chance }: Gap): number => distance - chance;

export const widestOf = <Item extends Gap>(gaps: readonly Item[]): Item =>
  gaps.reduce((a, b) => (beyondChance(b) > beyondChance(a) ? b : a));
