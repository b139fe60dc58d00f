// A terminal's pane, its facts, and the way to close it.
import { useState } from 'preact/hooks';
import { useAction, useBoard, usePolled } from '../hooks.js';
import { Card, Facts, Problem } from '../parts/common.js';
import { TerminalPane } from '../parts/terminal-pane.js';

export function TerminalPanel({ id, state, focus }: { id: string; state: string; focus: boolean }) {
  const { terminals } = useBoard();
  const { value: info } = usePolled(() => terminals.get(id), 500, [state]);
  const { problem, attempt } = useAction();
  const [fit, setFit] = useState(false);
  if (!info) return null;

  async function close(): Promise<void> {
    const busy = (await terminals.get(id))?.foreground;
    if (!busy || confirm('A job is running in this terminal. End it and close the terminal?'))
      await terminals.close(id);
  }
  const controls = (
    <>
      <small>Ctrl-] leaves the pane</small>
      <label class="check">
        <input type="checkbox" checked={fit} onChange={() => setFit(!fit)} /> Resize to fit
      </label>
      <button type="button" class="danger" onClick={() => attempt(close)}>
        Close terminal
      </button>
    </>
  );
  return (
    <Card title="Terminal" aside={controls}>
      <Problem text={problem} />
      <TerminalPane id={id} fit={fit} focus={focus} />
      <Facts
        of={{
          viewers: info.attached,
          size: `${info.cols}×${info.rows}`,
          foreground: info.exitCode === null ? (info.foreground ? 'a job' : 'the shell') : undefined,
          'exit code': info.exitCode ?? undefined,
          pid: info.pid,
          printed: `${info.bytesOut.toLocaleString()} bytes`,
          'started in': info.cwd,
        }}
      />
    </Card>
  );
}
