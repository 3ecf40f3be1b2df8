import { SHOP } from "../world/world.js";
import { ORDER_AMOUNT, type Stage } from "./stage.js";

/** Sends word of a success that never was, or was in the other mode. */
export async function sendFalseEvent(stage: Stage): Promise<void> {
  const { world, webhooks, judge } = stage;
  const { account, currency, history, profile, random } = world;
  if (profile.actors?.sendFalseEvent) return profile.actors.sendFalseEvent(stage);
  const purchase = { shop: SHOP, orderId: random.pick(judge.truth.orderIds) ?? "A-1", amount: ORDER_AMOUNT, currency };
  if (random.chance(0.6)) {
    // About a real payment, it could also make the real event look like a duplicate.
    const victim = random.chance(0.5) ? random.pick(account.payments())?.id : undefined;
    history.tell("stranger", "event forged", victim ?? "of no payment");
    await webhooks.send(account.forge(purchase, victim), "forgery", "forged");
    return;
  }
  webhooks.collect();
  const id = account.pay({ ...purchase, otherMode: true });
  judge.truth.strays.add(id);
  history.tell("stranger", "event of the other mode", id);
  const authenticity = profile.modeInSignature ? "forged" : "other mode";
  for (const event of account.webhooks.take()) await webhooks.send(account.webhooks.request(event), id, authenticity);
}
