// Results and lost screenshots in words for a model. The text is never empty, which providers refuse.
import type { CallResult } from './api/calls.js';
import { clipped } from './clip.js';

export function resultText({ status, output, error, stopped }: CallResult, maxChars: number): string {
  if (status !== 'ok') {
    const running = stopped ? '' : '\nThe tool may still be running, or may have done part of its work.';
    return (
      clipped(`${error?.code ?? status}: ${error?.message ?? 'The call did not finish.'}`, maxChars) + running
    );
  }
  if (output === undefined) return 'Done, with no output.';
  return clipped(typeof output === 'string' && output.trim() ? output : JSON.stringify(output), maxChars);
}

export function lostShotsText({ dropped, expired }: { dropped: number; expired: number }): string[] {
  const some = (count: number) =>
    count === 1 ? '1 earlier screenshot is' : `${count} earlier screenshots are`;
  return [
    ...(dropped > 0 ? [`${some(dropped)} not attached: dropped to make way for newer ones.`] : []),
    ...(expired > 0 ? [`${some(expired)} not attached: expired before this request.`] : []),
  ];
}
