import type { PossibleValues } from "./possible-values.js";

/** An order as the shop has asked for it. */
export interface RequestedOrder {
  price: PossibleValues<number>;
  cancelled: PossibleValues<boolean>;
  /** It has `amountFrom`, so that a coupon on its page lowers what is due. */
  takesCoupons: boolean;
  /** It has `partPayments`. */
  inParts: boolean;
  /** Each page on which a buyer used a coupon: its sum before and after. */
  discounts: { subtotal: number; total: number }[];
}

/** The least that the shop can be said to ask. A coupon counts only on a page for the whole price. */
export function leastDue({ price, discounts }: RequestedOrder, step: number): number {
  const asked = Math.min(...price.during(step));
  return Math.min(asked, ...discounts.filter(({ subtotal }) => subtotal >= asked).map(({ total }) => total));
}
