// The rows for screenshots.
import type { Request } from '../method.js';

export const shotRequests = {} satisfies Record<string, Request>;
