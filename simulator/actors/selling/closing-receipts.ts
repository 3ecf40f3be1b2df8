import { type ReceiptRequest, receiptsOf } from "../../checker/closing-receipts.js";
import { SECOND } from "../../world/clock.js";
import type { World } from "../../world/world.js";
import { type Context, ORDER_AMOUNT } from "../context.js";

/** The shop hands the goods over, at once or in two shipments, whatever has been paid by then. */
export async function shipGoods(context: Context, orderId: string): Promise<void> {
  const { account, clock, history, sales } = context.world;
  if (!account.closing) return;
  const shipments = sales.pick<number[]>([[], [ORDER_AMOUNT], [3000], [1900, 1000], [2900, 2500]]);
  await Promise.all(
    shipments.map(async (about) => {
      await clock.sleep(sales.between(0, sales.pick([SECOND, 10 * SECOND])));
      const request = context.checker.receipts.asked(orderId, about);
      history.record("shop", "closing receipt asked for", `${request.key}: ${request.amount} of ${orderId}`);
      const twin = sales.chance(0.15) && send(context, request);
      for (let tries = 1; !(await send(context, request)) && tries < 3; tries++) await clock.sleep(5 * SECOND);
      await twin;
    }),
  );
}

/** A request comes again after a restore. */
export async function repeatReceiptRequest(context: Context, request: ReceiptRequest): Promise<void> {
  const { clock, history, profile } = context.world;
  // Where receipts cannot be listed, only the provider's memory of the key keeps a lost one from being made again.
  const isSafe = profile.listsReceipts || clock.now - request.askedAt < profile.subject.keyLifetime / 4;
  if (!isSafe) return;
  history.record("shop", "closing receipt asked for again", request.key);
  await send(context, request);
}

/** Says whether the request was granted. */
async function send({ world, cluster }: Context, { key, orderId, amount }: ReceiptRequest): Promise<boolean> {
  const { account, currency, history } = world;
  const receipt = account.closing?.receiptFor({ amount, currency }) ?? {};
  const answer = await cluster.ask((till) => till.orders.closeReceipt(orderId, { receipt, idempotencyKey: key }));
  if (answer?.ok === false) history.record("shop", "closing receipt refused", `${key} → ${answer.code}`);
  if (answer?.ok && answer.receipt.amount !== amount)
    history.fail(14, `${key} asked for ${amount}, and was answered with a receipt for ${answer.receipt.amount}`);
  return answer?.ok === true;
}

/** What the cash register does with a receipt that the provider has taken. */
export async function register({ account, clock, history, sales, stormy }: World, id: string): Promise<void> {
  await clock.sleep(sales.between(0, 20 * SECOND));
  const fails = stormy && sales.chance(0.25);
  account.closing?.finish(id, fails ? "failed" : "succeeded");
  if (fails) history.record("provider", "closing receipt failed", id);
}

/** Staff have failed receipts sent anew, and click twice. */
export async function retryFailedReceipts({ world, cluster, checker }: Context): Promise<void> {
  for (const order of checker.rows.orders) {
    for (const { id, amount } of receiptsOf(order).filter(
      ({ status, replacedBy }) => status === "failed" && !replacedBy,
    )) {
      const request = checker.receipts.requests.find((one) => one.amount === amount);
      // Books that were restored may not know that it was made.
      if (!request || (world.restores > 0 && !world.profile.listsReceipts) || world.sales.chance(0.3)) continue;
      request.retries += 1;
      world.history.record("admin", "closing receipt sent anew", id);
      await Promise.all([1, 2].map(() => cluster.ask((till) => till.orders.retryReceipt(order.id, id))));
    }
  }
}
