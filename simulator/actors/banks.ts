import type { Dispute, PaymentIntent, Refund } from "../../src/sandbox/testing.js";
import { SECOND } from "../world/clock.js";
import type { World } from "../world/world.js";
import type { Stage } from "./stage.js";

const pause = ({ clock, random }: World): Promise<void> =>
  clock.sleep(random.between(0, random.pick([SECOND, 20 * SECOND])));

/** What the bank does with a refund that Stripe has made. One that has succeeded can still fail. */
export async function followRefund(world: World, refund: Refund): Promise<void> {
  const { history, random, stripe } = world;
  stripe.settings.refundStatus = random.pick(["succeeded", "pending"] as const);
  if (refund.status === "pending" && random.chance(0.75)) {
    await pause(world);
    stripe.refunds.setStatus(refund, "succeeded");
    history.tell("bank", "refund settled", refund.id);
  }
  if (!random.chance(refund.status === "pending" ? 0.6 : 0.15)) return;
  await pause(world);
  stripe.refunds.setStatus(refund, "failed");
  history.tell("bank", "refund failed", refund.id);
}

const NEXT: Partial<Record<Dispute["status"], ("respond" | "escalate" | "close" | "win" | "lose")[]>> = {
  warning_needs_response: ["escalate", "close"],
  needs_response: ["respond", "win", "win", "lose"],
  under_review: ["win", "lose"],
  lost: ["win"],
};

export async function dispute({ world, judge }: Stage, chosen?: PaymentIntent): Promise<void> {
  const { history, random, stripe } = world;
  const candidates = chosen ? [chosen] : judge.truth.captured();
  const payment = random.pick(candidates.filter((one) => stripe.disputes.of(one).length === 0));
  if (!payment) return;
  const opened = stripe.disputes[random.chance(0.25) ? "inquiry" : "chargeback"](payment);
  history.tell("bank", "dispute opened", `${opened.id} on ${payment.id} is ${opened.status}`);
  for (;;) {
    const move = random.pick(NEXT[opened.status] ?? []);
    if (!move || random.chance(opened.status === "lost" ? 0.7 : 0.15)) return;
    await pause(world);
    stripe.disputes[move](opened);
    const goesOn = move === "respond" || move === "escalate";
    history.tell("bank", goesOn ? "dispute moved on" : "dispute closed", `${opened.id} is ${opened.status}`);
  }
}
