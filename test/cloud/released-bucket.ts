import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import type { EmulatedStack } from './emulator/stack.ts';
import { ROOT } from './emulator/template.ts';
import { Portfolio } from './portfolio.ts';

/**
 * Fills the bucket with what release 0.1.0 left there, on emulators and with simulated drivers, after a refit, a night,
 * a refused drop and a held drop of the portfolio `released`. The file maps each key to its bytes, as Latin-1.
 */
export async function releasedPortfolio(stack: EmulatedStack): Promise<Portfolio> {
  const objects = JSON.parse(String(brotliDecompressSync(readFileSync(`${ROOT}/test/released/0.1.0/bucket.json.br`))));
  for (const [Key, text] of Object.entries<string>(objects)) {
    const object = { Bucket: stack.template.outputs.Bucket, Key, Body: Buffer.from(text, 'latin1'), IfNoneMatch: '*' };
    await stack.s3.send(new PutObjectCommand(object));
  }
  return new Portfolio(stack, 'released');
}
