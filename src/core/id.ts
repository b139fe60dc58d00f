// Random ids that are short enough to type and safe in a URL, a file name or a shell word.

/** Lower case without i, l, o and u, which are misread. */
const DIGITS = '0123456789abcdefghjkmnpqrstvwxyz';

/** Drawn in bulk, because each call to the system's generator costs microseconds. */
const pool = new Uint8Array(4096);
let left = 0;

/** Each digit holds five random bits. */
export function randomDigits(length: number): string {
  let digits = '';
  while (digits.length < length) {
    if (left === 0) left = crypto.getRandomValues(pool).length;
    digits += DIGITS[(pool[--left] as number) % DIGITS.length];
  }
  return digits;
}

export const newId = (prefix: string, length = 20) => `${prefix}_${randomDigits(length)}`;
