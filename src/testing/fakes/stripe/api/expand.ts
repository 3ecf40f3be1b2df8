import type Stripe from "stripe";
import type { Linked } from "../../../../providers/stripe/typed-expand.js";
import type { Account } from "../account.js";
import { BASIL, inVersion, refundListOf } from "../api-versions.js";
import { Refusal } from "../errors.js";
import type { Kind, Stored } from "../objects.js";
import { RESOURCE_OF, type Resource } from "./permissions.js";

/** What an answer or a field holds: an object of some kind, or a list of them. */
export type Content = Kind | `list:${Kind}`;

type ContentOf<Target> =
  Target extends Stripe.ApiList<{ object: infer Item extends Kind }>
    ? `list:${Item}`
    : Target extends { object: infer Own extends Kind }
      ? Own
      : never;

/** Some of the links of one of the SDK's objects, each with what it can lead to. */
export type Links<Sdk> = {
  [Field in keyof Sdk as [Linked<Sdk[Field]>] extends [never] ? never : Field]?: ContentOf<Linked<Sdk[Field]>>[];
};

/** `others` are the paths to links inside hashes, and the plain fields that are left out unless asked for. */
function links<Sdk>(fields: Links<Sdk>, others: Record<string, Content[]> = {}): Map<string, Content[] | undefined> {
  return new Map(Object.entries<Content[] | undefined>({ ...fields, ...others }));
}

/** A link with no kinds leads to objects that the fake does not have, and stays as it is. */
const LINKS: Partial<Record<Content, ReturnType<typeof links>>> = {
  payment_intent: links<Stripe.PaymentIntent>({
    customer: ["customer"],
    latest_charge: ["charge"],
    payment_method: [],
    review: ["review"],
  }),
  charge: links<Stripe.Charge>({
    balance_transaction: ["balance_transaction"],
    customer: ["customer"],
    failure_balance_transaction: ["balance_transaction"],
    payment_intent: ["payment_intent"],
    refunds: ["list:refund"],
    review: ["review"],
  }),
  "checkout.session": links<Stripe.Checkout.Session>({
    customer: ["customer"],
    invoice: ["invoice"],
    payment_intent: ["payment_intent"],
    subscription: ["subscription"],
  }),
  refund: links<Stripe.Refund>({
    balance_transaction: ["balance_transaction"],
    charge: ["charge"],
    customer: [],
    failure_balance_transaction: ["balance_transaction"],
    payment_intent: ["payment_intent"],
    payment_method: [],
  }),
  dispute: links<Stripe.Dispute>({
    balance_transactions: ["balance_transaction"],
    charge: ["charge"],
    payment_intent: ["payment_intent"],
  }),
  review: links<Stripe.Review>({ charge: ["charge"], payment_intent: ["payment_intent"] }),
  "radar.early_fraud_warning": links<Stripe.Radar.EarlyFraudWarning>({
    charge: ["charge"],
    payment_intent: ["payment_intent"],
  }),
  balance_transaction: links<Stripe.BalanceTransaction>({ source: ["charge", "refund", "dispute"] }),
  customer: links<Stripe.Customer>({ test_clock: ["test_helpers.test_clock"] }),
  price: links<Stripe.Price>({ product: ["product"] }),
  subscription: links<Stripe.Subscription>({
    customer: ["customer"],
    default_payment_method: [],
    discounts: [],
    items: ["list:subscription_item"],
    latest_invoice: ["invoice"],
    test_clock: ["test_helpers.test_clock"],
  }),
  subscription_item: links<Stripe.SubscriptionItem>({ price: ["price"] }),
  invoice: links<Stripe.Invoice>(
    {
      customer: ["customer"],
      discounts: [],
      lines: ["list:line_item"],
      payments: ["list:invoice_payment"],
      test_clock: ["test_helpers.test_clock"],
    },
    { amount_paid_off_stripe: [], "parent.subscription_details.subscription": ["subscription"] },
  ),
  line_item: links<Stripe.InvoiceLineItem>({ discounts: [] }, { "pricing.price_details.price": ["price"] }),
  invoice_payment: links<Stripe.InvoicePayment>(
    { invoice: ["invoice"] },
    { "payment.payment_intent": ["payment_intent"], "payment.payment_record": [] },
  ),
  credit_note: links<Stripe.CreditNote>(
    { customer: ["customer"], invoice: ["invoice"] },
    { "refunds.refund": ["refund"] },
  ),
};

