// Makes images for tests, and reads them back out of content blocks.
import sharp from 'sharp';

export const RED = [255, 0, 0];
export const GREEN = [0, 255, 0];
export const BLUE = [0, 0, 255];
export const WHITE = [255, 255, 255];

export const solid = ([r, g, b], width = 40, height = 30) =>
  sharp({ create: { width, height, channels: 3, background: { r, g, b } } });

export const png = (colour, width?, height?) => solid(colour, width, height).png().toBuffer();

/** Red, with blue below. */
export const redOverBlue = (width, height) =>
  solid(RED, width, height / 2).extend({ bottom: height / 2, background: '#00f' });

/** An Anthropic block's image: its real type and size, and its colours to the nearest fifth. */
export async function seen(block) {
  const image = sharp(Buffer.from(block.source.data, 'base64'));
  const { format, width, height } = await image.metadata();
  if (block.source.media_type !== `image/${format}`)
    throw new Error(`A ${format} is sent under another type.`);
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  const at = (x, y) => {
    const start = (y * width + x) * info.channels;
    return [...data.subarray(start, start + 3)].map((value) => Math.round(value / 51) * 51);
  };
  return { format, width, height, first: at(0, 0), last: at(width - 1, height - 1) };
}

export const coloursOf = ({ blocks }) => Promise.all(blocks.map(async (block) => (await seen(block)).first));
