// `callboard serve`: its options, and what it says once the host is up.
import { type Command, Option } from 'commander';
import type { HostSettings } from '../host.js';
import { defaultDataDir, hostFileIn } from '../host-file.js';
import { absolutePath, wholeNumber } from '../input.js';
import { invocation } from '../invocation.js';
import { print, printJson } from '../output.js';
import { hostOptionsOf, type JsonOption } from '../reach.js';

const morePaths = (typed: string, earlier: string[] = []) => [...earlier, absolutePath(typed)];

const welcome = (
  url: string,
  pageUrl: string,
  dataDir: string,
  callboard: string,
) => `Callboard is listening on ${url}
Its token is in ${hostFileIn(dataDir)}. Ctrl-C stops it.

Watch it in a browser: ${pageUrl}

Try these in another terminal, from this directory:

  ${callboard} tools
  ${callboard} call exec '{"command":"echo hello"}'
  ${callboard} term new --attach
  ${callboard} --help
`;

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('run a host with the built-in tools, until Ctrl-C')
    .option('--host <address>', 'the address to listen on (default: loopback)')
    .option('--port <port>', 'the port to listen on (default: a free one)', wholeNumber(0, 65_535))
    .option('--token <token>', 'the token that clients must give (env: CALLBOARD_TOKEN; default: a new one)')
    .option(
      '--data-dir <dir>',
      'where mail and screenshots are kept (env: CALLBOARD_DATA_DIR; default: ~/.local/state/callboard)',
      absolutePath,
    )
    .option('--root <dir>', 'start terminals and commands only inside this directory; repeatable', morePaths)
    .option(
      '--tools <file>',
      'add the array of tools that this module exports by default; repeatable',
      morePaths,
    )
    .addOption(
      new Option('--log-level <level>', 'how much to log to stderr')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .default('info'),
    )
    .option('--json', 'print { url, pageUrl, token } as the first line')
    .action(async (options: Omit<HostSettings, 'dataDir'> & JsonOption, command: Command) => {
      const given = hostOptionsOf(command);
      if (given.url)
        command.error('error: --url is for reaching a host. To run one, give --host and --port.');
      const dataDir = given.dataDir ?? defaultDataDir();
      const token = given.token ?? (process.env.CALLBOARD_TOKEN || undefined);
      // The other terminal may not have this one's environment.
      const callboard = invocation(given.dataDir || process.env.CALLBOARD_DATA_DIR ? dataDir : undefined);
      const { runHost } = await import('../host.js');
      // Redirected, the greeting goes to a log, where the token must not.
      await runHost({ ...options, dataDir, token }, ({ url, pageUrl, token }) =>
        options.json
          ? printJson({ url, pageUrl, token })
          : print(
              welcome(url, process.stdout.isTTY ? pageUrl : pageUrl.replace(/#.*/, ''), dataDir, callboard),
            ),
      );
    });
}
