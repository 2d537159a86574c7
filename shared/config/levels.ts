export const LEVEL_COUNT = 99;

/** 1 to 99. An array over the levels holds percentile k at index k - 1. */
export const PERCENTILES: readonly number[] = Array.from({ length: LEVEL_COUNT }, (_, k) => k + 1);

export const LEVELS: readonly number[] = PERCENTILES.map((percentile) => percentile / 100);

/** The percentile that a level stands for, if it is one of the 99. */
export function percentileOf(level: number): number | undefined {
  const percentile = Math.round(100 * level);
  return Math.abs(100 * level - percentile) < 1e-9 && percentile >= 1 && percentile <= LEVEL_COUNT
    ? percentile
    : undefined;
}

/** 0 for scores 1-10, up to 9 for scores 91-99. */
export const decileOf = (score: number): number => Math.floor((score - 1) / 10);

/** The paper checks significance at these, so the evidence fits them exactly even where they are not anchors. */
export const QUARTILES: readonly number[] = [25, 50, 75];
