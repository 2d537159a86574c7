import { InputError } from '../errors.ts';

const PAGE_BYTES = 65_536;
const MAX_PAGES = 65_536;
/** Kernels may read and write this far past an array's end. */
const SLACK_BYTES = 64;

declare const BRAND: unique symbol;

/** A byte offset into an arena. */
export type Pointer = number & { readonly [BRAND]: 'Pointer' };

/** A kernel's WebAssembly in base 64, which carries the signatures of its functions. */
export type KernelCode<Functions> = string & { readonly [BRAND]: Functions };

const modules = new Map<string, WebAssembly.Module>();

interface ArrayType<Values> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): Values;
}

/** Memory that kernels work in. It starts as zeros, costs nothing until it is touched, and is freed all at once. */
export class Arena {
  readonly memory: WebAssembly.Memory;
  /** The compiler may keep constants of its own at the start. */
  private used = 4096;
  private readonly kernels = new Map<string, unknown>();

  constructor(expectedBytes = 0) {
    this.memory = new WebAssembly.Memory({ initial: Math.min(16 + Math.ceil(expectedBytes / PAGE_BYTES), MAX_PAGES) });
  }

  /** The functions of a file in kernels/, given the `WASM` of its generated module. */
  kernel<Functions>(wasm: KernelCode<Functions>): Functions {
    if (!this.kernels.has(wasm)) {
      const module =
        modules.get(wasm) ?? new WebAssembly.Module(Uint8Array.from(atob(wasm), (byte) => byte.charCodeAt(0)));
      modules.set(wasm, module);
      this.kernels.set(wasm, new WebAssembly.Instance(module, { env: { memory: this.memory } }).exports);
    }
    return this.kernels.get(wasm) as Functions;
  }

  allocate<Values extends ArrayLike<number>>(type: ArrayType<Values>, length: number): Slab<Values> {
    const pointer = this.used as Pointer;
    this.used += 64 * Math.ceil((length * type.BYTES_PER_ELEMENT + SLACK_BYTES) / 64);
    const [pages, needed] = [this.memory.buffer.byteLength / PAGE_BYTES, Math.ceil(this.used / PAGE_BYTES)];
    if (needed > MAX_PAGES)
      throw new InputError('This needs more than the 4 GiB that one thread can work in. Use fewer columns or rows.');
    if (needed > pages) this.memory.grow(Math.min(Math.max(needed, 2 * pages), MAX_PAGES) - pages);
    return new Slab(this.memory, type, pointer, length);
  }

  floats(length: number): Slab<Float64Array> {
    return this.allocate(Float64Array, length);
  }
}

/** An array in an arena. */
export class Slab<Values extends ArrayLike<number>> {
  readonly pointer: Pointer;
  readonly length: number;
  private readonly memory: WebAssembly.Memory;
  private readonly type: ArrayType<Values>;
  private view: Values;

  constructor(memory: WebAssembly.Memory, type: ArrayType<Values>, pointer: Pointer, length: number) {
    this.memory = memory;
    this.type = type;
    this.pointer = pointer;
    this.length = length;
    this.view = new type(memory.buffer, pointer, length);
  }

  /** Good until the arena's next allocation, which may leave it empty. */
  get values(): Values {
    if (this.view.length === 0) this.view = new this.type(this.memory.buffer, this.pointer, this.length);
    return this.view;
  }

  /** The pointer to one entry. */
  at(index: number): Pointer {
    return (this.pointer + index * this.type.BYTES_PER_ELEMENT) as Pointer;
  }
}

export type Floats = Slab<Float64Array>;
