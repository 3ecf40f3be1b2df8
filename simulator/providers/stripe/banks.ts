import type { Dispute } from "../../../src/sandbox/testing.js";
import { pause } from "../../actors/banks.js";
import type { Stage } from "../../actors/stage.js";
import { stripeOf } from "./account.js";

const NEXT: Partial<Record<Dispute["status"], ("respond" | "escalate" | "close" | "win" | "lose")[]>> = {
  warning_needs_response: ["escalate", "close"],
  needs_response: ["respond", "win", "win", "lose"],
  under_review: ["win", "lose"],
  lost: ["win"],
};

export async function dispute({ world }: Stage, paymentId: string): Promise<void> {
  const { history, random } = world;
  const { disputes } = stripeOf(world);
  const opened = disputes[random.chance(0.25) ? "inquiry" : "chargeback"](paymentId);
  history.tell("bank", "dispute opened", `${opened.id} on ${paymentId} is ${opened.status}`);
  for (;;) {
    const move = random.pick(NEXT[opened.status] ?? []);
    if (!move || random.chance(opened.status === "lost" ? 0.7 : 0.15)) return;
    await pause(world);
    disputes[move](opened);
    const goesOn = move === "respond" || move === "escalate";
    history.tell("bank", goesOn ? "dispute moved on" : "dispute closed", `${opened.id} is ${opened.status}`);
  }
}

export function warnOfFraud({ world, judge }: Stage): void {
  const id = world.random.pick(judge.truth.captured())?.id;
  if (!id) return;
  stripeOf(world).radar.warn(id);
  judge.truth.warned.add(id);
  world.history.tell("bank", "fraud warning", id);
}
