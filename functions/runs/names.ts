// The stack reads this file too, so it imports nothing.

export const NAME_PATTERN = '[A-Za-z0-9](?:-?[A-Za-z0-9_])*';
export const NAME_RULE =
  "A portfolio's name has 1 to 32 letters, digits, underscores and single inner hyphens, and starts with a letter or digit.";

export const isPortfolioName = (name: string): boolean =>
  name.length <= 32 && new RegExp(`^${NAME_PATTERN}$`).test(name);

/** How the portfolios of `tauscore cloud check` start. The schedule passes over them, in case a check was cut short. */
export const CHECK_PREFIX = 'tauscore-check-';

/** A portfolio's table in Athena, whose names have no capitals or hyphens. */
export const tableOf = (portfolio: string): string => portfolio.toLowerCase().replaceAll('-', '_');
