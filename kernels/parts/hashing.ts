// AssemblyScript, shared by the kernels that hash rows and texts.

const FIRST_FACTOR: u64 = (u64(0x1f83d9ab) << 32) + 0x5be0cd19;
const SECOND_FACTOR: u64 = (u64(0x510e527f) << 32) + 0x1b05688d;

/** Every bit of the word moves every bit of the result. */
export function stirred(word: u64): u64 {
  const half = (word ^ (word >> 32)) * FIRST_FACTOR;
  const whole = (half ^ (half >> 29)) * SECOND_FACTOR;
  return whole ^ (whole >> 32);
}
