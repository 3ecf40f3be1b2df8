import { type Account, DAY } from "./account.js";
import type { Balance } from "./balance.js";
import { Refusal, requireAmount } from "./errors.js";
import type { Events } from "./events.js";
import type { Dispute, Ref } from "./objects.js";
import type { Radar } from "./radar.js";
import { isWithdrawn } from "./totals.js";

export interface DisputeOptions {
  /** All that was captured, unless given. It may be more, and takes no notice of refunds. */
  amount?: number;
  reason?: string;
  /** Taken with the money, in the settlement currency, and never given back. 1500 unless given. */
  fee?: number;
}

const INQUIRY = ["warning_needs_response", "warning_under_review"];
const CHARGEBACK = ["needs_response", "under_review"];

export class Disputes {
  readonly #account: Account;
  readonly #events: Events;
  readonly #balance: Balance;
  readonly #radar: Radar;
  readonly #fees = new Map<string, number>();

  constructor(account: Account, events: Events, balance: Balance, radar: Radar) {
    this.#account = account;
    this.#events = events;
    this.#balance = balance;
    this.#radar = radar;
  }

  /** A payment's disputes, oldest first. */
  of(payment: Ref): readonly Dispute[] {
    return this.#account.disputes.all(this.#account.intentOf(payment));
  }

  /** The bank asks questions; no money moves. */
  inquiry(payment: Ref, options: DisputeOptions = {}): Dispute {
    return this.#enter(this.#add(payment, options), "warning_needs_response", "created");
  }

  /** The bank takes the money. */
  chargeback(payment: Ref, options: DisputeOptions = {}): Dispute {
    return this.#enter(this.#add(payment, options), "needs_response", "created");
  }

  /** The shop submits evidence. */
  respond(ref: Ref): Dispute {
    const dispute = this.#expect(ref, ["warning_needs_response", "needs_response"]);
    Object.assign(dispute.evidence_details, { has_evidence: true, submission_count: 1 });
    return this.#enter(dispute, INQUIRY.includes(dispute.status) ? "warning_under_review" : "under_review", "updated");
  }

  /** An inquiry becomes a chargeback. */
  escalate(ref: Ref): Dispute {
    return this.#enter(this.#expect(ref, INQUIRY), "needs_response", "updated");
  }

  /** An inquiry ends without a chargeback. */
  close(ref: Ref): Dispute {
    return this.#enter(this.#expect(ref, INQUIRY), "warning_closed", "closed");
  }

  /** The money comes back. After `lose`, this is a late win. */
  win(ref: Ref): Dispute {
    return this.#enter(this.#expect(ref, [...CHARGEBACK, "lost"]), "won", "closed");
  }

  lose(ref: Ref): Dispute {
    return this.#enter(this.#expect(ref, CHARGEBACK), "lost", "closed");
  }

  #add(payment: Ref, options: DisputeOptions): Dispute {
    const charge = this.#account.chargeOf(payment);
    if (!charge?.captured) throw new Refusal("Only a captured payment can be disputed.");
    const { amount = charge.amount_captured, reason = "fraudulent", fee = 1500 } = options;
    requireAmount(amount);
    const stamp = this.#account.stamp("dispute", "du");
    const dispute: Dispute = {
      ...stamp,
      amount,
      balance_transactions: [],
      charge: charge.id,
      currency: charge.currency,
      evidence_details: { due_by: stamp.created + 14 * DAY, has_evidence: false, past_due: false, submission_count: 0 },
      is_charge_refundable: true,
      livemode: charge.livemode,
      metadata: {},
      payment_intent: charge.payment_intent,
      reason,
      status: "warning_needs_response",
    };
    charge.disputed = true;
    this.#fees.set(dispute.id, fee);
    return this.#account.disputes.add(dispute, charge.id, charge.payment_intent);
  }

  #enter(dispute: Dispute, status: Dispute["status"], event: string): Dispute {
    const previous = event === "updated" ? { status: dispute.status } : undefined;
    const withdrawn = [...CHARGEBACK, "lost"].includes(status);
    const moves = withdrawn !== isWithdrawn(dispute);
    dispute.status = status;
    dispute.is_charge_refundable = !withdrawn;
    if (moves) this.#moveMoney(dispute, withdrawn);
    this.#events.emit(`charge.dispute.${event}`, dispute, previous);
    if (moves) this.#events.emit(`charge.dispute.funds_${withdrawn ? "withdrawn" : "reinstated"}`, dispute);
    if (event === "created") this.#radar.settle(dispute, "disputed");
    return dispute;
  }

  #moveMoney(dispute: Dispute, out: boolean): void {
    const transaction = this.#balance.move(this.#account.charges.get(dispute.charge), {
      source: dispute,
      type: "adjustment",
      reporting_category: out ? "dispute" : "dispute_reversal",
      amount: out ? -dispute.amount : dispute.amount,
      fee: out ? this.#fees.get(dispute.id) : 0,
    });
    dispute.balance_transactions.push(transaction);
  }

  #expect(ref: Ref, statuses: string[]): Dispute {
    const dispute = this.#account.disputes.get(ref);
    if (statuses.includes(dispute.status)) return dispute;
    throw new Refusal(`Dispute ${dispute.id} is ${dispute.status}, and needs to be one of: ${statuses.join(", ")}.`);
  }
}
