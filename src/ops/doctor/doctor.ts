import { type Explain, StoreUnavailable } from "../../base/errors.js";
import type { Host } from "../../base/host.js";
import type { Mode } from "../../base/input.js";
import { usesBilling } from "../../billing/stored-invoices.js";
import type { SourceNames } from "../../books/source-aliases.js";
import type { ProcessSettings } from "../../books-identity/compare-sources.js";
import type { Remark } from "../../providers/capabilities.js";
import type { Database } from "../../store/database-transactions.js";
import { readInstallation } from "../../store/installation.js";
import { isBackupFile } from "../../store/mark-as-backup.js";
import { readSchemaState, SCHEMA_VERSION, type SchemaState, schemaProblem } from "../../store/migrate.js";
import type { Tx } from "../../store/tx.js";
import { requireWritable } from "../../store/write-health.js";
import { type Finding, failed, finding, passed, type Report, reportOf, warning } from "../findings.js";
import { checkBacklog } from "./backlog.js";
import { checkIdentity } from "./identity.js";
import { checkProvider } from "./provider-account.js";
import { checkRecentPayments } from "./recent-payments.js";
import { checkPause } from "./refund-pause.js";

export interface DoctorDependencies {
  settings: ProcessSettings & { mode: Mode; sweepEvery: number };
  host: Host;
  explain: Explain;
  /** A failure to open the database is reported as a finding. */
  open(): Promise<Database>;
  /** Needed if `open` gives a read-only database. It is called only when the database exists and its schema fits. */
  openForWriting?(): Promise<Database>;
}

/** Runs every check that it can. It changes nothing, here or at the providers, and needs no running till. */
export async function runDoctor(deps: DoctorDependencies): Promise<Report> {
  const { settings, host, explain } = deps;
  const { findings, usable } = await checkDatabase(deps);
  if (usable && !usable.isBackup) findings.push(finding("database_writes", await checkWrites(deps)));
  const sourceFindings = [...settings.sources].map(async ([name, source]) => {
    const billing = await usable?.database.read((tx) => usesBilling(tx, usable.names.stored(name)));
    const access = await checkProvider(name, source, host, explain, billing);
    if (!usable || !access.usable || !source.read) return access.findings;
    const read = source.read.bind(source);
    const remarks = await checkRecentPayments(usable.database, usable.names.stored(name), read, explain).catch(
      (error: unknown) => [unreadable(explain(error))],
    );
    return [...access.findings, ...remarks.map((remark) => finding("sample", remark, name))];
  });
  return reportOf([
    finding("settings", checkSettings(settings)),
    ...findings,
    ...(await Promise.all(sourceFindings)).flat(),
  ]);
}

function checkSettings({ mode, shop, sources }: DoctorDependencies["settings"]): Remark {
  return sources.size === 0
    ? warning("No source is on, so every webhook gets 404.", "Set a source's webhook secret.")
    : passed(`Shop ${shop}, ${mode} mode, sources: ${[...sources.keys()].join(", ")}.`);
}

interface DatabaseCheck {
  findings: Finding[];
  /** Set only if the books are fit to be compared with a provider's. */
  usable?: { database: Database; names: SourceNames; isBackup: boolean };
}

async function checkDatabase({ open, settings, host, explain }: DoctorDependencies): Promise<DatabaseCheck> {
  try {
    const database = await open();
    const schema = finding("schema", checkSchema(await database.read(readSchemaState)));
    if (schema.level === "error") return { findings: [schema] };
    const mode = finding("database_mode", await database.read((tx) => checkMode(tx, settings.mode)));
    if (mode.level === "error") return { findings: [schema, mode] };
    const { findings: identity, names } = await checkIdentity(database, settings, host);
    const backlog = await database.read((tx) =>
      checkBacklog(tx, { ...settings, sources: names.keys(settings.sources) }),
    );
    const pause = finding("pause", await database.read(checkPause));
    const isBackup = await database.read(isBackupFile);
    return { findings: [schema, mode, ...identity, ...backlog, pause], usable: { database, names, isBackup } };
  } catch (error) {
    return { findings: [finding("schema", unreadable(explain(error)))] };
  }
}

async function checkWrites({ open, openForWriting = open, explain }: DoctorDependencies): Promise<Remark> {
  try {
    await requireWritable(await openForWriting());
    return passed("The database takes writes.");
  } catch (error) {
    if (!(error instanceof StoreUnavailable)) {
      const advice = "Run this with the server's own rights, or ask the server through TILLBOOK_URL.";
      return warning(`A write could not be tried: ${explain(error)}`, advice);
    }
    return failed(
      `The database cannot be written, so webhooks get 503: ${explain(error)}`,
      "Free space on its disk, and check that it is neither read-only nor a standby. tillbook then recovers by itself.",
    );
  }
}

function unreadable(reason: string): Remark {
  return failed(
    `The database cannot be read: ${reason}`,
    "Check TILLBOOK_DATABASE and that the database is up. `tillbook migrate` creates a new one.",
  );
}

function checkSchema(state: SchemaState): Remark {
  const summary = `The database has schema ${state.version}, and this tillbook was written for ${SCHEMA_VERSION}.`;
  const problem = schemaProblem(state);
  if (problem) return failed(summary, `It ${problem}`);
  return state.version > SCHEMA_VERSION
    ? warning(summary, "It can run on that schema. Finish the release by upgrading tillbook.")
    : passed(summary);
}

async function checkMode(tx: Tx, mode: Mode): Promise<Remark> {
  const installation = await readInstallation(tx);
  if (!installation) return passed(`The database has not been used yet. The first start makes it a ${mode} one.`);
  const summary = `The database holds ${installation.mode} payments`;
  return installation.mode === mode
    ? passed(`${summary}.`)
    : failed(`${summary}, but the mode is ${mode}.`, "Give each mode its own database.");
}
