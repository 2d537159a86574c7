import { digest, portfolioOf } from './run-id.ts';

// Where everything lies in the bucket. Names reach here only after PortfolioName, RunId or VersionName passed them.

export const configKey = (portfolio: string): string => `config/${portfolio}.json`;
export const bookPrefix = (portfolio: string): string => `portfolio/${portfolio}/`;
export const driversPrefix = (portfolio: string): string => `drivers/${portfolio}/`;
export const incomingPrefix = (portfolio: string): string => `incoming/${portfolio}/`;
/** What Spark and Hadoop write last, to say that a folder is complete. */
export const MARKER = '_SUCCESS';

export const modelsPrefix = (portfolio: string): string => `models/${portfolio}/`;
export const currentKey = (portfolio: string): string => `${modelsPrefix(portfolio)}current.json`;
export const versionPrefix = (portfolio: string, version: string): string => `${modelsPrefix(portfolio)}${version}/`;
export const modelKey = (portfolio: string, version: string): string =>
  `${versionPrefix(portfolio, version)}model.json`;

export const resultsPrefix = (portfolio: string): string => `results/${portfolio}/`;
export const resultPrefix = (run: string): string => `${resultsPrefix(portfolioOf(run))}${run}/`;
export const errorKey = (run: string): string => `${resultPrefix(run)}error.json`;
export const heldKey = (run: string): string => `${resultPrefix(run)}held.json`;
export const latestKey = (portfolio: string): string => `${resultsPrefix(portfolio)}latest.json`;
export const misplacedKey = (label: string): string => `results/_misplaced/${label}/error.json`;

export const runKey = (run: string): string => `runs/${portfolioOf(run)}/${run}.json`;
export const runIndexPrefix = (portfolio: string): string => `runs/${portfolio}/newest-first/`;
export const turnsKey = (portfolio: string): string => `runs/${portfolio}/turns.json`;
export const firstFitKey = (portfolio: string): string => `runs/${portfolio}/first-fit.json`;
export const LINES = 'runs/_lines/';
export const linePrefix = (portfolio: string): string => `${LINES}${portfolio}/`;

export const passPrefix = (run: string, pass: 1 | 2): string => `work/${run}/${pass}/`;
export const passKey = (work: string): string => `${work}pass.json`;
export const listingKey = (work: string, folder: string): string => `${work}listings/${digest([folder], 16)}.json`;
export const refusalKey = (run: string): string => `work/${run}/refusal.json`;
export const faultKey = (run: string): string => `work/${run}/fault.txt`;
