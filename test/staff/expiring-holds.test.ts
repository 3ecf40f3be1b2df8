import { expect, onTestFinished, test } from "vitest";
import { worldOf } from "../../src/testing/fakes/clock-and-random.js";
import { stripeSubject } from "../../src/testing/index.js";
import { ORDER } from "../support/events.js";
import { openLibrary } from "../support/open-library.js";
import { SHOP } from "../support/settings.js";
import { DAY, HOUR } from "../support/time.js";
import { startTelegram } from "./stand-ins.js";

test.each([
  [
    "en",
    ["A hold is about to lapse, 49.00 USD", "The hold lapses: 10 Jan 2027, 00:30", "Capture it on the order's page"],
  ],
  ["ru", ["49,00 USD", "10 янв. 2027"]],
] as const)("staff are told in %s when a hold lapses, by the shop's clock", async (lang, parts) => {
  let now = Date.UTC(2027, 0, 2, 21, 30);
  const account = stripeSubject.open(worldOf({ now: () => now }), "test");
  const [server, chat] = await Promise.all([account.listen(), startTelegram()]);
  onTestFinished(() => server.close());
  const till = await openLibrary({
    ...chat.options,
    sources: { stripe: stripeSubject.provider(account.options(server.url)) },
    lang,
    timezone: "Europe/Moscow",
    background: () => {},
    host: { now: () => now },
  });
  await till.orders.create(ORDER);
  const paymentId = account.hold?.({ ...ORDER, shop: SHOP, orderId: ORDER.id });
  await till.orders.sync(ORDER.id, { source: "stripe", paymentId });
  now += 6 * DAY + HOUR;
  await till.runJobs();
  expect(chat.messages).toHaveLength(1);
  for (const part of [...parts, ORDER.id]) expect(chat.messages[0]?.text).toContain(part);
});
