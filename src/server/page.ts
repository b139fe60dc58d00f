// Serves the inspector's files. They hold no data, so they need no token.
import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { Route } from './listener.js';

/** The nonce is for the style sheets that xterm.js makes as it runs. */
const policy = (nonce: string) =>
  [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');

const file = (name: string, type: string): Route => ({
  open: true,
  async handle(_, response) {
    const text = await readFile(new URL(`../../dist/page/${name}`, import.meta.url), 'utf8');
    const nonce = randomUUID();
    response.writeHead(200, {
      'content-type': `${type}; charset=utf-8`,
      'content-security-policy': policy(nonce),
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    });
    response.end(type === 'text/html' ? text.replace('%NONCE%', nonce) : text);
  },
});

export const pageRoutes: Record<string, Route> = {
  '/': file('index.html', 'text/html'),
  '/page.js': file('page.js', 'text/javascript'),
  '/page.css': file('page.css', 'text/css'),
  '/icon.svg': file('icon.svg', 'image/svg+xml'),
};
