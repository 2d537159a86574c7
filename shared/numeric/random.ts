import { mix } from './hash.ts';

export interface Random {
  /** In (0, 1). */
  uniform(): number;
  normal(): number;
  /** A whole number from 0 up to, but without, `count`. */
  below(count: number): number;
}

/** A small fast counting generator (sfc32): the same seed gives the same numbers everywhere. */
export function seededRandom(seed: number): Random {
  const state = Int32Array.of(mix(seed + 1), mix(Math.floor(seed / 2 ** 32) + 2), mix(~seed), 1);

  function uniform(): number {
    const word = (state[0] + state[1] + state[3]++) | 0;
    state[0] = state[1] ^ (state[1] >>> 9);
    state[1] = state[2] + (state[2] << 3);
    state[2] = ((state[2] << 21) | (state[2] >>> 11)) + word;
    return ((word >>> 0) + 0.5) / 2 ** 32;
  }

  for (let i = 0; i < 12; i++) uniform();
  return {
    uniform,
    normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()),
    below: (count) => Math.floor(uniform() * count),
  };
}

export function poisson(random: Random, mean: number): number {
  if (mean > 200) return Math.round(mean + Math.sqrt(mean) * random.normal());
  let count = 0;
  for (let product = random.uniform() * Math.exp(mean); product > 1; product *= random.uniform()) count++;
  return count;
}
