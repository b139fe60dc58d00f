// A bare WebSocket client, for saying to a test's own server what the real client never would.
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';

export async function bareSocket(url, options = {}) {
  const socket = new WebSocket(url, options);
  onTestFinished(() => socket.terminate());
  const frames = [];
  socket.on('message', (data, binary) => binary || frames.push(...JSON.parse(data.toString())));
  const closed = new Promise((resolve) => socket.on('close', () => resolve(frames)));
  await once(socket, 'open');
  socket.on('error', () => {});
  return { socket, frames, closed, say: (...said) => socket.send(JSON.stringify(said)) };
}

export const hello = (token, more = {}) => ({ t: 'hello', versions: [1], token, ...more });
