// The page's frame: its header, and the view that the address names.
import { useEffect, useState } from 'preact/hooks';
import { hrefOf, useBoard, usePolled, useRoute } from './hooks.js';
import { forgetToken } from './token.js';
import { Actors } from './views/actors.js';
import { Mail } from './views/mail.js';
import { Outboxes } from './views/outboxes.js';
import { Tools } from './views/tools.js';
import { Warnings } from './views/warnings.js';

const VIEWS = { actors: 'Actors', tools: 'Tools', outboxes: 'Outboxes', mail: 'Mail', warnings: 'Warnings' };
const THEMES = ['auto', 'light', 'dark'];

function ThemeButton() {
  const [theme, setTheme] = useState(localStorage.getItem('callboard-theme') ?? 'auto');
  useEffect(() => {
    localStorage.setItem('callboard-theme', theme);
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return (
    <button
      type="button"
      class="quiet"
      onClick={() => setTheme(THEMES[(THEMES.indexOf(theme) + 1) % 3] as string)}
    >
      Theme: {theme}
    </button>
  );
}

export function App({ connected }: { connected: boolean }) {
  const board = useBoard();
  const [named = '', first, second] = useRoute();
  const view = Object.hasOwn(VIEWS, named) ? named : 'actors';
  const { value: overview, problem } = usePolled(() => board.inspector.overview(), 1000, [view]);
  const warnings = Object.values(overview?.totals.warnings ?? {}).reduce((sum, count) => sum + count, 0);
  return (
    <>
      <header>
        <img src="icon.svg" alt="" />
        <h1>Callboard</h1>
        <nav aria-label="Views">
          {Object.entries(VIEWS).map(([name, title]) => (
            <a key={name} href={hrefOf(name)} aria-current={name === view ? 'page' : undefined}>
              {title} {name === 'warnings' && warnings > 0 && <span class="badge warn">{warnings}</span>}
            </a>
          ))}
        </nav>
        <output class={`badge ${connected ? 'good' : 'bad'}`}>
          {connected ? 'connected' : 'not connected'}
        </output>
        <ThemeButton />
      </header>
      {!connected && (
        <p class="problem banner" role="alert">
          {problem ?? 'The host is not answering.'} This is its last known state.{' '}
          <button type="button" onClick={forgetToken}>
            Enter a new token
          </button>
        </p>
      )}
      {view === 'actors' && <Actors kind={first} id={second} />}
      {view === 'tools' && <Tools name={first} />}
      {view === 'outboxes' && <Outboxes />}
      {view === 'mail' && <Mail alias={first} />}
      {view === 'warnings' && <Warnings warnings={overview?.warnings} />}
    </>
  );
}
