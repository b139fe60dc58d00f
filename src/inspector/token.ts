// Keeps the token out of the address bar and off the disk: in this tab, and by asking the page's other tabs.

const KEY = 'callboard-token';
const ANSWER_MS = 200;
const tabs = new BroadcastChannel(KEY);

export function keepToken(token: string): void {
  sessionStorage.setItem(KEY, token);
  tabs.onmessage = ({ data }) => data === null && tabs.postMessage(token);
}

export function forgetToken(): void {
  sessionStorage.setItem(KEY, '');
  location.reload();
}

function askOtherTabs(): Promise<string | undefined> {
  return new Promise((resolve) => {
    tabs.onmessage = ({ data }) => data && resolve(data);
    tabs.postMessage(null);
    setTimeout(resolve, ANSWER_MS);
  });
}

/** Takes a whole page URL as well as a bare token. */
export const tokenIn = (text: string) => new URLSearchParams(text.replace(/^.*#/, '')).get('token') ?? text;

export async function findToken(): Promise<string | undefined> {
  if (!location.hash.startsWith('#token=')) return sessionStorage.getItem(KEY) ?? askOtherTabs();
  const token = tokenIn(location.hash);
  history.replaceState(null, '', location.pathname);
  return token;
}
