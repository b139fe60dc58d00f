// How the owner of a chart reports it to whoever watches the board.

export type ActorKind = 'terminal' | 'call' | 'conversation' | 'link';

export interface ActorLabel {
  kind: ActorKind;
  id: string;
  /** A short description: the shell, the tool, the subject, the peer. */
  title: string;
  session: string;
}
