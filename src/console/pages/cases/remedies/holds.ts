import { lookUp } from "../../../../text/catalogue.js";
import { holdPath } from "../../holds/address.js";
import type { Offer, Remedy } from "./remedy.js";

export const captureAgain: Remedy = {
  name: "captureAgain",
  right: "capture",
  async offers({ ctx: { t, till, href, moneyText }, order }) {
    if (!order) return [];
    return (await till.payments.holds(order.id)).map((hold): Offer => {
      const label = t.remedyFor.captureAgain(moneyText(hold));
      const obstacle = hold.obstacles.capture && lookUp(t.holdObstacle, hold.obstacles.capture);
      if (obstacle) return { label, obstacle };
      return { label, hint: t.remedyHint.captureAgain, href: href(holdPath(order.id, hold, "capture")) };
    });
  },
};
