import { KeyCounts } from '../numeric/key-counts.ts';
import { tidy } from '../table/names.ts';
import { idColumn } from '../table/schema/id-column.ts';
import type { IdColumn } from '../table/types.ts';
import { utf8Texts } from '../table/utf8-texts.ts';

/** What a look-up gives in place of a driver's number. */
export const [NO_SUCH_DRIVER, NO_DRIVER] = [-1, -2];

/** Two words of hash and a value. An empty slot has the value NO_SUCH_DRIVER. */
const SLOT = 3;
const MISSING = /^(|na|n\/a|#n\/a|<na>|nan|null|none|\\n)$/i;

/** An id without what saving a file adds to it: spaces around it, or the `.0` of a column of floats. */
export const plainId = (text: string): string => tidy(text).replace(/^(-?\d+)\.0+$/, '$1');

/** The same for ids that differ only in letter case, or in the zeros that a spreadsheet drops. */
const looseId = (plain: string): string => plain.toLowerCase().replace(/^0+(?=\d+$)/, '');

export const isMissingId = (plain: string): boolean => MISSING.test(plain);

const hashesOf = (texts: readonly string[]): Uint32Array => idColumn(utf8Texts(texts), 'text').hashes();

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
    let at = SLOT * (low & (slots.length / SLOT - 1));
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
    const drivers = new Int32Array(hashes.length / 2);
    const missed: number[] = [];
    for (let row = 0; row < drivers.length; row++) {
      drivers[row] = this.exact.get(hashes, row);
      if (drivers[row] === NO_SUCH_DRIVER) missed.push(row);
    }
    const plain = missed.map((row) => plainId(ids.textAt(row)));
    const [exact, loose] = [hashesOf(plain), hashesOf(plain.map(looseId))];
    for (const [k, row] of missed.entries()) {
      const same = this.exact.get(exact, k);
      if (isMissingId(plain[k])) drivers[row] = NO_DRIVER;
      else drivers[row] = same >= 0 ? same : Math.max(this.loose.get(loose, k), NO_SUCH_DRIVER);
    }
    return drivers;
  }
}

/** Gathers the different ids among some rows, as they are written. */
export class DistinctIds {
  readonly texts: string[] = [];
  private readonly seen = new KeyCounts(1024);

  add(ids: IdColumn): void {
    const hashes = new Int32Array(ids.hashes().buffer);
    for (let at = 0; at < hashes.length; at += 2) {
      this.seen.add(hashes[at], hashes[at + 1]);
      if (this.seen.size > this.texts.length) this.texts.push(ids.textAt(at / 2));
    }
  }
}
