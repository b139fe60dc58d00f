// Views an endless flood while it is told to, in a process apart from the one that times keystrokes.
import { connect } from 'callboard/client';
import { viewCallboard, viewTtyd } from '../terminal-peers.js';
import { answer, settings } from './answer.js';

const board = settings.pageUrl && (await connect(settings.pageUrl));
let viewer;

answer(
  {},
  {
    async begin(script) {
      viewer = await (board ? viewCallboard(board, script) : viewTtyd(settings.url, script));
      await viewer.tally.reach(1e6);
    },
    async end() {
      await viewer.close();
      return viewer.tally.bytes;
    },
  },
);
