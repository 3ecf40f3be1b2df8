import type { Tx } from "../store/tx.js";

/** Its subscriptions are still followed, and their later renewals belong to nobody. */
export async function eraseSubscriber({ db }: Tx, seqs: number[]): Promise<void> {
  await db.updateTable("tillbook_subscriptions").set({ customer: null }).where("seq", "in", seqs).execute();
}
