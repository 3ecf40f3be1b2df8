import type { Subject } from "../../src/testing/conformance/provider-under-test.js";
import { DAY, HOUR, MINUTE, SECOND } from "./clock.js";
import type { Random } from "./random.js";

/** After this long the product gives up what keeps failing, and hands it to a person. */
const RETRIES_LAST = 3 * DAY;

/** What the people of a history mostly do. Their number has no factor in common with that of the machines' turns. */
const THEMES = ["refunds", "pages", "refunds", "doubts", "refunds", "pages", "refunds", "rights"] as const;
export type Theme = (typeof THEMES)[number];

/** The way of selling that a history plays, by its seed's remainder of 19. The other seeds have one-off payments only. */
const FLOWS = { 8: "parts", 9: "holds", 11: "invoices", 14: "holds", 15: "subscriptions" } as const;
export type Flow = (typeof FLOWS)[keyof typeof FLOWS];
const flowOf = (seed: number): Flow | undefined => (FLOWS as Record<number, Flow>)[seed % 19];

/** Each seed has its own mix, with some faults off: with all of them always on, they would hide each other. */
export function drawPlan(random: Random, seed: number, { keyLifetime, listLag }: Subject) {
  const rate = (most: number): number => random.pick([0, most / 2, most]);
  const blackout = random.chance(0.15) ? keyLifetime + HOUR : 0;
  // One failure before such a blackout and one after it would rightly use the retries up.
  const passing = (most: number): number => (blackout < RETRIES_LAST ? rate(most) : 0);
  const theme = THEMES[seed % THEMES.length] ?? "refunds";
  // Four of any fifteen seeds in a row. An operator's renames, which a restore would undo, have seeds of their own.
  const restores = seed % 3 === 0 && seed % 5 !== 2;
  return {
    theme,
    nodes: random.pick([2, 2, 2, 3]),
    actions: random.between(2, 7),
    /** Until the storm ends, reads cannot list refunds. After a blackout staff would take that for proof that one is lost. */
    refundsHidden: theme === "doubts" && !blackout && random.chance(0.5),
    /** For how long every node is down, if at all: longer than an idempotency key lasts. */
    blackout,
    /** It outlasts a blackout, so that only the key's age can stop a resend. */
    refundExpiry: blackout ? blackout + 2 * DAY : random.pick([15 * SECOND, DAY, DAY]),
    sweepEvery: random.chance(0.05) ? Math.max(10 * MINUTE, listLag / 8) : 7 * DAY,
    callback: random.chance(0.3),
    points: random.chance(restores ? 0.7 : 0.3),
    rates: {
      eventLost: random.pick([0, 0, 0.15, 0.5]),
      eventDelayed: rate(0.5),
      eventRepeated: rate(0.3),
      readFault: passing(0.08),
      writeFault: random.pick([0, 0.4, 0.7]),
      storeFault: rate(0.04),
      crash: rate(0.008),
      stall: rate(0.03),
      shopFault: passing(0.5),
    },
    /** The first payment is refunded or disputed before its order can be noticed as paid. Any eight seeds in a row have one. */
    takenBackEarly: seed % 8 === 0,
    /** Whether an older copy of the database is put back. */
    restores,
    pauses: seed % 7 === 4,
    erases: seed % 7 === 5,
    /** Whether staff make corrections, on top of all else. Six of any thirteen seeds in a row. */
    corrects: seed % 13 >= 7,
    flow: flowOf(seed),
  };
}

export type Plan = ReturnType<typeof drawPlan>;
