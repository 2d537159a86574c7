import { Arena, type KernelCode, type Pointer } from '../numeric/arena.ts';

export interface LoadedKernel<Functions> {
  readonly run: Functions;
  /** One for each length asked for, inside the kernel's memory. */
  readonly arrays: Float32Array[];
}

/** A kernel in an arena of its own. Nothing more is allocated there, so the arrays stay good. */
export function loadKernel<Functions>(
  wasm: KernelCode<Functions>,
  lengths: readonly number[],
): LoadedKernel<Functions> {
  const arena = new Arena();
  const slabs = lengths.map((length) => arena.allocate(Float32Array, length));
  return { run: arena.kernel(wasm), arrays: slabs.map((slab) => slab.values) };
}

/** Where one of a loaded kernel's arrays starts, or one of its entries. */
export const pointerTo = ({ byteOffset }: Float32Array, entry = 0): Pointer => (byteOffset + 4 * entry) as Pointer;

/** Kernels work on several numbers at once, so lengths are padded. */
export const roundUp = (length: number, multiple: number): number => multiple * Math.ceil(length / multiple);
