const ARRAY_TYPES = [
  Float64Array,
  Int32Array,
  Uint32Array,
  Uint16Array,
  Uint8Array,
  BigInt64Array,
  Float32Array,
  Int16Array,
  Int8Array,
] as const;
export type PackedArray =
  | Float64Array
  | Float32Array
  | Int32Array
  | Uint32Array
  | Uint16Array
  | Uint8Array
  | BigInt64Array
  | Int16Array
  | Int8Array;

interface Contents<Header> {
  readonly header: Header;
  readonly arrays: readonly (readonly [type: number, length: number])[];
}

const LENGTH_BYTES = 4;
const aligned = (offset: number): number => Math.ceil(offset / 8) * 8;

/** A JSON header and typed arrays as pieces of one object: the JSON's length, the JSON, then each array on a multiple of 8. */
export function pack(header: unknown, arrays: readonly PackedArray[]): Uint8Array[] {
  const contents: Contents<unknown> = {
    header,
    arrays: arrays.map((array) => [ARRAY_TYPES.findIndex((type) => array instanceof type), array.length]),
  };
  const json = new TextEncoder().encode(JSON.stringify(contents));
  const start = new Uint8Array(aligned(LENGTH_BYTES + json.length));
  new DataView(start.buffer).setUint32(0, json.length, true);
  start.set(json, LENGTH_BYTES);
  const pieces = arrays.flatMap(({ buffer, byteOffset, byteLength }) => [
    new Uint8Array(buffer, byteOffset, byteLength),
    new Uint8Array(aligned(byteLength) - byteLength),
  ]);
  return [start, ...pieces.filter((piece) => piece.length > 0)];
}

/** The arrays are views of `bytes`, unless it starts off a multiple of 8. */
export function unpack<Header>(bytes: Uint8Array): { header: Header; arrays: PackedArray[] } {
  const { buffer, byteOffset } = bytes.byteOffset % 8 === 0 ? bytes : new Uint8Array(bytes);
  const jsonEnd = LENGTH_BYTES + new DataView(buffer, byteOffset).getUint32(0, true);
  const contents: Contents<Header> = JSON.parse(new TextDecoder().decode(bytes.subarray(LENGTH_BYTES, jsonEnd)));
  let offset = aligned(jsonEnd);
  const arrays = contents.arrays.map(([type, length]) => {
    const start = offset;
    offset += aligned(length * ARRAY_TYPES[type].BYTES_PER_ELEMENT);
    if (offset > bytes.length) throw new Error('Packed data is cut short.');
    return new ARRAY_TYPES[type](buffer as ArrayBuffer, byteOffset + start, length);
  });
  return { header: contents.header, arrays };
}
