import { SECOND } from "../../world/clock.js";
import type { Flow } from "../../world/seed-plan.js";
import type { Context } from "../context.js";
import { retryFailedReceipts } from "./closing-receipts.js";
import { letHoldsLapse, sellOnHold } from "./holds.js";
import { payInParts, payOneMorePart } from "./part-payments.js";

/** Plays one sale of this kind, and sometimes a second beside it. A provider without invoices plays another kind. */
export async function sell(context: Context, flow: Flow): Promise<void> {
  const { clock, profile, sales } = context.world;
  const { sendInvoice = payInParts, subscribe = sellOnHold } = profile.actors ?? {};
  const sale = { parts: payInParts, holds: sellOnHold, invoices: sendInvoice, subscriptions: subscribe }[flow];
  const second = sales.chance(0.3) && clock.sleep(sales.between(0, 20 * SECOND)).then(() => sale(context));
  await Promise.all([sale(context), second]);
}

/** What becomes of unfinished sales once all is calm. */
export async function finishSelling(context: Context): Promise<void> {
  await payOneMorePart(context);
  await retryFailedReceipts(context);
  await letHoldsLapse(context);
}
