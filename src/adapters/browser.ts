// A board's one browser, started at first need, with a context for each session.
import { fileURLToPath } from 'node:url';
import type { BrowserContext, Page } from 'playwright-core';
import { abortable, ignorable, Lazy, noop } from '../core/async.js';
import { aborted, boardClosed, CallboardError, invalid, messageOf, quote } from '../core/errors.js';
import { Lanes } from '../core/lanes.js';
import type { Limits } from '../core/limits.js';
import type { BrowserOptions, Tab, TabRequest } from '../core/ports/browser.js';
import { capture, visit } from './browser-page.js';
import { type Chromium, startChromium } from './chromium.js';
import type { Environment } from './environment.js';
import type { Roots } from './roots.js';

const VIEWPORT = { width: 1280, height: 720 };

interface Seat {
  context: Lazy<BrowserContext>;
  page?: Page;
}

export class Browser {
  readonly #roots: Roots;
  readonly #environment: Environment;
  readonly #limits: Limits;
  readonly #lanes = new Lanes();
  readonly #closing = new AbortController();
  /** By session, least recently used first. */
  readonly #seats = new Map<string, Seat>();
  #chromium: Promise<Chromium> | undefined;
  /** The end of the browsers that crashed. */
  #buried: Promise<unknown> = Promise.resolve();

  constructor(roots: Roots, environment: Environment, limits: Limits) {
    this.#roots = roots;
    this.#environment = environment;
    this.#limits = limits;
  }

  useTab<T>(request: TabRequest, work: (tab: Tab) => Promise<T>): Promise<T> {
    const { session, signal } = request;
    const tab: Tab = {
      navigate: async (url) => {
        await this.#permit(url, request.options);
        const page = await this.#openPage(request);
        return visit(page, url, this.#limits, signal);
      },
      screenshot: (framing) => capture(this.#shownPage(session), framing, this.#limits, signal),
    };
    const turn = () => (signal.aborted ? Promise.reject(aborted()) : work(tab));
    return abortable(this.#lanes.run(session, turn), signal);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await (await this.#chromium?.catch(noop))?.end();
    await this.#buried;
  }

  async #permit(url: URL, { allowFile }: BrowserOptions): Promise<void> {
    if (url.protocol === 'http:' || url.protocol === 'https:') return;
    if (url.protocol !== 'file:')
      throw invalid(`The browser opens http and https URLs, not ${quote(url.href)}.`);
    if (!allowFile) {
      throw invalid(
        'This host does not open file: URLs. Serve the file over http, or have the host set browserTools({ allowFile: true }).',
      );
    }
    if (url.host)
      throw invalid(`${quote(url.href)} names a host. A local file's URL has three slashes: file:///path.`);
    await this.#roots.file(fileURLToPath(url));
  }

  #shownPage(session: string): Page {
    const seat = this.#seats.get(session);
    if (!seat?.page || seat.page.isClosed()) {
      throw new CallboardError('NO_PAGE', 'This session has no page open. Call browser_navigate first.');
    }
    this.#touch(session, seat);
    return seat.page;
  }

  async #openPage({ session, options }: TabRequest): Promise<Page> {
    const seat = this.#seats.get(session) ?? this.#newSeat(options);
    this.#touch(session, seat);
    if (seat.page && !seat.page.isClosed()) return seat.page;
    const page = await (await seat.context.get()).newPage();
    page.on('crash', () => ignorable(page.close()));
    seat.page = page;
    return page;
  }

  #touch(session: string, seat: Seat): void {
    this.#seats.delete(session);
    this.#seats.set(session, seat);
  }

  #newSeat(options: BrowserOptions): Seat {
    const { browserContexts } = this.#limits;
    if (this.#seats.size >= browserContexts) {
      const idle = [...this.#seats].find(([session]) => !this.#lanes.isBusy(session));
      if (!idle) {
        const message = `${browserContexts} sessions are using the browser (limits.browserContexts). Try again shortly.`;
        throw new CallboardError('OVERFLOW', message);
      }
      this.#seats.delete(idle[0]);
      ignorable(idle[1].context.peek().then((context) => context?.close()));
    }
    return { context: new Lazy(() => this.#newContext(options)) };
  }

  async #newContext(options: BrowserOptions): Promise<BrowserContext> {
    const { browser } = await this.#start(options);
    const context = await browser.newContext({
      viewport: options.viewport ?? VIEWPORT,
      acceptDownloads: false,
    });
    context.setDefaultTimeout(this.#limits.browserWaitMs);
    // No tool can reach a pop-up, so it would only pile up.
    context.on('page', (page) => ignorable(page.opener().then((opener) => opener && page.close())));
    // Routing also turns the HTTP cache off, so a page that was just edited is never shown stale.
    await context.route(/^file:/, (route) =>
      this.#permit(new URL(route.request().url()), options)
        .then(
          () => route.continue(),
          () => route.abort('accessdenied'),
        )
        .catch(noop),
    );
    return context;
  }

  #start({ executablePath }: BrowserOptions): Promise<Chromium> {
    const { signal } = this.#closing;
    if (signal.aborted) throw boardClosed();
    const env = this.#environment.inherited();
    this.#chromium ??= startChromium({ executablePath, env, limits: this.#limits, signal }).then(
      (chromium) => {
        chromium.browser.on('disconnected', () => {
          this.#chromium = undefined;
          this.#seats.clear();
          this.#buried = Promise.allSettled([this.#buried, chromium.end()]);
        });
        return chromium;
      },
      (thrown: unknown) => {
        this.#chromium = undefined;
        throw thrown instanceof CallboardError ? thrown : new CallboardError('NO_BROWSER', messageOf(thrown));
      },
    );
    return this.#chromium;
  }
}
