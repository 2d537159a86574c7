import type { Utf8Texts } from './types.ts';

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function textAt({ bytes, offsets }: Utf8Texts, row: number): string {
  return decoder.decode(bytes.subarray(offsets[row], offsets[row + 1]));
}

/** A reader for many rows. It decodes once where every byte is a character. */
export function textReader(texts: Utf8Texts): (row: number) => string {
  const whole = decoder.decode(texts.bytes);
  if (/[\u0080-\uffff]/.test(whole)) return (row) => textAt(texts, row);
  return (row) => whole.slice(texts.offsets[row], texts.offsets[row + 1]);
}

export function takeTexts({ bytes, offsets }: Utf8Texts, rows: Int32Array): Utf8Texts {
  const taken = new Uint32Array(rows.length + 1);
  for (let i = 0; i < rows.length; i++) taken[i + 1] = taken[i] + offsets[rows[i] + 1] - offsets[rows[i]];
  const takenBytes = new Uint8Array(taken[rows.length]);
  // Copies each run of consecutive rows at once.
  for (let first = 0, next = 1; first < rows.length; next++) {
    if (next < rows.length && rows[next] === rows[next - 1] + 1) continue;
    takenBytes.set(bytes.subarray(offsets[rows[first]], offsets[rows[next - 1] + 1]), taken[first]);
    first = next;
  }
  return { bytes: takenBytes, offsets: taken };
}
