import type { Account } from "../account.js";
import { Refusal, requireAmount } from "../errors.js";
import type { Events } from "../events.js";
import type { Ref } from "../objects.js";
import type { Refunds } from "../refunds.js";
import type { Customers } from "./customers.js";
import type { InvoicePayments } from "./invoice-payments.js";
import type { InvoiceSteps } from "./invoice-steps.js";
import type { CreditNote, Invoice } from "./objects.js";
import { invoiceTruth } from "./truth.js";

export interface CreditNoteOptions {
  amount: number;
  /** What becomes of the part that was already paid. `refund` unless given. */
  to?: "refund" | "balance" | "out_of_band";
}

export class CreditNotes {
  constructor(
    private readonly account: Account,
    private readonly events: Events,
    private readonly customers: Customers,
    private readonly refunds: Refunds,
    private readonly steps: InvoiceSteps,
    private readonly links: InvoicePayments,
  ) {}

  /** First lowers what remains to be paid; an invoice with nothing left is paid. The rest goes where `to` says. */
  create(ref: Ref, { amount, to = "refund" }: CreditNoteOptions): CreditNote {
    requireAmount(amount);
    const invoice = this.steps.expect(ref, "open", "paid", "uncollectible");
    this.links.requireNoneUnderWay(invoice);
    const left = invoice.total - invoice.pre_payment_credit_notes_amount - invoice.post_payment_credit_notes_amount;
    if (amount > left) throw new Refusal(`At most ${left} of this invoice can be credited.`, { param: "amount" });
    const before = Math.min(amount, invoice.amount_remaining);
    const after = amount - before;
    const refunds = after > 0 && to === "refund" ? [this.#refund(invoice, after)] : [];
    const toBalance = after > 0 && to === "balance";
    if (toBalance) this.customers.credit(invoice.customer, after);
    const note: CreditNote = {
      ...this.account.stamp("credit_note", "cn"),
      amount,
      currency: invoice.currency,
      customer: invoice.customer,
      customer_balance_transaction: toBalance ? this.account.id("cbtxn") : null,
      invoice: invoice.id,
      livemode: invoice.livemode,
      metadata: {},
      out_of_band_amount: after > 0 && to === "out_of_band" ? after : null,
      post_payment_amount: after,
      pre_payment_amount: before,
      refunds,
      status: "issued",
      total: amount,
      type: after === 0 ? "pre_payment" : before === 0 ? "post_payment" : "mixed",
      voided_at: null,
    };
    this.events.emit("credit_note.created", this.account.billing.creditNotes.add(note, invoice.id, invoice.customer));
    this.#apply(invoice, before, after);
    return note;
  }

  /** Only while its invoice is open, which then asks for the amount again. */
  void(ref: Ref): CreditNote {
    const note = this.account.billing.creditNotes.get(ref);
    const invoice = this.steps.expect(note.invoice, "open");
    if (note.status === "void") throw new Refusal(`Credit note ${note.id} is already void.`);
    this.links.requireNoneUnderWay(invoice);
    note.status = "void";
    note.voided_at = this.account.seconds();
    this.events.emit("credit_note.voided", note);
    this.#apply(invoice, -note.pre_payment_amount, 0);
    return note;
  }

  #apply(invoice: Invoice, before: number, after: number): void {
    const changes = {
      amount_due: invoice.amount_due - before,
      amount_remaining: invoice.amount_remaining - before,
      post_payment_credit_notes_amount: invoice.post_payment_credit_notes_amount + after,
      pre_payment_credit_notes_amount: invoice.pre_payment_credit_notes_amount + before,
    };
    this.links.follow(invoice, changes.amount_remaining);
    if (changes.amount_remaining === 0 && invoice.status !== "paid") this.steps.end(invoice, "paid", changes);
    else this.steps.update(invoice, changes);
  }

  #refund(invoice: Invoice, amount: number): CreditNote["refunds"][number] {
    const payment = invoiceTruth(this.account, invoice).payments.find((one) => one.amount >= amount);
    if (!payment) throw new Refusal("No payment of this invoice covers the refund.", { param: "refund_amount" });
    return { amount_refunded: amount, refund: this.refunds.create(payment.id, { amount }).id, type: "refund" };
  }
}
