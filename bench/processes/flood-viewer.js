// Views an endless flood while it is told to, in a process apart from the one that times keystrokes.
import { connect } from 'callboard/client';
import { viewCallboard, viewTtyd } from '../terminal-peers.js';
import { answer, settings } from './answer.js';

const board = settings.pageUrl && (await connect(settings.pageUrl));
let viewer;
let began;

answer(
  {},
  {
    async begin(script) {
      viewer = await (board ? viewCallboard(board, script) : viewTtyd(settings.url, script));
      await viewer.tally.reach(1e6);
      began = { at: performance.now(), bytes: viewer.tally.bytes };
    },
    /** Gives the flood's MB/s, once it has shown that it is still going. */
    async end() {
      const { tally } = viewer;
      if (tally.error) throw tally.error;
      await tally.reach(tally.bytes + 1e6);
      const rate = (tally.bytes - began.bytes) / (performance.now() - began.at) / 1000;
      await viewer.close();
      return rate;
    },
  },
);
