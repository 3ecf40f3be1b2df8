import type { Order } from "../../../../books/orders/view.js";
import { blamesDispute } from "../../../../cases/details.js";
import type { RefundablePayment } from "../../../../refunds/previews-and-lookups.js";
import { timeText } from "../../../../text/format.js";
import { type PageContext, path } from "../../../page.js";
import { explainRefund } from "../../refunds/explain-status.js";
import { canAbandon } from "../../refunds/refund.js";
import { paymentName } from "./payment-name.js";
import { type Blocked, keptFor, type Offer, type Outcome, previewer, type Remedy, type Situation } from "./remedy.js";

type Refund = Order["refunds"][number];

/** What a case calls for: so much out of these payments, or all that they have. */
interface Owed {
  payments: RefundablePayment[];
  amount?: number;
  replaces?: string;
}

const IN_PROGRESS = new Set<Refund["status"]>(["awaiting_approval", "queued", "unknown", "pending"]);

/** By position and not by payment, so that a repeat which would choose another payment still has the same key. */
const keyOf = ({ of }: Situation, position: number): string => `case:${of.id}:${position}`;

function outcomeOf(ctx: PageContext, refund: Refund): Outcome {
  const is = refund.status === "succeeded" ? "refunded" : IN_PROGRESS.has(refund.status) ? "refunding" : "notRefunded";
  const why = `${ctx.moneyText(refund)}. ${explainRefund(ctx.t, refund)}`;
  return { is, why, see: ctx.href(path`/refunds/${refund.id}`) };
}

function obstacleText({ t }: PageContext, code: string, source: string): string {
  if (code === "unsupported") return t.obstacle.cannotRefund(source);
  return code === "disputed" ? t.obstacle.chargeback : t.obstacle.nothingLeft;
}

function refundHint(situation: Situation, payment: RefundablePayment, money: string, needsApproval: boolean): string {
  const { refund, refundOnApproval, handBack, handBackOnApproval } = situation.ctx.t.remedyHint;
  const [atOnce, onApproval] = payment.manual ? [handBack, handBackOnApproval] : [refund, refundOnApproval];
  return (needsApproval ? onApproval : atOnce)(money, paymentName(situation, payment));
}

/** As few refunds as can be: a payment of just that amount, or else one that covers it, or else the newest ones. */
function shareOut({ payments, amount = Number.POSITIVE_INFINITY }: Owed): [RefundablePayment, number][] {
  const rank = ({ obstacle, refundable }: RefundablePayment): number =>
    (obstacle ? 3 : 0) + (refundable === amount ? 0 : refundable > amount ? 1 : 2);
  let left = amount;
  return payments
    .toSorted((one, other) => rank(one) - rank(other))
    .flatMap((payment): [RefundablePayment, number][] => {
      const part = Math.min(left, payment.refundable);
      left -= part;
      return part > 0 ? [[payment, part]] : [];
    });
}

function nothingToRefund(ctx: PageContext, order: Order, { payments }: Owed): Blocked {
  const { t } = ctx;
  const label = t.remedy.refund;
  const going = order.refunds.findLast(
    ({ status, paymentId }) => IN_PROGRESS.has(status) && payments.some(({ id }) => id === paymentId),
  );
  if (!going) return { label, obstacle: obstacleText(ctx, payments[0]?.obstacle ?? "", payments[0]?.source ?? "") };
  const { why, see } = outcomeOf(ctx, going);
  return { label, obstacle: `${t.remedyOutcome.refunding} ${why}`, see };
}

async function offersFor(situation: Situation, order: Order, owed: Owed): Promise<Offer[]> {
  const { ctx } = situation;
  const { t, till } = ctx;
  const { replaces } = owed;
  const offers = shareOut(owed).map(async ([payment, amount], position): Promise<Offer> => {
    const { source, id: paymentId, currency } = payment;
    const money = ctx.moneyText({ amount, currency });
    const label = t.remedyFor.refund(money);
    const request = { orderId: order.id, amount, source, paymentId, replaces };
    const preview = await till.refunds.preview(request, previewer(ctx, "refund"));
    const href = ctx.href(path`/orders/${order.id}/refund`, { suggest: String(amount), source, paymentId, replaces });
    if (!preview.ok) {
      if (preview.code === "receipt_required") return { label, hint: t.remedyHint.refundItems, href };
      return { label, obstacle: obstacleText(ctx, preview.code, source) };
    }
    const { needsApproval } = preview;
    const hint = refundHint(situation, payment, money, needsApproval);
    const run = async (reason: string, by: string): Promise<Outcome> => {
      const asked = { ...request, reason, askApproval: needsApproval, seenRefunds: order.refunds.length + position };
      const result = await till.refunds.create(asked, keyOf(situation, position), by);
      const refund = result.ok ? result.refund : await till.refunds.withKey(keyOf(situation, position));
      return refund ? outcomeOf(ctx, refund) : { is: "outdated" };
    };
    const stamp = JSON.stringify([request, needsApproval, order.refunds.length]);
    return { label, hint, href, step: { consequence: hint, stamp, refunds: { amount, currency }, run } };
  });
  return offers.length > 0 ? Promise.all(offers) : [nothingToRefund(ctx, order, owed)];
}

