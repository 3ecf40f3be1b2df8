import type { Ref } from "../../../src/testing/index.js";
import { openStripeShop, type StripeShopOptions, stripeMarkers } from "../../support/stripe-shop.js";

export const PRICE = { amount: 1500 };
export const SUBSCRIBER = { tillbook_shop: stripeMarkers().tillbook_shop ?? "", tillbook_customer: "c-17" };

const idOf = (ref: Ref): string => (typeof ref === "string" ? ref : ref.id);

export async function openBillingShop(options: StripeShopOptions = {}) {
  const stripeShop = await openStripeShop(options);
  const { shop, fake, deliver } = stripeShop;
  return {
    ...stripeShop,
    /** A marked subscription whose first invoice is booked. */
    async subscribe() {
      const subscription = fake.subscriptions.create({ price: PRICE, metadata: SUBSCRIBER });
      await deliver();
      return subscription;
    },
    subscriptions: () => shop.list<Record<string, unknown>>("/v1/subscriptions"),
    orderIds: async () => (await shop.list<{ id: string }>("/v1/orders")).map(({ id }) => id).sort(),
    orderOf: (invoice: Ref) => shop.order(idOf(invoice)),
    /** The paths that tillbook has called since this was last asked. */
    takeCalls: () => fake.calls.splice(0).map(({ path }) => path),
  };
}
