import { SECOND } from "../world/clock.js";
import { SHOP } from "../world/world.js";
import { pause } from "./banks.js";
import { createOrder, nextOrderId } from "./shop.js";
import { refundInDashboard } from "./staff.js";
import { ORDER_AMOUNT, type Stage } from "./stage.js";

/** Something speaks against a payment at about the time when its order would ship. */
export async function buyInDoubt(stage: Stage): Promise<void> {
  const { account, clock, currency, history, random } = stage.world;
  const orderId = nextOrderId(stage);
  const orderIsLate = random.chance(0.4);
  if (!orderIsLate) await createOrder(stage, orderId);
  const sum = { orderId, amount: ORDER_AMOUNT, currency };
  const flagged = random.chance(0.25) ? stage.world.profile.actors?.payUnderReview?.(stage, sum) : undefined;
  const id = flagged ?? account.pay({ ...sum, shop: SHOP });
  history.tell("customer", "payment", `${id} for ${orderId}`);
  // A late order comes when its payment is booked, and the bad news is just being read.
  const delay = random.chance(orderIsLate ? 0.8 : 0.2) ? random.between(SECOND, 5 * SECOND) : 0;
  if (orderIsLate) clock.after(delay + random.between(100, 500), () => void createOrder(stage, orderId));
  if (delay > 0) await clock.sleep(delay);
  if (flagged || (account.openReview && random.chance(0.5))) return review(stage, id);
  const refundId = refundInDashboard(stage, account.truth(id), random.pick([1000, ORDER_AMOUNT]));
  // Its event would lead to the refund that no read can list.
  if (refundId && stage.judge.truth.refundsHidden) stage.webhooks.holdUp(refundId);
}

/** The provider has a payment looked at, once. Staff approve it, refund it, or leave it. */
export async function review({ world, judge }: Stage, chosen?: string): Promise<void> {
  const { account, history, random } = world;
  const id = chosen ?? random.pick(judge.truth.captured())?.id;
  if (!id || !account.openReview) return;
  const isUntouched = (): boolean => account.truth(id).refunds.length + (account.truth(id).disputes?.length ?? 0) === 0;
  const { underReview } = account.truth(id);
  if (!underReview && (judge.truth.reviewed.has(id) || !isUntouched())) return;
  if (!underReview) account.openReview(id);
  history.tell("provider", "review opened", id);
  if (random.chance(0.2)) return;
  await pause(world);
  // A refund or a dispute may have closed it.
  if (!account.truth(id).underReview) return;
  const outcome = isUntouched() && random.chance(0.3) ? "refunded" : "approved";
  if (outcome === "approved") judge.truth.approved.add(id);
  account.closeReview?.(id, outcome);
  history.tell("admin", "review closed", `${id} is ${outcome}`);
}
