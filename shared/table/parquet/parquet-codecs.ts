import zlib from 'node:zlib';
import type { CompressionCodec, Compressors } from 'hyparquet';
import { snappyUncompressor } from 'hysnappy';

type Decompress = (bytes: Uint8Array, length: number) => Uint8Array;

/** The copy gives the page a buffer of its own, which bounds hyparquet's reads. */
const inNode =
  (decompress: (bytes: Uint8Array, options: { maxOutputLength: number }) => Buffer): Decompress =>
  (bytes, length) =>
    new Uint8Array(decompress(bytes, { maxOutputLength: Math.max(length, 1) }));

let snappy: Decompress | undefined;

/** Each is loaded when a file first needs it. */
export async function compressorsFor(codec: CompressionCodec): Promise<Compressors> {
  if (codec === 'UNCOMPRESSED') return {};
  if (codec === 'GZIP') return { GZIP: inNode(zlib.gunzipSync) };
  if (codec === 'BROTLI') return { BROTLI: inNode(zlib.brotliDecompressSync) };
  if (codec === 'ZSTD') return { ZSTD: inNode(zlib.zstdDecompressSync) };
  if (codec !== 'SNAPPY') return (await import('hyparquet-compressors')).compressors;
  snappy ??= snappyUncompressor();
  return { SNAPPY: snappy };
}
