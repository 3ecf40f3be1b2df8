import { getLogger } from "@logtape/logtape";
import { sql } from "kysely";
import { rfc3339 } from "../base/time.js";
import type { Dependencies } from "../books/feature-dependencies.js";
import { MANUAL } from "../books/model/book.js";
import { markHoldRequestsRestored } from "../holds/requests.js";
import { enqueueReread } from "../reconcile/reread-queues.js";
import type { SweepService } from "../reconcile/sweep-service.js";
import { INCARNATION } from "../store/incarnation.js";
import { BACKUP_MARKER, readBackupMarker } from "../store/mark-as-backup.js";
import { deleteMeta } from "../store/meta.js";
import type { Tx } from "../store/tx.js";
import { refundJobOf } from "./job-and-request-rows.js";
import type { LockedRequest } from "./locked-refund.js";
import { lockPause, savePause } from "./pause-state.js";
import { UNSENT } from "./refund-view.js";

const log = getLogger(["tillbook", "refunds"]);

/**
 * Whether the request comes from a backup, or from a database that has been restored or has failed over without
 * tillbook being told. Either may have forgotten that it was cancelled.
 */
export function isRestored({ held_as, accepted_in, incarnation }: LockedRequest): boolean {
  return held_as !== null || accepted_in !== incarnation;
}

/**
 * The first start of books that come from a backup. It is one commit, and comes before any job: of several nodes that
 * start together one does it, and the others wait for that.
 * @param expiry how long a refund may wait
 */
export async function startRestoredBooks(deps: Dependencies, sweeps: SweepService, expiry: number): Promise<void> {
  const { database } = deps;
  if ((await database.read(readBackupMarker)) === null) return;
  const start = async (tx: Tx): Promise<void> => {
    const earlier = await lockPause(tx);
    const backedUpAt = await readBackupMarker(tx);
    if (backedUpAt === null) return;
    await deleteMeta(tx, BACKUP_MARKER);
    await savePause(tx, { at: tx.now, by: null, note: earlier?.note ?? null, backedUpAt });
    await sweeps.startAfterRestore(tx, backedUpAt);
    await requireNewApprovals(tx, deps, Math.min(backedUpAt, earlier?.at ?? backedUpAt), expiry);
    await markHoldRequestsRestored(tx);
    tx.afterCommit(() =>
      log.warn("These books come from a backup of {at}, so refunds are paused. Run `tillbook resume` to review them.", {
        at: rfc3339(backedUpAt),
      }),
    );
  };
  await database.transact(start, { unlimited: true });
}

/**
 * An unsent refund may have been sent, cancelled or replaced since the backup. A read shows whether it was sent. Only a
 * person can know the rest, so the refund needs a new approval, and its expiry starts again.
 * @param stoppedAt the time of the backup, or of an earlier pause. A refund that had expired by then stays expired.
 */
async function requireNewApprovals(
  tx: Tx,
  { worker, sources }: Dependencies,
  stoppedAt: number,
  expiry: number,
): Promise<void> {
  const unsent = tx.db.selectFrom("tillbook_refunds").where("status", "in", UNSENT);
  const queued = tx.db.selectFrom("tillbook_refunds").select("id").where("status", "=", "queued");
  const requests = tx.db.updateTable("tillbook_refund_requests").where("expires_at", ">", stoppedAt);
  await requests
    .set({ held_as: "own_word" })
    .where("refund_id", "in", queued)
    .where("approved_by", "is", null)
    .where("held_as", "is", null)
    .execute();
  await requests
    .set({ held_as: sql`coalesce(held_as, 'second_person')`, expires_at: tx.now + expiry })
    .set({ accepted_in: INCARNATION[tx.dialect.name] })
    .where("refund_id", "in", unsent.select("id"))
    .execute();
  for (const refund of await unsent.select(["id", "source", "status", "payment_id"]).execute()) {
    worker.enqueue(tx, refundJobOf(refund));
    // The job of a queued one reads by itself, and a payment that staff recorded has nothing to read.
    const needsRead = refund.status !== "queued" && (refund.source !== MANUAL || sources.has(MANUAL));
    if (needsRead) enqueueReread(tx, worker, refund.source, refund.payment_id);
  }
}
