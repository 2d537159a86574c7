import type { ObjectStore } from '../shared/storage/object-store.ts';

/** The steps' working arrays, in memory that every thread can read. Sending these to a thread copies no data. */
export interface SharedBlobs {
  readonly byKey: Map<string, Uint8Array>;
  /** One number: the bytes that may still be kept. */
  readonly room: Int32Array;
}

export function sharedBlobs(bytes: number): SharedBlobs {
  return { byKey: new Map(), room: new Int32Array(new SharedArrayBuffer(4)).fill(bytes) };
}

/** A store that keeps packed arrays in `blobs` while there is room, which spares writing them and reading them back. */
export function withBlobs(store: ObjectStore, { byKey, room }: SharedBlobs): ObjectStore {
  return {
    ...store,
    read: async (key, options) => byKey.get(key)?.subarray(...(options?.range ?? [])) ?? store.read(key, options),
    async write(key, body, options) {
      if (!Array.isArray(body) || !options?.isScratch) return store.write(key, body);
      const size = body.reduce((total, piece) => total + piece.length, 0);
      if (Atomics.load(room, 0) < size) return store.write(key, body);
      Atomics.sub(room, 0, size);
      byKey.set(key, joined(body, size));
    },
  };
}

function joined(pieces: readonly Uint8Array[], size: number): Uint8Array {
  const bytes = new Uint8Array(new SharedArrayBuffer(size));
  let at = 0;
  // A buffer's copy is a plain one, where `set` on shared memory goes word by word.
  for (const { buffer, byteOffset, length } of pieces) at += Buffer.from(buffer, byteOffset, length).copy(bytes, at);
  return bytes;
}
