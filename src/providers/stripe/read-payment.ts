import type * as z from "zod";
import { SECOND } from "../../base/time.js";
import { NOTHING_KNOWN, type ReadContext, type Reading, type WholePayment } from "../capabilities.js";
import { Unreadable, understood } from "../errors.js";
import { simplePayment } from "../normalize.js";
import { orderLinkOf, pageIdIn } from "../ownership.js";
import type { PaymentState } from "../payment-states.js";
import type { StripeApi } from "./api-client.js";
import {
  hasNoDisputes,
  hasNoRefunds,
  invoiceLinkOf,
  isOfSubscription,
  orderOfPayment,
  type PaymentOrder,
} from "./billing/invoice-payments.js";
import { isMarked, marksOf, type StripeMarkers } from "./billing/ownership.js";
import { readBilling } from "./billing/read-billing.js";
import { parseBillingReference, subscriptionReference, thinReference } from "./billing/references.js";
import { heldUntilOf } from "./holds.js";
import { checkoutOf, disputeOf, feeOf, intentOf, modeOf, paymentOf, refundOf } from "./normalize.js";
import { type ObjectKind, parseReference } from "./object-kinds.js";
import { ownerOf } from "./ownership.js";
import { findUncapturedRemainder } from "./partial-capture.js";
import { findRadarObject, fraudWarningIn, readReviewStatus, relatedIdOf } from "./radar-fraud-checks.js";
import {
  type BalanceTransaction,
  balanceTransactionSchema,
  type Charge,
  chargeSchema,
  type Dispute,
  disputeSchema,
  expandedIntentSchema,
  isMulticapture,
  paymentLinkSchema,
  type Refund,
  refundSchema,
  type Session,
  sessionSchema,
} from "./schemas.js";
import { expand } from "./typed-expand.js";

type PaymentFilter = { payment_intent: string } | { charge: string };
type ExpandedIntent = z.infer<typeof expandedIntentSchema>;
type PaymentLink = z.infer<typeof paymentLinkSchema>;

/**
 * A captured payment takes at most four calls to read, and more only for a review or multicapture. A renewal that has
 * no refund or dispute takes one.
 */
export async function readPayment(
  api: StripeApi,
  markers: StripeMarkers,
  reference: string,
  context: ReadContext = NOTHING_KNOWN,
): Promise<Reading> {
  const billing = parseBillingReference(reference);
  if (billing) return readBilling(api, markers, reference, billing, context);
  const { objectKinds, id } = parseReference(reference);
  const reader = new PaymentReader(api, markers, reference, context);
  for (const objectKind of objectKinds) {
    const reading = await reader.read(objectKind, id);
    if (reading) return reading;
  }
  return { kind: "missing" };
}

class PaymentReader {
  constructor(
    private readonly api: StripeApi,
    private readonly markers: StripeMarkers,
    private readonly reference: string,
    private readonly context: ReadContext,
  ) {}

  async read(objectKind: ObjectKind, id: string): Promise<Reading | null> {
    const { api } = this;
    switch (objectKind) {
      case "payment_intent": {
        const refunds = this.context.invoices?.length ? (["latest_charge.refunds"] as const) : [];
        const intent = await api.find(expandedIntentSchema, id, (sdk) =>
          sdk.paymentIntents.retrieve(
            id,
            expand(sdk.paymentIntents.retrieve, "latest_charge.balance_transaction", ...refunds),
          ),
        );
        return intent && this.fromIntent(intent);
      }
      case "session": {
        const session = await api.find(sessionSchema, id, (sdk) => sdk.checkout.sessions.retrieve(id));
        if (session?.mode === "subscription") return this.fromSubscriptionSession(session);
        return session && (this.aliasOf(session) ?? this.fromSessionWithoutIntent(session));
      }
      case "charge": {
        const charge = await api.find(chargeSchema, id, (sdk) =>
          sdk.charges.retrieve(id, expand(sdk.charges.retrieve, "balance_transaction")),
        );
        return charge && (this.aliasOf(charge) ?? this.fromChargeWithoutIntent(charge));
      }
      case "refund":
      case "dispute": {
        const linked = await api.find(paymentLinkSchema, id, (sdk) =>
          objectKind === "refund" ? sdk.refunds.retrieve(id) : sdk.disputes.retrieve(id),
        );
        return linked && this.findLinkedPayment(linked);
      }
      case "review":
      case "warning": {
        const object = await findRadarObject(api, objectKind, id);
        // The key may lack permission to read it, so this is not reported as `missing`.
        if (!object) return { kind: "foreign" };
        const reading = await this.findLinkedPayment(understood(paymentLinkSchema, object));
        return reading?.kind === "alias" ? { ...reading, lead: relatedIdOf(objectKind, object) } : reading;
      }
    }
  }

