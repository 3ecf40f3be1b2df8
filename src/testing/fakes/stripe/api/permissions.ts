import { Refusal } from "../errors.js";
import type { Kind } from "../objects.js";

/** The rows of a restricted key's permissions, with their names in the Dashboard. */
const ROWS = {
  balance: "Balance",
  balance_transaction_source: "Balance Transaction Sources",
  billing_clock: "Test Clocks",
  charge: "Charges and Refunds",
  checkout_session: "Checkout Sessions",
  credit_note: "Credit Notes",
  customer: "Customers",
  dispute: "Disputes",
  event: "Events",
  invoice: "Invoices",
  payment_intent: "Payment Intents",
  plan: "Prices",
  product: "Products",
  review: "Reviews",
  subscription: "Subscriptions",
  webhook: "Webhook Endpoints, Event Destinations",
};

export type Resource = keyof typeof ROWS;

export const RESOURCE_OF: Record<Kind, Resource> = {
  balance_transaction: "balance",
  charge: "charge",
  "checkout.session": "checkout_session",
  credit_note: "credit_note",
  customer: "customer",
  dispute: "dispute",
  event: "event",
  invoice: "invoice",
  invoice_payment: "invoice",
  line_item: "invoice",
  payment_intent: "payment_intent",
  price: "plan",
  product: "product",
  "radar.early_fraud_warning": "review",
  refund: "charge",
  review: "review",
  subscription: "subscription",
  subscription_item: "subscription",
  "test_helpers.test_clock": "billing_clock",
  webhook_endpoint: "webhook",
};

type Access = "read" | "write";

export type Permission = `rak_${Resource}_${Access}`;

interface Limits {
  deniedPermissions: readonly Permission[];
  keyReadsRadar: boolean;
}

/** A key that may write may also read, so one that may not read may do neither. */
export function requirePermission(settings: Limits, key: string, row: Resource, access: Access): void {
  const denied: Permission[] = [...settings.deniedPermissions];
  if (!settings.keyReadsRadar) denied.push("rak_review_read");
  if (!denied.includes(`rak_${row}_${access}`) && !denied.includes(`rak_${row}_read`)) return;
  const masked = key.replace(/(?<=_(?:test|live)_).*(?=.{4}$)/, "...");
  const name = `${ROWS[row]} ${access === "read" ? "Read" : "Write"} ('${row}_${access}')`;
  throw new Refusal(
    `Permission denied. The provided key '${masked}' does not have the required permissions for this endpoint on account 'acct_fake'. Enabling ${name} permissions on this key would allow this request to continue. You can edit permissions at https://dashboard.stripe.invalid/b/acct_fake`,
    { code: "more_permissions_required" },
    403,
  );
}
