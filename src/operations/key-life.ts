import { MINUTE } from "../base/time.js";

/** The most that two nodes may differ in their readings of the provider's clock. */
const CLOCKS_MAY_DIFFER = 2 * MINUTE;

/** How far an operation's idempotency key is through its life at the provider. */
export interface KeyLife {
  /** Only in the first half of the key's life, so that no slow resend can arrive after it has lapsed. */
  mayResend: boolean;
  /** Once resends are over, how long to wait for the next read: ever longer, to spare the provider's rate limit. */
  nextReadIn: number;
}

/** Both times are by the provider's clock. `firstSentAt` is undefined for an operation that was never sent. */
export function keyLifeOf(lifetime: number, firstSentAt: number | undefined, providerNow: number): KeyLife {
  const elapsed = providerNow - (firstSentAt ?? providerNow);
  // A try that is dated in the future may be of any age.
  const age = elapsed < -CLOCKS_MAY_DIFFER ? lifetime : elapsed;
  return { mayResend: age < lifetime / 2, nextReadIn: age / 4 };
}
