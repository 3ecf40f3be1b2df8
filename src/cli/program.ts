import { Command, InvalidArgumentError, Option } from "commander";
import { ROLES } from "../access/rights.js";
import { VERSION } from "../base/version.js";

// Only declarations here. Each command's code is imported when it runs, which keeps `--help` quick.

export function createProgram(): Command {
  const program = new Command("tillbook")
    .description("Payment webhooks and refunds: signed, booked once, durable and fast")
    .version(VERSION)
    .option("--config <file>", "the settings file (default: .env, if there is one)")
    .configureHelp({ showGlobalOptions: true })
    .addHelpText("after", "\nExit status: 0 done, 1 the answer is no, 2 wrong usage or settings.")
    .exitOverride();
  addLocalCommands(program);
  addOperationCommands(program);
  addWebhookCommands(program);
  addOrderCommands(program);
  addRefundCommands(program);
  addEffectCommands(program);
  addMemberCommands(program, "keys", "API keys, for programs");
  addMemberCommands(program, "users", "users, for people");
  addInboxCommands(program);
  addReconcileCommand(program);
  addExportCommand(program);
  return program;
}

function addLocalCommands(program: Command): void {
  const demo = printing(program, "demo", "show a forgery, a repeat and a failing shop against a real receiver")
    .option("--journal <file>", "where to append the journal lines (default: journal.jsonl; for refunds, nowhere)")
    .action(run(async () => (await import("./commands/demo.js")).demo));
  printing(demo, "refunds", "show late events, a lost reply, a revoked right and a points failure").action(
    run(async () => (await import("./commands/demo.js")).demoRefunds),
  );
  program
    .command("init")
    .description("write a .env with fresh secrets; never overwrites one")
    .option("--shop <name>", "this shop's marker in provider metadata", "my-shop")
    .addOption(new Option("--mode <mode>", "which payments to accept").choices(["test", "live"]).default("test"))
    .action(run(async () => (await import("./commands/init.js")).init));
  program
    .command("serve")
    .description("run the receiver, the API and the background work")
    .action(run(async () => (await import("./commands/serve.js")).serve));
  program
    .command("sandbox")
    .description("run tillbook with a fake Stripe, a small shop and a month of sample data, all on loopback")
    .option("--port <port>", "0 picks a free one (default: TILLBOOK_PORT, or 4320)")
    .option("--empty", "start without sample data")
    .addOption(new Option("--lang <lang>", "the language of the pages and the sample data").choices(["en", "ru"]))
    .action(run(async () => (await import("./commands/sandbox.js")).sandbox));
  printing(program, "migrate", "bring the database to this version's schema").action(
    run(async () => (await import("./commands/migrate.js")).migrateDatabase),
  );
}

function addOperationCommands(program: Command): void {
  printing(program, "doctor", "check the settings, the database and each provider; only reads").action(
    run(async () => (await import("./commands/doctor.js")).doctor),
  );
  printing(program, "audit", "recompute the invariants from the stored rows; only reads").action(
    run(async () => (await import("./commands/audit.js")).audit),
  );
  printing(program, "notify", "send a test message by email, by Telegram and to the callback").action(
    run(async () => (await import("./commands/notify.js")).notify),
  );
  printing(program, "backup <file>", "copy the live database to a new SQLite file").action(
    run(async () => (await import("./commands/backup.js")).backup),
  );
}

