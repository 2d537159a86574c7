/** The standard errors either side that make a 90% interval. */
export const Z_90 = 1.6448536269514722;
