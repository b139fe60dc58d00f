// The least that a Node program can do between a WebSocket and a PTY, in ttyd's protocol.
import { once } from 'node:events';
import { spawn } from 'node-pty';
import { WebSocketServer } from 'ws';
import { answer } from './answer.js';

// Each connection runs the script in its URL, so the port is guarded by a path that nobody can guess.
const path = `/${crypto.randomUUID()}`;
const OUTPUT = Buffer.from('0');

const server = new WebSocketServer({ host: '127.0.0.1', port: 0, path }).on(
  'connection',
  (socket, { url }) => {
    const pty = spawn('/bin/sh', ['-c', new URL(url, 'ws://host').searchParams.get('arg')], {
      encoding: null,
    });
    pty.onData((bytes) => socket.send(Buffer.concat([OUTPUT, bytes])));
    socket.on('message', (message) => message[0] === OUTPUT[0] && pty.write(message.subarray(1)));
    // Closing its side hangs the program up.
    socket.on('close', () => pty.destroy());
  },
);
await once(server, 'listening');
answer({ url: `ws://127.0.0.1:${server.address().port}${path}` });
