// The same two tools on the MCP SDK, over stdio.
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

serveStdio(() => {
  const server = new McpServer({ name: 'peer', version: '1' });
  server.registerTool('echo', { inputSchema: z.object({ text: z.string() }) }, ({ text }) => ({
    content: [{ type: 'text', text }],
  }));
  server.registerTool(
    'stream',
    { inputSchema: z.object({ count: z.int(), text: z.string() }) },
    async ({ count, text }, { mcpReq }) => {
      for (let progress = 1; progress <= count; progress++) {
        await mcpReq.notify({
          method: 'notifications/progress',
          params: { progressToken: mcpReq._meta.progressToken, progress, message: text },
        });
      }
      // The client forgets a request's progress once it has the result, even what came before it.
      await new Promise((resolve) => setTimeout(resolve, 500));
      return { content: [] };
    },
  );
  return server;
});
