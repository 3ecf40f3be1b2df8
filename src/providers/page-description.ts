import type { CheckoutRequest } from "./capabilities.js";
import { pageTitle } from "./checkout.js";

/** For a page that has no basket: the items follow the title in its one line of text. */
export function titleWithItems(request: CheckoutRequest, maxLength: number): string {
  const title = pageTitle(request, maxLength);
  const basket = request.items?.map(({ name, quantity }) => (quantity === 1 ? name : `${name} × ${quantity}`));
  const whole = basket?.length ? `${title}: ${basket.join(", ")}` : title;
  if (whole.length <= maxLength) return whole;
  return `${whole.slice(0, maxLength - 1).replace(/\p{Surrogate}$/u, "")}…`;
}
