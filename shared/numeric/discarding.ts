/**
 * Frees the memory of arrays that are done with, and leaves them empty. V8 collects a thread's whole heap for each
 * 64 MB of typed arrays, which a step that streams blocks would otherwise reach several times a second.
 *
 * An array that starts further into its buffer is a view of another's, such as a packed block's, and is left alone.
 */
export function discard(...arrays: (ArrayBufferView | undefined)[]): void {
  for (const array of arrays)
    if (array?.byteOffset === 0 && array.byteLength > 0 && array.buffer instanceof ArrayBuffer)
      array.buffer.transfer(0);
}
