// How the owner of a chart reports it to whoever watches the board.
import type { ActorSummary, CallNotes } from '../api/inspector.js';

export interface ActorLabel extends Pick<ActorSummary, 'kind' | 'id' | 'title' | 'session'> {
  notes?: { seal: CallNotes['seal']; read(): CallNotes };
}
