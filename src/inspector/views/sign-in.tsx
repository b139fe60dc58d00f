// What the page shows until it has the token.
import { Problem, submitting } from '../parts/common.js';
import { tokenIn } from '../token.js';

export function SignIn({ problem, onToken }: { problem?: string; onToken(token: string): unknown }) {
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submitting(({ token = '' }) => onToken(tokenIn(token.trim())))}>
        <h1>Callboard</h1>
        <p>
          This page needs the host's token. Open the address that <code>callboard status</code> prints, or
          paste the token here.
        </p>
        <label>
          <span>Token</span>
          <input name="token" type="password" autocomplete="off" required />
        </label>
        <Problem text={problem} />
        <button type="submit" class="primary">
          Connect
        </button>
      </form>
    </main>
  );
}
