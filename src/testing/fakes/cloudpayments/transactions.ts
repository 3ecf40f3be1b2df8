import { type Money, sumOf } from "../../../money/money.js";
import { bisect } from "../binary-search.js";
import type { World } from "../clock-and-random.js";
import type { SavedCard } from "./test-cards.js";

export type Status = "AwaitingAuthentication" | "Authorized" | "Completed" | "Cancelled" | "Declined";

/** A payment or a refund: both are transactions, numbered in one series. */
export interface Transaction extends Money {
  id: string;
  status: Status;
  test: boolean;
  invoiceId: string | null;
  /** The text of `JsonData`. */
  data: string | null;
  /** Of a refund: the `JsonData` that it was sent with, whether or not that is kept. No reply shows it. */
  sentData?: string | null;
  createdAt: number;
  authorizedAt: number | null;
  confirmedAt: number | null;
  /** With `feeVat` in it. */
  fee: number;
  feeVat: number;
  card?: SavedCard;
  /** It asks for a hold. */
  twoStage?: boolean;
  /** The site's Check stopped it: by a code other than 0, or by no answer. */
  stoppedBy?: "refusal" | "silence";
  /** Of a refund: its payment. */
  original: Transaction | null;
  refunds: Transaction[];
  chargebacks: { id: string; status: "open" | "won"; amount: number; fee: number | null }[];
  spoiled?: "too_many_decimals" | "unknown_currency";
}

export interface Claim {
  id: string;
  payment: Transaction;
  type: "Chargeback" | "Fee";
  operation: "Presentment" | "Representment";
  amount: number;
  date: number;
}

export type Draft = Pick<
  Transaction,
  "amount" | "currency" | "test" | "invoiceId" | "data" | "sentData" | "original" | "card" | "twoStage"
>;

export function refundedOf({ refunds }: Transaction): number {
  return sumOf(refunds, ({ status, amount }) => (status === "Declined" ? 0 : amount));
}

/** The account's transactions, oldest first. */
export class Transactions {
  readonly all: Transaction[] = [];
  readonly #byId = new Map<string, Transaction>();
  readonly #byInvoice = new Map<string, Transaction[]>();
  /** The list knows no status for what has only begun. */
  readonly #listed: Transaction[] = [];
  #lastId: bigint;

  constructor(private readonly world: World) {
    // Odd and past 2^53, so that a client that reads one as a float gets another.
    this.#lastId = 2n ** 53n + 1n + 2n * BigInt(Math.floor(world.random() * 1e12));
  }

  begin(draft: Draft): Transaction {
    this.#lastId += 2n;
    const transaction: Transaction = {
      ...draft,
      id: String(this.#lastId),
      status: "AwaitingAuthentication",
      createdAt: this.world.now(),
      authorizedAt: null,
      confirmedAt: null,
      fee: 0,
      feeVat: 0,
      refunds: [],
      chargebacks: [],
    };
    this.all.push(transaction);
    this.#byId.set(transaction.id, transaction);
    const { invoiceId } = draft;
    if (invoiceId !== null) this.#byInvoice.set(invoiceId, [...(this.#byInvoice.get(invoiceId) ?? []), transaction]);
    draft.original?.refunds.push(transaction);
    return transaction;
  }

  move(transaction: Transaction, status: Exclude<Status, "AwaitingAuthentication">): void {
    if (transaction.status === "AwaitingAuthentication") {
      this.#listed.splice(this.#firstAfter(transaction.createdAt), 0, transaction);
    }
    transaction.status = status;
    if (status === "Authorized" || status === "Completed") transaction.authorizedAt ??= this.world.now();
    if (status === "Completed") transaction.confirmedAt = this.world.now();
  }

  find(id: string): Transaction | undefined {
    return this.#byId.get(id);
  }

  get(id: string): Transaction {
    const transaction = this.find(id);
    if (!transaction) throw new Error(`The fake CloudPayments has no transaction ${id}.`);
    return transaction;
  }

  latestOf(invoiceId: string, withRefunds: boolean): Transaction | undefined {
    return this.#byInvoice.get(invoiceId)?.findLast(({ original }) => withRefunds || !original);
  }

  /** Both ends of the period count. */
  list(from: number, to: number, withRefunds: boolean): Transaction[] {
    const period = this.#listed.slice(this.#firstAfter(from - 1), this.#firstAfter(to));
    return withRefunds ? period : period.filter(({ original }) => !original);
  }

  #firstAfter(time: number): number {
    return bisect(this.#listed, ({ createdAt }) => createdAt > time);
  }
}
