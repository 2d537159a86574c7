import { sum } from '../shared/numeric/vectors.ts';
import type { ObjectStore } from '../shared/storage/object-store.ts';

/** Where each object starts and ends. */
export type Places = Map<string, readonly [start: number, end: number]>;

/** The steps' working objects, in memory that every thread can read. Sending these to a thread copies no data. */
export interface SharedBlobs {
  /** What is not touched costs nothing. */
  readonly memory: SharedArrayBuffer;
  /** One number: the bytes that are taken. */
  readonly used: Int32Array;
  readonly places: Places;
}

/** An object may take this share of the room that is left, so that small ones still find room after large ones. */
const LARGEST_SHARE = 1 / 8;

export function sharedBlobs(bytes: number): SharedBlobs {
  return { memory: new SharedArrayBuffer(bytes), used: new Int32Array(new SharedArrayBuffer(4)), places: new Map() };
}

/**
 * A store that keeps scratch objects in `blobs` while there is room, which spares writing them and reading them back.
 * It notes where they are in `added`.
 */
export function withBlobs(store: ObjectStore, { memory, used, places }: SharedBlobs, added = places): ObjectStore {
  return {
    ...store,
    async read(key, options) {
      const place = added.get(key) ?? places.get(key);
      if (!place) return store.read(key, options);
      return new Uint8Array(memory, place[0], place[1] - place[0]).subarray(...(options?.range ?? []));
    },
    async write(key, body, options) {
      const pieces = typeof body === 'string' ? [Buffer.from(body)] : body;
      if (!Array.isArray(pieces) || !options?.isScratch) return store.write(key, body);
      const size = sum(pieces.map(({ length }) => length));
      const room = 8 * Math.ceil(size / 8);
      const isSmall = room <= LARGEST_SHARE * (memory.byteLength - Atomics.load(used, 0));
      const start = isSmall ? Atomics.add(used, 0, room) : Infinity;
      // Other threads may have taken the room meanwhile.
      if (start + room > memory.byteLength) return store.write(key, body);
      const target = Buffer.from(memory, start, size);
      let at = 0;
      // A buffer's copy is a plain one, where `set` on shared memory goes word by word.
      for (const { buffer, byteOffset, length } of pieces)
        at += Buffer.from(buffer, byteOffset, length).copy(target, at);
      added.set(key, [start, start + size]);
    },
  };
}
