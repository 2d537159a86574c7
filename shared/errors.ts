/**
 * The input or the options are at fault, so trying again cannot help. The message tells a person what to do and may
 * quote their data: show it to them, and keep it out of logs.
 */
export class InputError extends Error {
  override readonly name = 'InputError';
  /** The message's own lines, if it has several. Any other line break in it came with the user's data. */
  readonly lines?: readonly string[];

  constructor(message: string | readonly string[] = '', options?: ErrorOptions) {
    super([message].flat().join('\n'), options);
    if (typeof message !== 'string') this.lines = message;
  }
}

/** Goes by name, as each bundle has its own copy of the class. */
export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && error.name === 'InputError';
}
