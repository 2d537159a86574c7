/**
 * The input or the options are at fault, so trying again cannot help. The message tells a person what to do and may
 * quote their data: show it to them, and keep it out of logs.
 */
export class InputError extends Error {
  override readonly name = 'InputError';
}

/** Goes by name, as each bundle has its own copy of the class. */
export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && error.name === 'InputError';
}
