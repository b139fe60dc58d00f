// The latest of what the host has dropped or held, and why.
import type { Overview } from '../../client/index.js';
import { hrefOf, useActors } from '../hooks.js';
import { Empty, Time } from '../parts/common.js';

export function Warnings({ warnings }: { warnings: Overview['warnings'] | undefined }) {
  const { byKey } = useActors();
  if (!warnings) return null;
  if (warnings.length === 0) {
    return (
      <Empty title="No warnings">
        Late events, lagging viewers, lost screenshots and held mail would be listed here.
      </Empty>
    );
  }
  function subjectOf(id: string): string {
    const kind = ['call', 'terminal', 'conversation'].find((each) => byKey.has(`${each}/${id}`));
    return kind ? hrefOf('actors', kind, id) : '';
  }
  return (
    <main>
      <article>
        <ol class="card warnings">
          {warnings.toReversed().map(({ at, id, code, message }, index) => {
            const href = code.startsWith('SHOT_') ? hrefOf('outboxes') : subjectOf(id);
            return (
              <li key={index}>
                <Time at={at} />
                <span class="badge warn">{code}</span>
                {href ? <a href={href}>{id}</a> : <span>{id}</span>}
                <span>{message}</span>
              </li>
            );
          })}
        </ol>
      </article>
    </main>
  );
}
