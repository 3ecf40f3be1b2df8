import { sha256Hex } from "../base/derived-id.js";
import { usesBilling } from "../billing/stored-invoices.js";
import { newestPaymentIds } from "../books/storage/load.js";
import type { OwnSettings } from "../outbox/shared-settings.js";
import type { Source } from "../providers/provider.js";
import { rereadQueue } from "../reconcile/reread-queues.js";
import { findSource, type IdentityRecord, type SourceRecord } from "../store/identity-record.js";
import { readSchemaState } from "../store/migrate.js";
import type { Tx } from "../store/tx.js";

// Compares a configured source with one that the books have recorded.

/** A process's settings, with its sources under the names that the settings give them. */
export interface ProcessSettings extends OwnSettings {
  sources: ReadonlyMap<string, Source>;
}

const FIRST_SCHEMA_WITH_PAGES = 5;
const FIRST_SCHEMA_WITH_BILLING = 8;

/** The value may be a secret, so only a part of its hash is kept. */
export function digestOf({ account }: Source): string | undefined {
  return account && sha256Hex(`tillbook\0${account.option}\0${account.value}`).slice(0, 24);
}

/** Whether the two could be of one provider. */
export function maybeSameProvider(stored: SourceRecord, source: Source): boolean {
  if (stored.provider !== undefined) return stored.provider === (source.provider ?? null);
  return !stored.inherited || stored.inherited.swept === Boolean(source.lists && source.read);
}

/** Whether the account has a stable id, and it is not the one on record. */
export function stableIdDiffers(stored: SourceRecord, source: Source): boolean {
  const present = stored.accounts.at(-1);
  return source.account?.stable === true && present !== undefined && present !== digestOf(source);
}

export function isConfigured(
  record: IdentityRecord,
  { sources }: Pick<ProcessSettings, "sources">,
  stored: SourceRecord,
): boolean {
  return [...sources.keys()].some((name) => findSource(record, name) === stored);
}

/** Whether anything is booked, about to be, or payable under the name. It may read every row, so ask it last. */
export async function hasActivity(tx: Tx, source: string): Promise<boolean> {
  if ((await newestPaymentIds(tx, source, 1)).length > 0) return true;
  const reads = tx.db.selectFrom("tillbook_jobs").select("key").where("queue", "=", rereadQueue(source));
  if (await reads.limit(1).executeTakeFirst()) return true;
  // A first start asks before it migrates.
  const { version } = await readSchemaState(tx);
  if (version >= FIRST_SCHEMA_WITH_BILLING && (await usesBilling(tx, source))) return true;
  if (version < FIRST_SCHEMA_WITH_PAGES) return false;
  const pages = await tx.db
    .selectFrom("tillbook_pages")
    .select("id")
    .where("source", "=", source)
    .where("url", "is not", null)
    .limit(1)
    .execute();
  return pages.length > 0;
}
