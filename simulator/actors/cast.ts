import { SECOND } from "../world/clock.js";
import type { Theme } from "../world/plan.js";
import { changeRights } from "./admins.js";
import { dispute } from "./banks.js";
import { buy, payAgain, payAndAskAgain, payAnotherShop } from "./customers.js";
import { buyInDoubt, review } from "./doubts.js";
import { payUnderWrongId, relabelAny } from "./labels.js";
import { browse, clickTwice, openAnotherTab, payDuring, payInAnyTab } from "./pages.js";
import { cancelOrder, reprice } from "./shop.js";
import {
  abandonRefunds,
  cancelRefund,
  refundInDashboard,
  refundTogether,
  refundWithSecondKey,
  replayEvent,
  requestRefund,
  startSweep,
} from "./staff.js";
import type { Action, Stage } from "./stage.js";
import { sendFalseEvent } from "./stranger.js";

const lots = (weights: [Action, number][]): Action[] =>
  weights.flatMap(([action, weight]) => Array<Action>(weight).fill(action));

const EVERYDAY = lots([
  [requestRefund, 11],
  [refundTogether, 1],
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
]);

/** How each kind of history opens, and what most of its actions are. */
const CASTS: Record<Theme, { opening: Action; usual: Action[] }> = {
  refunds: { opening: buy, usual: EVERYDAY },
  pages: {
    opening: browse,
    usual: lots([
      [reprice, 3],
      [(stage) => payDuring(stage, reprice), 4],
      [(stage) => payDuring(stage, cancelOrder), 1],
      [payInAnyTab, 3],
      [openAnotherTab, 3],
      [clickTwice, 3],
      [payAndAskAgain, 2],
      [payAgain, 1],
      [cancelOrder, 1],
      [(stage) => (stage.world.profile.actors?.useOwnPage ?? browse)(stage), 1],
    ]),
  },
  doubts: {
    opening: buyInDoubt,
    usual: lots([
      [buyInDoubt, 3],
      [payUnderWrongId, 2],
      [relabelAny, 2],
      [review, 1],
      [(stage) => stage.world.profile.actors?.warnOfFraud?.(stage), 1],
      [reprice, 1],
    ]),
  },
  rights: {
    opening: (stage) => buy(stage).then(() => stage.world.clock.after(2 * SECOND, () => void refundTogether(stage))),
    usual: lots([
      [refundWithSecondKey, 3],
      [requestRefund, 2],
      [changeRights, 2],
    ]),
  },
};
/** Whatever the theme, now and then somebody does something else, so that any two actions can meet. */
const ANYTHING = Object.values(CASTS).flatMap(({ usual }) => usual);

export function open(stage: Stage): void {
  void CASTS[stage.world.plan.theme].opening(stage);
}

/** Spreads actions over the next `ms`. Some come in a burst, so that they race. */
export function scatterActions(stage: Stage, count: number, ms: number): void {
  const { clock, plan, random } = stage.world;
  let at = random.between(0, ms);
  for (let made = 0; made < count; made++) {
    at = random.chance(0.3) ? at + random.between(0, 500) : random.between(0, ms);
    clock.after(at, () => void random.pick(random.chance(0.8) ? CASTS[plan.theme].usual : ANYTHING)?.(stage));
  }
}
