import { CommanderError } from 'commander';
import { isInputError } from '../shared/errors.ts';
import { printable } from './terminal.ts';

const [OUR_FAULT, INPUT_FAULT] = [1, 2];

/** Faults of the user's files and disk, which no change of ours would mend. */
const FILE_PROBLEMS = new Map([
  ['ENOENT', 'does not exist'],
  ['EACCES', 'may not be used: check its permissions'],
  ['EPERM', 'may not be used: check its permissions, and that no other program has it open'],
  ['EBUSY', 'is open in another program'],
  ['EROFS', 'is on a read-only disk'],
  ['EISDIR', 'is a folder, where a file is needed'],
  ['ENOTDIR', 'has a file in its path, where a folder is needed'],
  ['EEXIST', 'is a file, where a folder is needed'],
  ['ELOOP', 'is a loop of links'],
  ['ENAMETOOLONG', 'is too long a name'],
  ['ENOSPC', 'is on a full disk'],
]);

/** How Node fails to get memory for an array, for WebAssembly or for a thread. */
const NO_MEMORY = /could not allocate memory|Unable to grow instance memory|allocation failed|Out of memory/i;
const MEMORY_ADVICE = [
  'The system refused tauscore more memory. Raise any limit on it, or pass --threads 1.',
  'Node reserves far more addresses than it uses, so under ulimit -v set NODE_OPTIONS=--disable-wasm-trap-handler.',
];

/** What to tell the user, unless the fault is ours. */
function adviceOn(error: unknown): readonly string[] | undefined {
  if (isInputError(error)) return error.lines ?? [error.message];
  const { code = '', path = 'The output', message = '' } = error as NodeJS.ErrnoException;
  if (FILE_PROBLEMS.has(code)) return [`${path} ${FILE_PROBLEMS.get(code)}.`];
  return NO_MEMORY.test(message) || ['ENOMEM', 'ERR_WORKER_INIT_FAILED'].includes(code) ? MEMORY_ADVICE : undefined;
}

/** Says why a command failed, and gives its exit status. */
export function reportFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : INPUT_FAULT;
  const advice = adviceOn(error);
  if (advice) console.error(printable(advice));
  else console.error('tauscore failed through a fault of its own. Please report this:\n', error);
  return advice ? INPUT_FAULT : OUR_FAULT;
}
