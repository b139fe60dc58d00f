import { expect, it } from 'vitest';
import { dialled, localBoard, plane } from '../support/boards.js';
import { certificate } from '../support/certificates.js';
import { cli, cliWithHost } from '../support/cli.js';
import { take } from '../support/mail.js';
import { needs } from '../support/programs.js';
import { proxyTo } from '../support/proxy.js';

it('waits for its plane, serves it without passing the token on, and exits when it is replaced', async () => {
  const nodes = await plane();
  const proxy = Object.assign(await proxyTo(nodes), { down: true });
  const node = cli().start(['serve', '--dial', proxy.url, '--node-id', 'laptop'], {
    env: { CALLBOARD_DIAL_TOKEN: nodes.token },
  });
  await expect.poll(() => node.stderr).toContain('UNREACHABLE');
  proxy.down = false;
  const { nodeId, board } = await take(nodes.events());
  const { output } = await board.calls.start({
    tool: 'exec',
    input: { command: 'echo "<$CALLBOARD_DIAL_TOKEN>"' },
  }).result;
  expect([nodeId, output.output]).toEqual(['laptop', '<>\n']);
  await dialled(await localBoard(), nodes, 'laptop');
  expect(await node.done).toMatchObject({ code: 1, stderr: expect.stringContaining('(REPLACED)') });
});

it('says what is wrong with its options, and with its token', async () => {
  const { run } = cli();
  const { url } = await plane();
  expect((await run(['serve', '--dial', url])).stderr).toContain('--node-id');
  expect((await run(['serve', '--tls-cert', '/no/file'])).stderr).toContain('cannot be read');
  expect(await run(['serve', '--dial', url, '--node-id', 'n', '--token', 'wrong'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('(UNAUTHORIZED)'),
  });
});

it.skipIf(!needs('openssl'))('serves TLS, to its own commands and to those given the authority', async () => {
  const { certFile, keyFile } = certificate();
  const { run, server } = await cliWithHost(['--tls-cert', certFile, '--tls-key', keyFile]);
  expect((await run(['tools'])).code).toBe(0);
  const afar = (...more) => cli().run(['tools', '--url', server.url, '--token', server.token, ...more]);
  expect((await afar()).stderr).toContain('(TLS_FAILED)');
  expect((await afar('--ca', certFile)).code).toBe(0);
});
