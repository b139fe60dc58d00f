// `callboard serve`: its options, and what it says once the host is up.
import { type Command, Option } from 'commander';
import type { HostSettings } from '../host.js';
import { defaultDataDir, hostFileIn } from '../host-file.js';
import { absolutePath, pemFile, repeated, wholeNumber } from '../input.js';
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
    .option('--tls-cert <file>', 'serve wss:// with this PEM certificate', pemFile)
    .option('--tls-key <file>', 'and this PEM key', pemFile)
    .option(
      '--allow-host <name>',
      "a further name under which it is reached, such as a proxy's; repeatable",
      repeated,
    )
    .option('--allow-origin <origin>', 'a web origin whose pages may connect; repeatable', repeated)
    .option('--dial <url>', 'also offer this host to the control plane there')
    .option('--dial-token <token>', "the plane's token (env: CALLBOARD_DIAL_TOKEN; default: --token)")
    .option('--node-id <id>', 'the name of this host there')
    .option('--ca <file>', 'the PEM authority to trust there', pemFile)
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
      if (!options.tlsCert !== !options.tlsKey)
        command.error('error: give --tls-cert and --tls-key together.');
      if (!options.dial !== !options.nodeId) command.error('error: give --dial and --node-id together.');
      const dataDir = given.dataDir ?? defaultDataDir();
      const token = given.token ?? (process.env.CALLBOARD_TOKEN || undefined);
      const inUrl = options.dial?.includes('#token=');
      const dialToken = options.dialToken ?? (inUrl ? undefined : process.env.CALLBOARD_DIAL_TOKEN || token);
      if (options.dial && !inUrl && !dialToken)
        command.error("error: --dial needs the plane's token, as --dial-token or CALLBOARD_DIAL_TOKEN.");
      // The other terminal may not have this one's environment.
      const callboard = invocation(given.dataDir || process.env.CALLBOARD_DATA_DIR ? dataDir : undefined);
      const { runHost } = await import('../host.js');
      // Redirected, the greeting goes to a log, where the token must not.
      await runHost({ ...options, dataDir, token, dialToken, ca: given.ca }, ({ url, pageUrl, token }) =>
        options.json
          ? printJson({ url, pageUrl, token })
          : print(
              welcome(url, process.stdout.isTTY ? pageUrl : pageUrl.replace(/#.*/, ''), dataDir, callboard),
            ),
      );
    });
}