function addWebhookCommands(program: Command): void {
  const source = (...more: string[]): Option =>
    new Option("--source <name>", "whose signature").choices(["signed", "stripe", "cloudpayments", ...more]);
  printing(program, "verify", "show how a signature works, or say why a captured delivery fails")
    .addOption(source("paypal"))
    .option("--body <file>", "the captured body; - for standard input")
    .option("--header <line>", "a captured header, as 'Name: value'; repeat for more", collect)
    .option("--at <time>", "when it arrived, such as 2026-01-31T12:00:00Z (default: now)")
    .action(run(async () => (await import("./commands/verify.js")).verify));

  const fields = [
    new Option("--order <id>", "the order that the event is about"),
    amountOption(),
    new Option("--currency <code>", "ISO 4217").default("USD"),
    new Option("--type <type>", "the event's type (default: a payment that succeeded)"),
    new Option("--id <id>", "the event's id; give one twice to send a repeat (default: a new one)"),
    new Option("--payment <id>", "the payment's id (default: made from the order's)"),
    new Option("--refund <id>", "the refund's id, for the refund types of source signed"),
  ];
  const send = printing(program, "send", "sign an event and deliver it to a running receiver")
    .addOption(source().default("signed"))
    .option("--body <file>", "send these bytes instead of an event made from flags; - for standard input")
    .option("--url <url>", "the webhook's whole URL (default: the running server's)")
    .option("--live", "confirm a made-up event in live mode, where it is booked as real money")
    .action(run(async () => (await import("./commands/send.js")).send));
  for (const field of fields) send.addOption(field.conflicts("body"));
}

function addOrderCommands(program: Command): void {
  const code = () => import("./commands/orders.js");
  const orders = program.command("orders").description("find, create, change and sync orders, and take their payment");
  listing(orders, "list", "list orders, newest first", true)
    .option("--status <status>", "only those with this status, such as paid or unpaid")
    .option("-q, --search <text>", "an order, customer, payment, refund or event id, or part of a description")
    .action(run(async () => (await code()).list));
  printing(orders, "show <id>", "show an order with its payments and refunds").action(
    run(async () => (await code()).show),
  );
  listing(orders, "timeline <id>", "list everything that happened to an order, oldest first").action(
    run(async () => (await code()).timeline),
  );
  printing(orders, "create <id>", "create an order; the same again changes nothing")
    .addOption(amountOption().makeOptionMandatory())
    .requiredOption("--currency <code>", "ISO 4217, such as USD")
    .option("--customer <id>", "the shop's id for the customer")
    .option("--description <text>", "what was ordered")
    .option("--fulfilled", "for history: it never raises order.paid")
    .option("--amount-from <what>", "checkout: let the completed checkout's total replace the amount")
    .action(run(async () => (await code()).create));
  printing(orders, "import <file>", "create past orders from a CSV file, or - for standard input; safe to repeat")
    .option("--dry-run", "check the file and say what would happen")
    .option("--encoding <name>", "the file's encoding, such as windows-1251", "utf-8")
    .addOption(
      new Option("--decimal <mark>", "the decimal mark, where 1,234 could be either").choices(["point", "comma"]),
    )
    .addHelpText(
      "after",
      "\nColumns: id, amount (major units: 49.00), currency, fulfilled; optionally customer, description.",
    )
    .action(run(async () => (await import("./commands/import.js")).importOrders));
  printing(orders, "update <id>", "change the amount of an order that has not been paid")
    .addOption(amountOption().makeOptionMandatory())
    .action(run(async () => (await code()).update));
  printing(orders, "cancel <id>", "cancel an order; moves no money").action(run(async () => (await code()).cancel));
  const source = (): Option => new Option("--source <name>", "the provider account").default("stripe");
  printing(orders, "checkout <id>", "print the URL of a payment page for what the order still owes")
    .addOption(source())
    .requiredOption("--success-url <url>", "where the customer goes after paying")
    .requiredOption("--cancel-url <url>", "where the customer goes on turning back")
    .option("--receipt <file>", "a fiscal receipt, as JSON in the provider's form")
    .action(run(async () => (await code()).checkout));
  printing(orders, "sync <id> <payment>", "read a payment or a checkout from its provider now, and show the order")
    .addOption(source())
    .action(run(async () => (await code()).sync));
}

