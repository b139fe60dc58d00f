// One connection that carries whole messages, in order, until it breaks.

export type WireMessage = string | Uint8Array;

export interface WireListener {
  message(message: WireMessage): void;
  closed(): void;
}

export interface Wire {
  /** Replaced as the connection passes from its handshake to its link. */
  listener: WireListener | undefined;
  /** Bytes given to `send` that have not left yet. */
  readonly bufferedBytes: number;
  send(message: WireMessage): void;
  /** Lets what was sent leave first, and resolves when the connection is gone. */
  end(): Promise<void>;
  /** Cuts it at once. */
  drop(): void;
}
