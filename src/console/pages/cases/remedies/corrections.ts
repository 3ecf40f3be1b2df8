import type { Correction } from "../../../../corrections/schemas.js";
import { correctionHref } from "../../corrections/address.js";
import { consequences } from "../../corrections/consequences.js";
import { refusalText } from "../../corrections/refusals.js";
import { paymentName } from "./payment-name.js";
import { isHeld, keptFor, type Offer, previewer, type Remedy, type Situation, type Step } from "./remedy.js";

/** An order with more payments than this is corrected from its own page. */
const MAX_MOVES = 3;

function formOf({ ctx, of }: Situation, { kind, ...fields }: Correction): string {
  const given = Object.entries(fields).map(([name, value]) => [name, String(value)]);
  return correctionHref(ctx, kind, { ...Object.fromEntries(given), case: of.id });
}

/** Its form, filled in, unless the books would refuse it. */
async function previewed(situation: Situation, correction: Correction, label: string, hint: string): Promise<Offer[]> {
  const { ctx } = situation;
  const preview = await ctx.till.corrections.preview(correction, previewer(ctx, "correct"));
  if (!preview.ok) return [{ label, obstacle: refusalText(ctx, preview) }];
  const { changed, changes, version } = preview;
  if (!changed) return [];
  const run: Step["run"] = async (note, by) => {
    const result = await ctx.till.corrections.apply(correction, { note, version }, by);
    return result.ok ? { is: "corrected" } : { is: "refused", why: refusalText(ctx, result) };
  };
  // Only the provider knows what a sync will change.
  const step = { consequence: consequences(ctx, changes).join(" ") || hint, stamp: version, run };
  return [{ label, hint, href: formOf(situation, correction), step }];
}

export const accept: Remedy = {
  name: "accept",
  right: "correct",
  together: "with_note",
  offers(situation) {
    const { order, ctx, of } = situation;
    if (!order || (of.kind !== "invoice_unpaid" && !isHeld(order))) return [];
    const { remedy, remedyHint } = ctx.t;
    const short = order.amount - keptFor(order);
    const hint = short > 0 ? remedyHint.waive(ctx.moneyText({ ...order, amount: short })) : remedyHint.accept;
    return previewed(situation, { kind: "accept", orderId: order.id }, remedy.accept, hint);
  },
};

export const record: Remedy = {
  name: "record",
  right: "correct",
  offers(situation) {
    const { order, ctx, of } = situation;
    const amount = order ? order.amount - keptFor(order) : 0;
    // An invoice's money that is in another order, or never existed, must not be booked here.
    if (!order || amount <= 0 || (of.kind === "invoice_unpaid" && of.code !== "outside")) return [];
    const label = ctx.t.remedyFor.record(ctx.moneyText({ ...order, amount }));
    const correction = { kind: "record", orderId: order.id, amount, method: "cash" } as const;
    return previewed(situation, correction, label, ctx.t.remedyHint.record);
  },
};

export const reprice: Remedy = {
  name: "reprice",
  right: "correct",
  together: "with_note",
  offers(situation) {
    const { order, ctx } = situation;
    const amount = order ? keptFor(order) : 0;
    if (!order || amount <= 0) return [];
    const label = ctx.t.remedyFor.reprice(ctx.moneyText({ ...order, amount }));
    return previewed(situation, { kind: "reprice", orderId: order.id, amount }, label, ctx.t.remedyHint.reprice);
  },
};

export const cancel: Remedy = {
  name: "cancel",
  right: "correct",
  together: "with_note",
  offers(situation) {
    const { order, ctx } = situation;
    const { remedy, remedyHint } = ctx.t;
    return order ? previewed(situation, { kind: "cancel", orderId: order.id }, remedy.cancel, remedyHint.cancel) : [];
  },
};

export const create: Remedy = {
  name: "create",
  right: "correct",
  together: "with_note",
  offers(situation) {
    const { ctx, of, order } = situation;
    if ((order && of.kind === "invoice_unpaid") || of.orderId === null || of.money === null) return [];
    const label = ctx.t.remedyFor.create(ctx.moneyText(of.money));
    return previewed(situation, { kind: "create", orderId: of.orderId, ...of.money }, label, ctx.t.remedyHint.create);
  },
};

/** Offers the payments that the case is about. Its form asks for the order, so there is nothing to preview. */
export const move: Remedy = {
  name: "move",
  right: "correct",
  offers(situation) {
    const { ctx, of, payments } = situation;
    return payments
      .filter(({ source, id, currency, refundable }) =>
        of.paymentId === null
          ? currency === of.money?.currency && refundable > 0
          : id === of.paymentId && source === of.source,
      )
      .slice(0, MAX_MOVES)
      .map((payment) => {
        const { source, id: paymentId, paid: amount, currency } = payment;
        const href = correctionHref(ctx, "move", { source, paymentId, from: of.orderId ?? undefined, case: of.id });
        const label = ctx.t.remedyFor.move(ctx.moneyText({ amount, currency }));
        return { label, hint: ctx.t.remedyHint.move(paymentName(situation, payment)), href };
      });
  },
};

export const sync: Remedy = {
  name: "sync",
  right: "correct",
  together: "with_note",
  offers(situation) {
    const { orderId, source, paymentId, receiptId } = situation.of;
    // A payment's read shows nothing of a closing receipt.
    if (orderId === null || receiptId !== null) return [];
    const { remedy, remedyHint } = situation.ctx.t;
    const payment = source !== null && paymentId !== null && { source, paymentId };
    return previewed(situation, { kind: "sync", orderId, ...payment }, remedy.sync, remedyHint.sync);
  },
};
