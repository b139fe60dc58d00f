import { expect, test } from 'vitest';
import { collect, onEveryTransport } from '../support/boards.js';
import { bodies, codeOf, range, take, withCast } from '../support/mail.js';

onEveryTransport('delivering mail', (setUp) => {
  async function office(options) {
    const made = await setUp(options);
    const mail = await withCast(made.board);
    const send = (alias, body, from = 'Ada', to = 'coder') =>
      mail.send({ from, to, alias, body, workspace: `/${alias}` });
    return { ...made, mail, send };
  }

  test('a conversation waits for its ack, and others go on', async () => {
    const { mail, send } = await office();
    const inbox = mail.receive('coder');
    const waiting = take(inbox);
    for (const body of ['a1', 'a2', 'b1']) await send(body[0], body);
    const first = await waiting;
    const second = await take(inbox);
    const third = take(inbox);
    await first.ack();
    expect(bodies([first, second, await third])).toEqual(['a1', 'b1', 'a2']);
  });

  test('a receiver takes nothing that it has not asked for', async () => {
    const { mail, send, another } = await office();
    for (const alias of ['a', 'b']) await send(alias, alias);
    mail.receive('coder');
    expect((await take(mail.receive('coder'))).body).toBe('a');
    expect((await take((await another()).mail.receive('coder'))).body).toBe('b');
  });

  test('competing receivers get each message once, in order within its conversation', async () => {
    const { send, another } = await office();
    const got = { a: [], b: [], c: [] };
    const done = new AbortController();
    let count = 0;
    const workers = range(4).map(async () => {
      for await (const delivery of (await another()).mail.receive('coder', { signal: done.signal })) {
        got[delivery.conversation].push(Number(delivery.body));
        await delivery.ack();
        if (++count === 90) done.abort();
      }
    });
    await Promise.all(range(30).flatMap((n) => Object.keys(got).map((alias) => send(alias, `${n}`))));
    await Promise.all(workers);
    expect(got).toEqual({ a: range(30), b: range(30), c: range(30) });
  });

  test('leaving the loop gives mail back, and an ack still works afterwards', async () => {
    const { mail, send } = await office();
    await send('a', 'a1');
    const seen = [];
    for (const _ of range(2)) {
      for await (const delivery of mail.receive('coder')) {
        seen.push(delivery);
        break;
      }
    }
    expect(bodies(seen)).toEqual(['a1', 'a1']);
    await seen[0].ack();
    await seen[1].ack();
    await seen[1].release();
    expect(await mail.pending({ name: 'coder' })).toEqual([]);
  });

  test('an old release does not take mail from its new receiver', async () => {
    const { mail, send } = await office();
    await send('a', 'a1');
    const old = await take(mail.receive('coder'));
    await old.release();
    expect((await take(mail.receive('coder'))).body).toBe('a1');
    await old.release();
    await send('b', 'b1');
    expect((await take(mail.receive('coder'))).body).toBe('b1');
  });

  test('a message that is always released starves neither the event loop nor other conversations', async () => {
    const { mail, send } = await office();
    await send('a', 'poison');
    const sends = [];
    for await (const delivery of mail.receive('coder')) {
      if (delivery.body === 'good') break;
      if (sends.length === 0) sends.push(send('b', 'good'));
      await delivery.release();
    }
    expect(bodies(await mail.pending({ name: 'coder' }))).toEqual(['poison', 'good']);
  });

  test('a receiver at its limit of leases gets more when it settles one', async () => {
    const { mail, send } = await office({ limits: { leasesPerReceiver: 1 } });
    for (const alias of ['a', 'b', 'c']) await send(alias, alias);
    const inbox = mail.receive('coder');
    const first = await take(inbox);
    const second = take(inbox);
    expect((await take(mail.receive('coder'))).body).toBe('b');
    await first.ack();
    expect((await second).body).toBe('c');
  });

  test('receive and wait take filters, and wait consumes nothing', async () => {
    const { mail, send } = await office();
    const stop = new AbortController();
    const never = codeOf(mail.wait({ name: 'coder', conversation: 'z' }, { signal: stop.signal }));
    const waited = mail.wait({ name: 'CODER', workspace: '/b/' });
    const early = take(mail.receive('coder', { conversation: 'c' }));
    for (const alias of ['a', 'b', 'c']) await send(alias, alias);
    await waited;
    expect(bodies([await take(mail.receive('coder', { workspace: '/b' })), await early])).toEqual(['b', 'c']);
    stop.abort();
    expect(await never).toBe('CANCELLED');
    expect(await codeOf(collect(mail.receive('codr')))).toBe('NO_RECIPIENT');
    expect(await codeOf(mail.wait({ name: 'codr' }))).toBe('NO_RECIPIENT');
  });

  test('two agents that answer each other for ever end up held', async () => {
    const { board, mail, send } = await office();
    const events = await board.watch();
    const held = new AbortController();
    const statuses = [(await send('loop', 'hi', 'reviewer')).status];
    await Promise.all(
      ['coder', 'reviewer'].map(async (from) => {
        for await (const delivery of mail.receive(from, { signal: held.signal })) {
          await delivery.ack();
          const { status } = await mail.send({ from, to: delivery.replyAddress, body: 'no, you' });
          statuses.push(status);
          if (status === 'held') held.abort();
        }
      }),
    );
    expect(statuses).toEqual([...Array(20).fill('queued'), 'held']);
    const seen = [await take(events), await take(events), await take(events)];
    expect(seen.map((event) => event.state ?? event.code).sort()).toEqual([
      'CONVERSATION_HELD',
      'held',
      'open',
    ]);
    expect(await mail.pending({ name: 'coder' })).toEqual([]);
    expect(await mail.conversations()).toMatchObject([{ state: 'held', messages: 21 }]);
  });

  test.each(['a human', 'resume'])(
    '%s releases held mail in order, and the count starts again',
    async (who) => {
      const { mail, send } = await office({ limits: { agentMessagesInARow: 2 } });
      const chat = async (...texts) =>
        (
          await Promise.all(
            texts.map((body) => send('a', body, 'reviewer', body === 'fyi' ? 'Ada' : 'coder')),
          )
        ).map(({ status }) => status);
      expect(await chat('1', 'fyi', '2', '3', '4')).toEqual(['queued', 'queued', 'queued', 'held', 'held']);
      const inbox = mail.receive('coder');
      const read = async () => {
        const delivery = await take(inbox);
        await delivery.ack();
        return delivery.body;
      };
      expect([await read(), await read()]).toEqual(['1', '2']);
      expect(await mail.pending({ name: 'coder' })).toEqual([]);
      const waiting = read();
      if (who === 'resume') expect((await mail.resume('a')).state).toBe('open');
      else await send('a', 'go on', 'Ada', 'reviewer');
      expect([await waiting, await read()]).toEqual(['3', '4']);
      expect(await chat('5', '6', '7')).toEqual(['queued', 'queued', 'held']);
    },
  );
});
