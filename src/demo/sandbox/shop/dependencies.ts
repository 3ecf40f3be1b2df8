import type { Context } from "hono";
import type { Order, Tillbook } from "../../../index.js";
import type { FakeStripe } from "../../../testing/fakes/stripe/fake-stripe.js";
import type { Language } from "../../../text/locale.js";
import type { CoffeeClub } from "../coffee-club.js";
import type { FaultSwitches } from "../fault-switches.js";
import { orThrow } from "../or-throw.js";
import type { Good } from "../sample-goods.js";
import { SHOP_CATALOGUES, type ShopCatalogue } from "../text/index.js";
import type { Warehouse } from "../warehouse-callback.js";

/** The shop has no sign-in, so every visitor is this one customer. */
export const VISITOR = "c-visitor";

/** What the shop's pages work with. */
export interface ShopDependencies {
  till: Tillbook;
  fake: FakeStripe;
  club: CoffeeClub;
  warehouse: Warehouse;
  faultSwitches: FaultSwitches;
  lang: Language;
  nextOrderId(): string;
}

/** One visitor's language, and its phrases. */
export interface I18n {
  lang: Language;
  t: ShopCatalogue;
}

export type ShopEnv = { Variables: { i18n: I18n } };
export type ShopContext = Context<ShopEnv>;

export async function placeOrder(deps: ShopDependencies, good: Good, lang: Language): Promise<Order> {
  const id = deps.nextOrderId();
  // Somebody may have taken the number through the API.
  if (await deps.till.orders.get(id)) return placeOrder(deps, good, lang);
  const description = SHOP_CATALOGUES[lang].good[good.id];
  const order = { id, amount: good.prices.USD, currency: "USD", customer: VISITOR, description };
  return (await orThrow(deps.till.orders.create(order))).order;
}
