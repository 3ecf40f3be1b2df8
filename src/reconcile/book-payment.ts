import { scoped } from "../base/collections.js";
import type { Mode } from "../base/input.js";
import { type Owners, ownerOf } from "../books/lock-owners.js";
import { findPayment, wasToldOfMoney } from "../books/model/book.js";
import { KEY_CONFLICT } from "../books/rules/adopt-refund.js";
import { isUnsent } from "../books/rules/unsent-refunds.js";
import type { TaggedRefund } from "../books/storage/assign-refund-ids.js";
import type { OpenBooks } from "../books/unit-of-work.js";
import type { Difference } from "../cases/details.js";
import { sumOf } from "../money/money.js";
import type { InvoiceLink } from "../providers/billing.js";
import type { WholePayment } from "../providers/capabilities.js";

export interface Booking {
  /** The order that has the payment now, or would have had it. */
  orderId: string;
  /** Whether any money moved or any notice was raised. */
  notable: boolean;
  difference: Difference | undefined;
  /** Nothing of the read was booked. */
  leftOut?: boolean;
}

/** Books a whole read to the order that the provider names or, where the payment may not move, to the one that has it. */
export function bookPayment(
  open: OpenBooks,
  { name: source, mode }: { name: string; mode: Mode },
  owners: Owners,
  whole: WholePayment,
  current: boolean,
  invoices: readonly InvoiceLink[] = [],
): Booking {
  const { payment } = whole;
  const booked = owners.payments.get(scoped(source, payment.id));
  const { capturedFrom } = payment;
  const holder = capturedFrom && ownerOf(owners, source, capturedFrom.holdId);
  // A capture goes where a person has put its hold.
  const owner = booked ?? (holder?.movedByHand ? holder : undefined);
  const named = owner?.movedByHand ? owner.orderId : whole.orderId;
  const ownerId = owner?.orderId ?? named;
  const keptOut = (difference: Difference): Booking => {
    open.raiseMismatch(ownerId, source, payment.id, difference);
    return { orderId: ownerId, notable: false, difference, leftOut: true };
  };
  if (whole.mode !== null && whole.mode !== mode) return keptOut({ field: "the mode", stored: mode, seen: whole.mode });
  const stray = whole.refunds
    .map(({ id }) => owners.refunds.get(scoped(source, id))?.orderId)
    .find((orderId) => orderId !== undefined && orderId !== ownerId);
  if (stray !== undefined) return keptOut({ field: "the order", stored: stray, seen: named });

  const left = ownerId === named ? undefined : open.find(ownerId)?.book;
  // The shop has acted on an order that has shipped or is partly paid, so only a person may take its money away.
  const stays = left !== undefined && wasToldOfMoney(left);
  // Money that an order already has is followed wherever its label points. New money is not its own.
  if (stays && !findPayment(left, source, payment.id)?.captured) {
    return keptOut({ field: "the order", stored: ownerId, seen: named });
  }
  const moved = left && !stays ? open.movePaymentOut(ownerId, named, source, payment.id).moved : undefined;
  const orderId = stays ? ownerId : named;
  // Otherwise the read below gives the hold's place to its capture.
  if (holder && (booked || holder.orderId !== orderId || !capturedFrom.endsHold))
    open.apply(holder.orderId, { ...capturedFrom, kind: "shrinkHold", source });
  const paid = invoices.filter((invoice) => invoice.orderId === whole.orderId && invoice.amount !== null);
  const invoiced = paid.length > 0 ? sumOf(paid, ({ amount }) => amount ?? 0) : undefined;
  const result = open.apply(orderId, {
    ...whole,
    kind: "read",
    source,
    current,
    moved,
    invoiced,
    byHand: owner !== booked,
  });
  if (!result.ok) return keptOut(result.difference);
  return { orderId, notable: result.notable || moved !== undefined, difference: result.difference };
}

/** After the reads are booked: an unsent refund that has not been adopted by them has its key on another order. */
export async function refuseKeyConflicts(
  open: OpenBooks,
  holders: readonly TaggedRefund[],
  paymentReads: readonly WholePayment[],
): Promise<void> {
  for (const { id, orderId } of holders.filter(isUnsent)) {
    const isElsewhere = paymentReads.some(
      (whole) => whole.orderId !== orderId && whole.refunds.some(({ requestId }) => requestId === id),
    );
    if (!isElsewhere) continue;
    await open.include([orderId], false);
    const rival = open.find(orderId)?.book.refunds.find((refund) => refund.id === id);
    if (rival && isUnsent(rival))
      open.apply(orderId, { kind: "setRefundStatus", id, status: "refused", code: KEY_CONFLICT });
  }
}
