import { inserting } from "../store/bulk.js";
import { prepared } from "../store/prepared.js";
import type { Tx } from "../store/tx.js";
import type { JobRef } from "./jobs.js";
import type { NoticeData, NoticeType } from "./notice.js";
import type { Worker } from "./worker.js";

export const HANDLER_CHANNEL = "handler";

export interface NewNotice {
  id: string;
  type: NoticeType;
  orderSeq: number;
  data: NoticeData;
  /** A channel that must not carry it: the one whose failure it tells of. */
  except?: string;
}

/** One order's effects on one channel are a lane: one job, which keeps them in order. */
export function laneOf(channel: string, orderSeq: number): JobRef {
  return { queue: laneQueue(channel), key: String(orderSeq) };
}

export function laneQueue(channel: string): string {
  return `effect.${channel}`;
}

const addingNotice = inserting("tillbook_notices", ["id", "order_seq", "type", "at", "data"]);
const addingEffect = inserting("tillbook_effects", ["notice_id", "channel", "order_seq", "state", "attempts", "at"]);
const handledTypes = prepared((db) => db.selectFrom("tillbook_handlers").select("notice_type"));

/** Stores notices, and the work of delivering them, in the commit that causes them. */
export class Outbox {
  private readonly handled = new WeakMap<Tx, Promise<Set<string>>>();

  constructor(readonly worker: Worker) {}

  /**
   * The notices that have handlers. Read in each transaction, since the process that has them may be another one,
   * started after this. Asked for early, it shares a round trip with other queries.
   */
  handledIn(tx: Tx): Promise<Set<string>> {
    const handled =
      this.handled.get(tx) ?? handledTypes(tx).then((rows) => new Set(rows.map((row) => row.notice_type)));
    this.handled.set(tx, handled);
    return handled;
  }

  /** Answers with the ids of the notices that a handler is to take. */
  async publish(tx: Tx, notices: readonly NewNotice[]): Promise<Set<string>> {
    const forHandlers = new Set<string>();
    if (notices.length === 0) return forHandlers;
    const handled = await this.handledIn(tx);
    for (const { id, type, orderSeq, data, except } of notices) {
      tx.write(addingNotice, { id, order_seq: orderSeq, type, at: tx.now, data: JSON.stringify(data) });
      if (!handled.has(type) || except === HANDLER_CHANNEL) continue;
      forHandlers.add(id);
      this.queue(tx, HANDLER_CHANNEL, id, orderSeq);
    }
    return forHandlers;
  }

  private queue(tx: Tx, channel: string, noticeId: string, orderSeq: number): void {
    tx.write(addingEffect, {
      notice_id: noticeId,
      channel,
      order_seq: orderSeq,
      state: "queued",
      attempts: 0,
      at: tx.now,
    });
    this.worker.mark(tx, laneOf(channel, orderSeq));
  }
}
