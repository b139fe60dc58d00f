// `board.turns`, on top of a service.
import type { Turn, TurnOptions, TurnProvider, Turns } from '../../core/api/turns.js';
import { noop } from '../../core/async.js';
import { type CallboardError, turnExpired } from '../../core/errors.js';
import type { Service } from '../../protocol/table.js';
import { withText } from './shots.js';

export function turnsOf(service: Service): Turns {
  return {
    async prepare<P extends TurnProvider>(options: TurnOptions<P>): Promise<Turn<P>> {
      const stream = service.open('turns.prepare', options);
      const { messages, sent } = await stream.opened;
      let over = false;
      let committed: Promise<void> | undefined;
      const end = () => {
        over = true;
        return stream.close();
      };
      stream.next().then(end, end);

      async function commit(): Promise<void> {
        if (over) throw turnExpired();
        try {
          await stream.send('commit', {});
        } catch (error) {
          throw (error as CallboardError).code === 'CLOSED' ? turnExpired() : error;
        } finally {
          void end();
        }
      }
      const release = () => committed?.catch(noop) ?? end();

      return {
        messages: withText(messages) as Turn<P>['messages'],
        sent,
        commit: () => (committed ??= commit()),
        release,
        [Symbol.asyncDispose]: release,
      };
    },
  };
}
