import { assert, describe, expect, test } from "vitest";
import { readProviderData } from "../../support/provider-sample-data.js";
import { setUp } from "./support.js";

type Fields = Record<string, unknown>;

const samples = ["fixtures.json", "fixtures-billing.json"].map((file) =>
  readProviderData<{ resources: Record<string, Fields> }>("stripe", file),
);

function typeOf(value: unknown): string {
  return Array.isArray(value) ? "array" : typeof value;
}

/** The paths of `own` that the sample lacks, or has with another type. Null and empty lists say nothing of a type. */
function differences(own: unknown, sample: unknown, path: string): string[] {
  if (own === null || sample === null) return [];
  if (typeOf(own) !== typeOf(sample)) return [path];
  if (Array.isArray(own) && Array.isArray(sample)) {
    return own.flatMap((item) => differences(item, sample[0] ?? null, `${path}[]`));
  }
  if (typeof own !== "object" || path.endsWith("metadata")) return [];
  return Object.entries(own).flatMap(([field, value]) =>
    differences(value, (sample as Fields)[field], path ? `${path}.${field}` : field),
  );
}

/** An account in which each field that the fake can fill is filled somewhere. */
function busyAccount() {
  const made = setUp();
  const { payments, checkout, refunds, disputes, radar } = made.fake;
  const buyer = { amount: 4900, customer: "cus_1", description: "Mug", receipt_email: "a@example.com" };
  payments.pay({ ...buyer, decline: true });
  payments.pay({ ...buyer, challenge: true });
  payments.cancel(payments.pay({ ...buyer, hold: true }), { expired: true });
  payments.capture(payments.pay({ ...buyer, hold: true, multicapture: true }), { amount: 900, final: false });
  checkout.create({ amount: 4900, customer_email: "a@example.com", managed_payments: { enabled: false } });
  checkout.pay({ amount: 4900, client_reference_id: "7", success_url: "https://shop.invalid/thanks", tax: 100 });
  const paid = payments.pay({ ...buyer, review: true, settlement: { currency: "eur", rate: 0.9 } });
  radar.approve(paid);
  radar.openReview(paid);
  radar.warn(paid);
  for (const status of ["succeeded", "pending", "requires_action", "failed"] as const) {
    refunds.create(paid, { amount: 100, reason: "duplicate", status });
  }
  disputes.chargeback(payments.pay(buyer));
  const { subscriptions, creditNotes } = made.fake;
  const subscription = subscriptions.create({ price: { amount: 1500 }, trialDays: 7, percentOff: 10 });
  subscriptions.addItem(subscription, 100);
  creditNotes.create(subscriptions.renew(subscription), { amount: 100 });
  subscriptions.changePlan(subscription, { amount: 3000 }, { proration: "always_invoice", decline: true });
  subscriptions.pauseCollection(subscriptions.cancel(subscription, "period_end"), "void");
  return made;
}

describe.skipIf(samples.includes(null))("against Stripe's published samples", () => {
  // The last column has what the SDK declares as optional, and the one sample happens to lack.
  test.each<[string, string, string[]]>([
    [
      "payment_intent",
      "payment_intents",
      ["charge", "code", "decline_code", "message"].map((field) => `last_payment_error.${field}`),
    ],
    ["charge", "charges", ["payment_method_details.card.capture_before"]],
    ["checkout.session", "checkout/sessions", []],
    ["refund", "refunds", ["failure_balance_transaction", "failure_reason", "next_action", "pending_reason"]],
    ["dispute", "disputes", []],
    ["balance_transaction", "balance_transactions", []],
    ["review", "reviews", ["payment_intent"]],
    ["radar.early_fraud_warning", "radar/early_fraud_warnings", ["payment_intent"]],
    ["webhook_endpoint", "webhook_endpoints", []],
    ["event", "events", []],
    ["customer", "customers", []],
    ["price", "prices", []],
    ["subscription", "subscriptions", []],
    ["invoice", "invoices", ["lines.data[].pricing.price_details"]],
    ["invoice_payment", "invoice_payments", ["payment.payment_intent"]],
    ["credit_note", "credit_notes", []],
  ])("each field of a %s has the sample's name and type", async (kind, path, optional) => {
    const sample = samples.map((file) => file?.resources[kind]).find(Boolean);
    assert(sample);
    const { data } = (await (await busyAccount().get(`/v1/${path}?limit=100`)).json()) as { data: Fields[] };

    expect(new Set(data.map(({ object }) => object))).toEqual(new Set([sample.object]));
    // What an event carries has rows of its own.
    const found = data.flatMap((own) => differences(kind === "event" ? { ...own, data: {} } : own, sample, ""));
    expect([...new Set(found)].sort()).toEqual(optional);
  });
});
