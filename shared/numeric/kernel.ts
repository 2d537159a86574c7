import { Arena } from './arena.ts';

export interface LoadedKernel<Functions> {
  readonly run: Functions;
  /** One for each length asked for, inside the kernel's memory. An array's `byteOffset` is its pointer. */
  readonly arrays: Float32Array[];
}

/** A kernel in an arena of its own. Nothing more is allocated there, so the arrays stay good. */
export function loadKernel<Functions>(wasm: string, lengths: readonly number[]): LoadedKernel<Functions> {
  const arena = new Arena();
  const slabs = lengths.map((length) => arena.allocate(Float32Array, length));
  return { run: arena.kernel<Functions>(wasm), arrays: slabs.map((slab) => slab.values) };
}

/** Kernels work on several numbers at once, so lengths are padded. */
export const roundUp = (length: number, multiple: number): number => multiple * Math.ceil(length / multiple);
