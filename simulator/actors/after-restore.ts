import { DAY, HOUR, SECOND } from "../world/clock.js";
import type { Context } from "./context.js";
import { resume } from "./refund-pauses.js";
import { repeatReceiptRequest } from "./selling/closing-receipts.js";
import { repeatHoldRequest } from "./selling/holds.js";
import { restateOrder } from "./shop.js";
import { decide, repeatRequest, startSweep } from "./staff.js";

// What people do once an older copy of the database is back. None of them waits for another.

export async function recover(context: Context, told: boolean): Promise<void> {
  const { world, checker } = context;
  const { random } = world;
  const orders = [...checker.providerState.requestedOrders.keys()].map((id) =>
    soon(context, 15, () => restateOrder(context, id)),
  );
  // Some keys are left for later, so that the first repeat of one can come after it has lapsed.
  const keys = [...checker.calls.requestsByKey.keys()].filter(() => random.chance(0.65));
  await Promise.all([
    ...orders,
    ...keys.map((key) => soon(context, 40, () => repeatRequest(context, key))),
    ...checker.holds.requests.map((request) => soon(context, 40, () => repeatHoldRequest(context, request))),
    ...checker.receipts.requests.map((request) => soon(context, 40, () => repeatReceiptRequest(context, request))),
    told
      ? soon(context, 30, () => review(context))
      : random.chance(0.5) && soon(context, 30, () => startSweep(context)),
  ]);
}

/** Once all is calm, every request comes again: in some histories, after the provider has forgotten its key. */
export async function repeatEveryRequest(context: Context): Promise<void> {
  const { clock, history, plan, profile, random } = context.world;
  const { keyLifetime } = profile.subject;
  // Frequent sweeps through all that time would make the history long, and so do weeks of hourly jobs.
  if (keyLifetime < 10 * plan.sweepEvery && random.chance(keyLifetime > 7 * DAY ? 0.1 : 0.5)) {
    await clock.sleep(keyLifetime + HOUR);
    history.record("shop", "keys repeated after they lapsed");
  }
  const { calls, holds, receipts } = context.checker;
  await Promise.all([
    ...[...calls.requestsByKey.keys()].map((key) => soon(context, 20, () => repeatRequest(context, key))),
    ...holds.requests.map((request) => soon(context, 20, () => repeatHoldRequest(context, request))),
    ...receipts.requests.map((request) => soon(context, 20, () => repeatReceiptRequest(context, request))),
  ]);
}

async function review(context: Context): Promise<void> {
  const { cluster, checker } = context;
  await cluster.insist((till) => till.pauseReview());
  const waiting = checker.rows.refunds.filter(({ status }) => status === "awaiting_approval");
  await Promise.all([...waiting.map(({ id }) => decide(context, id)), soon(context, 15, () => resume(context))]);
}

async function soon({ world, cluster }: Context, seconds: number, action: () => Promise<void>): Promise<void> {
  await world.clock.sleep(cluster.darkFor + world.random.between(0, seconds * SECOND));
  await action();
}