function addRefundCommands(program: Command): void {
  printing(program, "refund <order>", "send money back; shows the amount and asks first")
    .addOption(amountOption().makeOptionMandatory())
    .option("--payment <id>", "which payment, when the order has several")
    .option("--source <name>", "whose payment, when two sources use one id")
    .option("--currency <code>", "refuse unless the payment is in this currency")
    .option("--reason <text>", "why; the provider never sees it")
    .option("--receipt <file>", "a fiscal receipt of the returned items, as JSON in the provider's form")
    .option(
      "--key <key>",
      "the idempotency key; give an earlier one to repeat that request safely (default: a new one)",
    )
    .option("-y, --yes", "do not ask")
    .addHelpText("after", "\nTo list, show, approve, cancel or abandon refunds, see `tillbook refunds`.")
    .action(run(async () => (await import("./commands/refund.js")).refund));

  const code = () => import("./commands/refunds.js");
  const refunds = program.command("refunds").description("list, show, approve, cancel and abandon refunds");
  listing(refunds, "list", "list refunds, newest first", true)
    .option("--status <status>", "only those with this status, such as awaiting_approval or unknown")
    .option("--order <id>", "only this order's")
    .action(run(async () => (await code()).list));
  for (const [name, description] of [
    ["show", "show a refund, and what its status means"],
    ["approve", "approve somebody else's refund, which sends it"],
    ["cancel", "cancel a refund that has not been sent"],
    ["abandon", "release an unknown refund that the provider can no longer make"],
  ] as const) {
    printing(refunds, `${name} <id>`, description).action(run(async () => (await code())[name]));
  }
}

function addEffectCommands(program: Command): void {
  const code = () => import("./commands/effects.js");
  const effects = program.command("effects").description("follow each notice through each channel");
  listing(effects, "list", "list effects, oldest first", true)
    .option("--state <state>", "only those in this state, such as queued or failed")
    .option("--channel <channel>", "only this channel's, such as callback or points")
    .option("--order <id>", "only this order's")
    .action(run(async () => (await code()).list));
  printing(effects, "retry <id>", "try a waiting or failed effect now").action(run(async () => (await code()).retry));
  printing(effects, "acknowledge <id>", "say that a person has dealt with it; it is not tried again").action(
    run(async () => (await code()).acknowledge),
  );
}

function addMemberCommands(program: Command, kind: "keys" | "users", what: string): void {
  const code = async () => (await import("./commands/members.js")).commandsFor(kind);
  const members = program.command(kind).description(`list, create and revoke ${what}`);
  listing(members, "list", `list ${kind}, oldest first`, true).action(run(async () => (await code()).list));
  const role = (): Option => new Option("--role <role>", "what it may do").choices(ROLES);
  const limit = (): Option =>
    new Option("--limit <CUR=minor units>", "what it may refund of one order unaided: USD=5000,EUR=4000").argParser(
      addLimits,
    );
  const create = printing(members, "create <name>", "create one, and show its secret key once")
    .addOption(role().makeOptionMandatory())
    .addOption(limit())
    .action(run(async () => (await code()).create));
  if (kind === "users") {
    const stdin = (): Option =>
      new Option("--password-stdin", "read the password from standard input, instead of making one");
    create
      .option("--email <address>", "to sign in to the console; makes a password and shows it once")
      .addOption(stdin())
      .addOption(
        new Option("--no-password", "make none: they sign in through Cloudflare Access").conflicts("passwordStdin"),
      );
    printing(members, "update <id>", "change a user's role or refund limit")
      .addOption(role())
      .addOption(limit())
      .addOption(new Option("--default-limit", "go back to the role's own limit").conflicts("limit"))
      .action(run(async () => (await code()).update));
    printing(members, "password <id>", "make a new password and show it once; ends the user's sign-ins")
      .addOption(stdin())
      .action(run(async () => (await code()).password));
  }
  printing(members, "revoke <id>", "revoke one at once; its unsent refunds are never sent").action(
    run(async () => (await code()).revoke),
  );
}

