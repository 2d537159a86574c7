import { KeyCounts } from '../numeric/key-counts.ts';
import { withoutGuards } from '../table/csv/csv-writer.ts';
import { tidy } from '../table/names.ts';
import type { IdColumn, Utf8Texts } from '../table/types.ts';
import { textAt, textHashes, utf8Texts } from '../table/utf8-texts.ts';

/** What a look-up gives in place of a driver's number. */
export const [NO_SUCH_DRIVER, NO_DRIVER] = [-1, -2];

/** Two words of hash and a value. An empty slot has the value NO_SUCH_DRIVER. */
const SLOT = 3;
/** Makes every answer of a look-up positive. */
const KNOWN = 3;
const MISSING = /^(|na|n\/a|#n\/a|<na>|nan|null|none|\\n)$/i;

/** An id without what saving a file adds to it: spaces around it, the `.0` of a float, or our CSV's apostrophes. */
export const plainId = (text: string): string =>
  /^[\w-]*$/.test(text) ? text : tidy(withoutGuards(text)).replace(/^(-?\d+)\.0+$/, '$1');

/** The same for ids that differ only in letter case, or in the zeros that a spreadsheet drops. */
const looseId = (plain: string): string => plain.toLowerCase().replace(/^0+(?=\d+$)/, '');

export const isMissingId = (plain: string): boolean => MISSING.test(plain);

const hashesOf = (texts: readonly string[]): Uint32Array => textHashes(utf8Texts(texts));

/** Where the search for a hash starts, given its low word. */
const firstSlot = (slots: Int32Array, low: number): number => SLOT * (low & (slots.length / SLOT - 1));

/**
 * Writes the value in each row's first slot, and returns the rows whose ids are not there. With no branch to mispredict,
 * the processor waits for many slots at once.
 */
function inFirstSlots(slots: Int32Array, hashes: Uint32Array, values: Int32Array): Int32Array {
  const elsewhere = new Int32Array(values.length);
  let count = 0;
  for (let row = 0; row < values.length; row++) {
    const at = firstSlot(slots, hashes[2 * row + 1]);
    const difference = (slots[at] ^ hashes[2 * row]) | (slots[at + 1] ^ hashes[2 * row + 1]);
    values[row] = slots[at + 2];
    elsewhere[count] = row;
    count += 1 - (Math.clz32(difference) >> 5);
  }
  return elsewhere.subarray(0, count);
}

/** From ids, by their 64-bit hashes, to numbers. It is one array, so that it is stored and loaded as it is. */
export class IdTable {
  readonly slots: Int32Array;

  constructor(slots: Int32Array) {
    this.slots = slots;
  }

  static withRoomFor(ids: number): IdTable {
    return new IdTable(new Int32Array(SLOT * 2 ** Math.ceil(Math.log2(1.5 * ids + 2))).fill(NO_SUCH_DRIVER));
  }

  get(hashes: Uint32Array, row: number): number {
    return this.slots[this.find(hashes, row) + 2];
  }

  /** Of every row. */
  getAll(hashes: Uint32Array): Int32Array {
    const values = new Int32Array(hashes.length / 2);
    const elsewhere = inFirstSlots(this.slots, hashes, values);
    for (let k = 0; k < elsewhere.length; k++) values[elsewhere[k]] = this.get(hashes, elsewhere[k]);
    return values;
  }

  set(hashes: Uint32Array, row: number, value: number): void {
    const at = this.find(hashes, row);
    this.slots[at] = hashes[2 * row];
    this.slots[at + 1] = hashes[2 * row + 1];
    this.slots[at + 2] = value;
  }

  private find(hashes: Uint32Array, row: number): number {
    const { slots } = this;
    const high = hashes[2 * row] | 0;
    const low = hashes[2 * row + 1] | 0;
    let at = firstSlot(slots, low);
    while (slots[at + 2] !== NO_SUCH_DRIVER && (slots[at] !== high || slots[at + 1] !== low))
      at = at + SLOT === slots.length ? 0 : at + SLOT;
    return at;
  }
}

/** Finds the driver of each trip. Drivers are numbered from 0, in the order of their rows. */
export class Roster {
  readonly exact: IdTable;
  /** Tried where no id is the same. It has NO_DRIVER where it would fit several drivers. */
  readonly loose: IdTable;
  /** The answers for ids that had to be decoded, each plus KNOWN. */
  private readonly spellings = new KeyCounts(1024);

  constructor(exact: IdTable, loose: IdTable) {
    this.exact = exact;
    this.loose = loose;
  }

  static withRoomFor(drivers: number): Roster {
    return new Roster(IdTable.withRoomFor(drivers), IdTable.withRoomFor(drivers));
  }

  /** Adds the drivers numbered from `first` on. Returns the rows whose id is missing, or was added before. */
  add(ids: readonly string[], first: number): number[] {
    const plain = ids.map(plainId);
    const [exact, loose] = [hashesOf(plain), hashesOf(plain.map(looseId))];
    const refused: number[] = [];
    for (let row = 0; row < ids.length; row++) {
      if (isMissingId(plain[row]) || this.exact.get(exact, row) !== NO_SUCH_DRIVER) refused.push(row);
      else {
        this.exact.set(exact, row, first + row);
        this.loose.set(loose, row, this.loose.get(loose, row) === NO_SUCH_DRIVER ? first + row : NO_DRIVER);
      }
    }
    return refused;
  }

  /** Each row's driver, NO_DRIVER or NO_SUCH_DRIVER. */
  driversOf(ids: IdColumn): Int32Array {
    const hashes = ids.hashes();
    const drivers = this.exact.getAll(hashes);
    const unknown: number[] = [];
    for (let row = drivers.indexOf(NO_SUCH_DRIVER); row >= 0; row = drivers.indexOf(NO_SUCH_DRIVER, row + 1)) {
      drivers[row] = this.spellings.get(hashes[2 * row] | 0, hashes[2 * row + 1] | 0) - KNOWN;
      if (drivers[row] === -KNOWN) unknown.push(row);
    }
    const plain = unknown.map((row) => plainId(ids.textAt(row)));
    const [exact, loose] = [hashesOf(plain), hashesOf(plain.map(looseId))];
    for (const [k, row] of unknown.entries()) {
      const same = this.exact.get(exact, k);
      if (isMissingId(plain[k])) drivers[row] = NO_DRIVER;
      else drivers[row] = same >= 0 ? same : Math.max(this.loose.get(loose, k), NO_SUCH_DRIVER);
      const [high, low] = [hashes[2 * row] | 0, hashes[2 * row + 1] | 0];
      if (this.spellings.get(high, low) === 0) this.spellings.add(high, low, drivers[row] + KNOWN);
    }
    return drivers;
  }
}

/** The rows whose ids `seen` does not have yet. It has them afterwards. */
export function rowsWithNewIds(ids: Utf8Texts, seen: KeyCounts): Int32Array {
  const hashes = new Int32Array(textHashes(ids).buffer);
  const rows: number[] = [];
  for (let at = 0, size = seen.size; at < hashes.length; at += 2, size = seen.size) {
    seen.add(hashes[at], hashes[at + 1]);
    if (seen.size > size) rows.push(at / 2);
  }
  return Int32Array.from(rows);
}

const [SPACE, APOSTROPHE, POINT, ZERO, NINE, DELETE] = [32, 39, 46, 48, 57, 127];
const LONGEST_MISSING = 4;

/** The rows whose ids may differ from their `plainId`, or be missing. */
function doubtfulRows({ bytes, offsets }: Utf8Texts): number[] {
  const rows: number[] = [];
  const hasApostrophes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).includes(APOSTROPHE);
  for (let row = 0; row < offsets.length - 1; row++) {
    const start = offsets[row];
    const end = offsets[row + 1];
    const first = end > start ? bytes[start] : 0;
    const last = end > start ? bytes[end - 1] : 0;
    const isClean = first > SPACE && last > SPACE && first < DELETE && last < DELETE;
    const isShortWord = end - start <= LONGEST_MISSING && !(first >= ZERO && first <= NINE);
    const isGuarded = hasApostrophes && bytes.subarray(start, end).includes(APOSTROPHE);
    let zeros = end;
    while (zeros > start + 1 && bytes[zeros - 1] === ZERO) zeros--;
    if (!isClean || isGuarded || isShortWord || (zeros < end && bytes[zeros - 1] === POINT)) rows.push(row);
  }
  return rows;
}

/** The hashes of ids as `plainId` has them, with zeros for a missing one. Few need decoding for that. */
export function plainHashes(ids: Utf8Texts): Uint32Array {
  const hashes = textHashes(ids);
  const doubtful = doubtfulRows(ids);
  const plain = doubtful.map((row) => plainId(textAt(ids, row)));
  const mended = hashesOf(plain);
  for (const [k, row] of doubtful.entries())
    hashes.set(isMissingId(plain[k]) ? [0, 0] : mended.subarray(2 * k, 2 * k + 2), 2 * row);
  return hashes;
}
