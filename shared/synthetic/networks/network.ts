import { type Kernel as DenseKernel, WASM } from '../../numeric/dense.generated.ts';
import type { Random } from '../../numeric/random.ts';
import { loadKernel, pointerTo, roundUp } from '../loaded-kernel.ts';

/** The kernel's tile is this wide, so the one output has idle units beside it. */
const TILE = 8;

/** A feedforward network with ReLU hidden layers and one linear output, worked a batch of rows at a time. */
export class Network {
  readonly batch: number;
  /** Layer by layer: a row of weights for each of its inputs, then a row of biases. */
  readonly parameters: Float32Array;
  readonly gradient: Float32Array;
  readonly #inputs: number;
  readonly #widths: number[];
  readonly #starts: number[] = [0];
  readonly #kernel: DenseKernel;
  readonly #transposed: Float32Array;
  readonly #activations: Float32Array[];
  readonly #slopes: Float32Array[];

  /** The output starts at 0 for every input. */
  constructor(inputs: number, hidden: readonly number[], batch: number, random: Random) {
    const widths = [inputs, ...hidden, 1].map((width) => roundUp(width, TILE));
    for (let l = 1; l < widths.length; l++) this.#starts.push(this.#starts[l - 1] + (widths[l - 1] + 1) * widths[l]);
    const size = this.#starts[widths.length - 1];
    this.batch = roundUp(batch, 4);
    const layers = widths.map((width) => this.batch * width);
    const { run, arrays } = loadKernel(WASM, [size, size, size, ...layers, ...layers]);
    [this.parameters, this.gradient, this.#transposed] = arrays;
    this.#activations = arrays.slice(3, 3 + widths.length);
    this.#slopes = arrays.slice(3 + widths.length);
    [this.#inputs, this.#widths, this.#kernel] = [inputs, widths, run];
    for (let l = 0; l < hidden.length; l++) {
      for (let i = this.#starts[l]; i < this.#biasStart(l); i++) {
        this.parameters[i] = random.normal() / Math.sqrt(widths[l]);
      }
    }
  }

  /** Writes the outputs for at most `batch` rows of the row-major `x` to the start of `outputs`. */
  forward(x: Float32Array, rows: Int32Array, outputs: Float64Array): void {
    const [widths, inputs, first] = [this.#widths, this.#inputs, this.#activations[0]];
    const last = widths.length - 1;
    for (let i = 0; i < rows.length; i++) {
      first.set(x.subarray(rows[i] * inputs, (rows[i] + 1) * inputs), i * widths[0]);
    }
    for (let l = 0; l < last; l++) {
      const [from, to] = [pointerTo(this.#activations[l]), pointerTo(this.#activations[l + 1])];
      this.#kernel.multiply(
        to,
        from,
        widths[l],
        1,
        pointerTo(this.parameters, this.#starts[l]),
        this.batch,
        widths[l],
        widths[l + 1],
      );
      this.#kernel.activate(
        to,
        pointerTo(this.parameters, this.#biasStart(l)),
        this.batch,
        widths[l + 1],
        l + 1 < last ? 0 : -Infinity,
      );
    }
    for (let i = 0; i < rows.length; i++) outputs[i] = this.#activations[last][i * TILE];
  }

  /** Sets `gradient`, given the loss's derivative by each output of the last `forward`. */
  backward(outputSlopes: Float64Array): void {
    const last = this.#widths.length - 1;
    for (let i = 0; i < this.batch; i++) this.#slopes[last][i * TILE] = i < outputSlopes.length ? outputSlopes[i] : 0;
    for (let l = last - 1; l >= 0; l--) {
      const [inputs, units, slopes] = [this.#widths[l], this.#widths[l + 1], this.#slopes[l + 1]];
      const [weights, below] = [pointerTo(this.gradient, this.#starts[l]), pointerTo(this.#activations[l])];
      this.#kernel.multiply(weights, below, 1, inputs, pointerTo(slopes), inputs, this.batch, units);
      const biases = this.gradient.subarray(this.#biasStart(l), this.#starts[l + 1]).fill(0);
      for (let at = 0; at < slopes.length; at += units) for (let j = 0; j < units; j++) biases[j] += slopes[at + j];
      if (l > 0) this.#passDown(l);
    }
  }

  #passDown(l: number): void {
    const [inputs, units, start] = [this.#widths[l], this.#widths[l + 1], this.#starts[l]];
    for (let i = 0; i < inputs; i++) {
      for (let j = 0; j < units; j++) this.#transposed[j * inputs + i] = this.parameters[start + i * units + j];
    }
    const [lower, upper] = [pointerTo(this.#slopes[l]), pointerTo(this.#slopes[l + 1])];
    this.#kernel.multiply(lower, upper, units, 1, pointerTo(this.#transposed), this.batch, units, inputs);
    this.#kernel.gate(lower, pointerTo(this.#activations[l]), this.batch * inputs);
  }

  #biasStart(layer: number): number {
    return this.#starts[layer + 1] - this.#widths[layer + 1];
  }
}
