// A model provider on loopback that plays a script, and refuses what the real one would.
import { json } from 'node:stream/consumers';
import sharp from 'sharp';
import { site } from './pages.js';

function check(holds, complaint) {
  if (!holds) throw new Error(complaint);
}

async function checkImages(images) {
  check(images.length <= 100, 'too many images');
  for (const { type, data } of images) {
    check(data.length <= 5_000_000, 'an image is over 5 MB');
    const { format, width, height } = await sharp(Buffer.from(data, 'base64')).metadata();
    check(type === `image/${format}`, 'an image is not of its media type');
    check(Math.max(width, height) <= (images.length > 20 ? 2000 : 8000), 'an image has too many pixels');
  }
}

function checkSchema(schema) {
  check(
    schema.type === 'object' && !schema.anyOf && !schema.oneOf && !schema.allOf,
    'a schema is no plain object',
  );
}

const blocksOf = (message) =>
  typeof message.content === 'string' ? [{ type: 'text', text: message.content }] : message.content;

const PROVIDERS = {
  anthropic: {
    path: '/v1/messages',
    /** Gives the history and its images, or throws the refusal. */
    read({ messages, tools }) {
      for (const tool of tools) checkSchema(tool.input_schema);
      const images = [];
      let asked = [];
      for (const message of messages) {
        const blocks = blocksOf(message);
        const answers = blocks.filter((block) => block.type === 'tool_result');
        check(blocks.length > 0, 'a message is empty');
        check(
          answers
            .map((block) => block.tool_use_id)
            .sort()
            .join() === asked.sort().join(),
          'a call is not answered once',
        );
        check(
          answers.every((block, at) => blocks[at] === block),
          'tool results must come first',
        );
        for (const block of blocks) {
          check((block.text ?? block.content ?? '.').trim(), 'a text is empty');
          if (block.type !== 'image') continue;
          check(message.role === 'user', 'an image is misplaced');
          images.push({ type: block.source.media_type, data: block.source.data });
        }
        asked = blocks.flatMap((block) => (block.type === 'tool_use' ? block.id : []));
      }
      check(asked.length === 0, 'a call is not answered');
      return { history: messages, images };
    },
    answer: ({ text, calls }) => ({
      type: 'message',
      role: 'assistant',
      content: text ? [{ type: 'text', text }] : calls.map((call) => ({ type: 'tool_use', ...call })),
    }),
  },
  openai: {
    path: '/responses',
    read({ input, tools }) {
      for (const tool of tools) checkSchema(tool.parameters);
      const images = [];
      const asked = new Set();
      for (const item of input) {
        if (item.type === 'function_call') asked.add(item.call_id);
        else if (item.type === 'function_call_output')
          check(asked.delete(item.call_id) && item.output, 'an answer has no call');
        else {
          check(asked.size === 0, 'a message comes between a call and its answer');
          for (const block of blocksOf(item)) {
            check((block.text ?? '.').trim(), 'a text is empty');
            if (block.type !== 'input_image') continue;
            check(item.role === 'user', 'an image is misplaced');
            const [, type, data] = /^data:(.+?);base64,(.+)$/.exec(block.image_url);
            images.push({ type, data });
          }
        }
      }
      check(asked.size === 0, 'a call is not answered');
      return { history: input, images };
    },
    answer: ({ text, calls }) => ({
      object: 'response',
      output: text
        ? [{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }]
        : calls.map(({ id, name, input }) => ({
            type: 'function_call',
            call_id: id,
            name,
            arguments: JSON.stringify(input),
          })),
    }),
  },
};

/** Each step is `{ text }`, `{ calls: [[name, input]] }` or `{ fail: status }`. */
export async function scriptedModel(provider, script) {
  const { path, read, answer } = PROVIDERS[provider];
  const requests = [];
  const refusals = [];
  const steps = [...script];
  async function play(request, response) {
    const send = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    try {
      const { history, images } = read(await json(request));
      check(Number(request.headers['content-length']) <= 20_000_000, 'the request is too large');
      await checkImages(images);
      requests.push({ history: history.map((item) => JSON.stringify(item)), images: images.length });
      const { fail, text, calls = [] } = steps.shift();
      if (fail) return send(fail, { error: { message: 'Overloaded.' } });
      send(
        200,
        answer({
          text,
          calls: calls.map(([name, input], at) => ({ id: `call_${requests.length}_${at}`, name, input })),
        }),
      );
    } catch (error) {
      refusals.push(error.message);
      send(400, { error: { message: error.message } });
    }
  }
  const origin = await site({ [path]: play });
  return { origin, url: origin + path, requests, refusals };
}
