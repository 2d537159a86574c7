import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { OFFLINE } from './emulator/offline.ts';
import { OPERATOR } from './emulator/policies.ts';
import type { EmulatedStack } from './emulator/stack.ts';
import { ROOT } from './emulator/template.ts';

interface Outcome {
  readonly status: number;
  /** Standard output, then standard error. */
  readonly text: string;
  readonly stdout: string;
}

/** Runs `tauscore cloud …` against the emulated stack, under a role, while the stack's queue is polled. */
export async function cloud(stack: EmulatedStack, line: string, role = OPERATOR, settings = {}): Promise<Outcome> {
  const nowhere = { AWS_CONFIG_FILE: '/dev/null', AWS_SHARED_CREDENTIALS_FILE: '/dev/null' };
  const env = { ...OFFLINE, ...nowhere, AWS_ENDPOINT_URL: stack.endpoint, AWS_ACCESS_KEY_ID: role, ...settings };
  let outcome: Outcome | undefined;
  execFile(process.execPath, [`${ROOT}/dist/cli.js`, 'cloud', ...line.split(' ')], { env }, (error, stdout, stderr) => {
    outcome = { status: error ? Number(error.code) : 0, text: stdout + stderr, stdout };
  });
  while (!outcome) if (!(await stack.queues.poll())) await sleep(100);
  return outcome;
}
