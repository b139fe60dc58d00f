// The rows for mail.
import type { Request, StreamMethod } from '../method.js';

export const mailRequests = {} satisfies Record<string, Request>;

export const mailStreams = {} satisfies Record<string, StreamMethod>;
