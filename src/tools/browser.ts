// The built-in tools that drive a session's own page.
import { z } from 'zod';
import { invalid } from '../core/errors.js';
import type { BrowserOptions, Tab } from '../core/ports/browser.js';
import { defineTool, describeIssues, type Tool, type ToolContext } from '../core/tool.js';
import { hostOf } from '../core/tool-host.js';
import { readUrl } from './browser-url.js';

const side = z.int().min(1).max(8192);
const settings = z.strictObject({
  executablePath: z.string().optional(),
  allowFile: z.boolean().optional(),
  viewport: z.object({ width: side, height: side }).optional(),
});

/** `browser_navigate` and `browser_screenshot`. The browser starts at the first call. */
export function browserTools(given: BrowserOptions = {}): Tool[] {
  const { data: options, error } = settings.safeParse(given);
  if (error) throw invalid(`Invalid options for browserTools. ${describeIssues(error.issues)}.`);

  const useTab = <T>(ctx: ToolContext, work: (tab: Tab) => Promise<T>) =>
    hostOf(ctx).useTab({ session: ctx.session.trim(), options, signal: ctx.signal }, work);

  const navigate = defineTool({
    name: 'browser_navigate',
    description:
      'Opens a URL in your browser page and waits for it to load. Returns the final URL, the title and the HTTP status. Cookies last between calls.',
    input: z.object({
      url: z
        .string()
        .max(65_536)
        .describe(options.allowFile ? 'An http, https or file URL.' : 'An http or https URL.'),
    }),
    run(input, ctx) {
      const url = readUrl(input.url);
      return useTab(ctx, (tab) => tab.navigate(url));
    },
  });

  const screenshot = defineTool({
    name: 'browser_screenshot',
    description:
      'Takes a picture of the page that browser_navigate opened: the viewport, the full page or one element. It is saved at `path`. When `turnAttachment` is "queued" or "outbox-full", you are shown it in your next turn.',
    input: z.object({
      fullPage: z.boolean().nullish().describe('Capture the whole page instead of the viewport.'),
      selector: z
        .string()
        .max(4096)
        .nullish()
        .describe('A CSS selector: capture only this element. Overrides fullPage.'),
    }),
    run: (input, ctx) =>
      useTab(ctx, async (tab) => {
        const framing = { fullPage: input.fullPage ?? false, selector: input.selector?.trim() };
        const { png, ...about } = await tab.screenshot(framing);
        // The picture of a cancelled call must not turn up in the next request.
        ctx.signal.throwIfAborted();
        const { path, status } = await ctx.board.shots.put(ctx.session, { bytes: png, origin: about.url });
        return { path, turnAttachment: status, ...about };
      }),
  });

  return [navigate, screenshot] as Tool[];
}
