import { DAY, HOUR } from "../../base/time.js";
import type { Money } from "../../money/money.js";
import type { RefundOutcome } from "../conformance/subject.js";
import { WebhookQueue } from "../fake/webhook-queue.js";
import { idMaker, type World } from "../fake/world.js";
import { type BodyFormat, type Kind, type Notification, notificationOf, requestOf } from "./notifications.js";
import { type Claim, refundedOf, type Transaction, Transactions } from "./transactions.js";

const FEE_PER_THOUSAND = 27n;
const MOSCOW_OFFSET = 3 * HOUR;

export interface NotificationSetting {
  IsEnabled: boolean;
  Address: string;
  HttpMethod: "GET" | "POST";
  Encoding: "UTF8" | "Windows1251";
  Format: string;
}

export interface Settings {
  bodyFormat: BodyFormat;
  refundOutcome: RefundOutcome;
  /** Whether a refund keeps the `JsonData` that it was sent with. The docs show no refund's record. */
  echoesRefundData: boolean;
  /** Whether the list and the search by `InvoiceId` have refunds. The docs do not say how soon they do. */
  listsRefunds: boolean;
  /** Where a kind's settings differ from sound ones. Only the API's account of them changes. */
  notifications: Partial<Record<Kind, Partial<NotificationSetting>>>;
}

export type Invoice = Money & Pick<Transaction, "invoiceId" | "data">;

/** An invoice that `/orders/create` made. It can be paid once, and never expires. */
export interface InvoicePage {
  url: string;
  invoice: Invoice;
  cancelled: boolean;
  payment: Transaction | null;
}

/** The API's `Success: false`. Nothing was done. */
export class Refused extends Error {}

/** One site at CloudPayments: what happens to its money, and the notifications that tell of it. */
export class Terminal {
  readonly publicId = "pk_0123456789abcdef0123456789abc";
  readonly apiSecret: string;
  readonly settings: Settings = {
    bodyFormat: "form",
    refundOutcome: "succeeded",
    echoesRefundData: true,
    listsRefunds: true,
    notifications: {},
  };
  readonly transactions: Transactions;
  /** By the invoice's `Id`. */
  readonly pages = new Map<string, InvoicePage>();
  readonly claims: Claim[] = [];
  readonly webhooks: WebhookQueue<Notification>;
  readonly newId: (prefix: string) => string;

  constructor(
    readonly world: World,
    readonly test: boolean,
  ) {
    this.newId = idMaker(world);
    this.apiSecret = this.newId("secret");
    this.transactions = new Transactions(world);
    this.webhooks = new WebhookQueue(world, (event) => requestOf(event, this.settings.bodyFormat, this.apiSecret));
  }

  notify(kind: Kind, transaction: Transaction): void {
    this.webhooks.push(notificationOf(kind, transaction, this.world.now()));
  }

  /** Takes a payment one step on. */
  settle(payment: Transaction, status: "Authorized" | "Completed" | "Cancelled" | "Declined"): void {
    const held = payment.status === "Authorized";
    const possible = held ? status === "Completed" || status === "Cancelled" : status !== "Cancelled";
    if (!possible || !(held || payment.status === "AwaitingAuthentication")) {
      throw new Error(`A payment that is ${payment.status} cannot become ${status}.`);
    }
    this.transactions.move(payment, status);
    if (status === "Completed") payment.fee = Number((BigInt(payment.amount) * FEE_PER_THOUSAND) / 1000n);
    const kinds = {
      Authorized: "pay",
      Completed: held ? "confirm" : "pay",
      Cancelled: "cancel",
      Declined: "fail",
    } as const;
    this.notify(kinds[status], payment);
  }

  refund(payment: Transaction, amount: number, data: string | null): Transaction {
    if (payment.original || payment.status !== "Completed") throw new Refused("Invalid transaction status");
    if (this.world.now() - payment.createdAt > 365 * DAY) throw new Refused("The transaction is over a year old");
    if (amount > payment.amount - refundedOf(payment)) throw new Refused("Refund amount exceeds the payment's balance");
    const { currency, test, invoiceId } = payment;
    const { echoesRefundData, refundOutcome } = this.settings;
    const kept = echoesRefundData ? data : null;
    const refund = this.transactions.begin({ amount, currency, test, invoiceId, data: kept, original: payment });
    if (refundOutcome !== "pending") this.finishRefund(refund, refundOutcome);
    return refund;
  }

  finishRefund(refund: Transaction, outcome: "succeeded" | "failed"): void {
    this.transactions.move(refund, outcome === "succeeded" ? "Completed" : "Declined");
    this.notify("refund", refund);
  }

  /** A claim is dated by its day in Moscow, and nothing announces it. */
  claim(claim: Omit<Claim, "date">): void {
    const local = this.world.now() + MOSCOW_OFFSET;
    this.claims.push({ ...claim, date: local - (local % DAY) - MOSCOW_OFFSET });
  }
}
