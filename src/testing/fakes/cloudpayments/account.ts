import { DAY, HOUR } from "../../../base/time.js";
import type { Money } from "../../../money/money.js";
import type { RefundOutcome } from "../../conformance/provider-under-test.js";
import { idMaker, type World } from "../clock-and-random.js";
import { WebhookQueue } from "../webhook-queue.js";
import { CashRegister } from "./cash-register.js";
import {
  type BodyFormat,
  closingNotificationOf,
  type Kind,
  type Notification,
  notificationOf,
  requestOf,
} from "./notifications.js";
import type { SavedCard } from "./test-cards.js";
import { type Claim, refundedOf, type Transaction, Transactions } from "./transactions.js";

const FEE_PER_THOUSAND = 39n;
const VAT_PER_THOUSAND = 220n;
/** The longest that the docs allow. */
export const HOLD_LIFETIME = 7 * DAY;
const MOSCOW_OFFSET = 3 * HOUR;
const NOTIFICATIONS = { Authorized: "pay", Completed: "pay", Cancelled: "cancel", Declined: "fail" } as const;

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
  /** Whether Check is asked about a refund through the API. The docs list that operation, but not when it comes. */
  checksRefunds: boolean;
  /** Where a kind's settings differ from sound ones. Only the API's account of them changes. */
  notifications: Partial<Record<Kind, Partial<NotificationSetting>>>;
}

export type Invoice = Money & Pick<Transaction, "invoiceId" | "data" | "twoStage">;

/** An invoice that `/orders/create` made. It can be paid once, and never expires. */
export interface InvoicePage {
  url: string;
  invoice: Invoice;
  cancelled: boolean;
  payment: Transaction | null;
}

/** The API's `Success: false`. Nothing was done. */
export class Refused extends Error {}

export function isAcknowledgement(status: number, body: string): boolean {
  return status === 200 && /^\s*\{\s*"code"\s*:\s*0\s*\}\s*$/.test(body);
}

const thousandths = (amount: number, count: bigint): number => Number((BigInt(amount) * count + 500n) / 1000n);

/** One site at CloudPayments: what happens to its money, and the notifications that tell of it. */
export class Account {
  readonly publicId = "pk_0123456789abcdef0123456789abc";
  readonly apiSecret: string;
  readonly settings: Settings = {
    bodyFormat: "form",
    refundOutcome: "succeeded",
    echoesRefundData: true,
    listsRefunds: true,
    checksRefunds: false,
    notifications: {},
  };
  readonly transactions: Transactions;
  /** By the invoice's `Id`. */
  readonly pages = new Map<string, InvoicePage>();
  /** By token. */
  readonly cards = new Map<string, SavedCard>();
  readonly register: CashRegister;
  readonly claims: Claim[] = [];
  readonly webhooks: WebhookQueue<Notification>;
  readonly newId: (prefix: string) => string;

  constructor(
    readonly world: World,
    /** A site goes live with the same credentials and history. */
    public test: boolean,
  ) {
    this.newId = idMaker(world);
    this.apiSecret = this.newId("secret");
    this.register = new CashRegister(this.newId);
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
    if (status === "Completed") {
      const net = thousandths(payment.amount, FEE_PER_THOUSAND);
      payment.feeVat = thousandths(net, VAT_PER_THOUSAND);
      payment.fee = net + payment.feeVat;
    }
    this.notify(held && status === "Completed" ? "confirm" : NOTIFICATIONS[status], payment);
  }

  /**
   * Takes so much of a hold, and lets the rest go. The docs do not say what new `JsonData` does to the old. Replacing it
   * is the reading that is harder on a client.
   */
  confirm(payment: Transaction, amount: number, data: string | null = null): void {
    if (payment.status !== "Authorized") throw new Refused("Invalid transaction status");
    if (amount > payment.amount) throw new Refused("Invalid Amount value");
    payment.amount = amount;
    payment.data = data ?? payment.data;
    this.settle(payment, "Completed");
  }

  /** Nobody confirmed a hold in time. The docs promise no notification of that. */
  lapse(payment: Transaction): void {
    if (payment.status !== "Authorized") throw new Error(`A payment that is ${payment.status} cannot lapse.`);
    this.transactions.move(payment, "Cancelled");
  }

  /** Only a receipt that was issued is announced. */
  finishReceipt(id: string, outcome: "succeeded" | "failed"): void {
    const receipt = this.register.finish(id, outcome);
    if (receipt.status === "succeeded") this.webhooks.push(closingNotificationOf(receipt, this.world.now()));
  }

  checkRequest(transaction: Transaction): Request {
    return this.webhooks.request(notificationOf("check", transaction, this.world.now()));
  }

  /** Asks Check, if the webhooks have a receiver. Anything but code 0 stops the transaction. */
  async passesCheck(transaction: Transaction): Promise<boolean> {
    const request = this.checkRequest(transaction);
    try {
      const answer = await this.webhooks.receiver?.(request);
      if (!answer || isAcknowledgement(answer.status, await answer.text())) return true;
      transaction.stoppedBy = answer.status === 200 ? "refusal" : "silence";
    } catch {
      transaction.stoppedBy = "silence";
    }
    return false;
  }

  refund(payment: Transaction, amount: number, data: string | null): Transaction {
    return this.proceed(this.beginRefund(payment, amount, data));
  }

  async checkedRefund(payment: Transaction, amount: number, data: string | null): Promise<Transaction> {
    const refund = this.beginRefund(payment, amount, data);
    if (await this.passesCheck(refund)) return this.proceed(refund);
    this.transactions.move(refund, "Declined");
    return refund;
  }

  private beginRefund(payment: Transaction, amount: number, data: string | null): Transaction {
    if (payment.original || payment.status !== "Completed") throw new Refused("Invalid transaction status");
    if (this.world.now() - payment.createdAt > 365 * DAY) throw new Refused("The transaction is over a year old");
    if (amount > payment.amount - refundedOf(payment)) throw new Refused("Refund amount exceeds the payment's balance");
    const { currency, test, invoiceId } = payment;
    const json = { data: this.settings.echoesRefundData ? data : null, sentData: data };
    return this.transactions.begin({ amount, currency, test, invoiceId, ...json, original: payment });
  }

  private proceed(refund: Transaction): Transaction {
    const { refundOutcome } = this.settings;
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
