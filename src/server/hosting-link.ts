// Puts a board at the hosting end of a link, whichever end dialled.
import type { Behind } from '../client/facade/board.js';
import { Link, type LinkOptions } from '../client/link.js';
import { HostingEnd } from './hosting-end.js';

export function hostingLink(backstage: Behind, options: Omit<LinkOptions, 'backstage' | 'end'>): Link {
  const end = new HostingEnd(backstage.service, backstage.limits, (error) => link.fail(error));
  const link: Link = new Link({ ...options, backstage, end });
  return link;
}
