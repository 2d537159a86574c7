import { logistic } from '../../numeric/logistic.ts';
import type { Random } from '../../numeric/random.ts';
import { allRows } from '../../numeric/row-lists.ts';
import { plusScaled, sum } from '../../numeric/vectors.ts';
import { permutation, takeRows } from '../sampling.ts';
import { Network } from './network.ts';

export interface NetworkSettings {
  readonly hidden: readonly number[];
  readonly learningRate: number;
  /** Each step also shrinks the parameters by this times the learning rate. */
  readonly weightDecay: number;
  readonly batch: number;
}

/** A negative log-likelihood, as a function of the network's output. */
export interface Likelihood {
  mean(output: number): number;
  loss(output: number, y: number): number;
  slope(output: number, y: number): number;
}

export const BERNOULLI: Likelihood = {
  mean: logistic,
  loss: (output, y) => Math.max(output, 0) + Math.log1p(Math.exp(-Math.abs(output))) - y * output,
  slope: (output, y) => logistic(output) - y,
};

export const GAMMA: Likelihood = {
  mean: Math.exp,
  loss: (output, y) => output + y * Math.exp(-output),
  slope: (output, y) => 1 - y * Math.exp(-output),
};

/** Row-major inputs. Each row's offset is added to the network's output. */
export interface Inputs {
  readonly x: Float32Array;
  readonly offsets: Float64Array;
}

export interface Examples extends Inputs {
  readonly y: Float64Array;
  readonly likelihood: Likelihood;
}

export interface TrainedNetwork {
  /** The expected response of each row. */
  predict(inputs: Inputs): Float64Array;
  readonly validationLoss: number;
  /** For each of the networks averaged. */
  readonly epochs: readonly number[];
}

interface Fold {
  readonly training: Int32Array;
  readonly validation: Int32Array;
}

const FOLDS = 5;
/** With this many rows, one network is enough. */
const ROWS_FOR_ONE = 100_000;
const MOST_EPOCHS = 200;
const PATIENCE = 5;
const STRETCHES = [1, 1.2, 1.4];
/** Small tables get smaller batches, so that an epoch has at least this many steps. */
const LEAST_STEPS = 40;
/** With fewer examples, or a rarer outcome, a network would learn individuals. Only the mean is fitted. */
const LEAST_CASES = 50;

/** Adam (Kingma and Ba, 2014) with decoupled weight decay. Each call takes one step. */
function adam({ parameters, gradient }: Network, { learningRate, weightDecay }: NetworkSettings): () => void {
  const [first, second] = [new Float64Array(parameters.length), new Float64Array(parameters.length)];
  const kept = 1 - learningRate * weightDecay;
  let steps = 0;
  return () => {
    steps++;
    const rate = (learningRate * Math.sqrt(1 - 0.999 ** steps)) / (1 - 0.9 ** steps);
    for (let i = 0; i < parameters.length; i++) {
      // The tiny terms keep an idle unit's numbers from fading into denormals, which are slow.
      first[i] = 0.9 * first[i] + 0.1 * gradient[i] + 1e-20;
      second[i] = 0.999 * second[i] + 0.001 * gradient[i] * gradient[i] + 1e-20;
      parameters[i] = kept * parameters[i] - (rate * first[i]) / (Math.sqrt(second[i]) + 1e-8);
    }
  };
}

function outputsOf(network: Network, { x, offsets }: Inputs, rows: Int32Array): Float64Array {
  const outputs = new Float64Array(rows.length);
  for (let start = 0; start < rows.length; start += network.batch) {
    network.forward(x, rows.subarray(start, start + network.batch), outputs.subarray(start));
  }
  for (let i = 0; i < rows.length; i++) outputs[i] += offsets[rows[i]];
  return outputs;
}

/** The constant whose addition to the outputs fits best, by bisection. */
function bestShift(outputs: Float64Array, { y, likelihood }: Examples): number {
  let [low, high] = [-64, 64];
  while (high - low > 1e-5) {
    const middle = (low + high) / 2;
    let slope = 0;
    for (let i = 0; i < y.length; i++) slope += likelihood.slope(outputs[i] + middle, y[i]);
    if (slope > 0) high = middle;
    else low = middle;
  }
  return low;
}

