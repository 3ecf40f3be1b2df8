import { randomUUID } from "node:crypto";
import { systemHost } from "../../base/host.js";
import { SECOND } from "../../base/time.js";
import { createTillbook, type Tillbook, type TillbookOptions } from "../../index.js";
import { readSecrets } from "../../providers/options.js";
import { signed } from "../../providers/signed/index.js";
import { EVENT_TYPES } from "../../providers/stripe/event-types.js";
import { stripe } from "../../providers/stripe/index.js";
import { Database } from "../../store/database-transactions.js";
import { sqlite } from "../../store/sqlite/index.js";
import { FakeStripe } from "../../testing/fakes/stripe/fake-stripe.js";
import type { Language } from "../../text/locale.js";
import { CoffeeClub } from "./coffee-club.js";
import { endBackoffs } from "./end-backoffs.js";
import { FaultSwitches } from "./fault-switches.js";
import { LOYALTY_URL, LoyaltySystem } from "./loyalty-system.js";
import { orderNumbers } from "./sample-goods.js";
import { Clock } from "./sample-month/movable-clock.js";
import { MONTH, playMonth } from "./sample-month/play-month.js";
import { seeded } from "./sample-month/seeded-random.js";
import { createSampleUsers, type Staff } from "./sample-users.js";
import { withShop } from "./shop/app.js";
import { Warehouse } from "./warehouse-callback.js";

/** For how long turning a fault off waits for the work that the fault held up. */
const RECOVERY_MS = 3 * SECOND;

export interface Setup {
  url: string;
  /** Without the sample month. */
  empty: boolean;
  lang: Language;
  shop: string;
  apiKey: string;
  /** The secret of source `signed`. */
  signedSecret: string;
}

export interface SandboxApp extends Pick<Tillbook, "deliver" | "fetch" | "close"> {
  till: Tillbook;
  fake: FakeStripe;
  users: Staff;
}

export async function assembleSandbox({ url, empty, lang, shop, apiKey, signedSecret }: Setup): Promise<SandboxApp> {
  const clock = new Clock();
  const { now } = clock;
  if (!empty) clock.set(Date.now() - MONTH);
  const webhookSecret = `whsec_${randomUUID()}`;
  const urls = { webhookUrl: `${url}/webhooks/stripe`, checkoutUrl: `${url}/shop/pay` };
  const fake = new FakeStripe({ webhookSecret, now, random: seeded("provider"), logCalls: false, ...urls });
  fake.setEndpoint({ enabled_events: [...EVENT_TYPES] });
  const club = new CoffeeClub(fake, shop);
  const warehouse = new Warehouse(now);
  const loyalty = new LoyaltySystem();
  const nextOrderId = orderNumbers();

  const open = async (own: Pick<TillbookOptions, "store" | "background" | "sweepEvery">): Promise<Tillbook> => {
    const account = { secretKey: "sk_test_sandbox", apiUrl: "https://api.stripe.invalid", readsPerSecond: 1000 };
    const till = await createTillbook({
      ...own,
      mode: "test",
      shop,
      apiKey,
      lang,
      sources: { stripe: stripe({ webhookSecret, ...account }), signed: signed({ webhookSecret: signedSecret }) },
      pointsRate: { USD: 1, EUR: 1, RUB: 0.01 },
      pointsUrl: LOYALTY_URL,
      callbackUrl: "https://shop.invalid/callback",
      callbackSecret: warehouse.secret,
      // All calls stay inside this process, so tillbook has no way to reach the network.
      callbackFetch: (target, init) => warehouse.receive(new Request(target, init)),
      host: {
        now,
        fetch: (target, init) =>
          String(target) === LOYALTY_URL ? loyalty.receive(new Request(target, init)) : fake.fetch(target, init),
      },
    });
    fake.webhooks.receiver = (request) => till.receive("stripe", request);
    return till;
  };

  // In memory, so that not even a killed sandbox leaves anything behind.
  const store = sqlite(":memory:");
  // In the past, jobs run only when the script says so. The store outlives this till.
  const past = await open({ store: { ...store, close: async () => {} }, background: () => {}, sweepEvery: "7d" });
  let users: Staff;
  try {
    users = await createSampleUsers(past, lang);
    const [signingSecret = ""] = readSecrets("SIGNED_WEBHOOK_SECRET", signedSecret);
    if (!empty)
      await playMonth({
        till: past,
        fake,
        club,
        loyalty,
        users,
        clock,
        lang,
        signedSecret: signingSecret,
        nextOrderId,
      });
  } finally {
    await past.close();
  }
  clock.reset();

  const till = await open({ store });
  const database = new Database(store, systemHost);
  const faultSwitches = new FaultSwitches(till, fake, warehouse, async () => {
    await endBackoffs(database);
    await till.runJobs({ limitMs: RECOVERY_MS });
  });
  return {
    till,
    fake,
    users,
    deliver: till.deliver,
    fetch: withShop({ till, fake, club, warehouse, faultSwitches, lang, nextOrderId }),
    close() {
      faultSwitches.stop();
      return till.close();
    },
  };
}
