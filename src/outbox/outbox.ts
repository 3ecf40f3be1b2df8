import { inserting } from "../store/bulk.js";
import { prepared } from "../store/prepared.js";
import type { Tx } from "../store/tx.js";
import type { JobRef } from "./jobs.js";
import type { NoticeData, NoticeType } from "./notice.js";
import { CHANNELS, carries, type Routes } from "./routes.js";
import type { Worker } from "./worker.js";

export const HANDLER_CHANNEL = "handler";

export interface NewNotice {
  id: string;
  type: NoticeType;
  orderSeq: number;
  data: NoticeData;
}

/** One order's effects on one channel are a lane: one job, which keeps them in order. */
export function laneOf(channel: string, orderSeq: number): JobRef {
  return { queue: laneQueue(channel), key: String(orderSeq) };
}

export function laneQueue(channel: string): string {
  return `effect.${channel}`;
}

const addingNotice = inserting("tillbook_notices", ["id", "order_seq", "type", "at", "data"]);
const addingEffect = inserting("tillbook_effects", [
  "notice_id",
  "channel",
  "order_seq",
  "state",
  "attempts",
  "accepted_at",
  "at",
]);
const handledTypes = prepared((db) => db.selectFrom("tillbook_handlers").select("notice_type"));

/** Stores notices, and the work of delivering them, in the commit that causes them. */
export class Outbox {
  private readonly handled = new WeakMap<Tx, Promise<Set<string>>>();

  constructor(
    readonly worker: Worker,
    private readonly routes: Routes,
  ) {}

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
    for (const notice of notices) {
      const { id, type, orderSeq: order_seq, data } = notice;
      tx.write(addingNotice, { id, order_seq, type, at: tx.now, data: JSON.stringify(data) });
      for (const channel of CHANNELS) {
        const state = channel === HANDLER_CHANNEL && handled.has(type) ? "queued" : this.routes[channel];
        if (!state || !carries(channel, notice)) continue;
        const accepted_at = state === "accepted" ? tx.now : null;
        tx.write(addingEffect, { notice_id: id, channel, order_seq, state, attempts: 0, accepted_at, at: tx.now });
        if (state === "queued") this.worker.mark(tx, laneOf(channel, order_seq));
        if (channel === HANDLER_CHANNEL) forHandlers.add(id);
      }
    }
    return forHandlers;
  }
}
