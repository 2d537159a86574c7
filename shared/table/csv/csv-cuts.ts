import { LIMITS } from '../limits.ts';
import type { ByteSource } from '../source.ts';

const [QUOTE, LF, CR] = [34, 10, 13];
const SEARCH_BYTES = 2 ** 16;

/**
 * Whether `position` could lie within a quoted cell. Such a cell opens with an odd run of quotes at the start of a
 * cell and holds only even runs, so the last odd run before `position` tells.
 */
function mayBeQuoted(bytes: Buffer, position: number, delimiter: number): boolean {
  for (let before = position; before > 0;) {
    const last = bytes.lastIndexOf(QUOTE, before - 1);
    if (last < 0) break;
    before = last;
    while (bytes[before - 1] === QUOTE) before--;
    if ((last - before) % 2 === 0) return before === 0 || [delimiter, LF, CR].includes(bytes[before - 1]);
  }
  return false;
}

/** The first place soon after `near` that is certain to start a row, if there is one. */
export async function rowStartNear(source: ByteSource, near: number, delimiter: string): Promise<number | undefined> {
  // No row is longer than the limit, so nothing earlier can matter.
  const start = Math.max(near - LIMITS.lineLength, 0);
  const window = await source.read(start, near + SEARCH_BYTES);
  const bytes = Buffer.from(window.buffer, window.byteOffset, window.length);
  for (let i = near - start; i < bytes.length - 1; i++) {
    if (bytes[i] !== LF && (bytes[i] !== CR || bytes[i + 1] === LF)) continue;
    if (!mayBeQuoted(bytes, i, delimiter.charCodeAt(0))) return start + i + 1;
    // Only another quote can change the answer.
    i = bytes.indexOf(QUOTE, i);
    if (i < 0) break;
  }
  return undefined;
}
