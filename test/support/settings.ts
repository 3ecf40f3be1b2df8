import type { Host, Mode, TillbookOptions } from "../../src/index.js";
import { type SignedOptions, signed } from "../../src/providers/signed/index.js";
import { type StripeOptions, stripe } from "../../src/providers/stripe/index.js";
import { scriptedProvider } from "../providers/scripted-provider.js";
import { PROVIDERS } from "./providers.js";

export const SHOP = "acme";
export const API_KEY = "admin-key-for-the-test-suite";
/** In the Standard Webhooks form, so that it serves both signature forms. */
export const SIGNED_SECRET = `whsec_${btoa("the test suite's signing secret.")}`;
export const STRIPE_SECRET = "whsec_stripeSecretOfTheTestSuite";
/** Not a default: a till refuses it unless it also has a callback or a points URL. */
export const CALLBACK_SECRET = `whsec_${btoa("the test suite's callback secret")}`;

/** A source spaces its reads in real time, which a fake does not need. */
export const UNPACED = { readsPerSecond: 1_000_000 };

/** `fetch` itself refuses port 9, so a call that a test did not plan for fails at once. */
const NOWHERE = "http://127.0.0.1:9";
const LOOPBACK = new Set(["127.0.0.1", "[::1]", "localhost"]);

type PlainOption =
  | "apiKey"
  | "basePath"
  | "trustedProxies"
  | "migrate"
  | "handlerTimeout"
  | "bodyRetention"
  | "foreignRetention"
  | "receiptRetention"
  | "sweepEvery"
  | "refundExpiry"
  | "callbackUrl"
  | "callbackSecret"
  | "pointsRate"
  | "pointsUrl"
  | "requireSecondFactor"
  | "secondFactorKey";

/** A till's options as plain data, so that they can be sent to another process. Each has a default. */
export interface ShopSettings extends Pick<TillbookOptions, PlainOption> {
  mode?: Mode;
  shop?: string;
  background?: boolean;
  /** Both sources are on unless given as `null`. */
  sources?: { signed?: Partial<SignedOptions> | null; stripe?: Partial<StripeOptions> | null };
  /** More sources, by name. `provider` is a key of `PROVIDERS`, or `scripted`. */
  accounts?: Record<string, { provider: string; options: object }>;
}

/** How many milliseconds each of a till's two clocks is ahead of the real one. */
export interface ClockOffset {
  wall: number;
  monotonic: number;
}

export function offsetClocks(offset: () => ClockOffset): Pick<Host, "now" | "monotonic"> {
  return { now: () => Date.now() + offset().wall, monotonic: () => performance.now() + offset().monotonic };
}

/** Everything that `createTillbook` needs, but for the store and the handlers. */
export function tillOptions(settings: ShopSettings = {}, clocks: Partial<Host> = {}): Omit<TillbookOptions, "store"> {
  const { mode = "test", sources: given = {}, accounts = {}, ...rest } = settings;
  const sources: TillbookOptions["sources"] = {};
  if (given.signed !== null) sources.signed = signed({ webhookSecret: SIGNED_SECRET, ...given.signed });
  if (given.stripe !== null) {
    const defaults = { webhookSecret: STRIPE_SECRET, secretKey: `sk_${mode}_suite`, apiUrl: NOWHERE };
    sources.stripe = stripe({ ...defaults, ...given.stripe });
  }
  for (const [name, { provider, options }] of Object.entries(accounts)) {
    const build = provider === "scripted" ? scriptedProvider : PROVIDERS[provider];
    if (!build) throw new Error(`test/support/providers.ts does not list ${provider}`);
    sources[name] = build(options as never);
  }
  return {
    shop: SHOP,
    apiKey: API_KEY,
    background: false,
    ...rest,
    mode,
    sources,
    host: { ...clocks, fetch: onlyLoopback((url, init) => fetch(url, init)) },
  };
}

export function onlyLoopback(send: Host["fetch"]): Host["fetch"] {
  return async (url, init) => {
    if (!LOOPBACK.has(new URL(url).hostname)) throw new Error(`tests may call only loopback, not ${url}`);
    return send(url, init);
  };
}