/** @param owed undefined where the case calls for no refund */
function refunding(owed: (situation: Situation, order: Order) => Owed | Blocked | undefined): Remedy {
  return {
    name: "refund",
    right: "refund",
    together: "with_note",
    offers(situation) {
      const { order } = situation;
      const found = order && owed(situation, order);
      if (!order || !found) return [];
      return "obstacle" in found ? [found] : offersFor(situation, order, found);
    },
    async earlier(situation) {
      const refund = await situation.ctx.till.refunds.withKey(keyOf(situation, 0));
      return refund ? outcomeOf(situation.ctx, refund) : undefined;
    },
  };
}

const inCurrencyOfCase = ({ of, payments }: Situation) =>
  payments.filter(({ currency }) => currency === of.money?.currency);

const paymentOf = ({ payments }: Situation, source: string | null, paymentId: string | null | undefined) =>
  payments.filter((payment) => payment.source === source && payment.id === paymentId);

export const refundAll = refunding((situation) => ({ payments: inCurrencyOfCase(situation) }));

export const refundExcess = refunding((situation, order) => {
  // The case's money leaves out what a payment has paid towards other invoices.
  const own = (situation.of.money?.amount ?? 0) - order.totals.refundPending;
  return { payments: inCurrencyOfCase(situation), amount: Math.max(0, Math.min(own, keptFor(order)) - order.amount) };
});

export const refundPayment = refunding((situation) => ({
  payments: paymentOf(situation, situation.of.source, situation.of.paymentId),
}));

/** Money that a chargeback has taken is never offered. */
export const refundUndisputed = refunding((situation, order) => {
  const { source, disputeId, disputeStatus, money } = situation.of;
  if (disputeStatus === "withheld") return { payments: inCurrencyOfCase(situation) };
  if (disputeStatus !== "inquiry") return undefined;
  const dispute = order.disputes.find((one) => one.source === source && one.id === disputeId);
  return { payments: paymentOf(situation, source, dispute?.paymentId), amount: money?.amount };
});

export const refundAgain = refunding((situation, order) => {
  const { ctx, of } = situation;
  if (blamesDispute(of.code)) return { label: ctx.t.remedy.refund, obstacle: ctx.t.obstacle.paidTwice };
  const position = order.refunds.findIndex(({ id }) => id === of.refundId);
  const failed = order.refunds[position];
  if (!failed) return undefined;
  const isBeingReplaced = order.refunds
    .slice(position + 1)
    .some(
      ({ status, replaces, amount }) =>
        IN_PROGRESS.has(status) && (replaces ? replaces === failed.id : amount === failed.amount),
    );
  const payments = paymentOf(situation, failed.source, failed.paymentId);
  return { payments, amount: isBeingReplaced ? 0 : failed.amount, replaces: failed.id };
});

export const abandon: Remedy = {
  name: "abandon",
  right: "reconcile",
  async offers({ ctx, of }) {
    const { t, till, lang, settings } = ctx;
    const refund = await till.refunds.get(of.refundId ?? "");
    if (refund?.status !== "unknown") return [];
    const label = t.remedy.abandon;
    const from = await till.refunds.abandonableAt(refund);
    if (from === null) return [{ label, obstacle: t.obstacle.cannotAsk(refund.source) }];
    if (!canAbandon(from, ctx.now))
      return [{ label, obstacle: t.obstacle.mayStillRefund(timeText(lang, settings.locale.timezone, from)) }];
    return [{ label, hint: t.remedyHint.abandon, href: ctx.href(path`/refunds/${refund.id}/abandon`) }];
  },
};