function addInboxCommands(program: Command): void {
  listing(program, "journal", "list deliveries and their verdicts, newest first")
    .option("--source <name>", "only this source's")
    .option("--verdict <verdict>", "only those with this verdict, such as bad_signature")
    .option("--event <id>", "only this event's")
    .action(run(async () => (await import("./commands/journal.js")).journal));

  const code = () => import("./commands/cases.js");
  const cases = program.command("cases").description("list and resolve what a person must look at");
  listing(cases, "list", "list cases, newest first", true)
    .addOption(new Option("--state <state>", "which ones").choices(["open", "resolved", "all"]).default("open"))
    .option("--kind <kind>", "only this kind, such as underpaid")
    .option("--order <id>", "only this order's")
    .action(run(async () => (await code()).list));
  printing(cases, "resolve <id>", "close a case")
    .requiredOption("--note <text>", "what was done about it")
    .action(run(async () => (await code()).resolve));

  printing(program, "replay <source> <event>", "judge a stored event again; it is never booked twice").action(
    run(async () => (await import("./commands/replay.js")).replay),
  );
}

function addReconcileCommand(program: Command): void {
  printing(program, "reconcile", "compare the books with each provider now, and book what differs")
    .option("--since <time>", "reach back to this date or time, such as 2026-01-31 (default: the last sweep)")
    .option("--no-wait", "only start the sweep")
    .option("--patience <duration>", "how long to wait for a provider that keeps failing", "20s")
    .action(run(async () => (await import("./commands/reconcile.js")).reconcile));
}

function addExportCommand(program: Command): void {
  printing(program, "export", "write the statement as CSV, and its totals to standard error")
    .option("--from <date>", "the first date, such as 2026-01-01 (default: the beginning)")
    .option("--to <date>", "the date after the last (default: no end)")
    .addOption(new Option("--month <month>", "one month, such as 2026-01").conflicts(["from", "to"]))
    .option("--tz <zone>", "the time zone of the dates (default: the server's TILLBOOK_TIMEZONE)")
    .addOption(new Option("--dialect <dialect>", "the CSV's form").choices(["plain", "excel-ru"]).default("plain"))
    .option("-o, --output <file>", "a new file, which appears only when whole (default: standard output)")
    .addOption(new Option("--totals", "print only the totals").conflicts("output"))
    .action(run(async () => (await import("./commands/export.js")).exportStatement));
}

function printing(parent: Command, usage: string, description: string, isDefault = false): Command {
  return parent.command(usage, { isDefault }).description(description).option("--json", "print JSON");
}

function listing(parent: Command, usage: string, description: string, isDefault = false): Command {
  return printing(parent, usage, description, isDefault)
    .option("--limit <count>", "how many, up to 500", "50")
    .option("--after <cursor>", "go on where an earlier page ended");
}

function amountOption(): Option {
  return new Option("--amount <minor units>", "4900 for 49.00 USD").argParser(minorUnits);
}

function minorUnits(text: string): number {
  if (/^\d+$/.test(text) && Number.isSafeInteger(Number(text))) return Number(text);
  throw new InvalidArgumentError("Give a whole number of minor units: 4900 for 49.00 USD.");
}

function addLimits(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const limits = { ...earlier };
  for (const pair of text.toUpperCase().split(",")) {
    const [, currency, amount = ""] = /^([A-Z]{3})=(.*)$/.exec(pair.trim()) ?? [];
    if (!currency || currency in limits) throw new InvalidArgumentError("Name each currency once: USD=5000,EUR=4000.");
    limits[currency] = minorUnits(amount);
  }
  return limits;
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** An action that loads a command and calls it with its flags, the global ones included, and then its arguments. */
function run<Flags>(
  load: () => Promise<(flags: Flags, ...operands: string[]) => unknown>,
): (this: Command) => Promise<void> {
  return async function (this: Command) {
    await (await load())(this.optsWithGlobals() as Flags, ...this.args);
  };
}
