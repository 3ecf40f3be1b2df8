import type { Database } from "../../store/database-transactions.js";
import { readInstallation } from "../../store/installation.js";
import { readSchemaState, requireUsableSchema } from "../../store/migrate.js";
import type { Report } from "../findings.js";
import { checkAppendOnlyTriggers } from "./check-append-only-triggers.js";
import { checkInvoices, checkSubscriptions } from "./check-billing.js";
import { checkClosingReceipts, checkClosingRequests } from "./check-closing-receipts.js";
import { checkOrphans, checkUnknownValues, checkValues } from "./check-column-values.js";
import { checkCorrections } from "./check-corrections.js";
import { checkEffects, checkEvents, checkJournal, checkRequests } from "./check-dangling-rows.js";
import { checkHoldRequests } from "./check-holds.js";
import { checkLedger } from "./check-ledger.js";
import { checkPaidNotice, checkPoints, checkState } from "./check-order-state.js";
import { checkPartNotices } from "./check-part-payments.js";
import { checkBalances, checkRefunds } from "./check-refunds.js";
import { RollupTally } from "./check-rollups.js";
import { BY_ORDER, type OrderRows, readOrderRows } from "./read-order-rows.js";
import { scanTables } from "./table-scan.js";
import { type Violation, ViolationLog } from "./violations.js";

/**
 * Checks the invariants against the stored rows, and writes nothing. Rows that one commit changes together are read in
 * one snapshot, so the database can stay in use during the audit.
 */
export async function audit(database: Database): Promise<Report> {
  const violations = new ViolationLog();
  const { installation, missingTriggers } = await database.read(async (tx) => {
    requireUsableSchema(await readSchemaState(tx));
    return { installation: await readInstallation(tx), missingTriggers: await checkAppendOnlyTriggers(tx) };
  });
  violations.add(missingTriggers);

  const rollups = new RollupTally();
  for await (const page of scanTables(database, BY_ORDER, readOrderRows)) {
    for (const rows of page) {
      violations.add(checkOrder(rows, installation?.installedAt ?? 0));
      if (rows.stored) rollups.addOrder(rows.stored.book, rows.transfers);
    }
  }
  const { start } = BY_ORDER;
  const channelHasCase = new Map<string, boolean>();
  for (const pages of [
    scanTables(database, { start: "", columns: { tillbook_refund_requests: "refund_id" } }, checkRequests),
    scanTables(database, { start: "", columns: { tillbook_hold_requests: "id" } }, checkHoldRequests),
    scanTables(database, { start: "", columns: { tillbook_closing_requests: "id" } }, checkClosingRequests),
    scanTables(database, { start, columns: { tillbook_effects: "seq" } }, (tx, page) =>
      checkEffects(tx, page, channelHasCase),
    ),
    scanTables(database, { start, columns: { tillbook_events: "seq" } }, checkEvents),
    scanTables(database, { start, columns: { tillbook_journal: "seq" } }, checkJournal),
    scanTables(database, { start, columns: { tillbook_subscriptions: "seq" } }, checkSubscriptions),
    scanTables(database, { start: "", columns: { tillbook_invoices: "id" } }, checkInvoices),
    rollups.check(database),
  ]) {
    for await (const found of pages) violations.add(found);
  }
  return violations.report();
}

function checkOrder(rows: OrderRows, installedAt: number): Violation[] {
  if (!rows.stored) return checkOrphans(rows);
  const { order, book } = rows.stored;
  const impossibleValues = [...checkValues(order, rows)];
  if (impossibleValues.length > 0) return impossibleValues;
  return [
    ...checkUnknownValues(order, rows),
    ...checkLedger(book, rows.transfers),
    ...checkState(order, book),
    ...checkPaidNotice(book, rows),
    ...checkPartNotices(book, rows.notices),
    ...checkCorrections(book, rows.corrections),
    ...checkPoints(book, rows.notices),
    ...checkBalances(book, rows, installedAt),
    ...checkRefunds(book, rows),
    ...checkClosingReceipts(book, rows.closing, rows.cases),
  ];
}
