// Sends screenshots as a program would without a pool: encoded on its main thread.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { WebSocketServer } from 'ws';
import { answer, settings } from './answer.js';

const WAYS = {
  stringify: (images) =>
    JSON.stringify(images.map((image) => ({ type: 'image', data: image.toString('base64') }))),
  splice: (images) =>
    Buffer.concat([
      ...images.flatMap((image, index) => [
        Buffer.from(`${index ? ',' : '['}{"type":"image","data":"`),
        Buffer.from(image.toString('base64'), 'latin1'),
        Buffer.from('"}'),
      ]),
      Buffer.from(']'),
    ]),
};

const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', (socket) =>
  socket.on('message', async (paths) =>
    socket.send(WAYS[settings.way](await Promise.all(JSON.parse(paths).map((path) => readFile(path))))),
  ),
);
await once(server, 'listening');
answer({ url: `ws://127.0.0.1:${server.address().port}` });