export function isLearnable({ y, likelihood }: Examples): boolean {
  const ones = sum(y);
  return (likelihood === BERNOULLI ? Math.min(ones, y.length - ones) : y.length) >= LEAST_CASES;
}

function runEpoch(network: Network, examples: Examples, rows: Int32Array, shift: number, step: () => void): void {
  for (let start = 0; start + network.batch <= rows.length; start += network.batch) {
    const batch = rows.subarray(start, start + network.batch);
    const slopes = outputsOf(network, examples, batch);
    for (let i = 0; i < batch.length; i++) {
      slopes[i] = examples.likelihood.slope(slopes[i] + shift, examples.y[batch[i]]) / batch.length;
    }
    network.backward(slopes);
    step();
  }
}

/** Keeps the epoch that does best on the `validation` rows, so it is never worse there than the constant `shift`. */
function trainMember(examples: Examples, settings: NetworkSettings, fold: Fold, shift: number, random: Random) {
  const { x, y, likelihood } = examples;
  const { training, validation } = fold;
  const batch = Math.min(settings.batch, Math.max(8, Math.floor(training.length / LEAST_STEPS)));
  const network = new Network(x.length / y.length, settings.hidden, batch, random);
  const step = adam(network, settings);
  const validate = (): number =>
    outputsOf(network, examples, validation).reduce(
      (mean, output, i) => mean + likelihood.loss(output + shift, y[validation[i]]) / validation.length,
      0,
    );

  let best = { loss: validate(), epoch: 0, parameters: network.parameters.slice() };
  let epochs = 0;
  for (const most = isLearnable(examples) ? MOST_EPOCHS : 0; epochs < Math.min(most, best.epoch + PATIENCE);) {
    runEpoch(network, examples, takeRows(training, 1, permutation(training.length, random)), shift, step);
    epochs++;
    const loss = validate();
    if (loss < best.loss) best = { loss, epoch: epochs, parameters: network.parameters.slice() };
  }
  network.parameters.set(best.parameters);
  return { network, loss: best.loss, epochs };
}

function foldOf(shuffled: Int32Array, fold: number): Fold {
  return {
    training: shuffled.filter((_, i) => i % FOLDS !== fold),
    validation: shuffled.filter((_, i) => i % FOLDS === fold),
  };
}

/**
 * Trains with early stopping, from the best constant. On few rows the stopping point is largely luck, so several
 * networks are averaged, each validated on another fold. Stopping early also biases the mean (Wüthrich, 2019) and
 * flattens the differences between risks, so a constant and a stretch are fitted at the end.
 */
export function trainNetwork(
  examples: Examples,
  settings: NetworkSettings,
  random: Random,
  mostMembers = FOLDS,
): TrainedNetwork {
  const { y, offsets, likelihood } = examples;
  const shuffled = permutation(y.length, random);
  const start = bestShift(offsets, examples);
  const count = isLearnable(examples) ? Math.min(mostMembers, Math.ceil(ROWS_FOR_ONE / y.length)) : 1;
  const members = Array.from({ length: count }, (_, fold) =>
    trainMember(examples, settings, foldOf(shuffled, fold), start, random),
  );
  function outputsFor(inputs: Inputs): Float64Array {
    const rows = allRows(inputs.offsets.length);
    const add = (mean: Float64Array, { network }: { network: Network }): Float64Array =>
      plusScaled(mean, 1 / count, outputsOf(network, inputs, rows));
    return members.reduce(add, new Float64Array(rows.length));
  }
  const stretched = (outputs: Float64Array, { offsets: given }: Inputs, stretch: number): Float64Array =>
    outputs.map((output, i) => given[i] + stretch * (output - given[i]));
  const learnt = outputsFor(examples);
  const fits = STRETCHES.map((stretch) => {
    const outputs = stretched(learnt, examples, stretch);
    const shift = bestShift(outputs, examples);
    return { stretch, shift, loss: sum(outputs.map((output, i) => likelihood.loss(output + shift, y[i]))) };
  });
  const { stretch, shift } = fits.reduce((a, b) => (b.loss < a.loss ? b : a));
  return {
    predict: (inputs) =>
      stretched(outputsFor(inputs), inputs, stretch).map((output) => likelihood.mean(output + shift)),
    validationLoss: sum(members.map(({ loss }) => loss)) / count,
    epochs: members.map(({ epochs }) => epochs),
  };
}
