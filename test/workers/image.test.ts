import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { localBoard, tempDir } from '../support/boards.js';
import { BLUE, png, RED, redOverBlue, seen, solid, WHITE } from '../support/images.js';

async function sent(bytes, limits = {}) {
  const { shots } = await localBoard({ limits });
  await shots.put('s', { bytes });
  return (await shots.drain('s')).blocks;
}
const shown = async (bytes) => Promise.all((await sent(bytes)).map((block) => block.text ?? seen(block)));
const noise = (width, height) =>
  sharp(randomBytes(width * height * 3), { raw: { width, height, channels: 3 } });
const svg = (size, body) =>
  Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="${size}" height="${size}">${body}</svg>`);
const refusal = (words) => ({ code: 'INVALID_INPUT', message: expect.stringContaining(words) });

it.each(['png', 'jpeg', 'webp', 'gif', 'avif', 'tiff'])('sends a %s as PNG or JPEG', async (format) => {
  expect(await shown(await redOverBlue(64, 64).toFormat(format).toBuffer())).toEqual([
    { format: format === 'jpeg' ? 'jpeg' : 'png', width: 64, height: 64, first: RED, last: BLUE },
  ]);
});

it.each(['png', 'jpeg', 'webp', 'gif', 'avif', 'tiff'])('refuses a %s that was cut short', async (format) => {
  const { shots } = await localBoard();
  const whole = await noise(300, 300).toFormat(format).toBuffer();
  for (const part of [0.5, 0.98]) {
    const bytes = whole.subarray(0, whole.length * part);
    await expect(shots.put('s', { bytes })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  }
});

it('shrinks a retina capture whole', async () => {
  expect(await shown(await redOverBlue(2880, 1800).png().toBuffer())).toEqual([
    { format: 'png', width: 1568, height: 980, first: RED, last: BLUE },
  ]);
});

it('cuts a very tall page into four tiles at full size, and says what is left out', async () => {
  const tile = { format: 'png', width: 1280, height: 1568, first: RED, last: RED };
  const words =
    /4 overlapping tiles above, top to bottom. The bottom 13875 of its 20000 pixels are left out.$/;
  const bytes = await redOverBlue(1280, 20_000).png().toBuffer();
  expect(await shown(bytes)).toEqual([tile, tile, tile, tile, expect.stringMatching(words)]);
});

it('turns a photograph upright before cutting it', async () => {
  const sideways = await sharp(await redOverBlue(400, 3000).png().toBuffer())
    .rotate(270)
    .png()
    .toBuffer();
  expect(await shown(await sharp(sideways).withMetadata({ orientation: 6 }).jpeg().toBuffer())).toEqual([
    { format: 'jpeg', width: 400, height: 1525, first: RED, last: BLUE },
    { format: 'jpeg', width: 400, height: 1525, first: RED, last: BLUE },
    expect.stringMatching(/400x3000 JPEG.*top to bottom.$/),
  ]);
});

it.each([
  ['black', WHITE, [0, 0, 0]],
  ['white', [51, 51, 51], WHITE],
])('lays %s on transparency over a backdrop that shows it', async (fill, first, last) => {
  const drawing = svg(40, `<rect x="20" y="20" width="20" height="20" fill="${fill}"/>`);
  for (const bytes of [drawing, await sharp(drawing).png().toBuffer()]) {
    expect(await shown(bytes)).toEqual([{ format: 'png', width: 40, height: 40, first, last }]);
  }
});

it('converts CMYK, 16 bits and grey with alpha', async () => {
  const white = () => solid(WHITE);
  for (const image of [
    white().toColourspace('cmyk').jpeg(),
    white().toColourspace('rgb16').png(),
    white().ensureAlpha().toColourspace('grey16').png(),
  ]) {
    const [block] = await sent(await image.toBuffer());
    expect(await sharp(Buffer.from(block.source.data, 'base64')).metadata()).toMatchObject({
      depth: 'uchar',
      space: 'srgb',
    });
    expect((await seen(block)).first).toEqual(WHITE);
  }
});

it.each(['gif', 'webp'])('shows the first frame of an animated %s, and says so', async (format) => {
  const frames = sharp([await png(RED), await png(BLUE)], { join: { animated: true } });
  expect(await shown(await frames.toFormat(format).toBuffer())).toEqual([
    { format: 'png', width: 40, height: 30, first: RED, last: RED },
    expect.stringContaining('Only the first of its 2 frames is shown.'),
  ]);
});

it.each([
  [{}, 3_750_000],
  [{ drainBytes: 50_000 }, 50_000],
])('keeps noise within the bytes allowed by %j', async (limits, most) => {
  const [{ source }] = await sent(await noise(1500, 1500).png().toBuffer(), limits);
  expect(source.media_type).toBe('image/jpeg');
  expect(Buffer.from(source.data, 'base64').length).toBeLessThanOrEqual(most);
});

it('refuses an image with too many pixels from its header', async () => {
  const { shots } = await localBoard();
  const bytes = await solid(RED).jpeg().toBuffer();
  const frame = bytes.indexOf(Buffer.from([0xff, 0xc0]));
  bytes.writeUInt16BE(60_000, frame + 5);
  bytes.writeUInt16BE(60_000, frame + 7);
  await expect(shots.put('s', { bytes })).rejects.toMatchObject(refusal('60000x60000 pixels'));
  await expect(shots.put('s', { bytes: svg(30_000, '') })).rejects.toMatchObject(
    refusal('limits.imagePixels'),
  );
});

it('refuses a path that is no image file, and says why', async () => {
  const { shots } = await localBoard();
  const dir = tempDir();
  execFileSync('mkfifo', [join(dir, 'fifo')]);
  writeFileSync(join(dir, 'text.png'), '<html>404</html>');
  writeFileSync(join(dir, 'empty'), '');
  writeFileSync(join(dir, 'huge'), '');
  truncateSync(join(dir, 'huge'), 2 ** 26 + 1);
  const reasons = {
    fifo: 'not a regular file',
    '.': 'not a regular file',
    'text.png': 'not an image',
    empty: 'is empty',
    huge: 'limits.imageBytes',
    missing: 'does not exist',
  };
  for (const [name, words] of Object.entries(reasons)) {
    await expect(shots.put('s', { path: join(dir, name) })).rejects.toMatchObject(refusal(words));
  }
  await expect(shots.put('s', { path: 'a.png' })).rejects.toMatchObject(refusal('must be absolute'));
});

it('works under --input-type, and a waiting shot does not keep the process alive', async () => {
  const script = `
    import { createCallboard } from ${JSON.stringify(new URL('../../dist/index.js', import.meta.url).href)};
    const board = await createCallboard();
    console.log((await board.shots.put('s', { bytes: Buffer.from(process.argv[1], 'base64') })).status);`;
  const args = ['--input-type=module', '-e', script, (await png(RED)).toString('base64')];
  expect(execFileSync(process.execPath, args, { cwd: tempDir(), encoding: 'utf8', timeout: 50_000 })).toBe(
    'queued\n',
  );
});
