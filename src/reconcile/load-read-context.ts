import { sql } from "kysely";
import { readBillingContexts } from "../billing/stored-invoices.js";
import type { ReadContext } from "../providers/capabilities.js";
import type { RefundState } from "../providers/payment-states.js";
import { prepared } from "../store/prepared-query.js";
import type { Tx } from "../store/tx.js";
import { SEND_TIME_COLUMNS, sendTimesOf } from "./refund-send-times.js";
import { lastAdverseEnqueues } from "./reread-queues.js";
import { findRelatedIds } from "./store-related-ids.js";
import { readCheckpoints } from "./sweep-state.js";

const paymentsIn = (db: Tx["db"], source: string, ids: string[]) =>
  db.selectFrom("tillbook_payments as p").where("p.id", "in", ids).where("p.source", "=", source);

/** Joins a refund or a dispute `x` to its payment. */
const OF_PAYMENT = sql<boolean>`x.order_seq = p.order_seq and x.payment_id = p.id and x.source = p.source`;

const refundsOfPayments = prepared((db, source: string, ids: string[]) =>
  paymentsIn(db, source, ids)
    .innerJoin("tillbook_refunds as x", (join) => join.on(OF_PAYMENT))
    .leftJoin("tillbook_refund_requests as q", "q.refund_id", "x.id")
    .select(["x.id", "x.payment_id", "x.provider_id", "x.status", "x.amount", "x.code", "x.at", "q.refund_id"])
    .select(SEND_TIME_COLUMNS),
);

const disputesOfPayments = prepared((db, source: string, ids: string[]) =>
  paymentsIn(db, source, ids)
    .innerJoin("tillbook_disputes as x", (join) => join.on(OF_PAYMENT))
    .select(["x.id", "x.payment_id"]),
);

const ordersOfPayments = prepared((db, source: string, ids: string[]) =>
  paymentsIn(db, source, ids)
    .innerJoin("tillbook_orders as o", "o.seq", "p.order_seq")
    .select(["p.id", "o.id as orderId", "o.paid_noticed", "o.fulfilled"]),
);

/** One context for each reference, in their order. */
export async function readContexts(tx: Tx, source: string, references: string[]): Promise<ReadContext[]> {
  const [allRefunds, disputes, relatedIds, orders, checkpoints, billingOf] = await Promise.all([
    refundsOfPayments(tx, source, references),
    disputesOfPayments(tx, source, references),
    findRelatedIds(tx, references),
    ordersOfPayments(tx, source, references),
    readCheckpoints(tx, source),
    readBillingContexts(tx, source, references),
  ]);
  const invoiced = references.filter((reference) => billingOf(reference).invoices);
  const adverse = await lastAdverseEnqueues(tx, source, invoiced);
  return references.map((reference) => {
    const refunds = allRefunds.filter(({ payment_id }) => payment_id === reference);
    const order = orders.find(({ id }) => id === reference);
    return {
      unconfirmed: false,
      checkpoints,
      ...billingOf(reference),
      adverse: adverse.has(reference),
      orderId: order?.orderId,
      shipped: Boolean(order?.paid_noticed || order?.fulfilled),
      refundIds: refunds.flatMap(({ provider_id }) => provider_id ?? []),
      disputeIds: disputes.filter(({ payment_id }) => payment_id === reference).map(({ id }) => id),
      outsideRefunds: refunds.flatMap(({ refund_id: requestId, provider_id: id, status, amount, code, at }) =>
        requestId === null && id !== null ? { id, status: status as RefundState["status"], amount, code, at } : [],
      ),
      leads: relatedIds.filter((row) => row.payment_id === reference && row.source === source).map(({ lead }) => lead),
      unanswered: refunds.flatMap((refund) => {
        const sendTimes = refund.status === "unknown" && sendTimesOf(refund);
        return sendTimes ? { id: refund.id, amount: refund.amount, ...sendTimes } : [];
      }),
      refunding: refunds.some(({ status }) => status === "queued" || status === "unknown"),
    };
  });
}
