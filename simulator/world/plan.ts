import { DAY, MINUTE, SECOND } from "./clock.js";
import type { Random } from "./random.js";

/** Each seed has its own mix, with some faults off: with all of them always on, they would hide each other. */
export function drawPlan(random: Random, seed: number) {
  const rate = (most: number): number => random.pick([0, most / 2, most]);
  const blackout = random.chance(0.15);
  return {
    nodes: random.pick([2, 2, 2, 3]),
    actions: random.between(2, 7),
    /** Every node is down for longer than an idempotency key lasts. */
    blackout,
    /** It outlasts a blackout, so that only the key's age can stop a resend. */
    refundExpiry: blackout ? 3 * DAY : random.pick([15 * SECOND, DAY, DAY]),
    sweepEvery: random.chance(0.05) ? 10 * MINUTE : 7 * DAY,
    eventForm: random.pick(["snapshot", "snapshot", "snapshot", "snapshot", "thin", "both"] as const),
    /** Otherwise the endpoint takes only the types that the product asks for. */
    allEvents: random.chance(0.25),
    oldApi: random.chance(0.15),
    callback: random.chance(0.3),
    points: random.chance(0.3),
    rates: {
      eventLost: random.pick([0, 0, 0.15, 0.5]),
      eventDelayed: rate(0.5),
      eventRepeated: rate(0.3),
      readFault: rate(0.08),
      writeFault: random.pick([0, 0.4, 0.7]),
      storeFault: rate(0.04),
      crash: rate(0.008),
      stall: rate(0.03),
      shopFault: rate(0.5),
    },
    /** The first payment is refunded or disputed before its order can be noticed as paid. Any eight seeds in a row have one. */
    takenBackEarly: seed % 8 === 0,
  };
}

export type Plan = ReturnType<typeof drawPlan>;
