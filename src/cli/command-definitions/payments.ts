import type { Command } from "commander";
import { amountOption, choice, command, correctionCommand, lazy } from "./builders.js";

export function addPaymentCommands(program: Command): void {
  const load = () => import("../commands/payments.js");
  const payments = program
    .command("payments")
    .description("capture or release a hold, move a payment, and record or void one made outside a provider");
  const loadHolds = () => import("../commands/holds.js");
  command(
    payments,
    "capture <source> <id>",
    "take all of a hold, or the part that --amount names, and release the rest",
  )
    .addOption(amountOption())
    .option("--receipt <file>", "a JSON file with the fiscal receipt of what is sold, in the provider's format")
    .option(
      "--key <key>",
      "the idempotency key; give an earlier one to repeat that request safely (default: a new one)",
    )
    .option("-y, --yes", "do not ask for confirmation")
    .action(lazy(loadHolds, "capture"));
  command(payments, "release <source> <id>", "let a hold go, and take none of its money")
    .option("-y, --yes", "do not ask for confirmation")
    .action(lazy(loadHolds, "release"));
  correctionCommand(payments, "move <source> <id>", "move a payment to another order, with its refunds and disputes")
    .requiredOption("--to <order>", "the order that it is for")
    .action(lazy(load, "move"));
  correctionCommand(payments, "record <order>", "record a payment that was made outside any provider")
    .addOption(amountOption().makeOptionMandatory())
    .addOption(choice("--method <method>", "how it was paid", ["cash", "bank_transfer", "other"]).makeOptionMandatory())
    .option("--key <key>", "names this one payment, so that a repeat records nothing twice; needed but for a dry run")
    .option("--reference <text>", "the number of the bank transfer or the cash receipt")
    .option("--at <time>", "when the money came, such as 2027-01-31 or 2027-01-31T12:00:00Z (default: now)")
    .action(lazy(load, "record"));
  correctionCommand(payments, "void <id>", "reverse a payment that was recorded by mistake").action(
    lazy(load, "voidPayment"),
  );
}
