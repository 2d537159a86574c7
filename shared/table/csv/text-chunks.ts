import { isAscii, isUtf8 } from 'node:buffer';
import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { InputError } from '../../errors.ts';
import { whole } from '../../wording.ts';
import { expandsTooFar, LIMITS } from '../limits.ts';
import { type ByteRange, type ByteSource, damaged, startsWith } from '../source.ts';

const READ_BYTES = 2 ** 22;
/** Small enough that a chunk's strings die young, which makes them cheap to collect. */
const CHUNK_BYTES = 2 ** 16;
const [LF, CR] = [10, 13];

const isGzip = (bytes: Uint8Array): boolean => startsWith(bytes, '\x1f\x8b');
const utf16Of = (bytes: Uint8Array): string | undefined =>
  startsWith(bytes, '\xff\xfe') ? 'utf-16le' : startsWith(bytes, '\xfe\xff') ? 'utf-16be' : undefined;

/** Whether reading can start at any line of the file. */
export const isSeekable = ({ head }: ByteSource): boolean => !isGzip(head) && !utf16Of(head);

function lineTooLong(source: ByteSource): InputError {
  return new InputError(
    `${source.name} has a line longer than the limit of ${whole(LIMITS.lineLength)} characters. ` +
      'Check that it is a table, with one driver on each line.',
  );
}

async function* storedBytes(source: ByteSource, [start, end]: ByteRange): AsyncGenerator<Uint8Array> {
  for (let offset = start; offset < end;) {
    const stop = Math.min(end, offset < source.head.length ? source.head.length : offset + READ_BYTES);
    const bytes = await source.read(offset, stop);
    for (let i = 0; i < bytes.length; i += CHUNK_BYTES) yield bytes.subarray(i, i + CHUNK_BYTES);
    offset = stop;
  }
}

async function* gunzipped(source: ByteSource, packed: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const gunzip = createGunzip({ chunkSize: CHUNK_BYTES });
  let size = 0;
  try {
    // An error on either side surfaces in the loop, so the callback has nothing to do.
    for await (const bytes of pipeline(Readable.from(packed), gunzip, () => {})) {
      size += bytes.length;
      if (expandsTooFar(gunzip.bytesWritten, size)) {
        throw new InputError(
          `${source.name} unpacks to more than ${LIMITS.expansion} times its size, which is past the limit. ` +
            'If it really is a portfolio, unpack it first.',
        );
      }
      yield bytes;
    }
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code?.startsWith?.('Z_') ? damaged(source, 'gzip', error) : error;
  }
}

/** Turns UTF-16 into UTF-8, and passes anything else. */
async function* narrowed(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let decoder: TextDecoder | null | undefined;
  for await (const bytes of chunks) {
    if (decoder === undefined) decoder = utf16Of(bytes) ? new TextDecoder(utf16Of(bytes)) : null;
    yield decoder ? Buffer.from(decoder.decode(bytes, { stream: true })) : bytes;
  }
}

function decode(bytes: Buffer): string {
  if (isAscii(bytes)) return bytes.toString('latin1');
  if (isUtf8(bytes)) return bytes.toString();
  // Line by line, so that a row reads the same whichever rows share its chunk.
  const windows = new TextDecoder('windows-1252');
  return bytes.toString('latin1').replace(/[\x80-\xff][^\r\n]*/g, (rest) => {
    const line = Buffer.from(rest, 'latin1');
    return isUtf8(line) ? line.toString() : windows.decode(line);
  });
}

/** A text file, or a span of it, as runs of whole lines that each end in `\n`. */
export async function* textChunks(source: ByteSource, span: ByteRange = [0, source.size]): AsyncGenerator<string> {
  const stored = storedBytes(source, span);
  const chunks = isSeekable(source) ? stored : narrowed(isGzip(source.head) ? gunzipped(source, stored) : stored);
  const lines = (bytes: Buffer) =>
    decode(bytes)
      .replace(/^\ufeff/, '')
      .replace(/\r\n?/g, '\n');
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([rest, chunk]);
    // A CR at the very end may be half of a CRLF.
    const end = Math.max(bytes.lastIndexOf(LF), bytes.subarray(0, -1).lastIndexOf(CR)) + 1;
    rest = bytes.subarray(end);
    if (rest.length > LIMITS.lineLength) throw lineTooLong(source);
    if (end > 0) yield lines(bytes.subarray(0, end));
  }
  if (rest.length > 0) yield lines(Buffer.concat([rest, Buffer.of(LF)]));
}
