// Each provider's shapes for a text block and an image block.
import type { Provider } from '../core/api/shots.js';
import type { BlockShapes } from '../core/ports/images.js';

const text = (text: string) => ({ type: 'text', text });

export const BLOCK_SHAPES: Record<Provider, BlockShapes> = {
  anthropic: {
    dataUrl: false,
    text,
    image: ({ mediaType, data }) => ({
      type: 'image',
      source: { type: 'base64', media_type: mediaType, data },
    }),
  },
  'openai-chat': {
    dataUrl: true,
    text,
    image: ({ data }) => ({ type: 'image_url', image_url: { url: data } }),
  },
  'openai-responses': {
    dataUrl: true,
    text: (text) => ({ type: 'input_text', text }),
    image: ({ data }) => ({ type: 'input_image', image_url: data, detail: 'auto' }),
  },
  gemini: {
    dataUrl: false,
    text: (text) => ({ text }),
    image: ({ mediaType, data }) => ({ inlineData: { mimeType: mediaType, data } }),
  },
  mcp: {
    dataUrl: false,
    text,
    image: ({ mediaType, data }) => ({ type: 'image', data, mimeType: mediaType }),
  },
};
