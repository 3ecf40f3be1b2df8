import type { FakeClosingReceipts } from "../../src/testing/fakes/closing-receipts.js";
import type { World } from "../world/world.js";
import { hasCase, type OpenCase } from "./cases.js";
import { moneyOf } from "./order-totals.js";
import { type Rows, total } from "./table-rows.js";

type MadeReceipt = ReturnType<FakeClosingReceipts["made"]>[number];

/** A closing receipt as the shop asked for it. The provider keeps no key, so each has an amount of its own. */
export interface ReceiptRequest {
  key: string;
  orderId: string;
  amount: number;
  askedAt: number;
  /** How often staff have had it sent anew after a failure. */
  retries: number;
}

/** What the books say of one. */
interface BookedReceipt {
  id: string;
  providerId: string | null;
  amount: number;
  status: string;
  replacedBy?: string;
}

export const receiptsOf = ({ closing_receipts }: Rows["orders"][number]): BookedReceipt[] =>
  JSON.parse(closing_receipts ?? "[]") as BookedReceipt[];

const stands = ({ status }: { status: string }): boolean => status !== "failed";

/** Invariant 14, for closing receipts. */
export class ClosingReceiptsChecker {
  readonly requests: ReceiptRequest[] = [];
  /** The amounts of those that any books have stored as about to be sent. */
  private readonly cleared = new Set<number>();
  private seen = 0;

  constructor(private readonly world: World) {}

  /** @param about the amount, which is lowered until no other request has it */
  asked(orderId: string, about: number): ReceiptRequest {
    const number = this.requests.length + 1;
    const amount = about - this.requests.length;
    const request = { key: `receipt-${number}`, orderId, amount, askedAt: this.world.clock.now, retries: 0 };
    this.requests.push(request);
    return request;
  }

  /** Returns the provider's new receipts. */
  look(): MadeReceipt[] {
    const { history, restores } = this.world;
    const made = this.requests.length > 0 ? this.made() : [];
    const fresh = made.slice(this.seen);
    this.seen = made.length;
    for (const { id, amount } of fresh) {
      history.record("provider", "closing receipt made", `${id} for ${amount}`);
      const request = this.requests.find((one) => one.amount === amount);
      const twins = made.filter((one) => one.amount === amount);
      if (!request) this.fail(`nobody asked for ${id}, a receipt for ${amount}`);
      else if (!this.cleared.has(amount)) this.fail(`${request.key} was sent before it was stored`);
      // Restored books may send anew one that has failed.
      else if (twins.filter(stands).length > 1 || twins.length > 1 + request.retries + restores)
        this.fail(`${request.key} has made ${twins.length} receipts`);
    }
    return fresh;
  }

  check(before: Rows, rows: Rows, node: string): void {
    for (const order of rows.orders === before.orders ? [] : rows.orders) {
      const old = before.orders.find(({ seq }) => seq === order.seq);
      if (order.closing_receipts === (old?.closing_receipts ?? null)) continue;
      const receipts = receiptsOf(order);
      const earlier = old ? receiptsOf(old) : [];
      for (const receipt of receipts) {
        if (earlier.find(({ id }) => id === receipt.id)?.status !== receipt.status) this.checkStep(receipt, node);
      }
      const { paid, refunded, pending, disputed } = moneyOf(rows, order);
      const [closed, prepaid] = [total(receipts, stands), paid - refunded - pending - disputed];
      if (receipts.length > earlier.length && closed > prepaid)
        this.fail(`the receipts of ${order.id} set off ${closed}, and ${prepaid} is prepaid`);
    }
  }

  /** Each is in the books as it is at the provider, or a person has been told. */
  checkSettled(rows: Rows, cases: OpenCase[]): void {
    if (this.requests.length === 0) return;
    const booked = rows.orders.flatMap(receiptsOf);
    for (const { id, status, replacedBy } of booked) {
      if (status !== "succeeded" && !replacedBy && !hasCase(cases, "receipt_failed", id))
        this.fail(`${id} is ${status}, and has no case`);
    }
    // Restored books know of a lost one only if the shop's repeat is accepted.
    for (const { id, amount, status } of this.world.restores === 0 ? this.made() : []) {
      const isKnown = booked.some((one) => one.providerId === id && one.status === status);
      // Where receipts can be listed, one that failed unanswered is passed over.
      const isInDoubt = booked.some(
        (one) => one.amount === amount && (one.status === "unknown" || status === "failed"),
      );
      if (!isKnown && !isInDoubt) this.fail(`${id} is ${status} at the provider, and not so here`);
    }
  }

  private checkStep({ id, providerId, amount, status }: BookedReceipt, node: string): void {
    const { history } = this.world;
    history.note(node, `books ${id} for ${amount}: ${status}`);
    if (status === "unknown") this.cleared.add(amount);
    if (status !== "pending" && status !== "succeeded") return;
    const made = this.made().find((one) => one.id === providerId);
    if (made?.amount !== amount || (status === "succeeded" && made.status !== status))
      this.fail(`${id} for ${amount} is booked as ${status}, and the provider has ${JSON.stringify(made)}`);
  }

  private made(): MadeReceipt[] {
    return this.world.account.closing?.made() ?? [];
  }

  private fail(detail: string): void {
    this.world.history.fail(14, detail);
  }
}
