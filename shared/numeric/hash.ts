/** Scrambles a 32-bit word so that every input bit moves every output bit. */
export function mix(word: number): number {
  let h = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return h ^ (h >>> 16);
}

/** A fixed, uniform-looking number in [0, 1) for each integer. */
export function unitHash(word: number): number {
  return (mix(word + 0x9e3779b9) >>> 0) / 2 ** 32;
}

/** A 32-bit hash of a text. Different seeds give unrelated hashes. */
export function hashText(text: string, seed = 0): number {
  let hash = mix(seed + text.length);
  for (let i = 0; i < text.length; i++) hash = mix(hash + text.charCodeAt(i) + 0x9e3779b9);
  return hash;
}

export function toHex(...words: number[]): string {
  return words.map((word) => (word >>> 0).toString(16).padStart(8, '0')).join('');
}
