import { type Authentication, assembleAccess } from "./access/assemble.js";
import { assembleCore, readHooks } from "./assemble-core.js";
import { type Explain, explainWithout, SettingsError } from "./base/errors.js";
import { completeHost } from "./base/host.js";
import { assembleBooks } from "./books/assemble.js";
import { IdentityService } from "./books-identity/service.js";
import { CaseService } from "./cases/service.js";
import { stalledQueueCheck } from "./cases/stalled-queues.js";
import { assembleCheckout, OWED_PAGE_WITHDRAWALS } from "./checkout/assemble.js";
import { assembleClosingReceipts, OWED_CLOSING_RECEIPTS } from "./closing-receipts/assemble.js";
import { assembleCorrections } from "./corrections/assemble.js";
import { assembleEffects } from "./effects/assemble.js";
import { OWED_EFFECTS } from "./effects/missed-notices.js";
import { assembleErasure } from "./erasure/assemble.js";
import { assembleHolds, OWED_HOLD_OPERATIONS } from "./holds/assemble.js";
import { assembleInbox } from "./inbox/assemble.js";
import type { NewJournalLine } from "./inbox/journal/read.js";
import { assembleOps } from "./ops/assemble.js";
import { readOptions, type Settings, type TillbookOptions } from "./options.js";
import { readFeed } from "./outbox/feed.js";
import { assembleReadModels } from "./read-models/assemble.js";
import { assembleReconciliation, OWED_REREADS } from "./reconcile/assemble.js";
import { assembleRefundBatches } from "./refund-batches/assemble.js";
import { startRestoredBooks } from "./refunds/after-restore.js";
import { assembleRefunds, OWED_REFUNDS } from "./refunds/assemble.js";
import { prepareSchema, startUp } from "./start-up.js";
import { Statement } from "./statement/statement.js";
import { Database } from "./store/database-transactions.js";
import type { Store } from "./store/store.js";
import { assembleSubscriptions } from "./subscriptions/service.js";
import type { IdentityCalls, Till } from "./till-interface.js";

export interface OpenTill extends Authentication {
  till: Till;
  settings: Settings;
  explain: Explain;
}

/** Words errors without any of the installation's secrets. */
export function explainFor({ sources, channels, apiKey = "", secondFactor }: Settings, store?: Store): Explain {
  return explainWithout([
    ...[...sources.values(), ...channels, store].flatMap((holder) => holder?.secrets ?? []),
    apiKey,
    secondFactor.key ?? "",
  ]);
}

export function openTill(options: TillbookOptions): Promise<OpenTill> {
  return closingOnFailure(options.store, () => assemble(options, true));
}

/** A till whose settings may not fit its books. It starts no work, and only `identity` and `doctor` may be called. */
export function openForRepair(options: TillbookOptions): Promise<OpenTill> {
  return closingOnFailure(options.store, () => assemble({ ...options, background: false }, false));
}

/** `till.identity` without a till, for when the start is refused. `close` closes the store. */
export function openIdentity(
  options: Pick<TillbookOptions, "store" | "migrate" | "host">,
): Promise<IdentityCalls & { close(): Promise<void> }> {
  return closingOnFailure(options.store, async () => {
    const database = new Database(options.store, completeHost(options.host));
    await prepareSchema(database, options);
    return Object.assign(new IdentityService(database), { close: () => options.store.close() });
  });
}

export async function closingOnFailure<Opened>(store: Store, open: () => Promise<Opened>): Promise<Opened> {
  if (typeof store?.write !== "function") throw new SettingsError("store", 'is missing: try sqlite("shop.db")');
  try {
    return await open();
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** Each feature adds its own queues to the worker, and answers with its methods of the library. */
async function assemble(options: TillbookOptions, starting: boolean): Promise<OpenTill> {
  const database = new Database(options.store, completeHost(options.host));
  const given = readOptions(options, database.host);
  const started = await startUp(database, given, options, starting);
  const settings: Settings = { ...given, sources: started.names.keys(given.sources) };
  const explain = explainFor(given, options.store);
  const { deps, schedule, jobs } = await assembleCore(database, settings, started, explain, options.background ?? true);
  const { worker, outbox } = deps;

  const { methods: access, ...authentication } = assembleAccess(database, settings);
  const { orders, methods: books } = assembleBooks(deps);
  worker.add(
    stalledQueueCheck(database, outbox, [
      OWED_EFFECTS,
      OWED_REREADS,
      OWED_REFUNDS,
      OWED_HOLD_OPERATIONS,
      OWED_CLOSING_RECEIPTS,
      OWED_PAGE_WITHDRAWALS,
    ]),
  );
  const { erase } = assembleErasure(deps, settings);
  const { effects, points } = assembleEffects(deps, settings);
  const reconciliation = assembleReconciliation(deps, schedule, readHooks(deps, settings));
  const { rereads, sweeps } = reconciliation;
  const { metrics, methods: ops } = assembleOps(deps, given);
  const journalling = { journal: options.journal, count: (line: NewJournalLine) => metrics.count(line) };
  const inbox = assembleInbox(deps, orders, reconciliation, { ...settings, ...journalling });
  const refunds = assembleRefunds(deps, rereads, settings);
  const holds = assembleHolds(deps, rereads, settings);
  const checkout = assembleCheckout(deps, orders, rereads);
  const closingReceipts = assembleClosingReceipts(deps, rereads);
  const corrections = assembleCorrections(deps, rereads, settings.locale.timezone);
  const readModels = assembleReadModels(deps, sweeps, settings.apiKey);

  if (starting) {
    await sweeps.schedule();
    await startRestoredBooks(deps, sweeps, settings.refundExpiry);
  }
  worker.start();

  const till: Till = {
    ...inbox,
    ...books,
    ...refunds,
    ...assembleRefundBatches(deps, refunds.refunds),
    ...corrections,
    ...readModels,
    ...access,
    ...ops,
    ...jobs,
    orders: { ...checkout, ...closingReceipts, ...books.orders, ...corrections.orders, ...readModels.orders },
    payments: { ...holds, ...corrections.payments },
    reconcile: reconciliation.methods,
    effects,
    subscriptions: assembleSubscriptions(deps, rereads),
    customers: { points, erase },
    identity: new IdentityService(database, given),
    notices: { list: (query) => readFeed(database, query) },
    cases: new CaseService(database),
    statement: new Statement(database, settings.locale.timezone, explain, deps.names),
  };
  return { till, settings, explain, ...authentication };
}
