import { type Options, parseOptions } from '../../shared/config/options.ts';
import { InputError, isInputError } from '../../shared/errors.ts';
import { records } from '../runtime/bucket.ts';
import { SafeInputError } from '../runtime/safe-reasons.ts';
import { configKey } from './layout.ts';

/** A portfolio's options, not yet checked. */
export async function readConfig(portfolio: string): Promise<unknown> {
  const key = configKey(portfolio);
  try {
    const config = await records.get(key);
    if (config !== undefined) return config;
  } catch (error) {
    throw error instanceof SyntaxError ? new InputError(`${key} is not valid JSON: ${error.message}`) : error;
  }
  throw new SafeInputError(`There is no ${key}. Upload one that gives the portfolio's formula, then try again.`);
}

/** Its faults quote the options alone. */
export function checkConfig(config: unknown): Options {
  try {
    return parseOptions(config);
  } catch (error) {
    throw isInputError(error) ? new SafeInputError(error.message) : error;
  }
}