  private async findLinkedPayment({ payment_intent, charge }: PaymentLink): Promise<Reading | null> {
    if (payment_intent) return { kind: "alias", paymentId: payment_intent };
    return charge ? this.read("charge", charge) : { kind: "foreign" };
  }

  private aliasOf(object: Session | Charge): Reading | undefined {
    const paymentId = object.payment_intent ?? object.id;
    return paymentId === this.reference ? undefined : { kind: "alias", paymentId };
  }

  private async fromIntent(intent: ExpandedIntent): Promise<Reading> {
    const { api, markers, context } = this;
    const intentOwner = ownerOf(intent, markers);
    if (intentOwner.kind === "foreign" && !orderLinkOf(intentOwner, this.context)) return intentOwner;
    const filter = { payment_intent: intent.id };
    const link = invoiceLinkOf(context);
    // The Session of a subscription names no PaymentIntent.
    const sessions = isOfSubscription(link)
      ? []
      : await api.all(sessionSchema, (sdk, page) => sdk.checkout.sessions.list({ ...filter, ...page }));
    const session = sessions.find(({ payment_intent }) => payment_intent === intent.id);
    const sessionOwner = session && ownerOf(session, markers);
    const order = orderOfPayment((intentOwner.kind === "bare" && sessionOwner) || intentOwner, context);
    if (!order) return { kind: "foreign" };

    const reading = await this.readDetails(order, intent, filter, async () =>
      hasNoDisputes(intent.latest_charge, context) ? [] : this.listDisputes(filter),
    );
    if (link?.orderId === order.orderId) Object.assign(reading.payment, link.checkout);
    const rival =
      sessionOwner?.kind === "ours" && sessionOwner.orderId !== order.orderId ? sessionOwner.orderId : undefined;
    if (rival !== undefined && !this.wasOrderCorrected(intent, order.orderId)) reading.rivalOrderId = rival;
    reading.payment.pageId ??= pageIdIn(session?.metadata);
    if (session?.status === "complete" && session.currency === intent.currency) {
      Object.assign(reading.payment, checkoutOf(session, intent.currency));
    }
    return reading;
  }

  /**
   * A charge keeps the metadata that its PaymentIntent had at the time. If that names another order, somebody has
   * corrected the PaymentIntent since, and the Session is merely out of date.
   */
  private wasOrderCorrected({ latest_charge: charge }: ExpandedIntent, orderId: string): boolean {
    if (!charge?.metadata) return false;
    const original = ownerOf(charge, this.markers);
    return original.kind !== "ours" || original.orderId !== orderId;
  }

  private async fromChargeWithoutIntent(charge: Charge): Promise<Reading> {
    const order = orderOfPayment(ownerOf(charge, this.markers), this.context);
    if (!order) return { kind: "foreign" };
    const filter = { charge: charge.id };
    return this.readDetails(order, { ...intentOf(charge), latest_charge: charge }, filter, async () => {
      // Accounts old enough for this API may still give the dispute's id on the charge.
      const { dispute } = charge;
      if (dispute) return [await this.api.call(disputeSchema, (sdk) => sdk.disputes.retrieve(dispute))];
      return charge.disputed === false ? [] : this.listDisputes(filter);
    });
  }

