import { sql } from "kysely";
import { eraseSubscriber } from "../billing/erase.js";
import { eraseEffectErrors } from "../effects/erase.js";
import { dropBodiesOfOrders } from "../inbox/events/update-bodies-and-references.js";
import { eraseJobErrors } from "../jobs/flag-drop-and-erase-jobs.js";
import type { Database } from "../store/database-transactions.js";
import { NO_ORDER, subscriptionKey } from "../store/schema.js";
import type { Tx } from "../store/tx.js";
import { eraseTexts } from "./error-texts.js";
import { describeWaitingEffect } from "./find-blockers.js";

function subscriptionsOf({ db }: Tx, customer: string) {
  return db.selectFrom("tillbook_subscriptions").select(["seq", "id", "reference"]).where("customer", "=", customer);
}

async function findUnfinished({ db }: Tx, subscriptions: { seq: number; id: string }[]): Promise<string | undefined> {
  for (const { seq, id } of subscriptions) {
    const effects = db.selectFrom("tillbook_effects").select(["notice_id", "channel", "state"]);
    const waiting = effects.where("order_seq", "=", subscriptionKey(seq)).where("state", "in", ["queued", "failed"]);
    const effect = await waiting.limit(1).executeTakeFirst();
    if (effect) return describeWaitingEffect(effect, `subscription ${id}`);
  }
  return undefined;
}

/** Answers with how many subscriptions the customer has, or with what of them is unfinished. */
export async function countSubscriptions(tx: Tx, customer: string): Promise<number | string> {
  const subscriptions = await subscriptionsOf(tx, customer).execute();
  return (await findUnfinished(tx, subscriptions)) ?? subscriptions.length;
}

/** Answers as `countSubscriptions` does, and erases nothing if something is unfinished. */
export async function eraseSubscriptions(tx: Tx, customer: string): Promise<number | string> {
  const subscriptions = await subscriptionsOf(tx, customer).orderBy("seq").forUpdate().execute();
  const unfinished = await findUnfinished(tx, subscriptions);
  if (unfinished || subscriptions.length === 0) return unfinished ?? 0;
  const keys = subscriptions.map(({ seq }) => subscriptionKey(seq));
  const references = subscriptions.map(({ reference }) => reference);
  await eraseSubscriber(
    tx,
    subscriptions.map(({ seq }) => seq),
  );
  const notices = tx.db.selectFrom("tillbook_notices").select(["seq", "data"]).where("order_seq", "in", keys);
  eraseTexts(tx, [], await notices.execute());
  await eraseEffectErrors(tx, keys);
  await eraseJobErrors(tx, [...keys.map(String), ...references]);
  await dropBodiesOfOrders(tx, keys, references);
  return subscriptions.length;
}

/** A subscription may have passed to another customer, and its earlier notices still name this one. */
export async function eraseFormerSubscriber(database: Database, customer: string): Promise<void> {
  const field = `"customer":${JSON.stringify(customer)}`;
  const notices = await database.read(({ db }) =>
    db
      .selectFrom("tillbook_notices")
      .select(["seq", "data"])
      .where("order_seq", "<", NO_ORDER)
      // Unlike `like`, this needs no escaping and heeds case in every store.
      .where(sql<boolean>`replace(data, ${field}, '') <> data`)
      .execute(),
  );
  if (notices.length > 0) await database.transact(async (tx) => eraseTexts(tx, [], notices));
}
