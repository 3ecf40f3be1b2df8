import type { JobRef } from "../jobs/queue.js";
import type { Worker } from "../jobs/worker.js";
import type { NoticeData, NoticeType } from "../outbox/notice.js";
import type { NewNotice } from "../outbox/outbox.js";
import type { Shared } from "../outbox/shared-settings.js";
import { inserting } from "../store/bulk-writes.js";
import type { Tx } from "../store/tx.js";

export const CHANNELS = ["handler", "callback", "points", "email", "telegram"] as const;
export type ChannelName = (typeof CHANNELS)[number];

export const HANDLER_CHANNEL = "handler";

const FOR_STAFF = new Set<NoticeType>([
  "case.opened",
  "payment.expiring",
  "refund.awaiting_approval",
  "refund.refused",
  "refund.succeeded",
  "refund.failed",
  "dispute.due",
  "dispute.closed",
]);

/** Whether a notice is of the kind that a channel carries, configured or not. */
export function carries(channel: ChannelName, { type, data }: { type: NoticeType; data: NoticeData }): boolean {
  // A channel's own failure is not announced through it.
  if (data.channel === channel) return false;
  if (channel === "points") return data.points !== undefined;
  if (channel !== "email" && channel !== "telegram") return true;
  // Staff hear of a new dispute from its case. An inquiry that becomes a chargeback keeps the case that it has.
  return type === "dispute.opened" ? data.escalated === true : FOR_STAFF.has(type);
}

/** A shop whose orders do not reach tillbook gets such a case for every sale, and must still hear of the others. */
function isLowPriority({ type, data }: { type: NoticeType; data: NoticeData }): boolean {
  return type === "case.opened" && data.kind === "unmatched_payment";
}

/** One order's effects on one channel are one job, which keeps them in order. */
export function effectJob(channel: string, orderSeq: number): JobRef {
  return { queue: effectQueue(channel), key: String(orderSeq) };
}

export function effectQueue(channel: string): string {
  return `effect.${channel}`;
}

// An id can be stored already only in books that were altered by hand. That must not keep money from being booked.
const addingEffect = {
  ...inserting("tillbook_effects", ["notice_id", "channel", "order_seq", "state", "attempts", "accepted_at", "at"], {
    on: ["order_seq", "notice_id", "channel"],
    action: "nothing",
  }),
  // The order of the rows is the order of delivery.
  lockOrder: undefined,
};

/** Answers whether one of them is for a handler. */
export function addEffects(tx: Tx, worker: Worker, shared: Shared, notice: NewNotice): boolean {
  return CHANNELS.filter((channel) => addEffect(tx, worker, shared, notice, channel)).includes(HANDLER_CHANNEL);
}

/** Stores the notice's effect on one channel, if it has one. It waits for a process that has the channel. */
export function addEffect(tx: Tx, worker: Worker, shared: Shared, notice: NewNotice, channel: ChannelName): boolean {
  const isOn = channel === HANDLER_CHANNEL ? shared.handled.has(notice.type) : shared.channels.has(channel);
  // An erased customer has no account left to adjust.
  const isSent = isOn && (channel !== "points" || notice.data.customer !== null);
  // Without a URL, points have been dealt with by being stored.
  if (!(isOn || channel === "points") || !carries(channel, notice)) return false;
  const { id: notice_id, orderSeq: order_seq } = notice;
  const [state, accepted_at] = isSent ? ["queued", null] : ["accepted", tx.now];
  tx.write(addingEffect, { notice_id, channel, order_seq, state, attempts: 0, accepted_at, at: tx.now });
  if (isSent) worker.enqueue(tx, { ...effectJob(channel, order_seq), lowPriority: isLowPriority(notice) });
  return true;
}
