import { dispute } from "./banks.js";
import { buy, payAgain, payAnotherShop } from "./customers.js";
import {
  abandonRefunds,
  cancelOrder,
  cancelRefund,
  refundInDashboard,
  replayEvent,
  requestRefund,
  startSweep,
} from "./staff.js";
import type { Action, Stage } from "./stage.js";
import { sendFalseEvent } from "./stranger.js";

const WEIGHTS: [Action, number][] = [
  [requestRefund, 12],
  [refundInDashboard, 4],
  [sendFalseEvent, 4],
  [dispute, 3],
  [buy, 2],
  [payAgain, 2],
  [cancelRefund, 2],
  [payAnotherShop, 1],
  [cancelOrder, 1],
  [abandonRefunds, 1],
  [replayEvent, 1],
  [startSweep, 1],
];
const LOTS = WEIGHTS.flatMap(([action, weight]) => Array<Action>(weight).fill(action));

/** Spreads actions over the next `ms`. Some come in a burst, so that they race. */
export function scatterActions(stage: Stage, count: number, ms: number): void {
  const { clock, random } = stage.world;
  let at = random.between(0, ms);
  for (let made = 0; made < count; made++) {
    at = random.chance(0.3) ? at + random.between(0, 500) : random.between(0, ms);
    clock.after(at, () => void random.pick(LOTS)?.(stage));
  }
}