/** Where versions before basil differ. Null is a link that they lack. */
const LINKS_BEFORE_BASIL = new Map<string, Content[] | null>([
  ["payment_intent invoice", ["invoice"]],
  ["charge invoice", ["invoice"]],
  ["invoice charge", ["charge"]],
  ["invoice payment_intent", ["payment_intent"]],
  ["invoice subscription", ["subscription"]],
  ["invoice payments", null],
  ["invoice amount_paid_off_stripe", null],
  ["invoice parent.subscription_details.subscription", null],
  ["credit_note refund", ["refund"]],
  ["credit_note refunds.refund", null],
]);

const MAX_DEPTH = 4;

export function listOf<Item extends Kind>(kind: Item): `list:${Item}` {
  return `list:${kind}`;
}

export function kindOf(content: Content): Kind {
  return content.replace("list:", "") as Kind;
}

function follow(content: Content, field: string, version: string): Content[] | undefined {
  const kind = kindOf(content);
  if (kind !== content) return field === "data" ? [kind] : undefined;
  const older = version < BASIL ? LINKS_BEFORE_BASIL.get(`${kind} ${field}`) : undefined;
  return older === null ? undefined : (older ?? LINKS[kind]?.get(field));
}

/**
 * Goes by kinds, not values, so that a wrong path is refused even when there is nothing to expand. Gives what the key
 * must be allowed to read.
 */
export function checkExpansion(root: Content, path: string, version: string): Resource[] {
  const fields = path.split(".");
  if (fields.length > MAX_DEPTH) {
    throw new Refusal(`You cannot expand more than ${MAX_DEPTH} levels of a property. Property: ${path}`);
  }
  let contents = [root];
  const needed: Resource[] = [];
  let hashes: string[] = [];
  for (const name of fields) {
    const field = [...hashes, name].join(".");
    const next = contents.map((from) => follow(from, field, version)).filter((found) => found !== undefined);
    hashes = next.length === 0 ? [...hashes, name] : [];
    if (next.length === 0) continue;
    if (field === "source" && contents.includes("balance_transaction")) needed.push("balance_transaction_source");
    contents = next.flat();
    needed.push(...contents.map((content) => RESOURCE_OF[kindOf(content)]));
  }
  if (hashes.length > 0) throw new Refusal(`This property cannot be expanded (${path}).`);
  return needed;
}

/** The value of a field that is left out unless asked for. */
function included(account: Account, object: Stored, field: string): unknown {
  const { payments, invoices } = account.billing;
  if (object.object === "charge" && field === "refunds") return refundListOf(account, object);
  if (object.object !== "invoice") return undefined;
  if (field === "payments") return { ...payments.page({}, object), url: `${invoices.url}/${object.id}/payments` };
  return field === "amount_paid_off_stripe" ? account.billing.factsOf(object).paidOutside : undefined;
}

/** A copy of an object or list as `version` shows it, with the links on `paths` replaced by their objects. */
export function render(account: Account, version: string, root: unknown, paths: string[]): unknown {
  const visit = (value: unknown, wanted: string[][]): unknown => {
    if (typeof value === "string") {
      const linked = account.find(value);
      return linked ? visit(linked, wanted) : value;
    }
    if (Array.isArray(value)) return value.map((item) => visit(item, wanted));
    if (!value || typeof value !== "object") return value;
    const object = value as Stored;
    const copy: Record<string, unknown> = { ...inVersion(account, object, version) };
    const fields = new Set(object.object === "list" ? ["data"] : wanted.flatMap((path) => path.slice(0, 1)));
    for (const field of fields) {
      const inner = included(account, object, field) ?? copy[field];
      const deeper = wanted.filter(([first]) => first === field).map((path) => path.slice(1));
      copy[field] = visit(inner, deeper);
    }
    return copy;
  };
  const split = paths.map((path) => path.split("."));
  return visit(root, split);
}
