// Shared by the statistics, the warnings and the report's verdict, so that they agree.

/** Coverage may miss its level by this many percentage points beyond sampling error. */
export const TOLERATED_MISS = 1;

/** A share of the baseline's pinball loss, gained or lost, that is as good as none. */
export const TOLERATED_LOSS = 0.01;
