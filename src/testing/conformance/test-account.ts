import type { Money } from "../../money/money.js";
import type { Receipt } from "../../providers/capabilities.js";
import type { PaymentTruth } from "./provider-under-test.js";

// What the rehearsed scenarios need of an account. A provider's test environment can do no more than this, so they run
// both there and against a fake. Amounts are ISO 4217 minor units, and currencies are upper case.

/** The scenario cannot be played on this account. The message says why, in a whole sentence. */
export class UnsupportedScenario extends Error {
  override readonly name = "UnsupportedScenario";
}

/** A test environment decides all of these by the card that is used. */
export type Card = "succeeds" | "declined" | "held" | "refund_fails" | "charged_back";

/** What a provider tells of by an event. */
export type AnnouncedChange = "payment" | "decline" | "hold" | "refund" | "failed_refund" | "chargeback";

export interface TestPurchase extends Money {
  shop: string;
  orderId: string;
  card: Card;
}

/** Any member may throw `UnsupportedScenario`. */
export interface TestAccount {
  /** A currency of two decimals that the account takes. */
  readonly currency: string;
  /** Why a sweep may not find a payment that was made a moment ago. Left out, it must. */
  readonly listsLate?: string;
  /** Why no payment page may be made. */
  readonly noPages?: string;
  /** A sentence for each permission that the key lacks, and without which some steps can still be played. */
  readonly lacks?: readonly string[];
  /** A sound receipt for the money, where the account demands one with each page and refund. */
  receiptFor?(money: Money): Receipt;
  /** Answers with the id under which the books will hold the payment. A repeat for one order and amount makes no other. */
  pay(purchase: TestPurchase): Promise<string>;
  /** Takes a part of a hold, and lets the rest go. Answers with the id under which the books will hold what was taken. */
  capture(paymentId: string, amount: number): Promise<string>;
  /** Lets a hold go. It does nothing to a payment that holds nothing. */
  release(paymentId: string): Promise<void>;
  /** What the provider says now, read without the adapter. A `fee` of null is not compared. */
  readPayment(paymentId: string): Promise<PaymentTruth>;
  /** What the provider says now of a page that `checkout` made. */
  page(url: string): Promise<Money & { payable: boolean }>;
  /**
   * The provider's events about the payment that were not yet handed out, as deliveries that the source accepts.
   * Where it is left out, the payment is synced, as by a return page.
   */
  deliveries?(paymentId: string): Promise<Request[]>;
  /** The type of the event that should tell of this, unless `deliveries` has handed one out. */
  missingEvent?(paymentId: string, change: AnnouncedChange): string | undefined;
}
