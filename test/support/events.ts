import { SHOP } from "./settings.js";

/** The order that every builder means unless told otherwise. */
export const ORDER = { id: "A-1001", amount: 4900, currency: "USD" } as const;

export type Fields = Record<string, unknown>;
export type TestEvent = Fields & { id: string; type: string };

let eventsBuilt = 0;

function eventId(): string {
  eventsBuilt += 1;
  return `evt_${eventsBuilt}`;
}

/** A `signed` event with a new id: by default, the whole of `ORDER` paid by the payment `pay_<order id>`. */
export function payment(fields: Fields = {}): TestEvent {
  const { id: orderId, amount, currency } = ORDER;
  const paymentId = `pay_${fields.orderId ?? orderId}`;
  return { id: eventId(), type: "payment.succeeded", mode: "test", orderId, paymentId, amount, currency, ...fields };
}

/** A `signed` event with a new id: by default, that payment wholly refunded by the refund `ref_<order id>`. */
export function refund(fields: Fields = {}): TestEvent {
  return payment({ type: "refund.succeeded", refundId: `ref_${fields.orderId ?? ORDER.id}`, ...fields });
}

export function markers(orderId: string = ORDER.id, shop = SHOP): Fields {
  return { tillbook_shop: shop, tillbook_order: orderId };
}

/** A Stripe PaymentIntent: by default, one that has paid the whole of `ORDER`. */
export function paymentIntent(fields: Fields = {}): Fields {
  const { amount = ORDER.amount, status = "succeeded" } = fields;
  return {
    id: "pi_1",
    object: "payment_intent",
    status,
    amount,
    amount_received: status === "succeeded" ? amount : 0,
    amount_capturable: status === "requires_capture" ? amount : 0,
    currency: ORDER.currency.toLowerCase(),
    livemode: false,
    created: Math.floor(Date.now() / 1000),
    last_payment_error: null,
    metadata: markers(),
    ...fields,
  };
}

/** A Stripe event with a new id. Unless `created` is given, `Shop.sendStripe` dates it by the shop's clock. */
export function stripeEvent(
  type = "payment_intent.succeeded",
  object = paymentIntent(),
  fields: Fields = {},
): TestEvent {
  return { id: eventId(), object: "event", type, livemode: false, data: { object }, ...fields };
}
