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

function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

interface ArrayType<Values> {
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): Values;
}

/** A memory, with the kernels that are bound to it. */
interface Ground {
  readonly memory: WebAssembly.Memory;
  readonly kernels: Map<string, unknown>;
  /** Earlier arenas may have written up to here. */
  readonly written: number;
}

const pagesFor = (bytes: number): number => Math.min(16 + Math.ceil(bytes / PAGE_BYTES), MAX_PAGES);

/** What released arenas have left, for as long as the garbage collector lets it be. */
const vacant: WeakRef<Ground>[] = [];

/** Memory that kernels work in. It starts as zeros, costs nothing until it is touched, and is freed all at once. */
export class Arena {
  readonly memory: WebAssembly.Memory;
  private readonly ground: Ground;
  /** The compiler may keep constants of its own at the start. */
  private used = 4096;

  constructor(
    expectedBytes = 0,
    ground: Ground = {
      memory: new WebAssembly.Memory({ initial: pagesFor(expectedBytes) }),
      kernels: new Map(),
      written: 0,
    },
  ) {
    this.ground = ground;
    this.memory = ground.memory;
    this.growTo(pagesFor(expectedBytes));
  }

  /**
   * An arena to `release` after use. It takes over the memory of one that was released, as new memory is slow to
   * touch and sets off the garbage collector.
   */
  static borrow(expectedBytes = 0): Arena {
    return new Arena(expectedBytes, vacant.pop()?.deref());
  }

  /** Nothing in the arena may be used after this. */
  release(): void {
    vacant.push(new WeakRef({ ...this.ground, written: Math.max(this.ground.written, this.used) }));
  }

  /** The functions of a file in kernels/, given the `WASM` of its generated module. */
  kernel<Functions>(wasm: KernelCode<Functions>): Functions {
    const { kernels } = this.ground;
    if (!kernels.has(wasm)) {
      const module = modules.get(wasm) ?? new WebAssembly.Module(bytesOf(wasm));
      modules.set(wasm, module);
      kernels.set(wasm, new WebAssembly.Instance(module, { env: { memory: this.memory } }).exports);
    }
    return kernels.get(wasm) as Functions;
  }

  allocate<Values extends ArrayLike<number>>(type: ArrayType<Values>, length: number): Slab<Values> {
    const pointer = this.used as Pointer;
    this.used += 64 * Math.ceil((length * type.BYTES_PER_ELEMENT + SLACK_BYTES) / 64);
    const needed = Math.ceil(this.used / PAGE_BYTES);
    if (needed > MAX_PAGES)
      throw new InputError('This needs more than the 4 GiB that one thread can work in. Use fewer columns or rows.');
    if (needed > this.pages()) this.growTo(Math.min(Math.max(needed, 2 * this.pages()), MAX_PAGES));
    const stale = Math.min(this.used, this.ground.written) - pointer;
    if (stale > 0) new Uint8Array(this.memory.buffer, pointer, stale).fill(0);
    return new Slab(this.memory, type, pointer, length);
  }

  floats(length: number): Slab<Float64Array> {
    return this.allocate(Float64Array, length);
  }

  private pages(): number {
    return this.memory.buffer.byteLength / PAGE_BYTES;
  }

  private growTo(pages: number): void {
    if (pages > this.pages()) this.memory.grow(pages - this.pages());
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
