import { sql } from "kysely";
import { scoped } from "../base/collections.js";
import { prepared } from "../store/prepared-query.js";
import { NO_ORDER } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import { type EffectView, effectId } from "./effect-view.js";

const waitingWithoutOrder = prepared((db, noticeIds: string[]) =>
  db
    .selectFrom("tillbook_effects")
    .select(["notice_id", "order_seq"])
    .where(sql<boolean>`state <> 'accepted' and state in ('queued', 'failed')`)
    .where("order_seq", "<=", NO_ORDER)
    .where("notice_id", "in", noticeIds),
);

/** Sets `heldBy` on those of the effects that wait behind an earlier one of their order or subscription, on their channel. */
export async function withHeldBy(tx: Tx, effects: EffectView[]): Promise<EffectView[]> {
  const { db } = tx;
  const waiting = effects.filter(({ state }) => state === "queued" || state === "failed");
  if (waiting.length === 0) return effects;
  const ids = waiting.flatMap(({ orderId }) => orderId ?? []);
  const orders = await db.selectFrom("tillbook_orders").select(["seq", "id"]).where("id", "in", ids).execute();
  const noticeIds = waiting.flatMap(({ orderId, noticeId }) => (orderId === null ? noticeId : []));
  const orderless = await waitingWithoutOrder(tx, noticeIds);
  const seqs = new Map(orders.map(({ id, seq }) => [id, seq]));
  const keys = new Map(orderless.map(({ notice_id, order_seq }) => [notice_id, order_seq]));
  const firstOfEachQueue = db
    .selectFrom("tillbook_effects")
    .select((eb) => eb.fn.min("seq").as("seq"))
    .where("order_seq", "in", [...seqs.values(), ...keys.values()])
    .where(sql<boolean>`state in ('queued', 'failed')`)
    .groupBy(["order_seq", "channel"]);
  const rows = await db
    .selectFrom("tillbook_effects")
    .select(["order_seq", "channel", "notice_id"])
    .where(sql<boolean>`seq in ${firstOfEachQueue}`)
    .execute();
  const heads = new Map(rows.map((row) => [scoped(row.channel, String(row.order_seq)), row.notice_id]));
  return effects.map((effect) => {
    const { channel, orderId, noticeId } = effect;
    const head =
      waiting.includes(effect) &&
      heads.get(scoped(channel, String(orderId === null ? keys.get(noticeId) : seqs.get(orderId))));
    return head && head !== noticeId ? { ...effect, heldBy: effectId(head, channel) } : effect;
  });
}
