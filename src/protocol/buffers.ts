// Reuses the buffers of large binary messages. A flood would otherwise spend its time collecting them.
import { PIECE_BYTES, PIECE_HEADER_BYTES } from './binary.js';
import type { Wire } from './wire.js';

const BUFFER_BYTES = PIECE_HEADER_BYTES + PIECE_BYTES;
/** Below this, a new one is cheap. */
const LARGE_BYTES = 16 * 1024;
const MOST_SPARE = 16;

const spare: ArrayBufferLike[] = [];

/** Its content is whatever was there before. On a wire that is behind, it would pin more than the limits count. */
export function takeBuffer(length: number, wire: Wire): Uint8Array {
  if (length < LARGE_BYTES || length > BUFFER_BYTES || wire.bufferedBytes > 0) return new Uint8Array(length);
  return new Uint8Array(spare.pop() ?? new ArrayBuffer(BUFFER_BYTES), 0, length);
}

export function returnBuffer({ buffer }: Uint8Array): void {
  if (buffer.byteLength === BUFFER_BYTES && spare.length < MOST_SPARE) spare.push(buffer);
}
