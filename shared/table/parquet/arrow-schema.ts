// pyarrow, pandas, polars and R keep Arrow's schema in the footer, and only it says that a column is categorical or a
// duration. It is a FlatBuffer, of which four fields are needed: see Message.fbs and Schema.fbs in Arrow's format.

export interface ArrowField {
  readonly name: string;
  readonly isCategorical: boolean;
  /** Only for a duration. */
  readonly ticksPerSecond?: number;
}

/** The places of fields in their tables. */
const SLOT = { messageHeader: 2, schemaFields: 1, name: 0, typeKind: 2, type: 3, dictionary: 4, durationUnit: 0 };
const DURATION_KIND = 18;
/** The units are seconds, milliseconds (the default), microseconds and nanoseconds. */
const DEFAULT_UNIT = 1;

export function arrowFields(base64: string): ArrowField[] {
  const bytes = Buffer.from(base64, 'base64');
  const follow = (at: number): number => at + bytes.readUInt32LE(at);
  /** Where a table holds a field, or 0 where it is left out. */
  function placeOf(table: number, slot: number): number {
    const slots = table - bytes.readInt32LE(table);
    const offset = 4 + 2 * slot < bytes.readUInt16LE(slots) ? bytes.readUInt16LE(slots + 4 + 2 * slot) : 0;
    return offset && table + offset;
  }
  const child = (table: number, slot: number): number => follow(placeOf(table, slot));

  function fieldAt(table: number): ArrowField {
    const text = child(table, SLOT.name);
    const name = placeOf(table, SLOT.name) ? bytes.toString('utf8', text + 4, follow(text) + 4) : '';
    const isCategorical = placeOf(table, SLOT.dictionary) > 0;
    if (bytes[placeOf(table, SLOT.typeKind)] !== DURATION_KIND) return { name, isCategorical };
    const unit = placeOf(child(table, SLOT.type), SLOT.durationUnit);
    return { name, isCategorical, ticksPerSecond: 1000 ** (unit ? bytes.readInt16LE(unit) : DEFAULT_UNIT) };
  }

  // A message starts with its length, after a marker of four full bytes that old writers leave out.
  const message = follow(bytes.readInt32LE(0) === -1 ? 8 : 4);
  const list = child(child(message, SLOT.messageHeader), SLOT.schemaFields);
  const count = Math.min(bytes.readUInt32LE(list), bytes.length);
  return Array.from({ length: count }, (_, j) => fieldAt(follow(list + 4 + 4 * j)));
}