  private listRefunds(filter: PaymentFilter): Promise<Refund[]> {
    return this.api.all(refundSchema, (sdk, page) =>
      sdk.refunds.list({
        ...filter,
        ...page,
        ...expand(sdk.refunds.list, "data.balance_transaction", "data.failure_balance_transaction"),
      }),
    );
  }

  private listDisputes(filter: PaymentFilter): Promise<Dispute[]> {
    return this.api.all(disputeSchema, (sdk, page) => sdk.disputes.list({ ...filter, ...page }));
  }

  /** Its subscription may have the markers that it lacks. That is read as for a thin event, which needs no permission. */
  private fromSubscriptionSession(session: Session): Reading {
    const { subscription } = session;
    const marks = marksOf(session, this.markers);
    if (!subscription || marks.otherShop) return { kind: "foreign" };
    const paymentId = isMarked(marks)
      ? subscriptionReference(subscription)
      : thinReference("subscription", subscription);
    return { kind: "alias", paymentId };
  }

  /** A Session that has no PaymentIntent: not completed, or free. */
  private fromSessionWithoutIntent(session: Session): Reading {
    const owner = ownerOf(session, this.markers);
    if (owner.kind !== "ours" || session.status !== "complete") return { kind: "foreign" };
    const { id, currency, amount_total: total } = session;
    if (total !== 0 || !currency)
      throw new Unreadable("a completed Checkout Session is not free, and has no PaymentIntent");
    const payment: PaymentState = {
      ...simplePayment(id, "succeeded", { amount: 0, currency }, null),
      ...checkoutOf(session, currency),
      pageId: pageIdIn(session.metadata),
      at: session.created * SECOND,
    };
    return { kind: "payment", orderId: owner.orderId, mode: modeOf(session), payment, refunds: [], disputes: [] };
  }

  private async readDetails(
    order: PaymentOrder,
    intent: ExpandedIntent,
    filter: PaymentFilter,
    readDisputes: () => Promise<Dispute[]>,
  ): Promise<WholePayment> {
    const { id, latest_charge: charge } = intent;
    const transaction = charge?.balance_transaction;
    const payment = paymentOf(intent, transaction?.created ?? charge?.created ?? intent.created);
    // The review is read first, so that a refund or a dispute that has closed it cannot be missed.
    const { leads } = this.context;
    const review = await readReviewStatus(this.api, intent.review ?? charge?.review, intent.created, leads);
    payment.underReview = review === "open";
    payment.fraudWarning = fraudWarningIn(leads);
    if (payment.held > 0) payment.heldUntil = heldUntilOf(charge);
    const reading = { kind: "payment", ...order, mode: modeOf(intent), payment } as const;
    // An uncaptured payment cannot be refunded or disputed. A Refund on it only releases the authorisation.
    if (payment.captured === 0) return { ...reading, refunds: [], disputes: [] };

    const refunds = hasNoRefunds(charge, this.context) ? [] : await this.listRefunds(filter);
    // Staff rejected the payment, and the money is still here only because the refund failed.
    if (review === "refunded" && refunds.some(({ status }) => status === "failed" || status === "canceled"))
      payment.underReview = true;
    const hold = { authorized: charge?.amount ?? intent.amount, captured: intent.amount_received ?? 0, transaction };
    const remainder = findUncapturedRemainder(hold, refunds);
    const captures = charge && isMulticapture(charge) ? await this.capturesOf(charge.id) : [transaction];
    payment.fee = feeOf(remainder?.balance_transaction ? [...captures, remainder.balance_transaction] : captures);
    const realRefunds = refunds.filter((refund) => refund !== remainder);
    return {
      ...reading,
      refunds: realRefunds.map((refund) => refundOf(refund, id)),
      disputes: (await readDisputes()).map((dispute) => disputeOf(dispute, realRefunds)),
    };
  }

  private async capturesOf(source: string): Promise<BalanceTransaction[]> {
    const transactions = await this.api.all(balanceTransactionSchema, (sdk, page) =>
      sdk.balanceTransactions.list({ source, ...page }),
    );
    return transactions.filter(({ amount }) => amount > 0);
  }
}
