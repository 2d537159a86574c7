import { Arena, type KernelCode, type Pointer, type Slab } from './arena.ts';

// A kernel sees only its own memory. Copying a block's column there and back takes less time than V8 would spend on
// compiling the same loop, once in each thread.

/** An array that the kernel writes all of, so it is copied back and not there. */
interface Output {
  readonly output: ArrayBufferView;
}

export const into = (output: ArrayBufferView): Output => ({ output });

/** An array that is left out has the address 0. */
type Lent = ArrayBufferView | Output | undefined;

type Borrowing<Functions> = {
  readonly [Name in keyof Functions]: Functions[Name] extends (...values: infer Values) => infer Result
    ? (...values: { [K in keyof Values]: Values[K] extends Pointer ? Lent : Values[K] }) => Result
    : never;
};

type Call = (...values: number[]) => number;

/** A kernel may read and write this far past an array's end. */
const SLACK_BYTES = 32;

let desk: { readonly arena: Arena; room: Slab<Uint8Array> } | undefined;
const borrowers = new Map<string, unknown>();

export const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

const roomFor = (value: Lent | number): number =>
  typeof value === 'object' ? (('output' in value ? value.output : value).byteLength + SLACK_BYTES + 15) & ~15 : 0;

function lend(call: Call, values: readonly (Lent | number)[]): number {
  const own = desk as NonNullable<typeof desk>;
  let needed = 0;
  for (const value of values) needed += roomFor(value);
  if (needed > own.room.length) own.room = own.arena.allocate(Uint8Array, Math.max(needed, 2 * own.room.length));
  const { pointer, values: room } = own.room;
  let end = 0;
  const passed = values.map((value) => {
    if (typeof value !== 'object') return value ?? 0;
    if (!('output' in value)) room.set(bytesOf(value), end);
    end += roomFor(value);
    return pointer + end - roomFor(value);
  });
  const result = call(...passed);
  values.forEach((value, k) => {
    if (typeof value !== 'object' || !('output' in value)) return;
    const start = passed[k] - pointer;
    bytesOf(value.output).set(room.subarray(start, start + value.output.byteLength));
  });
  return result;
}

/** The functions of a file in kernels/, taking ordinary arrays in place of addresses. */
export function borrowing<Functions>(wasm: KernelCode<Functions>): Borrowing<Functions> {
  if (!borrowers.has(wasm)) {
    const arena = desk?.arena ?? new Arena();
    desk ??= { arena, room: arena.allocate(Uint8Array, 0) };
    const calls = Object.entries(arena.kernel(wasm) as Record<string, Call>).map(([name, call]) => [
      name,
      (...values: (Lent | number)[]) => lend(call, values),
    ]);
    borrowers.set(wasm, Object.fromEntries(calls));
  }
  return borrowers.get(wasm) as Borrowing<Functions>;
}
