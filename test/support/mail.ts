// The cast of the mail tests, and short ways to look at their mail.

export async function withCast(board) {
  await board.mail.register({ name: 'Ada', kind: 'human' });
  for (const name of ['coder', 'reviewer']) await board.mail.register({ name, kind: 'agent' });
  return board.mail;
}

export const take = async (receiver) => (await receiver.next()).value;

export const bodies = (messages) => messages.map((message) => message.body);

export const refusal = (promise) =>
  promise.then(
    (value) => ({ resolved: value }),
    ({ code, message }) => ({ code, message }),
  );

export const codeOf = async (promise) => (await refusal(promise)).code;

export const range = (length) => Array.from({ length }, (_, index) => index);
