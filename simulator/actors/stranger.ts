import type { Authenticity } from "../judge/deliveries.js";
import { SECOND } from "../world/clock.js";
import type { Happening } from "../world/happenings.js";
import { SHOP } from "../world/world.js";
import { ORDER_AMOUNT, type Stage } from "./stage.js";

type Kind = [Authenticity, Happening];

const KINDS: [Kind, ...Kind[]] = [
  ["forged", "event forged"],
  ["old signature", "event with an old signature"],
  ["other mode", "event of the other mode"],
];

/** Sends word of a payment that was never made, which would be booked at once if it were believed. */
export async function sendFalseEvent({ world, webhooks, judge }: Stage): Promise<void> {
  const { clock, history, random } = world;
  const [authenticity, happening] = random.pick(KINDS);
  const shared = { livemode: authenticity === "other mode", created: Math.floor(clock.now / SECOND) };
  const object = {
    ...shared,
    id: `pi_false${clock.step}`,
    object: "payment_intent",
    status: "succeeded",
    amount: ORDER_AMOUNT,
    amount_received: ORDER_AMOUNT,
    currency: "usd",
    metadata: { tillbook_shop: SHOP, tillbook_order: random.pick(judge.truth.orderIds) ?? "A-1" },
  };
  // Under a real event's id, it could also make that one look like a duplicate.
  const id = (random.chance(0.5) && world.stripe.events.at(-1)?.id) || `evt_false${clock.step}`;
  const event = { ...shared, id, type: "payment_intent.succeeded", data: { object } };
  history.tell("stranger", happening, id);
  await webhooks.send(event, authenticity);
}
