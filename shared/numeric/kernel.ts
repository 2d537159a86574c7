const PAGE_BYTES = 65_536;
/** The compiler may keep constants of its own at the start of memory. */
const RESERVED_BYTES = 4096;

const modules = new Map<string, WebAssembly.Module>();

export interface Kernel<Exports> {
  readonly run: Exports;
  /** One for each length asked for, inside the kernel's memory. An array's `byteOffset` is its pointer. */
  readonly arrays: Float32Array[];
}

/** A fresh instance of a kernel from kernels/, given the `WASM` of its generated module. */
export function loadKernel<Exports>(wasm: string, lengths: readonly number[]): Kernel<Exports> {
  const module = modules.get(wasm) ?? new WebAssembly.Module(Buffer.from(wasm, 'base64'));
  modules.set(wasm, module);
  const starts = [RESERVED_BYTES];
  for (const length of lengths) starts.push(starts[starts.length - 1] + 64 * Math.ceil(length / 16));
  const memory = new WebAssembly.Memory({ initial: Math.ceil(starts[lengths.length] / PAGE_BYTES) });
  return {
    run: new WebAssembly.Instance(module, { env: { memory } }).exports as Exports,
    arrays: lengths.map((length, i) => new Float32Array(memory.buffer, starts[i], length)),
  };
}

/** Kernels work on several numbers at once, so lengths are padded. */
export const roundUp = (length: number, multiple: number): number => multiple * Math.ceil(length / multiple);
